import { Refusal } from '../../domain/errors.ts';
import type { Cue } from '../../domain/projects/transcript.ts';
import { type Ticks, toTicks } from '../../domain/time.ts';

/** Text with no times is placed only by where its audio was cut, so that audio must be short. */
export const LONGEST_UNTIMED = toTicks(20);

export interface Piece extends Cue {
  /** It is a phrase, and the model gave no times for its words. */
  untimed?: true;
}

/** What a model made of one file. */
export interface Heard {
  language?: string;
  pieces: Piece[];
}

/** Tells whoever waits how a long job is going. */
export type Report = (text: string) => Promise<void>;

/**
 * Transcribes one WAV file. Times count from its start. A model that gives no times answers `too_long` for anything
 * over `LONGEST_UNTIMED`.
 */
export type SpeechModel = (wav: { path: string; duration: Ticks }, signal?: AbortSignal) => Promise<Heard | 'too_long'>;

/** There is nothing to transcribe with. Its message says why. */
export class NoSpeechModel extends Refusal {
  constructor(message: string) {
    super('configuration', message);
  }
}
