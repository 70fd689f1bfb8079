import { type PlannedPiece, type Production, pieceKey } from '../../domain/films/pieces.ts';
import type { PieceRef, TakeRef } from '../../domain/films/progress.ts';
import type { Take } from '../../domain/films/takes.ts';
import type { PurchaseStatus } from '../../domain/purchases/status.ts';
import type { Db } from '../../store/db.ts';
import { type Film, getFilm } from '../../store/films/films.ts';
import { purchasePathOf, takesOf, takesOfPieces } from '../../store/films/takes.ts';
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
  return (await takesOfPiece(db, ref)).find(({ take }) => take === ref.take) as Take & { need: PlannedPiece };
}

export async function reserveTake(services: Services, ref: TakeRef): Promise<PurchaseStatus> {
  const { db } = services;
  const [{ workspace, chain, brief }, { need, credits }] = await Promise.all([getFilm(db, ref.film), getTake(db, ref)]);
  const used = (await takesUsedBy(db, ref.film, need)).flat().filter(({ state }) => state === 'kept');
  const files = [...used.flatMap(({ asset }) => asset ?? []), ...need.order.files];
  // If the film went on without its references, there is nothing for the editing model to work from.
  const model = need.order.skill === 'image' && files.length === 0 ? brief.models.image : need.model;
  const fallbacks = model.id === need.model.id ? need.fallbacks : brief.fallbacks?.[model.id];
  const order = { ...need.order, files, model: model.id, fallbacks: fallbacks?.map(({ id }) => id) };
  const run = { id: ref.run, chain, workspace };
  // A retry's card priced the takes that were left afresh, so its ceiling is the limit.
  const maxCredits = isRetry(await getRun(db, ref.run)) ? undefined : credits;
  return reserveOrder(services, { run, step: ref.step, path: purchasePathOf(ref), order, maxCredits });
}

/** What a shot of a film that is under way is ordered from. */
export async function productionOf(db: Db, { id, brief, head }: Film): Promise<Production> {
  return { brief, head, references: (await takesOf(db, id, 0, 0)).map(({ part }) => part) };
}
