import { bisector, max, min } from 'd3-array';
import { mergeRanges, type Range, type Ticks } from '../time.ts';
import { endOf, type Item, type MediaItem } from './timeline.ts';

export const lengthOf = ({ start, end }: Range): Ticks => end - start;

export const middleOf = ({ start, end }: Range): Ticks => Math.round((start + end) / 2);

export const widen = ({ start, end }: Range, by: Ticks): Range => ({ start: start - by, end: end + by });

const byStart = bisector((range: Range) => range.start);
const byEnd = bisector((range: Range) => range.end);

/** The elements that overlap a range. The list must be sorted, with no overlaps of its own. */
export const overlapping = <T extends Range>(sorted: readonly T[], { start, end }: Range): T[] =>
  sorted.slice(byEnd.right(sorted, start), byStart.left(sorted, end));

/** Like `overlapping`, but clipped to the range. */
export function clippedTo<T extends Range>(sorted: readonly T[], range: Range): T[] {
  return overlapping(sorted, range).map((each) => ({
    ...each,
    start: Math.max(each.start, range.start),
    end: Math.min(each.end, range.end),
  }));
}

/** Like `overlapping`, but by midpoint, so that neighbouring ranges never share an element. */
export const centredIn = <T extends Range>(sorted: readonly T[], range: Range): T[] =>
  overlapping(sorted, range).filter((each) => middleOf(each) >= range.start && middleOf(each) < range.end);

/** Whether the middle of a range lies in one of some sorted ranges. */
export const covers = (sorted: readonly Range[], range: Range): boolean =>
  overlapping(sorted, { start: middleOf(range), end: middleOf(range) + 1 }).length > 0;

export const gapsOf = (sorted: readonly Range[]): Range[] =>
  sorted.slice(1).map((next, index) => ({ start: (sorted[index] as Range).end, end: next.start }));

export function subtract(ranges: readonly Range[], taken: readonly Range[]): Range[] {
  const holes = mergeRanges(taken);
  const point = (at: Ticks) => ({ start: at, end: at });
  return mergeRanges(ranges)
    .flatMap((range) => gapsOf([point(range.start), ...clippedTo(holes, range), point(range.end)]))
    .filter((rest) => lengthOf(rest) > 0);
}

/** The part of its asset that an item plays. */
export const sourceRange = (item: MediaItem): Range => ({
  start: item.sourceStart,
  end: item.sourceStart + Math.round(item.duration * (item.speed ?? 1)),
});

/** The part of its asset that an item shows. For a freeze frame, that is one moment. */
export const shownRange = (item: MediaItem): Range =>
  item.kind === 'image' ? { start: item.sourceStart, end: item.sourceStart } : sourceRange(item);

/** When, on the timeline, an item plays a moment of its asset. */
export const playedAt = (item: MediaItem, source: Ticks): Ticks =>
  item.start + Math.round((source - item.sourceStart) / (item.speed ?? 1));

/** The moment of its asset that an item plays at a time on the timeline. */
export const sourceAt = (item: MediaItem, time: Ticks): Ticks =>
  item.sourceStart + Math.round((time - item.start) * (item.speed ?? 1));

/** The ranges of an asset that an item plays, moved to where it plays them. */
export const onTimeline = <T extends Range>(item: MediaItem, sorted: readonly T[]): T[] =>
  clippedTo(sorted, sourceRange(item)).map((each) => ({
    ...each,
    start: playedAt(item, each.start),
    end: playedAt(item, each.end),
  }));

/** From the start of the first to the end of the last, in a sorted list. */
export const spanOf = (ranges: readonly Range[]): Range => ({
  start: ranges[0]?.start ?? 0,
  end: ranges.at(-1)?.end ?? 0,
});

/** The range that some items cover, in any order. */
export const extentOf = (items: readonly Item[]): Range => ({
  start: min(items, (item) => item.start) ?? 0,
  end: max(items, endOf) ?? 0,
});
