import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { askFor, phrase, Unclear } from '../../offline-planner/phrase.ts';
import { ranged } from '../../offline-planner/range-phrases.ts';
import { A_BIT, A_LOT, SET } from '../../offline-planner/vocabulary.ts';
import { during } from '../../planning/during.ts';
import { type Reference, reference } from '../../planning/references.ts';
import { formatSeconds, frameLength, snap, toSeconds } from '../../time.ts';
import { slice } from '../../timeline/cut.ts';
import {
  durationOf,
  endOf,
  type Item,
  isAudible,
  isDucked,
  isTemplate,
  type MediaItem,
  mainItems,
  type TemplateItem,
} from '../../timeline/timeline.ts';
import { edit, leadTrack, nameOf, replaceItems, selectItems, withFields } from '../editing/items.ts';
import { removeParts, retime, stretched } from '../editing/ripple.ts';
import { editSelection, selectDuring } from '../editing/selection.ts';
import { scope, seconds, toLength } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';

const RATE = `({factor:number} (x|×|times)|x {factor:number}|double #times=2|twice #times=2|triple #times=3|
  half #times=0.5|[a] quarter #times=0.25)`;
const DEGREE = `[${A_BIT} #degree=1.25|${A_LOT} #degree=2]`;

function readSpeed(fields: {
  target?: Reference | null;
  factor?: number;
  times?: string;
  percent?: number;
  way?: string;
  degree?: string;
}) {
  const { target, way, percent } = fields;
  const factor = fields.factor ?? (fields.times ? Number(fields.times) : undefined);
  if (percent !== undefined) return { target, factor: way === 'slower' ? 1 - percent : 1 + percent, relative: true };
  if (factor === undefined) {
    const degree = Number(fields.degree ?? (way === 'slower' ? 2 : 1.5));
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
    during,
    factor: z.number().min(0.1).max(16).describe('2 is twice as fast'),
    relative: z.boolean().default(false).describe('Multiply the present speed, in place of setting it'),
  }),
  risk: 'edits',
  examples: ['speed up the first clip 2x', 'play the last clip at half speed', 'slow down the last 2 seconds'],
  phrases: ranged([
    phrase(
      `(speed up #way=faster [{target:scope}]|speed ({target:scope}|{target:speaker}) up #way=faster|
        slow down #way=slower [{target:scope}]|slow {target:scope} [right|way] down #way=slower)
        ([by] ${RATE}|[by] {percent:percent}|by a factor of {factor:number}|by half #times=0.5|
        ${DEGREE} [(say|like|to|maybe) ${RATE} [speed]])`,
      readSpeed,
    ),
    phrase(
      `(make|play|run) {target:scope} [go|play|run] (${RATE}|{percent:percent}|${DEGREE}) ((faster|quicker) #way=faster|
        slower #way=slower) [[say|like|maybe] {factor:number} (x|×)]`,
      readSpeed,
    ),
    phrase(`(make|play|run) {target:scope} [go|play|run] ${RATE} as (fast|slow #way=slower)`, readSpeed),
    phrase(
      `(double #times=2|triple #times=3|halve #times=0.5) (the [playback] speed [(of|on) {target:scope}]|
        {target:scope} 's speed)`,
      readSpeed,
    ),
    phrase(
      `((speed up|slow down|slow|play|run|${SET}) [{target:scope}] [up|down|play|run|go] [back] [to|at]|
        speed {target:scope} up to|${SET} (the [playback] speed [(of|on) {target:scope}]|{target:scope} ['s] speed) to|
        {target:scope} at) (${RATE}|{level:percent}|(normal|regular|its original) #times=1) [speed|the speed|
        playback speed]|(play|run|make) {target:scope} [play|run] at {factor:number} speed`,
      ({ target, factor, times, level }, { words }) =>
        /speed|slow|\bplay/i.test(words) || (factor && /^(set|run|make|put)/i.test(words))
          ? { target, factor: factor ?? level ?? Number(times) }
          : undefined,
    ),
    phrase(
      `(make|put|play|show|turn) {target:scope} [in|into] (slow (motion|mo)|slowmo|slomo|slo mo)|
        [add] (slow (motion|mo)|slowmo|slo mo) [to|on|for] {target:scope}`,
      ({ target }) => ({ target, factor: 0.5 }),
    ),
    phrase(
      `(make|put|play) {target:scope} [in|into] slow (motion|mo) [at] ${RATE} [speed]`,
      ({ target, factor, times }) =>
        (factor ?? Number(times)) < 1 ? { target, factor: factor ?? Number(times) } : undefined,
    ),
    phrase(`[add] ${RATE} [speed] [on|for|to] {target:scope}`, (fields, { words }) =>
      /speed|\dx/i.test(words) ? readSpeed(fields) : undefined,
    ),
    phrase(
      '(slow down|speed up) (part|some|a bit) of {:scope}',
      askFor('Which part? Answer such as "slow down 0:10 to 0:15".', []),
    ),
    phrase(
      "(change|adjust) (the speed [(of|on) {target:scope}]|{target:items} ['s] speed)",
      askFor('To what speed?', ['to 0.5x', 'to 1.5x', 'to 2x']),
    ),
  ]),
  effect({ target, during: when, factor, relative }, context) {
    // With no target, an overlay only keeps in step with the picture under it.
    const clips = new Set(mainItems(context.timeline));
    const plays = (item: Item): item is MediaItem | TemplateItem =>
      isAudible(item) || (isTemplate(item) && (target !== undefined || clips.has(item)));
    const all = selectItems(context, target, plays, 'video or sound');
    // With no target, background music keeps its speed and is shortened to fit.
    const selection = selectDuring(
      context,
      target ? all : all.filter((item) => isTemplate(item) || !isDucked(item)),
      when,
    );
    const { timeline } = selection;
    const paced = selection.items.map((item) => {
      const now = item.speed ?? 1;
      const wanted = Number((relative ? now * factor : factor).toFixed(6));
      if (wanted < 0.1 || wanted > 16) refuse(`${nameOf([item])} would play at ${wanted}×; the range is 0.1× to 16×.`);
      // Rounding down never asks for footage past the end of the source.
      const roundDown = (frames: number) => Math.floor(frames + 1e-3);
      const duration = snap(Math.round((item.duration * now) / wanted), timeline.fps, roundDown);
      const resized = stretched(item, Math.max(frameLength(timeline.fps), duration));
      return withFields(resized, {
        speed: wanted === 1 ? undefined : wanted,
        ...(isTemplate(item) && { length: item.length }),
      });
    });
    const change = `Play ${selection.name} at ${Number(factor.toFixed(2))}× ${relative ? 'the present ' : ''}speed`;
    return editSelection(selection, change, retime(timeline, paced));
  },
});

