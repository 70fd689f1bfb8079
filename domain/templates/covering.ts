import { range } from 'd3-array';
import { list } from 'postcss';
import { fullRect, intersection, type Rect } from '../render/geometry.ts';
import type { Size } from '../render/input.ts';
import { areaOf, type Box, type Boxes, inverseOf, type Point, transformed } from './boxes.ts';
import { pixelRatioOf } from './canvas.ts';
import { clipped } from './damage.ts';
import { everyDeclarationOf, laysOutItems, type SceneElement, sets, styleOf } from './scene.ts';
import { pictureRectOf } from './windows.ts';

/** When each element's box and its text are painted. What has a higher number lies on top. */
export type PaintOrder = Record<'box' | 'text', Map<SceneElement, number>>;

const MAKES_CONTEXT = /^(transform|translate|rotate|scale|opacity|filter|backdrop-filter|clip-path|mask|isolation)$/;

const childrenOf = ({ children }: SceneElement) => children.filter((child) => typeof child !== 'string');
const isPositioned = (element: SceneElement) => (styleOf(element, 'position') ?? 'static') !== 'static';

function zIndexOf(element: SceneElement): number | undefined {
  const applies = isPositioned(element) || (element.parent && laysOutItems(element.parent));
  const index = Number.parseInt(styleOf(element, 'z-index') ?? '', 10);
  return applies && !Number.isNaN(index) ? index : undefined;
}

const isStackingContext = (element: SceneElement) =>
  zIndexOf(element) !== undefined || sets(everyDeclarationOf(element), MAKES_CONTEXT);

/** As CSS paints: layers with a negative z-index, the boxes in the flow, their text, and then the other layers. */
export function paintOrderOf(root: SceneElement): PaintOrder {
  const order: PaintOrder = { box: new Map(), text: new Map() };
  const mark = (part: keyof PaintOrder, elements: SceneElement[]) => {
    for (const element of elements) order[part].set(element, order.box.size + order.text.size);
  };
  const isLayer = (element: SceneElement) => isPositioned(element) || isStackingContext(element);
  const flowIn = (element: SceneElement): SceneElement[] =>
    childrenOf(element).flatMap((child) => (isLayer(child) ? [] : [child, ...flowIn(child)]));
  const layersIn = (element: SceneElement): SceneElement[] =>
    childrenOf(element).flatMap((child) => [
      ...(isLayer(child) ? [child] : []),
      ...(isStackingContext(child) ? [] : layersIn(child)),
    ]);

  function paint(layer: SceneElement): void {
    const depthOf = (element: SceneElement) => zIndexOf(element) ?? 0;
    const inner = layer === root || isStackingContext(layer) ? layersIn(layer) : [];
    inner.sort((a, b) => depthOf(a) - depthOf(b));
    const flow = flowIn(layer);
    mark('box', [layer]);
    for (const each of inner) if (depthOf(each) < 0) paint(each);
    mark('box', flow);
    mark('text', [layer, ...flow]);
    for (const each of inner) if (depthOf(each) >= 0) paint(each);
  }
  paint(root);
  return order;
}

/** A colour that is less than 60% opaque, however it is written. */
const FAINT =
  /transparent|\bnone\b|#([\da-f]{6}[0-8][\da-f]|[\da-f]{3}[0-8])\b|(\/|\(([^,()]+,){3})\s*(0|0?\.[0-5]\d*|[0-5]?\d%)\s*\)/i;

/** Whether what is under its box is lost. A shade or a gradient that fades out hides nothing. */
export function isOpaque(element: SceneElement): boolean {
  if (sets(element.style, /^(mix-blend-mode|mask|(-webkit-)?background-clip)/)) return false;
  if (element.media) return true;
  const background = element.style.findLast(({ property }) => /^background(-color|-image)?$/.test(property));
  return background !== undefined && !FAINT.test(background.value);
}

const holds = ({ x, y, width, height }: Rect, [across, down]: Point) =>
  across >= x && across <= x + width && down >= y && down <= y + height;

/** In the box's own pixels. A `clip-path`, such as a starburst, is taken for the circle that fits in its box. */
function cornerRadiusOf(box: Box, canvas: Size): number {
  const [radius = '0'] = list.space(
    styleOf(box.element, 'clip-path') ? '50%' : (styleOf(box.element, 'border-radius') ?? '0'),
  );
  const side = Math.min(box.width, box.height);
  const pixels = (Number.parseFloat(radius) || 0) * (radius.endsWith('%') ? side / 100 : pixelRatioOf(canvas));
  return Math.min(side / 2, pixels);
}

/** The share of some lines of text that a box lies over, and about how many letters that is. */
export function coverageOf(lines: Rect[], box: Box, boxes: Boxes, canvas: Size): { share: number; letters: number } {
  const shown = clipped(box.bounds, box.element, boxes);
  if (!lines.some((line) => areaOf(intersection(line, shown)) > 0)) return { share: 0, letters: 0 };
  const [inverse, radius] = [inverseOf(box.matrix), cornerRadiusOf(box, canvas)];
  const painted = box.element.media ? intersection(pictureRectOf(box, canvas), fullRect(box)) : fullRect(box);
  function isCovered(point: Point): boolean {
    const [x, y] = transformed(inverse, point);
    const intoCorner = (at: number, side: number) => Math.max(0, radius - at, at - side + radius);
    const rounded = Math.hypot(intoCorner(x, box.width), intoCorner(y, box.height)) <= radius;
    return rounded && holds(painted, [x, y]) && holds(shown, point);
  }
  // A letter is about as wide as it is tall, and gets nine points.
  const points = lines.flatMap(({ x, y, width, height }) =>
    range(x + height / 6, x + width, height / 3).flatMap((across) =>
      [1, 3, 5].map((sixths): Point => [across, y + (height * sixths) / 6]),
    ),
  );
  const covered = points.filter(isCovered).length;
  return { share: covered / (points.length || 1), letters: covered / 9 };
}
