import type { Ticks } from '../time.ts';
import { firstIndex } from '../timeline/cut.ts';
import type { Item, Keyframe, Property } from '../timeline/timeline.ts';

const RESTING: Record<Property, number> = { opacity: 1, scale: 1, x: 0, y: 0, focusX: 0.5, focusY: 0.5, gain: 1 };

const EASINGS: Record<NonNullable<Keyframe['easing']>, (progress: number) => number> = {
  linear: (progress) => progress,
  in: (progress) => progress ** 2,
  out: (progress) => 1 - (1 - progress) ** 2,
  inOut: (progress) => progress ** 2 * (3 - 2 * progress),
  hold: () => 0,
};

export const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));

/** A property's value at a time counted from its item's start. */
export function valueAt(item: Item, property: Property, at: Ticks): number {
  const curve = item.keyframes?.[property];
  if (!curve) return RESTING[property];
  const next = firstIndex(curve, (keyframe) => keyframe.at > at);
  const [from, to] = [curve[next - 1], curve[next]];
  if (!from || !to) return (from ?? to)?.value ?? RESTING[property];
  return from.value + (to.value - from.value) * EASINGS[from.easing ?? 'linear']((at - from.at) / (to.at - from.at));
}

/** Frames from `from` up to, but not including, `to`. */
export interface Frames {
  from: number;
  to: number;
}

/** Neighbouring frames whose values have the same JSON. */
export function runsOfEqual<T>(values: readonly T[]): (Frames & { value: T })[] {
  const runs: (Frames & { value: T })[] = [];
  values.forEach((value, frame) => {
    const last = runs.at(-1);
    if (last && (last.value === value || JSON.stringify(last.value) === JSON.stringify(value))) last.to++;
    else runs.push({ from: frame, to: frame + 1, value });
  });
  return runs;
}

export const decimal = (value: number): string => String(Number(value.toFixed(6)));

/**
 * An ffmpeg expression that gives a value for each frame, as a balanced tree of straight lines. Curves are worked out
 * here, so the picture, the text and the sound share one idea of easing.
 */
export function expressionFor(values: readonly number[], frame: string, tolerance: number): string {
  const between = (first: number, last: number): string => {
    const start = values[first] ?? 0;
    const slope = ((values[last] ?? 0) - start) / (last - first || 1);
    const onLine = (value: number, step: number) => Math.abs(start + slope * step - value) <= tolerance;
    if (values.slice(first, last + 1).every(onLine)) return `${decimal(start)}+(${frame}-${first})*(${decimal(slope)})`;
    const middle = (first + last + 1) >> 1;
    return `if(lt(${frame},${middle}),${between(first, middle - 1)},${between(middle, last)})`;
  };
  return between(0, values.length - 1);
}
