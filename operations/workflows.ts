import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { startRunWorkflow, wakeWorkflow } from '../adapters/temporal/runs.ts';
import { Refusal } from '../domain/errors.ts';
import { renderIdPrefix } from '../domain/projects/renders.ts';
import { FAULT_TYPE, type Fault } from '../domain/runs/run.ts';
import { addTurn } from '../store/conversations/conversations.ts';
import type { Db } from '../store/db.ts';
import { retakeRow } from '../store/recipes/schedules.ts';
import { insertRun, type NewRun } from '../store/runs/runs.ts';
import { wakeWaiting } from '../store/runs/waits.ts';
import { hasLiveWorker } from '../store/workers.ts';
import type { Caller } from './operation.ts';

export const startWorkflow = async ({ db, temporal, taskQueue }: Caller, { id }: { id: string }): Promise<void> =>
  startRunWorkflow({ db, temporal: await temporal(), taskQueue }, id);

/** Resolves to false if the run exists already, or its chain has a run that is still open. */
export const recordRun = (db: Db, run: NewRun, turn?: { conversation?: string }): Promise<boolean> =>
  turn || run.retryOf
    ? db.transaction(async (tx) => {
        if (!(await insertRun(tx, run))) return false;
        if (turn) await addTurn(tx, run.id, turn.conversation);
        if (run.retryOf) await retakeRow(tx, run.chain ?? run.id);
        return true;
      })
    : insertRun(db, run);

/** The row comes first: if the start is then lost, reconciliation repeats it. */
export async function launch(caller: Caller, run: NewRun, turn?: { conversation?: string }): Promise<void> {
  if (await recordRun(caller.db, run, turn)) await startWorkflow(caller, run);
}

export const wakePaused = (caller: Caller): Promise<void> =>
  wakeWaiting(caller.db, async (workflow) => wakeWorkflow(await caller.temporal(), workflow));

/** Passes on why a workflow's one activity failed. The workflow's failure wraps the activity's, which wraps the fault. */
export const asRefusal =
  (preface = '') =>
  (error: Error): never => {
    const failure = (error.cause as Error | undefined)?.cause as { type?: string; details: [Fault] } | undefined;
    if (failure?.type !== FAULT_TYPE) throw error;
    const [{ cause, reason }] = failure.details;
    throw new Refusal(cause === 'configuration' ? cause : 'refused', preface + reason);
  };

/** A worker that has just been started may not have been heard from yet. */
const WORKER_WITHIN_MS = 5000;

/** Runs a workflow that needs the keys, which only workers hold, for a caller who is waiting. */
export async function askWorker<Answer>(caller: Caller, type: string, input: object, seconds = 55): Promise<Answer> {
  const { db, temporal, taskQueue } = caller;
  if (!(await poll(async () => (await hasLiveWorker(db)) || undefined, WORKER_WITHIN_MS)))
    throw new Refusal('configuration', 'This needs a worker, which holds the keys, and none is running.');
  // Its history may hold a person's words. An erased workspace's histories are found by this prefix.
  const workflowId = `${renderIdPrefix(caller.workspace)}-${type}-${randomUUID()}`;
  const options = { taskQueue, workflowId, workflowExecutionTimeout: seconds * 1000 };
  return (await temporal()).workflow.execute(type, { ...options, args: [input] }).catch((error) => {
    if (error.cause?.name === 'TimeoutFailure') throw new Refusal('refused', `No worker answered within ${seconds} s.`);
    return asRefusal()(error);
  });
}

/** Looking often at first, and then less so, notices any change within a tenth of the time it took. */
export const restAfter = (waitedMs: number): number => Math.min(250, 5 + waitedMs / 10);

/** Resolves to undefined if the time runs out. */
export async function poll<T>(look: () => Promise<T | undefined>, withinMs: number): Promise<T | undefined> {
  for (const started = performance.now(); ; ) {
    const found = await look();
    const waitedMs = performance.now() - started;
    if (found !== undefined || waitedMs >= withinMs) return found;
    await sleep(restAfter(waitedMs));
  }
}
