import type { Range, Ticks } from '../time.ts';

/** Times in an analysis count from the start of the asset. */
export interface Word extends Range {
  text: string;
}

export interface Transcript {
  language?: string;
  words: Word[];
}

/** What can be learned from an asset's bytes. Each is worked out once, stored, and handed to the tools. */
export interface Analyses {
  pauses: { quiet: Range[] };
  transcript: Transcript;
  faces: { samples: { at: Ticks; x: number; y: number }[] };
}

export type AnalysisKind = keyof Analyses;

export interface AnalysisRequest {
  asset: string;
  kind: AnalysisKind;
}
