import { link, mkdir, open, readdir, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { sum } from 'd3-array';
import type { RenderContext } from './context.ts';

const ignoring = (code: string) => (error: NodeJS.ErrnoException) => {
  if (error.code !== code) throw error;
};

/** Measuring a cache reads every entry, so a batch that did so for each row would slow down as it went. */
const MEASURE_EVERY_MS = 60_000;
/** A full cache is trimmed this far, so that it is not full again after one render. */
const TRIMMED_TO = 0.9;

/** By folder: its size when this process last measured it, plus what this process has added since. */
const sizes = new Map<string, { bytes: number; measuredAt: number }>();

/**
 * Encoded segments and sound, named by content hash. A render works on hard links in its own folder, so it needs no
 * lock: an entry appears whole or not at all, and one that is evicted meanwhile lives on until the render ends.
 */
export function openCache({ storage, env, folder }: RenderContext) {
  const cacheFolder = join(storage.cacheFolder, 'render');
  const maxBytes = env.GREENLIGHT_RENDER_CACHE_MB * 1e6;
  const used = new Set<string>();
  let addedBytes = 0;

  /** Links an entry into the render's folder. False if the cache does not hold it. */
  async function restore(name: string): Promise<boolean> {
    const own = join(folder, name);
    if (!used.has(name) && (await link(join(cacheFolder, name), own).then(() => true, ignoring('ENOENT')))) {
      used.add(name);
      await utimes(own, new Date(), new Date());
    }
    return used.has(name);
  }

  return {
    restore,

    /** Puts an entry in the render's folder. On a miss, `create` writes it there and it is added to the cache. */
    async ensure(name: string, create: (path: string) => Promise<void>): Promise<void> {
      if (await restore(name)) return;
      used.add(name);
      const [cached, own] = [join(cacheFolder, name), join(folder, name)];
      await create(own);
      const file = await open(own);
      await file.sync().finally(() => file.close());
      await mkdir(cacheFolder, { recursive: true });
      await link(own, cached).catch(ignoring('EEXIST'));
      addedBytes += (await stat(own)).size;
    },

    /** Deletes every entry that this render used, so that the next attempt starts clean. */
    async discard(): Promise<void> {
      for (const name of used) await rm(join(cacheFolder, name), { force: true });
    },

    /** Evicts the least recently used entries, down to the size limit. */
    async evict(): Promise<void> {
      if (!addedBytes) return;
      const known = sizes.get(cacheFolder);
      if (known) known.bytes += addedBytes;
      if (known && known.bytes <= maxBytes && Date.now() - known.measuredAt < MEASURE_EVERY_MS) return;

      const statOf = (name: string) =>
        stat(join(cacheFolder, name)).then(({ size, mtimeMs }) => ({ name, size, mtimeMs }), ignoring('ENOENT'));
      const entries = (await Promise.all((await readdir(cacheFolder)).map(statOf))).flatMap((entry) => entry ?? []);
      let bytes = sum(entries, ({ size }) => size);
      const target = bytes > maxBytes ? TRIMMED_TO * maxBytes : bytes;
      for (const { name, size } of entries.sort((a, b) => a.mtimeMs - b.mtimeMs)) {
        if (bytes <= target) break;
        await rm(join(cacheFolder, name), { force: true });
        bytes -= size;
      }
      sizes.set(cacheFolder, { bytes, measuredAt: Date.now() });
    },
  };
}

export type Cache = ReturnType<typeof openCache>;
