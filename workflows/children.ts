import { CancellationScope, sleep } from '@temporalio/workflow';

/** A child is asked to cancel when its parent closes, even by a terminate, and so always gets to wind up. */
export const AS_CHILD = { parentClosePolicy: 'REQUEST_CANCEL' } as const;

/**
 * After a reset, the child that the old history started may still be running under the same id. It is left to
 * finish: a new one then finds its work in the record.
 */
export async function whenFree<T>(start: () => Promise<T>): Promise<T> {
  for (let seconds = 1; ; seconds = Math.min(300, seconds * 2)) {
    try {
      return await start();
    } catch (error) {
      if ((error as Error).name !== 'WorkflowExecutionAlreadyStartedError') throw error;
      await sleep(seconds * 1000);
    }
  }
}

export type Spawn = (task: () => Promise<unknown>) => void;

/**
 * Runs work that spawns tasks, and ends only once they all have. The first to fail cancels the rest, and its error
 * is the one thrown; so nothing is ever left running behind a failure or a cancel.
 */
export async function withTasks<T>(work: (spawn: Spawn) => Promise<T>): Promise<T> {
  const scope = new CancellationScope();
  const running = new Set<Promise<unknown>>();
  const errors: unknown[] = [];
  const fail = (error: unknown) => {
    errors.push(error);
    scope.cancel();
  };
  const spawn: Spawn = (task) => {
    const ended: Promise<unknown> = task()
      .catch(fail)
      .finally(() => running.delete(ended));
    running.add(ended);
  };

  const result = await scope.run(() => work(spawn)).catch(fail);
  while (running.size > 0) await Promise.all(running);
  if (errors.length > 0) throw errors[0];
  return result as T;
}
