import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fillsFrame, PHOTO_SHARE } from '../../../domain/films/reframing.ts';
import { LIMITS, requireWithin } from '../../../domain/limits.ts';
import type { Order } from '../../../domain/purchases/order.ts';
import { TAG_BT709 } from '../../../domain/render/graph.ts';
import { graphicFrames, rawVideoOptions } from '../../../domain/render/graphics.ts';
import type { Size } from '../../../domain/render/input.ts';
import { fedInput, safeInput } from '../../ffmpeg/ffmpeg.ts';
import { soundFromStart } from '../../ffmpeg/sound.ts';
import { drawStill } from '../../graphics/draw.ts';
import { drawFrames } from '../../graphics/frames.ts';
import type { MediaServices } from '../../media-services.ts';
import type { Job } from '../provider.ts';
import { canvasOf, cardFor, titleFor } from './cards.ts';
import { type DraftContext, encode } from './context.ts';

const FPS = 30;
const DEFAULT_SECONDS = 5;
const STILL = ['-frames:v', '1', '-update', '1', '-compression_level', '3'];
const TO_VIDEO = 'scale=out_color_matrix=bt709:out_range=tv,format=yuv420p,setsar=1';
const H264 = ['-c:v', 'libx264', '-preset', 'veryfast', '-crf', '20'];
const BT709 = ['-colorspace', 'bt709', '-color_primaries', 'bt709', '-color_trc', 'bt709'];

const fitted = (width: number, height: number, way: 'increase' | 'decrease') =>
  `scale=${Math.max(2, Math.round(width))}:${Math.max(2, Math.round(height))}:force_original_aspect_ratio=${way}`;

export async function drawCard(
  context: DraftContext & MediaServices,
  order: Order,
  files: Job['files'],
): Promise<string> {
  const photos = files.map(({ asset }) => asset);
  const path = join(context.folder, 'card.png');
  await writeFile(path, await drawStill(context, cardFor(order, photos), 0));
  return path;
}

/** A photo on a canvas. It fills the frame if little would be lost, and otherwise stands whole on a blur of itself. */
export function framePhoto(context: DraftContext, { asset, path }: Job['files'][number], { width, height }: Size) {
  const { picture = { width, height, alpha: false } } = asset;
  const cover = `${fitted(width, height, 'increase')},crop=${width}:${height}`;
  const blur = `${fitted(width / 8, height / 8, 'increase')},gblur=sigma=${Math.max(width, height) / 250},${cover}`;
  const ground = picture.alpha
    ? `color=0xf2efe9:s=${width}x${height}[ground];[0:v]null[whole]`
    : `[0:v]format=gbrp,split[back][whole];[back]${blur},colorlevels=romax=0.6:gomax=0.6:bomax=0.6[ground]`;
  const letterboxed = `${ground};[whole]${fitted(width * PHOTO_SHARE, height * PHOTO_SHARE, 'decrease')}[photo];[ground][photo]overlay=(W-w)/2:(H-h)/2:format=rgb`;
  const graph = `${fillsFrame(picture, { width, height }) ? `[0:v]format=gbrp,${cover}` : letterboxed},format=rgb24,setsar=1`;
  return encode(context, 'frame.png', [...safeInput(path), '-filter_complex', graph, ...STILL]);
}

const framesIn = ({ seconds = DEFAULT_SECONDS }: Order) => Math.round(seconds * FPS);
const asVideo = (order: Order) => ['-frames:v', `${framesIn(order)}`, '-r', `${FPS}`, ...H264, ...BT709];

/** A slow push in on a card or a start frame. `perspective` moves by fractions of a pixel, where zoompan would jitter. */
export async function pushIn(
  context: DraftContext & MediaServices,
  order: Order,
  [start]: Job['files'],
): Promise<string> {
  const still = start ? await framePhoto(context, start, canvasOf(order)) : await drawCard(context, order, []);
  const inset = `${Math.min(0.06, 0.008 * (order.seconds ?? DEFAULT_SECONDS))}*in/${framesIn(order)}`;
  const [left, right, top, bottom] = [`W*${inset}`, `W-W*${inset}`, `H*${inset}`, `H-H*${inset}`];
  const corners = [left, top, right, top, left, bottom, right, bottom].join(':');
  const filters = `${TO_VIDEO},loop=-1:1,settb=1/${FPS},setpts=N,perspective=${corners}:eval=frame`;
  return encode(context, 'clip.mp4', [...safeInput(still), '-vf', filters, ...asVideo(order)]);
}

export async function animateTitle(context: DraftContext & MediaServices, order: Order): Promise<string> {
  const { seconds = DEFAULT_SECONDS } = order;
  const graphic = titleFor(order, seconds);
  const frames = graphicFrames({ graphic, start: 0, speed: 1, fps: { num: FPS, den: 1 }, frames: framesIn(order) });
  const args = [...rawVideoOptions(frames), ...fedInput(0), '-vf', `${TAG_BT709},setsar=1`, ...asVideo(order)];
  return encode(context, 'title.mp4', args, [drawFrames(context, frames)]);
}

export function upscaledSize({ order: { factor = 2 }, files: [source] }: Job): Size {
  const even = (pixels = 0) => 2 * Math.round((pixels * factor) / 2);
  const size = { width: even(source?.asset.picture?.width), height: even(source?.asset.picture?.height) };
  requireWithin(Math.max(size.width, size.height), LIMITS.canvasPixels, 'Pixels on the enlarged side');
  return size;
}

/** Resamples. Unlike a paid model, it adds no detail. */
export function upscale(context: DraftContext, job: Job): Promise<string> {
  const { width, height } = upscaledSize(job);
  const inputs = job.files.flatMap(({ path }) => safeInput(path));
  const scale = `scale=${width}:${height}:flags=lanczos,setsar=1`;
  if (job.files[0]?.asset.kind === 'image') return encode(context, 'large.png', [...inputs, '-vf', scale, ...STILL]);
  const sound = job.files[0]?.asset.sound;
  const streams = ['-map', '0:V:0', ...(sound ? soundFromStart(sound, 48_000) : []), '-c:a', 'aac'];
  return encode(context, 'large.mp4', [...inputs, ...streams, '-vf', `${scale},format=yuv420p`, ...H264]);
}
