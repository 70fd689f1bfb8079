import type { Asset } from '../projects/asset.ts';
import { frameLength, type Ticks } from '../time.ts';
import type { MediaItem, Transition } from '../timeline/timeline.ts';
import { clamp, decimal, expressionFor, type Frames, runsOfEqual, valueAt } from './curves.ts';
import { fills, inSource, type Pose, place, poseAt, type Rect, visibleIn } from './geometry.ts';
import { evenly, type Graph, pixelFormat, rateOf, renumber, TAG_BT709 } from './graph.ts';
import { assetOf, framesOf, indexesIn, itemBefore, type RenderInput, sourceTimeAt, transitionFrames } from './input.ts';
import { pictureOf, type Readers, workingSize } from './readers.ts';

/** Some frames in which an item is on the canvas, for the output checks. */
export interface Showing extends Frames {
  item: MediaItem;
  asset: Asset;
  sourceTime: Ticks;
  /** The most of the canvas that it takes. */
  share: number;
  /** The part of the source on show, in widths and heights, when that stays put and is shown unaltered. */
  plain?: Rect;
}

export interface Lane {
  stage: RenderInput;
  graph: Graph;
  readers: Readers;
  /** Whether other tracks lie under this one. The lowest is drawn straight onto black. */
  clear: boolean;
  showings: Showing[];
}

const XFADES: Record<Transition['kind'], string> = {
  dissolve: 'fade',
  black: 'fadeblack',
  white: 'fadewhite',
  wipe: 'wiperight',
  slide: 'slideleft',
};

/** A pause in a movement that is shorter than this is not worth filters of its own. */
const LEAST_HELD_FRAMES = 12;

function blank({ stage: { timeline }, graph, clear }: Lane, frames: number): string {
  const source = `color=black@0:s=${timeline.width}x${timeline.height}:r=${rateOf(timeline.fps)}`;
  return graph.pipe([], [source, pixelFormat(clear), TAG_BT709, `trim=end_frame=${frames}`, ...renumber(timeline.fps)]);
}

function gradesOf(item: MediaItem): string[] {
  return (item.effects ?? []).flatMap((effect) => {
    if (effect.type !== 'grade') return [];
    const luma = `(val-126)*${decimal(effect.contrast)}+${decimal(126 + effect.brightness * 219)}`;
    const chroma = (shift: number) => `'clip((val-128)*${decimal(effect.saturation)}+${decimal(128 + shift)},16,240)'`;
    return `lutyuv=y='clip(${luma},16,235)':u=${chroma(-24 * effect.warmth)}:v=${chroma(18 * effect.warmth)}`;
  });
}

/** Multiplies the alpha plane by a mask that is worked out on four pixels, then enlarged. */
function faded({ stage: { timeline }, graph }: Lane, stream: string, opacities: number[]): string {
  const level = expressionFor(
    opacities.map((opacity) => opacity * 255 + 0.5),
    'N',
    0.4,
  );
  const mask = graph.pipe(
    [],
    [
      `color=s=2x2:r=${rateOf(timeline.fps)}`,
      `trim=end_frame=${opacities.length}`,
      'format=gray',
      `geq=lum='clip(${level},0,255)'`,
      `scale=${timeline.width}:${timeline.height}:flags=neighbor`,
      'setsar=1',
      ...renumber(timeline.fps),
    ],
  );
  const [colour, shape] = [graph.label(), graph.label()];
  graph.split(stream, [colour, shape]);
  const alpha = graph.pipe([graph.pipe([shape], ['alphaextract']), mask], ['blend=all_mode=multiply']);
  return graph.pipe([colour, alpha], ['alphamerge']);
}

function drawStretch(lane: Lane, item: MediaItem, frames: Frames, poses: Pose[], opacities: number[], widest: number) {
  const { stage: input, graph, readers } = lane;
  const { timeline } = input;
  const asset = assetOf(input, item);
  const size = workingSize(asset, widest);
  const translucent = opacities.some((opacity) => opacity < 1);
  const seeThrough = translucent || pictureOf(asset).alpha === true;
  const placing = opacities.some(Boolean) && place(poses, size, timeline, lane.clear || seeThrough);
  if (!placing) return { stream: blank(lane, poses.length) };

  const repeat = asset.kind === 'image' ? [`loop=${poses.length - 1}:1`, ...renumber(timeline.fps)] : [];
  const grades = gradesOf(item);
  let stream = graph.pipe(
    [readers.read(item, asset, frames, size)],
    [...grades, ...placing.once, ...repeat, ...placing.each],
  );
  if (translucent) stream = faded(lane, stream, opacities);
  if (seeThrough && !lane.clear)
    stream = graph.pipe([blank(lane, poses.length), stream], ['overlay', pixelFormat(false)]);

  const visible = poses.map((pose) => visibleIn(pose, timeline));
  const share = Math.max(...visible.map(({ width, height }) => width * height)) / (timeline.width * timeline.height);
  const unaltered = !seeThrough && grades.length === 0 && placing.each.length === 0;
  const plain =
    unaltered && poses[0] && visible[0] ? inSource(poses[0], visible[0], { width: 1, height: 1 }) : undefined;
  const sourceTime = sourceTimeAt(item, frames.from, timeline.fps);
  return { stream, showing: { ...frames, item, asset, sourceTime, share, plain } };
}

