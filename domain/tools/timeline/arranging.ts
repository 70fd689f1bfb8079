import { z } from 'zod';
import { type Hearing, phrase, Unclear } from '../../offline/phrase.ts';
import { A_BIT, A_LOT, END, SET, START } from '../../offline/vocabulary.ts';
import { type Reference, reference } from '../../plan/references.ts';
import { formatSeconds, frameLength, snap, type Ticks, toSeconds } from '../../time.ts';
import type { Command } from '../../timeline/commands.ts';
import { slice } from '../../timeline/cut.ts';
import { durationOf, endOf, type Item, itemsOf, type Timeline, trackEnd } from '../../timeline/timeline.ts';
import {
  changed,
  edit,
  isAudible,
  leadTrack,
  lengthOn,
  nameOf,
  point,
  pointOn,
  refuse,
  replacing,
  scope,
  seconds,
  suitable,
} from '../editing/inputs.ts';
import { byEnd, removeParts, retime, stretched } from '../editing/ripple.ts';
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
    const follows = clip === item || (item.kind === 'text' && item.style.role === 'caption');
    if (!clip || !follows || clip.start > item.start) return [];
    const kept = endOf(item) > endOf(clip) ? slice(item, { start: item.start, end: endOf(clip) }) : item;
    const offset = offsets.get(clip) ?? 0;
    return offset || kept !== item ? [{ ...kept, start: item.start + offset }] : [];
  };
  return replacing(itemsOf(timeline).flatMap(follow));
}

/** "After the second clip", as the place that the moved clips will take. */
function beside(heard: { target?: Reference; other?: Reference; side?: string }, { peek, timeline }: Hearing) {
  const [moved, others] = [heard.target, heard.other].map((each) => (each ? peek(each) : []));
  const anchor = heard.side === 'after' ? others?.at(-1) : others?.[0];
  const lead = leadTrack(timeline).items;
  const index = lead.filter((item) => !moved?.includes(item)).indexOf(anchor as Item);
  if (!moved?.length || !moved.every((item) => lead.includes(item)) || index < 0) return undefined;
  return { target: heard.target, to: 'position', amount: index + (heard.side === 'after' ? 2 : 1) };
}

const MOVE = '(move|shift|put|place|send|bring|drag|push|bump|stick|nudge|slide|pop|shove|play)';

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
      `${MOVE} {target:items} [right|all the way|over|up|back] ((to|at) ${START} #to=start|(to|at) ${END} #to=end|first #to=start|last #to=end) [of {:whole}]`,
    ),
    phrase(
      '(start|open|begin|lead) [{:whole}] (with|on) {target:items} #to=start|(end|finish|close) [{:whole}] (with|on) {target:items} #to=end',
    ),
    phrase(
      '(make {target:items} [go|come|play|the]|{target:items} should (go|come|be|play)) (first #to=start|last #to=end|(opener|opening) #to=start) [one|clip|shot|thing]',
    ),
    phrase(
      `${MOVE} {target:items} [to] [right|directly|straight] ((before|in front of|ahead of) #side=before|(after|behind) #side=after|between {:item} and #side=before) {other:items}`,
      beside,
    ),
    phrase(
      `${MOVE} {target:items} (to|in|into) ((position|slot|spot) {amount:count}|[the] {amount:ordinal} (position|slot|spot|place)) #to=position|${MOVE} {target:items} {amount:ordinal} #to=position`,
    ),
    phrase(
      `${MOVE} {target:items} (to|at|to (start|begin|appear) at|so it starts at) {amount:time} #to=time|(start|begin|bring in|show) {target:items} (at {amount:time} #to=time|{amount:seconds} (in #to=time|later #to=later|earlier #to=earlier)) #start=yes`,
      ({ start, ...heard }, { peek }) =>
        // To start footage at a point is to trim it.
        start && heard.target && peek(heard.target).some(({ kind }) => kind === 'video') ? undefined : heard,
    ),
    phrase(
      `${MOVE} {target:items} ({amount:seconds} (later #to=later|earlier #to=earlier)|(later #to=later|earlier #to=earlier) by {amount:seconds})`,
    ),
    phrase('delay {target:items} by {amount:seconds} #to=later'),
    phrase(
      '(swap|switch|exchange|(reverse|flip|swap|switch) the (order|positions|places) of) {target:items} [around|round|over] #to=reverse',
      (heard, { words, peek }) =>
        heard.target && (/^(reverse|flip)/i.test(words) || peek(heard.target).length === 2) ? heard : undefined,
    ),
    phrase('(swap|switch|exchange) {one:items} (with|for) {other:items}', ({ one, other }, { peek }) =>
      one && other && peek(one).length === 1 && peek(other).length === 1
        ? { target: { by: 'group', include: [one, other], except: [] }, to: 'reverse' }
        : undefined,
    ),
    phrase('(reverse|flip) the [clip] order|(play|put) the clips in reverse order', () => ({
      target: { by: 'all', kind: 'clip' },
      to: 'reverse',
    })),
    phrase('(swap|switch) {:items}', () => {
      throw new Unclear('Which two?', [
        'swap the first two clips',
        'swap the last two clips',
        'swap the first and last clips',
      ]);
    }),
    phrase('move {:items} [somewhere else|around]', () => {
      throw new Unclear('Where should it go?', ['to the start', 'to the end']);
    }),
    phrase(
      '((reorder|rearrange|order) [the clips|them|it] [to|as|so it goes]|(change|make|set) the order [to]|put (them|the clips) in (this|the) order) {a:item} [then] {b:item} [and] [then] {c:item}',
      ({ a, b, c }, { peek, timeline }) => {
        const order = leadTrack(timeline).items;
        const wanted = [a, b, c].flatMap((each) => (each ? peek(each) : []));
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
    phrase('(reorder|rearrange) {:scope}', () => {
      throw new Unclear('Into what order?', ['reverse the order', 'move the last clip to the start']);
    }),
  ],
  effect({ target, to, amount }, scene) {
    const { timeline } = scene;
    const items = scene.items(target);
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
      const order = [...others.slice(0, index), ...items, ...others.slice(index)];
      return edit(
        `Move ${name} to ${to === 'position' ? `position ${amount}` : `the ${to}`}`,
        reorder(timeline, order),
      );
    }

    const first = items[0]?.start ?? 0;
    const last = items.reduce((end, item) => Math.max(end, endOf(item)), 0);
    const offsets: Record<typeof to, () => Ticks> = {
      start: () => -first,
      end: () => Math.max(-first, (trackEnd(lead) || durationOf(timeline)) - last),
      time: () => pointOn(timeline, needed()) - first,
      later: () => pointOn(timeline, needed()),
      earlier: () => -pointOn(timeline, needed()),
    };
    const by = offsets[to]();
    return edit(
      `Move ${name} to ${formatSeconds(first + by)}`,
      replacing(items.map((item) => ({ ...item, start: item.start + by }))),
    );
  },
});

