import { range } from 'd3-array';
import { clamp } from '../numbers.ts';
import type { Asset } from '../projects/asset.ts';
import { frameLength, type Ticks } from '../time.ts';
import { valueAt } from '../timeline/keyframes.ts';
import { effectOf, type MediaItem, type Transition } from '../timeline/timeline.ts';
import { hidingWhat, withBlurs } from './blur.ts';
import { type Decoders, pictureOf, workingSize } from './decoders.ts';
import type { Content } from './formats.ts';
import { type Frames, framesOf, indexesIn, itemBefore, runsOfEqual, sourceTimeAt, transitionFrames } from './frames.ts';
import {
  fillsCanvas,
  inSource,
  type Placement,
  placementAt,
  placementFilters,
  type Rect,
  visibleIn,
} from './geometry.ts';
import { constantRate, decimal, expressionFor, type Graph, pixelFormat, rateOf, renumber, TAG_BT709 } from './graph.ts';
import { contentOf, isGraphic } from './graphics.ts';
import { assetOf, type RenderInput } from './input.ts';

/** A range of frames in which an item is on the canvas. The output checks use these. */
export interface Appearance extends Frames {
  item: MediaItem;
  asset: Asset;
  sourceTime: Ticks;
  /** The largest fraction of the canvas that it covers. */
  coverage: number;
  content: Content;
  /** The visible part of the source, in fractions of its size. Set only if it is static, opaque and ungraded. */
  sourceRect?: Rect;
}

interface TrackContext {
  input: RenderInput;
  graph: Graph;
  decoders: Decoders;
  /** Whether other tracks lie under this one. The lowest is drawn straight onto black. */
  transparent: boolean;
  appearances: Appearance[];
}

const XFADES: Record<Transition['kind'], string> = {
  dissolve: 'fade',
  black: 'fadeblack',
  white: 'fadewhite',
  wipe: 'wiperight',
  slide: 'slideleft',
};

/** A shorter pause in an animation is not worth a filter chain of its own. */
const MIN_HELD_FRAMES = 12;

function blank({ input: { timeline }, graph, transparent }: TrackContext, frames: number): string {
  const source = `color=black@0:s=${timeline.width}x${timeline.height}:r=${rateOf(timeline.fps)}`;
  return graph.pipe(
    [],
    [source, pixelFormat(transparent), TAG_BT709, `trim=end_frame=${frames}`, ...renumber(timeline.fps)],
  );
}

function gradeFilters(item: MediaItem): string[] {
  return (item.effects ?? []).flatMap((effect) => {
    if (effect.type !== 'grade') return [];
    const luma = `(val-126)*${decimal(effect.contrast)}+${decimal(126 + effect.brightness * 219)}`;
    const chroma = (shift: number) => `'clip((val-128)*${decimal(effect.saturation)}+${decimal(128 + shift)},16,240)'`;
    return `lutyuv=y='clip(${luma},16,235)':u=${chroma(-24 * effect.warmth)}:v=${chroma(18 * effect.warmth)}`;
  });
}

/** Frames of one flat level each, from 0 to 1. geq is slow, so they are computed on a few pixels and scaled up. */
function maskOf({ input: { timeline }, graph }: TrackContext, shares: number[], format: 'gray' | 'yuv420p'): string {
  const levels = shares.map((share) => share * 255 + 0.5);
  const level = `'clip(${expressionFor(levels, 'N', 0.4)},0,255)'`;
  return graph.pipe(
    [],
    [
      `color=s=4x4:r=${rateOf(timeline.fps)}`,
      `trim=end_frame=${shares.length}`,
      `format=${format}`,
      // Tagged as the pictures are, or ffmpeg would convert its levels as if they were colours.
      ...(format === 'gray' ? [`geq=lum=${level}`] : [`geq=lum=${level}:cb=${level}:cr=${level}`, TAG_BT709]),
      `scale=${timeline.width}:${timeline.height}:flags=neighbor`,
      'setsar=1',
      ...renumber(timeline.fps),
    ],
  );
}

