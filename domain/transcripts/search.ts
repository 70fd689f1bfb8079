import { bisectRight, sum } from 'd3-array';
import type { Word } from '../projects/analysis.ts';
import { UNSPACED } from '../projects/transcript.ts';
import { toTicks } from '../time.ts';
import { gapsOf, lengthOf, middleOf } from '../timeline/ranges.ts';
import { inOrder, type Passage, passageOf, sentencesIn, type Voice, wordsIn } from './passages.ts';

/** Words that are further apart than this are not one phrase. */
const LONGEST_PAUSE = toTicks(5);
const STEM_LETTERS = 5;
const UNSPACED_LETTER = new RegExp(`${UNSPACED.source}\\p{M}*`, 'gu');
/** An apostrophe, or the point in a number, is part of its word: "we're" is not "were", nor "1.5" "15". */
const TERM = /(?:[\p{L}\p{M}\p{N}]|(?<=\p{L})'(?=\p{L})|(?<=\d)[.,](?=\d))+/gu;

/** What is compared: the words without their case or punctuation. In Chinese and the like, each character is one. */
export const termsOf = (text: string): string[] =>
  text.normalize('NFKC').toLowerCase().replaceAll('’', "'").replace(UNSPACED_LETTER, ' $& ').match(TERM) ?? [];

/** A voice's terms end to end. Word `n` starts at `offsets[n]`, and `places` lists where each term is. */
interface Index {
  terms: string[];
  offsets: number[];
  places: Map<string, number[]>;
}

const indexes = new WeakMap<Voice, Index>();

function indexOf(voice: Voice): Index {
  const known = indexes.get(voice);
  if (known) return known;
  const index: Index = { terms: [], offsets: [], places: new Map() };
  const spellings = new Map<string, string[]>();
  for (const { text } of voice) {
    const terms = spellings.get(text) ?? termsOf(text);
    spellings.set(text, terms);
    index.offsets.push(index.terms.length);
    for (const term of terms) {
      const places = index.places.get(term) ?? [];
      if (places.push(index.terms.push(term) - 1) === 1) index.places.set(term, places);
    }
  }
  index.offsets.push(index.terms.length);
  indexes.set(voice, index);
  return index;
}

const wordAt = ({ offsets }: Index, term: number) => bisectRight(offsets, term) - 1;

function findIn<W extends Word>(voice: Voice<W>, wanted: string[]): Passage<W>[] {
  const index = indexOf(voice);
  const counts = wanted.map((term) => index.places.get(term)?.length ?? 0);
  const rarest = counts.indexOf(Math.min(...counts));
  // Scripts with no spaces are divided into words by guesswork, so there a phrase may start or end inside one.
  const isEdge = (term: number, beside = '') => index.offsets[wordAt(index, term)] === term || UNSPACED.test(beside);
  return (index.places.get(wanted[rarest] ?? '') ?? []).flatMap((place) => {
    const [first, end] = [place - rarest, place - rarest + wanted.length];
    if (!wanted.every((term, offset) => index.terms[first + offset] === term)) return [];
    if (!isEdge(first, wanted[0]) || !isEdge(end, wanted.at(-1))) return [];
    const found = passageOf(voice, wordAt(index, first), wordAt(index, end - 1) + 1);
    return gapsOf(wordsIn(found)).some((gap) => lengthOf(gap) > LONGEST_PAUSE) ? [] : found;
  });
}

/** Each place where just these words are said, in order. Two microphones that hear one phrase give one place. */
export function findPhrase<W extends Word>(voices: readonly Voice<W>[], phrase: string): Passage<W>[] {
  const wanted = termsOf(phrase);
  const places: Passage<W>[] = [];
  for (const found of inOrder(voices.flatMap((voice) => findIn(voice, wanted)))) {
    const last = places.at(-1);
    if (!last || (last.voice === found.voice ? found.from >= last.to : middleOf(found) >= last.end)) places.push(found);
  }
  return places;
}

/** Enough of a term to match its other forms: "supplier" and "supplies", "price" and "prices". */
const stemOf = (term: string) => term.replace(/(?<=...)(?:'s|ing|ed|es|e|s)$/, '').slice(0, STEM_LETTERS);

/** The sentences that share words with a query, the best first. A rare word counts for more than a common one. */
export function findRelated<W extends Word>(voices: readonly Voice<W>[], query: string): Passage<W>[] {
  const hits = new Map([...new Set(termsOf(query).map(stemOf))].map((stem) => [stem, new Set<Passage<W>>()]));
  for (const voice of voices) {
    const [index, sentences] = [indexOf(voice), sentencesIn(voice)];
    const starts = sentences.map(({ from }) => index.offsets[from] as number);
    for (const [term, places] of index.places) {
      const found = hits.get(stemOf(term));
      if (found) for (const place of places) found.add(sentences[bisectRight(starts, place) - 1] as Passage<W>);
    }
  }
  const total = sum(voices, (voice) => sentencesIn(voice).length);
  const scores = new Map<Passage<W>, number>();
  for (const found of hits.values()) {
    for (const sentence of found) scores.set(sentence, (scores.get(sentence) ?? 0) + Math.log(1 + total / found.size));
  }
  return [...scores].sort(([a, one], [b, other]) => other - one || a.start - b.start).map(([sentence]) => sentence);
}

/** The places where a query is said word for word or, if there are none, the sentences that come closest. */
export function searchTranscript<W extends Word>(voices: readonly Voice<W>[], query: string) {
  const places = findPhrase(voices, query);
  return places.length > 0 ? { exact: true, places } : { exact: false, places: findRelated(voices, query) };
}