const RATE =
  '({factor:number} (x|×|times)|x {factor:number}|double #times=2|twice #times=2|triple #times=3|half #times=0.5|[a] quarter #times=0.25)';
const DEGREE = `[${A_BIT} #degree=1.25|${A_LOT} #degree=2]`;

function rate(heard: {
  target?: Reference | null;
  factor?: number;
  times?: string;
  percent?: number;
  way?: string;
  degree?: string;
}) {
  const { target, way, percent } = heard;
  const factor = heard.factor ?? (heard.times ? Number(heard.times) : undefined);
  if (percent !== undefined) return { target, factor: way === 'slower' ? 1 - percent : 1 + percent, relative: true };
  if (factor === undefined) {
    const degree = Number(heard.degree ?? (way === 'slower' ? 2 : 1.5));
    return { target, factor: way === 'slower' ? 1 / degree : degree, relative: true };
  }
  if (way === 'faster' && factor < 1) return undefined;
  return { target, factor: way === 'slower' && factor > 1 ? 1 / factor : factor, relative: true };
}

const speed = defineTool({
  name: 'timeline.speed',
  description: 'Play clips faster or slower. What follows them, and what lies over them, keeps in step.',
  input: z.object({
    target: scope,
    factor: z.number().min(0.1).max(16).describe('2 is twice as fast'),
    relative: z.boolean().default(false).describe('Multiply the present speed, in place of setting it'),
  }),
  risk: 'edits',
  examples: ['speed up the first clip 2x', 'play the last clip at half speed'],
  phrases: [
    phrase(
      `(speed up #way=faster [{target:scope}]|speed {target:scope} up #way=faster|slow down #way=slower [{target:scope}]|slow {target:scope} [right|way] down #way=slower) ([by] ${RATE}|[by] {percent:percent}|by a factor of {factor:number}|by half #times=0.5|${DEGREE} [(say|like|to|maybe) ${RATE} [speed]])`,
      rate,
    ),
    phrase(
      `(make|play|run) {target:scope} [go|play|run] (${RATE}|{percent:percent}|${DEGREE}) ((faster|quicker) #way=faster|slower #way=slower) [[say|like|maybe] {factor:number} (x|×)]`,
      rate,
    ),
    phrase(`(make|play|run) {target:scope} [go|play|run] ${RATE} as (fast|slow #way=slower)`, rate),
    phrase(
      "(double #times=2|triple #times=3|halve #times=0.5) (the [playback] speed [(of|on) {target:scope}]|{target:scope} 's speed)",
      rate,
    ),
    phrase(
      `((speed up|slow down|slow|play|run|${SET}) [{target:scope}] [up|down|play|run|go] [back] [to|at]|speed {target:scope} up to|${SET} (the [playback] speed [(of|on) {target:scope}]|{target:scope} ['s] speed) to|{target:scope} at) (${RATE}|{level:percent}|(normal|regular|its original) #times=1) [speed|the speed|playback speed]|(play|run|make) {target:scope} [play|run] at {factor:number} speed`,
      ({ target, factor, times, level }, { words }) =>
        /speed|slow|\bplay/i.test(words) || (factor && /^(set|run|make|put)/i.test(words))
          ? { target, factor: factor ?? level ?? Number(times) }
          : undefined,
    ),
    phrase(
      '(make|put|play|show|turn) {target:scope} [in|into] (slow (motion|mo)|slowmo|slomo|slo mo)|[add] (slow (motion|mo)|slowmo|slo mo) [to|on|for] {target:scope}',
      ({ target }) => ({ target, factor: 0.5 }),
    ),
    phrase(`[add] ${RATE} [speed] [on|for|to] {target:scope}`, (heard, { words }) =>
      /speed|\dx/i.test(words) ? rate(heard) : undefined,
    ),
    phrase('(change|adjust) the speed [of {target:scope}]', () => {
      throw new Unclear('To what speed?', ['to 0.5x', 'to 1.5x', 'to 2x']);
    }),
  ],
  effect({ target, factor, relative }, scene) {
    const { timeline } = scene;
    const all = suitable(scene, target, isAudible, 'video or sound');
    // Music under the whole piece is cut to fit it, not hurried along.
    const items = target ? all : all.filter((item) => !item.effects?.some(({ type }) => type === 'duck'));
    const paced = items.map((item) => {
      const now = item.speed ?? 1;
      const wanted = Number((relative ? now * factor : factor).toFixed(6));
      if (wanted < 0.1 || wanted > 16) refuse(`${nameOf([item])} would play at ${wanted}×; the range is 0.1× to 16×.`);
      // Rounding down never asks for footage past the end of the source.
      const duration = snap(Math.round((item.duration * now) / wanted), timeline.fps, (frames) =>
        Math.floor(frames + 1e-3),
      );
      return changed(stretched(item, Math.max(frameLength(timeline.fps), duration)), {
        speed: wanted === 1 ? undefined : wanted,
      });
    });
    return edit(
      `Play ${nameOf(items)} at ${Number(factor.toFixed(2))}× ${relative ? 'the present ' : ''}speed`,
      retime(timeline, paced),
    );
  },
});

