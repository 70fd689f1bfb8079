import { least } from 'd3-array';
import { z } from 'zod';
import { refuse } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import { firstIndex } from '../lists.ts';
import { MOST_OPTIONS, type Question } from '../planning/references.ts';
import type { Word } from '../projects/analysis.ts';
import { clockTime, toTicks } from '../time.ts';
import { count, quoted } from '../words.ts';
import { inContext, type Passage, passageOf, textOf, toSentences, type Voice } from './passages.ts';
import { findPhrase, findRelated } from './search.ts';

const spoken = z.string().trim().min(1).max(LIMITS.textCharacters);

/** How a planner points at speech. Code finds the words, so no planner has to work out a time. */
export const wordReference = z.object({
  says: spoken.describe('Words just as the transcript has them; case and punctuation do not matter'),
  through: spoken.optional().describe('Later words, at whose end a longer passage ends'),
  which: z
    .union([z.int(), z.literal('every')])
    .optional()
    .describe('If they are said several times: counts from 1, and -1 is the last. Left out, the user is asked'),
  nearSeconds: z.number().min(0).optional().describe('In place of which: the one nearest this time'),
  throughNearSeconds: z.number().min(0).optional().describe('The `through` nearest this time, not the next'),
  sentence: z.boolean().optional().describe('Take in the whole sentences that the words are in'),
  edge: z.enum(['start', 'end']).optional().describe('As a time: which end of the words, if not the natural one'),
});
export type WordReference = z.infer<typeof wordReference>;

export const isWordReference = (value: unknown): value is WordReference =>
  typeof (value as WordReference | undefined)?.says === 'string';

const MOST_NEAR_MISSES = 2;
const LABEL_CHARACTERS = 100;

/** The words are said several times, and the reference does not say which is meant. */
export class AmbiguousWords extends Error {
  readonly says: string;
  readonly options: Question['options'];
  readonly truncated: boolean;

  constructor(says: string, places: Passage[]) {
    const truncated = places.length >= MOST_OPTIONS;
    const others = truncated ? ' For another, answer with its time, such as "at 1:30".' : '';
    super(`${quoted(says)} is said ${count(places.length, 'time')}. Which one do you mean?${others}`);
    this.says = says;
    this.truncated = truncated;
    const listed = places.slice(0, MOST_OPTIONS - 1).map((place, index) => {
      return {
        label: `${clockTime(place.start)} ${quoted(inContext(place), LABEL_CHARACTERS)}`,
        value: `#${index + 1}`,
      };
    });
    this.options = [...listed, { label: `Every time (${places.length})`, value: 'every' }];
  }
}

function requirePhrase<W extends Word>(voices: readonly Voice<W>[], phrase: string): Passage<W>[] {
  const places = findPhrase(voices, phrase);
  if (places.length > 0) return places;
  const closest = findRelated(voices, phrase)
    .slice(0, MOST_NEAR_MISSES)
    .map((near) => `${quoted(textOf(near), LABEL_CHARACTERS)} at ${clockTime(near.start)}`);
  const hint = closest.length ? `The closest: ${closest.join(', and ')}.` : '`greenlight transcript` shows what is.';
  return refuse(`${quoted(phrase)} is not said on the timeline. ${hint}`);
}

function nearest<W extends Word>(places: Passage<W>[], seconds: number | undefined): Passage<W>[] {
  if (seconds === undefined) return places;
  const time = toTicks(seconds);
  return [least(places, ({ start, end }) => Math.max(start - time, time - end)) as Passage<W>];
}

/** Extends each place to the next one at which the closing words are said. */
function extended<W extends Word>(places: Passage<W>[], closings: Passage<W>[]): (Passage<W> | undefined)[] {
  return places.map(({ voice, from, end }) => {
    const closing = closings[firstIndex(closings, (each) => each.end >= end)];
    if (!closing) return undefined;
    const to = firstIndex(voice, ({ start }) => start >= closing.end);
    return { ...passageOf(voice, from, to), end: closing.end };
  });
}

function chosen<W extends Word>(places: Passage<W>[], { says, which, nearSeconds }: WordReference): Passage<W>[] {
  if (which === 'every') return places;
  if (which !== undefined) {
    const place = which !== 0 && places.at(which > 0 ? which - 1 : which);
    return place
      ? [place]
      : refuse(`${quoted(says)} is said ${count(places.length, 'time')}, so there is no number ${which}.`);
  }
  return nearest(places, nearSeconds);
}

/** The passages that a reference means, in order. It throws if there are none, or several where one is meant. */
export function resolveWords<W extends Word>(reference: WordReference, voices: readonly Voice<W>[]): Passage<W>[] {
  const { says, through, throughNearSeconds, which, sentence } = reference;
  const openings = requirePhrase(voices, says);
  const picked = chosen(openings, reference);
  const closings = through && nearest(requirePhrase(voices, through), throughNearSeconds);
  const places = (closings ? extended(picked, closings) : picked).flatMap((each) => each ?? []);
  if (places.length === 0) refuse(`${quoted(through ?? '')} is not said after ${quoted(says)}.`);
  if (places.length > 1 && which !== 'every') throw new AmbiguousWords(says, picked.slice(0, places.length));
  return sentence ? places.map(toSentences) : places;
}
