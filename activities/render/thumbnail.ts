import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { startDetector } from '../../adapters/ffmpeg/faces.ts';
import { runFfmpeg } from '../../adapters/ffmpeg/ffmpeg.ts';
import { refuse } from '../../domain/errors.ts';
import { even } from '../../domain/numbers.ts';
import type { Asset, MediaFacts } from '../../domain/projects/asset.ts';
import { compileSegment } from '../../domain/render/compile.ts';
import { PICTURE_ENCODERS, type PictureFormat } from '../../domain/render/formats.ts';
import { withPictureHeld } from '../../domain/render/hold.ts';
import type { RenderInput } from '../../domain/render/input.ts';
import { planSound } from '../../domain/render/sound.ts';
import {
  bestFrame,
  candidateFrames,
  type FrameRating,
  framesLeadingTo,
  type RgbPicture,
  rateFrame,
} from '../../domain/render/thumbnail.ts';
import { frameLength, type Ticks, toFrames } from '../../domain/time.ts';
import {
  durationOf,
  type Item,
  isCaption,
  isPicture,
  isVisible,
  itemsOf,
  type Timeline,
} from '../../domain/timeline/timeline.ts';
import { OutputCheckError, type RenderContext } from './context.ts';
import { encode } from './encode.ts';
import { renderInputFor } from './pictures.ts';

/** The longer side at which candidates are judged, in pixels. */
const JUDGED_SIDE = 640;

/** One frame of a timeline, just as a render would draw it. */
async function drawFrame(context: RenderContext, input: RenderInput, frame: number): Promise<RgbPicture> {
  const { width, height } = input.timeline;
  const { work } = compileSegment([input], framesLeadingTo(input.timeline, frame));
  const path = join(context.folder, `frame-${frame}-${width}.rgb`);
  // Each frame is written over the one before, which leaves the last.
  const args = [
    '-frames:v',
    String(work.frames),
    '-c:v',
    'rawvideo',
    '-pix_fmt',
    'rgb24',
    '-f',
    'image2',
    '-update',
    '1',
  ];
  await encode(context, work, { outputs: [{ args, path }], threads: { reading: 2, encoding: 1 } });
  const rgb = await readFile(path);
  await rm(path);
  if (rgb.length !== 3 * width * height) throw new OutputCheckError('The frame has the wrong size.');
  return { rgb, width, height };
}

const keeping = (timeline: Timeline, keep: (item: Item) => boolean): Timeline => ({
  ...timeline,
  tracks: timeline.tracks.map((track) => ({ ...track, items: track.items.filter(keep) })),
});

/** Text and graphics are left out unless they are all there is, since their edges would pass for sharpness. */
async function chooseFrame(context: RenderContext, input: RenderInput, onProgress?: (fraction: number) => void) {
  const { timeline } = input;
  const shrink = Math.min(1, JUDGED_SIDE / Math.max(timeline.width, timeline.height));
  const [width, height] = [Math.max(16, even(timeline.width * shrink)), Math.max(16, even(timeline.height * shrink))];
  const small = {
    ...input,
    timeline: { ...(itemsOf(timeline).some(isPicture) ? keeping(timeline, isPicture) : timeline), width, height },
  };
  const frames = candidateFrames(timeline);
  const detector = startDetector(width, height);
  const ratings: FrameRating[] = [];
  try {
    for (const frame of frames) {
      const picture = await drawFrame(context, small, frame);
      ratings.push(rateFrame(frame, picture, await detector.detect(picture.rgb)));
      onProgress?.(ratings.length / (frames.length + 1));
    }
  } finally {
    await detector.stop();
  }
  return bestFrame(ratings);
}

interface ThumbnailJob {
  timeline: Timeline;
  assets: Map<string, Asset>;
  /** The best frame is chosen when it is left out. */
  at?: Ticks;
  onProgress?: (fraction: number) => void;
}

/** Writes one frame at the canvas's size, with its titles and without its captions. */
export async function writeThumbnail(
  context: RenderContext,
  job: ThumbnailJob,
  format: PictureFormat,
  path: string,
): Promise<MediaFacts> {
  const { timeline, assets, at } = job;
  const { width, height, fps } = timeline;
  const shown = keeping(withPictureHeld(timeline, planSound(job)), (item) => !isCaption(item));
  if (!itemsOf(shown).some(isVisible)) refuse(`There is no picture to write to a .${format} file.`);
  const input = await renderInputFor(context, shown, assets);
  const last = durationOf(timeline) - frameLength(fps);
  const frame =
    at === undefined ? await chooseFrame(context, input, job.onProgress) : toFrames(Math.min(at, last), fps);
  const { rgb } = await drawFrame(context, input, frame);
  const raw = ['-f', 'rawvideo', '-pix_fmt', 'rgb24', '-s', `${width}x${height}`, '-i', 'pipe:0'];
  const args = [...raw, ...PICTURE_ENCODERS[format], '-f', 'image2', '-update', '1', `file:${path}`];
  await runFfmpeg(context.programs, args, {
    signal: context.signal,
    stdin: Readable.from([rgb], { objectMode: false }),
  });
  return { kind: 'image', duration: 0, picture: { width, height } };
}
