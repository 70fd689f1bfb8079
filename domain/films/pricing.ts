import { range, sum } from 'd3-array';
import { Refusal } from '../errors.ts';
import { addCosts, type Cost, costOf, costOfOneOf, type Model } from '../purchases/models.ts';
import { type Board, MAX_CHARACTERS, narrated, shot as shotShape } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { isPicturePiece, type PlannedPiece, planPieces, secondsFor } from './pieces.ts';

export const DEFAULT_SHOT_SECONDS = 5;
/** The longest average shot that a director may plan when no length was asked for. */
export const MAX_AVERAGE_SHOT_SECONDS = 6;

/** From the cheapest model of its list to the dearest. */
export function costOfPiece(piece: Pick<PlannedPiece, 'model' | 'order' | 'fallbacks' | 'uses'>): Cost {
  const { model, fallbacks = [], uses } = piece;
  // The pieces that it draws on will be among its files.
  const order = { ...piece.order, files: [...uses.map(({ part }) => part), ...piece.order.files] };
  const fitted = (each: Model) => (order.seconds ? { ...order, seconds: secondsFor(each, order.seconds) } : order);
  return costOfOneOf([costOf(model, order, []), ...fallbacks.map((each) => costOf(each, fitted(each), []))]);
}

/** What is set aside for pieces: enough for the dearest model of each. */
export const priceOf = (pieces: readonly PlannedPiece[]): number => sum(pieces, (piece) => costOfPiece(piece).high);

/** The high end has every picture retaken as often as the brief allows. */
export function costOfPieces(pieces: readonly PlannedPiece[], retakes: number): Cost {
  const cost = addCosts(pieces.map(costOfPiece));
  return { ...cost, high: cost.high + retakes * priceOf(pieces.filter(isPicturePiece)) };
}

/**
 * A real board's piece may suit a fallback that a blank one does not, and each fallback rounds a shot up to lengths of
 * its own. So the high end counts every fallback, a step longer.
 */
function atItsDearest({ fallbacks }: FilmBrief, piece: PlannedPiece): PlannedPiece {
  const longer = (model: Model) => {
    const { part, order } = piece;
    if (part !== 'clip' || !order.seconds || !model.seconds) return model;
    return {
      ...model,
      seconds: { ...model.seconds, min: secondsFor(model, order.seconds + (model.seconds.step ?? 0)) },
    };
  };
  return { ...piece, fallbacks: fallbacks?.[piece.model.id]?.map(longer) };
}

/** A board of the right size with nothing written on it, to price a film before it has a director. */
function blankBoard(brief: FilmBrief, shots: number, seconds: number, cast: number, spoken: number): Board {
  const characters = Array.from({ length: cast }, (_, index) => ({ name: `${index}`, look: '' }));
  const blank = { ...shotShape.parse({ prompt: 'x', seconds: 1 }), characters: characters.map(({ name }) => name) };
  const lines = narrated('x'.repeat(Math.floor(spoken * seconds)));
  const all = range(shots).map((index) => ({ ...blank, seconds, lines, asset: brief.own[index]?.id }));
  return { title: 'x', style: '', music: '', characters, scenes: [], shots: all };
}

/** From the fewest shots with little said, to the most with wall-to-wall narration, a full cast and every retake. */
export function costRange(brief: FilmBrief): Cost {
  const { min, usual, max } = brief.shots;
  const each = (shots: number, otherwise: number) => (brief.seconds ? brief.seconds / shots : otherwise);
  const pieces = (shots: number, seconds: number, cast: number, charactersPerSecond: number) =>
    planPieces(brief, blankBoard(brief, shots, seconds, cast, charactersPerSecond));
  const cost = (planned: PlannedPiece[]) => costOfPieces(planned, brief.retakes);

  // Uneven shots are each rounded up to a length that the video model offers, and each line to a whole credit.
  const { video, voice } = brief.models;
  const rounding = video?.seconds?.step ?? 0;
  const low = cost(pieces(min, Math.floor(each(min, 3)) || 0.5, 0, 0)).low;
  const expected = cost(pieces(usual, each(usual, DEFAULT_SHOT_SECONDS), 0, 7)).expected;
  const most = pieces(max, each(max, MAX_AVERAGE_SHOT_SECONDS) + rounding, MAX_CHARACTERS, 14);
  const high = cost(most.map((piece) => atItsDearest(brief, piece))).high + (voice ? max : 0);
  return { low: Math.min(low, expected), expected, high: Math.max(expected, high) };
}

export function requireAffordable(brief: FilmBrief, board: Board): void {
  const price = priceOf(planPieces(brief, board));
  if (price <= brief.budget) return;
  throw new Refusal('credits', `That board costs ${price} credits, and ${brief.budget} were approved for the film.`);
}
