import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { CancellationScope, sleep } from '@temporalio/workflow';

/**
 * Starts a child workflow once its id is free. After a reset or a restart, the child of the earlier parent may still
 * be running under that id. When it has closed, the new child finds its work in the record.
 */
export async function startWhenIdIsFree<T>(start: () => Promise<T>): Promise<T> {
  for (let seconds = 1; ; seconds = Math.min(300, seconds * 2)) {
    try {
      return await start();
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      await sleep(seconds * 1000, { summary: 'Wait for the earlier child with this id to close' });
    }
  }
}

export type Spawn = (task: () => Promise<unknown>) => void;

/**
 * Runs `body`, which may spawn concurrent tasks, and ends only once they all have. The first to fail cancels the
 * rest, and its error is the one thrown, so nothing is left running behind a failure or a cancel.
 */
export async function withTaskGroup<T>(body: (spawn: Spawn) => Promise<T>): Promise<T> {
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

  const result = await scope.run(() => body(spawn)).catch(fail);
  while (running.size > 0) await Promise.all(running);
  if (errors.length > 0) throw errors[0];
  return result as T;
}
