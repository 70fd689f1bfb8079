import { rollups, sum } from 'd3-array';
import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { splitAfter } from '../../lists.ts';
import { phrase } from '../../offline-planner/phrase.ts';
import { REMOVE } from '../../offline-planner/vocabulary.ts';
import type { Word } from '../../projects/analysis.ts';
import { joinWords } from '../../projects/transcript.ts';
import { clockTime, formatSeconds, mergeRanges, type Range, toTicks, totalLength } from '../../time.ts';
import { spanOf, subtract } from '../../timeline/ranges.ts';
import { durationOf } from '../../timeline/timeline.ts';
import { findFillers, findRetakes } from '../../transcripts/disfluencies.ts';
import { type Passage, wordsWithin } from '../../transcripts/passages.ts';
import { resolveWords, type WordReference, wordReference } from '../../transcripts/reference.ts';
import { findPhrase, termsOf } from '../../transcripts/search.ts';
import { count, quoted } from '../../words.ts';
import { edit } from '../editing/items.ts';
import { type HeardWord, musicIds } from '../footage/speech.ts';
import { KEEP, REST } from '../timeline/removing.ts';
import { defineTool, type Effect, type Tool, type ToolContext } from '../tool.ts';
import { rangeAround } from './cut-points.ts';
import { requireSpeech, type Speech } from './speech.ts';

export const wordReferences = z.array(wordReference).min(1).max(LIMITS.wordReferences);

/** A shorter pause between two cuts goes with them. */
const MAX_JOINED_PAUSE = toTicks(0.6);
const MOST_LISTED = 25;
/** Of a longer passage, a card shows the start and the end. */
const MOST_QUOTED_WORDS = 60;

export const passagesOf = (references: WordReference[], { voices }: Speech): Passage<HeardWord>[] =>
  references.flatMap((reference) => resolveWords(reference, voices));

function excerptOf(words: Word[]): string {
  const half = MOST_QUOTED_WORDS / 2;
  const parts = words.length > MOST_QUOTED_WORDS ? [words.slice(0, half), words.slice(-half)] : [words];
  return quoted(parts.map(joinWords).join(' […] '), LIMITS.textCharacters);
}

/** For a card: each passage with its time, and those that read the same only once. */
export function listWords(passages: Word[][]): string {
  const alike = rollups(
    passages,
    (same) => same,
    (words) => termsOf(joinWords(words)).join(' '),
  );
  const listed = alike.slice(0, MOST_LISTED).map(([, [first = [], ...others]]) => {
    const when = others.length ? `${others.length + 1} times from` : 'at';
    return `${excerptOf(first)} ${when} ${clockTime(spanOf(first).start)}`;
  });
  const more = alike.length > MOST_LISTED ? [`and ${alike.length - MOST_LISTED} more`] : [];
  return [...listed, ...more].join(', ');
}

function rangesAround(speech: Speech, passages: Passage<HeardWord>[]): Range[] {
  const areApart = ({ end }: Range, { start }: Range) =>
    start - end > MAX_JOINED_PAUSE || wordsWithin(speech.voices, [{ start: end, end: start }]).length > 0;
  return splitAfter(mergeRanges(passages.map((passage) => rangeAround(speech, passage))), areApart).map(spanOf);
}

/** The card lists the words that the ranges really hold, on every track, and not those that were asked for. */
function cutOut(ranges: Range[], opening: string, speech: Speech, context: ToolContext): Effect {
  const going = wordsWithin(speech.voices, ranges);
  const words = count(
    sum(going, ({ length }) => length),
    'word',
  );
  const music = musicIds(context, speech.analyses);
  return {
    kind: 'edit',
    change: `${opening} ${words}, ${formatSeconds(totalLength(ranges))} in all${going.length ? `: ${listWords(going)}` : ''}`,
    commands: [{ type: 'cut', ranges, seed: context.newId('cut'), ...(music.length > 0 && { music }) }],
    range: spanOf(ranges),
  };
}

/** Quoted words, or where they are said: fills `a`, and `b` and `c` for a list. */
export const SPOKEN = `({a:said}|{a:quote} [[and] {b:quote} [[and] {c:quote}]])` as const;

/** In 'every "um" and "uh"', "every" holds for both. */
export function readSpoken({ a, b, c }: Partial<Record<'a' | 'b' | 'c', WordReference>>) {
  const shared = a?.which === 'every' ? { which: a.which } : {};
  return { words: [a, b, c].flatMap((each) => (each ? { ...shared, ...each } : [])) };
}

