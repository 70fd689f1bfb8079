import { WORKFLOW_VERSION } from '../../domain/runs/run.ts';
import type { Db } from '../db.ts';

export interface OpenRun {
  id: string;
  request: string;
  workspace: string;
  by: string;
  /** Its workflow was started by an earlier release, and would not replay. */
  outdated: boolean;
  cancelling: boolean;
  /** It is a row of a batch. */
  isRow: boolean;
  /** Its workflow has recorded nothing yet. */
  untouched: boolean;
}

/**
 * Claims the open runs that have gone longest without being compared with their workflows.
 * Runs that wait for a person can be many and hold nothing, so they get a smaller share of their own.
 */
export const claimRunsToCheck = (db: Db, limit: number): Promise<OpenRun[]> => db.rows`
  with due as not materialized (
    select id, checked_at,
      status in ('planning', 'running') or cancelled_by is not null or workflow_version < ${WORKFLOW_VERSION} as urgent
    from runs where ended_at is null
      and checked_at < clock_timestamp() - case when workflow_version < ${WORKFLOW_VERSION} then interval '1 s' else '5 s' end
  ), chosen as (
    select id from runs where id in (
      (select id from due where urgent order by checked_at limit ${limit})
      union all (select id from due where not urgent order by checked_at limit ${limit} / 4))
    for no key update skip locked
  )
  update runs set checked_at = clock_timestamp() where id in (table chosen)
  returning id, request, workspace_id as workspace, inputs->>'by' as by, workflow_version < ${WORKFLOW_VERSION} as outdated,
    cancelled_by is not null as cancelling, parent_id is not null as "isRow", status = 'planning' and round = 1 as untouched`;

export const hasOutdatedRuns = async (db: Db): Promise<boolean> =>
  Boolean(await db.first`select from runs where ended_at is null and workflow_version < ${WORKFLOW_VERSION} limit 1`);

export const markWorkflowCurrent = (db: Db, run: string) =>
  db.run`update runs set workflow_version = ${WORKFLOW_VERSION} where id = ${run}`;

/** The arrival number of the last signal that has a verdict. Signals are applied in order. */
export async function lastAppliedSignal(db: Db, run: string): Promise<number> {
  const { arrival } = await db.one<{ arrival: number }>`
    select coalesce(max((data->>'arrival')::integer), 0) as arrival from events where run_id = ${run} and type = 'verdict'`;
  return arrival;
}
