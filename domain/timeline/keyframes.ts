import { firstIndex } from '../lists.ts';
import type { Ticks } from '../time.ts';
import type { Item, Keyframe, Property } from './timeline.ts';

const DEFAULTS: Record<Property, number> = { opacity: 1, scale: 1, x: 0, y: 0, focusX: 0.5, focusY: 0.5, gain: 1 };

const EASINGS: Record<NonNullable<Keyframe['easing']>, (progress: number) => number> = {
  linear: (progress) => progress,
  in: (progress) => progress ** 2,
  out: (progress) => 1 - (1 - progress) ** 2,
  inOut: (progress) => progress ** 2 * (3 - 2 * progress),
  hold: () => 0,
};

/** A property's value at a time counted from its item's start. */
export function valueAt(item: Item, property: Property, at: Ticks): number {
  const curve = item.keyframes?.[property];
  if (!curve) return DEFAULTS[property];
  const next = firstIndex(curve, (keyframe) => keyframe.at > at);
  const [from, to] = [curve[next - 1], curve[next]];
  if (!from || !to) return (from ?? to)?.value ?? DEFAULTS[property];
  return from.value + (to.value - from.value) * EASINGS[from.easing ?? 'linear']((at - from.at) / (to.at - from.at));
}

export function mapKeyframes<Kind extends Item>(item: Kind, map: (curve: Keyframe[]) => Keyframe[]): Kind {
  if (!item.keyframes) return item;
  const curves = Object.entries(item.keyframes).map(([name, curve]) => [name, map(curve)]);
  return { ...item, keyframes: Object.fromEntries(curves) };
}