function applyOpacity(track: TrackContext, stream: string, opacities: number[]): string {
  const { graph } = track;
  const mask = maskOf(track, opacities, 'gray');
  const [colour, shape] = [graph.label(), graph.label()];
  graph.split(stream, [colour, shape]);
  const alpha = graph.pipe([graph.pipe([shape], ['alphaextract']), mask], ['blend=all_mode=multiply']);
  return graph.pipe([colour, alpha], ['alphamerge']);
}

/** Frames of an item that one filter chain draws, with the placement and opacity of each. */
type Part = Frames & { placements: Placement[]; opacities: number[] };

function drawPart(track: TrackContext, item: MediaItem, { placements, opacities, ...frames }: Part, widest: number) {
  const { input, graph, decoders } = track;
  const { timeline } = input;
  const asset = assetOf(input, item);
  const size = workingSize(asset, widest);
  const translucent = opacities.some((opacity) => opacity < 1);
  const hasAlpha = translucent || pictureOf(asset).alpha === true;
  const filters =
    opacities.some(Boolean) && placementFilters(placements, size, timeline, track.transparent || hasAlpha);
  if (!filters) return { stream: blank(track, placements.length) };

  const still = item.kind === 'image';
  const repeat = still ? [`loop=${placements.length - 1}:1`, ...renumber(timeline.fps)] : [];
  const grades = gradeFilters(item);
  const decoded = decoders.read(item, asset, still ? { from: frames.from, to: frames.from + 1 } : frames, size);
  let stream = graph.pipe(
    [withBlurs(graph, decoded, item, size)],
    [...grades, ...filters.once, ...repeat, ...filters.perFrame],
  );
  if (translucent) stream = applyOpacity(track, stream, opacities);
  if (hasAlpha && !track.transparent)
    stream = graph.pipe([blank(track, placements.length), stream], ['overlay', pixelFormat(false)]);

  const visible = placements.map((placement) => visibleIn(placement, timeline));
  const coverage = Math.max(...visible.map(({ width, height }) => width * height)) / (timeline.width * timeline.height);
  const unaltered =
    !hasAlpha &&
    !isGraphic(asset) &&
    item.kind === asset.kind &&
    grades.length === 0 &&
    !effectOf(item, 'blur') &&
    filters.perFrame.length === 0;
  const sourceRect =
    unaltered && placements[0] && visible[0] ? inSource(placements[0], visible[0], { width: 1, height: 1 }) : undefined;
  const sourceTime = sourceTimeAt(item, frames.from, timeline.fps);
  const steady = still && filters.perFrame.length === 0 && opacities.every((opacity) => opacity === opacities[0]);
  const content: Content = steady ? 'stills' : isGraphic(asset) ? contentOf(asset.graphic) : 'footage';
  return { stream, appearance: { ...frames, item, asset, sourceTime, coverage, content, sourceRect } };
}

/** Two stills that dissolve are as easy to encode as one, since each frame is a mean of its neighbours. */
function during({ kind }: Transition, appearance: Appearance): Appearance {
  const content = kind === 'dissolve' && appearance.content === 'stills' ? 'stills' : 'footage';
  return { ...appearance, content, sourceRect: undefined };
}

/** For each frame, the index at which its run of equal values began, or -1 while the value is changing. */
const holdsIn = (values: unknown[]): number[] =>
  runsOfEqual(values).flatMap(({ from, to }) => Array(to - from).fill(to - from >= MIN_HELD_FRAMES ? from : -1));

