import { withoutUndefined } from '../lists.ts';
import type { Range, Ticks } from '../time.ts';
import { valueAt } from './keyframes.ts';
import { sourceAt } from './ranges.ts';
import type { MediaItem, Property } from './timeline.ts';

/** The frame that a picture shows at a time, as a still over a range. It keeps the look that it has at `lookAt`. */
export function freezeFrame(item: MediaItem, time: Ticks, { start, end }: Range, lookAt = time): MediaItem {
  const { transition: _transition, speed: _speed, volume: _volume, keyframes, ...look } = item;
  const held = (name: string) => [name, [{ at: 0, value: valueAt(item, name as Property, lookAt - item.start) }]];
  return withoutUndefined({
    ...look,
    kind: 'image',
    start,
    duration: end - start,
    muted: true,
    sourceStart: item.kind === 'video' ? sourceAt(item, time) : item.sourceStart,
    keyframes: keyframes && Object.fromEntries(Object.keys(keyframes).map(held)),
  });
}
