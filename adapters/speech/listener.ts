import type { Cue } from '../../domain/projects/transcript.ts';

/** Hears one WAV file, and gives times from its start. */
export type Listener = (wav: string, signal?: AbortSignal) => Promise<{ language?: string; pieces: Cue[] }>;
