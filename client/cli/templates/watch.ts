import { EventEmitter, once } from 'node:events';
import { watch } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** An editor saves in several steps. */
const SETTLE_MS = 60;

/** Does `work` now, and again after each change to one of these files, until the signal stops it. */
export async function repeatOnChange(paths: string[], signal: AbortSignal, work: () => Promise<void>): Promise<void> {
  const changes = new EventEmitter();
  let changed = false;
  // Many editors replace a file and do not write to it, so it is the folder that is watched.
  for (const path of paths) {
    watch(dirname(resolve(path)), { signal }, (_, name) => {
      if (name !== basename(path)) return;
      changed = true;
      changes.emit('change');
    });
  }
  while (!signal.aborted) {
    changed = false;
    await work();
    if (!changed) await once(changes, 'change', { signal }).catch(() => {});
    await sleep(SETTLE_MS);
  }
}
