import { least } from 'd3-array';
import { firstIndex } from '../../lists.ts';
import type { Word } from '../../projects/analysis.ts';
import { endsClause } from '../../projects/transcript.ts';
import { middleOf } from '../../timeline/ranges.ts';
import { passageOf } from '../../transcripts/passages.ts';
import { rangeAround } from '../transcript/cut-points.ts';
import type { Speech } from '../transcript/speech.ts';
import type { Boundary } from './passages.ts';

const HESITATION = /^(u+[hm]+|e+r+m*|e+h+|a+h+|h+m+|m+h*m+)$/;
/** These say nothing at the start of a sentence if a comma or a hesitation sets them off: "Well, we tried", not "Well done". */
const LEAD_IN =
  /^(so|well|like|ok|okay|right|alright|all right|yeah|now|and|and so|but|anyway|basically|actually|you know|i mean)$/;

const lettersOf = (words: readonly Word[]) =>
  words.map(({ text }) => text.toLowerCase().replace(/\P{L}/gu, '')).join(' ');
const isHesitation = (word?: Word) => word !== undefined && HESITATION.test(lettersOf([word]));

export const withoutHesitations = (words: readonly Word[]): Word[] => words.filter((word) => !isHesitation(word));

/** How many words at the start of some speech are fillers. */
export function openingFillers(words: readonly Word[]): number {
  const isLeadIn = (from: number, to: number) =>
    to < words.length &&
    LEAD_IN.test(lettersOf(words.slice(from, to))) &&
    (endsClause(words[to - 1] as Word) || isHesitation(words[to]));
  for (let at = 0; ; ) {
    const length = isHesitation(words[at]) ? 1 : [2, 1].find((some) => isLeadIn(at, at + some));
    if (!length) return at;
    at += length;
  }
}

/** No run of fillers is longer. */
const MOST_FILLERS = 12;

/** Moves each place where a passage can start past the fillers that it would open on. */
export function pastFillers(boundaries: Boundary[], speech: Speech): Boundary[] {
  return boundaries.map((boundary) => {
    const next = speech.voices.map((voice) =>
      passageOf(
        voice,
        firstIndex(voice, (word) => middleOf(word) >= boundary.opening),
        voice.length,
      ),
    );
    const first = least(
      next.filter(({ from, to }) => from < to),
      ({ start }) => start,
    );
    if (!first) return boundary;
    const { voice, from } = first;
    const word = from + openingFillers(voice.slice(from, from + MOST_FILLERS));
    if (word === from) return boundary;
    if (word === voice.length) return { ...boundary, opening: Infinity };
    const quiet = rangeAround(speech, passageOf(voice, word, word + 1)).start;
    return { ...boundary, opening: Math.max(boundary.opening, quiet) };
  });
}
