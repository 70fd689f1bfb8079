import { greatest, median, quantile } from 'd3-array';
import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { clamp } from '../../numbers.ts';
import { phrase } from '../../offline-planner/phrase.ts';
import { ranged } from '../../offline-planner/range-phrases.ts';
import { OF, REMOVE } from '../../offline-planner/vocabulary.ts';
import { during } from '../../planning/during.ts';
import type { FaceSample } from '../../projects/analysis.ts';
import type { Size } from '../../render/input.ts';
import { mergeRanges, type Range, snap, toTicks } from '../../time.ts';
import { animate } from '../../timeline/keyframes.ts';
import { clippedTo, extentOf, lengthOf, overlapping, playedAt } from '../../timeline/ranges.ts';
import { effectOf, type MediaItem, type Region, rangeOf, zoomFactor } from '../../timeline/timeline.ts';
import { picturesIn, withEffect, withFields } from '../editing/items.ts';
import { pictureSize } from '../editing/layers.ts';
import {
  describeRanges,
  mapSelection,
  nameOfPieces,
  rangesDuring,
  SEEN_SECONDS,
  selectDuring,
  splitOff,
} from '../editing/selection.ts';
import { samplesIn } from '../footage/camera.ts';
import { assetsOf } from '../footage/speech.ts';
import { scope } from '../inputs.ts';
import { defineTool, type ToolContext } from '../tool.ts';
import { ABOUT_AREA, AREA, type Area, area, describeArea, regionOf, sourceRegion, withinPicture } from './regions.ts';

const USUAL_FACTOR = 1.4;
/** A close-up's width and height, in the detector's boxes, which hold a whole head, and how far its middle is below theirs. */
const CLOSE_UP = { width: 1.2, height: 1.7, drop: 0.08 };
/** Of the picture's height. Any closer, and a distant face is all pixels. */
const MIN_CLOSE_UP = 0.35;

/** A close-up that holds the nearest face wherever it mostly is. */
function closeUpOf(samples: FaceSample[], picture: Size): Region | undefined {
  const faces = samples.flatMap((sample) => greatest(sample.faces, ({ size }) => size) ?? []);
  if (faces.length === 0 || faces.length < samples.length / 3) return undefined;
  const width = median(faces, ({ size }) => size) ?? 0;
  const height = (width * picture.width) / picture.height;
  const along = (axis: 'x' | 'y', least: number, drop: number) => {
    const [low = 0, high = 0] = [0.1, 0.9].map((share) => quantile(faces, share, (face) => face[axis]));
    const length = Math.min(1, high - low + least);
    return [clamp((low + high - length) / 2 + drop, 0, 1 - length), length] as const;
  };
  const [x, across] = along('x', CLOSE_UP.width * width, 0);
  const [y, down] = along('y', Math.max(MIN_CLOSE_UP, CLOSE_UP.height * height), CLOSE_UP.drop * height);
  return withinPicture({ x, y, width: across, height: down });
}

/** Divides ranges where the footage cuts to another shot, since the face is elsewhere there. */
function byShot(
  ranges: Range[],
  items: MediaItem[],
  faces: Map<string, { samples: FaceSample[] }>,
  context: ToolContext,
): Range[] {
  const cuts = items.flatMap((item) =>
    samplesIn(item, faces.get(item.asset)?.samples)
      .slice(1)
      .flatMap(({ at, cut }) => (cut ? snap(playedAt(item, at), context.timeline.fps) : [])),
  );
  const edges = [...new Set([0, ...cuts, Infinity])].sort((a, b) => a - b);
  const shots = edges.slice(1).map((end, index) => ({ start: edges[index] as number, end }));
  return ranges.flatMap((range) => clippedTo(shots, range));
}

/** A half of the frame could not grow and still fit, so it is the middle of it that fills the frame. */
function toFill(where: Area): Region {
  const { x, y, width, height } = regionOf(where);
  if (typeof where !== 'string') return where;
  return { x: x + width / 2 - 0.25, y: y + height / 2 - 0.25, width: 0.5, height: 0.5 };
}

function withoutZoom(item: MediaItem): MediaItem {
  const { zoom: _zoom, ...keyframes } = item.keyframes ?? {};
  return withFields(withEffect(item, 'zoom', undefined), {
    keyframes: Object.keys(keyframes).length ? keyframes : undefined,
  });
}

