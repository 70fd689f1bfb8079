import { Refusal } from '../../domain/errors.ts';
import { DRAFT_PROVIDER } from '../../domain/purchases/models.ts';
import type { Db } from '../db.ts';
import type { Storage } from '../media/storage.ts';

// A restored database is older than the world: see migrations/019_restores.sql.

// Storage is backed up after the database. So a mark in it, of a later time than the database knows, shows a restore.
const MARK = 'last-sent-at';

/** Call it once the purchase is claimed, and before it is sent, with the database's time of the claim. */
export const markClaimInStorage = (storage: Storage, claimedAt: string) => storage.writeMarker(MARK, claimedAt);

/** The same for anything else that must not be done twice, such as a post. */
export async function markInStorage(db: Db, storage: Storage): Promise<void> {
  const { at } = await db.one<{ at: string }>`
    update storage_marks set latest = greatest(latest, now()) returning to_json(latest) #>> '{}' as at`;
  await storage.writeMarker(MARK, at);
}

/** Leaves a mark that no backup knows, so that even one from before restores were recorded is seen to be restored. */
export const markRestoredInStorage = (storage: Storage) => storage.writeMarker(MARK, new Date().toISOString());

/** Records a restore, if there has been one since the last check, and has every open run restarted from its record. */
export async function noticeRestore(db: Db, storage: Storage): Promise<void> {
  if (await db.first`select from checked_database where unchanged`) return;
  const mark = await storage.readMarker(MARK);
  await db.transaction(async (tx) => {
    await tx.run`select from database_check for update`;
    // The database takes note of the mark, which must not show another restore at the next restart.
    await tx.run`
      with sent as (
        select max(sent_at) as at from purchases where provider <> ${DRAFT_PROVIDER}
      ), restored as (
        insert into restores (lost_from)
        select greatest(sent.at - interval '1 min', now() - interval '30 days') from checked_database, sent, storage_marks
        where reloaded or (not unchanged and ${mark}::timestamptz > greatest(sent.at, latest)) returning id
      ), noted as (
        update storage_marks set latest = greatest(latest, ${mark}::timestamptz)
      )
      update runs set workflow_version = 0 where ended_at is null and exists (table restored)`;
    await tx.run`
      update database_check
      set table_oid = 'purchases'::regclass::oid, written_by = pg_current_xact_id(), server_start = pg_postmaster_start_time()`;
  });
}

/** For a row that a workflow has made, and no longer finds. */
export function lostInRestore(id: string): never {
  throw new Refusal('not_found', `The database was restored to a time before ${id} was made.`);
}

export interface LostPeriod {
  /** The latest restore's. */
  id: number;
  from: Date;
  to: Date;
  ageMs: number;
  cleared: boolean;
}

/** The time, over all restores, in which this run's work may have been done already. */
export const lostPeriodOf = (db: Db, run: string): Promise<LostPeriod | undefined> => db.first`
  select max(id) as id, min(lost_from) as "from", max(lost_until) as "to", bool_and(cleared_at is not null) as cleared,
    (extract(epoch from now() - max(lost_until)) * 1000)::bigint as "ageMs"
  from restores_affecting(${run}) having count(*) > 0`;

export const clearRestores = (db: Db) =>
  db.run`update restores set cleared_at = clock_timestamp() where cleared_at is null`;

export const wasRestoredSince = async (db: Db, time: Date): Promise<boolean> =>
  Boolean(await db.first`select from restores where lost_until > ${time} limit 1`);
