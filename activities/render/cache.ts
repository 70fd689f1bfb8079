import { link, mkdir, open, readdir, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import type { RenderContext } from './context.ts';

const ignoring = (code: string) => (error: NodeJS.ErrnoException) => {
  if (error.code !== code) throw error;
};

/**
 * Encoded pieces, named for their content. A render works on hard links in its own folder, so it needs no lock:
 * an entry appears whole or not at all, and one that is evicted meanwhile lives on until the render ends.
 */
export function openCache({ storage, env, folder }: RenderContext) {
  const shelf = join(storage.cacheFolder, 'render');
  const mostBytes = env.GREENLIGHT_RENDER_CACHE_MB * 1e6;
  const used = new Set<string>();
  let grown = false;

  /** Whether a piece is in the render's folder under its name, having been linked there if the cache holds it. */
  async function take(name: string): Promise<boolean> {
    const own = join(folder, name);
    if (!used.has(name) && (await link(join(shelf, name), own).then(() => true, ignoring('ENOENT')))) {
      used.add(name);
      await utimes(own, new Date(), new Date());
    }
    return used.has(name);
  }

  return {
    take,

    /** Puts a piece in the render's folder under its name, having `make` write it there if the cache lacks it. */
    async fetch(name: string, make: (path: string) => Promise<void>): Promise<void> {
      if (await take(name)) return;
      used.add(name);
      const [kept, own] = [join(shelf, name), join(folder, name)];
      await make(own);
      const file = await open(own);
      await file.sync().finally(() => file.close());
      await mkdir(shelf, { recursive: true });
      await link(own, kept).catch(ignoring('EEXIST'));
      grown = true;
    },

    /** Forgets every piece that this render used, so that the next attempt starts clean. */
    async discard(): Promise<void> {
      for (const name of used) await rm(join(shelf, name), { force: true });
    },

    /** Evicts what has gone longest unused, down to the limit. */
    async trim(): Promise<void> {
      if (!grown) return;
      const look = (name: string) =>
        stat(join(shelf, name)).then(({ size, mtimeMs }) => ({ name, size, mtimeMs }), ignoring('ENOENT'));
      const entries = (await Promise.all((await readdir(shelf)).map(look))).flatMap((entry) => entry ?? []);
      let bytes = 0;
      for (const { name, size } of entries.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
        bytes += size;
        if (bytes > mostBytes) await rm(join(shelf, name), { force: true });
      }
    },
  };
}

export type Cache = ReturnType<typeof openCache>;
