import type { Asset } from '../../domain/projects/asset.ts';
import { snap, toTicks } from '../../domain/time.ts';
import {
  EMPTY_TIMELINE,
  type Item,
  type Keyframe,
  MAIN_TRACK,
  type MediaItem,
  type TextItem,
  type TextStyle,
  type Timeline,
  trackKindFor,
} from '../../domain/timeline/timeline.ts';

let made = 0;

/** An item that shows an asset, with times in seconds. `from` is where it starts in its source. */
export function clip(
  asset: Asset,
  start: number,
  seconds: number,
  more: Partial<MediaItem> & { from?: number } = {},
): MediaItem {
  const { from = 0, ...rest } = more;
  const times = { start: toTicks(start), duration: toTicks(seconds), sourceStart: toTicks(from) };
  return {
    id: `item-${made++}`,
    name: asset.name,
    kind: asset.kind as MediaItem['kind'],
    asset: asset.id,
    ...times,
    ...rest,
  };
}

export function words(
  text: string,
  start: number,
  seconds: number,
  style: Partial<TextStyle> = {},
  more: Partial<TextItem> = {},
): TextItem {
  const times = { start: toTicks(start), duration: toTicks(seconds) };
  return {
    id: `item-${made++}`,
    name: 'Text',
    kind: 'text',
    text,
    style: { role: 'title', position: 'centre', ...style },
    ...times,
    ...more,
  };
}

/** Keyframes from pairs of seconds and values. */
export const curve = (points: [number, number][], easing?: Keyframe['easing']): Keyframe[] =>
  points.map(([seconds, value]) => ({ at: toTicks(seconds), value, ...(easing && { easing }) }));

/** One track for each list of items, bottom first, at 320x180 and 30 fps unless told otherwise. */
export function timelineOf(tracks: Item[][], canvas: Partial<Timeline> = {}): Timeline {
  const base = { ...EMPTY_TIMELINE, width: 320, height: 180, ...canvas };
  const onFrames = (item: Item): Item => {
    const start = snap(item.start, base.fps);
    return { ...item, start, duration: snap(item.start + item.duration, base.fps) - start };
  };
  return {
    ...base,
    tracks: tracks.map((items, index) => ({
      id: index === 0 ? MAIN_TRACK : `track-${index}`,
      name: `Track ${index + 1}`,
      kind: items[0] ? trackKindFor(items[0]) : 'video',
      items: items.map(onFrames),
    })),
  };
}
