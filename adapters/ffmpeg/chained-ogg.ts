import { createReadStream } from 'node:fs';
import { appendFile, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { sum } from 'd3-array';
import type { Programs } from '../../config/settings.ts';
import { runFfmpeg } from './ffmpeg.ts';

const HEADER_BYTES = 27;
const BEGINS_STREAM = 2;
const RAW = ['-f', 's24le', '-ar', '48000', '-ac', '2'];

/** The bytes at which the parts begin, and then the end of the last. A page is a header, a table of lengths and their data. */
async function boundsOf(path: string): Promise<number[]> {
  const [file, page, bounds] = [await open(path), Buffer.alloc(HEADER_BYTES + 255), [0]];
  try {
    const { size } = await file.stat();
    for (let [at, wasFirst] = [0, true]; at + HEADER_BYTES <= size; ) {
      await file.read(page, 0, page.length, at);
      if (page.toString('latin1', 0, 4) !== 'OggS') break;
      const isFirst = (page.readUInt8(5) & BEGINS_STREAM) > 0;
      if (isFirst && !wasFirst) bounds.push(at);
      const table = page.subarray(HEADER_BYTES, HEADER_BYTES + page.readUInt8(26));
      [at, wasFirst] = [at + HEADER_BYTES + table.length + sum(table), isFirst];
    }
    return [...bounds, size];
  } finally {
    await file.close();
  }
}

/**
 * Writes the sound of an Ogg file that is several joined, as a recorded radio stream is, to one stereo FLAC file. Each
 * part is decoded alone, since ffmpeg 9 would decode them all with the first one's headers.
 */
export async function unchainOgg(
  job: { programs: Programs; folder: string; signal?: AbortSignal; onProgress(fraction: number): void },
  path: string,
  output: string,
): Promise<void> {
  const { programs, signal } = job;
  const [bounds, raw] = [await boundsOf(path), join(job.folder, 'unchained.raw')];
  for (const [part, end] of bounds.slice(1).entries()) {
    const stdin = createReadStream(path, { start: bounds[part], end: end - 1 });
    const args = ['-protocol_whitelist', 'pipe', '-f', 'ogg', '-i', 'pipe:0', '-map', '0:a:0', ...RAW, '-'];
    await runFfmpeg(programs, args, { signal, stdin, onOutput: (chunk) => appendFile(raw, chunk) });
    job.onProgress((0.9 * end) / (bounds.at(-1) ?? end));
  }
  await runFfmpeg(programs, [...RAW, '-i', `file:${raw}`, '-f', 'flac', `file:${output}`], { signal });
  await rm(raw);
}
