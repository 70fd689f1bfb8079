// Pictures over the main track are cutaways, which stand in for it, or insets, such as a logo or a picture-in-picture.
import { clamp } from '../../numbers.ts';
import type { Size } from '../../render/input.ts';
import type { Command } from '../../timeline/commands.ts';
import { restingValue } from '../../timeline/keyframes.ts';
import { overlapping } from '../../timeline/ranges.ts';
import {
  type Item,
  isPicture,
  type MediaItem,
  mainItems,
  rangeOf,
  type Timeline,
  type Track,
} from '../../timeline/timeline.ts';
import type { ToolContext } from '../tool.ts';

type Library = Pick<ToolContext, 'asset'>;

export const pictureSize = (item: MediaItem, { asset }: Library, otherwise: Size): Size =>
  asset({ asset: item.asset }).picture ?? otherwise;

const isInset = (item: Item): boolean => restingValue(item, 'scale') < 0.99;

/** A full-size picture with transparency is a graphic, and hides nothing. */
const isCutaway = (item: Item, { asset }: Library): item is MediaItem =>
  isPicture(item) && !isInset(item) && !asset({ asset: item.asset }).picture?.alpha;

const overlaysOf = ({ tracks }: Timeline): MediaItem[] =>
  tracks.slice(1).flatMap(({ items }) => items.filter(isPicture));

/** The pictures that are meant to fill the frame, bottom first: the main track's, and the cutaways. */
export const fullFramePictures = (timeline: Timeline, library: Library): MediaItem[] => [
  ...mainItems(timeline).filter(isPicture),
  ...overlaysOf(timeline).filter((item) => isCutaway(item, library)),
];

/** Of the canvas's shorter side. */
const MARGIN = 0.03;
/** Of a vertical canvas's height. Phone apps put their own buttons there. */
const APP_MARGINS = { top: 0.07, bottom: 0.2 };

/** The least and the greatest offset, along each axis, at which an inset of a size in pixels is inside the margins. */
function travelOf(inset: Size, canvas: Size): Record<'x' | 'y', [number, number]> {
  const margin = MARGIN * Math.min(canvas.width, canvas.height);
  const apps = canvas.height > 1.3 * canvas.width ? APP_MARGINS : { top: 0, bottom: 0 };
  const reach = (side: keyof Size, covered = 0) =>
    Math.max(0, 0.5 - Math.max(covered, margin / canvas[side]) - inset[side] / 2 / canvas[side]);
  return { x: [-reach('width'), reach('width')], y: [-reach('height', apps.top), reach('height', apps.bottom)] };
}

const containing = (picture: Size, canvas: Size) =>
  Math.min(canvas.width / picture.width, canvas.height / picture.height);

function sizeAt(scale: number, picture: Size, canvas: Size): Size {
  const factor = scale * containing(picture, canvas);
  return { width: picture.width * factor, height: picture.height * factor };
}

const rounded = (value: number) => Number(value.toFixed(4)) || 0;

/** The offsets that put an inset at a place: -1 is against the left or top margin, 0 the centre, and 1 the far margin. */
export function offsetsFor(place: Record<'x' | 'y', number>, scale: number, picture: Size, canvas: Size) {
  const travel = travelOf(sizeAt(scale, picture, canvas), canvas);
  const along = (axis: 'x' | 'y') => rounded(Math.abs(place[axis]) * travel[axis][place[axis] < 0 ? 0 : 1]);
  return { x: along('x'), y: along('y') };
}

/** What an inset's size is relative to. By the shorter side alone, it would take over half the width of a vertical canvas. */
const unitOf = ({ width, height }: Size) => Math.sqrt(width * Math.min(width, height));

function inAnotherShape(item: MediaItem, picture: Size, from: Size, to: Size): MediaItem {
  const was = { scale: restingValue(item, 'scale'), x: restingValue(item, 'x'), y: restingValue(item, 'y') };
  const travel = travelOf(sizeAt(was.scale, picture, from), from);
  const placeAlong = (axis: 'x' | 'y') =>
    clamp(was[axis] / (Math.abs(travel[axis][was[axis] < 0 ? 0 : 1]) || 1), -1, 1);
  const growth = (unitOf(to) / unitOf(from)) * (containing(picture, from) / containing(picture, to));
  const scale = Math.min(0.94, was.scale * growth);
  const now = offsetsFor({ x: placeAlong('x'), y: placeAlong('y') }, scale, picture, to);
  // Whole curves move, so that an inset still slides or pops to its place.
  const curve = (property: 'scale' | 'x' | 'y', map: (value: number) => number) =>
    (item.keyframes?.[property] ?? [{ at: 0, value: was[property] }]).map((each) => ({
      ...each,
      value: rounded(map(each.value)),
    }));
  const keyframes = {
    ...item.keyframes,
    scale: curve('scale', (value) => (value * scale) / was.scale),
    x: curve('x', (value) => value + now.x - was.x),
    y: curve('y', (value) => value + now.y - was.y),
  };
  return { ...item, keyframes };
}

/** The insets on a canvas of another shape, each in the same corner and about as prominent. */
export function insetsFor(timeline: Timeline, canvas: Size, library: Library): MediaItem[] {
  if (Math.abs(timeline.width / timeline.height - canvas.width / canvas.height) < 0.01) return [];
  return overlaysOf(timeline)
    .filter(isInset)
    .map((item) => inAnotherShape(item, pictureSize(item, library, timeline), timeline, canvas));
}

/** Lays pictures over those that show at the same time, except that a cutaway goes under insets and graphics. */
export function layOver(context: ToolContext, items: [Item, ...Item[]], name: string): Command[] {
  const ranges = items.map(rangeOf);
  const tracks = context.timeline.tracks.slice(1).filter(({ kind }) => kind === 'video');
  const showing = (track: Track) => track.items.filter((item) => overlapping(ranges, rangeOf(item)).length > 0);
  const covered = (item: Item) => !isCutaway(items[0], context) || isCutaway(item, context);
  const above = tracks.slice(tracks.findLastIndex((track) => showing(track).some(covered)) + 1);
  const [lowest] = above;
  if (lowest && showing(lowest).length === 0) return [{ type: 'addItems', track: lowest.id, items }];
  const id = context.newId('track');
  return [
    { type: 'addTrack', track: { id, kind: 'video', name }, ...(lowest && { below: lowest.id }) },
    { type: 'addItems', track: id, items },
  ];
}
