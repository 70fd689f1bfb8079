import { runFfmpeg, safeInput } from '../../adapters/ffmpeg/ffmpeg.ts';
import type { MediaServices } from '../../adapters/media-services.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { SCALABLE } from '../../domain/render/graph.ts';
import { toSeconds } from '../../domain/time.ts';

const SHRINK = "scale='min(768,iw)':'min(768,ih)':force_original_aspect_ratio=decrease,format=yuvj420p";

/** What a vision model is shown of an asset: a still itself, or frames from through a clip. */
export async function sampleFrames(
  { storage, programs }: MediaServices,
  asset: Asset,
  frames: number,
  signal?: AbortSignal,
) {
  const input = safeInput(await storage.pathOf(asset.file));
  const moments = asset.kind === 'video' ? frames : 1;
  const glimpses = [];
  for (let index = 0; index < moments; index++) {
    const seek = asset.kind === 'video' ? ['-ss', `${(toSeconds(asset.duration) * (index + 0.5)) / moments}`] : [];
    const args = [
      ...seek,
      ...input,
      '-map',
      '0:V:0',
      '-vf',
      `${SCALABLE},${SHRINK}`,
      '-frames:v',
      '1',
      '-q:v',
      '4',
      '-f',
      'mjpeg',
      '-',
    ];
    const { stdout } = await runFfmpeg(programs, args, { signal });
    if (stdout.length) glimpses.push({ image: stdout, type: 'image/jpeg' as const });
  }
  return glimpses;
}
