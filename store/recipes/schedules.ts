import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import type { BatchRow } from '../../domain/recipes/batch.ts';
import type { OutPattern } from '../../domain/recipes/naming.ts';
import type { Pins } from '../../domain/recipes/pins.ts';
import type { SlotValues } from '../../domain/recipes/recipe.ts';
import { storedTiming } from '../../domain/recipes/timing.ts';
import { count } from '../../domain/words.ts';
import { type Db, json, violates } from '../db.ts';
import { type Rows, runStatus, slotsView } from '../schemas.ts';
import { requireRowsNotRetaken } from './feed-rows.ts';

const LATEST_OCCURRENCES = 1000;
const WARN_AT_ROWS_LEFT = 3;

export const scheduleFacts = z.object({
  id: z.string(),
  recipe: z.string(),
  version: z.int(),
  rule: z.string(),
  approvedBy: z.string(),
  slots: slotsView,
  /** `finished`: it has made its count, or is past its end. */
  state: z.enum(['active', 'paused', 'finished', 'deleted']),
  timing: storedTiming,
  budget: z.int(),
  monthly: z.int(),
  runs: z.int(),
  /** This month's credits that count toward `monthly`: those that no person had to approve. */
  monthlyUsed: z.int(),
  /** Null if it has no table of rows. */
  rowsLeft: z.int().nullable(),
});

/** How a schedule gets its rows, what one costs, and where their files go. */
export interface ScheduleOptions {
  /** Without it, an occurrence takes the next unused row. */
  each?: 'all';
  batch?: string;
  out?: OutPattern;
  /** For rows that are read at each occurrence: what to call their source, and the columns that it must keep. */
  feed?: { name: string; columns: string[] };
  /** The worst case of one row's run, as priced when the schedule was last saved. */
  price?: number;
}

export interface Schedule extends z.infer<typeof scheduleFacts> {
  workspace: string;
  by: string;
  createdAt: Date;
  confirmed: boolean;
  revoked: boolean;
  approvalPaused: boolean;
  /** Read them with `pinsOf`. */
  pins: Pins | null;
  options: ScheduleOptions;
  sealedFeed: string | null;
}

export const findSchedule = (db: Db, id: string): Promise<Schedule | undefined> =>
  db.first`select * from schedule_states where id = ${id}`;

export async function getSchedule(db: Db, workspace: string, id: string): Promise<Schedule> {
  const schedule = await findSchedule(db, id);
  if (schedule?.workspace !== workspace || schedule.state === 'deleted')
    throw new Refusal('not_found', `There is no schedule ${JSON.stringify(id)}.`);
  return schedule;
}

/** Locks the schedule that has gone longest without being compared with Temporal's, if one is due. */
export const claimScheduleToCheck = (tx: Db): Promise<Schedule | undefined> => tx.first`
  with claimed as (
    update schedules set checked_at = clock_timestamp() where id = (
      select id from schedules where state <> 'deleted' and checked_at < clock_timestamp() - interval '15 s'
      order by checked_at limit 1 for no key update skip locked)
    returning id
  )
  select * from schedule_states where id in (table claimed)`;

export const lockSchedule = (tx: Db, id: string) => tx.run`select from schedules where id = ${id} for no key update`;

export const listSchedules = (db: Db, workspace: string): Promise<Schedule[]> =>
  db.rows`select * from schedule_states where workspace = ${workspace} and state <> 'deleted' order by "createdAt" desc`;

/** By its runs and their retries, whoever approved them. Only a run that spans the month's start needs the ledger. */
export const spentBy = (db: Db, id: string): Promise<{ spent: number; spentThisMonth: number }> => db.one`
  select coalesce(sum(top.spent), 0)::bigint as spent, coalesce(sum(case
    when top.created_at >= month.start then top.spent
    when top.spent > 0 and coalesce(top.ended_at >= month.start, true) then (
      select sum(credits) from spending s join runs r on r.id = s.run
      where s.workspace = top.workspace_id and s.at >= month.start and r.root_id = top.id)
    end), 0)::bigint as "spentThisMonth"
  from occurrences o join runs top on top.chain = o.run_id,
    (select this_month()::timestamp at time zone 'utc' as start) month
  where o.schedule_id = ${id}`;

export const putSchedule = (
  db: Db,
  s: Pick<
    Schedule,
    'id' | 'workspace' | 'rule' | 'recipe' | 'version' | 'timing' | 'slots' | 'by' | 'pins' | 'options' | 'sealedFeed'
  >,
) => db.run`
  insert into schedules (id, workspace_id, rule_id, recipe, version, timing, slots, uses_rows, created_by, pins, options, sealed_feed)
  values (${s.id}, ${s.workspace}, ${s.rule}, ${s.recipe}, ${s.version}, ${json(s.timing)}, ${json(s.slots)}, false, ${s.by},
    ${json(s.pins)}, ${json(s.options)}, ${s.sealedFeed})
  on conflict (id) do update set rule_id = excluded.rule_id, version = excluded.version, timing = excluded.timing, slots = excluded.slots,
    pins = excluded.pins, options = excluded.options, sealed_feed = excluded.sealed_feed`;

