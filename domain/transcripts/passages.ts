import { firstIndex, splitAfter } from '../lists.ts';
import type { Word } from '../projects/analysis.ts';
import { endsSentence, joinWords } from '../projects/transcript.ts';
import { type Range, toTicks } from '../time.ts';
import { centredIn, spanOf } from '../timeline/ranges.ts';

/** The words that one track says, in order and in timeline time. Tracks can talk over each other. */
export type Voice<W extends Word = Word> = readonly W[];

/** Consecutive words of one voice: those from index `from` up to, but not including, `to`. */
export interface Passage<W extends Word = Word> extends Range {
  voice: Voice<W>;
  from: number;
  to: number;
}

/** Speech with no punctuation is broken at pauses this long, and after this many words. */
const SENTENCE_PAUSE = toTicks(0.7);
const MOST_SENTENCE_WORDS = 40;
const CONTEXT_WORDS = 5;

export const passageOf = <W extends Word>(voice: Voice<W>, from: number, to: number): Passage<W> => ({
  voice,
  from,
  to,
  start: voice[from]?.start ?? 0,
  end: voice[to - 1]?.end ?? 0,
});

export const wordsIn = <W extends Word>({ voice, from, to }: Passage<W>): W[] => voice.slice(from, to);
export const textOf = (passage: Passage): string => joinWords(wordsIn(passage));
export const inOrder = <T extends Range>(ranges: readonly T[]): T[] => ranges.toSorted((a, b) => a.start - b.start);

const sentences = new WeakMap<Voice, Passage[]>();

/** A subtitle file with no punctuation is broken at its cues too. */
export function sentencesIn<W extends Word>(voice: Voice<W>): Passage<W>[] {
  const known = sentences.get(voice);
  if (known) return known as Passage<W>[];
  const punctuated = voice.slice(0, -1).some((word) => endsSentence(word));
  const pause = punctuated ? 3 * SENTENCE_PAUSE : SENTENCE_PAUSE;
  const ends = (word: W, next: W) =>
    endsSentence(word, next) || next.start - word.end >= pause || (!punctuated && word.endsCue === true);
  const found: Passage<W>[] = [];
  for (const { length } of splitAfter(voice, ends)) {
    const [from, parts] = [found.at(-1)?.to ?? 0, Math.ceil(length / MOST_SENTENCE_WORDS / (punctuated ? 2 : 1))];
    const boundary = (part: number) => from + Math.round((length * part) / parts);
    for (let part = 0; part < parts; part++) found.push(passageOf(voice, boundary(part), boundary(part + 1)));
  }
  sentences.set(voice, found);
  return found;
}

/** A passage widened to the whole sentences that it is in. */
export function toSentences<W extends Word>({ voice, from, to, end }: Passage<W>): Passage<W> {
  const all = sentencesIn(voice);
  const around = (word: number) => all[firstIndex(all, (each) => each.to > word)] as Passage<W>;
  const whole = passageOf(voice, around(from).from, around(to - 1).to);
  return { ...whole, end: Math.max(end, whole.end) };
}

/** The transcript, or the part of it in a range, a sentence at a time and in the order spoken. */
export function readTranscript<W extends Word>(voices: readonly Voice<W>[], range?: Range): Passage<W>[] {
  const all = inOrder(voices.flatMap(sentencesIn));
  return range ? all.filter(({ start, end }) => end > range.start && start < range.end) : all;
}

/** The words that would go with these ranges, as one list for each range and voice. */
export const wordsWithin = <W extends Word>(voices: readonly Voice<W>[], ranges: readonly Range[]): W[][] =>
  inOrder(
    ranges
      .flatMap((range) => voices.map((voice) => centredIn(voice, range)))
      .filter((words) => words.length > 0)
      .map((words) => ({ ...spanOf(words), words })),
  ).map(({ words }) => words);

/** A passage with a few of the words on each side, by which a person can tell it from others. */
export function inContext({ voice, from, to }: Passage): string {
  const [first, last] = [Math.max(0, from - CONTEXT_WORDS), Math.min(voice.length, to + CONTEXT_WORDS)];
  return `${first > 0 ? '…' : ''}${joinWords(voice.slice(first, last))}${last < voice.length ? '…' : ''}`;
}
