import { sum } from 'd3-array';
import { hashOf } from '../hash.ts';
import { framesPerSecond, TICKS_PER_SECOND, toFrames, toTicks } from '../time.ts';
import { assetIdsOf, durationOf, type Item, isMedia, type MediaItem, type Timeline } from '../timeline/timeline.ts';
import { type Frames, framesOf, indexesIn, itemBefore, sourceTimeAt, transitionFrames } from './frames.ts';
import type { RenderInput } from './input.ts';

/**
 * A long clip is split at multiples of `seconds` in source time, so that moving the clip does not move the splits, and
 * into no piece shorter than `least`. The pieces of a picture at rest are alike, so one of them is encoded for all.
 */
const GRIDS = { moving: { seconds: 10, least: 4 }, resting: { seconds: 5, least: 1 } };
/** No cell gives more than this unless it is shown again, as in a loop. */
const MAX_CELL_SECONDS = GRIDS.moving.seconds + 2 * GRIDS.moving.least;
/** A run of clips this long is worth an ffmpeg process of its own. */
const TARGET_SECONDS = 5;
/** Decoding this much footage to throw it away costs less than opening the file again and seeking. */
export const MAX_SKIPPED = toTicks(6);
/** Each open source holds a decoder and its frames, so memory is bounded by their pixels. */
const MAX_SOURCE_PIXELS = 4 * 1920 * 1080;
const MAX_SOURCES = 8;
const MAX_SPANS = 24;

interface Span extends Frames {
  /** The source and its grid cell. Neighbouring spans with the same cell go in one segment. */
  cell: string;
  /** Pseudo-random, from 0 to 1, seeded by what the span shows. */
  random: number;
}

export const videoTracks = ({ tracks }: Timeline): MediaItem[][] =>
  tracks.filter((track) => track.kind === 'video').map((track) => track.items as MediaItem[]);

/** Whether a range shows only stills at rest, with at most a title, for long enough to have two pieces alike. */
function repeatsItself({ tracks, fps }: Timeline, frames: Frames): boolean {
  if (frames.to - frames.from <= 2 * GRIDS.resting.seconds * framesPerSecond(fps)) return false;
  return tracks.every(({ kind, items }) => {
    const shown = indexesIn(items, frames, fps).map((index) => items[index] as Item);
    if (kind === 'text') return shown.length <= 1;
    return kind === 'audio' || shown.every((item) => item.kind === 'image' && !item.keyframes);
  });
}

/** Splits the timeline at every clip's edges, and long clips on the grid. */
function spansOf(timeline: Timeline): Span[] {
  const { fps } = timeline;
  const tracks = videoTracks(timeline);
  const itemEdges = tracks.flat().flatMap((item) => Object.values(framesOf(item, fps)));
  const edges = [...new Set([0, toFrames(durationOf(timeline), fps), ...itemEdges])].sort((a, b) => a - b);

  return edges.slice(1).flatMap((to, index) => {
    const from = edges[index] ?? 0;
    const [lead] = tracks.flatMap((items) => indexesIn(items, { from, to }, fps).map((at) => items[at]));
    const { seconds, least } = GRIDS[repeatsItself(timeline, { from, to }) ? 'resting' : 'moving'];
    const [grid, minFrames] = [Math.round(seconds * framesPerSecond(fps)), least * framesPerSecond(fps)];
    const sourceFrame = lead ? toFrames(sourceTimeAt(lead, from, fps) / (lead.speed ?? 1), fps) : 0;
    const starts = [from];
    for (let frame = from + grid - (sourceFrame % grid); frame < to - minFrames; frame += grid) {
      if (frame >= from + minFrames) starts.push(frame);
    }
    return starts.map((start, at) => {
      const end = starts[at + 1] ?? to;
      const cell = Math.floor((sourceFrame + (start + end) / 2 - from) / grid);
      const random = Number.parseInt(hashOf([lead?.name, lead?.sourceStart, cell]).slice(0, 4), 16) / 2 ** 16;
      return { from: start, to: end, cell: `${lead?.asset}:${cell}`, random };
    });
  });
}

/** Whether the decoder of the item before can simply read on to this one. */
function sharesDecoder(item: MediaItem, before: MediaItem | undefined): boolean {
  if (item.kind === 'image' || item.transition || before?.asset !== item.asset || before.speed !== item.speed)
    return false;
  const skipped = item.sourceStart - before.sourceStart - before.duration * (before.speed ?? 1);
  return skipped > -TICKS_PER_SECOND / 1000 && skipped <= MAX_SKIPPED;
}

/**
 * Splits a timeline into segments, which are encoded and cached separately. The boundaries depend on content and not on
 * timeline position, so an edit that shifts later clips leaves their cached segments valid.
 */
export function segmentsOf({ timeline, assets }: Pick<RenderInput, 'timeline' | 'assets'>): Frames[] {
  const { fps } = timeline;
  const tracks = videoTracks(timeline);
  const targetFrames = TARGET_SECONDS * framesPerSecond(fps);
  const weightOf = (item: MediaItem) => {
    const { width = 0, height = 0 } = assets.get(item.asset)?.picture ?? {};
    return Math.max(1 / MAX_SOURCES, (width * height) / MAX_SOURCE_PIXELS) * (item.transition ? 2 : 1);
  };

  const segments: (Frames & { spans: number; weight: number })[] = [];
  // The latest consecutive spans of one cell, merged.
  let run: Span | undefined;
  for (const span of spansOf(timeline)) {
    const shown = tracks.flatMap((items) =>
      indexesIn(items, span, fps).map((index) => ({ item: items[index] as MediaItem, before: items[index - 1] })),
    );
    const weigh = (some: typeof shown) => sum(some, ({ item }) => weightOf(item));
    const opened = shown.filter(
      ({ item, before }) => framesOf(item, fps).from === span.from && !sharesDecoder(item, before),
    );
    const midTransition = shown.some(({ item }) => {
      const { from, to } = transitionFrames(item, fps);
      return from < span.from && span.from < to;
    });

    const last = segments.at(-1);
    const hasRoom = last && last.spans < MAX_SPANS && last.weight + weigh(opened) <= 1;
    // Short clips share a segment. A hash picks the boundary: with a count, one edit would move every later boundary.
    const goesOn = run?.cell === span.cell && span.to - run.from <= MAX_CELL_SECONDS * framesPerSecond(fps);
    const belongs = run && (goesOn || run.to - run.from < run.random * targetFrames);
    run = run && goesOn ? { ...span, from: run.from } : span;
    if (last && (midTransition || (hasRoom && belongs))) {
      Object.assign(last, { to: span.to, spans: last.spans + 1, weight: last.weight + weigh(opened) });
    } else segments.push({ from: span.from, to: span.to, spans: 1, weight: weigh(shown) });
  }
  return segments.map(({ from, to }) => ({ from, to }));
}

/** The ids of the assets that a segment's pictures are made from. */
export function assetsIn(timeline: Timeline, segment: Frames): string[] {
  const tracks = timeline.tracks
    .filter(({ kind }) => kind !== 'audio')
    .map((track) => {
      const items = indexesIn(track.items, segment, timeline.fps).flatMap((index) => {
        const item = track.items[index] as Item;
        const mixes = isMedia(item) && transitionFrames(item, timeline.fps).to > segment.from && item.transition;
        return [item, (mixes && itemBefore(track.items, index)) || item];
      });
      return { ...track, items };
    });
  return assetIdsOf({ ...timeline, tracks });
}
