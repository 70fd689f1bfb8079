import { Refusal } from '../../domain/errors.ts';
import type { FeedRowState, TakenRow } from '../../domain/recipes/changes.ts';
import { type Db, json } from '../db.ts';
import type { Batch } from './deliveries.ts';

/** By key. Call it with the schedule locked. */
export async function feedRowStates(tx: Db, schedule: string): Promise<Map<string, FeedRowState>> {
  const rows = await tx.rows<FeedRowState & { key: string }>`
    with recursive open as (
      select chain from runs where chain in (select taken_by from feed_rows where schedule_id = ${schedule}) and ended_at is null
    ), tried (key, row_chain, chain) as (
      -- Each unmade row's chain, whichever run of its batch began it, and those of the recipes that it runs.
      select f.key, w.chain, w.chain from feed_rows f
        join batch_rows b on (b.run_id, b.key) = (f.taken_by, f.key)
        join runs r on r.chain = f.taken_by join recipe_rows w on (w.run_id, w.number) = (r.id, b.number)
      where f.schedule_id = ${schedule} and made_as is distinct from taken_as
      union
      select key, row_chain, w.chain from tried join runs r using (chain) join recipe_rows w on w.run_id = r.id
    ), billed as (
      select key from tried t
      where exists (select from purchases where chain = t.chain and money = 'charged' and (state = 'unknown' or fault is not null))
        and not exists (select from runs where chain in (t.row_chain, t.chain) and status = 'completed')
    )
    select key, name, taken_by as "takenBy", taken_as as "takenAs", made_as as "madeAs",
      taken_by in (table open) as "isOpen", key in (table billed) as "wasBilledInVain"
    from feed_rows where schedule_id = ${schedule}`;
  return new Map(rows.map(({ key, ...state }) => [key, state]));
}

export const takeFeedRows = (tx: Db, schedule: string, run: string, rows: TakenRow[]) => tx.run`
  insert into feed_rows (schedule_id, key, name, taken_by, taken_as)
  select ${schedule}, key, name, ${run}, version
  from jsonb_to_recordset(${json(rows.flatMap(({ key, name, version }) => (version ? { key, name, version } : [])))})
    as (key text, name text, version text)
  on conflict (schedule_id, key) do update set name = excluded.name, taken_by = excluded.taken_by, taken_as = excluded.taken_as`;

/** For a schedule's batch that delivers nothing: its completed rows are done with. */
export const markMade = (db: Db, { id, chain }: Batch) => db.run`
  update feed_rows f set made_as = taken_as from batch_rows b, recipe_rows w
  where taken_by = ${chain} and (b.run_id, b.key) = (${chain}, f.key) and (w.run_id, w.number) = (${id}, b.number) and w.problem is null
    and exists (select from runs where chain = w.chain and status = 'completed')`;

/** A retry of an old occurrence must not put an old file over a newer one. */
export async function requireRowsNotRetaken(tx: Db, chain: string): Promise<void> {
  const retaken = await tx.first`
    select from runs r join batch_rows b on b.run_id = r.id
      join feed_rows f on (f.schedule_id, f.key) = (r.schedule_id, b.key) join runs later on later.id = f.taken_by
    where r.id = ${chain} and not b.delivered and later.created_at > r.created_at limit 1`;
  if (retaken)
    throw new Refusal(
      'conflict',
      'A later run of its schedule has taken its rows. To make what is left, trigger the schedule.',
    );
}
