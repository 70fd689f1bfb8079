import type { Ticks } from '../time.ts';
import type { MediaItem } from '../timeline/timeline.ts';
import { clamp, expressionFor, valueAt } from './curves.ts';
import { even, pixelFormat } from './graph.ts';
import type { Size } from './input.ts';

export interface Rect extends Size {
  x: number;
  y: number;
}

/** Where an item is in one frame, in canvas pixels. */
export interface Pose {
  /** Where the whole source would lie. */
  picture: Rect;
  /** The part of that inside the item's own frame, which `cover` crops to the canvas's shape. */
  framed: Rect;
}

const MOST_SCALE = 100;

function overlap(a: Rect, b: Rect): Rect {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [right, bottom] = [Math.min(a.x + a.width, b.x + b.width), Math.min(a.y + a.height, b.y + b.height)];
  return { x, y, width: Math.max(0, right - x), height: Math.max(0, bottom - y) };
}

export function poseAt(item: MediaItem, at: Ticks, source: Size, canvas: Size): Pose {
  const scale = clamp(valueAt(item, 'scale', at), 0.001, MOST_SCALE);
  const fit = (item.fit === 'cover' ? Math.max : Math.min)(canvas.width / source.width, canvas.height / source.height);
  const along = (side: keyof Size, offset: 'x' | 'y', focus: 'focusX' | 'focusY') => {
    // A source one pixel off the canvas's shape fills it, with no sliver of black.
    const length = scale * (Math.abs(source[side] * fit - canvas[side]) < 2 ? canvas[side] : source[side] * fit);
    const centre = canvas[side] * (0.5 + valueAt(item, offset, at));
    const slack = Math.max(0, length - canvas[side] * Math.min(1, scale)) / 2;
    const start = centre - length / 2 + clamp((0.5 - valueAt(item, focus, at)) * length, -slack, slack);
    return { start, length, frameStart: centre - (canvas[side] * scale) / 2 };
  };
  const [across, down] = [along('width', 'x', 'focusX'), along('height', 'y', 'focusY')];
  const picture = { x: across.start, y: down.start, width: across.length, height: down.length };
  const frame = {
    x: across.frameStart,
    y: down.frameStart,
    width: canvas.width * scale,
    height: canvas.height * scale,
  };
  return { picture, framed: overlap(picture, frame) };
}

const whole = ({ width, height }: Size): Rect => ({ x: 0, y: 0, width, height });
export const visibleIn = (pose: Pose, canvas: Size): Rect => overlap(pose.framed, whole(canvas));

export function fills(pose: Pose, canvas: Size): boolean {
  const { width, height } = visibleIn(pose, canvas);
  return width > canvas.width - 0.5 && height > canvas.height - 0.5;
}

/** The pixels of a source that land on a part of the canvas. */
export function inSource({ picture }: Pose, part: Rect, source: Size): Rect {
  const [across, down] = [source.width / picture.width, source.height / picture.height];
  return {
    x: (part.x - picture.x) * across,
    y: (part.y - picture.y) * down,
    width: part.width * across,
    height: part.height * down,
  };
}

/** The smallest rectangle of whole chroma samples around some others, inside a source. */
function around(rects: Rect[], source: Size): Rect {
  const range = (start: 'x' | 'y', side: keyof Size) => {
    const low = clamp(2 * Math.floor(Math.min(...rects.map((rect) => rect[start])) / 2 + 0.01), 0, source[side] - 2);
    const high = 2 * Math.ceil(Math.max(...rects.map((rect) => rect[start] + rect[side])) / 2 - 0.01);
    return [low, clamp(high, low + 2, source[side]) - low] as const;
  };
  const [[x, width], [y, height]] = [range('x', 'width'), range('y', 'height')];
  return { x, y, width, height };
}

const crop = ({ x, y, width, height }: Rect) => `crop=${width}:${height}:${x}:${y}:exact=1`;
const resize = ({ width, height }: Size) => [`scale=${width}:${height}`, 'setsar=1'];
const padTo = ({ width, height }: Size, x: number, y: number) => `pad=${width}:${height}:${x}:${y}:black@0`;

/** Filters that put a source on the canvas. A still runs `once` on its one frame, and only `each` on every frame. */
export interface Placing {
  once: string[];
  each: string[];
}

