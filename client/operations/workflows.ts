import { setTimeout as rest } from 'node:timers/promises';
import { launchOptions, SEARCH_ATTRIBUTES } from '../../domain/launch.ts';
import { RUN_WORKFLOW, WAKE_SIGNAL } from '../../domain/run.ts';
import { addTurn } from '../../store/conversations.ts';
import { insertRun, type NewRun } from '../../store/runs.ts';
import { wakeWaiting } from '../../store/waits.ts';
import type { Caller } from './operation.ts';

const INVALID_ARGUMENT = 3;

/** By name, since importing the class would load all of Temporal's client. */
export const unless = (name: string) => (error: Error) => {
  if (error.name !== name) throw error;
};

export const unlessClosed = unless('WorkflowNotFoundError');

export async function startWorkflow(caller: Caller, run: { id: string; request: string }): Promise<void> {
  const temporal = await caller.temporal();
  const options = launchOptions(run, caller.taskQueue);
  const values = { GreenlightWorkspace: caller.workspace, GreenlightMember: caller.actor };
  const typedSearchAttributes = SEARCH_ATTRIBUTES.map((name) => ({
    key: { name, type: 'KEYWORD' as const },
    value: values[name],
  }));
  await temporal.workflow
    .start(RUN_WORKFLOW, { ...options, typedSearchAttributes })
    // A worker registers them where it may. On Temporal Cloud that takes an admin, and runs must not wait for one.
    .catch((error) =>
      error.cause?.code === INVALID_ARGUMENT ? temporal.workflow.start(RUN_WORKFLOW, options) : Promise.reject(error),
    )
    .catch(unless('WorkflowExecutionAlreadyStartedError'));
}

/** The row comes first: if the start is then lost, the reconciler makes it. */
export async function launch(caller: Caller, run: NewRun, turn?: { conversation?: string }): Promise<void> {
  const inserted = await (turn
    ? caller.db.transaction(async (tx) => (await insertRun(tx, run)) && addTurn(tx, run.id, turn.conversation))
    : insertRun(caller.db, run));
  if (inserted) await startWorkflow(caller, run);
}

export const wakePaused = (caller: Caller): Promise<void> =>
  wakeWaiting(caller.db, async (workflow) =>
    (await caller.temporal()).workflow.getHandle(workflow).signal(WAKE_SIGNAL).catch(unlessClosed),
  );

/** Looking often at first, and then less so, notices any change within a tenth of the time it took. */
export const restAfter = (waitedMs: number): number => Math.min(250, 5 + waitedMs / 10);

/** Resolves to undefined if the time runs out. */
export async function poll<T>(look: () => Promise<T | undefined>, withinMs: number): Promise<T | undefined> {
  for (const started = performance.now(); ; ) {
    const found = await look();
    const waitedMs = performance.now() - started;
    if (found !== undefined || waitedMs >= withinMs) return found;
    await rest(restAfter(waitedMs));
  }
}
