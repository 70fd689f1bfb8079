import type { Range } from '../../time.ts';
import type { Item, Keyframe, Property } from '../../timeline/timeline.ts';

/** The value that an item holds between its entrance and its exit. */
export function restingValue(item: Item, property: Property): number {
  const curve = item.keyframes?.[property];
  if (!curve) return property === 'x' || property === 'y' ? 0 : 1;
  if (property === 'opacity' || property === 'gain')
    return curve.reduce((most, { value }) => Math.max(most, value), 0) || 1;
  const offCentre = ({ at }: Keyframe) => Math.abs(at - item.duration / 2);
  return curve.reduce((best, keyframe) => (offCentre(keyframe) < offCentre(best) ? keyframe : best)).value;
}

/** Lays keyframes over a curve. They replace the ones in their span, and for an entrance or exit all beyond it too. */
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
