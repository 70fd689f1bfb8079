import { range } from 'd3-array';
import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { askFor, phrase, Unclear } from '../../offline-planner/phrase.ts';
import { OUT_OF, REMOVE } from '../../offline-planner/vocabulary.ts';
import { group, reference } from '../../planning/references.ts';
import { formatSeconds, snap, toTicks } from '../../time.ts';
import { endOf, type Item, itemsOf, rangeOf } from '../../timeline/timeline.ts';
import { count, quoted } from '../../words.ts';
import { edit, leadTrack, nameOf } from '../editing/items.ts';
import { removeParts, splitIntoPieces } from '../editing/ripple.ts';
import { leaveGap, point, scope, seconds, toPosition } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';
import { DESCRIBED, GAP, KEEP, REST, refuseTooShort, removeRanges, withGap } from './removing.ts';

const SPAN = `(from|between|) {fromSeconds:bound} (to|and|until|till|through|-) {toSeconds:time}`;
const PART =
  "[everything|whatever ('s|is)|what ('s|is)|the (part|bit|section|segment|portion|footage|range|stretch|chunk|stuff)]";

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
      `(${REMOVE}|${KEEP} #range=keep) ${PART} ${SPAN} [out] [${OUT_OF} {target:scope}] ${DESCRIBED}
        [and ${REMOVE} (the rest|everything else) #range=keep] ${GAP}`,
      (fields, context) => {
        // "Trim from 2 s to 8 s" means keep that part to some people, and remove it to others.
        if (!/^trim (from|between|\d)/i.test(context.words)) return withGap(fields);
        const span = context.words.slice('trim '.length);
        throw new Unclear('Should that part go, or be all that stays?', [`cut out ${span}`, `keep only ${span}`]);
      },
    ),
    phrase(
      `(${REMOVE}|${KEEP} #range=keep) ${PART} seconds {fromSeconds:number} (to|through|-) {toSeconds:number}
        [${OUT_OF} {target:scope}] ${GAP}`,
      withGap,
    ),
    phrase(
      `(${REMOVE}|${KEEP} #range=keep) [anything|${PART}] ((after|past|beyond) {fromSeconds:time}|
        from {fromSeconds:time} (on|onward|onwards|to the end)|
        (before|up to|until|from the (start|beginning) (to|until)) {toSeconds:time}) [${OUT_OF} {target:scope}] ${GAP}`,
      (fields) => ({ fromSeconds: 0, ...withGap(fields) }),
    ),
    phrase('((end|stop) {:whole}|(cut|chop) {:whole} off|cut off {:whole}) (at|after) {fromSeconds:time}'),
    phrase('(start|begin) {:whole} (at|from) {toSeconds:time}', (fields) => ({ fromSeconds: 0, ...fields })),
    phrase(`${REMOVE} (everything|anything) {words:edge}`, ({ words }) =>
      words?.edge === 'start' ? { fromSeconds: 0, toSeconds: words } : { fromSeconds: words },
    ),
    phrase('(end|stop) {:whole} {fromSeconds:edge}'),
    phrase('(start|begin) {:whole} ({words:said}|{words:edge})', ({ words }) => ({
      fromSeconds: 0,
      toSeconds: { edge: 'start', ...words },
    })),
  ],
  effect({ target, fromSeconds, toSeconds: until, range, leaveGap: gap }, context) {
    const from = toPosition(context.timeline, fromSeconds);
    const to = until === undefined ? Infinity : toPosition(context.timeline, until);
    if (to <= from) refuse('The range must end at least a frame after it starts.');
    const part = `${formatSeconds(from)} to ${until === undefined ? 'the end' : formatSeconds(to)}`;
    const describe = (name: string) => `${range === 'remove' ? 'Cut out' : 'Keep only'} ${part} of ${name}`;
    return removeRanges(context, target, gap, describe, (span, label) => {
      const [start, end] = [span.start + from, span.start + to];
      // Up to half a second past the end is a rounded "end". More suggests that other footage was meant.
      if (start >= span.end || (until !== undefined && end > span.end + toTicks(0.5))) refuseTooShort(label, span);
      return range === 'remove'
        ? [{ start, end }]
        : [
            { ...span, end: start },
            { ...span, start: end },
          ];
    });
  },
});

const MAX_NAMED = 5;

