// Animated GIF, PNG and WebP.
import { open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sum } from 'd3-array';
import sharp from 'sharp';
import { Refusal } from '../../domain/errors.ts';
import type { Size } from '../../domain/render/input.ts';
import { FfmpegError, fedInput, runFfmpeg, safeInput } from '../ffmpeg/ffmpeg.ts';
import type { RepairJob } from '../ffmpeg/repair.ts';
import { pixelsOf } from './open.ts';
import { bleed } from './transparency.ts';

export interface Animation extends Size {
  /** How long each frame is shown, in milliseconds. */
  delays: number[];
  /** 0 is for ever. */
  plays: number;
  hasAlpha: boolean;
}

/** Browsers show a frame that asks for 10 ms or less for 100. */
const asShown = (delay: number) => (delay <= 10 ? 100 : delay);
const FINEST_MS = 10;
const PIXELS_AT_ONCE = 2 ** 25;

/** sharp sees only the first picture of an APNG. Its `acTL` chunk counts the plays, and each `fcTL` times a frame. */
function apngTiming(png: Buffer): Pick<Animation, 'delays' | 'plays'> {
  const timing = { delays: [] as number[], plays: 0 };
  for (let at = 8; at + 34 <= png.length; at += 12 + png.readUInt32BE(at)) {
    const type = png.toString('latin1', at + 4, at + 8);
    if (type === 'acTL') timing.plays = png.readUInt32BE(at + 12);
    if (type === 'fcTL') timing.delays.push((1000 * png.readUInt16BE(at + 28)) / (png.readUInt16BE(at + 30) || 100));
  }
  return timing;
}

/** Undefined for a file with one frame. */
export async function readAnimation(path: string, extension: string): Promise<Animation | undefined> {
  const { width, height, hasAlpha, delay = [], loop = 0 } = await sharp(path, { limitInputPixels: false }).metadata();
  const { delays, plays } = extension === 'apng' ? apngTiming(await readFile(path)) : { delays: delay, plays: loop };
  return delays.length > 1 ? { width, height, hasAlpha, delays: delays.map(asShown), plays } : undefined;
}

async function* apngFrames(job: RepairJob, path: string, { width, height, delays }: Animation) {
  const [file, frame] = [await open(join(job.folder, 'frames.rgba'), 'w+'), Buffer.alloc(width * height * 4)];
  const args = [...safeInput(path, 'apng'), '-fps_mode', 'passthrough', '-pix_fmt', 'rgba', '-f', 'rawvideo', 'pipe:1'];
  // Node writes the frames, so that ffmpeg can fail only on the picture, and never on the disk.
  const onOutput = (chunk: Buffer) => file.appendFile(chunk);
  try {
    await runFfmpeg(job.programs, args, { signal: job.signal, onOutput }).catch((error) => {
      throw error instanceof FfmpegError ? new Refusal('bad_input', error.message) : error;
    });
    for (const index of delays.keys()) {
      const { bytesRead } = await file.read(frame, 0, frame.length, index * frame.length);
      if (bytesRead < frame.length) throw new Refusal('bad_input', 'some of its frames are missing');
      yield frame;
    }
  } finally {
    await file.close();
  }
}

async function* pagedFrames(path: string, { width, height, delays }: Animation) {
  const [bytes, atOnce] = [width * height * 4, Math.ceil(PIXELS_AT_ONCE / (width * height))];
  for (let page = 0; page < delays.length; page += atOnce) {
    const pages = Math.min(atOnce, delays.length - page);
    const { data } = await pixelsOf(sharp(path, { page, pages, failOn: 'truncated', limitInputPixels: false }));
    for (let at = 0; at < data.length; at += bytes) yield data.subarray(at, at + bytes);
  }
}

const commonDivisor = (a: number, b: number): number => (b === 0 ? a : commonDivisor(b, a % b));

/** Writes one play as lossless video with transparency. In QuickTime Animation, a frame that repeats takes no room. */
export async function writeAnimation(job: RepairJob, path: string, extension: string, animation: Animation) {
  const { width, height, delays } = animation;
  const total = sum(delays);
  const beats = Math.round(total / Math.max(FINEST_MS, delays.map(Math.round).reduce(commonDivisor)));
  async function* steadyFrames() {
    let [index, elapsed, written] = [0, 0, 0];
    for await (const data of extension === 'apng' ? apngFrames(job, path, animation) : pagedFrames(path, animation)) {
      bleed({ data, width, height });
      elapsed += delays[index++] ?? 0;
      for (; written < Math.round((beats * elapsed) / total); written++) yield data;
      job.onProgress(index / delays.length);
    }
  }
  const copy = join(job.folder, 'animation.mov');
  const rate = `${beats * 1000}/${Math.round(total)}`;
  const input = ['-f', 'rawvideo', '-pixel_format', 'rgba', '-video_size', `${width}x${height}`, '-framerate', rate];
  const output = ['-c:v', 'qtrle', '-pix_fmt', 'argb', '-g', '100', '-f', 'mov', `file:${copy}`];
  await runFfmpeg(job.programs, [...input, ...fedInput(0), ...output], { signal: job.signal, feeds: [steadyFrames()] });
  return { path: copy, extension: 'mov' };
}
