import { findModel } from '../../domain/purchases/choice.ts';
import type { Tries } from '../../domain/purchases/failover.ts';
import type { Storage } from '../../store/media/storage.ts';
import { storedAccountsOf } from '../../store/purchases/accounts.ts';
import { catalogueFor } from '../../store/purchases/catalogue.ts';
import { stalledWithFallbacks } from '../../store/purchases/failover.ts';
import { readJournal } from '../../store/purchases/journal.ts';
import { failingAccounts } from '../../store/purchases/providers.ts';
import type { Purchase } from '../../store/purchases/purchases.ts';
import { wasFoundByRun } from '../../store/purchases/recovery.ts';
import { type LostPeriod, lostPeriodOf } from '../../store/runs/restores.ts';
import type { Services } from '../services.ts';
import { release } from './job.ts';
import { accountOf } from './limits.ts';

/** A new run or take starts afresh, except that a content refusal stands. */
export function triesAfter(last: Purchase | null, run: string): Tries {
  if (!last) return { setbacks: {} };
  const { model, failures, order } = last;
  const earlier = order.failover?.setbacks ?? {};
  const fault = ('fault' in last && last.fault) || earlier[model.id]?.fault;
  const goesOn = last.state === 'released' && last.run === run;
  return {
    setbacks: goesOn ? { ...earlier, [model.id]: { fault, failures } } : {},
    refusedBy: fault?.cause === 'content_policy' ? model.id : order.failover?.refusedBy,
  };
}

/** By purchase, and by workspace and order: the model that it was last sent to in a lost period. */
async function readLostModels(storage: Storage, { from, to }: LostPeriod) {
  const last = new Map<string, { model: string; at: number }>();
  for await (const [, { id, workspace, digest, model, sentAt }] of readJournal(storage, from, to)) {
    const at = Date.parse(sentAt);
    for (const key of [id, `${workspace} ${digest}`])
      if (at > (last.get(key)?.at ?? 0)) last.set(key, { model: model.id, at });
  }
  return last;
}

const readings = new WeakMap<Storage, Map<string, ReturnType<typeof readLostModels>>>();

/** A period that has ended gains no entries, so a worker reads each once, however many purchases ask at the same time. */
export function lostModels(storage: Storage, lost: LostPeriod) {
  const [periods, period] = [readings.get(storage) ?? new Map(), JSON.stringify([lost.from, lost.to])];
  const reading: ReturnType<typeof readLostModels> = periods.get(period) ?? readLostModels(storage, lost);
  readings.set(storage, periods.set(period, reading));
  reading.catch(() => periods.delete(period));
  return reading;
}

/** The model that a purchase was last sent to, in the time that a restore of the database has forgotten. */
export async function modelBeforeRestore(
  { db, storage }: Services,
  purchase: Pick<Purchase, 'id' | 'run' | 'workspace' | 'digest'>,
) {
  const lost = await lostPeriodOf(db, purchase.run);
  if (!lost) return undefined;
  const models = await lostModels(storage, lost);
  // A schedule's row is made again by another run, and so under another id.
  const sameOrder = models.get(`${purchase.workspace} ${purchase.digest}`);
  return (models.get(purchase.id) ?? (sameOrder && !(await wasFoundByRun(db, purchase)) ? sameOrder : undefined))
    ?.model;
}

/** The providers at which the account that a workspace buys with is failing. */
async function failingFor(services: Services, workspace: string) {
  const failing = await failingAccounts(services.db);
  if (failing.length === 0) return [];
  const stored = await storedAccountsOf(
    services.db,
    workspace,
    failing.map(({ provider }) => provider),
  );
  return failing.filter(({ provider, account }) =>
    stored.some((each) => each.provider === provider && (accountOf(services, each).account ?? '') === account),
  );
}

/** Why nothing is sent to each provider just now. One that is due a probe is open, so that it is used again. */
export async function closedProviders(services: Services, workspace: string): Promise<Record<string, string>> {
  const closed = (await failingFor(services, workspace)).filter(({ isProbeDue }) => !isProbeDue);
  return Object.fromEntries(closed.map(({ provider, reason }) => [provider, `${provider} is failing. ${reason}`]));
}

/**
 * A purchase in line behind a failing provider has sent nothing. If a fallback is in good order it is released, and its
 * workflow reserves for it again. It does not leave for one that is failing too, or it would go to and fro.
 */
export async function releaseStalledPurchases(services: Services): Promise<void> {
  const stalled = await stalledWithFallbacks(services.db);
  for (const workspace of new Set(stalled.map((purchase) => purchase.workspace))) {
    const catalogue = await catalogueFor(services, workspace);
    const failing = await failingFor(services, workspace);
    const isWorking = (id: string) => {
      const model = findModel(catalogue, id);
      return model && !catalogue.unavailable[id] && !failing.some(({ provider }) => provider === model.provider);
    };
    for (const purchase of stalled)
      if (purchase.workspace === workspace && purchase.order.fallbacks?.some(isWorking))
        await release(services, purchase);
  }
}
