import { setTimeout as rest } from 'node:timers/promises';
import { startRunWorkflow, wakeWorkflow } from '../../adapters/temporal/runs.ts';
import { addTurn } from '../../store/conversations.ts';
import { insertRun, type NewRun } from '../../store/runs.ts';
import { wakeWaiting } from '../../store/waits.ts';
import type { Caller } from './operation.ts';

export const startWorkflow = async (caller: Caller, { id, request }: { id: string; request: string }): Promise<void> =>
  startRunWorkflow(await caller.temporal(), caller.taskQueue, {
    id,
    request,
    workspace: caller.workspace,
    by: caller.actor,
  });

/** The row comes first: if the start is then lost, the reconciler makes it. */
export async function launch(caller: Caller, run: NewRun, turn?: { conversation?: string }): Promise<void> {
  const inserted = await (turn
    ? caller.db.transaction(async (tx) => (await insertRun(tx, run)) && addTurn(tx, run.id, turn.conversation))
    : insertRun(caller.db, run));
  if (inserted) await startWorkflow(caller, run);
}

export const wakePaused = (caller: Caller): Promise<void> =>
  wakeWaiting(caller.db, async (workflow) => wakeWorkflow(await caller.temporal(), workflow));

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