/** Draws an item as consecutive streams, so that only the frames which move or fade pay for the costly filters. */
function drawItem(track: TrackContext, item: MediaItem, { from, to }: Frames, transition?: Transition): string[] {
  const { timeline } = track.input;
  const source = pictureOf(assetOf(track.input, item));
  const times = Array.from({ length: to - from }, (_, step) => (from + step) * frameLength(timeline.fps) - item.start);
  const resting = item.keyframes ? undefined : placementAt(item, 0, source, timeline);
  const placements = times.map((at) => resting ?? placementAt(item, at, source, timeline));
  const opacities = times.map((at) => clamp(valueAt(item, 'opacity', at), 0, 1));
  // Sized for the item's largest scale, so that all its parts can share one decoder.
  const largest = item.keyframes?.scale?.reduce((most, each) => (each.value > most.value ? each : most));
  const zoomedFully = { ...item, keyframes: { ...item.keyframes, zoom: undefined } };
  const widest = placementAt(zoomedFully, largest?.at ?? 0, source, timeline).picture.width;

  const filling = placements.every((placement) => fillsCanvas(placement, timeline));
  const [placeHeld, opacityHeld] = [filling ? [] : holdsIn(placements), holdsIn(opacities)];
  return runsOfEqual(times.map((_, step) => `${placeHeld[step]} ${opacityHeld[step]}`)).map((run) => {
    const frames = { from: from + run.from, to: from + run.to };
    const values = { placements: placements.slice(run.from, run.to), opacities: opacities.slice(run.from, run.to) };
    const { stream, appearance } = drawPart(track, item, { ...frames, ...values }, widest);
    if (appearance) track.appearances.push(transition ? during(transition, appearance) : appearance);
    return stream;
  });
}

function concatenate({ graph, input }: TrackContext, streams: string[]): string {
  const concat = streams.length > 1 ? [`concat=n=${streams.length}`] : [];
  return graph.pipe(streams, [...concat, ...renumber(input.timeline.fps)]);
}

function drawTransition(track: TrackContext, item: MediaItem, before: MediaItem | undefined, frames: Frames): string {
  const { graph, input, transparent } = track;
  const { fps } = input.timeline;
  const length = frames.to - frames.from;
  const transition = item.transition as Transition;
  const outgoing = before ? drawItem(track, hidingWhat(item, before), frames, transition) : [blank(track, length)];
  // Each side gets a spare frame, since the mix ends as soon as either input does.
  const sides = [outgoing, drawItem(track, item, frames, transition)].map((streams) =>
    graph.pipe([concatenate(track, streams)], [constantRate(fps), 'tpad=stop=2:stop_mode=clone']),
  );
  const finish = [`trim=end_frame=${length}`, pixelFormat(transparent), ...renumber(fps)];
  // The commonest transition is spared xfade, which is slow and takes only full-size chroma.
  if (transition.kind === 'dissolve' && !transparent) {
    const shares = range(length + 2).map((frame) => frame / length);
    return graph.pipe([...sides, maskOf(track, shares, 'yuv420p')], ['maskedmerge', ...finish]);
  }
  // Colour is weighted by alpha while they mix, or the transparent parts would bleed black into it.
  const format = transparent ? 'format=yuva444p,premultiply=inplace=1' : 'format=yuv444p';
  const xfade = `xfade=${XFADES[transition.kind]}:duration=${decimal((length * fps.den) / fps.num)}`;
  const straight = transparent ? ['unpremultiply=inplace=1'] : [];
  return graph.pipe(
    sides.map((side) => graph.pipe([side], [format])),
    [xfade, ...straight, ...finish],
  );
}

/** One video track over a segment, as one stream of exactly its frames. */
export function drawTrack(track: TrackContext, items: MediaItem[], segment: Frames): string {
  const { fps } = track.input.timeline;
  const streams: string[] = [];
  let drawn = segment.from;
  for (const index of indexesIn(items, segment, fps)) {
    const item = items[index] as MediaItem;
    const { from, to } = framesOf(item, fps);
    if (from > drawn) streams.push(blank(track, from - drawn));
    drawn = Math.max(drawn, from);
    const transition = transitionFrames(item, fps);
    if (transition.to > drawn) {
      streams.push(drawTransition(track, item, itemBefore(items, index), transition));
      drawn = transition.to;
    }
    const end = Math.min(to, segment.to);
    if (end > drawn) streams.push(...drawItem(track, item, { from: drawn, to: end }));
    drawn = end;
  }
  if (drawn < segment.to) streams.push(blank(track, segment.to - drawn));
  return concatenate(track, streams);
}
