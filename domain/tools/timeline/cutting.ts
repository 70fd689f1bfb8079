import { z } from 'zod';
import { phrase, Unclear } from '../../offline/phrase.ts';
import { END, FIRST, LAST, OUT_OF, REMOVE, START } from '../../offline/vocabulary.ts';
import { group, type Reference, reference } from '../../plan/references.ts';
import { formatSeconds, type Range, snap, toSeconds, toTicks } from '../../time.ts';
import { durationOf, endOf, type Item, itemsOf, rangeOf } from '../../timeline/timeline.ts';
import { count } from '../../words.ts';
import {
  edit,
  leadTrack,
  leaveGap,
  lengthOn,
  nameOf,
  point,
  pointOn,
  refuse,
  scope,
  seconds,
} from '../editing/inputs.ts';
import { removeParts, toPieces } from '../editing/ripple.ts';
import { defineTool, type Scene, type Tool } from '../tool.ts';

const GAP = `[[and|but] (leave|leaving|keep|keeping) (a|an|the|its) [empty|blank|black] (gap|space|hole) [there|open|behind|where it (was|is)|in its place] #gap=yes|(without closing|[and|but] (dont|do not) close) the gap #gap=yes|[and] (close|closing) [up] the (gap|gaps)]`;
const TRIM = '(trim|shorten|cut|clip|chop|reduce|limit|cap)';
const KEEP = '([only] keep [only]|use only|only use|leave only|(just|only) give me|(i|we) only (want|need))';
const SPAN = `(from|between|) {fromSeconds:bound} (to|and|until|till|through|-) {toSeconds:time}`;
const REST = `[and ${REMOVE} (the rest|everything else)]` as const;
const PART =
  "[everything|whatever ('s|is)|what ('s|is)|the (part|bit|section|segment|portion|footage|range|stretch|chunk|stuff)]";

const withGap = <Heard extends { gap?: string }>({ gap, ...heard }: Heard) => ({ ...heard, leaveGap: Boolean(gap) });

/** Removes from each target, or from the whole timeline, the ranges that `pick` chooses out of its span. */
function removal(
  scene: Scene,
  target: Reference | undefined,
  gap: boolean,
  pick: (span: Range, name: string) => Range[],
) {
  const within = (span: Range, ranges: Range[]) =>
    ranges
      .map(({ start, end }) => ({ start: Math.max(start, span.start), end: Math.min(end, span.end) }))
      .filter(({ start, end }) => end > start);
  const whole = { start: 0, end: durationOf(scene.timeline) };
  if (whole.end === 0) refuse('The timeline is empty.');
  const items = target ? scene.items(target) : itemsOf(scene.timeline);
  const ranges = target ? [] : within(whole, pick(whole, 'The timeline'));
  const picked = (item: Item) => within(rangeOf(item), target ? pick(rangeOf(item), nameOf([item])) : ranges);
  const parts = new Map(items.map((item) => [item, picked(item)] as const).filter(([, some]) => some.length));
  const name = target ? nameOf(items) : 'the timeline';
  if (parts.size + ranges.length === 0) refuse(`That would take nothing out of ${name}, which is no longer than that.`);
  const closing = [{ type: 'cut' as const, ranges, seed: scene.newId('cut') }];
  return { name, commands: target || gap ? removeParts(scene, parts, gap) : closing };
}

