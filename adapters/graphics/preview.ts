import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BT709_TAGS, CONTAINERS, encoderFor, type MediaFormat } from '../../domain/render/formats.ts';
import { rateOf, TAG_BT709 } from '../../domain/render/graph.ts';
import { contentOf, graphicFrames } from '../../domain/render/graphics.ts';
import { checkLayout } from '../../domain/templates/check.ts';
import { PLACEHOLDER } from '../../domain/templates/filling.ts';
import type { Graphic } from '../../domain/templates/graphic.ts';
import { PLACEHOLDER_SIZE } from '../../domain/templates/preview.ts';
import { type FrameRate, framesPerSecond } from '../../domain/time.ts';
import { fedInput, runFfmpeg } from '../ffmpeg/ffmpeg.ts';
import type { MediaServices } from '../media-services.ts';
import { drawStill } from './draw.ts';
import { drawFrames } from './frames.ts';
import { layOut } from './layout.ts';

/** Hills under a sun, in greys that suit any brand. */
const PLACEHOLDER_PICTURE = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 12 12"
  width="${PLACEHOLDER_SIZE.width}" height="${PLACEHOLDER_SIZE.height}">
  <path fill="#c5cad3" d="M0 0h12v12H0z"/><circle fill="#eef0f3" cx="7.6" cy="4.5" r=".9"/>
  <path fill="#a2a9b5" d="M3 12l5.4-5.2L12 10v2z"/><path fill="#7f8795" d="M0 9.6l4.4-4.2L11.4 12H0z"/></svg>`;

/** Runs work with services whose storage also has the placeholder's picture. */
function withPlaceholderPicture<T>(services: MediaServices, work: (services: MediaServices) => Promise<T>) {
  const { storage } = services;
  return storage.withScratch(async (folder) => {
    const path = join(folder, 'placeholder.svg');
    await writeFile(path, PLACEHOLDER_PICTURE);
    const pathOf = async (file: string) => (file === PLACEHOLDER ? path : storage.pathOf(file));
    return work({ ...services, storage: { ...storage, pathOf } });
  });
}

/** The time in seconds at which the most of a graphic's text can be read. */
export const fullestMoment = async ({ storage }: MediaServices, graphic: Graphic) =>
  (await checkLayout(await layOut(graphic, storage))).fullest;

/** A still of a graphic, at a time in seconds or else at its fullest moment. */
export async function drawPreview(services: MediaServices, graphic: Graphic, format: 'png' | 'jpg', at?: number) {
  const seconds = at ?? (await fullestMoment(services, graphic));
  const drawn = { ...graphic, transparent: graphic.transparent && format === 'png' };
  const png = await withPlaceholderPicture(services, (lent) => drawStill(lent, drawn, seconds));
  if (format === 'png') return png;
  const { default: sharp } = await import('sharp');
  return sharp(png).jpeg({ quality: 88, chromaSubsampling: '4:4:4' }).toBuffer();
}

/** Writes the whole of an opaque graphic as a video, with one run of ffmpeg and the settings of any other render. */
export function encodePreview(
  services: MediaServices,
  graphic: Graphic,
  { format, fps, signal }: { format: MediaFormat; fps: FrameRate; signal?: AbortSignal },
  path: string,
): Promise<unknown> {
  const { programs, env } = services;
  const { muxer, video = 'h264' } = CONTAINERS[format];
  const frames = Math.max(1, Math.round(graphic.seconds * framesPerSecond(fps)));
  const args = [
    ...['-f', 'rawvideo', '-pixel_format', 'yuv420p', '-video_size', `${graphic.width}x${graphic.height}`],
    ...['-framerate', rateOf(fps), ...fedInput(0), '-vf', `${TAG_BT709},setsar=1`],
    ...encoderFor(
      video,
      { preset: env.GREENLIGHT_X264_PRESET, crf: env.GREENLIGHT_X264_CRF, content: contentOf(graphic) },
      graphic,
    ),
    ...[...BT709_TAGS, ...muxer, `file:${path}`],
  ];
  return withPlaceholderPicture(services, (lent) => {
    const feed = drawFrames(lent, graphicFrames({ graphic, start: 0, speed: 1, fps, frames }));
    return runFfmpeg(programs, args, { signal, feeds: [feed] });
  });
}
