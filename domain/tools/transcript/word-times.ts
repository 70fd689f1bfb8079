import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { requireWithin } from '../../limits.ts';
import { clockTime, toSeconds } from '../../time.ts';
import { applyCommands, type Command } from '../../timeline/commands.ts';
import { wordsWithin } from '../../transcripts/passages.ts';
import { isWordReference, resolveWords, type WordReference, wordReference } from '../../transcripts/reference.ts';
import { count, quoted } from '../../words.ts';
import type { Effect, Tool, ToolContext } from '../tool.ts';
import { rangeAround } from './cut-points.ts';
import { listWords } from './cutting.ts';
import { requireSpeech } from './speech.ts';

/** The inputs that are times on the timeline, and the end of some words that each usually means. */
const TIME_FIELDS = { at: 'start', atSeconds: 'start', fromSeconds: 'start', toSeconds: 'end' } as const;
type TimeField = keyof typeof TIME_FIELDS;
type Input = Record<string, unknown>;

const isRangeEnd = (field: TimeField) => field === 'fromSeconds' || field === 'toSeconds';

/** The tool's effect is worked out for each place in turn. */
const MOST_PLACES = 200;
const MOST_TIMES_NAMED = 8;

/** The input once for each place where its words are said, with numbers for its times. */
function withTimes(input: Input, references: [TimeField, WordReference][], context: ToolContext) {
  const speech = requireSpeech(context);
  const times = references.map(([field, reference]) =>
    resolveWords(reference, speech.voices).map((passage) => {
      return rangeAround(speech, passage)[reference.edge ?? TIME_FIELDS[field]];
    }),
  );
  const [first = [], second = first] = times;
  if (first.length !== second.length) refuse('The words that start the range and those that end it do not pair up.');
  requireWithin(first.length, MOST_PLACES, 'Places where the words are said');
  return first.map((time, place) => {
    const fields = references.map(([field], index) => [field, toSeconds(times[index]?.[place] ?? 0)]);
    return { time, input: { ...input, ...Object.fromEntries(fields) } as Input };
  });
}

/** For a card: the words that an effect cuts out of the timeline, if any. */
function wordsLost(effect: Effect, context: ToolContext): string {
  const ranges =
    effect.kind === 'edit' ? effect.commands.flatMap((each) => (each.type === 'cut' ? each.ranges : [])) : [];
  const going = wordsWithin(requireSpeech(context).voices, ranges);
  return going.length ? `. That takes out ${listWords(going)}` : '';
}

function effectAtWords(
  tool: Tool,
  input: Input,
  references: [TimeField, WordReference][],
  context: ToolContext,
): Effect {
  const places = withTimes(input, references, context);
  // Some tools count a range from the start of their target, and a target is bound before any place is edited.
  if (input.target && (places.length > 1 || references.some(([field]) => isRangeEnd(field))))
    refuse('Give either the words or the clips to work on, not both.');
  const said = [...new Set(references.map(([, { says }]) => quoted(says)))].join(' to ');
  const effectAt = (each: Input, timeline = context.timeline) => tool.effect(each, { ...context, timeline });
  if (places.length === 1) {
    const effect = effectAt(places[0]?.input ?? input);
    return { ...effect, change: `${effect.change}, at the words ${said}${wordsLost(effect, context)}` };
  }
  if (input.range === 'keep') refuse('To keep several passages, use transcript.keep.');
  if (references.filter(([field]) => isRangeEnd(field)).length === 1)
    refuse(`${said} is said ${count(places.length, 'time')}, and a range with one fixed end takes one of them.`);

  let [{ timeline }, change] = [context, ''];
  const commands: Command[] = [];
  // The last place is edited first, so that nothing moves the places that are still to do.
  for (const place of places.toReversed()) {
    const effect = effectAt(place.input, timeline);
    if (effect.kind !== 'edit') refuse(`${said} is said ${count(places.length, 'time')}, and this takes one time.`);
    timeline = applyCommands(timeline, effect.commands);
    commands.push(...effect.commands);
    change = effect.change;
  }
  const named = places.slice(0, MOST_TIMES_NAMED).map(({ time }) => clockTime(time));
  const where = `${named.join(', ')}${places.length > named.length ? '…' : ''}`;
  return {
    kind: 'edit',
    commands,
    change: `${change}, and so on for all ${places.length} times that ${said} is said (${where})`,
  };
}

function orWords(time: z.ZodType): z.ZodType {
  const either =
    time instanceof z.ZodOptional ? orWords(time.unwrap() as z.ZodType).optional() : z.union([time, wordReference]);
  return time.description ? either.describe(time.description) : either;
}

/** Lets a tool be given words wherever it takes a time. Its own effect goes on seeing numbers. */
export function takingWords(tool: Tool): Tool {
  if (!(tool.input instanceof z.ZodObject)) return tool;
  const { shape } = tool.input;
  const fields = (Object.keys(TIME_FIELDS) as TimeField[]).filter((field) => field in shape);
  if (fields.length === 0) return tool;
  return {
    ...tool,
    input: tool.input.safeExtend(Object.fromEntries(fields.map((field) => [field, orWords(shape[field])]))),
    effect(input, context) {
      const references = fields.flatMap((field): [TimeField, WordReference][] => {
        const value = (input as Input)[field];
        return isWordReference(value) ? [[field, value]] : [];
      });
      return references.length ? effectAtWords(tool, input as Input, references, context) : tool.effect(input, context);
    },
  };
}