/** A deleted schedule forgets its feed's address, which may hold a secret. */
export const setScheduleState = (db: Db, id: string, state: 'active' | 'paused' | 'deleted') => db.run`
  update schedules set state = ${state}, sealed_feed = case when ${state !== 'deleted'} then sealed_feed end where id = ${id}`;

export interface ScheduleRow {
  id: string;
  slots: SlotValues;
  cells: SlotValues;
}

/** The rows that can be made. Without an id, a row is known by the start of the hash of its values. */
export function toScheduleRows(rows: BatchRow[]): ScheduleRow[] {
  const table = rows.flatMap(({ key, label, slots, cells, problem }) =>
    problem ? [] : { id: key === label ? key : key.slice(0, 8), slots, cells },
  );
  return [...new Map(table.map((row) => [row.id, row])).values()];
}

export const unusedRows = (db: Db, id: string): Promise<ScheduleRow[]> =>
  db.rows`select id, slots, cells from unused_rows where schedule_id = ${id} order by position`;

/** A row is known by its id, so one that was used stays used. */
export async function replaceRows(tx: Db, id: string, rows: ScheduleRow[]): Promise<void> {
  await tx.run`delete from schedule_rows where schedule_id = ${id}`;
  await tx.run`
    insert into schedule_rows (schedule_id, id, position, slots, cells)
    select ${id}, row->>'id', position, row->'slots', row->'cells' from jsonb_array_elements(${json(rows)}) with ordinality as given (row, position)`;
  // Last, because it has a trigger note which assets the rows refer to.
  await tx.run`update schedules set uses_rows = true where id = ${id}`;
}

export const occurrenceView = z.object({
  at: z.date().nullable(),
  row: z.string().nullable(),
  /** For a run: the values that its row had then. */
  slots: slotsView.nullable(),
  run: z.string().nullable(),
  spent: z.int(),
  status: z.enum([...runStatus.options, 'unused']),
});

/** The latest runs, oldest first, and then the rows that are still to come. */
export const occurrencesOf = (db: Db, id: string): Rows<typeof occurrenceView> => db.rows`
  select at, row, slots, run, status, spent from (
    select o.at, o.row_id as row, v.slots, o.run_id as run, s.status, s.spent, w.position
    from (select * from occurrences where schedule_id = ${id} order by at desc limit ${LATEST_OCCURRENCES}) o
    left join schedule_rows w on (w.schedule_id, w.id) = (o.schedule_id, o.row_id)
    left join occurrence_values v on v.run_id = o.run_id
    cross join lateral (select status, spent from run_summaries where id = o.run_id limit 1) s
    union all
    select null, id, slots, null, 'unused', 0, position from unused_rows where schedule_id = ${id}
      and not exists (select from feed_rows where (schedule_id, key) = (${id}, unused_rows.id) and made_as is not null)
  ) both_kinds order by at nulls last, position`;

/** The rows that were used, and now have other values. */
export async function rowsChangedSinceUse(db: Db, id: string): Promise<string[]> {
  const rows = await db.rows<{ id: string }>`
    select w.id from schedule_rows w
    join occurrences o on (o.schedule_id, o.row_id) = (w.schedule_id, w.id) and returned is null
    join occurrence_values v on v.run_id = o.run_id
    where w.schedule_id = ${id} and v.slots <> w.slots order by position`;
  return rows.map((row) => row.id);
}

/** Rows that went to the back take their places again. */
export const restoreRowOrder = (db: Db, id: string) =>
  db.run`update occurrences set returned = 'in_place' where schedule_id = ${id} and returned = 'to_back'`;

/** Why the latest occurrence was not made, if it was not. */
export const latestProblem = (db: Db, id: string): Promise<{ problem: string | null } | undefined> => db.first`
  select coalesce(failure->>'reason', plans->0->'blockers'->0->>'text') as problem from runs
  where chain = (select run_id from occurrences where schedule_id = ${id} order by at desc limit 1)
  order by created_at desc limit 1`;

/** For a retry of an occurrence that returned its row. Call it in the transaction that inserts the retry. */
export async function retakeRow(tx: Db, chain: string): Promise<void> {
  await tx.run`select from schedules where id = (select schedule_id from occurrences where run_id = ${chain}) for no key update`;
  await tx.run`update occurrences set returned = null where run_id = ${chain}`.catch((error) => {
    if (!violates(error, 'row_is_used_once')) throw error;
    throw new Refusal('conflict', 'A later run of its schedule has taken its row, so there is nothing to retry.');
  });
  await requireRowsNotRetaken(tx, chain);
}

export function rowsWarning(rowsLeft: number | null): string | null {
  if (rowsLeft === null || rowsLeft > WARN_AT_ROWS_LEFT) return null;
  return rowsLeft
    ? `The schedule has only ${count(rowsLeft, 'row')} left.`
    : 'The schedule has no rows left, and makes nothing until it gets more.';
}
