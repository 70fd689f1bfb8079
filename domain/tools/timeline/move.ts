import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { askFor, type ParseContext, phrase } from '../../offline-planner/phrase.ts';
import { END, START } from '../../offline-planner/vocabulary.ts';
import { type Reference, reference } from '../../planning/references.ts';
import { formatSeconds, type Ticks } from '../../time.ts';
import type { Command } from '../../timeline/commands.ts';
import { slice } from '../../timeline/cut.ts';
import { extentOf } from '../../timeline/ranges.ts';
import { durationOf, endOf, type Item, isCaption, itemsOf, type Timeline, trackEnd } from '../../timeline/timeline.ts';
import { edit, editItems, leadTrack, nameOf, replaceItems } from '../editing/items.ts';
import { byEnd } from '../editing/ripple.ts';
import { point, toPosition } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';

/** Lays the lead track's clips out in a new order. Gaps stay where they were, and captions go with their clips. */
function reorder(timeline: Timeline, order: Item[]): Command[] {
  const slots = leadTrack(timeline).items;
  if (order.every((item, index) => item === slots[index])) refuse('The clips are in that order already.');
  let gained = 0;
  const offsets = new Map(
    order.map((item, index) => {
      const slot = slots[index] ?? item;
      const offset = slot.start + gained - item.start;
      gained += item.duration - slot.duration;
      return [item, offset];
    }),
  );
  const follow = (item: Item): Item[] => {
    const clip = offsets.has(item) ? item : slots[byEnd.right(slots, item.start)];
    const follows = clip === item || isCaption(item);
    if (!clip || !follows || clip.start > item.start) return [];
    const kept = endOf(item) > endOf(clip) ? slice(item, { start: item.start, end: endOf(clip) }) : item;
    const offset = offsets.get(clip) ?? 0;
    return offset || kept !== item ? [{ ...kept, start: item.start + offset }] : [];
  };
  return replaceItems(itemsOf(timeline).flatMap(follow));
}

/** Turns "after the second clip" into the position that the moved clips will take. */
function readBeside(
  fields: { target?: Reference; other?: Reference; side?: string },
  { findItems, timeline }: ParseContext,
) {
  const [moved, others] = [fields.target, fields.other].map((each) => (each ? findItems(each) : []));
  const anchor = fields.side === 'after' ? others?.at(-1) : others?.[0];
  const lead = leadTrack(timeline).items;
  const index = lead.filter((item) => !moved?.includes(item)).indexOf(anchor as Item);
  if (!moved?.length || !moved.every((item) => lead.includes(item)) || index < 0) return undefined;
  return { target: fields.target, to: 'position', amount: index + (fields.side === 'after' ? 2 : 1) };
}

const MOVE = '(move|shift|put|place|send|bring|drag|push|bump|stick|nudge|slide|pop|shove|shuffle|shunt|play)';

