import { cumsum, maxIndex, minIndex, sum } from 'd3-array';
import { splitAfter } from '../lists.ts';
import { type Range, type Ticks, toTicks, totalLength } from '../time.ts';
import { clippedTo, gapsOf, lengthOf, spanOf } from '../timeline/ranges.ts';
import type { Pauses, Transcript, Word } from './analysis.ts';

type Untimed = Omit<Word, keyof Range>;

export interface Cue extends Range {
  text: string;
}

export const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const SYLLABLE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{N}]/gu;
const SPOKEN = /[\p{L}\p{N}]/u;
const OPENS = /^[\p{Ps}\p{Pi}]+$/u;
const ABBREVIATION = /^(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e|[A-HJ-Z])\.$/;
const segmenter = new Intl.Segmenter('und', { granularity: 'word' });

/** Punctuation stays with the word that it belongs to, so that no line starts with a full stop. */
function splitUnspaced(run: string): Untimed[] {
  const texts = [''];
  for (const { segment } of segmenter.segment(run)) {
    const startsWord = (SPOKEN.test(segment) || OPENS.test(segment)) && SPOKEN.test(texts.at(-1) ?? '');
    texts.push(startsWord ? segment : texts.pop() + segment);
  }
  return texts.map((text, index) => (index < texts.length - 1 ? { text, joined: true } : { text }));
}

export const splitWords = (text: string): Untimed[] =>
  (text.match(/\S+(?:\s+[!?:;»]+(?!\S))*/g) ?? []).flatMap((run) =>
    UNSPACED.test(run) ? splitUnspaced(run) : { text: run },
  );

export const joinWords = (words: readonly Untimed[]): string =>
  words
    .map((word) => (word.joined ? word.text : `${word.text} `))
    .join('')
    .trimEnd();

export const endsSentence = (word: Untimed, next?: Untimed): boolean =>
  /[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}"']*$/u.test(word.text) &&
  !ABBREVIATION.test(word.text) &&
  !/^\p{Ll}/u.test(next?.text ?? '');

export const endsClause = (word: Untimed): boolean => /[\p{Terminal_Punctuation}—–…]$/u.test(word.text);

/** Roughly how long a word takes to say, in letters. */
const weightOf = ({ text }: Untimed): number =>
  1 + (text.match(/[\p{L}\p{M}]/gu)?.length ?? 0) + 2 * (text.match(SYLLABLE)?.length ?? 0);

/** For each boundary before, between and after the words, the fraction of the speech that is done by then. */
function progressAt(words: readonly Untimed[]): number[] {
  const weights = words.map(weightOf);
  const total = sum(weights);
  return [0, ...cumsum(weights)].map((sofar) => sofar / total);
}

export function spreadEvenly(words: readonly Untimed[], range: Range): Word[] {
  const times = progressAt(words).map((share) => range.start + Math.round(share * lengthOf(range)));
  return words.map((word, index) => ({ ...word, start: times[index] as Ticks, end: times[index + 1] as Ticks }));
}

/** Fits words to sound. The longest pause goes at the likeliest word boundary, then each side is fitted in turn. */
function fitToSound(words: readonly Untimed[], sound: readonly Range[]): Word[] {
  const [first] = sound;
  if (!first || words.length === 0) return [];
  if (sound.length === 1) return spreadEvenly(words, first);

  const pause = 1 + maxIndex(gapsOf(sound), lengthOf);
  const [spokenBefore, spoken] = [totalLength(sound.slice(0, pause)), totalLength(sound)];
  const errors = progressAt(words).map((share, place) => {
    const [before, after] = [words[place - 1], words[place]];
    const bonus = !before || !after ? 0 : endsSentence(before, after) ? 1 : endsClause(before) ? 0.5 : 0;
    return Math.abs(share * spoken - spokenBefore) - Math.min(toTicks(bonus), (bonus * spoken) / 4);
  });
  const place = minIndex(errors);
  return [
    ...fitToSound(words.slice(0, place), sound.slice(0, pause)),
    ...fitToSound(words.slice(place), sound.slice(pause)),
  ];
}

/** Times a script that is known to be what a recording says. */
export const timeScript = (script: string, { sound }: Pauses): Transcript => ({
  words: fitToSound(splitWords(script), sound),
});

