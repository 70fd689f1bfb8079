import type { During } from '../planning/during.ts';
import type { Reference } from '../planning/references.ts';
import { toSeconds } from '../time.ts';
import { extentOf } from '../timeline/ranges.ts';
import { isWordReference } from '../transcripts/reference.ts';
import { compile, type Pattern } from './pattern.ts';
import { type ParseContext, type Phrase, phrase, type Slots, Unclear } from './phrase.ts';
import { FIRST, LAST } from './vocabulary.ts';

const PART = '[everything|the (part|bit|section)]';

export const RANGE_PHRASES: { [Kind in keyof Slots]?: Phrase<Slots[Kind]>[] } = {
  range: [
    phrase('{words:said}|{words:passage}', ({ words }) => words && { during: words }),
    phrase(
      `[for|in|on|over|during] (${FIRST} #by=first|${LAST} #by=last) {seconds:span} [of {target:scope}]`,
      ({ by, seconds, target }) => ({ during: { by, seconds } as During, target }),
    ),
    phrase(
      `${PART} ([from|between] {from:bound} (to|and|until|till|through|-) {to:time}|(after|from) {from:time} (on|onwards|to the end)|
        after {from:time}|(from|at) {from:time} for {length:seconds}|for {length:seconds} (from|at|starting at) {from:time})`,
      ({ from = 0, to, length }) => ({
        during: { by: 'time', fromSeconds: from, toSeconds: length ? from + length : to },
      }),
    ),
  ],
};

/** Times said of a clip that starts late may count from its start or from the timeline's. */
function onTimelineClock(during: During, target: Reference | undefined, { findItems }: ParseContext): During {
  const { start, end } = extentOf(target ? findItems(target) : []);
  if (isWordReference(during) || during.by !== 'time' || start === 0) return during;
  const [offset, { fromSeconds, toSeconds: until }] = [toSeconds(start), during];
  if ((until ?? fromSeconds) > toSeconds(end - start)) return during;
  if (fromSeconds >= offset)
    throw new Unclear(
      "Those times could count from the clip's start or the timeline's. Leave the clip out, and give the timeline's.",
      [],
    );
  return { by: 'time', fromSeconds: offset + fromSeconds, toSeconds: until && offset + until };
}

/** Adds what a `range` slot matched to a tool's input. */
export function withRange(input: object, range: Slots['range'] | undefined, context: ParseContext): object | undefined {
  const { target: own, during } = input as { target?: Reference | null; during?: During };
  if (!range) return input;
  if (during || (own && range.target)) return undefined;
  const target = own ?? range.target ?? undefined;
  return { ...input, target, during: onTimelineClock(range.during, target, context) };
}

const RANGE = compile('{range:range}');
const MAYBE_RANGE = compile('[{range:range}]');

function withRangeAsObject(pattern: Pattern): Pattern {
  if (pattern.is === 'choice')
    return { ...pattern, options: pattern.options.map((each) => each.map(withRangeAsObject)) };
  const isObject = pattern.is === 'slot' && pattern.field === 'target' && pattern.kind === 'scope';
  return isObject ? { is: 'choice', options: [[pattern], RANGE], repeats: false } : pattern;
}

/** Lets phrases take a range as well: at their end ("mute it from 2 to 4 s"), or as their object ("mute the last 2 s"). */
export const ranged = (phrases: Phrase[]): Phrase[] =>
  phrases.map(({ pattern, read }) => ({
    pattern: [...pattern.map(withRangeAsObject), ...MAYBE_RANGE],
    read({ range, ...fields }, context) {
      // A phrase that tells its meaning from its words, such as "drop it to 50%", must not see those of the range.
      const words = range
        ? context.words.replace(
            / (from|between|where|when|whenever|wherever|while|as \w+ say|every time|each time)\w* .*$/i,
            '',
          )
        : context.words;
      const input = read(fields, { ...context, words });
      return input && withRange(input, range as Slots['range'], context);
    },
  }));
