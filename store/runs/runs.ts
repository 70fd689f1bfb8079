import { Refusal } from '../../domain/errors.ts';
import type { Remark } from '../../domain/planning/context.ts';
import type { Plan, Script } from '../../domain/planning/plan.ts';
import type { StepResult } from '../../domain/planning/step.ts';
import type { EventData, RunEvent } from '../../domain/runs/events.ts';
import type { Failure } from '../../domain/runs/failure.ts';
import type { RunInputs } from '../../domain/runs/inputs.ts';
import { type FinalStatus, hasEnded, type StoredStatus, WORKFLOW_VERSION } from '../../domain/runs/run.ts';
import { type Db, json } from '../db.ts';

export interface StepOutcome {
  number: number;
  run: string;
  /** `skipped` by a person; `dropped` because it needed a skipped one. */
  status: 'done' | 'skipped' | 'dropped';
  result: StepResult;
}

export interface Run {
  id: string;
  workspace: string;
  project: string;
  chain: string;
  parent: string | null;
  request: string;
  inputs: RunInputs;
  status: StoredStatus;
  round: number;
  remarks: Remark[];
  script: Script | null;
  plans: Plan[];
  steer: string | null;
  cancelledBy: string | null;
  ceiling: number;
  held: number;
  spent: number;
  /** A later run of its conversation is queued behind it. */
  followed: boolean;
  /** How long the run has had its status. */
  waitedMs: number;
  expireAfterSeconds: number | null;
  /** Of every step that the chain has finished with. */
  outcomes: StepOutcome[];
}

export interface NewRun extends Pick<Run, 'id' | 'workspace' | 'project' | 'request' | 'inputs'> {
  metadata: Record<string, unknown>;
  script?: Script;
  /** The chain that it carries on, if not one of its own. */
  chain?: string;
  retryOf?: string;
  parent?: string;
  schedule?: string;
  inputHashes?: Record<string, string>;
}

/** Resolves to false if the run exists already, or its chain has a run that is still open. */
export async function insertRun(db: Db, run: NewRun): Promise<boolean> {
  const inserted = await db.run`
    with run as (
      insert into runs (id, workspace_id, project_id, chain, retry_of, parent_id, root_id, schedule_id, request, inputs, metadata,
        script, workflow_version, input_hashes)
      values (${run.id}, ${run.workspace}, ${run.project}, ${run.chain ?? run.id}, ${run.retryOf},
        ${run.parent}, coalesce((select root_id from runs where id = ${run.parent}), ${run.id}), ${run.schedule},
        ${run.request}, ${json(run.inputs)}, ${json(run.metadata)}, ${json(run.script)}, ${WORKFLOW_VERSION},
        ${json(run.inputHashes)})
      on conflict do nothing returning id
    )
    insert into events (run_id, type, data)
    select id, 'requested', ${json({ request: run.request, ...run.inputs, retryOf: run.retryOf } satisfies EventData['requested'])} from run`;
  return inserted > 0;
}

export const findRun = (db: Db, id: string): Promise<Run | undefined> => db.first`
  select r.id, workspace_id as workspace, project_id as project, chain, parent_id as parent, request, inputs, status,
    round, remarks, script, plans, steer, cancelled_by as "cancelledBy", ceiling, held, spent,
    (extract(epoch from clock_timestamp() - status_since) * 1000)::bigint as "waitedMs",
    exists (select from waits where key = r.id) as followed,
    w.settings->'expireAfterSeconds' as "expireAfterSeconds",
    (select coalesce(json_agg(json_build_object('number', number, 'run', run_id, 'status', s.status, 'result', result)), '[]')
      from step_results s where s.chain = r.chain) as outcomes
  from runs r join workspaces w on w.id = r.workspace_id where r.id = ${id}`;

export const noSuchRun = (id: string) => new Refusal('not_found', `There is no run ${JSON.stringify(id)}.`);

export async function getRun(db: Db, id: string): Promise<Run> {
  const run = await findRun(db, id);
  if (!run) throw noSuchRun(id);
  return run;
}

/** Without its script and plans, which run to megabytes for a batch. */
export async function workspaceOfRun(db: Db, id: string): Promise<string> {
  const run = await db.first<{ workspace: string }>`select workspace_id as workspace from runs where id = ${id}`;
  if (!run) throw noSuchRun(id);
  return run.workspace;
}

/** Holds off every other change to the run, and to its money, until the transaction ends. */
export async function lockRun(tx: Db, id: string): Promise<Run> {
  // A statement sees only what was committed before it began, so the read is one of its own.
  const [, run] = await Promise.all([tx.run`select from runs where id = ${id} for no key update`, getRun(tx, id)]);
  return run;
}

