import { prepare } from '../../adapters/import/prepare.ts';
import type { Job, Progress, Provider } from '../../adapters/providers/provider.ts';
import { type Asset, asPlayed, isPictureFile } from '../../domain/projects/asset.ts';
import { isDraft, priceInMicros } from '../../domain/purchases/models.ts';
import type { Fault } from '../../domain/runs/run.ts';
import { assetsFrom } from '../../store/projects/assets.ts';
import { removeJournalEntry } from '../../store/purchases/journal.ts';
import { type Purchase, type PurchaseIn, setStall, transitionPurchase } from '../../store/purchases/purchases.ts';
import { isOutage } from '../retry-policy.ts';
import type { Services } from '../services.ts';

export async function waitForAccount({ db }: Services, purchase: Purchase): Promise<Wait> {
  if (purchase.stalledOn !== 'account') await setStall(db, purchase, 'account');
  return { rereadInMs: 2000 };
}

export async function jobOf(services: Services, purchase: Purchase): Promise<Job> {
  const { storage } = services;
  const { state, model } = purchase;
  const { sentAs, ...placed } = purchase.order;
  const { id, hold, files: rows } = sentAs ?? purchase;
  const order = sentAs ? { ...placed, files: rows.map((row) => row.id) } : placed;
  // The provider has the files of a job that was sent, and may bill it. So it is followed even if storage refuses them.
  const needsFiles = state === 'reserved' || isDraft(model);
  const pathOf = (file: string) =>
    storage.pathOf(file).catch((error) => {
      if (needsFiles || isOutage(error)) throw error;
      return storage.addressOf(file);
    });
  // A picture goes as it is shown: a provider may not read its format, its colour profile or its orientation.
  const asSent = (asset: Asset) =>
    !isPictureFile(asset) ? asset : needsFiles ? prepare(services, asset) : asPlayed(asset);
  const assets = await Promise.all(assetsFrom(rows, order.files).map(asSent));
  const files = await Promise.all(assets.map(async (asset) => ({ asset, path: await pathOf(asset.file) })));
  return { purchaseId: id, attempt: hold, model, order, files };
}

const isFree = ({ definitions }: Services, { model }: Job): boolean =>
  definitions.some(({ name, free }) => free && name === model.provider);

/** What the job costs us at its listed price. */
export function listedMicros(services: Services, job: Job): number {
  const files = job.files.map(({ asset }) => asset);
  return isFree(services, job) ? 0 : priceInMicros(job.model, job.order, files);
}

/** How far a job is. One whose reply was its result is done, and its provider is not asked. */
export const progressOf = async (provider: Provider, purchase: PurchaseIn<'submitted'>, job: Job): Promise<Progress> =>
  purchase.hasReply ? { state: 'done', result: null } : provider.poll(job, purchase.ticket);

/** The provider certainly did not bill, so the credits go back, even if they had been counted as spent. */
export async function release({ db, storage }: Services, purchase: Purchase, fault?: Fault): Promise<boolean> {
  if (purchase.state === 'submitted') await removeJournalEntry(storage, purchase);
  if (purchase.money === 'held')
    return transitionPurchase(db, purchase, { state: 'released', money: 'released', fault, failed: Boolean(fault) });
  const why = fault ?? { cause: 'transient', reason: 'The job never ran.' };
  return transitionPurchase(db, purchase, { state: 'settled', money: 'refunded', fault: why });
}

/** The provider may have billed, so the books count it, marked unconfirmed. At a free provider it is tried again instead. */
export function chargeUnconfirmed(
  services: Services,
  purchase: Purchase,
  job: Job,
  state: 'submitted' | 'settled' | 'unknown',
  fault?: Fault,
): Promise<boolean> {
  if (state !== 'submitted' && isFree(services, job))
    return release(
      services,
      purchase,
      fault ?? { cause: 'transient', reason: `${job.model.provider} never confirmed the request.` },
    );
  const providerMicros = listedMicros(services, job);
  return transitionPurchase(services.db, purchase, { state, money: 'charged', fault, providerMicros });
}

/** How long until the purchase is worth reading again. `inLine`: it is waiting for a place at its provider. */
export type Wait = { rereadInMs: number; inLine?: true };

/** After one move: the purchase as the move left it, or a wait. */
export type Advanced = Purchase | Wait;
export const REREAD = { rereadInMs: 0 };
