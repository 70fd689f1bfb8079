import { randomUUID } from 'node:crypto';
import { mkdtemp } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Programs } from '../../config/settings.ts';
import { messageOf, Refusal, refuse } from '../../domain/errors.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import type { SlotMedia } from '../../domain/templates/graphic.ts';
import { quoted } from '../../domain/words.ts';
import { isUrl } from '../feeds/feed.ts';
import { pictureExtension } from '../pictures/format.ts';

const DOWNLOAD_WITHIN_MS = 5 * 60_000;

/** The path of a file, which for a URL is downloaded into a folder first. */
export async function localPathOf(
  source: string,
  folder: string,
  options: { trustedOrigin?: string; signal: AbortSignal },
) {
  if (!isUrl(source)) return resolve(source);
  const { download } = await import('../http/transfer.ts');
  const path = join(folder, randomUUID());
  const signal = AbortSignal.any([options.signal, AbortSignal.timeout(DOWNLOAD_WITHIN_MS)]);
  await download(source, path, { ...options, signal }).catch((error) => {
    throw error instanceof Refusal ? error : new Refusal('bad_input', messageOf(error));
  });
  return path;
}

/** An ordinary still is described from its header, with no program started. */
async function describeStill(path: string): Promise<SlotMedia | undefined> {
  const extension = await pictureExtension(path).catch(() => undefined);
  if (!extension || !['jpg', 'png', 'webp'].includes(extension)) return undefined;
  const { default: sharp } = await import('sharp');
  const header = await sharp(path, { limitInputPixels: false })
    .metadata()
    .catch(() => undefined);
  if (!header || (header.pages ?? 1) > 1) return undefined;
  const { width, height } = header.autoOrient;
  requireWithin(Math.max(width, height), LIMITS.sourcePixels, `Pixels along a side of ${basename(path)}`);
  return { file: path, kind: 'image', duration: 0, picture: { width, height, alpha: header.hasAlpha } };
}

/** A picture or a video on this machine, as a slot's media whose `file` is a path. An animation is copied into `folder`. */
export async function describeLocal(
  path: string,
  name: string,
  session: { folder: string; signal: AbortSignal; programs(): Promise<Programs> },
): Promise<SlotMedia> {
  const still = await describeStill(path);
  if (still) return still;
  const [{ probe }, programs] = [await import('../ffmpeg/probe.ts'), await session.programs()];
  const { kind, duration, picture, plays, repairs } = await probe(programs, path, name);
  if (!picture) refuse(`${quoted(name)} is not a picture or a video.`);
  const media = { file: path, kind, duration, picture, plays };
  if (kind === 'image' || !repairs?.includes('picture')) return media;
  const { repairPicture } = await import('../pictures/copy.ts');
  const job = {
    programs,
    signal: session.signal,
    folder: await mkdtemp(join(session.folder, 'copy-')),
    onProgress() {},
  };
  return { ...media, file: (await repairPicture(job, { ...media, name }, path)).path };
}
