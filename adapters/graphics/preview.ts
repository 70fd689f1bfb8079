import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { checkLayout } from '../../domain/templates/check.ts';
import { PLACEHOLDER } from '../../domain/templates/filling.ts';
import type { Graphic } from '../../domain/templates/graphic.ts';
import { PLACEHOLDER_SIZE } from '../../domain/templates/preview.ts';
import type { MediaServices } from '../media-services.ts';
import { drawStill } from './draw.ts';
import { layOut } from './layout.ts';

/** Hills under a sun, in greys that suit any brand. */
const PLACEHOLDER_PICTURE = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 12 12"
  width="${PLACEHOLDER_SIZE.width}" height="${PLACEHOLDER_SIZE.height}">
  <path fill="#c5cad3" d="M0 0h12v12H0z"/><circle fill="#eef0f3" cx="7.6" cy="4.5" r=".9"/>
  <path fill="#a2a9b5" d="M3 12l5.4-5.2L12 10v2z"/><path fill="#7f8795" d="M0 9.6l4.4-4.2L11.4 12H0z"/></svg>`;

/** Lends services that also have the placeholder's picture. */
export function withPlaceholderPicture<T>(services: MediaServices, work: (services: MediaServices) => Promise<T>) {
  const { storage } = services;
  return storage.withScratch(async (folder) => {
    const path = join(folder, 'placeholder.svg');
    await writeFile(path, PLACEHOLDER_PICTURE);
    const pathOf = async (file: string) => (file === PLACEHOLDER ? path : storage.pathOf(file));
    return work({ ...services, storage: { ...storage, pathOf } });
  });
}

/** A still of a graphic, at a time in seconds or else at the moment when the most of its text can be read. */
export async function drawPreview(services: MediaServices, graphic: Graphic, format: 'png' | 'jpg', at?: number) {
  const seconds = at ?? (await checkLayout(await layOut(graphic, services.storage))).fullest;
  const drawn = { ...graphic, transparent: graphic.transparent && format === 'png' };
  const png = await withPlaceholderPicture(services, (lent) => drawStill(lent, drawn, seconds));
  if (format === 'png') return png;
  const { default: sharp } = await import('sharp');
  return sharp(png).jpeg({ quality: 88, chromaSubsampling: '4:4:4' }).toBuffer();
}
