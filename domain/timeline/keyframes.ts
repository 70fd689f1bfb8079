import { firstIndex } from '../lists.ts';
import type { Range, Ticks } from '../time.ts';
import type { Item, Keyframe, Property } from './timeline.ts';

const DEFAULTS: Record<Property, number> = {
  opacity: 1,
  scale: 1,
  x: 0,
  y: 0,
  focusX: 0.5,
  focusY: 0.5,
  gain: 1,
  zoom: 1,
};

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

/** The value that an item holds between its entrance and its exit. */
export function restingValue(item: Item, property: Property): number {
  const curve = item.keyframes?.[property];
  if (!curve) return property === 'x' || property === 'y' ? 0 : 1;
  if (property === 'opacity' || property === 'gain')
    return curve.reduce((most, { value }) => Math.max(most, value), 0) || 1;
  const offCentre = ({ at }: Keyframe) => Math.abs(at - item.duration / 2);
  return curve.reduce((best, keyframe) => (offCentre(keyframe) < offCentre(best) ? keyframe : best)).value;
}

/** Writes keyframes into a curve. `in` keeps the old ones after them, `out` those before, and `all` none. */
export function animate<Kind extends Item>(
  item: Kind,
  property: Property,
  part: 'in' | 'out' | 'all',
  keyframes: Keyframe[],
): Kind {
  const laid = keyframes.map((keyframe) => ({ ...keyframe, at: Math.round(keyframe.at) }));
  const old = item.keyframes?.[property] ?? [];
  const before = part === 'out' ? old.filter(({ at }) => at < (laid[0]?.at ?? 0)) : [];
  const after = part === 'in' ? old.filter(({ at }) => at > (laid.at(-1)?.at ?? 0)) : [];
  return { ...item, keyframes: { ...item.keyframes, [property]: [...before, ...laid, ...after] } };
}

/** `over` is a range of the timeline, so one fade can run across several short clips. */
export const fadeIn = <Kind extends Item>(item: Kind, property: Property, over: Range): Kind =>
  animate(item, property, 'in', [
    { at: over.start - item.start, value: 0 },
    { at: over.end - item.start, value: restingValue(item, property) },
  ]);

export const fadeOut = <Kind extends Item>(item: Kind, property: Property, over: Range): Kind =>
  animate(item, property, 'out', [
    { at: over.start - item.start, value: restingValue(item, property) },
    { at: over.end - item.start, value: 0 },
  ]);
