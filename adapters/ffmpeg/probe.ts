import { createReadStream } from 'node:fs';
import { access, constants, stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { fileTypeFromFile } from 'file-type';
import type { Programs } from '../../config/settings.ts';
import { Refusal } from '../../domain/errors.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import type { MediaFacts } from '../../domain/projects/asset.ts';
import { readTypeface } from '../files/fonts.ts';
import { IMAGE_DEMUXERS, safeInput } from './ffmpeg.ts';
import { describeRecording, openRecording } from './recording.ts';
import { badFile, displaySize, type Probed, type ProbeInput, runProbe, truncated } from './report.ts';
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

/** Decodes the picture, since only a decoded frame carries its EXIF rotation. */
async function probeStill(file: ProbeInput): Promise<MediaFacts> {
  const limit = ['-max_pixels', String(LIMITS.sourcePixels ** 2)];
  const { streams, frames, log } = await runProbe(file, true, [...limit, '-show_frames', '-read_intervals', '%+#1']);
  if (/exceeds specified max|picture size \d+x\d+ is invalid/i.test(log)) {
    throw new Refusal('too_large', `${file.name} is over the limit of ${LIMITS.sourcePixels} pixels along a side.`);
  }
  if (!frames?.[0] || log.includes('overread')) throw truncated(file.name);
  return { kind: 'image', duration: 0, picture: displaySize({ ...streams[0], ...frames[0] }, file.name) };
}

/** What a file holds, judged by its content. Anything unusable is refused under `name`. */
export async function probe(programs: Programs, path: string, name: string): Promise<Probed> {
  const size = await sizeOf(path, name);
  const type = await fileTypeFromFile(path).catch(() => undefined);
  const extension = type?.ext === 'apng' ? 'png' : (type?.ext ?? '');
  if (extension === 'heic') throw badFile(name, 'is a HEIC photo. Export it as JPEG or PNG');
  if (await isPlaylist(path)) throw badFile(name, 'is a playlist that names other files, not media');
  const isCutOff = await endsEarly(path, size, extension);
  // Part of a recording is worth having. Part of a picture or a font is not.
  if (isCutOff && /^(image|font)\//.test(type?.mime ?? '')) throw truncated(name);

  if (FONTS.includes(extension)) {
    await readTypeface(path).catch(() => Promise.reject(truncated(name)));
    return { kind: 'font', duration: 0, extension };
  }
  if (extension in IMAGE_DEMUXERS) {
    return { ...(await probeStill({ programs, input: safeInput(path, extension), name })), extension };
  }
  const recognised = /^(video|audio)\//.test(type?.mime ?? '');
  const recording = await openRecording({ programs, input: safeInput(path, ''), name }, recognised);
  if (extension === 'gif' && recording.video?.nb_frames === '1') return { ...(await probeStill(recording)), extension };
  const probed = await describeRecording(recording, isCutOff);
  return ['webm', 'mov'].includes(extension) ? { ...probed, extension } : probed;
}
