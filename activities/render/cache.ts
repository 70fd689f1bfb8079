import { join, resolve } from 'node:path';
import { openLocalCache } from '../../store/media/local-cache.ts';
import { inParallel, type RenderContext, type RenderServices } from './context.ts';

const TRANSFERS_AT_ONCE = 8;

/** Encoded segments and sound, named by content hash: this machine's, and behind them those that all workers share. */
function openCache({ storage, env, folder, signal, shared, shares }: RenderContext) {
  const local = openLocalCache(storage, env.GREENLIGHT_RENDER_CACHE_MB);
  const used = new Set<string>();
  const pathOf = (name: string) => join(folder, name);

  /** Puts entries in the render's folder. Resolves to those that neither cache holds. */
  async function restore(names: string[]): Promise<Set<string>> {
    const wanted = [...new Set(names)].filter((name) => !used.has(name));
    for (const name of wanted) if (await local.restore(name, pathOf(name))) used.add(name);
    const asked = wanted.filter((name) => shares || !used.has(name));
    if (shared && asked.length > 0) {
      const found = await shared.find(asked);
      const transfers = asked.map((name) => async () => {
        const entry = found.get(name);
        if (used.has(name)) return entry ?? shared.add(name, pathOf(name));
        if (!entry || !(await shared.fetch(entry, pathOf(name)))) return;
        used.add(name);
        await local.add(name, pathOf(name));
      });
      await inParallel(transfers, TRANSFERS_AT_ONCE, signal);
    }
    return new Set(wanted.filter((name) => !used.has(name)));
  }

  /** Puts entries in the render's folder. `create` writes there those that are missing, and they are added to the cache. */
  async function ensureAll(names: string[], create: (missing: Set<string>) => Promise<void>): Promise<void> {
    const missing = await restore(names);
    if (missing.size === 0) return;
    for (const name of missing) used.add(name);
    await create(missing);
    for (const name of missing) {
      await local.add(name, pathOf(name));
      if (shares) await shared?.add(name, pathOf(name));
    }
  }

  return {
    restore,
    ensureAll,
    ensure: (name: string, create: (path: string) => Promise<void>) => ensureAll([name], () => create(pathOf(name))),

    /** Deletes every entry that this render used, so that the next attempt starts clean. */
    async discard(): Promise<void> {
      for (const name of used) await local.remove(name);
      await shared?.discard([...used]);
    },

    trim: local.trim,
  };
}

export type Cache = ReturnType<typeof openCache>;

export function withRenderContext<T>(
  services: RenderServices,
  signal: AbortSignal | undefined,
  work: (context: RenderContext, cache: Cache) => Promise<T>,
): Promise<T> {
  const { storage, programs, env, shared, shares } = services;
  return storage.withScratch(async (folder) => {
    const context = { storage, programs, env, shared, shares, signal, folder: resolve(folder) };
    const cache = openCache(context);
    return work(context, cache).finally(() => cache.trim());
  });
}