/** Crop, scale and pad. Undefined when nothing of the item is on the canvas. */
function placeFixed(pose: Pose, source: Size, canvas: Size, alpha: boolean): Placing | undefined {
  const visible = visibleIn(pose, canvas);
  const [x, y] = [even(visible.x), even(visible.y)];
  const size = { width: even(visible.x + visible.width) - x, height: even(visible.y + visible.height) - y };
  if (size.width <= 0 || size.height <= 0) return undefined;
  const part = inSource(pose, visible, source);
  const [width, height] = [
    clamp(Math.round(part.width), 2, source.width),
    clamp(Math.round(part.height), 2, source.height),
  ];
  const from = {
    x: clamp(Math.round(part.x), 0, source.width - width),
    y: clamp(Math.round(part.y), 0, source.height - height),
  };
  const once = [crop({ ...from, width, height }), ...resize(size), pixelFormat(alpha), padTo(canvas, x, y)];
  return { once, each: [] };
}

/** A window that slides over a picture of constant size, as when reframing. It costs no more than a fixed crop. */
function placePanning(windows: Rect[], source: Size, canvas: Size, alpha: boolean): Placing {
  const region = around(windows, source);
  const zoom = canvas.width / (windows[0]?.width ?? canvas.width);
  const size = {
    width: Math.max(canvas.width, even(region.width * zoom)),
    height: Math.max(canvas.height, even(region.height * zoom)),
  };
  const path = (axis: 'x' | 'y') =>
    expressionFor(
      windows.map((window) => (window[axis] - region[axis]) * zoom),
      'n',
      0.1,
    );
  return {
    once: [crop(region), ...resize(size), pixelFormat(alpha)],
    each: [`crop=${canvas.width}:${canvas.height}:'${path('x')}':'${path('y')}':exact=1`],
  };
}

/** Stretches a window of each frame over the whole of it, to a fraction of a pixel, so that a slow zoom does not shake. */
function warp(windows: Rect[]): string {
  const path = (edge: (window: Rect) => number) => `'${expressionFor(windows.map(edge), '(in-1)', 0.03)}'`;
  const [left, right] = [path(({ x }) => x), path(({ x, width }) => x + width)];
  const [top, bottom] = [path(({ y }) => y), path(({ y, height }) => y + height)];
  return `perspective=${[left, top, right, top, left, bottom, right, bottom].join(':')}:eval=frame`;
}

/** Any movement. Where the item leaves the canvas bare, the warp reads from a clear border put around it. */
function placeMoving(poses: Pose[], source: Size, canvas: Size, alpha: boolean): Placing {
  const filling = poses.every((pose) => fills(pose, canvas));
  const windows = poses.map((pose) => inSource(pose, whole(canvas), source));
  const region = around(filling ? windows : poses.map((pose) => inSource(pose, pose.framed, source)), source);
  const closest = Math.min(...windows.map(({ width }) => width));
  // A deep zoom is worked at a larger size, or its end would be a blow-up of its start.
  const detail = Math.min(region.width / closest, region.width / canvas.width, 2);
  const work = detail > 1.3 ? { width: even(canvas.width * detail), height: even(canvas.height * detail) } : canvas;

  const border = filling ? 0 : 4;
  const fitted = (side: keyof Size) => clamp(even((region[side] * work.width) / closest), 2, work[side] - 2 * border);
  const inner = filling ? work : { width: fitted('width'), height: fitted('height') };
  const [across, down] = [inner.width / region.width, inner.height / region.height];
  const moved = windows.map(({ x, y, width, height }) => ({
    x: border + (x - region.x) * across,
    y: border + (y - region.y) * down,
    width: width * across,
    height: height * down,
  }));
  return {
    once: [crop(region), ...resize(inner), pixelFormat(alpha), padTo(work, border, border)],
    each: [warp(moved), ...(work === canvas ? [] : resize(canvas))],
  };
}

/** The cheapest filters that give each frame its pose. Without `alpha`, what the item leaves bare is black. */
export function place(poses: Pose[], source: Size, canvas: Size, alpha: boolean): Placing | undefined {
  const [first] = poses;
  if (!first) return undefined;
  const steady = (side: keyof Rect) =>
    poses.every(({ picture }) => Math.abs(picture[side] - first.picture[side]) < 0.01);
  const still = steady('x') && steady('y') && poses.every(({ framed }) => Math.abs(framed.x - first.framed.x) < 0.01);
  if (steady('width') && still) return placeFixed(first, source, canvas, alpha);
  const windows = poses.map((pose) => inSource(pose, whole(canvas), source));
  const region = around(windows, source);
  const enlarged = (region.width * region.height) / ((windows[0]?.width ?? 1) * (windows[0]?.height ?? 1));
  const pans = steady('width') && enlarged <= 4 && poses.every((pose) => fills(pose, canvas));
  return pans ? placePanning(windows, source, canvas, alpha) : placeMoving(poses, source, canvas, alpha);
}
