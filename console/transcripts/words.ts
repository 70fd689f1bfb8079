import { bisector, bisectRight, greatest, least } from 'd3-array';
import type { OutputOf } from '../../client/http.ts';

type Sentences = OutputOf<'previewTranscript'>['sentences'];
export type Word = Sentences[number][number];

/** The words from index `from` up to, but not including, `to`. */
export interface Span {
  from: number;
  to: number;
}

export interface Transcript {
  words: Word[];
  sentences: (Span & { start: number })[];
}

export function transcriptOf(sentences: Sentences): Transcript {
  let to = 0;
  const spans = sentences.map((words) => {
    to += words.length;
    return { from: to - words.length, to, start: words[0]?.start ?? 0 };
  });
  return { words: sentences.flat(), sentences: spans };
}

export const spaceAfter = ({ joined }: Word) => (joined ? '' : ' ');

export const textOf = (words: Word[]) =>
  words
    .map((word) => word.text + spaceAfter(word))
    .join('')
    .trimEnd();

const byEnd = bisector(({ to }: Span) => to);
const byStart = bisector(({ start }: { start: number }) => start);

export const sentenceOf = ({ sentences }: Transcript, word: number) => byEnd.right(sentences, word);

/** The spans, which are in order and apart, that reach into a sentence. */
export const spansIn = (spans: Span[], { from, to }: Span) =>
  spans.slice(byEnd.right(spans, from), byEnd.left(spans, to) + 1);

/** A video that is sent to a word's start may report a moment just before it. */
const SEEK_ERROR_SECONDS = 0.002;

/** The index of the word that began last, or -1 before the first. */
export function wordAt({ words, sentences }: Transcript, seconds: number): number {
  const at = seconds + SEEK_ERROR_SECONDS;
  const sentence = sentences[byStart.right(sentences, at) - 1];
  return sentence ? byStart.right(words, at, sentence.from, sentence.to) - 1 : -1;
}

const folded = (text: string) => text.normalize('NFKC').toLowerCase().replace(/\p{P}/gu, '');

/** Gives a function that finds what is being typed, whatever its case and punctuation. It may end inside a word. */
export function finderIn({ words }: Transcript): (typed: string) => Span[] {
  let text = '';
  const offsets = words.map((word) => {
    const { length } = text;
    text += `${folded(word.text)}${spaceAfter(word)}`.trimStart();
    return length;
  });
  return (typed) => {
    const wanted = folded(typed).replace(/\s+/g, ' ').trim();
    const found: Span[] = [];
    for (let at = wanted ? text.indexOf(wanted) : -1; at >= 0; ) {
      const span = { from: bisectRight(offsets, at) - 1, to: bisectRight(offsets, at + wanted.length - 1) };
      found.push(span);
      at = text.indexOf(wanted, offsets[span.to] ?? text.length);
    }
    return found;
  };
}

const middleOf = ({ start, end }: Word) => (start + end) / 2;

/** Points a tool at just these words, however often the same are said. A mark such as ♪ cannot be pointed at. */
export function referenceTo(words: Word[]) {
  const spoken = words.filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  const [first, last] = [least(spoken, ({ start }) => start), greatest(spoken, ({ end }) => end)];
  if (!first || !last) return undefined;
  return { says: first.text, nearSeconds: middleOf(first), through: last.text, throughNearSeconds: middleOf(last) };
}
