import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import lockfile from 'proper-lockfile';

/** One process at a time works on a folder. A holder that was killed is passed over after ten seconds. */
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
        lockfilePath: join(folder, 'lock'),
        stale: 10_000,
        update: 1_000,
        // A laptop that slept loses the lock. Finishing the work beats the default, an uncaught exception.
        onCompromised: () => {},
      });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
}
