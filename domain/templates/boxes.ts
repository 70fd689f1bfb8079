import type { Rect } from '../render/geometry.ts';
import type { Size } from '../render/input.ts';
import { isOutOfFlow, lineageOf, type SceneElement, styleOf } from './scene.ts';

/** As in CSS's `matrix()`. */
export type Matrix = [number, number, number, number, number, number];
export type Point = [number, number];

/** Where an element is at one moment, in pixels of the canvas. An inline element has none. */
export interface Box extends Size {
  element: SceneElement;
  /** From its own top left corner to the canvas. */
  matrix: Matrix;
  bounds: Rect;
  /** The pieces of its lines, with those of the inline elements in it. Each is as tall as its font, not its letters. */
  runs: (Rect & { text: string })[];
}

/** In the order of the markup. */
export type Boxes = ReadonlyMap<SceneElement, Box>;

export const transformed = ([a, b, c, d, e, f]: Matrix, [x, y]: Point): Point => [a * x + c * y + e, b * x + d * y + f];

export function inverseOf([a, b, c, d, e, f]: Matrix): Matrix {
  const by = 1 / (a * d - b * c);
  return [d * by, -b * by, -c * by, a * by, (c * f - d * e) * by, (b * e - a * f) * by];
}

export function cornersOf({ x, y, width, height }: Rect, matrix: Matrix = [1, 0, 0, 1, 0, 0]): Point[] {
  return [x, x + width].flatMap((across) => [y, y + height].map((down) => transformed(matrix, [across, down])));
}

export function boundsOf(points: Point[]): Rect {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

export const areaOf = ({ width, height }: Size): number => width * height;
export const unionOf = (rects: Rect[]): Rect => boundsOf(rects.flatMap((rect) => cornersOf(rect)));

export const grown = ({ x, y, width, height }: Rect, by: number): Rect => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by,
});

/** The box that an element's text is in. */
export const boxAround = (element: SceneElement, boxes: Boxes): Box | undefined =>
  lineageOf(element).flatMap((each) => boxes.get(each) ?? [])[0];

const hidesOverflow = (element: SceneElement) => /^(hidden|clip)$/.test(styleOf(element, 'overflow') ?? '');

/** The elements around one that certainly cut it off at their edges, innermost first. */
export function clippersOf(element: SceneElement): SceneElement[] {
  const { parent } = element;
  if (!parent || styleOf(element, 'position') === 'fixed') return [];
  // What is positioned absolutely escapes everything inside the element that it is positioned against.
  const holder = isOutOfFlow(element)
    ? lineageOf(parent).find((each) => (styleOf(each, 'position') ?? 'static') !== 'static')
    : parent;
  if (!holder) return [];
  return [...(hidesOverflow(holder) ? [holder] : []), ...clippersOf(holder)];
}
