import type { EventData } from '../../domain/runs/events.ts';
import { type Db, json } from '../db.ts';

export interface Wait {
  run: string;
  /** The purchase that is waiting, or the run or purchase that is waited for. */
  key: string;
  workflow: string;
  reason: 'credits' | 'brake' | 'turn';
  credits: number;
}

export async function startWaiting(db: Db, { run, key, workflow, reason, credits }: Wait): Promise<void> {
  await db.run`
    with waiting as (
      insert into waits (run_id, key, workflow_id, reason, credits) values (${run}, ${key}, ${workflow}, ${reason}, ${credits})
      on conflict (run_id, key) do update set due = false, reason = excluded.reason, credits = excluded.credits
      returning xmax = 0 as began
    )
    insert into events (run_id, type, data)
    select ${run}, 'paused', ${json({ reason, needs: credits } satisfies EventData['paused'])} from waiting where began`;
}

/**
 * Signals every workflow whose wait is over. A wait stays `due` until its signal is safely with Temporal, or, for
 * credits and the brake, until the purchase is reserved; so a wake-up that gets lost is sent again.
 */
export async function wakeWaiting(db: Db, wake: (workflow: string) => Promise<unknown>): Promise<void> {
  const due = await db.rows<{ workflow: string; keys: string[] }>`
    with passed as (
      update waits w set due = true from runs r join spendable_credits b using (workspace_id)
      where r.id = w.run_id and not w.due and case w.reason
        when 'person' then false
        when 'turn' then exists (select from runs where id = w.key and ended_at is not null)
          or exists (select from purchases where id = w.key and state <> 'submitted')
        else w.credits <= b.spendable and not exists (select from brakes where scope in ('*', r.workspace_id)) end
      returning w.workflow_id, w.key, w.since
    )
    select workflow_id as workflow, array_agg(key) as keys
    from (table passed union all select workflow_id, key, since from waits where due) due_waits
    group by 1 order by min(since)`;
  for (const { workflow, keys } of due) {
    await wake(workflow);
    await db.run`delete from waits where workflow_id = ${workflow} and key = any(${keys}) and reason in ('person', 'turn')`;
  }
}

/** Queues a wake-up for a workflow, which is sent once the transaction has committed. */
export const enqueueWake = (tx: Db, run: string, key: string, workflow: string) => tx.run`
  insert into waits (run_id, key, workflow_id, reason, due) values (${run}, ${key}, ${workflow}, 'person', true)`;

/** Another batch's run that one of this batch's rows waits for. One that has ended has left a job running. */
export const runAheadOfRows = (db: Db, run: string) => db.first<{ id: string; hasEnded: boolean; since: Date }>`
  with ahead as (
    select coalesce((select run_id from purchases where id = key), key) as id, since from waits
    where run_id = any(open_runs_under(${run})) and reason = 'turn' and not due
    union all
    select other.id, greatest(other.created_at, own.status_since) from runs own
    join runs other on other.workspace_id = own.workspace_id and other.ended_at is null and other.root_id <> own.root_id
    where own.id = ${run} and other.chain in (select chain from recipe_rows where run_id = ${run} and problem is null)
  )
  select root_id as id, ended_at is not null as "hasEnded", since from ahead join runs using (id) order by since limit 1`;
