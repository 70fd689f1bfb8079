// Workflows import this file, so it holds types and plain data only.

/** The step of a run that asks for a film. */
export interface FilmStep {
  run: string;
  step: number;
}

export interface FilmRef extends FilmStep {
  film: string;
}

export const filmWorkflowId = ({ run, step }: FilmStep): string => `${run}-film-${step}`;

/** The shot number of the pieces that belong to no shot: the music and the reference stills. */
export const WHOLE_FILM = 0;

/** One thing that a film buys. */
export interface Piece {
  shot: number;
  part: 'still' | 'clip' | 'voice' | 'music' | 'style' | `character-${number}`;
}

export type PieceRef = FilmRef & Piece;
export type TakeRef = PieceRef & { take: number };

/** What a piece needs next. */
export type PieceAction =
  | { next: 'buy'; take: number }
  /** It is the user's own photo, to be fitted to the canvas. */
  | { next: 'fitPhoto' }
  | { next: 'waitForReferences' }
  /** The user has been asked about it, or has dropped its shot. */
  | { next: 'stop' }
  /** It has a take to use, or the film does without it. */
  | { next: 'done' };

/** What a film's workflow needs to know of an approved board. */
export interface ShootingPlan {
  workspace: string;
  shotCount: number;
  sharedParts: Piece['part'][];
  maxOpenShots: number;
  /** Past this, the workflow starts no more shots, and continues as new. */
  maxHistoryEvents: number;
}
