import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { FIRST, LAST, WHEN } from '../../offline-planner/vocabulary.ts';
import type { During } from '../../planning/during.ts';
import { type Reference, reference } from '../../planning/references.ts';
import { formatSeconds, mergeRanges, type Range, snap, type Ticks } from '../../time.ts';
import { extentOf } from '../../timeline/ranges.ts';
import { durationOf, type Timeline, trackEnd } from '../../timeline/timeline.ts';
import { moment, seconds, toLength, toPosition } from '../inputs.ts';
import type { ToolContext } from '../tool.ts';
import { leadTrack } from './items.ts';
import { rangesDuring } from './selection.ts';

/** The start time for something of a given length. At "end", it ends where the timeline does. */
export function startFor(timeline: Timeline, at: z.infer<typeof moment>, length: Ticks): Ticks {
  const total = trackEnd(leadTrack(timeline)) || durationOf(timeline);
  if (typeof at !== 'number')
    return Math.max(0, { start: 0, middle: snap((total - length) / 2, timeline.fps), end: total - length }[at]);
  const start = toPosition(timeline, at);
  return total > 0 && start > total ? refuse(`The timeline is only ${formatSeconds(total)} long.`) : start;
}

/** Turns what PLACE and WHEN matched into inputs of `timeline.add`. */
export function readPlacement(fields: { at?: string; time?: number; other?: Reference; side?: string }) {
  return { at: fields.time ?? fields.at, target: fields.other, side: fields.side };
}

export const timing = {
  at: moment.optional(),
  seconds: seconds.optional(),
  target: reference.optional().describe('Clips to show it over, in place of `at`'),
  throughout: z.boolean().default(false).describe('Show it until the end'),
};
export type OverlayTiming = z.infer<z.ZodObject<typeof timing>>;

/** When an overlay shows. It never makes the piece longer, unless there is nothing else on the timeline. */
export function overlaySpan(when: OverlayTiming, context: ToolContext, defaultSeconds: number) {
  const { at, seconds: wanted, target, throughout } = when;
  const { timeline } = context;
  const under = target && extentOf(context.items(target));
  const end = under?.end ?? (durationOf(timeline) || Infinity);
  const fills = (throughout || (under && !at)) && !wanted && end < Infinity;
  const length = fills ? end : toLength(timeline, wanted ?? defaultSeconds);
  if (under && at !== undefined && at !== 'start' && at !== 'end')
    refuse('Give a time or clips to show it over, not both.');
  const overClips = under && (at === 'end' ? Math.max(under.start, end - length) : under.start);
  const start = overClips ?? startFor(timeline, at ?? 'start', length);
  if (start >= end) refuse(`The timeline ends at ${formatSeconds(end)}, so it would never be seen.`);
  return { start, duration: Math.min(length, end - start) };
}

/** Like `overlaySpan`, with a span for each range of `during`. One that words give lasts `defaultSeconds` at least. */
export function overlayRanges(
  when: OverlayTiming & { during?: During },
  context: ToolContext,
  defaultSeconds: number,
): Range[] {
  const { timeline } = context;
  if (!when.during) {
    const { start, duration } = overlaySpan(when, context, defaultSeconds);
    return [{ start, end: start + duration }];
  }
  if (when.at !== undefined || when.throughout) refuse('Give a time or a range to show it in, not both.');
  const span = when.target ? extentOf(context.items(when.target)) : { start: 0, end: durationOf(timeline) };
  const ranges = rangesDuring(when.during, span, context, defaultSeconds).map(({ start, end }) => ({
    start,
    end: Math.min(span.end, when.seconds ? start + toLength(timeline, when.seconds) : end),
  }));
  return mergeRanges(ranges);
}

export const TIMING = `${WHEN}|(for|lasting) {seconds:seconds}|{seconds:seconds} long|
  (for|over|during|in|on) (${FIRST} #at=start|${LAST} #at=end) {seconds:span}|(from|between) {time:bound}
  (to|until|and|-) {until:time}|(on|over|to|during|across|onto|on top of) {target:scope}|
  (at|to) the (start #at=start|beginning #at=start|end #at=end) of {target:items}|
  (when|as) {target:items} (starts|begins|comes (in|on)) #at=start|(until|till|to) the end #always=yes|
  (until|till) {until:time}|(throughout [{:whole}]|(for|over|across|during|on) the (whole|entire) (video|time|thing|
  duration)|the (whole|entire) time|all the way through|the whole way [through]|from start to (finish|end)|
  for the (whole|entire|full) (length|way)) #always=yes`;

export function readTiming(fields: {
  at?: string;
  time?: number;
  until?: number;
  seconds?: number;
  target?: Reference | null;
  always?: string;
}) {
  const { time, until, target } = fields;
  if (until !== undefined && fields.seconds !== undefined) refuse('Give an end or a length, not both.');
  const length = until === undefined ? fields.seconds : until - (time ?? 0);
  return { at: time ?? fields.at, seconds: length, target, throughout: Boolean(fields.always) };
}

/** For a tool that takes `during`, so that it can also be timed by what is said. */
export const TIMING_OR_WORDS = `${TIMING}|{during:said}` as const;

export const readTimingOrWords = (fields: Parameters<typeof readTiming>[0] & { during?: During }) => ({
  ...readTiming(fields),
  during: fields.during,
});
