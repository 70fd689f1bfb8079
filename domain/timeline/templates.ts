import type { Ticks } from '../time.ts';
import type { Item } from './timeline.ts';

/** An item at another duration. A template's animations are timed anew, so that one which leaves at its end still does. */
export function withDuration<Kind extends Item>(item: Kind, duration: Ticks): Kind {
  if (item.kind !== 'template') return { ...item, duration };
  const gained = Math.round((duration - item.duration) * (item.speed ?? 1));
  return { ...item, duration, length: Math.max(1, item.length + gained) };
}

/** The words that an item shows. */
export function textsOf(item: Item): string[] {
  if (item.kind === 'template') return Object.values(item.values);
  return item.kind === 'text' ? [item.text] : [];
}
