import { refuse } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import type { Asset } from '../projects/asset.ts';
import { frameLength, framesPerSecond, nearestFrameRate, snap, type Ticks, toTicks } from '../time.ts';
import { quoted } from '../words.ts';
import { applyCommands, type Command } from './commands.ts';
import {
  endOf,
  type Item,
  itemsOf,
  MAIN_TRACK,
  type MediaItem,
  type Timeline,
  trackEnd,
  trackKindFor,
} from './timeline.ts';

const STILL_SECONDS = 5;

/** The whole of an asset as an item, in whole frames of the timeline. */
export function itemFor(asset: Asset, timeline: Timeline, id: string, start: Ticks): MediaItem {
  const { kind, name } = asset;
  if (kind === 'transcript' || kind === 'font' || kind === 'script')
    refuse(`${quoted(name)} is a ${kind}, not a clip.`);
  const length = snap(kind === 'image' ? toTicks(STILL_SECONDS) : asset.duration, timeline.fps);
  return {
    id,
    kind,
    name,
    asset: asset.id,
    start,
    duration: Math.max(length, frameLength(timeline.fps)),
    sourceStart: 0,
  };
}

/** Lays items on the lowest track, other than the main one, with room for them all; or else on a new track. */
export function addOnFreeTrack(
  timeline: Timeline,
  items: [Item, ...Item[]],
  newTrack: { id: string; name: string },
): Command[] {
  const kind = trackKindFor(items[0]);
  const [start, end] = [items[0].start, endOf(items.at(-1) ?? items[0])];
  const free = timeline.tracks.find(
    (track) =>
      track.kind === kind &&
      track.id !== MAIN_TRACK &&
      track.items.every((each) => endOf(each) <= start || each.start >= end),
  );
  if (free) return [{ type: 'addItems', track: free.id, items }];
  return [
    { type: 'addTrack', track: { ...newTrack, kind } },
    { type: 'addItems', track: newTrack.id, items },
  ];
}

/** A project with no picture yet takes its canvas and frame rate from its first video. */
export function adoptFormat(timeline: Timeline, asset: Asset): Command[] {
  const { picture } = asset;
  if (asset.kind !== 'video' || !picture || itemsOf(timeline).some(({ kind }) => kind !== 'audio')) return [];
  const shrink = Math.min(1, LIMITS.canvasPixels / Math.max(picture.width, picture.height));
  const even = (pixels: number) => Math.max(16, 2 * Math.floor((pixels * shrink) / 2));
  const fps = nearestFrameRate(framesPerSecond(picture.fps ?? timeline.fps));
  return [
    { type: 'setCanvas', width: even(picture.width), height: even(picture.height) },
    { type: 'setFrameRate', fps },
  ];
}

/** Pictures go after the last clip of the main track, and sound after the last on the first audio track. */
export function appendAll(timeline: Timeline, assets: Asset[], newId: (prefix: string) => string): Command[] {
  const firstVideo = assets.find(({ kind }) => kind === 'video');
  const format = firstVideo ? adoptFormat(timeline, firstVideo) : [];
  const formatted = applyCommands(timeline, format);

  const appendTo = (kind: 'video' | 'audio'): Command[] => {
    const track = formatted.tracks.find((each) => each.kind === kind);
    let end = track ? trackEnd(track) : 0;
    const [first, ...rest] = assets
      .filter((asset) => (asset.kind === 'audio') === (kind === 'audio'))
      .map((asset) => {
        const item = itemFor(asset, formatted, newId('item'), end);
        end = endOf(item);
        return item;
      });
    if (!first) return [];
    if (!track) return addOnFreeTrack(formatted, [first, ...rest], { id: newId('track'), name: 'Audio' });
    return [{ type: 'addItems', track: track.id, items: [first, ...rest] }];
  };
  return [...format, ...appendTo('video'), ...appendTo('audio')];
}

export const append = (timeline: Timeline, asset: Asset, newId: (prefix: string) => string): Command[] =>
  appendAll(timeline, [asset], newId);
