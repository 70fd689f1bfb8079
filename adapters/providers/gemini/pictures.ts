import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type { Job } from '../provider.ts';

const TYPES: Record<string, string> = { '.png': 'image/png', '.jpg': 'image/jpeg', '.webp': 'image/webp' };

/** In base64 this is under 20 MB, the least of the limits that Google gives for a request. */
const BYTES_IN_ALL = 14_000_000;
const SHRUNK = { width: 1536, height: 1536 };

/** A job's pictures, to go inside its request. One that is too large, or of another format, becomes a smaller JPEG. */
export async function inlinePictures({ files }: Job) {
  const shown = () => import('../../pictures/shown.ts');
  const pictures = [];
  for (const { asset, path } of files) {
    const type = TYPES[extname(path)];
    const whole = await (asset.copy?.picture?.alpha ? (await shown()).asGroundedPng(path) : readFile(path));
    const fits = type && whole.length <= BYTES_IN_ALL / files.length;
    const bytes = fits ? whole : await (await shown()).asJpeg(path, SHRUNK);
    pictures.push({ mime_type: fits ? type : 'image/jpeg', data: bytes.toString('base64') });
  }
  return pictures;
}
