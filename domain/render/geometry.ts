import { clamp, even } from '../numbers.ts';
import type { Ticks } from '../time.ts';
import { valueAt } from '../timeline/keyframes.ts';
import { effectOf, type MediaItem, zoomFactor } from '../timeline/timeline.ts';
import { expressionFor, pixelFormat } from './graph.ts';
import type { Size } from './input.ts';

export interface Rect extends Size {
  x: number;
  y: number;
}

/** Where an item is in one frame, in canvas pixels. */
export interface Placement {
  /** Where the whole source would lie. */
  picture: Rect;
  /** The part of that inside the item's own frame, which `cover` crops to the canvas's shape. */
  framed: Rect;
}

const MAX_SCALE = 100;

export function intersection(a: Rect, b: Rect): Rect {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [right, bottom] = [Math.min(a.x + a.width, b.x + b.width), Math.min(a.y + a.height, b.y + b.height)];
  return { x, y, width: Math.max(0, right - x), height: Math.max(0, bottom - y) };
}

export function placementAt(item: MediaItem, at: Ticks, source: Size, canvas: Size): Placement {
  const scale = clamp(valueAt(item, 'scale', at), 0.001, MAX_SCALE);
  const fit = (item.fit === 'cover' ? Math.max : Math.min)(canvas.width / source.width, canvas.height / source.height);
  const along = (side: keyof Size, offset: 'x' | 'y', focus: 'focusX' | 'focusY') => {
    // A source one pixel off the canvas's shape fills it, with no sliver of black.
    const length = scale * (Math.abs(source[side] * fit - canvas[side]) < 2 ? canvas[side] : source[side] * fit);
    const centre = canvas[side] * (0.5 + valueAt(item, offset, at));
    const slack = Math.max(0, length - canvas[side] * Math.min(1, scale)) / 2;
    const start = centre - length / 2 + clamp((0.5 - valueAt(item, focus, at)) * length, -slack, slack);
    return { start, length, frameStart: centre - (canvas[side] * scale) / 2 };
  };
  const [horizontal, vertical] = [along('width', 'x', 'focusX'), along('height', 'y', 'focusY')];
  const picture = { x: horizontal.start, y: vertical.start, width: horizontal.length, height: vertical.length };
  const frameSize = { width: canvas.width * scale, height: canvas.height * scale };
  const frame = { x: horizontal.frameStart, y: vertical.frameStart, ...frameSize };
  const zoomed = zoomedIn(item, at, picture, frame);
  return { picture: zoomed, framed: intersection(zoomed, frame) };
}

/** Where the source lies under the item's zoom, which centres its region as far as the picture's edges allow. */
function zoomedIn(item: MediaItem, at: Ticks, picture: Rect, frame: Rect): Rect {
  const zoom = effectOf(item, 'zoom');
  if (!zoom) return picture;
  const { region = inSource({ picture, framed: frame }, frame, { width: 1, height: 1 }) } = zoom;
  const fitting = (side: keyof Size) => frame[side] / (region[side] * picture[side]);
  const factor = zoom.factor ?? clamp(Math.min(fitting('width'), fitting('height')), 1, zoomFactor.maxValue ?? 1);
  const amount = clamp(valueAt(item, 'zoom', at), 0, 1);
  const along = (axis: 'x' | 'y', side: keyof Size) => {
    const length = picture[side] * factor;
    const slack = Math.max(0, length - frame[side]) / 2;
    const offCentre = clamp((0.5 - region[axis] - region[side] / 2) * length, -slack, slack);
    const start = frame[axis] + (frame[side] - length) / 2 + offCentre;
    const towards = (from: number, to: number) => from + (to - from) * amount;
    return [towards(picture[axis], start), towards(picture[side], length)] as const;
  };
  const [[x, width], [y, height]] = [along('x', 'width'), along('y', 'height')];
  return { x, y, width, height };
}

export const fullRect = ({ width, height }: Size): Rect => ({ x: 0, y: 0, width, height });
export const visibleIn = (placement: Placement, canvas: Size): Rect => intersection(placement.framed, fullRect(canvas));

export function fillsCanvas(placement: Placement, canvas: Size): boolean {
  const { width, height } = visibleIn(placement, canvas);
  return width > canvas.width - 0.5 && height > canvas.height - 0.5;
}

/** The pixels of a source that land on a part of the canvas. */
export function inSource({ picture }: Placement, part: Rect, source: Size): Rect {
  const [horizontal, vertical] = [source.width / picture.width, source.height / picture.height];
  return {
    x: (part.x - picture.x) * horizontal,
    y: (part.y - picture.y) * vertical,
    width: part.width * horizontal,
    height: part.height * vertical,
  };
}

/** The bounding box of some rectangles, aligned to chroma samples and kept inside the source. */
export function boundingBox(rects: Rect[], source: Size): Rect {
  const range = (start: 'x' | 'y', side: keyof Size) => {
    const low = clamp(2 * Math.floor(Math.min(...rects.map((rect) => rect[start])) / 2 + 0.01), 0, source[side] - 2);
    const high = 2 * Math.ceil(Math.max(...rects.map((rect) => rect[start] + rect[side])) / 2 - 0.01);
    return [low, clamp(high, low + 2, source[side]) - low] as const;
  };
  const [[x, width], [y, height]] = [range('x', 'width'), range('y', 'height')];
  return { x, y, width, height };
}

export const crop = ({ x, y, width, height }: Rect) => `crop=${width}:${height}:${x}:${y}:exact=1`;
const resize = ({ width, height }: Size) => [`scale=${width}:${height}`, 'setsar=1'];
const padTo = ({ width, height }: Size, x: number, y: number) => `pad=${width}:${height}:${x}:${y}:black@0`;