const remove = defineTool({
  name: 'timeline.delete',
  description: 'Delete items. Media stays in the library.',
  input: z.object({ target: reference, leaveGap }),
  risk: 'removes',
  examples: ['delete the last clip', 'remove the first clip but leave a gap'],
  phrases: [
    phrase(
      `(${REMOVE}|(i|we) (dont|do not|no longer) (want|need)|no more|(i|we) (can|could) do without) {target:items} [out]
        [(from|off|out of) (the|my|this) (timeline|video|project|edit|cut)|
        (at|from) the (start #edge=1|beginning #edge=1|end #edge=-1)|entirely|completely|altogether|anymore|in there]*
        ${GAP}`,
      // To trim or clip something is to shorten it, never to delete it.
      ({ edge, ...fields }, { words, findItems }) => {
        const [atEdge] = edge ? findItems({ by: 'position', kind: 'clip', from: Number(edge), to: Number(edge) }) : [];
        const elsewhere =
          edge &&
          (!fields.target ||
            fields.target.by === 'only' ||
            String(findItems(fields.target).map(({ id }) => id)) !== atEdge?.id ||
            /^cut/i.test(words));
        return elsewhere || /^(trim|wipe)\b(?! (out|off|away))/i.test(words) ? undefined : withGap(fields);
      },
    ),
    phrase(
      `(take|throw|leave|edit|chop|get|pull|rip|lift) {target:items} (out|off|away) [[of] (there|here|{:whole})]
        [entirely|completely] ${GAP}|{target:items} (can|should|has to|needs to|must|'s (gotta|got to)) go`,
      withGap,
    ),
    phrase(
      `${REMOVE} (that|this|the) [boring|bad|slow|awkward] (bit|part|section) [out]`,
      askFor('From when to when? Answer such as "cut from 0:10 to 0:15".', []),
    ),
    phrase('(clear|empty|wipe) the [whole|entire] timeline', () => ({ target: { by: 'all', kind: 'any' } })),
    phrase(`${KEEP} {kept:items} [only] ${REST}`, ({ kept }, { words, findItems }) =>
      kept &&
      /\b(only|just|rest|else)\b/i.test(words) &&
      findItems(kept).every(({ kind }) => kind === 'video' || kind === 'image')
        ? { target: group([{ by: 'all', kind: 'clip' }], [kept]) }
        : undefined,
    ),
  ],
  effect({ target, leaveGap: gap }, context) {
    const items = context.items(target);
    const commands = removeParts(context, new Map(items.map((item) => [item, [rangeOf(item)]])), gap);
    const [item, other] = items;
    const sharesName =
      item && !other && itemsOf(context.timeline).some((each) => each !== item && each.name === item.name);
    const part = sharesName ? ` from ${formatSeconds(item.start)} to ${formatSeconds(endOf(item))}` : '';
    const names = other && items.length <= MAX_NAMED ? ` (${items.map(({ name }) => quoted(name)).join(', ')})` : '';
    return edit(`Delete ${nameOf(items)}${names}${part}${gap ? ', leaving a gap' : ''}`, commands);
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
      `(${SPLIT} [{target:scope}] [in two]|(make|add|put) a (cut|split) [in [{target:items}]]) [right]
        (at {at:time} [(on|of|in|into) the (timeline|video) #absolute=yes]|{at:time} #here=yes)`,
      ({ target, at = 0, here, absolute }, { findItems, words }) => {
        if (here && !/(here|where .*)$/i.test(words)) return undefined;

        const [item, other] = target && target.by !== 'only' ? findItems(target) : [];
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
      `${SPLIT} {target:items} ([at] {intoSeconds:seconds} (in|into it|into the clip|from its start)|
        after {intoSeconds:seconds})`,
      (fields, { words }) => (/^(cut|chop).* after /i.test(words) ? undefined : fields),
    ),
    phrase(
      `${SPLIT} {target:items} [up] ((in|into) (half|halves)|[right] (in|at|down) (the|its) (middle|midpoint|
        halfway point)|halfway [through]|(in|into) {parts:count} [equal|even] [parts|pieces|clips|halves|segments|
        sections|chunks])`,
      (fields) => ({ parts: 2, ...fields }),
    ),
    phrase('(split|slice|divide) [{:whole}] ({atSeconds:said}|{atSeconds:edge})'),
    phrase('(split|slice|divide) {:items}', askFor('Where should it be split?', ['in half', 'into 3 parts'])),
  ],
  effect({ target, atSeconds, intoSeconds, parts }, context) {
    const { timeline } = context;
    const given = [atSeconds, intoSeconds, parts].filter((each) => each !== undefined);
    if (given.length !== 1 || (!target && atSeconds === undefined)) {
      refuse('Give a point on the timeline, or a clip with either a point inside it or a number of parts.');
    }
    const pointsIn = (item: Item) => {
      if (atSeconds !== undefined) return [toPosition(timeline, atSeconds)];
      if (!parts) return [item.start + toPosition(timeline, intoSeconds ?? 0)];
      return range(1, parts).map((part) => item.start + snap((item.duration / parts) * part, timeline.fps));
    };
    const items = target ? context.items(target) : leadTrack(timeline).items;
    const pieces = new Map(
      items.flatMap((item) => {
        const starts = [item.start, ...new Set(pointsIn(item).filter((at) => at > item.start && at < endOf(item)))];
        const ranges = starts.map((start, index) => ({ start, end: starts[index + 1] ?? endOf(item) }));
        return ranges.length > 1 ? [[item, ranges] as const] : [];
      }),
    );
    const [first] = pieces.values();
    if (!first) refuse(`There is nothing to split there: it is not inside ${target ? nameOf(items) : 'a clip'}.`);
    const where = parts ? `into ${count(parts, 'part')}` : `at ${formatSeconds(first[0]?.end ?? 0)}`;
    return edit(`Split ${nameOf([...pieces.keys()])} ${where}`, splitIntoPieces(context, pieces));
  },
});

export const CUTTING_TOOLS: Tool[] = [cut, remove, split];
