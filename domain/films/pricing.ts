import { range, sum } from 'd3-array';
import { Refusal } from '../errors.ts';
import { type Cost, quote } from '../purchases/models.ts';
import { type Board, MAX_CHARACTERS, shot as shotShape } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { isPicturePiece, type PlannedPiece, planPieces } from './pieces.ts';

export const DEFAULT_SHOT_SECONDS = 5;
/** The longest average shot that a director may plan when no length was asked for. */
export const MAX_AVERAGE_SHOT_SECONDS = 6;

export const priceOf = (pieces: readonly PlannedPiece[]): number =>
  sum(pieces, ({ model, order }) => quote(model, order, []));

/** The high end has every picture retaken as often as the brief allows. */
export function costOfPieces(pieces: readonly PlannedPiece[], retakes: number): Cost {
  const price = priceOf(pieces);
  return { low: price, expected: price, high: price + retakes * priceOf(pieces.filter(isPicturePiece)) };
}

/** A board of the right size with nothing written on it, to price a film before it has a director. */
function blankBoard(brief: FilmBrief, shots: number, seconds: number, cast: number, spoken: number): Board {
  const characters = Array.from({ length: cast }, (_, index) => ({ name: `${index}`, look: '' }));
  const blank = { ...shotShape.parse({ prompt: 'x', seconds: 1 }), characters: characters.map(({ name }) => name) };
  const narration = 'x'.repeat(Math.floor(spoken * seconds));
  const all = range(shots).map((index) => ({ ...blank, seconds, narration, asset: brief.own[index]?.id }));
  return { title: 'x', style: '', music: '', characters, scenes: [], shots: all };
}

/** From the fewest shots with little said, to the most with wall-to-wall narration, a full cast and every retake. */
export function costRange(brief: FilmBrief): Cost {
  const { min, usual, max } = brief.shots;
  const each = (shots: number, otherwise: number) => (brief.seconds ? brief.seconds / shots : otherwise);
  const cost = (shots: number, seconds: number, cast: number, charactersPerSecond: number) =>
    costOfPieces(planPieces(brief, blankBoard(brief, shots, seconds, cast, charactersPerSecond)), brief.retakes);

  // Uneven shots are each rounded up to a length that the video model offers, and each line to a whole credit.
  const { video, voice } = brief.models;
  const rounding = video?.seconds?.step ?? 0;
  const low = cost(min, Math.floor(each(min, 3)) || 0.5, 0, 0).low;
  const expected = cost(usual, each(usual, DEFAULT_SHOT_SECONDS), 0, 7).expected;
  const high = cost(max, each(max, MAX_AVERAGE_SHOT_SECONDS) + rounding, MAX_CHARACTERS, 14).high + (voice ? max : 0);
  return { low: Math.min(low, expected), expected, high: Math.max(expected, high) };
}

export function requireAffordable(brief: FilmBrief, board: Board): void {
  const price = priceOf(planPieces(brief, board));
  if (price <= brief.budget) return;
  throw new Refusal('credits', `That board costs ${price} credits, and ${brief.budget} were approved for the film.`);
}
