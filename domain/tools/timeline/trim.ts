import { z } from 'zod';
import { phrase, Unclear } from '../../offline-planner/phrase.ts';
import { END, FIRST, LAST, OUT_OF, REMOVE, START } from '../../offline-planner/vocabulary.ts';
import { formatSeconds, toSeconds } from '../../time.ts';
import { durationOf } from '../../timeline/timeline.ts';
import { count } from '../../words.ts';
import { leaveGap, lengthOn, scope, seconds } from '../editing/inputs.ts';
import { defineTool, type Tool } from '../tool.ts';
import { DESCRIBED, GAP, KEEP, REST, removal, tooShort, withGap } from './removing.ts';

const TRIM = '(trim|shorten|cut|clip|chop|reduce|limit|cap)';

const trim = defineTool({
  name: 'timeline.trim',
  description: 'Shorten clips, or the whole timeline, at the start or the end.',
  input: z.object({
    target: scope,
    how: z
      .enum(['dropStart', 'dropEnd', 'dropBoth', 'keepStart', 'keepEnd'])
      .describe('Whether `seconds` is what goes or what stays. "Trim to 5 s" is keepStart'),
    seconds,
    leaveGap,
  }),
  risk: 'removes',
  examples: ['trim the first clip to 2 seconds', 'cut 1 second off the end', 'remove the first 2 seconds'],
  phrases: [
    phrase(
      `(${REMOVE}|shave|shave off|skip|take|knock|(i|we) (dont|do not) (want|need)) (${FIRST} #how=dropStart|
        ${LAST} #how=dropEnd|the first and [the] last #how=dropBoth) {seconds:span} [off|out]
        [${OUT_OF} {target:scope}] [off|out] ${DESCRIBED} ${GAP}`,
      // To take the first seconds of something, and not off it, is to keep them.
      (heard, { words }) => (/^take\b(?!.*\b(off|out|away)\b)/i.test(words) ? undefined : withGap(heard)),
    ),
    phrase(
      `(${REMOVE}|take|shave|shave off|knock) {seconds:seconds} [off|out] (${OUT_OF}|at) (${START} #how=dropStart|
        ${END} #how=dropEnd|(both|each|either) (end|ends|side|sides) #how=dropBoth|(both|) ${START} and ${END}
        #how=dropBoth) [${OUT_OF} {target:scope}] ${GAP}`,
      withGap,
    ),
    phrase(
      `(${REMOVE}|take|shave|knock) {seconds:seconds} (off|off of|from) {target:scope} #how=dropEnd ${GAP}`,
      withGap,
    ),
    phrase(
      `${TRIM} [down] [{target:scope}] [down|back] (to [only|exactly] #how=keepStart|to (the|its) first #how=keepStart|
        to (the|its) last #how=keepEnd|by #how=dropEnd) {seconds:span} [long|total|in total|overall] ${GAP}`,
      withGap,
    ),
    phrase(
      `${TRIM} {target:scope} [by] {seconds:seconds} (at|from|off) (${START} #how=dropStart|${END} #how=dropEnd|
        (both|each) (end|ends|side|sides) #how=dropBoth) ${GAP}`,
      withGap,
    ),
    phrase(
      `${TRIM} (${START} #how=dropStart|${END} #how=dropEnd) [of {target:scope}] by {seconds:seconds} ${GAP}`,
      withGap,
    ),
    phrase(
      `make {target:scope} {seconds:seconds} shorter #how=dropEnd|make {target:scope} shorter by {seconds:seconds}
        #how=dropEnd`,
    ),
    phrase(
      `${KEEP} (${FIRST} #how=keepStart|${LAST} #how=keepEnd) {seconds:span} [${OUT_OF} {target:scope}] [only] ${REST}`,
    ),
    phrase(
      '(make|get) {target:scope} [down to|only|exactly] {seconds:seconds} [long|total|in total] #how=keepStart',
      (heard) => (heard.target ? undefined : heard),
    ),
    phrase('(get|bring|take) {target:items} down to {seconds:seconds} [long] #how=keepStart'),
    phrase('start {target:scope} {seconds:seconds} later #how=dropStart', (heard) =>
      heard.target ? undefined : heard,
    ),
    phrase('end {target:scope} {seconds:seconds} (earlier|sooner|early) #how=dropEnd'),
    phrase(
      '((trim|shorten) [down] {:scope} [down]|cut down {:scope}|cut {:scope} (down|short)) [a bit|a little|some]',
      () => {
        throw new Unclear('By how much?', ['by 1 second', 'by 2 seconds', 'by 5 seconds']);
      },
    ),
    phrase('make {:scope} [a bit|a little] shorter', () => {
      throw new Unclear('By how much?', ['by 1 second', 'by 2 seconds', 'by 5 seconds']);
    }),
    phrase('start {target:items} {seconds:seconds} in #how=dropStart', (heard, { findItems }) =>
      heard.target && findItems(heard.target).every(({ kind }) => kind === 'video') ? heard : undefined,
    ),
    phrase(
      `(${REMOVE}|${KEEP} #keep=yes) the (first #first=yes|second|last|back) half of {target:scope}`,
      ({ target, keep, first }, { findItems, timeline, step }) => {
        const [item, other] = target ? findItems(target) : [];
        // After a split, "the first half" is a clip of its own.
        if (other || (target && !item) || step > 1) return undefined;
        const how = `${keep ? 'keep' : 'drop'}${first ? 'Start' : 'End'}`;
        return { target, how, seconds: toSeconds(item?.duration ?? durationOf(timeline)) / 2 };
      },
    ),
    phrase(
      `(${REMOVE}|take|shave) (a bit|a little|some|a few seconds|part) (off|from|of|off of) [(${START}|${END}) of]
        {:scope}`,
      () => {
        throw new Unclear('How much, and from where?', ['trim 2 seconds off the start', 'trim 2 seconds off the end']);
      },
    ),
    phrase(
      `(shorten|trim|reduce) {target:scope} (by|to) half|make {target:scope} half (as long|the length|its length)|
        halve the (length|duration) of {target:scope}`,
      ({ target }, { findItems, timeline }) => {
        const [item, other] = target ? findItems(target) : [];
        return other || (target && !item)
          ? undefined
          : { target, how: 'keepStart', seconds: toSeconds(item?.duration ?? durationOf(timeline)) / 2 };
      },
    ),
    phrase(`(trim|shorten|cut) (${START}|${END}) [of {:scope}] [off] [a bit|a little]`, (_, { words }) => {
      const start = words.replace(/ (off|a bit|a little)\b/gi, '');
      throw new Unclear(
        'By how much?',
        [1, 2, 5].map((length) => `${start} by ${count(length, 'second')}`),
      );
    }),
    phrase(
      `((end|stop) {target:items} (at|after)|cut {target:items} (after|off (at|after))) {seconds:seconds}
        #how=keepStart`,
      (heard, { findItems }) => {
        const [item, other] = heard.target ? findItems(heard.target) : [];
        // Only from the very start is a point in the item the same as that point on the timeline.
        return item?.start === 0 && !other && item.kind !== 'video' ? heard : undefined;
      },
    ),
  ],
  effect({ target, how, seconds: amount, leaveGap: gap }, context) {
    const length = lengthOn(context.timeline, amount);
    const time = formatSeconds(length);
    const say = (name: string) =>
      ({
        dropStart: `Trim ${time} off the start of ${name}`,
        dropEnd: `Trim ${time} off the end of ${name}`,
        dropBoth: `Trim ${time} off each end of ${name}`,
        keepStart: `Keep the first ${time} of ${name}`,
        keepEnd: `Keep the last ${time} of ${name}`,
      })[how];
    return removal(context, target, gap, say, (span, label) => {
      const { start, end } = span;
      if (how === 'keepStart') return [{ start: start + length, end }];
      if (how === 'keepEnd') return [{ start, end: end - length }];
      if (length * (how === 'dropBoth' ? 2 : 1) >= end - start) tooShort(label, span);
      const [head, tail] = [
        { start, end: start + length },
        { start: end - length, end },
      ];
      return { dropStart: [head], dropEnd: [tail], dropBoth: [head, tail] }[how];
    });
  },
});

export const TRIM_TOOLS: Tool[] = [trim];