/** How long a cue's text takes to read. */
const readingTime = ({ text }: Cue): Ticks => toTicks(Math.max(0.5, text.length / 15));

/** Whether a cue would lose most of its time, and with it the time to say or read it, by giving way to the next. */
function isCrowdedOut(cue: Cue, next: Cue): boolean {
  const left = next.start - cue.start;
  const interrupted = next.end < cue.end && lengthOf(cue) < 3 * readingTime(cue);
  return left === 0 || (left < lengthOf(cue) / 2 && (interrupted || left < readingTime(cue) / 2));
}

/**
 * A cue gives way to the next where they overlap, or else they are shown together, a line each. One that does not end
 * after it starts gets the time to read it, and one that starts before zero is cut there.
 */
export function transcriptOfCues(cues: readonly Cue[]): Transcript {
  const timed = cues
    .filter((cue) => cue.text.trim())
    .map((cue) => ({ ...cue, end: cue.end > cue.start ? cue.end : cue.start + readingTime(cue) }))
    .filter((cue) => cue.end > 0)
    .map((cue) => ({ ...cue, start: Math.max(0, cue.start) }));
  const sequenced: Cue[] = [];
  for (const cue of timed.sort((a, b) => a.start - b.start)) {
    const last = sequenced.at(-1);
    if (last && isCrowdedOut(last, cue)) {
      const text = last.text === cue.text ? last.text : `${last.text}\n${cue.text}`;
      Object.assign(last, { text, end: Math.max(last.end, cue.end) });
      continue;
    }
    if (last) last.end = Math.min(last.end, cue.start);
    sequenced.push(cue);
  }
  const words = sequenced.flatMap((cue) => {
    const lines = cue.text.trim().split(/\s*\n\s*/);
    const marked = lines.flatMap((line, index) => {
      const said = splitWords(line);
      return said.with(-1, { ...(said.at(-1) as Untimed), [index < lines.length - 1 ? 'endsLine' : 'endsCue']: true });
    });
    return spreadEvenly(marked, cue);
  });
  return { estimated: true, words };
}

/** From a speech model's output, where each piece is one or more whole words with their times. */
export function transcriptOfPieces(pieces: readonly Cue[], language?: string): Transcript {
  const words: Word[] = [];
  for (const piece of pieces) {
    const [parts, last] = [splitWords(piece.text), words.at(-1)];
    if (last && !SPOKEN.test(piece.text)) {
      last.text += joinWords(parts);
      continue;
    }
    if (last && UNSPACED.test(last.text) && UNSPACED.test(piece.text)) last.joined = true;
    const start = Math.max(piece.start, last?.end ?? 0);
    words.push(...spreadEvenly(parts, { start, end: Math.max(piece.end, start + toTicks(0.01)) }));
  }
  return { ...(language && { language }), words };
}

/** Speech models stretch a word over the pause beside it. No word really takes longer than this. */
const longestFor = (word: Word): Ticks => toTicks(0.3 + 0.08 * weightOf(word));

/** Nor can any be said faster than this. */
const shortestFor = (word: Word): Ticks => toTicks(0.03 * weightOf(word));

/**
 * Moves words onto the sound that they belong to, where their times are only estimates or are too long to be true.
 * Words with too little sound near them stay where they are: they may be too soft to measure.
 */
export function alignWords({ words, estimated }: Transcript, { sound }: Pauses): Word[] {
  if (estimated) {
    return splitAfter(words, (word) => word.endsCue === true).flatMap((cue) => {
      const audible = clippedTo(sound, spanOf(cue));
      return totalLength(audible) >= sum(cue, shortestFor) ? fitToSound(cue, audible) : cue;
    });
  }
  return words.map((word) => {
    if (lengthOf(word) <= longestFor(word)) return word;
    const [audible] = clippedTo(sound, word).sort((a, b) => lengthOf(b) - lengthOf(a));
    return { ...word, start: audible?.start ?? word.start, end: audible?.end ?? word.start + longestFor(word) };
  });
}

/** Whether its words have no times of their own, so that cutting one out takes an alignment with the sound. */
export const needsAligning = ({ estimated, untimed }: Transcript): boolean => Boolean(estimated || untimed);