const duration = defineTool({
  name: 'timeline.duration',
  description: 'Set how long items last, by moving their ends. Footage can grow only as far as its source goes.',
  input: z.object({
    target: reference,
    seconds,
    edge: z.enum(['start', 'end']).optional().describe('The one that moves. Default: end'),
  }),
  risk: 'edits',
  examples: ['make the first clip 2 seconds long'],
  phrases: [
    phrase(
      `(make|set|have|let) {target:scope} [last|stay|stay on [the] screen|stay up|stay on|show|run|be|to|on screen|up]
        [for] [only|exactly] {seconds:seconds} [long]`,
      (fields) => (fields.target ? fields : undefined),
    ),
    phrase(
      `(show|hold|keep|leave) {target:items} [up|on [the] screen] for {seconds:seconds}|(extend|lengthen|stretch)
        {target:items} to {seconds:seconds}`,
    ),
    phrase('(set|change) the (length|duration) of {target:items} to {seconds:seconds}'),
    phrase(
      `(extend|lengthen) {target:items} by {more:seconds}|(make|keep|have|leave|hold) {target:items} [stay|last]
        [up|on [the] screen] [for] ({more:seconds} longer|(another|an extra) {more:seconds})`,
      ({ target, more = 0 }, { findItems }) => {
        const [item, other] = target ? findItems(target) : [];
        return item && !other ? { target, seconds: toSeconds(item.duration) + more } : undefined;
      },
    ),
    phrase(
      `(make|have|let|keep) {target:items} [stay|last|run] [up|on [the] screen|on] (until|till|to)
        ({end:time}|the [very] end)|extend {target:items} (until|till|to) the [very] end`,
      ({ target, end }, { findItems, timeline, words }) => {
        const [item, other] = target ? findItems(target) : [];
        if (!item || other || (/ to /i.test(words) && end !== undefined) || item.kind === 'video') return undefined;
        return { target, seconds: (end ?? toSeconds(durationOf(timeline))) - toSeconds(item.start) };
      },
    ),
    phrase('(make|keep|have) {:items} [stay|last] [up|on [the] screen] [a bit|a little] longer', (_, { words }) => {
      const [, thing] = /^\w+ (.*?)(?: stay| last| up| on | a bit| a little| longer)/i.exec(words) ?? [];
      const suggestions = [1, 2, 5].map((length) => `extend ${thing} by ${length} s`);
      throw new Unclear('By how much?', suggestions);
    }),
  ],
  effect({ target, seconds: wanted, edge }, context) {
    const items = context.items(target);
    const length = toLength(context.timeline, wanted);
    const change = `Make ${nameOf(items)} last ${formatSeconds(length)}`;
    const backwards = edge === 'start';
    if (items.every((item) => item.duration > length && isAudible(item))) {
      const lost = (item: Item) =>
        backwards ? { start: item.start, end: endOf(item) - length } : { start: item.start + length, end: endOf(item) };
      return edit(change, removeParts(context, new Map(items.map((item) => [item, [lost(item)]])), false));
    }
    const resized = items.map((item) => {
      const start = backwards ? endOf(item) - length : item.start;
      if (!isAudible(item)) return { ...stretched(item, length), start };
      const pace = item.speed ?? 1;
      const available = backwards
        ? item.duration + item.sourceStart / pace
        : (context.asset({ asset: item.asset }).duration - item.sourceStart) / pace;
      if (length > item.duration && length > available)
        refuse(`${nameOf([item])} has only ${formatSeconds(available)} of footage.`);
      return backwards ? slice(item, { start, end: endOf(item) }) : { ...item, duration: length };
    });
    // On the lead track, later clips ripple. On any other, the item's end stays where it is.
    const lead = new Set(leadTrack(context.timeline).items.map(({ id }) => id));
    const inPlace = backwards && resized.every(({ id }) => !lead.has(id));
    return edit(change, inPlace ? replaceItems(resized) : retime(context.timeline, resized));
  },
});

export const PACING_TOOLS: Tool[] = [speed, duration];
