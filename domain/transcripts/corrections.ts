import { least, range } from 'd3-array';
import { firstIndex } from '../lists.ts';
import type { Word } from '../projects/analysis.ts';
import { joinWords, splitWords, spreadEvenly } from '../projects/transcript.ts';
import { toTicks } from '../time.ts';
import type { Correction } from '../timeline/timeline.ts';

/** A word may be timed again after it was corrected, as when its subtitles are replaced. */
const MAX_DRIFT = toTicks(1);
const OPENING = /^[^\p{L}\p{M}\p{N}]*/u;
const CLOSING = /[^\p{L}\p{M}\p{N}]*$/u;

/** What each of some words becomes, for them all to read as `text`. The punctuation around them stays, unless it has its own. */
export function rewordings(old: readonly Word[], text: string): string[] {
  const around = (edge: RegExp, word?: Word) => (edge.exec(text)?.[0] ? '' : (edge.exec(word?.text ?? '')?.[0] ?? ''));
  const fresh = splitWords(around(OPENING, old[0]) + text + around(CLOSING, old.at(-1)));
  const boundary = (index: number) => Math.ceil((index * fresh.length) / old.length);
  return old.map((_, index) => joinWords(fresh.slice(boundary(index), boundary(index + 1))));
}

function correct(words: Word[], { at, was, text }: Correction): void {
  const [from, to] = [-MAX_DRIFT, MAX_DRIFT].map((drift) => firstIndex(words, ({ start }) => start > at + drift));
  const candidates = range(from ?? 0, to ?? 0).filter((each) => words[each]?.text === was);
  const index = least(candidates, (each) => Math.abs((words[each] as Word).start - at)) ?? -1;
  const [before, word] = [words[index - 1], words[index]];
  if (!word) return;
  const { start, end, text: _, ...breaks } = word;
  if (text) {
    const fresh = spreadEvenly(splitWords(text), word);
    words.splice(index, 1, ...fresh.with(-1, { ...(fresh.at(-1) as Word), ...breaks }));
  } else if (before) {
    // It was part of the word before it, as "light" is of "Greenlight".
    words.splice(index - 1, 2, { text: before.text, start: before.start, end, ...breaks });
  }
}

const corrected = new WeakMap<readonly Word[], { corrections: readonly Correction[]; words: Word[] }>();

/** An asset's words as a project has corrected them. */
export function withCorrections(words: Word[], asset: string, corrections?: readonly Correction[]): Word[] {
  if (!corrections) return words;
  const known = corrected.get(words);
  if (known?.corrections === corrections) return known.words;
  const result = [...words];
  for (const correction of corrections) if (correction.asset === asset) correct(result, correction);
  corrected.set(words, { corrections, words: result });
  return result;
}
