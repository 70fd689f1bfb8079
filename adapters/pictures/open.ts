// Any stored picture as a browser shows it. Load this file with import(): sharp is slow to load.
import { readFile } from 'node:fs/promises';
import sharp, { type Metadata, type Sharp } from 'sharp';
import { Refusal } from '../../domain/errors.ts';
import type { Size } from '../../domain/render/input.ts';
import { decodeBmp } from './bmp.ts';
import { pictureExtension } from './format.ts';
import { isDisplayP3, p3Profile, withProfile } from './profiles.ts';
import { openSvg } from './svg.ts';

// libvips remembers what it read by the file's path, so a file that was saved again would look as it did before.
sharp.cache(false);

export type Pixels = Size & { data: Buffer };

/** Sizes are held to our own limit. An iPhone's photo has more tiles than libheif allows unless it is `unlimited`. */
export const optionsFor = (extension: string) =>
  ({ autoOrient: true, failOn: 'truncated', limitInputPixels: false, unlimited: extension === 'heic' }) as const;

export const fromPixels = ({ data, width, height }: Pixels): Sharp =>
  sharp(data, { raw: { width, height, channels: 4 }, limitInputPixels: false });

/** sharp would drop the alpha last, after it has scaled and flattened by it. */
function withoutAlpha(pixels: Pixels): Sharp {
  for (let at = 3; at < pixels.data.length; at += 4) pixels.data[at] = 255;
  return fromPixels(pixels).removeAlpha();
}

/** As 8-bit RGBA. */
export async function pixelsOf(picture: Sharp): Promise<Pixels> {
  const { data, info } = await picture.toColourspace('srgb').ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

/** sharp reads the header of an HEVC picture, but has no decoder for it. */
async function decodeHeic(path: string, { pagePrimary = 0, hasAlpha }: Metadata): Promise<Sharp> {
  const { default: heic } = await import('heic-decode');
  const images = await heic.all({ buffer: await readFile(path) });
  try {
    const { data, width, height } = await (images[pagePrimary] as (typeof images)[0]).decode();
    const picture = fromPixels({ data: Buffer.from(data.buffer), width, height });
    return hasAlpha ? picture : picture.removeAlpha();
  } finally {
    (images as unknown as { dispose(): void }).dispose();
  }
}

async function openHeif(path: string, header: Metadata, picture: Sharp): Promise<Sharp> {
  const isHevc = header.compression === 'hevc';
  const decoded = isHevc ? await decodeHeic(path, header) : picture;
  if (header.icc) return isHevc ? withProfile(decoded, header.icc) : inEightBits(decoded, header);
  return (await isDisplayP3(path)) ? withProfile(decoded, await p3Profile()) : decoded;
}

/** With no profile a browser takes each ink for the plain opposite of a light, where sharp would assume a press. */
async function fromPlainInks(picture: Sharp): Promise<Sharp> {
  const inks = picture.pipelineColourspace('cmyk').toColourspace('cmyk').raw();
  const { data, info } = await inks.toBuffer({ resolveWithObject: true });
  for (let at = 0; at < data.length; at += 4) {
    const paper = 1 - (data[at + 3] as number) / 255;
    for (let ink = at; ink < at + 3; ink++) data[ink] = Math.round((255 - (data[ink] as number)) * paper);
  }
  return withoutAlpha({ data, width: info.width, height: info.height });
}

/** Left in 16 bits, sharp would convert a picture that has a profile to Display P3. */
const inEightBits = (picture: Sharp, { space }: Metadata): Sharp =>
  space === 'rgb16' ? picture.pipelineColourspace('srgb') : picture;

/** A picture, or an animation's first frame: upright, and in sRGB. */
export async function openPicture(path: string): Promise<Sharp> {
  const extension = await pictureExtension(path);
  if (!extension) throw new Refusal('bad_input', 'it is not a picture');
  if (extension === 'svg') return openSvg(path);
  if (extension === 'bmp') {
    const pixels = await decodeBmp(path);
    return pixels.alpha ? fromPixels(pixels) : withoutAlpha(pixels);
  }
  const picture = sharp(path, optionsFor(extension));
  const header = await picture.metadata();
  if (header.format === 'heif') return openHeif(path, header, picture);
  return header.space === 'cmyk' && !header.icc && !header.hasAlpha
    ? fromPlainInks(picture)
    : inEightBits(picture, header);
}
