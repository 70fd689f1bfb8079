import { continueAsNew, log, sleep } from '@temporalio/workflow';
import { faultIn, remote } from '../activities.ts';

const SWEEPS_PER_HISTORY = 100;

const warn = (error: unknown) => log.warn('A sweep failed', { ...faultIn(error) });

/** One for each task queue, started by its workers. See activities/runs/reconciliation.ts for what it does. */
export async function reconciler(): Promise<never> {
  // Strays can take minutes to download, and lost starts and wake-ups must not wait for that.
  let tending: Promise<unknown> | undefined;
  for (let sweeps = 0; sweeps < SWEEPS_PER_HISTORY || tending; sweeps++) {
    await remote.sweepRuns().catch(warn);
    if (sweeps < SWEEPS_PER_HISTORY) {
      tending ??= remote
        .tendStrays()
        .catch(warn)
        .finally(() => (tending = undefined));
    }
    await sleep('5s');
  }
  return continueAsNew();
}
