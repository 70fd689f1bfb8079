import { runner } from 'node-pg-migrate';
import { Refusal } from '../domain/errors.ts';
import { openDatabase } from './db.ts';
import { createWorkspace, DEFAULT_WORKSPACE, STARTING_CREDITS } from './workspaces/workspaces.ts';

/** Safe to call from many processes at once: they take turns under an advisory lock. */
export async function migrate(databaseUrl: string, migrationsFolder: string): Promise<void> {
  await runner({
    databaseUrl,
    dir: migrationsFolder,
    migrationsTable: 'migrations',
    direction: 'up',
    singleTransaction: true,
    advisoryLockMode: 'wait',
    log: () => {},
  }).catch((error) => {
    throw new Refusal('configuration', `The database could not be migrated: ${error.message || error.code}`);
  });
  const db = openDatabase(databaseUrl, 1);
  await createWorkspace(db, DEFAULT_WORKSPACE, STARTING_CREDITS).finally(db.close);
}
