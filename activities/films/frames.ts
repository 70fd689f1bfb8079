import { runFfmpeg, safeInput } from '../../adapters/ffmpeg/ffmpeg.ts';
import type { MediaServices } from '../../adapters/media-services.ts';
import { type Asset, isPictureFile } from '../../domain/projects/asset.ts';
import { SCALABLE } from '../../domain/render/graph.ts';
import { type Ticks, toSeconds } from '../../domain/time.ts';

const SIDE = 768;
const SHRINK = `scale='min(${SIDE},iw)':'min(${SIDE},ih)':force_original_aspect_ratio=decrease,format=yuvj420p`;

/** One small JPEG of an asset, for a vision model. It is empty if the asset has no frame at that time. */
export async function frameOf({ storage, programs }: MediaServices, asset: Asset, at: Ticks = 0, signal?: AbortSignal) {
  const path = await storage.pathOf(asset.file);
  if (isPictureFile(asset)) {
    const { asJpeg } = await import('../../adapters/pictures/shown.ts');
    return asJpeg(path, { width: SIDE, height: SIDE });
  }
  const input = ['-ss', `${toSeconds(at)}`, ...safeInput(path)];
  const output = ['-frames:v', '1', '-q:v', '4', '-f', 'mjpeg', '-'];
  const args = [...input, '-map', '0:V:0', '-vf', `${SCALABLE},${SHRINK}`, ...output];
  return (await runFfmpeg(programs, args, { signal })).stdout;
}

/** What a vision model is shown of an asset: a still itself, or frames from through a clip. */
export async function sampleFrames(services: MediaServices, asset: Asset, frames: number, signal?: AbortSignal) {
  const moments = isPictureFile(asset) ? 1 : frames;
  const glimpses = [];
  for (let index = 0; index < moments; index++) {
    const image = await frameOf(services, asset, (asset.duration * (index + 0.5)) / moments, signal);
    if (image.length) glimpses.push({ image, type: 'image/jpeg' as const });
  }
  return glimpses;
}
