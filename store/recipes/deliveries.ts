import type { BatchRow } from '../../domain/recipes/batch.ts';
import type { Delivery, ManifestEntry } from '../../domain/recipes/delivery.ts';
import { foldName } from '../../domain/recipes/naming.ts';
import type { SlotValues } from '../../domain/recipes/recipe.ts';
import { type Db, json } from '../db.ts';

/** A batch, by its current run and by the first of its chain, which its rows and files belong to. */
export interface Batch {
  id: string;
  chain: string;
}

export const insertBatchRows = (db: Db, run: string, rows: BatchRow[]) => db.run`
  insert into batch_rows (run_id, number, key, cells, name)
  select ${run}, * from jsonb_to_recordset(${json(rows.map(({ key, cells, name }, index) => ({ number: index + 1, key, cells, name })))})
    as (number integer, key text, cells jsonb, name text)
  on conflict do nothing`;

/** By row number. */
export async function cellsOfRows(db: Db, chain: string): Promise<Map<number, SlotValues>> {
  const rows = await db.rows<{
    number: number;
    cells: SlotValues;
  }>`select number, cells from batch_rows where run_id = ${chain}`;
  return new Map(rows.map(({ number, cells }) => [number, cells]));
}

/** The rows that are made, and that this run has yet to try to deliver. */
export async function undeliveredRows(db: Db, { id, chain }: Batch, most: number): Promise<number[]> {
  const rows = await db.rows<{ number: number }>`
    select b.number from batch_rows b join recipe_rows w on (w.run_id, w.number) = (${id}, b.number)
    where b.run_id = ${chain} and not delivered and problem_in is distinct from ${id} and w.problem is null
      and exists (select from runs where chain = w.chain and status = 'completed' and erased_at is null)
    order by b.number limit ${most}`;
  return rows.map(({ number }) => number);
}

export interface DueRow extends Batch {
  workspace: string;
  delivery: Delivery;
  name: string;
  label: string;
  /** The run that made it. */
  madeBy: string;
}

/** A row that is made and still to deliver, while its batch is running. It leaves the batch's plan unread, which runs to megabytes. */
export const findDueRow = (db: Db, run: string, number: number): Promise<DueRow | undefined> => db.first`
  select r.id, r.chain, r.workspace_id as workspace, r.inputs->'delivery' as delivery, b.name, w.label, made.id as "madeBy"
  from runs r
  join batch_rows b on (b.run_id, b.number) = (r.chain, ${number})
  join recipe_rows w on (w.run_id, w.number) = (r.id, b.number) and w.problem is null
  join lateral (select id from runs where chain = w.chain and status = 'completed' and erased_at is null limit 1) made on true
  where r.id = ${run} and r.status = 'running' and r.cancelled_by is null and not b.delivered`;

export interface BatchFile {
  number: number;
  name: string;
  shape: string;
  asset: string;
  /** Its key in storage. */
  file: string;
}

export const findBatchFile = (db: Db, chain: string, name: string): Promise<BatchFile | undefined> =>
  db.first`select number, name, shape, asset, file from batch_files where run_id = ${chain} and folded = ${foldName(name)}`;

export const insertBatchFile = (db: Db, chain: string, { number, name, shape, asset, file }: BatchFile) => db.run`
  insert into batch_files values (${chain}, ${number}, ${foldName(name)}, ${name}, ${shape}, ${asset}, ${file}) on conflict do nothing`;

/** Its schedule, if it has one, learns in the same statement that the row is made. */
export const markDelivered = (db: Db, chain: string, number: number, entry: ManifestEntry) => db.run`
  with marked as (
    update batch_rows set delivered = true, problem = null, problem_in = null where run_id = ${chain} and number = ${number} returning key
  )
  update feed_rows set made_as = taken_as, entry = ${json(entry)} where taken_by = ${chain} and key in (table marked)
    and schedule_id = (select schedule_id from runs where id = ${chain})`;

export const markUndeliverable = (db: Db, { id, chain }: Batch, number: number, problem: string) =>
  db.run`update batch_rows set problem = ${problem}, problem_in = ${id} where run_id = ${chain} and number = ${number} and not delivered`;

/** Of a schedule's batch: the rows that its other occurrences have delivered, by key. */
export const earlierEntries = (db: Db, chain: string): Promise<{ key: string; entry: ManifestEntry }[]> => db.rows`
  select key, entry from feed_rows where schedule_id = (select schedule_id from runs where id = ${chain}) and entry is not null
  order by key`;

/** Sent once for a run, however often it is asked for. */
export const announceDelivery = (db: Db, run: string, details: object) =>
  db.run`select announce(${run}, 'batch.delivered', ${json(details)}, null, ${`delivered ${run}`})`;

export const scheduleOf = async (db: Db, chain: string): Promise<string | undefined> =>
  (await db.one<{ schedule: string | null }>`select schedule_id as schedule from runs where id = ${chain}`).schedule ??
  undefined;