/** Eases in as a range starts and out as it ends, but not at the ends of `span`, where there is nothing to return to. */
function eased(item: MediaItem, range: Range, span: Range, ease: number): MediaItem {
  const length = Math.min(ease, lengthOf(range) / 3);
  const ramp = (from: number, value: number) => [
    { at: from - item.start, value: 1 - value, easing: 'inOut' as const },
    { at: from + length - item.start, value },
  ];
  const keyframes = [...ramp(range.start, 1), ...(range.end < span.end ? ramp(range.end - length, 0) : [])];
  return length > 0 ? animate(item, 'zoom', 'all', keyframes) : item;
}

const FACE = "([the|my|her|his|their] face|the (speaker|presenter) ['s face]|me|her|him) #area=face";

export const zoom = defineTool({
  name: 'timeline.zoom',
  description:
    'Zoom in on a face or a region for a while, and back out. It stays on that part of the footage in any shape.',
  input: z.object({
    target: scope,
    during,
    area: z
      .union([z.literal('face'), ...area.options])
      .optional()
      .describe(`The nearest face. ${ABOUT_AREA}. What is in the middle when left out`),
    factor: zoomFactor.optional().describe(`When left out, the area fills the frame; with no area, ${USUAL_FACTOR}`),
    easeSeconds: z.number().min(0).max(10).default(0.4).describe('0 cuts straight to the close-up'),
    remove: z.boolean().default(false).describe('Take the zoom off'),
  }),
  risk: 'edits',
  examples: ['zoom in on the top left from 2 to 4 seconds'],
  phrases: ranged([
    phrase(
      `(zoom|punch #cut=yes) (in|into|to) [{factor:number} (x|×)] [[on|to] (${FACE}|${AREA})] [(on|in|of) {target:scope}|at {at:time}]`,
      ({ cut, at, ...fields }, { findItems }) => {
        const pictures = fields.target ? findItems(fields.target) : [];
        // On a still, "zoom in" could as well mean a slow move.
        if (!fields.area && pictures.some(({ kind }) => kind !== 'video')) return undefined;
        const from = at === undefined ? undefined : { by: 'time', fromSeconds: at, toSeconds: at + SEEN_SECONDS };
        return { ...fields, during: from, easeSeconds: cut && 0 };
      },
    ),
    phrase(`${REMOVE} the (zoom|zooms) [${OF} {target:scope}]`, ({ target }) => ({ target, remove: true })),
  ]),
  effect({ target, during: when, area: where, factor, easeSeconds, remove }, context) {
    const pictures = picturesIn(context, target);
    if (remove) {
      const zoomed = pictures.filter((item) => effectOf(item, 'zoom'));
      if (zoomed.length === 0) refuse('Nothing there is zoomed in on.');
      const selection = selectDuring(context, when ? pictures : zoomed, when, SEEN_SECONDS);
      return mapSelection(selection, `Take the zoom off ${selection.name}`, withoutZoom);
    }

    const span = extentOf(pictures);
    const ranges = when ? rangesDuring(when, span, context, SEEN_SECONDS) : mergeRanges(pictures.map(rangeOf));
    const shown = pictures.filter((item) => overlapping(ranges, rangeOf(item)).length > 0);
    const faces = context.analyses('faces', where === 'face' ? assetsOf(shown) : []);
    const selection = splitOff(context, pictures, byShot(ranges, shown, faces, context));
    const regionIn = (item: MediaItem) =>
      where === 'face'
        ? closeUpOf(samplesIn(item, faces.get(item.asset)?.samples), pictureSize(item, context, context.timeline))
        : where && sourceRegion(item, toFill(where), context);
    const regions = new Map(selection.items.map((item) => [item, regionIn(item)]));
    const name = `${nameOfPieces(shown)}${when ? ` ${describeRanges(ranges)}` : ''}`;
    const missed = where ? selection.items.filter((item) => !regions.get(item)) : [];
    if (missed.length === selection.items.length)
      refuse(
        where === 'face'
          ? `No face was found in ${name}. Give a region to zoom in on.`
          : `Nothing of ${name} shows in that part of the frame.`,
      );

    const closer = factor ?? (where ? undefined : USUAL_FACTOR);
    const subject = where ? `${where === 'face' ? 'the face' : describeArea(where)} in ` : '';
    const except =
      where === 'face' && missed.length
        ? `; no face was found ${describeRanges(mergeRanges(missed.map(rangeOf)))}`
        : '';
    return mapSelection(selection, `Zoom in${closer ? ` ${closer}×` : ''} on ${subject}${name}${except}`, (item) => {
      const region = regions.get(item);
      if (where && !region) return item;
      const zoomed = withEffect(withoutZoom(item), 'zoom', {
        type: 'zoom',
        ...(region && { region }),
        ...(closer && { factor: closer }),
      });
      const [range = span] = overlapping(ranges, rangeOf(item));
      return eased(zoomed, range, span, toTicks(easeSeconds));
    });
  },
});
