import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';

const optionsFor = (folder: string) => ({ lockfilePath: join(folder, 'lock'), stale: 10_000 });

export const isLocked = (folder: string): Promise<boolean> =>
  lockfile.check(folder, { ...optionsFor(folder), realpath: false });

/** Lets one process at a time work on a folder. The lock of a killed process expires after ten seconds. */
export async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  await mkdir(folder, { recursive: true });
  const release = await acquire(folder);
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

async function acquire(folder: string): Promise<() => Promise<void>> {
  for (;;) {
    try {
      return await lockfile.lock(folder, {
        ...optionsFor(folder),
        update: 1_000,
        // A laptop that slept loses the lock. Finishing the work beats the default, an uncaught exception.
        onCompromised: () => {},
      });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
      await sleep(50);
    }
  }
}
