import type { Board, Shot } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { planPictures, planReferences } from './picture-pieces.ts';
import type { PlannedPiece, Production } from './pieces.ts';
import { planAmbience, planDubs, planEffects, planLines, planLipSync, planMusic } from './sound-pieces.ts';

/** What one shot buys. */
export function planShot(film: Production, shot: Shot, number: number): PlannedPiece[] {
  const made = [...planPictures(film, shot, number), ...planLines(film, shot, number)];
  return [
    ...made,
    ...planLipSync(film, shot, made),
    ...planEffects(film, shot, number),
    ...planDubs(film, shot, number),
  ];
}

/** Everything that a board needs bought. `isAvailable` says which reference stills the shots may use. */
export function planPieces(
  brief: FilmBrief,
  board: Board,
  isAvailable: (piece: PlannedPiece) => boolean = () => true,
): PlannedPiece[] {
  const references = planReferences(brief, board);
  const film = { brief, head: board, references: references.filter(isAvailable).map(({ part }) => part) };
  const shots = board.shots.flatMap((each, index) => planShot(film, each, index + 1));
  return [...references, ...planMusic(brief, board), ...planAmbience(brief, board), ...shots];
}