const cut = defineTool({
  name: 'transcript.cut',
  description: 'Cut spoken words or passages out. Every track closes up, and cuts land in the quiet between words.',
  input: z.object({ words: wordReferences }),
  risk: 'removes',
  examples: ['cut every "thank you"', 'cut from "Our supplier" to "next week"'],
  phrases: [
    phrase(`(${REMOVE} ${SPOKEN} [out]|(take|edit) ${SPOKEN} out) [(from|of) {:whole}]`, readSpoken),
    phrase(`${REMOVE} {a:passage} [out]`, readSpoken),
  ],
  effect({ words }, context) {
    const speech = requireSpeech(context);
    return cutOut(rangesAround(speech, passagesOf(words, speech)), 'Cut', speech, context);
  },
});

const keep = defineTool({
  name: 'transcript.keep',
  description: 'Keep only these spoken passages, in the order that they have, and cut all else.',
  input: z.object({ words: wordReferences }),
  risk: 'removes',
  examples: ['keep only from "Hello" to "see you soon"'],
  phrases: [
    phrase(`${KEEP} (${SPOKEN}|{a:passage}) ${REST}`, (fields, { words }) =>
      keepsOnly(words) ? readSpoken(fields) : undefined,
    ),
  ],
  effect({ words }, context) {
    const speech = requireSpeech(context);
    const kept = rangesAround(speech, passagesOf(words, speech));
    const ranges = subtract([{ start: 0, end: durationOf(context.timeline) }], kept);
    if (ranges.length === 0) refuse('That is the whole timeline, so nothing would be cut.');
    return cutOut(ranges, `Keep only ${listWords(wordsWithin(speech.voices, kept))}. Cut`, speech, context);
  },
});

/** A bare 'keep "thanks"' asks to spare those words, and not to cut all others. */
const keepsOnly = (words: string) => /\b(only|just|rest|else)\b/i.test(words);

/** Cuts what was found, but for any that another voice talks over. */
function tidy(what: string, found: Passage<HeardWord>[], speech: Speech, context: ToolContext): Effect {
  const alone = found.filter((passage) => {
    const others = speech.voices.filter((voice) => voice !== passage.voice);
    const own = joinWords(passage.voice.slice(passage.from, passage.to));
    return wordsWithin(others, [rangeAround(speech, passage)]).every((words) => joinWords(words) === own);
  });
  if (alone.length === 0) return edit(`Cut no ${what}: the transcript has none that can go`, []);
  return cutOut(rangesAround(speech, alone), `Cut the ${what}:`, speech, context);
}

const ALL = '[all [of]|any|every] [the|my|his|her|their|our]';
const FILLER = '(filler (words|word)|fillers|hesitations|(ums|umms|uhs|ahs|ers|erms) [[and] (ums|uhs|ahs|ers|erms)]*)';

const fillers = defineTool({
  name: 'transcript.fillers',
  description: 'Cut every um and uh, and hedges that commas set off, such as "you know" and "like".',
  input: z.object({
    also: z.array(wordReference.shape.says).max(100).optional().describe('More words to cut wherever they are said'),
  }),
  risk: 'removes',
  examples: ['remove the filler words', 'cut the ums and uhs'],
  phrases: [
    phrase(`((${REMOVE}|clean up) ${ALL} ${FILLER} [out]|(take|edit) ${ALL} ${FILLER} out) [(from|of|in) {:whole}]`),
  ],
  effect({ also = [] }, context) {
    const speech = requireSpeech(context);
    const named = also.flatMap((words) => findPhrase(speech.voices, words));
    return tidy('fillers', [...speech.voices.flatMap(findFillers), ...named], speech, context);
  },
});

const retakes = defineTool({
  name: 'transcript.retakes',
  description: 'Cut false starts, stammers and lines that are said again word for word. The last take stays.',
  input: z.object({}),
  risk: 'removes',
  examples: ['remove the repeated takes'],
  phrases: [
    phrase(
      `${REMOVE} ${ALL} (retakes|(repeated|duplicate) (takes|lines|words|sentences)|false starts|stutters|stammers) [out]`,
    ),
  ],
  effect(_, context) {
    const speech = requireSpeech(context);
    return tidy('repeated takes', speech.voices.flatMap(findRetakes), speech, context);
  },
});

export const WORD_CUTTING_TOOLS: Tool[] = [cut, keep, fillers, retakes];
