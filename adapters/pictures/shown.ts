// A picture for a model or a page to look at. Load this file with import(): sharp is slow to load.
import type { Sharp } from 'sharp';
import type { Size } from '../../domain/render/input.ts';
import { fromPixels, openPicture, pixelsOf } from './open.ts';
import { grounded, groundFor } from './transparency.ts';

/** What is clear becomes a ground that the rest stands out against. */
async function flattened(picture: Sharp): Promise<Sharp> {
  const pixels = await pixelsOf(picture);
  const grey = groundFor(pixels);
  return fromPixels(pixels).flatten({ background: { r: grey, g: grey, b: grey } });
}

/** A JPEG that fits within a size. */
export async function asJpeg(path: string, within: Size, enlarge = false): Promise<Buffer> {
  const picture = await openPicture(path);
  const withoutEnlargement = !enlarge && !path.endsWith('.svg');
  return (await flattened(picture.resize({ ...within, fit: 'inside', withoutEnlargement })))
    .jpeg({ quality: 90 })
    .toBuffer();
}

/** 8-bit RGB, cropped to fill a size. */
export async function asFilledRgb(path: string, size: Size): Promise<Buffer> {
  const picture = await openPicture(path);
  return (await flattened(picture.resize({ ...size, fit: 'cover' }))).raw().toBuffer();
}

/** A transparent PNG that also looks right to a model that drops the transparency, as many do. */
export async function asGroundedPng(path: string): Promise<Buffer> {
  return fromPixels(grounded(await pixelsOf(await openPicture(path))))
    .png()
    .toBuffer();
}
