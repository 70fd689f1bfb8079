import type { Item } from '../data/types.ts';
import { endOf } from './edits.ts';

const MIN_CLIP_PIXELS = 6;

/** One item, or neighbours too narrow to tell apart at this zoom. */
export interface ClipGroup {
  first: Item;
  items: Item[];
  end: number;
}

/** The clips to draw between two times. Narrow ones are grouped, so the width in pixels bounds their number. */
export function visibleGroups(items: Item[], from: number, to: number, scale: number): ClipGroup[] {
  const groups: ClipGroup[] = [];
  const isNarrow = (item: Item) => item.seconds * scale < MIN_CLIP_PIXELS;
  for (const item of items.filter((each) => endOf(each) >= from && each.start <= to)) {
    const last = groups.at(-1);
    const joins =
      last && isNarrow(item) && isNarrow(last.first) && (endOf(item) - last.first.start) * scale < 4 * MIN_CLIP_PIXELS;
    if (joins) {
      last.items.push(item);
      last.end = endOf(item);
    } else groups.push({ first: item, items: [item], end: endOf(item) });
  }
  return groups;
}

const TICK_STEPS = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
const [TICK_PIXELS, LABEL_PIXELS] = [70, 36];

export function rulerTicks(from: number, to: number, scale: number): number[] {
  const step = TICK_STEPS.find((each) => each * scale >= TICK_PIXELS) ?? 7200;
  const first = Math.max(0, Math.floor(from / step));
  return Array.from(
    { length: Math.max(0, Math.ceil((to - LABEL_PIXELS / scale) / step) - first) },
    (_, index) => (first + index) * step,
  );
}
