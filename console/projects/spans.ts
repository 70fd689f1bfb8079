import type { Item } from '../data/types.ts';
import { endOf } from './edits.ts';

const LEAST_PIXELS = 6;

/** One item, or neighbours too narrow to tell apart at this zoom. */
export interface Span {
  first: Item;
  items: Item[];
  end: number;
}

/** What a track draws between two times. The count is bounded by the width in pixels, not by the items. */
export function spansOf(items: Item[], from: number, to: number, scale: number): Span[] {
  const spans: Span[] = [];
  const isSliver = (item: Item) => item.seconds * scale < LEAST_PIXELS;
  for (const item of items.filter((each) => endOf(each) >= from && each.start <= to)) {
    const last = spans.at(-1);
    const joins =
      last && isSliver(item) && isSliver(last.first) && (endOf(item) - last.first.start) * scale < 4 * LEAST_PIXELS;
    if (joins) {
      last.items.push(item);
      last.end = endOf(item);
    } else spans.push({ first: item, items: [item], end: endOf(item) });
  }
  return spans;
}

const TICK_STEPS = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
const [TICK_PIXELS, LABEL_PIXELS] = [70, 36];

export function ticksOf(from: number, to: number, scale: number): number[] {
  const step = TICK_STEPS.find((each) => each * scale >= TICK_PIXELS) ?? 7200;
  const first = Math.max(0, Math.floor(from / step));
  return Array.from(
    { length: Math.max(0, Math.ceil((to - LABEL_PIXELS / scale) / step) - first) },
    (_, index) => (first + index) * step,
  );
}
