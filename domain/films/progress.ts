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

/** The shot number of the pieces that belong to no shot: music, ambience and the reference stills. */
export const WHOLE_FILM = 0;

/** One thing that a film buys. */
export interface Piece {
  shot: number;
  part:
    | 'still'
    | 'end'
    | 'clip'
    | 'voice'
    | 'lipsync'
    | 'music'
    | 'style'
    | `${'voice' | 'sound' | 'ambience' | 'character' | 'place'}-${number}`
    // A line in another language.
    | `voice${'' | `-${number}`}@${string}`;
}

type WithoutNumber<Part> = Part extends `${infer Kind}-${number}` ? Kind : Part;
export const kindOfPart = (part: Piece['part']) =>
  part.replace(/[-@].*/, '') as WithoutNumber<Exclude<Piece['part'], `${string}@${string}`>>;

/** From 0: which line, sound effect, character or scene a part is for. */
export const indexOfPart = (part: Piece['part']): number => Number(/^\w+-(\d+)/.exec(part)?.[1] ?? 1) - 1;

export const languageOfPart = (part: Piece['part']): string | undefined => part.split('@')[1];

/** A shot's first line has no number. */
export const linePart = (index: number, language?: string) =>
  `voice${index ? `-${index + 1}` : ''}${language ? `@${language}` : ''}` as Piece['part'];
export const effectPart = (index: number): Piece['part'] => `sound-${index + 1}`;
export const ambiencePart = (index: number): Piece['part'] => `ambience-${index + 1}`;

/** Where a film can stop for review, in order: after its reference stills, its shots' frames, or its first scene. */
export const STAGES = ['cast', 'keyframes', 'scene'] as const;
export type Stage = (typeof STAGES)[number];

/** A shot that can start. */
export interface ReadyShot {
  shot: number;
  /** The pieces that it still has to make. */
  parts: Piece['part'][];
  /** The reference stills that it draws on. */
  references: Piece['part'][];
}

export type PieceRef = FilmRef & Piece;
export type TakeRef = PieceRef & { take: number };

/** What a piece needs next. */
export type PieceAction =
  | { next: 'buy'; take: number; draft: boolean }
  /** It is the user's own photo, to be fitted to the canvas. */
  | { next: 'fitPhoto' }
  /** It is the last frame of this clip. */
  | { next: 'takeLastFrame'; clip: string }
  | { next: 'prepareLipSync' }
  | { next: 'waitForReferences' }
  /** The user has been asked about it, or has dropped its shot. */
  | { next: 'stop' }
  /** It has a take to use, or the film does without it. */
  | { next: 'done' };

/** What a film's workflow needs to know of an approved board. */
export interface ShootingPlan {
  workspace: string;
  shotCount: number;
  /** Its videos: one for each shape, language and length. */
  cutCount: number;
  /** The stop that it works towards, and the round of review that it will then be in. */
  stop?: { stage: Stage; round: number };
  /** Those that are still to be made before that. */
  sharedParts: Piece['part'][];
  maxOpenShots: number;
  /** Past this, the workflow starts no more shots, and continues as new. */
  maxHistoryEvents: number;
}
