import type { Db } from '../db.ts';

/** A sign of a recent change. One whose `id` was not there at the last look is news. */
export interface Mark {
  workspace: string;
  id: string;
  runs: string[];
  project: string | null;
}

/** Runs' events and workspaces' share one sequence. */
export async function newestEventId(db: Db): Promise<number> {
  const { id } = await db.one<{ id: number }>`
    select coalesce(greatest((select max(id) from events), (select max(id) from workspace_events)), 0) as id`;
  return id;
}

/** The events after an id, the saves of the last few seconds, and how the credits and the brake stand. */
export const recentMarks = (
  db: Db,
  workspaces: string[],
  afterEvent: number,
  seconds: number,
): Promise<Mark[]> => db.rows`
  select r.workspace_id as workspace, e.id::text as id, array[r.id, r.root_id] as runs, null as project
  from events e, lateral (select id, root_id, workspace_id from runs where id = e.run_id limit 1) r
  where e.id > ${afterEvent} and r.workspace_id = any(${workspaces})
  union all
  select workspace_id, id || ' ' || revision, '{}', name from projects
  where workspace_id = any(${workspaces}) and saved_at > now() - make_interval(secs => ${seconds})
  union all
  select workspace_id, id::text, '{}', null from workspace_events where workspace_id = any(${workspaces}) and id > ${afterEvent}
  union all
  select workspace_id, concat_ws(' ', workspace_id, available + held + spent,
    (select count(*) from brakes where scope in ('*', workspace_id))), '{}', null
  from balances where workspace_id = any(${workspaces})`;
