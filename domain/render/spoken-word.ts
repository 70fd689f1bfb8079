import { sum } from 'd3-array';
import { firstIndex } from '../lists.ts';
import { splitWords, spreadEvenly } from '../projects/transcript.ts';
import type { Ticks } from '../time.ts';
import type { TextItem } from '../timeline/timeline.ts';
import { type FontStack, runsOf } from './typefaces.ts';

/** The index of the caption's word that was last begun, at each time from its start: -1 before the first. */
export function spokenWordIn({ text, duration, wordStarts, style }: TextItem): (at: Ticks) => number {
  if (!style.highlight) return () => -1;
  const words = splitWords(text);
  const starts =
    wordStarts?.length === words.length
      ? wordStarts
      : spreadEvenly(words, { start: 0, end: duration }).map(({ start }) => start);
  return (at) => firstIndex(starts, (start) => start > at) - 1;
}

/** A line of a caption, in the parts that come before, in and after one of the caption's words. Any may be empty. */
export type MarkedLine = [before: string, word: string, after: string];

const INK = /[^\s\p{Cc}]/u;

/** Finds a word of a text in the lines that it was broken into. Breaking changes only the spaces, so it counts what is not one. */
export function markWord(text: string, lines: string[], index: number): MarkedLine[] {
  const inkOf = (part: string) => [...part].filter((character) => INK.test(character)).length;
  const lengths = splitWords(text).map((word) => inkOf(word.text));
  const from = sum(lengths.slice(0, Math.max(0, index)));
  const to = from + (lengths[index] ?? 0);
  let passed = 0;
  return lines.map((line) => {
    const parts: MarkedLine = ['', '', ''];
    for (const character of line) {
      const isInk = INK.test(character);
      parts[passed >= to ? 2 : passed > from || (isInk && passed === from) ? 1 : 0] += character;
      if (isInk) passed++;
    }
    return parts;
  });
}

/** False for a script whose widths are only estimated, and for text that runs both ways, whose words change places. */
export function canPlaceWords(text: string, fonts: FontStack): boolean {
  const bothWays = /\p{sc=Arabic}/u.test(text) && /(?!\p{scx=Arabic})\p{L}/u.test(text);
  return !bothWays && runsOf(text.replace(/\s/g, ''), fonts).every(({ face }) => face !== fonts.fallback);
}

/** How far the word's middle is from the middle of its line, in reading order, and how wide the word is. In ems. */
export function placeOfWord([before, word, after]: MarkedLine, fonts: FontStack): { offset: number; width: number } {
  const widthOf = (part: string) => sum(runsOf(part, fonts), (run) => run.face.widthOf(run.text));
  return { offset: (widthOf(before) - widthOf(after)) / 2, width: widthOf(word) };
}