const duration = defineTool({
  name: 'timeline.duration',
  description: 'Set how long items last, by moving their ends. Footage can grow only as far as its source goes.',
  input: z.object({ target: reference, seconds }),
  risk: 'edits',
  examples: ['make the first clip 2 seconds long'],
  phrases: [
    phrase(
      '(make|set|have|let) {target:scope} [last|stay|stay on [the] screen|stay up|stay on|show|run|be|to|on screen|up] [for] [only|exactly] {seconds:seconds} [long]',
      (heard) => (heard.target ? heard : undefined),
    ),
    phrase(
      '(show|hold|keep|leave) {target:items} [up|on [the] screen] for {seconds:seconds}|(extend|lengthen|stretch) {target:items} to {seconds:seconds}',
    ),
    phrase('(set|change) the (length|duration) of {target:items} to {seconds:seconds}'),
    phrase(
      '(extend|lengthen) {target:items} by {more:seconds}|make {target:items} {more:seconds} longer',
      ({ target, more = 0 }, { peek }) => {
        const [item, other] = target ? peek(target) : [];
        return item && !other ? { target, seconds: toSeconds(item.duration) + more } : undefined;
      },
    ),
    phrase(
      '(make|have|let|keep) {target:items} [stay|last|run] [up|on [the] screen|on] (until|till|to) ({end:time}|the [very] end)|extend {target:items} (until|till|to) the [very] end',
      ({ target, end }, { peek, timeline, words }) => {
        const [item, other] = target ? peek(target) : [];
        if (!item || other || (/ to /i.test(words) && end !== undefined) || item.kind === 'video') return undefined;
        return { target, seconds: (end ?? toSeconds(durationOf(timeline))) - toSeconds(item.start) };
      },
    ),
    phrase('(make|keep|have) {:items} [stay|last] [up|on [the] screen] [a bit|a little] longer', (_, { words }) => {
      const [, thing] = /^\w+ (.*?)(?: stay| last| up| on | a bit| a little| longer)/i.exec(words) ?? [];
      throw new Unclear(
        'By how much?',
        [1, 2, 5].map((length) => `extend ${thing} by ${length} s`),
      );
    }),
  ],
  effect({ target, seconds: wanted }, scene) {
    const items = scene.items(target);
    const length = lengthOn(scene.timeline, wanted);
    const change = `Make ${nameOf(items)} last ${formatSeconds(length)}`;
    if (items.every((item) => item.duration > length && isAudible(item))) {
      return edit(
        change,
        removeParts(
          scene,
          new Map(items.map((item) => [item, [{ start: item.start + length, end: endOf(item) }]])),
          false,
        ),
      );
    }
    const resized = items.map((item) => {
      if (!isAudible(item)) return stretched(item, length);
      const available = (scene.asset({ asset: item.asset }).duration - item.sourceStart) / (item.speed ?? 1);
      if (length > item.duration && length > available)
        refuse(`${nameOf([item])} has only ${formatSeconds(available)} of footage.`);
      return { ...item, duration: length };
    });
    return edit(change, retime(scene.timeline, resized));
  },
});

export const ARRANGING_TOOLS: Tool[] = [move, speed, duration];
