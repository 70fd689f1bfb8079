import { Refusal } from '../errors.ts';
import type { Asset } from '../projects/asset.ts';
import { type FrameRate, frameLength, type Ticks, toFrames } from '../time.ts';
import { firstIndex } from '../timeline/cut.ts';
import { endOf, type Item, type MediaItem, type Timeline } from '../timeline/timeline.ts';
import type { TextMatrix } from './ass.ts';
import type { Frames } from './curves.ts';
import type { Typeface } from './typefaces.ts';

/** Everything that decides what a render looks like. */
export interface RenderInput {
  timeline: Timeline;
  assets: ReadonlyMap<string, Asset>;
  /** The users' own fonts, by asset id. */
  fonts: ReadonlyMap<string, Typeface>;
  textMatrix: TextMatrix;
}

export interface Size {
  width: number;
  height: number;
}

export function assetOf({ assets }: Pick<RenderInput, 'assets'>, item: MediaItem): Asset {
  const asset = assets.get(item.asset);
  if (!asset?.file) throw new Refusal('not_found', `The media of "${item.name}" is not in the library.`);
  return asset;
}

export const framesOf = (item: Item, fps: FrameRate): Frames => ({
  from: toFrames(item.start, fps),
  to: toFrames(endOf(item), fps),
});

/** The indexes of the items of one track that show in some frames. */
export function indexesIn(items: readonly Item[], { from, to }: Frames, fps: FrameRate): number[] {
  const first = firstIndex(items, (item) => framesOf(item, fps).to > from);
  const end = firstIndex(items, (item) => framesOf(item, fps).from >= to);
  return Array.from({ length: end - first }, (_, offset) => first + offset);
}

/** Where in its source an item is at a frame of the timeline, which may lie past the item's end. */
export const sourceTimeAt = (item: MediaItem, frame: number, fps: FrameRate): Ticks =>
  item.sourceStart + Math.round((frame * frameLength(fps) - item.start) * (item.speed ?? 1));

/** The frames that an item's transition fills: none, if it has none. */
export function transitionFrames(item: MediaItem, fps: FrameRate): Frames {
  const { from, to } = framesOf(item, fps);
  return { from, to: Math.min(to, from + toFrames(item.transition?.duration ?? 0, fps)) };
}

/** The item that ends where this one starts, and so runs on under its transition. */
export function itemBefore<T extends Item>(items: readonly T[], index: number): T | undefined {
  const before = items[index - 1];
  return before && endOf(before) === items[index]?.start ? before : undefined;
}
