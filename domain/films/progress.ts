// Workflows import this file, so it holds types and plain data only.

export interface FilmRef {
  run: string;
  step: number;
  film: string;
}

export const filmWorkflowId = ({ run, step }: Pick<FilmRef, 'run' | 'step'>): string => `${run}-film-${step}`;

/** One thing that a film buys. Shot 0 stands for the film as a whole: its music and its reference stills. */
export interface Piece {
  shot: number;
  part: 'still' | 'clip' | 'voice' | 'music' | 'style' | `character-${number}`;
}

export type PieceRef = FilmRef & Piece;
export type TakeRef = PieceRef & { take: number };

/** What a piece needs next. */
export type PieceAction =
  | { next: 'buy'; take: number }
  /** It is a person's own photo, to be fitted to the canvas. */
  | { next: 'frame' }
  /** It draws on reference stills that are not ready. */
  | { next: 'references' }
  /** A person has been asked about it, or has dropped its shot. */
  | { next: 'stop' }
  /** It has a take to use, or the film does without it. */
  | { next: 'done' };

/** How a film's workflow goes about its shots. */
export interface ShootingSchedule {
  workspace: string;
  shots: number;
  shared: Piece['part'][];
  /** How many shots are made side by side. */
  window: number;
  /** Past this many events, the workflow starts no more shots, and continues as new. */
  historyEvents: number;
}
