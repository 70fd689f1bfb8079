import type { Client } from '@temporalio/client';
import type { Settings } from '../config/settings.ts';
import { openDatabase } from '../store/db.ts';
import { openStorage } from '../store/media/open.ts';

/** The services that operations are answered with. All of a process's callers share them. */
export function openBackend(settings: Settings) {
  const { programs, taskQueue, env } = settings;
  const db = openDatabase(settings.databaseUrl);
  let temporal: Promise<Client> | undefined;
  return {
    db,
    programs,
    taskQueue,
    env,
    storage: openStorage(settings),
    temporal: () =>
      (temporal ??= import('../adapters/temporal/client.ts').then(({ openTemporal }) =>
        openTemporal(settings.temporal),
      )),
    close: async () => void (await Promise.all([db.close(), (await temporal)?.connection.close()])),
  };
}

export type Backend = ReturnType<typeof openBackend>;
