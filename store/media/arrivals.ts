// A file is stored before its asset is saved, so a process that dies in between leaves a file that no row names. Such files
// are never found by comparing storage with the assets, because to an older or a wrong database good files look the same.
// Each file is recorded as an arrival before it is stored, and `saveAsset` deletes that record.
import { randomUUID } from 'node:crypto';
import type { Db } from '../db.ts';
import type { Storage } from './storage.ts';

/** With the hash of a file's key, the advisory lock that keeps storing the file and deleting it apart. */
const FILE_LOCK = 7_100_002;
const SWEEP_MARKER = 'last-swept';

/** Storage that records each file's arrival. A file is not deleted while it has one. */
export function recordingArrivals(db: Db, storage: Storage): Storage {
  async function record(file: string): Promise<void> {
    const isNew = !(await storage.has(file));
    await db.run`
      insert into arrivals (file, is_new)
      select ${file}::text, ${isNew}::boolean from pg_advisory_xact_lock_shared(${FILE_LOCK}, hashtext(${file}))`;
  }
  return {
    ...storage,
    put: (path, extension) => storage.put(path, extension, record),
    keep: (path, extension) => storage.keep(path, extension, record),
  };
}

/** Until the transaction ends, nothing starts to store this file. Resolves to what needs it now. */
export async function lockFile(tx: Db, file: string): Promise<{ arriving: boolean; saved: boolean }> {
  await tx.run`select pg_advisory_xact_lock(${FILE_LOCK}, hashtext(${file}))`;
  return tx.one`
    select exists (select from arrivals where file = ${file}) as arriving,
      exists (select from assets where file = ${file} or copy_file = ${file}) as saved`;
}

/** Queues for deletion each file that was new to storage, and whose asset has not been saved hours later. */
export const expireArrivals = (db: Db, storage: Storage) =>
  db.transaction(async (tx) => {
    const { token } = await tx.one<{ token: string | null }>`select token from storage_sweep for update`;
    const knowsStorage = token === ((await storage.readMarker(SWEEP_MARKER)) ?? null);
    // The asset of such a file may have been saved in a time, or a database, that this one does not know.
    await tx.run`
      update arrivals set is_new = false
      where is_new and (not ${knowsStorage} or since < (select max(lost_until) from restores))`;
    await tx.run`
      with abandoned as (delete from arrivals where since < now() - interval '6 hours' returning file, is_new)
      insert into leftovers (kind, name) select distinct 'expired', file from abandoned where is_new on conflict do nothing`;
    const next = randomUUID();
    await tx.run`update storage_sweep set token = ${next}`;
    await storage.writeMarker(SWEEP_MARKER, next);
  });
