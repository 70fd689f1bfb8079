import type { Db } from '../db.ts';

/**
 * Takes a lock for a run, which keeps it through crashes until it is released or the run ends.
 * Resolves to the other run that has it, if one does.
 */
export async function takeLock(db: Db, key: string, run: string): Promise<string | undefined> {
  const { holder } = await db.one<{ holder: string }>`
    insert into run_locks as held values (${key}, ${run})
    on conflict (key) do update set run_id = case
      when exists (select from runs where id = held.run_id and ended_at is not null) then excluded.run_id else held.run_id end
    returning run_id as holder`;
  return holder === run ? undefined : holder;
}

export const releaseLock = (db: Db, key: string, run: string) =>
  db.run`delete from run_locks where key = ${key} and run_id = ${run}`;
