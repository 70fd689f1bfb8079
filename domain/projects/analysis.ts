import type { Range, Ticks } from '../time.ts';

/** Times in an analysis count from the start of the asset, and its lists are in order, with no overlaps. */
export interface Word extends Range {
  /** With the punctuation around it. */
  text: string;
  /** No space follows it, as in Chinese. */
  joined?: true;
  /** It is the last word of a subtitle's cue. */
  endsCue?: true;
  /** Its cue goes on with a new line. */
  endsLine?: true;
}

export interface Transcript {
  language?: string;
  /** Only each cue's start and end were given, and its words were spread evenly between them. */
  estimated?: true;
  /** The speech model gave no word times, so each phrase's words were fitted to the sound in it. */
  untimed?: true;
  words: Word[];
}

export interface Pauses {
  /** What rises above the recording's noise floor. The pauses lie between. */
  sound: Range[];
  /** Where there is any signal, noise included. Nobody can be speaking anywhere else. */
  signal: Range[];
}

/** The centre and width of a face, as shares of the picture's width and height. */
export interface Face {
  x: number;
  y: number;
  size: number;
}

export interface FaceSample {
  at: Ticks;
  faces: Face[];
  /** This is the first frame of a new shot. */
  cut?: true;
}

/** A passage that would make a good short, scored from 0 to 1. */
export interface Highlight extends Range {
  score: number;
  /** A line to open it with. */
  title?: string;
}

export interface Highlights {
  passages: Highlight[];
  /** The language model's usage. It is recorded, and not charged in credits. */
  usage: { model: string; calls: number; inputTokens: number; outputTokens: number }[];
}

/** What can be learned from an asset's bytes. Each is worked out once, stored, and handed to the tools. */
export interface Analyses {
  pauses: Pauses;
  transcript: Transcript;
  /** The words of a transcript whose times were estimates, with the times at which its sound says them. */
  alignment: { words: Word[] };
  faces: { samples: FaceSample[] };
  highlights: Highlights;
  /** The text of a screenplay or a storyboard. */
  script: { text: string };
}

export type AnalysisKind = keyof Analyses;

export interface AnalysisRequest {
  asset: string;
  kind: AnalysisKind;
}

/** Analyses that were asked for together, and why they could not all be done. */
export interface FailedAnalysis {
  requests: AnalysisRequest[];
  reason: string;
}
