import type { Cue } from '../../domain/projects/transcript.ts';

/** Transcribes one WAV file. Times count from its start. */
export type SpeechModel = (wav: string, signal?: AbortSignal) => Promise<{ language?: string; pieces: Cue[] }>;
