import { hashOf } from '../hash.ts';
import { framesPerSecond, TICKS_PER_SECOND, toFrames, toTicks } from '../time.ts';
import { assetIdsOf, durationOf, type Item, isMedia, type MediaItem, type Timeline } from '../timeline/timeline.ts';
import type { Frames } from './curves.ts';
import { framesOf, indexesIn, itemBefore, type RenderInput, sourceTimeAt, transitionFrames } from './input.ts';

/** A long clip is divided where its source's clock passes a multiple of this, wherever it lies on the timeline. */
const GRID_SECONDS = 10;
/** The grid leaves no piece of a clip shorter than this. */
const LEAST_SECONDS = 4;
/** Footage this long is worth a process of its own. */
const WORTHWHILE_SECONDS = 5;
/** Decoding this much footage to throw it away costs less than opening the file again and seeking. */
export const MOST_SKIPPED = toTicks(6);
/** Each open source holds a decoder and its frames, so memory is bounded by their pixels. */
const MOST_SOURCE_PIXELS = 4 * 1920 * 1080;
const MOST_SOURCES = 8;
const MOST_SPANS = 24;

interface Span extends Frames {
  /** Neighbours in one cell of one source belong together. */
  cell: string;
  /** From 0 to 1, fixed by what the span shows. */
  lot: number;
}

export const videoLanes = ({ tracks }: Timeline): MediaItem[][] =>
  tracks.filter((track) => track.kind === 'video').map((track) => track.items as MediaItem[]);

/** Stretches in which no clip starts or ends, none much longer than the grid. */
function spansOf(timeline: Timeline): Span[] {
  const { fps } = timeline;
  const lanes = videoLanes(timeline);
  const itemEdges = lanes.flat().flatMap((item) => Object.values(framesOf(item, fps)));
  const edges = [...new Set([0, toFrames(durationOf(timeline), fps), ...itemEdges])].sort((a, b) => a - b);
  const grid = Math.round(GRID_SECONDS * framesPerSecond(fps));
  const least = LEAST_SECONDS * framesPerSecond(fps);

  return edges.slice(1).flatMap((to, index) => {
    const from = edges[index] ?? 0;
    const [lead] = lanes.flatMap((items) => indexesIn(items, { from, to }, fps).map((at) => items[at]));
    const clock = lead ? toFrames(sourceTimeAt(lead, from, fps) / (lead.speed ?? 1), fps) : 0;
    const starts = [from];
    for (let frame = from + grid - (clock % grid); frame < to - least; frame += grid) {
      if (frame >= from + least) starts.push(frame);
    }
    return starts.map((start, at) => {
      const end = starts[at + 1] ?? to;
      const cell = Math.floor((clock + (start + end) / 2 - from) / grid);
      const lot = Number.parseInt(hashOf([lead?.name, lead?.sourceStart, cell]).slice(0, 4), 16) / 2 ** 16;
      return { from: start, to: end, cell: `${lead?.asset}:${cell}`, lot };
    });
  });
}

/** Whether an item can be had by reading on from where another stopped. */
function followsOn(item: MediaItem, before: MediaItem | undefined): boolean {
  if (item.kind === 'image' || item.transition || before?.asset !== item.asset || before.speed !== item.speed)
    return false;
  const skipped = item.sourceStart - before.sourceStart - before.duration * (before.speed ?? 1);
  return skipped > -TICKS_PER_SECOND / 1000 && skipped <= MOST_SKIPPED;
}

/**
 * Divides a timeline into the runs of frames that are encoded and cached apart. The divisions follow the content and
 * not the timeline's clock, so an edit that shifts everything after it leaves those segments as they were.
 */
export function segmentsOf({ timeline, assets }: Pick<RenderInput, 'timeline' | 'assets'>): Frames[] {
  const { fps } = timeline;
  const lanes = videoLanes(timeline);
  const worthwhile = WORTHWHILE_SECONDS * framesPerSecond(fps);
  const weightOf = (item: MediaItem) => {
    const { width = 0, height = 0 } = assets.get(item.asset)?.picture ?? {};
    return Math.max(1 / MOST_SOURCES, (width * height) / MOST_SOURCE_PIXELS) * (item.transition ? 2 : 1);
  };

  const segments: (Frames & { spans: number; weight: number })[] = [];
  // The spans just passed that were all in one cell.
  let run: Span | undefined;
  for (const span of spansOf(timeline)) {
    const shown = lanes.flatMap((items) =>
      indexesIn(items, span, fps).map((index) => ({ item: items[index] as MediaItem, before: items[index - 1] })),
    );
    const weigh = (some: typeof shown) => some.reduce((sum, { item }) => sum + weightOf(item), 0);
    const opened = shown.filter(
      ({ item, before }) => framesOf(item, fps).from === span.from && !followsOn(item, before),
    );
    const midTransition = shown.some(({ item }) => {
      const { from, to } = transitionFrames(item, fps);
      return from < span.from && span.from < to;
    });

    const last = segments.at(-1);
    const hasRoom = last && last.spans < MOST_SPANS && last.weight + weigh(opened) <= 1;
    // Short clips share a segment. Where they part is drawn by lot: counting them off would let one edit shift all the rest.
    const belongs = run && (run.cell === span.cell || run.to - run.from < run.lot * worthwhile);
    run = run?.cell === span.cell ? { ...span, from: run.from } : span;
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
