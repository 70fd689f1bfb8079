import { z } from 'zod';
import { clamp } from '../../numbers.ts';
import { inSource, intersection, placementAt } from '../../render/geometry.ts';
import { type MediaItem, type Region, region } from '../../timeline/timeline.ts';
import { pictureSize } from '../editing/layers.ts';
import type { ToolContext } from '../tool.ts';

const half = (x: number, y: number, width = 0.5, height = 0.5): Region => ({ x, y, width, height });
const AREAS = {
  topLeft: half(0, 0),
  topRight: half(0.5, 0),
  bottomLeft: half(0, 0.5),
  bottomRight: half(0.5, 0.5),
  centre: half(0.25, 0.25),
  left: half(0, 0, 0.5, 1),
  right: half(0.5, 0, 0.5, 1),
  top: half(0, 0, 1),
  bottom: half(0, 0.5, 1),
};

export const area = z.union([z.enum(Object.keys(AREAS) as (keyof typeof AREAS)[]), region]);
export type Area = z.infer<typeof area>;
export const ABOUT_AREA =
  'A quarter or half of the frame by name, or a rectangle in shares of the frame from its top left';

export const AREA = `[the] ((top|upper) left #area=topLeft|(top|upper) right #area=topRight|(bottom|lower) left #area=bottomLeft|
  (bottom|lower) right #area=bottomRight|(centre|center) #area=centre|left #area=left|right #area=right|top #area=top|
  bottom #area=bottom) [hand] [corner|side|half] [of the (screen|frame|picture)]`;

export const regionOf = (given: Area): Region => (typeof given === 'string' ? AREAS[given] : given);

export function describeArea(given: Area): string {
  if (typeof given === 'string') return `the ${given.replace(/[A-Z]/, (letter) => ` ${letter.toLowerCase()}`)}`;
  const percents = (start: number, length: number) =>
    `${Math.round(start * 100)}–${Math.round(Math.min(1, start + length) * 100)}%`;
  return `the region ${percents(given.x, given.width)} across and ${percents(given.y, given.height)} down`;
}

export const WHOLE: Region = { x: 0, y: 0, width: 1, height: 1 };

/** The part of a rectangle that is inside the picture, rounded for storing. Undefined if there is none. */
export function withinPicture(rect: Region): Region | undefined {
  const rounded = (share: number) => Number(clamp(share, 0, 1).toFixed(4));
  const { x, y, width, height } = intersection(rect, WHOLE);
  const inside = { x: rounded(x), y: rounded(y), width: rounded(width), height: rounded(height) };
  return inside.width > 0 && inside.height > 0 ? inside : undefined;
}

/** The part of an item's source that shows in a region of the frame, in the middle of the item. */
export function sourceRegion(
  item: MediaItem,
  { x, y, width, height }: Region,
  context: ToolContext,
): Region | undefined {
  const canvas = context.timeline;
  const placement = placementAt(item, item.duration / 2, pictureSize(item, context, canvas), canvas);
  const pixels = {
    x: x * canvas.width,
    y: y * canvas.height,
    width: width * canvas.width,
    height: height * canvas.height,
  };
  return withinPicture(inSource(placement, intersection(pixels, placement.framed), WHOLE));
}
