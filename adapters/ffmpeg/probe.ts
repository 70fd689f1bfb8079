import { createReadStream } from 'node:fs';
import { access, constants, stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { fileTypeFromFile } from 'file-type';
import type { Programs } from '../../config/settings.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import { readTypeface } from '../files/fonts.ts';
import { pictureExtension } from '../pictures/format.ts';
import { safeInput } from './ffmpeg.ts';
import { describeRecording, openRecording } from './recording.ts';
import { badFile, type Probed, truncated } from './report.ts';
import { endsEarly } from './truncation.ts';

const FONTS = ['ttf', 'otf', 'ttc'];

/** Only for a clearer message. It is `safeInput` that keeps ffmpeg from following a playlist. */
async function isPlaylist(path: string): Promise<boolean> {
  const head = await text(createReadStream(path, { end: 999 }));
  return /^\s*(#EXTM3U|ffconcat |file ['/.]|<\?xml[^>]*>\s*<MPD|<MPD)/.test(head);
}

async function sizeOf(path: string, name: string): Promise<number> {
  const found = await access(path, constants.R_OK).then(
    () => stat(path),
    ({ code }) => {
      throw badFile(name, code === 'EACCES' ? 'cannot be read: permission denied' : 'does not exist');
    },
  );
  if (!found.isFile()) throw badFile(name, found.isDirectory() ? 'is a folder, not a file' : 'is not an ordinary file');
  if (found.size === 0) throw badFile(name, 'is empty');
  requireWithin(found.size, LIMITS.mediaBytes, `Bytes in ${name}`);
  return found.size;
}

/** What a file holds, judged by its content. Anything unusable is refused under `name`. */
export async function probe(programs: Programs, path: string, name: string): Promise<Probed> {
  const size = await sizeOf(path, name);
  const type = await fileTypeFromFile(path).catch(() => undefined);
  const extension = type?.ext ?? '';
  if (await isPlaylist(path)) throw badFile(name, 'is a playlist that names other files, not media');
  const isCutOff = await endsEarly(path, size, extension);
  // Part of a recording is worth having. Part of a picture or a font is not.
  if (isCutOff && /^(image|font)\//.test(type?.mime ?? '')) throw truncated(name);

  if (FONTS.includes(extension)) {
    await readTypeface(path).catch(() => Promise.reject(truncated(name)));
    return { kind: 'font', duration: 0, extension };
  }
  const recognised = /^(video|audio)\//.test(type?.mime ?? '');
  const picture = recognised ? undefined : await pictureExtension(path);
  if (picture) {
    const { describePictureFile } = await import('../pictures/describe.ts');
    return {
      ...(await describePictureFile({ programs, path, name, extension: picture, bytes: size })),
      extension: picture,
    };
  }
  const recording = await openRecording({ programs, input: safeInput(path, ''), name }, recognised);
  const probed = await describeRecording(recording, isCutOff);
  return ['webm', 'mov'].includes(extension) ? { ...probed, extension } : probed;
}
