import type { PlanningContext } from '../planning/context.ts';
import type { During } from '../planning/during.ts';
import type { Reference, Source } from '../planning/references.ts';
import type { Asset, AssetKind } from '../projects/asset.ts';
import type { Item } from '../timeline/timeline.ts';
import type { WordReference } from '../transcripts/reference.ts';
import { compile, type Fields, type Pattern } from './pattern.ts';

/** What each kind of slot gives, and the sort of wording that it reads. */
export interface Slots {
  /** "3", "2.5", "twenty five" */
  number: number;
  /** "3", "three", "a couple of": a whole number from 1 */
  count: number;
  /** "second", "2nd" */
  ordinal: number;
  /** "5 seconds", "20-second", "1:30", "half a minute", "12 frames" */
  seconds: number;
  /** A length after "the first", where "second" alone means one second. */
  span: number;
  /** The start of a range, which may leave its unit to the end: the "2" of "2 to 5 seconds". */
  bound: number;
  /** A point in seconds: "0:05", "the 5 second mark", "the playhead" */
  time: number;
  /** "50%", as 0.5 */
  percent: number;
  /** Quoted text. */
  text: string;
  /** Free text as it was typed, or quoted text. It stops short of anything that reads like an instruction. */
  words: string;
  /** The same, to be shown or spoken as it stands: not "something catchy". */
  literal: string;
  /** A few describing words: "calm", "upbeat acoustic" */
  mood: string;
  /** An item's name, or words from it. */
  name: string;
  /** "vertical", "square", "for TikTok", "9:16", as "9:16" */
  aspect: string;
  /** "16:9, vertical and square" */
  shapes: string[];
  /** "French and German", as their codes */
  languages: string[];
  /** "15 s and 6 s" */
  lengths: number[];
  /** A film's id. */
  filmId: string;
  /** "red", "#ff8800", as "#ff8800" */
  colour: string;
  /** "the last clip", "clips 2 to 4", "talk.mp4", "it" */
  item: Reference;
  /** The same, or a list of them, or all but some. */
  items: Reference;
  /** Items, or null for the piece as a whole. */
  scope: Reference | null;
  /** The text of whatever `scope` matches. */
  thing: string;
  /** The text up to the end of the clause. */
  rest: string;
  /** "the first 5 seconds", "from 0:10 to 0:15", in the words that were used */
  stretch: string;
  /** The same as an input, with the items that it is of: "the last 2 seconds of the intro" */
  range: { during: During; target?: Reference | null };
  /** The piece as a whole: "it", "the video", "the whole thing" */
  whole: true;
  /** "me", "my voice": the recording, where it is all that can be heard. */
  speaker: Reference;
  /** Media to use: "logo.png", "this photo", or "it" after a step that makes something */
  source: Source;
  /** 'where she says "thanks"', 'every time he says "Acme"' */
  said: WordReference;
  /** Spoken words in quotes: 'the word "sorry"', 'every "thank you"', 'the second "okay"' */
  quote: WordReference;
  /** 'from "Our supplier" to "next week"' */
  passage: WordReference;
  /** One end of some spoken words: 'before "Anyway"', 'right after she says "goodbye"' */
  edge: WordReference;
}

/** What is known when a clause is parsed. Its `timeline` is as the earlier clauses leave it. */
export interface ParseContext extends PlanningContext {
  /** The clause, less its politeness and with its typos corrected. */
  words: string;
  /** The number that the clause's first step will have. */
  step: number;
  /** What "it" points at on the timeline, if an earlier clause named or added something. */
  it?: Reference;
  /** The latest step that makes media. While that media is `unplaced`, "it" refers to it. */
  made?: { step: number; tool: string; unplaced: boolean };
  /** The items that a reference fits: none if it fits nothing, or is unclear. */
  findItems(target: Reference): Item[];
  /** An attached or recent asset, by id or name. */
  known(idOrName: string): Asset | undefined;
  kindOf(source: Source | undefined): AssetKind | undefined;
}

/** Thrown when a clause fits a tool but leaves something out. Each suggestion completes the clause, or replaces it. */
export class Unclear extends Error {
  readonly suggestions: string[];
  /** Set when the answer is literal text. It is quoted and put after this word, such as "saying". */
  readonly quotedAfter?: string;

  constructor(question: string, suggestions: string[], quotedAfter?: string) {
    super(question);
    this.suggestions = suggestions;
    this.quotedAfter = quotedAfter;
  }
}

/** A `read` for a phrase that always leaves something out. */
export const askFor = (question: string, suggestions: string[], quotedAfter?: string) => (): object => {
  throw new Unclear(question, suggestions, quotedAfter);
};

export interface Call {
  tool: string;
  input: object;
}

type SlotsIn<P, Found = unknown> = P extends `${string}{${infer Field}:${infer Kind}}${infer Rest}`
  ? SlotsIn<Rest, Found & { [F in Field]?: Kind extends keyof Slots ? Slots[Kind] : never }>
  : Found;

type TagsIn<P, Found = unknown> = P extends `${string}#${infer Field}=${infer Rest}`
  ? TagsIn<Rest, Found & { [F in Field]?: string }>
  : Found;

export interface Phrase<Value = object | Call[]> {
  pattern: Pattern[];
  read(fields: Fields, context: ParseContext): Value | undefined;
}

/**
 * One way to say something; pattern.ts has the notation. For a tool, `read` turns the matched fields into its input (by
 * default, the fields themselves) or into a list of calls. It gives undefined if the words do not fit after all, and
 * throws a `Refusal` if they fit but cannot be done, or `Unclear` to ask for what they leave out.
 */
export function phrase<const P extends string, Value = object>(
  pattern: P,
  read: (fields: SlotsIn<P> & TagsIn<P>, context: ParseContext) => Value | undefined = (fields) => fields as Value,
): Phrase<Value> {
  return { pattern: compile(pattern), read: read as Phrase<Value>['read'] };
}