/** For each frame, the frame at which the hold that it is part of began, or -1 if its value is changing. */
const holdsIn = (values: unknown[]): number[] =>
  runsOfEqual(values).flatMap(({ from, to }) => Array(to - from).fill(to - from >= LEAST_HELD_FRAMES ? from : -1));

/** An item as canvas-sized streams, one after another, so that only the frames that move or fade pay for it. */
function draw(lane: Lane, item: MediaItem, { from, to }: Frames, mixed = false): string[] {
  const { timeline } = lane.stage;
  const source = pictureOf(assetOf(lane.stage, item));
  const times = Array.from({ length: to - from }, (_, step) => (from + step) * frameLength(timeline.fps) - item.start);
  const resting = item.keyframes ? undefined : poseAt(item, 0, source, timeline);
  const poses = times.map((at) => resting ?? poseAt(item, at, source, timeline));
  const opacities = times.map((at) => clamp(valueAt(item, 'opacity', at), 0, 1));
  // By the whole item, so that all its stretches can share a decoder.
  const largest = item.keyframes?.scale?.reduce((most, each) => (each.value > most.value ? each : most));
  const widest = poseAt(item, largest?.at ?? 0, source, timeline).picture.width;

  const filling = poses.every((pose) => fills(pose, timeline));
  const [placeHeld, opacityHeld] = [filling ? [] : holdsIn(poses), holdsIn(opacities)];
  return runsOfEqual(times.map((_, step) => `${placeHeld[step]} ${opacityHeld[step]}`)).map((run) => {
    const frames = { from: from + run.from, to: from + run.to };
    const [somePoses, someOpacities] = [poses.slice(run.from, run.to), opacities.slice(run.from, run.to)];
    const { stream, showing } = drawStretch(lane, item, frames, somePoses, someOpacities, widest);
    if (showing) lane.showings.push(mixed ? { ...showing, plain: undefined } : showing);
    return stream;
  });
}

function joined({ graph, stage: input }: Lane, streams: string[]): string {
  const concat = streams.length > 1 ? [`concat=n=${streams.length}`] : [];
  return graph.pipe(streams, [...concat, ...renumber(input.timeline.fps)]);
}

function drawTransition(lane: Lane, item: MediaItem, before: MediaItem | undefined, frames: Frames): string {
  const { graph, stage: input, clear } = lane;
  const { fps } = input.timeline;
  const length = frames.to - frames.from;
  const outgoing = before ? draw(lane, before, frames, true) : [blank(lane, length)];
  // Each side gets a spare frame, since xfade ends as soon as either input does.
  // Colour is weighted by alpha while they mix, or the clear parts would bleed black into it.
  const ready = (streams: string[]) =>
    graph.pipe(
      [joined(lane, streams)],
      [evenly(fps), 'tpad=stop=2:stop_mode=clone', clear ? 'format=yuva444p,premultiply=inplace=1' : 'format=yuv444p'],
    );
  const sides = [ready(outgoing), ready(draw(lane, item, frames, true))];
  const xfade = `xfade=${XFADES[item.transition?.kind ?? 'dissolve']}:duration=${decimal((length * fps.den) / fps.num)}`;
  return graph.pipe(sides, [
    xfade,
    `trim=end_frame=${length}`,
    ...(clear ? ['unpremultiply=inplace=1'] : []),
    pixelFormat(clear),
    ...renumber(fps),
  ]);
}

/** One video track over a segment, as one stream of exactly its frames. */
export function drawLane(lane: Lane, items: MediaItem[], segment: Frames): string {
  const { fps } = lane.stage.timeline;
  const streams: string[] = [];
  let drawn = segment.from;
  for (const index of indexesIn(items, segment, fps)) {
    const item = items[index] as MediaItem;
    const { from, to } = framesOf(item, fps);
    if (from > drawn) streams.push(blank(lane, from - drawn));
    drawn = Math.max(drawn, from);
    const transition = transitionFrames(item, fps);
    if (transition.to > drawn) {
      streams.push(drawTransition(lane, item, itemBefore(items, index), transition));
      drawn = transition.to;
    }
    const end = Math.min(to, segment.to);
    if (end > drawn) streams.push(...draw(lane, item, { from: drawn, to: end }));
    drawn = end;
  }
  if (drawn < segment.to) streams.push(blank(lane, segment.to - drawn));
  return joined(lane, streams);
}
