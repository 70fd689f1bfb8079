import { z } from 'zod';
import { askFor, phrase, Unclear } from '../../offline-planner/phrase.ts';
import { END, FIRST, LAST, OUT_OF, REMOVE, START } from '../../offline-planner/vocabulary.ts';
import { formatSeconds, toSeconds } from '../../time.ts';
import { durationOf } from '../../timeline/timeline.ts';
import { count } from '../../words.ts';
import { leaveGap, scope, seconds, toLength } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';
import { DESCRIBED, GAP, KEEP, REST, refuseTooShort, removeRanges, withGap } from './removing.ts';

const TRIM = '(trim|shorten|cut|clip|chop|reduce|limit|cap)';
const howMuch = askFor('By how much?', ['by 1 second', 'by 2 seconds', 'by 5 seconds']);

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
      // "Take the first 5 seconds", with no "off", means to keep them.
      (fields, { words }) => (/^take\b(?!.*\b(off|out|away)\b)/i.test(words) ? undefined : withGap(fields)),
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
      (fields) => (fields.target ? undefined : fields),
    ),
    phrase('(get|bring|take) {target:items} down to {seconds:seconds} [long] #how=keepStart'),
    phrase('start {target:scope} {seconds:seconds} later #how=dropStart', (fields) =>
      fields.target ? undefined : fields,
    ),
    phrase('end {target:scope} {seconds:seconds} (earlier|sooner|early) #how=dropEnd'),
    phrase(
      '((trim|shorten) [down] {:scope} [down]|cut down {:scope}|cut {:scope} (down|short)) [a bit|a little|some]',
      howMuch,
    ),
    phrase('make {:scope} [a bit|a little] shorter', howMuch),
    phrase('start {target:items} {seconds:seconds} in #how=dropStart', (fields, { findItems }) =>
      fields.target && findItems(fields.target).every(({ kind }) => kind === 'video') ? fields : undefined,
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
      askFor('How much, and from where?', ['trim 2 seconds off the start', 'trim 2 seconds off the end']),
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
      const suggestions = [1, 2, 5].map((length) => `${start} by ${count(length, 'second')}`);
      throw new Unclear('By how much?', suggestions);
    }),
    phrase(
      `((end|stop) {target:items} (at|after)|cut {target:items} (after|off (at|after))) {seconds:seconds}
        #how=keepStart`,
      (fields, { findItems }) => {
        const [item, other] = fields.target ? findItems(fields.target) : [];
        // "At 5 s" may count from the item or from the timeline. They agree only if the item starts at zero.
        return item?.start === 0 && !other && item.kind !== 'video' ? fields : undefined;
      },
    ),
  ],
  effect({ target, how, seconds: amount, leaveGap: gap }, context) {
    const length = toLength(context.timeline, amount);
    const time = formatSeconds(length);
    const describe = (name: string) =>
      ({
        dropStart: `Trim ${time} off the start of ${name}`,
        dropEnd: `Trim ${time} off the end of ${name}`,
        dropBoth: `Trim ${time} off each end of ${name}`,
        keepStart: `Keep the first ${time} of ${name}`,
        keepEnd: `Keep the last ${time} of ${name}`,
      })[how];
    return removeRanges(context, target, gap, describe, (span, label) => {
      const { start, end } = span;
      if (how === 'keepStart') return [{ start: start + length, end }];
      if (how === 'keepEnd') return [{ start, end: end - length }];
      if (length * (how === 'dropBoth' ? 2 : 1) >= end - start) refuseTooShort(label, span);
      const head = { start, end: start + length };
      const tail = { start: end - length, end };
      return { dropStart: [head], dropEnd: [tail], dropBoth: [head, tail] }[how];
    });
  },
});

export const TRIM_TOOLS: Tool[] = [trim];
