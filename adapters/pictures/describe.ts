import { sum } from 'd3-array';
import sharp, { type Metadata, type Sharp } from 'sharp';
import type { Programs } from '../../config/settings.ts';
import { messageOf, Refusal } from '../../domain/errors.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import type { MediaFacts, Picture } from '../../domain/projects/asset.ts';
import { nearestFrameRate, toTicks } from '../../domain/time.ts';
import { safeInput } from '../ffmpeg/ffmpeg.ts';
import { describeRecording, openRecording } from '../ffmpeg/recording.ts';
import { badFile, truncated } from '../ffmpeg/report.ts';
import { type Animation, readAnimation } from './animation.ts';
import { decodeBmp } from './bmp.ts';
import { optionsFor, pixelsOf } from './open.ts';
import { measureSvg, openSvg } from './svg.ts';

interface PictureFile {
  programs: Programs;
  path: string;
  name: string;
  /** The one that its content calls for. */
  extension: string;
  bytes: number;
}

const GLANCE = { width: 64, height: 64, fit: 'fill' } as const;
const CLOSE_LOOK = { width: 1024, height: 1024, fit: 'inside', withoutEnlargement: true } as const;
/** Resizing can round an opaque pixel down by one. */
const OPAQUE = 254;
const SRGB_PROFILE = /sRGB IEC61966-2\.1/;

const still = (picture: Picture, isPlain = false): MediaFacts => ({
  kind: 'image',
  duration: 0,
  picture,
  ...(!isPlain && { repairs: ['picture'] }),
});

/** Whether every version of ffmpeg, and every provider, sees it as a browser does. */
const isPlain = ({ format, space, isPalette, hasAlpha, orientation = 1, icc }: Metadata) =>
  ['jpeg', 'png', 'webp'].includes(format) &&
  space === 'srgb' &&
  !isPalette &&
  !hasAlpha &&
  orientation === 1 &&
  (!icc || SRGB_PROFILE.test(icc.toString('latin1')));

/** Design tools and screenshots save an alpha channel even where nothing is clear, and such a picture is no cut-out. */
async function usesAlpha(picture: Sharp, margin = 0): Promise<boolean> {
  const { data, width, height } = await pixelsOf(picture.resize(CLOSE_LOOK));
  for (let y = margin; y < height - margin; y++)
    for (let x = margin; x < width - margin; x++) if ((data[4 * (y * width + x) + 3] as number) < OPAQUE) return true;
  return false;
}

async function describeSvg({ path, name, bytes }: PictureFile): Promise<MediaFacts> {
  requireWithin(bytes, LIMITS.svgBytes, `Bytes in ${name}`);
  try {
    const size = await measureSvg(path);
    // A drawing's edge can fall inside a pixel, which is then partly clear.
    const alpha = await usesAlpha(await openSvg(path), 1);
    return still({ ...size, ...(alpha && { alpha }) });
  } catch (error) {
    throw badFile(name, `is an SVG that cannot be drawn (${causeOf(error)})`);
  }
}

/** The end of libvips's message, which is the part about the file. */
export const causeOf = (error: unknown): string =>
  (messageOf(error).trim().split('\n')[0] ?? '').replace(/^.*(header|glib|load\w*): /, '').slice(0, 200);

async function describeAnimation(file: PictureFile, animation: Animation): Promise<MediaFacts> {
  const { width, height, hasAlpha, delays, plays } = animation;
  const { programs, path, name, extension } = file;
  const [pixels, seconds] = [width * height * delays.length, sum(delays) / 1000];
  const fits = pixels <= LIMITS.animationPixels && seconds <= LIMITS.animationSeconds;
  if (extension === 'gif' && !fits) {
    // A screen recording, most likely. ffmpeg plays it as it is.
    const facts = await describeRecording(
      await openRecording({ programs, input: safeInput(path, ''), name }, true),
      false,
    );
    return { ...facts, plays };
  }
  requireWithin(pixels, LIMITS.animationPixels, `Pixels in all the frames of ${name}`);
  requireWithin(Math.ceil(seconds), LIMITS.animationSeconds, `Seconds in ${name}`);
  const picture = {
    width,
    height,
    ...(hasAlpha && { alpha: true as const }),
    fps: nearestFrameRate(delays.length / seconds),
  };
  return { kind: 'video', duration: toTicks(seconds), picture, plays, repairs: ['picture'] };
}

async function describeRaster(file: PictureFile): Promise<MediaFacts> {
  const { path, name, extension } = file;
  const picture = sharp(path, optionsFor(extension));
  const header = await picture.metadata();
  const { width, height } = header.autoOrient;
  requireWithin(Math.max(width, height), LIMITS.sourcePixels, `Pixels along a side of ${name}`);
  const animation = ['gif', 'apng', 'webp'].includes(extension) && (await readAnimation(path, extension));
  if (animation) return describeAnimation(file, animation);
  // Only decoding shows that it is all there. HEVC takes seconds, and the file's boxes have shown as much.
  const isHevc = header.compression === 'hevc';
  if (!isHevc && !header.hasAlpha) await picture.resize(GLANCE).raw().toBuffer();
  const alpha = header.hasAlpha && (isHevc || (await usesAlpha(picture)));
  return still({ width, height, ...(alpha && { alpha }) }, extension !== 'apng' && isPlain(header));
}

async function describeBmp({ path, name }: PictureFile): Promise<MediaFacts> {
  const { width, height, alpha } = await decodeBmp(path, name);
  return still({ width, height, ...(alpha && { alpha }) });
}

/** Describes a still or an animation. */
export async function describePictureFile(file: PictureFile): Promise<MediaFacts> {
  if (file.extension === 'svg') return describeSvg(file);
  return (file.extension === 'bmp' ? describeBmp : describeRaster)(file).catch((error) => {
    throw error instanceof Refusal ? error : truncated(file.name);
  });
}
