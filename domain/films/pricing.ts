import { range, sum } from 'd3-array';
import { Refusal } from '../errors.ts';
import { addCosts, type Cost, costOf, costOfOneOf, type Model } from '../purchases/models.ts';
import { type Board, MAX_CHARACTERS, NARRATOR, shot as shotShape } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { languagesOf } from './languages.ts';
import { isPicturePiece, type PlannedPiece, secondsFor } from './pieces.ts';
import { planPieces } from './production.ts';
import { kindOfPart } from './progress.ts';

export const DEFAULT_SHOT_SECONDS = 5;
/** The longest average shot that a director may plan when no length was asked for. */
export const MAX_AVERAGE_SHOT_SECONDS = 6;

/** From the cheapest model of its list to the dearest. */
export function costOfPiece(piece: Omit<PlannedPiece, 'shot' | 'part'>): Cost {
  const { model, fallbacks = [], uses, continues, mostSeconds, mostCharacters } = piece;
  // The pieces that it draws on will be among its files.
  const order = { ...piece.order, files: [...uses.map(({ part }) => part), ...piece.order.files] };
  const costAt = (seconds?: number) =>
    costOfOneOf([
      costOf(model, { ...order, seconds }, []),
      ...fallbacks.map((each) => costOf(each, { ...order, seconds: seconds && secondsFor(each, seconds) }, [])),
    ]);
  const cost = costAt(order.seconds);
  if (mostCharacters) {
    const longest = {
      ...piece,
      mostCharacters: undefined,
      order: { ...piece.order, prompt: 'x'.repeat(mostCharacters) },
    };
    return { ...cost, high: costOfPiece(longest).high };
  }
  if (continues) return { low: 0, expected: 0, high: cost.high };
  return mostSeconds ? { ...cost, high: costAt(mostSeconds).high } : cost;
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

/**
 * A board of the right size with nothing written on it, to price a film before it has a director. A full one has a
 * cast, a new place every other shot, and whatever dialogue and sounds the brief has models for.
 */
function blankBoard(brief: FilmBrief, shots: number, seconds: number, spoken: number, full: boolean): Board {
  const characters = range(full ? MAX_CHARACTERS : 0).map((index) => ({ name: `${index}`, look: '' }));
  const ambience = (index: number) => (brief.models.sfx || brief.models.videoWithSound) && `${index}`;
  const scenes = range(full ? shots / 2 : 0).map((index) => ({
    name: `${index}`,
    setting: '',
    ambience: ambience(index),
  }));
  const text = 'x'.repeat(Math.floor(spoken * seconds));
  const blank = {
    ...shotShape.parse({ prompt: 'x', seconds: 1 }),
    seconds,
    characters: characters.map(({ name }) => name),
    lines: text ? [{ speaker: characters[0]?.name ?? NARRATOR, text }] : [],
    sounds: full && brief.models.sfx ? [{ prompt: 'x' }] : [],
  };
  const all = range(shots).map((index) => ({ ...blank, scene: `${index >> 1}`, asset: brief.own[index]?.id }));
  return { title: 'x', style: '', music: '', characters, scenes, shots: all };
}

/** From the fewest shots with little said, to the most with wall-to-wall speech, a full cast and every retake. */
function rangeOfAnyBoard(brief: FilmBrief): Cost {
  const { min, usual, max } = brief.shots;
  const each = (shots: number, otherwise: number) => (brief.seconds ? brief.seconds / shots : otherwise);
  const pieces = (shots: number, seconds: number, charactersPerSecond: number, full = false) =>
    planPieces(brief, blankBoard(brief, shots, seconds, charactersPerSecond, full));
  const cost = (planned: PlannedPiece[]) => costOfPieces(planned, brief.retakes);

  // Uneven shots are each rounded up to a length that the video model offers, and each line to a whole credit.
  const { video, voice } = brief.models;
  const rounding = video?.seconds?.step ?? 0;
  const most = pieces(max, each(max, MAX_AVERAGE_SHOT_SECONDS) + rounding, 14, true);
  return {
    low: cost(pieces(min, Math.floor(each(min, 3)) || 0.5, 0)).low,
    expected: cost(pieces(usual, each(usual, DEFAULT_SHOT_SECONDS), 7)).expected,
    high:
      cost(most.map((piece) => atItsDearest(brief, piece))).high + (voice ? max * (1 + languagesOf(brief).length) : 0),
  };
}

/** What a film may cost. The range always holds `sketch`, the board written with no model, which a script makes the likely one. */
export function costRange(brief: FilmBrief, sketch: Board): Cost {
  const [any, sketched] = [rangeOfAnyBoard(brief), costOfPieces(planPieces(brief, sketch), brief.retakes)];
  const expected = brief.script ? sketched.expected : any.expected;
  return {
    low: Math.min(any.low, sketched.low, expected),
    expected,
    high: Math.max(any.high, sketched.high, expected),
  };
}

/** A board that was accepted before places had references may have no room for them, and then does without. */
export function affordablePieces(brief: FilmBrief, board: Board): PlannedPiece[] {
  const all = planPieces(brief, board);
  const isKept = ({ part }: PlannedPiece) => kindOfPart(part) !== 'place';
  return priceOf(all) <= brief.budget ? all : planPieces(brief, board, isKept).filter(isKept);
}

export function requireAffordable(brief: FilmBrief, board: Board): void {
  const price = priceOf(planPieces(brief, board));
  if (price <= brief.budget) return;
  throw new Refusal('credits', `That board costs ${price} credits, and ${brief.budget} were approved for the film.`);
}
