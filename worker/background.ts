import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { finishOrphanedPosts } from '../activities/publishing/send.ts';
import { finishOrphanedPurchases, settleUnconfirmedCharges } from '../activities/purchases/reconciliation.ts';
import { reconcileSchedules } from '../activities/recipes/reconciliation.ts';
import { isOutage } from '../activities/retry-policy.ts';
import { reconcileRuns } from '../activities/runs/reconciliation.ts';
import type { Services } from '../activities/services.ts';
import { runPendingDeletions } from '../activities/workspaces/deletions.ts';
import { relayDeliveries } from '../activities/workspaces/webhooks.ts';

type Job = (services: Services, signal: AbortSignal) => Promise<unknown>;

/**
 * Runs the jobs that repair what a crash left, until `signal` aborts. They are not workflows, because they must also
 * run when Temporal has lost its data. Each has its own loop, so a long download delays no restart, and each claims
 * its rows in Postgres, so every worker can run them all.
 */
export function runBackgroundJobs(services: Services, heartbeat: Job, log: Logger, signal: AbortSignal) {
  async function repeat(job: Job, everyMs: number): Promise<void> {
    while (!signal.aborted) {
      await job(services, signal).catch((err) => {
        if (!isOutage(err) && !signal.aborted) log.error({ err, job: job.name }, 'A background job failed');
      });
      await sleep(everyMs, undefined, { signal }).catch(() => {});
    }
  }
  const jobs = [
    heartbeat,
    reconcileRuns,
    reconcileSchedules,
    finishOrphanedPurchases,
    settleUnconfirmedCharges,
    finishOrphanedPosts,
    runPendingDeletions,
  ];
  return Promise.all([...jobs.map((job) => repeat(job, 5000)), repeat(relayDeliveries, 500)]);
}
