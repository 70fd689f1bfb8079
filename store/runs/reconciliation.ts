import type { Db } from '../db.ts';
import type { Purchase } from '../purchases/purchases.ts';

// What the reconciler looks at. Each query takes what has gone longest unchecked, so nothing is starved.

export interface OpenRun {
  id: string;
  request: string;
  workspace: string;
  by: string;
  /** Its workflow has recorded nothing yet. */
  untouched: boolean;
  cancelling: boolean;
  /** A row of a recipe, which only its parent starts. */
  isRow: boolean;
}

/** Parked runs hold nothing and can be many, so they get a share of their own. */
export const runsToCheck = (db: Db, most: number): Promise<OpenRun[]> => db.rows`
  with quiet as not materialized (
    select id, checked_at, status in ('planning', 'running') or cancelled_by is not null as busy from runs
    where ended_at is null and checked_at < clock_timestamp() - interval '5 s'
  ), chosen as (
    select id from runs where id in (
      (select id from quiet where busy order by checked_at limit ${most})
      union all (select id from quiet where not busy order by checked_at limit ${most} / 4))
    for no key update skip locked
  )
  update runs set checked_at = clock_timestamp() where id in (table chosen)
  returning id, request, workspace_id as workspace, inputs->>'by' as by, status = 'planning' and round = 1 as untouched, cancelled_by is not null as cancelling,
    parent_id is not null as "isRow"`;

/** Purchases that no workflow is driving. An unknown one is searched for less and less often, for 30 days. */
export const orphanedPurchases = (db: Db, most: number): Promise<Purchase[]> => db.rows`
  with chosen as (
    select p.id from purchases p join runs r on r.id = p.run_id
    where p.state in ('reserved', 'submitting', 'submitted', 'unknown') and case
      when p.state = 'unknown' then p.sent_at > now() - interval '30 days' and now() - p.checked_at > (now() - p.sent_at) / 10
      else r.ended_at is not null or p.money = 'charged' end
    order by p.checked_at limit ${most} for no key update of p skip locked
  ), checked as (
    update purchases set checked_at = clock_timestamp() where id in (table chosen)
  )
  select * from purchase_states where id in (table chosen)`;

/** A purchase can be found again while its question is being asked; this catches the question that is left. */
export const staleQuestionTopics = (db: Db): Promise<{ topic: string }[]> => db.rows`
  select q.question->>'topic' as topic from questions q
  join purchases p on p.id = substring(q.question->>'topic' from '^outcome of (.*)$')
  where q.closed_at is null and q.workflow_id is not null and p.state <> 'unknown'`;

export const recordWorkerHeartbeat = (db: Db, id: string, providers: string[]) => db.run`
  with gone as (delete from workers where seen_at < now() - interval '1 hour' and id <> ${id})
  insert into workers values (${id}, now(), ${providers}) on conflict (id) do update set seen_at = now(), providers = excluded.providers`;