/** A row of a batch also carries on a chain, but under its batch's approval. */
export const isRetry = ({ id, chain, parent }: Partial<Pick<Run, 'id' | 'chain' | 'parent'>>): boolean =>
  id !== undefined && id !== chain && !parent;

export const isActive = (run: Run): boolean => run.status === 'running' && !run.cancelledBy;

export const resultsOf = ({ outcomes }: Pick<Run, 'outcomes'>): Map<number, StepResult> =>
  new Map(outcomes.filter(({ status }) => status === 'done').map(({ number, result }) => [number, result]));

/** The approved steps that are still to do. */
export const remainingSteps = ({ plans, outcomes }: Run) =>
  (plans[0]?.steps ?? []).filter((step) => !outcomes.some(({ number }) => number === step.number));

export const remainingStep = (run: Run, step: number) => remainingSteps(run).find(({ number }) => number === step);

type Move = Pick<Run, 'status'> & Partial<Pick<Run, 'round' | 'remarks' | 'script' | 'plans' | 'ceiling'>>;

/**
 * Changes a run's status and records why, if it still has the status and round that `from` saw. Resolves to the
 * run as it now stands, whoever moved it.
 */
export async function moveRun(db: Db, from: Run, to: Move, event: RunEvent): Promise<Run> {
  const next = { ...from, ...to, waitedMs: 0, steer: null };
  const moved = await db.run`
    with run as (
      update runs set status = ${next.status}, status_since = clock_timestamp(), round = ${next.round}, steer = null,
        remarks = ${json(next.remarks)}, script = ${json(next.script)}, plans = coalesce(${json(to.plans)}, plans),
        ceiling = coalesce(${to.ceiling}, ceiling), ended_at = case when ${hasEnded(next.status)} then clock_timestamp() end
      where id = ${from.id} and status = ${from.status} and round = ${from.round} returning id
    ), unparked as (
      delete from waits where run_id in (table run)
    )
    insert into events (run_id, type, data) select id, ${event.type}, ${json(event.data)} from run`;
  return moved ? next : getRun(db, from.id);
}

/** Ends a run that has not ended, and withdraws whatever it was asking or waiting for. */
export async function endRun(db: Db, id: string, status: FinalStatus, failure?: Failure): Promise<FinalStatus> {
  const row = await db.one<{ status: FinalStatus }>`
    with run as (
      update runs set status = ${status}, failure = ${json(failure)}, status_since = clock_timestamp(), ended_at = clock_timestamp()
      where id = ${id} and ended_at is null returning id, status, spent, failure
    ), asked as (
      update questions set closed_at = clock_timestamp() where run_id = ${id} and closed_at is null
    ), waited as (
      delete from waits where run_id = ${id}
    ), watched as (
      delete from watches where run_id = ${id}
    ), unstarted as (
      update runs set status = 'cancelled', status_since = clock_timestamp(), ended_at = clock_timestamp()
      where id = any(open_runs_under(${id})) and id <> ${id} and status = 'planning' returning id, status, spent, failure
    ), recorded as (
      insert into events (run_id, type, data)
      select id, 'ended', json_build_object('status', status, 'spent', spent, 'failure', failure)
      from (table run union all table unstarted) ended
    )
    select coalesce((select status from run), status) as status from runs where id = ${id}`;
  return row.status;
}

/** From here on the run and its rows reserve, submit and edit nothing. */
export const requestCancel = (db: Db, id: string, by: string) => db.run`
  with run as (
    update runs set cancelled_by = ${by}
    where id = any(open_runs_under(${id})) and cancelled_by is null and ended_at is null returning id
  )
  insert into events (run_id, type, data) select id, 'cancel_requested', ${json({ by } satisfies EventData['cancel_requested'])} from run`;

/** Also wakes a run that is paused, so that it can be planned again. */
export const noteSteer = (db: Db, id: string, text: string) => db.run`
  with woken as (update waits set due = true where run_id = ${id})
  update runs set steer = ${text} where id = ${id}`;

/** Each step finishes once in a chain; a second outcome for it is ignored. */
export async function finishSteps(
  db: Db,
  run: Pick<Run, 'id' | 'chain'>,
  outcomes: Omit<StepOutcome, 'run'>[],
): Promise<void> {
  await db.run`
    with finished as (
      insert into step_results (chain, run_id, number, status, result)
      select ${run.chain}, ${run.id}, * from jsonb_to_recordset(${json(outcomes)}) as (number integer, status text, result jsonb)
      on conflict do nothing returning number, status, result
    )
    insert into events (run_id, type, data)
    select ${run.id}, 'step_' || status, json_build_object('step', number, 'result', result - 'items') from finished order by number`;
}
