import type { FilmBrief } from '../films/brief.ts';
import { isPicturePiece, pieceKey } from '../films/pieces.ts';
import type { Take } from '../films/takes.ts';
import { type Catalogue, type Cost, quote } from './models.ts';

export interface UnfinishedFilm {
  step: number;
  brief: FilmBrief;
  /** Oldest first, without those of dropped shots. `paid`: its job is under way, or has delivered. */
  takes: (Take & { paid: boolean })[];
}

/** What a chain of retries has paid for and can still use. */
export interface PaidFor {
  /** `digest` is the order's hash. */
  orders: { step: number; digest: string }[];
  films: UnfinishedFilm[];
}

/** The takes that are still to buy, at today's prices. The high end lets each unfinished piece be retaken, at least once. */
export function costToFinish({ brief, takes }: UnfinishedFilm, { models }: Catalogue): Cost {
  const finished = new Set(takes.filter(({ state }) => state === 'kept' || state === 'forgone').map(pieceKey));
  let [unbought, retakes] = [0, 0];
  for (const take of new Map(takes.map((each) => [pieceKey(each), each])).values()) {
    if (!take.need || finished.has(pieceKey(take))) continue;
    const { model, order } = take.need;
    const price = quote(models.find(({ id }) => id === model.id) ?? model, order, []);
    if (take.state === 'open' && !take.paid) unbought += price;
    retakes += price * Math.max(1, isPicturePiece(take) ? brief.retakes - take.take + 1 : 0);
  }
  return { low: unbought, expected: unbought, high: unbought + retakes };
}