const tooShort = (name: string, { start, end }: Range) => refuse(`${name} is only ${formatSeconds(end - start)} long.`);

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
      `(${REMOVE}|shave|shave off|skip|take|knock|(i|we) (dont|do not) (want|need)) (${FIRST} #how=dropStart|${LAST} #how=dropEnd|the first and [the] last #how=dropBoth) {seconds:span} [off|out] [${OUT_OF} {target:scope}] [off|out] ${GAP}`,
      // To take the first seconds of something, and not off it, is to keep them.
      (heard, { words }) => (/^take\b(?!.*\b(off|out|away)\b)/i.test(words) ? undefined : withGap(heard)),
    ),
    phrase(
      `(${REMOVE}|take|shave|shave off|knock) {seconds:seconds} [off|out] (${OUT_OF}|at) (${START} #how=dropStart|${END} #how=dropEnd|(both|each|either) (end|ends|side|sides) #how=dropBoth|(both|) ${START} and ${END} #how=dropBoth) [${OUT_OF} {target:scope}] ${GAP}`,
      withGap,
    ),
    phrase(
      `(${REMOVE}|take|shave|knock) {seconds:seconds} (off|off of|from) {target:scope} #how=dropEnd ${GAP}`,
      withGap,
    ),
    phrase(
      `${TRIM} [down] [{target:scope}] [down|back] (to [only|exactly] #how=keepStart|to (the|its) first #how=keepStart|to (the|its) last #how=keepEnd|by #how=dropEnd) {seconds:span} [long|total|in total|overall] ${GAP}`,
      withGap,
    ),
    phrase(
      `${TRIM} {target:scope} [by] {seconds:seconds} (at|from|off) (${START} #how=dropStart|${END} #how=dropEnd|(both|each) (end|ends|side|sides) #how=dropBoth) ${GAP}`,
      withGap,
    ),
    phrase(
      `${TRIM} (${START} #how=dropStart|${END} #how=dropEnd) [of {target:scope}] by {seconds:seconds} ${GAP}`,
      withGap,
    ),
    phrase(
      'make {target:scope} {seconds:seconds} shorter #how=dropEnd|make {target:scope} shorter by {seconds:seconds} #how=dropEnd',
    ),
    phrase(
      `${KEEP} (${FIRST} #how=keepStart|${LAST} #how=keepEnd) {seconds:span} [${OUT_OF} {target:scope}] [only] ${REST}`,
    ),
    phrase(
      '(make|get) {target:scope} [down to|only|exactly] {seconds:seconds} [long|total|in total] #how=keepStart',
      (heard) => (heard.target ? undefined : heard),
    ),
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
    phrase('start {target:items} {seconds:seconds} in #how=dropStart', (heard, { peek }) =>
      heard.target && peek(heard.target).every(({ kind }) => kind === 'video') ? heard : undefined,
    ),
    phrase(
      `(${REMOVE}|${KEEP} #keep=yes) the (first #first=yes|second|last|back) half of {target:scope}`,
      ({ target, keep, first }, { peek, timeline, step }) => {
        const [item, other] = target ? peek(target) : [];
        // After a split, "the first half" is a clip of its own.
        if (other || (target && !item) || step > 1) return undefined;
        const how = `${keep ? 'keep' : 'drop'}${first ? 'Start' : 'End'}`;
        return { target, how, seconds: toSeconds(item?.duration ?? durationOf(timeline)) / 2 };
      },
    ),
    phrase(
      `(${REMOVE}|take|shave) (a bit|a little|some|a few seconds|part) (off|from|of|off of) [(${START}|${END}) of] {:scope}`,
      () => {
        throw new Unclear('How much, and from where?', ['trim 2 seconds off the start', 'trim 2 seconds off the end']);
      },
    ),
    phrase(
      '(shorten|trim|reduce) {target:scope} (by|to) half|make {target:scope} half (as long|the length|its length)|halve the (length|duration) of {target:scope}',
      ({ target }, { peek, timeline }) => {
        const [item, other] = target ? peek(target) : [];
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
      '((end|stop) {target:items} (at|after)|cut {target:items} (after|off (at|after))) {seconds:seconds} #how=keepStart',
      (heard, { peek }) => {
        const [item, other] = heard.target ? peek(heard.target) : [];
        // Only from the very start is a point in the item the same as that point on the timeline.
        return item?.start === 0 && !other && item.kind !== 'video' ? heard : undefined;
      },
    ),
  ],
  effect({ target, how, seconds: amount, leaveGap: gap }, scene) {
    const length = lengthOn(scene.timeline, amount);
    const { name, commands } = removal(scene, target, gap, (span, label) => {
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
    const time = formatSeconds(length);
    const change = {
      dropStart: `Trim ${time} off the start of ${name}`,
      dropEnd: `Trim ${time} off the end of ${name}`,
      dropBoth: `Trim ${time} off each end of ${name}`,
      keepStart: `Keep the first ${time} of ${name}`,
      keepEnd: `Keep the last ${time} of ${name}`,
    }[how];
    return edit(change, commands);
  },
});

