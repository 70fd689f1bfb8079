import { greatest, range } from 'd3-array';
import { clamp } from '../numbers.ts';
import type { Face } from '../projects/analysis.ts';
import { frameLength, toFrames } from '../time.ts';
import { valueAt } from '../timeline/keyframes.ts';
import { durationOf, type Timeline } from '../timeline/timeline.ts';
import { lumaOf } from './colour.ts';
import { type Frames, framesOf, indexesIn, transitionFrames } from './frames.ts';
import type { Size } from './input.ts';
import { videoTracks } from './segments.ts';

/** Three bytes a pixel, row by row. */
export interface RgbPicture extends Size {
  rgb: Uint8Array;
}

const CANDIDATES = 20;
/** Mean luma, out of 255, between which a frame is neither too dark nor washed out. */
const EXPOSED = { low: 35, high: 225 };
/** Of the picture's width. A smaller face cannot be made out in a thumbnail. */
const MIN_FACE = 0.05;

const picturesAt = (timeline: Timeline, frame: number) =>
  videoTracks(timeline).flatMap((items) =>
    indexesIn(items, { from: frame, to: frame + 1 }, timeline.fps).flatMap((index) => items[index] ?? []),
  );

/** The frames to draw in order to get one. A transition can be drawn only from its start. */
export function framesLeadingTo(timeline: Timeline, frame: number): Frames {
  const begun = picturesAt(timeline, frame)
    .map((item) => transitionFrames(item, timeline.fps))
    .find(({ from, to }) => from < frame && frame < to);
  return { from: begun ? framesLeadingTo(timeline, begun.from).from : frame, to: frame + 1 };
}

/** Frames spread over the pictures, less those in a gap, a fade or a transition unless there are no others. */
export function candidateFrames(timeline: Timeline): number[] {
  const { fps } = timeline;
  const ends = videoTracks(timeline).flatMap((items) => items.slice(-1).map((item) => framesOf(item, fps).to));
  const length = ends.length ? Math.max(...ends) : toFrames(durationOf(timeline), fps);
  const spread = [...new Set(range(CANDIDATES).map((step) => Math.floor(((step + 0.5) * length) / CANDIDATES)))];
  const settled = spread.filter((frame) => {
    const pictures = picturesAt(timeline, frame);
    const opaque = pictures.some((item) => valueAt(item, 'opacity', frame * frameLength(fps) - item.start) >= 1);
    return opaque && pictures.every((item) => frame >= transitionFrames(item, fps).to);
  });
  return settled.length > 0 ? settled : spread;
}

/** The mean luma of the whole picture or of a face in it, and its sharpness: the mean size of the Laplacian. */
function measure({ rgb, width, height }: RgbPicture, face?: Face): { light: number; sharpness: number } {
  const luma = (x: number, y: number) => {
    const at = 3 * (y * width + x);
    return lumaOf([rgb[at] ?? 0, rgb[at + 1] ?? 0, rgb[at + 2] ?? 0]);
  };
  const reach = face ? (face.size * width) / 3 : Infinity;
  const along = (middle: number, side: number) =>
    [-reach, reach].map((offset) => clamp(Math.round(middle * side + offset), 1, side - 1)) as [number, number];
  const [[left, right], [top, bottom]] = [along(face?.x ?? 0.5, width), along(face?.y ?? 0.5, height)];
  let [light, edges] = [0, 0];
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const here = luma(x, y);
      light += here;
      edges += Math.abs(4 * here - luma(x - 1, y) - luma(x + 1, y) - luma(x, y - 1) - luma(x, y + 1));
    }
  }
  const pixels = Math.max(1, (right - left) * (bottom - top));
  return { light: light / pixels, sharpness: edges / pixels };
}

export interface FrameRating {
  frame: number;
  exposed: boolean;
  hasFace: boolean;
  score: number;
}

/** A frame with a face is scored by how large and sharp the face is, and any other by how sharp it all is. */
export function rateFrame(frame: number, picture: RgbPicture, faces: Face[]): FrameRating {
  const face = greatest(
    faces.filter(({ size }) => size >= MIN_FACE),
    ({ size }) => size,
  );
  const { light, sharpness } = measure(picture, face);
  const exposed = light >= EXPOSED.low && light <= EXPOSED.high;
  return { frame, exposed, hasFace: face !== undefined, score: sharpness * (face?.size ?? 1) };
}

/** A face counts most, then the exposure, then the score. */
export const bestFrame = (ratings: readonly FrameRating[]): number =>
  greatest(
    ratings,
    (a: FrameRating, b: FrameRating) =>
      Number(a.hasFace) - Number(b.hasFace) || Number(a.exposed) - Number(b.exposed) || a.score - b.score,
  )?.frame ?? 0;
