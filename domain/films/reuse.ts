import type { Board } from './board.ts';
import type { FilmBrief, FilmFacts, Remake } from './brief.ts';
import { isPicturePiece, isReference, type PlannedPiece, pieceKey, planPieces } from './pieces.ts';

/** A finished film's board, with the change that a remake asks for. */
export function boardForRemake({ board }: FilmFacts, remake?: Remake): Board {
  const shots = board.shots.map((shot, index) => {
    if (index + 1 !== remake?.shot) return shot;
    const prompt = [remake.prompt ?? shot.prompt, remake.notes].filter(Boolean).join(', ').slice(0, 1000);
    return { ...shot, prompt, asset: remake.prompt ? undefined : shot.asset };
  });
  return { ...board, shots };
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
    const remade = (piece: PlannedPiece) => piece.shot === remake.shot && isPicturePiece(piece);
    const kept = pieces.filter((piece) => !remade(piece) && isBought(piece));
    return { kept, wanted: pieces.filter(remade) };
  }
  const { image, edit } = brief.models;
  const same = (piece: PlannedPiece) =>
    (piece.model.skill === 'image' ? [image, edit] : [piece.model]).some(
      ({ id }) => id === source.bought[pieceKey(piece)],
    );
  const wanted = pieces.filter((piece) => !same(piece));
  const drawsStills = wanted.some(({ part }) => part === 'still');
  return { kept: pieces.filter(same), wanted: wanted.filter((piece) => drawsStills || !isReference(piece)) };
}