const cut = defineTool({
  name: 'timeline.cut',
  description: 'Cut out a range of time, or keep only that range.',
  input: z.object({
    target: scope.describe("With a target, times count from each clip's own start; without, from the timeline's"),
    fromSeconds: point,
    toSeconds: point.optional().describe('The end when left out'),
    range: z.enum(['remove', 'keep']).default('remove'),
    leaveGap,
  }),
  risk: 'removes',
  examples: ['cut from 0:02 to 0:04', 'keep only 1 to 3 seconds'],
  phrases: [
    phrase(
      `(${REMOVE}|${KEEP} #range=keep) ${PART} ${SPAN} [out] [${OUT_OF} {target:scope}] [and ${REMOVE} (the rest|everything else) #range=keep] ${GAP}`,
      (heard, hearing) => {
        // "Trim from 2 s to 8 s" keeps that part to some people, and loses it to others.
        if (!/^trim (from|between|\d)/i.test(hearing.words)) return withGap(heard);
        const span = hearing.words.slice('trim '.length);
        throw new Unclear('Should that part go, or be all that stays?', [`cut out ${span}`, `keep only ${span}`]);
      },
    ),
    phrase(
      `(${REMOVE}|${KEEP} #range=keep) ${PART} seconds {fromSeconds:number} (to|through|-) {toSeconds:number} [${OUT_OF} {target:scope}] ${GAP}`,
      withGap,
    ),
    phrase(
      `(${REMOVE}|${KEEP} #range=keep) [anything|${PART}] ((after|past|beyond) {fromSeconds:time}|from {fromSeconds:time} (on|onward|onwards|to the end)|(before|up to|until|from the (start|beginning) (to|until)) {toSeconds:time}) [${OUT_OF} {target:scope}] ${GAP}`,
      (heard) => ({ fromSeconds: 0, ...withGap(heard) }),
    ),
    phrase('((end|stop) {:whole}|cut {:whole} off|cut off {:whole}) (at|after) {fromSeconds:time}'),
    phrase('(start|begin) {:whole} (at|from) {toSeconds:time}', (heard) => ({ fromSeconds: 0, ...heard })),
  ],
  effect({ target, fromSeconds, toSeconds: until, range, leaveGap: gap }, scene) {
    const from = pointOn(scene.timeline, fromSeconds);
    const to = until === undefined ? Infinity : pointOn(scene.timeline, until);
    if (to <= from) refuse('The range must end at least a frame after it starts.');
    const { name, commands } = removal(scene, target, gap, (span, label) => {
      const [start, end] = [span.start + from, span.start + to];
      // Half a second over is a rounded "end"; more is a mistake about which footage is meant.
      if (start >= span.end || (until !== undefined && end > span.end + toTicks(0.5))) tooShort(label, span);
      return range === 'remove'
        ? [{ start, end }]
        : [
            { start: span.start, end: start },
            { start: end, end: span.end },
          ];
    });
    const part = `${formatSeconds(from)} to ${until === undefined ? 'the end' : formatSeconds(to)}`;
    return edit(`${range === 'remove' ? 'Cut out' : 'Keep only'} ${part} of ${name}`, commands);
  },
});

const remove = defineTool({
  name: 'timeline.delete',
  description: 'Delete items. Media stays in the library.',
  input: z.object({ target: reference, leaveGap }),
  risk: 'removes',
  examples: ['delete the last clip', 'remove the first clip but leave a gap'],
  phrases: [
    phrase(
      `(${REMOVE}|(i|we) (dont|do not) (want|need)) {target:items} [out] [(from|off|out of) (the|my|this) (timeline|video|project|edit|cut)|(at|from) the (start #edge=1|beginning #edge=1|end #edge=-1)|entirely|completely|altogether|anymore|in there]* ${GAP}`,
      // To trim or clip something is to shorten it, never to delete it.
      ({ edge, ...heard }, { words, peek }) => {
        const [atEdge] = edge ? peek({ by: 'position', kind: 'clip', from: Number(edge), to: Number(edge) }) : [];
        const elsewhere =
          edge &&
          (!heard.target ||
            heard.target.by === 'only' ||
            String(peek(heard.target).map(({ id }) => id)) !== atEdge?.id ||
            /^cut/i.test(words));
        return elsewhere || /^(trim|wipe)\b(?! (out|off|away))/i.test(words) ? undefined : withGap(heard);
      },
    ),
    phrase(
      `(take|throw|leave|edit|chop|get|pull|rip|lift) {target:items} (out|off|away) [[of] (there|here|{:whole})] [entirely|completely] ${GAP}|{target:items} (can|should|has to|needs to|must) go`,
      withGap,
    ),
    phrase('(clear|empty|wipe) the [whole|entire] timeline', () => ({ target: { by: 'all', kind: 'any' } })),
    phrase(`${KEEP} {kept:items} [only] ${REST}`, ({ kept }, { words, peek }) =>
      kept &&
      /\b(only|just|rest|else)\b/i.test(words) &&
      peek(kept).every(({ kind }) => kind === 'video' || kind === 'image')
        ? { target: group([{ by: 'all', kind: 'clip' }], [kept]) }
        : undefined,
    ),
  ],
  effect({ target, leaveGap: gap }, scene) {
    const items = scene.items(target);
    const commands = removeParts(scene, new Map(items.map((item) => [item, [rangeOf(item)]])), gap);
    return edit(`Delete ${nameOf(items)}${gap ? ', leaving a gap' : ''}`, commands);
  },
});

