import { z } from 'zod';
import { Refusal, refuse } from '../../domain/errors.ts';
import { fairSlots } from '../../domain/fair-slots.ts';
import { LIMITS } from '../../domain/limits.ts';
import { type Asset, asPlayed, isPictureFile } from '../../domain/projects/asset.ts';
import { SCALABLE } from '../../domain/render/graph.ts';
import type { Size } from '../../domain/render/input.ts';
import { toSeconds } from '../../domain/time.ts';
import { quoted } from '../../domain/words.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { assetId } from '../schemas.ts';
import { assetOf } from './library.ts';

/** Seeking to the very end of a clip finds no frame. */
const TAIL_SECONDS = 0.25;

// One at a time, so that a page full of pictures cannot take the server's cores.
const inSlot = fairSlots(1);
/** A frame is decoded from the keyframe before it, which may be hours earlier. */
const DRAW_WITHIN_SECONDS = 30;

/** A cache of thumbnails, oldest first, since every page asks for the same ones. */
const recent = new Map<string, string>();
const MOST_REMEMBERED = 500;

async function draw({ programs, storage }: Caller, asset: Asset, seconds: number, size: Size): Promise<Buffer> {
  const path = await storage.pathOf(asset.file);
  if (isPictureFile(asset)) {
    const { asJpeg } = await import('../../adapters/pictures/shown.ts');
    return asJpeg(path, size, true);
  }
  const { runFfmpeg, safeInput } = await import('../../adapters/ffmpeg/ffmpeg.ts');
  const at = Math.min(seconds, toSeconds(asset.duration) - TAIL_SECONDS);
  const args = [
    ...(at > 0 ? ['-ss', at.toFixed(3)] : []),
    ...safeInput(path),
    ...[
      '-map',
      '0:V:0',
      '-frames:v',
      '1',
      '-vf',
      `${SCALABLE},scale=${size.width}:${size.height},setsar=1,format=yuvj420p`,
    ],
    ...['-q:v', '4', '-f', 'mjpeg', '-'],
  ];
  return (await runFfmpeg(programs, args, { signal: AbortSignal.timeout(DRAW_WITHIN_SECONDS * 1000) })).stdout;
}

export const getThumbnail = defineOperation({
  summary: 'A small JPEG of a picture, or of a moment in a video, as a data URL. No file is stored.',
  role: 'viewer',
  route: 'GET /assets/{asset}/thumbnail',
  input: z.strictObject({
    asset: assetId,
    seconds: z.number().min(0).max(LIMITS.timelineSeconds).default(0),
    height: z.int().min(16).max(720).default(180),
  }),
  output: z.object({ image: z.string() }),
  async handle({ asset: id, seconds, height }, caller) {
    const stored = await assetOf(caller, id);
    const asset = isPictureFile(stored) ? stored : asPlayed(stored);
    const { name, picture, file } = asset;
    if (!picture) refuse(`${quoted(name)} has no picture.`);
    const key = `${file} ${seconds} ${height}`;
    const known = recent.get(key);
    if (known) return { image: known };
    const size = {
      width: Math.min(4 * height, Math.max(1, Math.round((height * picture.width) / picture.height))),
      height,
    };
    const jpeg = await inSlot({ workspace: caller.workspace }, () => draw(caller, asset, seconds, size)).catch(
      (error) => {
        if (error.name !== 'TimeoutError') throw error;
        throw new Refusal('too_large', `That moment of ${quoted(name)} takes over ${DRAW_WITHIN_SECONDS} s to decode.`);
      },
    );
    const image = `data:image/jpeg;base64,${jpeg.toString('base64')}`;
    recent.set(key, image);
    if (recent.size > MOST_REMEMBERED) recent.delete(recent.keys().next().value as string);
    return { image };
  },
});
