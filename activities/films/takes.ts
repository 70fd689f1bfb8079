import { type PlannedPiece, type Production, pieceKey } from '../../domain/films/pieces.ts';
import type { PieceRef, TakeRef } from '../../domain/films/progress.ts';
import type { Take, TakeVerdict } from '../../domain/films/takes.ts';
import type { Order } from '../../domain/purchases/order.ts';
import type { PurchaseStatus } from '../../domain/purchases/status.ts';
import { servesOrder } from '../../domain/recipes/reuse.ts';
import type { Db } from '../../store/db.ts';
import { type Film, getFilm, lockFilm } from '../../store/films/films.ts';
import { earlierTakesFor } from '../../store/films/row-films.ts';
import { fillTake, markTake, purchasePathOf, saveVerdict, takesOf, takesOfPieces } from '../../store/films/takes.ts';
import { findAssets } from '../../store/projects/assets.ts';
import { recordEvent } from '../../store/runs/record.ts';
import { lostInRestore } from '../../store/runs/restores.ts';
import { getRun, isRetry } from '../../store/runs/runs.ts';
import { reserveOrder } from '../purchases/reserve.ts';
import type { Services } from '../services.ts';

/** The takes of the pieces that a need draws on. */
export async function takesUsedBy(db: Db, film: string, { uses }: PlannedPiece): Promise<Take[][]> {
  const takes = uses.length ? await takesOfPieces(db, film, uses) : [];
  return uses.map((piece) => takes.filter((take) => pieceKey(take) === pieceKey(piece)));
}

export const takesOfPiece = (db: Db, piece: PieceRef): Promise<Take[]> => takesOfPieces(db, piece.film, [piece]);

export async function getTake(db: Db, ref: TakeRef): Promise<Take & { need: PlannedPiece }> {
  const found = (await takesOfPiece(db, ref)).find(({ take }) => take === ref.take);
  return (found ?? lostInRestore(`take ${ref.take} in ${ref.film}`)) as Take & { need: PlannedPiece };
}

/** Stores a take's verdict with its event, unless it has one. */
export async function judgeTake(tx: Db, ref: TakeRef, asset: string | null, verdict: TakeVerdict): Promise<void> {
  const { run, step, shot, part, take } = ref;
  if (await saveVerdict(tx, ref, asset, verdict))
    await recordEvent(tx, run, 'take', { step, shot, part, take, asset, ...verdict });
}

/**
 * Fills a take with what its batch's row has already bought for the same order, and resolves to that asset. The verdict
 * comes too, since another opinion could order another retake.
 */
function reuseEarlierTake(db: Db, { workspace }: Film, ref: TakeRef, order: Order): Promise<string | undefined> {
  return db.transaction(async (tx) => {
    // Two equal pieces are two takes, so they choose in turn.
    await lockFilm(tx, ref.film);
    const { asset } = await getTake(tx, ref);
    if (asset) return asset;
    const takes = await earlierTakesFor(tx, ref, order.prompt);
    const files = await findAssets(
      tx,
      workspace,
      [order, ...takes.map((each) => each.order)].flatMap(({ files }) => files),
    );
    const earlier = takes.find((each) => servesOrder(each, order, (id) => files.get(id)?.file ?? id));
    if (!earlier) return undefined;
    await fillTake(tx, ref, earlier.asset);
    if (earlier.verdict) await judgeTake(tx, ref, earlier.asset, earlier.verdict);
    if (earlier.wasKept) await markTake(tx, ref, 'kept');
    return earlier.asset;
  });
}

export async function reserveTake(services: Services, ref: TakeRef): Promise<PurchaseStatus> {
  const { db } = services;
  const [film, { need, credits, asset }] = await Promise.all([getFilm(db, ref.film), getTake(db, ref)]);
  if (asset) return { state: 'bought', asset };
  const { brief } = film;
  const used = (await takesUsedBy(db, ref.film, need)).flat().filter(({ state }) => state === 'kept');
  const files = [...used.flatMap(({ asset }) => asset ?? []), ...need.order.files];
  // If the film went on without its references, there is nothing for the editing model to work from.
  const model = need.order.skill === 'image' && files.length === 0 ? brief.models.image : need.model;
  const fallbacks = model.id === need.model.id ? need.fallbacks : brief.fallbacks?.[model.id];
  const order = { ...need.order, files, model: model.id, fallbacks: fallbacks?.map(({ id }) => id) };
  const run = await getRun(db, ref.run);
  // The first run of a chain of its own is no batch's row.
  const reused = run.id !== run.chain && (await reuseEarlierTake(db, film, ref, order));
  if (reused) return { state: 'bought', asset: reused };
  // A retry's card priced the takes that were left afresh, so its ceiling is the limit.
  const maxCredits = isRetry(run) ? undefined : credits;
  return reserveOrder(services, { run, step: ref.step, path: purchasePathOf(ref), order, maxCredits });
}

/** What a shot of a film that is under way is ordered from. */
export async function productionOf(db: Db, { id, brief, head }: Film): Promise<Production> {
  return { brief, head, references: (await takesOf(db, id, 0, 0)).map(({ part }) => part) };
}
