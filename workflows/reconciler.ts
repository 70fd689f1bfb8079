import { continueAsNew, log, sleep } from '@temporalio/workflow';
import { faultIn, outside } from './activities.ts';

const SWEEPS_PER_HISTORY = 100;

/** One for each task queue, started by its workers. See activities/running/reconcile.ts for what a sweep does. */
export async function reconciler(): Promise<never> {
  for (let sweeps = 0; sweeps < SWEEPS_PER_HISTORY; sweeps++) {
    await outside.sweep().catch((error) => log.warn('A sweep failed', { ...faultIn(error) }));
    await sleep('5s');
  }
  return continueAsNew();
}
