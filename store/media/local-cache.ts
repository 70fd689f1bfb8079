// This machine's part of the render cache: one folder of files, each named for its content.
import { link, mkdir, readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sum } from 'd3-array';
import { flush, type Storage } from './storage.ts';

const ignoring = (code: string) => (error: NodeJS.ErrnoException) => {
  if (error.code !== code) throw error;
};

/** Measuring a cache reads every entry, so a batch that did so for each row would slow down as it went. */
const MEASURE_EVERY_MS = 60_000;
/** A full cache is trimmed this far, so that it is not full again after one render. */
const TRIMMED_TO = 0.9;

/** By folder: its size when this process last measured it, plus what this process has added since. */
const sizes = new Map<string, { bytes: number; measuredAt: number }>();

const folderOf = ({ cacheFolder }: Storage) => join(cacheFolder, 'render');

/**
 * Jobs work on hard links in their own folders, so it needs no lock: an entry appears whole or not at all, and one that
 * is evicted meanwhile lives on until its job ends.
 */
export function openLocalCache(storage: Storage, megabytes: number) {
  const [folder, maxBytes] = [folderOf(storage), megabytes * 1e6];
  let addedBytes = 0;

  return {
    /** Links an entry to a path. False if the cache does not hold it. */
    async restore(name: string, path: string): Promise<boolean> {
      if (!(await link(join(folder, name), path).then(() => true, ignoring('ENOENT')))) return false;
      await utimes(path, new Date(), new Date());
      return true;
    },

    async add(name: string, path: string): Promise<void> {
      await flush(path);
      await mkdir(folder, { recursive: true });
      await link(path, join(folder, name)).catch(ignoring('EEXIST'));
      addedBytes += (await stat(path)).size;
    },

    remove: (name: string) => rm(join(folder, name), { force: true }),

    /** Evicts the least recently used entries, down to the size limit. */
    async trim(): Promise<void> {
      if (!addedBytes) return;
      const known = sizes.get(folder);
      if (known) known.bytes += addedBytes;
      addedBytes = 0;
      if (known && known.bytes <= maxBytes && Date.now() - known.measuredAt < MEASURE_EVERY_MS) return;

      const statOf = (name: string) =>
        stat(join(folder, name)).then(({ size, mtimeMs }) => ({ name, size, mtimeMs }), ignoring('ENOENT'));
      const entries = (await Promise.all((await readdir(folder)).map(statOf))).flatMap((entry) => entry ?? []);
      let bytes = sum(entries, ({ size }) => size);
      const target = bytes > maxBytes ? TRIMMED_TO * maxBytes : bytes;
      for (const { name, size } of entries.sort((a, b) => a.mtimeMs - b.mtimeMs)) {
        if (bytes <= target) break;
        await rm(join(folder, name), { force: true });
        bytes -= size;
      }
      sizes.set(folder, { bytes, measuredAt: Date.now() });
    },
  };
}

export const hasLocalEntry = async (storage: Storage, name: string): Promise<boolean> =>
  Boolean(await stat(join(folderOf(storage), name)).catch(ignoring('ENOENT')));

/** Empties the cache, unless it was last emptied for this same erasure. */
export async function emptyLocalCache(storage: Storage, erasure: string): Promise<void> {
  const [folder, note] = [folderOf(storage), join(storage.cacheFolder, 'emptied')];
  if (((await readFile(note, 'utf8').catch(ignoring('ENOENT'))) ?? '') === erasure) return;
  for (const name of (await readdir(folder).catch(ignoring('ENOENT'))) ?? [])
    await rm(join(folder, name), { force: true });
  await mkdir(storage.cacheFolder, { recursive: true });
  await writeFile(note, erasure);
}
