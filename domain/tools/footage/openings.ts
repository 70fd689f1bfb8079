import { least } from 'd3-array';
import { firstIndex } from '../../lists.ts';
import type { Word } from '../../projects/analysis.ts';
import { endsClause } from '../../projects/transcript.ts';
import { middleOf } from '../../timeline/ranges.ts';
import { findFillers } from '../../transcripts/disfluencies.ts';
import { passageOf, type Voice, wordsIn } from '../../transcripts/passages.ts';
import { termsOf } from '../../transcripts/search.ts';
import { rangeAround } from '../transcript/cut-points.ts';
import type { Speech } from '../transcript/speech.ts';
import type { Boundary } from './passages.ts';

/** These say nothing as an opening if a comma or a filler sets them off: "Well, we tried", but not "Well done". */
const LEAD_IN = /^(so|well|ok|okay|right|alright|all right|yeah|now|and|and so|but|anyway|actually)$/;

export const fillersIn = (voices: readonly Voice[]): Set<Word> => new Set(voices.flatMap(findFillers).flatMap(wordsIn));

/** The index of the first word, from `from` on, that is neither a filler nor a lead-in. */
export function firstRealWord(words: Voice, from: number, fillers: ReadonlySet<Word>): number {
  const isFiller = (at: number) => fillers.has(words[at] as Word);
  const isLeadIn = (start: number, end: number) =>
    end < words.length &&
    LEAD_IN.test(
      words
        .slice(start, end)
        .flatMap(({ text }) => termsOf(text))
        .join(' '),
    ) &&
    (endsClause(words[end - 1] as Word) || isFiller(end));
  for (let at = from; ; ) {
    const length = isFiller(at) ? 1 : [2, 1].find((some) => isLeadIn(at, at + some));
    if (!length) return at;
    at += length;
  }
}

/** Moves each place where a passage can start past the fillers that it would open on. */
export function pastFillers(boundaries: Boundary[], speech: Speech): Boundary[] {
  const fillers = fillersIn(speech.voices);
  return boundaries.map((boundary) => {
    const next = speech.voices
      .map((voice) =>
        passageOf(
          voice,
          firstIndex(voice, (word) => middleOf(word) >= boundary.opening),
          voice.length,
        ),
      )
      .filter(({ from, to }) => from < to);
    const { voice = [], from = 0 } = least(next, ({ start }) => start) ?? {};
    const word = firstRealWord(voice, from, fillers);
    if (word === from) return boundary;
    // With only fillers left, nothing can start here.
    const opening = word < voice.length ? rangeAround(speech, passageOf(voice, word, word + 1)).start : Infinity;
    return { ...boundary, opening: Math.max(boundary.opening, opening) };
  });
}
