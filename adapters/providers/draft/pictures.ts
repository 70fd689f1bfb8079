import { join } from 'node:path';
import { LIMITS, requireWithin } from '../../../domain/limits.ts';
import type { Order } from '../../../domain/purchases/order.ts';
import { runFfmpeg, safeInput } from '../../ffmpeg/ffmpeg.ts';
import type { MediaServices } from '../../media-services.ts';
import type { Job } from '../provider.ts';
import type { Canvas } from './artwork.ts';
import { canvasOf, cardFor, stage, titleFor } from './cards.ts';

/** Where a draft is being made. */
export interface Bench extends Pick<MediaServices, 'programs'> {
  folder: string;
  signal?: AbortSignal;
}

const FPS = 30;
const USUAL_SECONDS = 5;
const STILL = ['-frames:v', '1', '-update', '1', '-compression_level', '3'];
const TO_VIDEO = 'scale=out_color_matrix=bt709:out_range=tv,format=yuv420p,setsar=1';
const H264 = ['-c:v', 'libx264', '-preset', 'veryfast', '-crf', '20'];
const BT709 = ['-colorspace', 'bt709', '-color_primaries', 'bt709', '-color_trc', 'bt709'];

export async function make({ programs, folder, signal }: Bench, name: string, args: string[]): Promise<string> {
  await runFfmpeg(programs, [...args, name], { cwd: folder, signal });
  return join(folder, name);
}

const fitted = (width: number, height: number, way: 'increase' | 'decrease') =>
  `scale=${Math.max(2, Math.round(width))}:${Math.max(2, Math.round(height))}:force_original_aspect_ratio=${way}`;

export async function drawCard(bench: Bench, order: Order, files: Job['files']): Promise<string> {
  const card = cardFor(order, files.length);
  const border = Math.ceil(Math.min(card.canvas.width, card.canvas.height) / 120);
  const layers = card.photos.map(({ x, y, width, height }, index) => {
    const print = `${fitted(width, height, 'decrease')},format=rgba,pad=iw+${2 * border}:ih+${2 * border}:${border}:${border}:white`;
    return `[under${index}];[${index}:v]${print}[photo${index}];[under${index}][photo${index}]overlay=${x}-w/2:${y}-h/2:format=rgb`;
  });
  const graph = `${await stage(card, bench.folder)}${layers.join('')},format=rgb24`;
  return make(bench, 'card.png', [...files.flatMap(({ path }) => safeInput(path)), '-filter_complex', graph, ...STILL]);
}

/** A photo on a canvas. It fills the frame if little would be lost, and otherwise stands whole on a blur of itself. */
export function framePhoto(bench: Bench, { asset, path }: Job['files'][number], { width, height }: Canvas) {
  const { picture = { width, height, alpha: false } } = asset;
  const mismatch = Math.abs(Math.log(picture.width / picture.height / (width / height)));
  const cover = `${fitted(width, height, 'increase')},crop=${width}:${height}`;
  const blur = `${fitted(width / 8, height / 8, 'increase')},gblur=sigma=${Math.max(width, height) / 250},${cover}`;
  const ground = picture.alpha
    ? `color=0xf2efe9:s=${width}x${height}[ground];[0:v]null[whole]`
    : `[0:v]format=gbrp,split[back][whole];[back]${blur},colorlevels=romax=0.6:gomax=0.6:bomax=0.6[ground]`;
  const standing = `${ground};[whole]${fitted(width * 0.88, height * 0.88, 'decrease')}[photo];[ground][photo]overlay=(W-w)/2:(H-h)/2:format=rgb`;
  const graph = `${mismatch < 0.2 && !picture.alpha ? `[0:v]format=gbrp,${cover}` : standing},format=rgb24,setsar=1`;
  return make(bench, 'frame.png', [...safeInput(path), '-filter_complex', graph, ...STILL]);
}

const framesIn = ({ seconds = USUAL_SECONDS }: Order) => Math.round(seconds * FPS);
const asVideo = (order: Order) => ['-frames:v', `${framesIn(order)}`, '-r', `${FPS}`, ...H264, ...BT709];

/** A slow push in on a card or a start frame. `perspective` moves by fractions of a pixel, where zoompan would jitter. */
export async function drift(bench: Bench, order: Order, [start]: Job['files']): Promise<string> {
  const still = start ? await framePhoto(bench, start, canvasOf(order)) : await drawCard(bench, order, []);
  const inset = `${Math.min(0.06, 0.008 * (order.seconds ?? USUAL_SECONDS))}*in/${framesIn(order)}`;
  const [left, right, top, bottom] = [`W*${inset}`, `W-W*${inset}`, `H*${inset}`, `H-H*${inset}`];
  const corners = [left, top, right, top, left, bottom, right, bottom].join(':');
  const filters = `${TO_VIDEO},loop=-1:1,settb=1/${FPS},setpts=N,perspective=${corners}:eval=frame`;
  return make(bench, 'clip.mp4', [...safeInput(still), '-vf', filters, ...asVideo(order)]);
}

export async function animateTitle(bench: Bench, order: Order): Promise<string> {
  const { seconds = USUAL_SECONDS } = order;
  const drawn = await stage(titleFor(order, seconds), bench.folder, seconds);
  return make(bench, 'title.mp4', ['-filter_complex', `${drawn},${TO_VIDEO}`, ...asVideo(order)]);
}

export function enlargedSize({ order: { factor = 2 }, files: [source] }: Job): Canvas {
  const even = (pixels = 0) => 2 * Math.round((pixels * factor) / 2);
  const size = { width: even(source?.asset.picture?.width), height: even(source?.asset.picture?.height) };
  requireWithin(Math.max(size.width, size.height), LIMITS.canvasPixels, 'Pixels on the enlarged side');
  return size;
}

/** Resamples. Unlike a paid model, it adds no detail. */
export function enlarge(bench: Bench, job: Job): Promise<string> {
  const { width, height } = enlargedSize(job);
  const inputs = job.files.flatMap(({ path }) => safeInput(path));
  const scale = `scale=${width}:${height}:flags=lanczos,setsar=1`;
  if (job.files[0]?.asset.kind === 'image') return make(bench, 'large.png', [...inputs, '-vf', scale, ...STILL]);
  const streams = ['-map', '0:V:0', '-map', '0:a:0?', '-c:a', 'aac'];
  return make(bench, 'large.mp4', [...inputs, ...streams, '-vf', `${scale},format=yuv420p`, ...H264]);
}
