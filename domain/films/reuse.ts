import type { Board } from './board.ts';
import type { FilmBrief, FilmFacts, Remake } from './brief.ts';
import { isPicturePiece, isReference, type PlannedPiece, pieceKey } from './pieces.ts';
import { planPieces } from './production.ts';

/** A finished film's board, with the change that a remake asks for. */
export function boardForRemake({ board }: FilmFacts, remake?: Remake): Board {
  const shots = board.shots.map((shot, index) => {
    if (index + 1 !== remake?.shot) return shot;
    const prompt = [remake.prompt ?? shot.prompt, remake.notes].filter(Boolean).join(', ').slice(0, 1000);
    if (remake.prompt)
      return { ...shot, prompt, asset: undefined, motion: undefined, continues: undefined, endFrame: undefined };
    return {
      ...shot,
      prompt,
      motion: shot.motion && [shot.motion, remake.notes].filter(Boolean).join(', ').slice(0, 1000),
    };
  });
  return { ...board, shots };
}

/** A remade clip ends where the old one did, if the next shot starts there and the model takes an end frame. */
function keepingJoin(piece: PlannedPiece, kept: PlannedPiece[]): PlannedPiece {
  const next = kept.find(({ shot, continues }) => continues && shot === piece.shot + 1);
  if (!next || piece.part !== 'clip' || !piece.model.endFrame) return piece;
  const fallbacks = piece.fallbacks?.filter(({ endFrame }) => endFrame);
  const uses = [...piece.uses.slice(0, 1), { shot: next.shot, part: next.part }];
  return { ...piece, uses, fallbacks: fallbacks?.length ? fallbacks : undefined };
}

/** Splits what a new version needs into what it takes over from the finished film, and what it must buy. */
export function splitByReuse(source: FilmFacts, brief: FilmBrief): { kept: PlannedPiece[]; wanted: PlannedPiece[] } {
  const remake = brief.from?.remake;
  const dropped = new Set(source.dropped);
  const isBought = (piece: PlannedPiece) => pieceKey(piece) in source.bought;
  // A remake buys no new reference still.
  const pieces = planPieces(brief, boardForRemake(source, remake), remake && isBought).filter(
    ({ shot }) => !dropped.has(shot),
  );
  if (remake) {
    const remade = (piece: PlannedPiece) =>
      piece.shot === remake.shot && (isPicturePiece(piece) || piece.part === 'lipsync');
    const kept = pieces.filter((piece) => !remade(piece) && isBought(piece));
    const wanted = pieces.filter(remade).map((piece) => keepingJoin(piece, kept));
    const isUsed = (piece: PlannedPiece) => wanted.some(({ uses }) => uses.map(pieceKey).includes(pieceKey(piece)));
    return { kept, wanted: wanted.filter((piece) => piece.part !== 'end' || isUsed(piece)) };
  }
  const { image, edit } = brief.models;
  const same = (piece: PlannedPiece) =>
    !piece.continues &&
    (piece.model.skill === 'image' ? [image, edit] : [piece.model]).some(
      ({ id }) => id === source.bought[pieceKey(piece)],
    );
  const wanted = pieces.filter((piece) => !same(piece));
  const drawsStills = wanted.some(({ part }) => part === 'still' || part === 'end');
  return { kept: pieces.filter(same), wanted: wanted.filter((piece) => drawsStills || !isReference(piece)) };
}
