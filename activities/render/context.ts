import type { MediaServices } from '../../adapters/media-services.ts';
import type { SharedCache } from '../../store/media/shared-cache.ts';

/** A rendered file failed a check. The message says which, in one line. */
export class OutputCheckError extends Error {
  override readonly name = 'OutputCheckError';
}

export interface RenderServices extends MediaServices {
  /** Where to look for what this machine's cache lacks. */
  shared?: SharedCache;
  /** Whether what is encoded goes there too. */
  shares?: boolean;
}

/** What all of one render works with. */
export interface RenderContext extends RenderServices {
  /** Scratch space, deleted when the render ends. */
  folder: string;
  signal?: AbortSignal;
}

/**
 * Runs tasks a few at a time. The first failure cancels the rest, and is thrown only once they have all stopped, so
 * that nothing still writes to a folder that is being deleted.
 */
export async function inParallel(
  tasks: Iterable<(signal: AbortSignal) => Promise<unknown>>,
  concurrency: number,
  outer?: AbortSignal,
): Promise<void> {
  const stop = new AbortController();
  const signal = outer ? AbortSignal.any([outer, stop.signal]) : stop.signal;
  const queue = [...tasks].values();
  const work = async () => {
    for (const task of queue) if (!signal.aborted) await task(signal).catch((error) => stop.abort(error));
  };
  await Promise.all(Array.from({ length: concurrency }, work));
  signal.throwIfAborted();
}
