import { createReadStream, type ReadStream } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import type { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';

/** A text is compressed, and a file is stored as it is. */
export type ZipEntry = { name: string } & ({ text: string } | { path: string });

/** The earliest time that a zip can hold. With it, the same entries make the same bytes on any machine. */
const UNDATED = { mtime: new Date(1980, 0, 1), forceDosTimestamp: true };

/** Streams one file at a time, so memory does not grow with their size. Past 4 GB it writes ZIP64. */
export async function writeZip(
  path: string,
  entries: ZipEntry[],
  { signal, onProgress }: { signal?: AbortSignal; onProgress?: (fraction: number) => void },
): Promise<void> {
  const zip = new (await import('yazl')).ZipFile();
  const output = zip.outputStream as PassThrough;
  const fail = (error: Error) => output.destroy(error);
  const sizes = await Promise.all(entries.map(async (entry) => ('path' in entry ? (await stat(entry.path)).size : 0)));
  const total = sizes.reduce((sum, size) => sum + size, 1);
  let reading: ReadStream | undefined;

  zip.on('error', fail);
  for (const [index, entry] of entries.entries()) {
    if ('text' in entry) zip.addBuffer(Buffer.from(entry.text), entry.name, UNDATED);
    else
      zip.addReadStreamLazy(entry.name, { ...UNDATED, compress: false, size: sizes[index] }, (give) => {
        reading = createReadStream(entry.path).on('error', fail);
        give(null, reading);
      });
  }
  zip.end();

  async function* counted(chunks: AsyncIterable<Buffer>) {
    let written = 0;
    for await (const chunk of chunks) {
      written += chunk.length;
      onProgress?.(Math.min(1, written / total));
      yield chunk;
    }
  }
  const save = (chunks: AsyncIterable<Buffer>) => writeFile(path, counted(chunks));
  await pipeline(output, save, { signal }).finally(() => reading?.destroy());
}