const move = defineTool({
  name: 'timeline.move',
  description: 'Move items in time, or change the order of the clips on the main track.',
  input: z.object({
    target: reference,
    to: z
      .enum(['start', 'end', 'position', 'time', 'later', 'earlier', 'reverse'])
      .describe('reverse turns their order round, so for two clips it is a swap'),
    amount: point.optional().describe('For position, the place from 1; for time, later and earlier, seconds'),
  }),
  risk: 'edits',
  examples: ['move the last clip to the start', 'swap the first and second clips'],
  phrases: [
    phrase(
      `${MOVE} {target:items} [right|all the way|over|up|back] ((to|at) ${START} #to=start|(to|at) ${END} #to=end|
        first #to=start|last #to=end) [of {:whole}] [(before|ahead of|in front of|after|instead of)
        ({:items}|everything else|the (others|rest))]`,
    ),
    phrase(
      `(start|open|begin|lead) [{:whole}] (with|on) {target:items} #to=start|(end|finish|close) [{:whole}] (with|on)
        {target:items} #to=end`,
    ),
    phrase(
      `(make {target:items} [go|come|play|the]|{target:items} should (go|come|be|play)) (first #to=start|last #to=end|
        (opener|opening) #to=start) [one|clip|shot|thing]`,
    ),
    phrase(
      `${MOVE} {target:items} [to] [right|directly|straight] ((before|in front of|ahead of) #side=before|
        (after|behind) #side=after|between {:item} and #side=before) {other:items}`,
      readBeside,
    ),
    phrase(
      `${MOVE} {target:items} (to|in|into) ((position|slot|spot) {amount:count}|
        [the] {amount:ordinal} (position|slot|spot|place)) #to=position|${MOVE} {target:items} {amount:ordinal}
        #to=position`,
    ),
    phrase(
      `${MOVE} {target:items} (to|at|to (start|begin|appear) at|so it starts at) {amount:time} #to=time|
        (start|begin|bring in|show) {target:items} (at {amount:time} #to=time|
        {amount:seconds} (in #to=time|later #to=later|earlier #to=earlier)) #start=yes`,
      ({ start, ...fields }, { findItems }) =>
        // To start footage at a point is to trim it.
        start && fields.target && findItems(fields.target).some(({ kind }) => kind === 'video') ? undefined : fields,
    ),
    phrase(
      `${MOVE} {target:items} ({amount:seconds} (later #to=later|earlier #to=earlier)|
        (later #to=later|earlier #to=earlier) by {amount:seconds})`,
    ),
    phrase('delay {target:items} by {amount:seconds} #to=later'),
    phrase(
      `(swap|switch|exchange|(reverse|flip|swap|switch) the (order|positions|places) of) {target:items}
        [around|round|over] #to=reverse`,
      (fields, { words, findItems }) =>
        fields.target && (/^(reverse|flip)/i.test(words) || findItems(fields.target).length === 2) ? fields : undefined,
    ),
    phrase('(swap|switch|exchange) {one:items} (with|for) {other:items}', ({ one, other }, { findItems }) =>
      one && other && findItems(one).length === 1 && findItems(other).length === 1
        ? { target: { by: 'group', include: [one, other], except: [] }, to: 'reverse' }
        : undefined,
    ),
    phrase('(reverse|flip) the [clip] order|(play|put) the clips in reverse order', () => ({
      target: { by: 'all', kind: 'clip' },
      to: 'reverse',
    })),
    phrase(
      '(swap|switch) {:items}',
      askFor('Which two?', ['swap the first two clips', 'swap the last two clips', 'swap the first and last clips']),
    ),
    phrase('move {:items} [somewhere else|around]', askFor('Where should it go?', ['to the start', 'to the end'])),
    phrase(
      `((reorder|rearrange|order) [the clips|them|it] [to|as|so it goes]|(change|make|set) the order [to]|
        put (them|the clips) in (this|the) order) {a:item} [then] {b:item} [and] [then] {c:item}`,
      ({ a, b, c }, { findItems, timeline }) => {
        const order = leadTrack(timeline).items;
        const wanted = [a, b, c].flatMap((each) => (each ? findItems(each) : []));
        if (order.length !== 3 || new Set(wanted.filter((item) => order.includes(item))).size !== 3) return undefined;
        let current = order;
        return wanted.flatMap((item, index) => {
          if (current[index] === item) return [];
          current = current.filter((each) => each !== item).toSpliced(index, 0, item);
          return {
            tool: 'timeline.move',
            input: { target: { by: 'ids', ids: [item.id] }, to: 'position', amount: index + 1 },
          };
        });
      },
    ),
    phrase(
      '(reorder|rearrange) {:scope}',
      askFor('Into what order?', ['reverse the order', 'move the last clip to the start']),
    ),
  ],
  effect({ target, to, amount }, context) {
    const { timeline } = context;
    const items = context.items(target);
    const [lead, chosen, name] = [leadTrack(timeline), new Set(items), nameOf(items)];
    const others = lead.items.filter((item) => !chosen.has(item));
    const inOrder = others.length + items.length === lead.items.length;
    const needed = () => amount ?? refuse(`Moving to "${to}" needs an amount.`);

    if (to === 'position' || to === 'reverse' || (inOrder && (to === 'start' || to === 'end'))) {
      if (!inOrder) refuse('Only clips on the main track have an order to change.');
      if (to === 'reverse') {
        const waiting = [...items];
        const order = lead.items.map((item) => (chosen.has(item) ? (waiting.pop() ?? item) : item));
        return edit(`${items.length === 2 ? 'Swap' : 'Reverse the order of'} ${name}`, reorder(timeline, order));
      }
      const index = to === 'position' ? needed() - 1 : to === 'start' ? 0 : others.length;
      if (!Number.isInteger(index) || index < 0 || index > others.length) refuse(`There is no position ${amount}.`);
      const where = to === 'position' ? `position ${amount}` : `the ${to}`;
      return edit(`Move ${name} to ${where}`, reorder(timeline, others.toSpliced(index, 0, ...items)));
    }

    const { start: first, end: last } = extentOf(items);
    const offsets: Record<typeof to, () => Ticks> = {
      start: () => -first,
      end: () => Math.max(-first, (trackEnd(lead) || durationOf(timeline)) - last),
      time: () => toPosition(timeline, needed()) - first,
      later: () => toPosition(timeline, needed()),
      earlier: () => -toPosition(timeline, needed()),
    };
    const by = offsets[to]();
    const moved = items.map((item) => ({ ...item, start: item.start + by }));
    return editItems(`Move ${name} to ${formatSeconds(first + by)}`, moved);
  },
});

export const MOVE_TOOLS: Tool[] = [move];
