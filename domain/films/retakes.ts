import { Refusal, refuse } from '../errors.ts';
import { count } from '../words.ts';
import type { Board, Shot } from './board.ts';
import type { FilmBrief, UsableTake } from './brief.ts';
import { describePiece, isReference, type PlannedPiece, pieceKey } from './pieces.ts';
import { priceOf } from './pricing.ts';
import { planPieces } from './production.ts';
import { indexOfPart, kindOfPart, type Piece, WHOLE_FILM } from './progress.ts';
import type { Change } from './stages.ts';
import { isSettled, isUsable, type Take } from './takes.ts';

/** A shot's pictures. Each is made from those before it, and the last that it has is the one in the film. */
export const PICTURE_PARTS = ['still', 'end', 'clip', 'lipsync'] as const;

export const usableTakes = (takes: Take[]): UsableTake[] =>
  takes.filter(isUsable).map(({ shot, part, take, state }) => ({ shot, part, take, kept: state === 'kept' }));

/** The take that a person means. It has to be one that would be seen, and not the one that already is. */
export function takeToChoose(all: UsableTake[], { shot, part: named, take }: Change & { take: number }): UsableTake {
  const takes = all.filter((each) => each.shot === shot);
  const has = (part: Piece['part']) => takes.some((each) => each.part === part && each.kept);
  const part = named ?? (['lipsync', 'clip'] as const).find(has) ?? 'still';
  const what = describePiece({ shot, part });
  // A finished film lists no takes for a shot that has only the one in use.
  if (takes.length === 0) refuse(`There is no other take of ${what}.`);
  if ((part === 'still' || part === 'end') && has('clip'))
    refuse(`The clip of shot ${shot} is already made from its frames. Choose a take of the clip, or redo the shot.`);
  const ofPiece = takes.filter((each) => each.part === part);
  const found = ofPiece.find((each) => each.take === take);
  if (found?.kept) refuse(`Take ${take} of ${what} is already in the film.`);
  if (found) return found;
  const others = ofPiece.flatMap((each) => (each.kept ? [] : each.take));
  const choices = others.length ? `Choose from: ${others.join(', ')}.` : 'It has no other.';
  refuse(`There is no usable take ${take} of ${what}. ${choices}`);
}

const extended = (words: string, notes?: string): string =>
  [notes ? words.replace(/[.\s]+$/, '') : words, notes].filter(Boolean).join(', ').slice(0, 1000).toWellFormed();

export const shotWithNotes = (shot: Shot, notes?: string): Shot => ({
  ...shot,
  prompt: extended(shot.prompt, notes),
  motion: shot.motion && extended(shot.motion, notes),
});

/** Notes go on the board, so that whatever is drawn from the piece later follows them too. */
function boardWithNotes(board: Board, { shot, part }: Piece, notes?: string): Board {
  const at = <Entry>(entries: Entry[], place: number, change: (entry: Entry) => Entry) =>
    entries.map((entry, index) => (index === place ? change(entry) : entry));
  const index = indexOfPart(part);
  switch (kindOfPart(part)) {
    case 'style':
      return { ...board, style: extended(board.style, notes) };
    case 'character':
      return { ...board, characters: at(board.characters, index, (it) => ({ ...it, look: extended(it.look, notes) })) };
    case 'place':
      return { ...board, scenes: at(board.scenes, index, (it) => ({ ...it, setting: extended(it.setting, notes) })) };
    case 'end': {
      const ending = (it: Shot) => ({ ...it, endFrame: { prompt: extended(it.endFrame?.prompt ?? '', notes) } });
      return { ...board, shots: at(board.shots, shot - 1, ending) };
    }
    default:
      return { ...board, shots: at(board.shots, shot - 1, (it) => shotWithNotes(it, notes)) };
  }
}

/** A remade clip ends where the old one did, if the next shot starts there and the model takes an end frame. */
export function keepingJoin(piece: PlannedPiece, kept: PlannedPiece[]): PlannedPiece {
  const next = kept.find(({ shot, continues }) => continues && shot === piece.shot + 1);
  if (!next || piece.part !== 'clip' || !piece.model.endFrame) return piece;
  const fallbacks = piece.fallbacks?.filter(({ endFrame }) => endFrame);
  const uses = [...piece.uses.slice(0, 1), { shot: next.shot, part: next.part }];
  return { ...piece, uses, fallbacks: fallbacks?.length ? fallbacks : undefined };
}

/**
 * What redoing a piece at a stop takes: the board with the notes, the pieces to buy `again` (it, and what its shot has
 * made from it), and the new orders of the pictures that are `unmade`.
 */
export function planRedo(
  { brief, board: before, takes, spare }: { brief: FilmBrief; board: Board; takes: Take[]; spare: number },
  { shot, part: named, notes }: Change & { notes?: string },
) {
  const keysOf = (wanted: (take: Take) => unknown) => new Set(takes.filter(wanted).map(pieceKey));
  const [known, made] = [keysOf(() => true), keysOf((take) => isSettled(take) || take.state === 'replaced')];
  const open = keysOf(({ state }) => state === 'open');
  const board = boardWithNotes(before, { shot, part: named ?? 'still' }, notes);
  const pieces = planPieces(brief, board, (piece) => known.has(pieceKey(piece)));
  const isMade = (piece: Piece) => made.has(pieceKey(piece)) && !open.has(pieceKey(piece));

  const first = PICTURE_PARTS.findIndex((part) => part === (named ?? 'still'));
  const parts = shot === WHOLE_FILM ? [named] : first < 0 ? [] : PICTURE_PARTS.slice(first);
  const again = pieces.filter((piece) => piece.shot === shot && parts.includes(piece.part) && isMade(piece));
  if (again.length === 0 || (named && again[0]?.part !== named))
    refuse(`Nothing has been bought for ${describePiece({ shot, part: named ?? 'still' })}, so it cannot be redone.`);
  const price = priceOf(again);
  if (price > spare)
    throw new Refusal('credits', `A retake costs ${count(price, 'credit')}, and what was approved leaves ${spare}.`);

  const drawsPicture = (piece: PlannedPiece) => ['image', 'video'].includes(piece.model.skill);
  const isAffected = (piece: PlannedPiece) => piece.shot === shot || (shot === WHOLE_FILM && !isReference(piece));
  const kept = pieces.filter(isMade);
  return {
    board,
    again: again.map((piece) => withNewLayout(keepingJoin(piece, kept), takes)),
    unmade: pieces.filter((piece) => open.has(pieceKey(piece)) && drawsPicture(piece) && isAffected(piece)),
  };
}

/** A draft's card is laid out afresh, or it would come out the same. */
function withNewLayout(piece: PlannedPiece, takes: Take[]): PlannedPiece {
  const { order } = piece;
  if (!order.hints) return piece;
  const earlier = takes.filter((take) => pieceKey(take) === pieceKey(piece)).length;
  return { ...piece, order: { ...order, hints: { ...order.hints, variant: Number(order.hints.variant) + earlier } } };
}