const SPLIT = '(split|slice|divide|razor|blade|break|chop|cut)';

const split = defineTool({
  name: 'timeline.split',
  description: 'Split clips in two at a point, or into equal parts. Nothing is removed.',
  input: z.object({
    target: reference.optional().describe('The clip at that point when left out'),
    atSeconds: point.optional().describe('A point on the timeline'),
    intoSeconds: seconds.optional().describe("A point counted from the clip's own start"),
    parts: z.int().min(2).max(100).optional(),
  }),
  risk: 'edits',
  examples: ['split the first clip in half', 'split at 0:02'],
  phrases: [
    phrase(
      `(${SPLIT} [{target:scope}] [in two]|(make|add|put) a (cut|split) [in [{target:items}]]) [right] (at {at:time} [(on|of|in|into) the (timeline|video) #absolute=yes]|{at:time} #here=yes)`,
      ({ target, at = 0, here, absolute }, { peek, words }) => {
        if (here && !/(here|where .*)$/i.test(words)) return undefined;

        const [item, other] = target && target.by !== 'only' ? peek(target) : [];
        if (!item || other) return { target: target?.by === 'only' ? undefined : target, atSeconds: at };
        const inside = toTicks(at) > item.start && toTicks(at) < endOf(item);
        const fits =
          !absolute &&
          toTicks(at) < item.duration &&
          item.start > 0 &&
          !/play ?head|cursor|here|position|this (point|spot)/i.test(words);
        if (inside && fits) {
          const [verb] = words.split(/ at /i);
          throw new Unclear("Counting from the clip's start, or the timeline's?", [
            `${verb} ${at} seconds in`,
            `split at ${at} seconds`,
          ]);
        }
        return fits ? { target, intoSeconds: at } : { target, atSeconds: at };
      },
    ),
    phrase(
      `${SPLIT} {target:items} ([at] {intoSeconds:seconds} (in|into it|into the clip|from its start)|after {intoSeconds:seconds})`,
      (heard, { words }) => (/^(cut|chop).* after /i.test(words) ? undefined : heard),
    ),

    phrase(
      `${SPLIT} {target:items} [up] ((in|into) (half|halves)|[right] (in|at|down) (the|its) (middle|midpoint|halfway point)|halfway [through]|(in|into) {parts:count} [equal|even] [parts|pieces|clips|halves|segments|sections|chunks])`,
      (heard) => ({ parts: 2, ...heard }),
    ),
    phrase('(split|slice|divide) {:items}', () => {
      throw new Unclear('Where should it be split?', ['in half', 'into 3 parts']);
    }),
  ],
  effect({ target, atSeconds, intoSeconds, parts }, scene) {
    const { timeline } = scene;
    if (
      [atSeconds, intoSeconds, parts].filter((given) => given !== undefined).length !== 1 ||
      (!target && atSeconds === undefined)
    ) {
      refuse('Give a point on the timeline, or a clip with either a point inside it or a number of parts.');
    }
    const pointsIn = (item: Item) => {
      if (!parts)
        return [
          atSeconds === undefined ? item.start + pointOn(timeline, intoSeconds ?? 0) : pointOn(timeline, atSeconds),
        ];
      return Array.from(
        { length: parts - 1 },
        (_, index) => item.start + snap((item.duration / parts) * (index + 1), timeline.fps),
      );
    };
    const items = target ? scene.items(target) : leadTrack(timeline).items;
    const pieces = new Map(
      items.flatMap((item) => {
        const starts = [item.start, ...new Set(pointsIn(item).filter((at) => at > item.start && at < endOf(item)))];
        const ranges = starts.map((start, index) => ({ start, end: starts[index + 1] ?? endOf(item) }));
        return ranges.length > 1 ? [[item, ranges] as const] : [];
      }),
    );
    const [first] = pieces.values();
    if (!first)
      return refuse(`There is nothing to split there: it is not inside ${target ? nameOf(items) : 'a clip'}.`);
    const where = parts ? `into ${count(parts, 'part')}` : `at ${formatSeconds(first[0]?.end ?? 0)}`;
    return edit(`Split ${nameOf([...pieces.keys()])} ${where}`, toPieces(scene, pieces));
  },
});

export const CUTTING_TOOLS: Tool[] = [trim, cut, remove, split];