/** The filters that put a source on the canvas. For a still, `once` runs before its frame is looped. */
interface PlacementFilters {
  once: string[];
  perFrame: string[];
}

/** Crop, scale and pad. Undefined when nothing of the item is on the canvas. */
function fixedFilters(placement: Placement, source: Size, canvas: Size, alpha: boolean): PlacementFilters | undefined {
  const visible = visibleIn(placement, canvas);
  const [x, y] = [even(visible.x), even(visible.y)];
  const size = { width: even(visible.x + visible.width) - x, height: even(visible.y + visible.height) - y };
  if (size.width <= 0 || size.height <= 0) return undefined;
  const part = inSource(placement, visible, source);
  const width = clamp(Math.round(part.width), 2, source.width);
  const height = clamp(Math.round(part.height), 2, source.height);
  const left = clamp(Math.round(part.x), 0, source.width - width);
  const top = clamp(Math.round(part.y), 0, source.height - height);
  // Even with nothing to add, padding copies each frame that another shape shares.
  const bars = size.width < canvas.width || size.height < canvas.height ? [padTo(canvas, x, y)] : [];
  const once = [crop({ x: left, y: top, width, height }), ...resize(size), pixelFormat(alpha), ...bars];
  return { once, perFrame: [] };
}

/** A crop that slides at a constant zoom, as in reframing. It costs no more than a fixed crop. */
function panFilters(windows: Rect[], source: Size, canvas: Size, alpha: boolean): PlacementFilters {
  const region = boundingBox(windows, source);
  const zoom = canvas.width / (windows[0]?.width ?? canvas.width);
  const size = {
    width: Math.max(canvas.width, even(region.width * zoom)),
    height: Math.max(canvas.height, even(region.height * zoom)),
  };
  const offsets = (axis: 'x' | 'y') => windows.map((window) => (window[axis] - region[axis]) * zoom);
  const path = (axis: 'x' | 'y') => expressionFor(offsets(axis), 'n', 0.1);
  return {
    once: [crop(region), ...resize(size), pixelFormat(alpha)],
    perFrame: [`crop=${canvas.width}:${canvas.height}:'${path('x')}':'${path('y')}':exact=1`],
  };
}

/** `perspective` crops and scales to a fraction of a pixel, so that a slow zoom does not jitter. */
function warp(windows: Rect[]): string {
  const path = (edge: (window: Rect) => number) => `'${expressionFor(windows.map(edge), '(in-1)', 0.03)}'`;
  const [left, right] = [path(({ x }) => x), path(({ x, width }) => x + width)];
  const [top, bottom] = [path(({ y }) => y), path(({ y, height }) => y + height)];
  return `perspective=${[left, top, right, top, left, bottom, right, bottom].join(':')}:eval=frame`;
}

/** Any motion. Where the item does not cover the canvas, the warp reads a transparent border padded around it. */
function motionFilters(placements: Placement[], source: Size, canvas: Size, alpha: boolean): PlacementFilters {
  const filling = placements.every((placement) => fillsCanvas(placement, canvas));
  const windows = placements.map((placement) => inSource(placement, fullRect(canvas), source));
  const shown = filling ? windows : placements.map((each) => inSource(each, each.framed, source));
  const region = boundingBox(shown, source);
  const closest = Math.min(...windows.map(({ width }) => width));
  // A deep zoom is warped at a larger size, or its last frames would be upscaled and soft.
  const detail = Math.min(region.width / closest, region.width / canvas.width, 2);
  const work = detail > 1.3 ? { width: even(canvas.width * detail), height: even(canvas.height * detail) } : canvas;

  const border = filling ? 0 : 4;
  const fitted = (side: keyof Size) => clamp(even((region[side] * work.width) / closest), 2, work[side] - 2 * border);
  const inner = filling ? work : { width: fitted('width'), height: fitted('height') };
  const [horizontal, vertical] = [inner.width / region.width, inner.height / region.height];
  const moved = windows.map(({ x, y, width, height }) => ({
    x: border + (x - region.x) * horizontal,
    y: border + (y - region.y) * vertical,
    width: width * horizontal,
    height: height * vertical,
  }));
  return {
    once: [crop(region), ...resize(inner), pixelFormat(alpha), padTo(work, border, border)],
    perFrame: [warp(moved), ...(work === canvas ? [] : resize(canvas))],
  };
}

/** The cheapest filters that give each frame its placement. Without `alpha`, the uncovered canvas is black. */
export function placementFilters(
  placements: Placement[],
  source: Size,
  canvas: Size,
  alpha: boolean,
): PlacementFilters | undefined {
  const [first] = placements;
  if (!first) return undefined;
  const steady = (side: keyof Rect) =>
    placements.every(({ picture }) => Math.abs(picture[side] - first.picture[side]) < 0.01);
  const still =
    steady('x') && steady('y') && placements.every(({ framed }) => Math.abs(framed.x - first.framed.x) < 0.01);
  if (steady('width') && still) return fixedFilters(first, source, canvas, alpha);
  const windows = placements.map((placement) => inSource(placement, fullRect(canvas), source));
  const region = boundingBox(windows, source);
  const enlarged = (region.width * region.height) / ((windows[0]?.width ?? 1) * (windows[0]?.height ?? 1));
  const pans = steady('width') && enlarged <= 4 && placements.every((placement) => fillsCanvas(placement, canvas));
  return pans ? panFilters(windows, source, canvas, alpha) : motionFilters(placements, source, canvas, alpha);
}
