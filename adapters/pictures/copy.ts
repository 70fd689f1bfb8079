import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LIMITS } from '../../domain/limits.ts';
import type { Asset, Picture } from '../../domain/projects/asset.ts';
import { FfmpegError, FfmpegKilled } from '../ffmpeg/ffmpeg.ts';
import type { RepairJob } from '../ffmpeg/repair.ts';
import { badFile } from '../ffmpeg/report.ts';
import { readAnimation, writeAnimation } from './animation.ts';
import { causeOf } from './describe.ts';
import { pictureExtension } from './format.ts';
import { fromPixels, openPicture, pixelsOf } from './open.ts';
import { bleed } from './transparency.ts';

type Source = Pick<Asset, 'name' | 'kind' | 'picture'>;

interface Written {
  path: string;
  extension: string;
  picture?: Picture;
}

/** As a PNG, a photo would be too large for many providers. */
const PHOTOS = ['jpg', 'heic'];
const PHOTO_QUALITY = { quality: 97, chromaSubsampling: '4:4:4' };
const LARGEST = { width: LIMITS.canvasPixels, height: LIMITS.canvasPixels };

/** Node writes the file, since its errors have codes and libvips's have none. */
async function writeStill({ folder }: RepairJob, asset: Source, path: string, from: string): Promise<Written> {
  const opened = await openPicture(path);
  const { alpha, width = 0, height = 0 } = asset.picture ?? {};
  const extension = !alpha && PHOTOS.includes(from) ? 'jpg' : 'png';
  const written = { path: join(folder, `picture.${extension}`), extension };
  if (!alpha) {
    const encoded = extension === 'jpg' ? opened.jpeg(PHOTO_QUALITY) : opened.removeAlpha().png();
    await writeFile(written.path, await encoded.toBuffer());
    return written;
  }
  // All its pixels are held in memory at once.
  const isHuge = Math.max(width, height) > LIMITS.canvasPixels;
  const pixels = await pixelsOf(isHuge ? opened.resize({ ...LARGEST, fit: 'inside' }) : opened);
  await writeFile(written.path, await fromPixels(bleed(pixels)).png().toBuffer());
  return { ...written, picture: { width: pixels.width, height: pixels.height, alpha } };
}

/** Such as a full disk. An FfmpegError is the encoder's, which is given frames that are already decoded. */
const isMachineFault = (error: unknown): boolean =>
  error instanceof FfmpegKilled || error instanceof FfmpegError || Boolean((error as NodeJS.ErrnoException).syscall);

/** Writes the copy of a still, upright and in 8-bit sRGB, or of an animation. */
export async function repairPicture(job: RepairJob, asset: Source, path: string): Promise<Written> {
  const extension = (await pictureExtension(path)) ?? '';
  try {
    const animation = asset.kind === 'video' && (await readAnimation(path, extension));
    return await (animation
      ? writeAnimation(job, path, extension, animation)
      : writeStill(job, asset, path, extension));
  } catch (error) {
    job.signal?.throwIfAborted();
    if (isMachineFault(error)) throw error;
    throw badFile(asset.name, `cannot be decoded (${causeOf(error)})`);
  }
}
