import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { finishOrphanedPosts } from '../activities/publishing/watch.ts';
import { finishOrphanedPurchases, settleUnconfirmedCharges } from '../activities/purchases/reconciliation.ts';
import { reconcileSchedules } from '../activities/recipes/reconciliation.ts';
import { isOutage } from '../activities/retry-policy.ts';
import { reconcileRuns } from '../activities/runs/reconciliation.ts';
import { signalSubscribers } from '../activities/runs/subscribers.ts';
import { openWatcher } from '../activities/runs/watcher.ts';
import type { Services } from '../activities/services.ts';
import {
  emptyCacheAfterErasure,
  runPendingDeletions,
  sweepStorage,
  trimCache,
} from '../activities/workspaces/deletions.ts';
import { relayDeliveries } from '../activities/workspaces/webhooks.ts';

type Job = (services: Services, signal: AbortSignal) => Promise<unknown>;

/** Loops that go on until `signal` aborts, whatever their jobs throw. */
function openLoops(services: Services, log: Logger, signal: AbortSignal) {
  const report = (job: string) => (err: unknown) => {
    if (!isOutage(err) && !signal.aborted) log.error({ err, job }, 'A background job failed');
  };
  const pause = (ms: number) => sleep(ms, undefined, { signal }).catch(() => {});

  // Every job sleeps on this one signal, which Node would take for a leak.
  setMaxListeners(0, signal);

  async function repeat(job: Job, everyMs: number): Promise<void> {
    while (!signal.aborted) {
      await job(services, signal).catch(report(job.name));
      await pause(everyMs);
    }
  }
  return { report, pause, repeat };
}

/** What every worker does for its own machine, also one that only does media work. */
export function runMachineJobs(services: Services, heartbeat: Job, log: Logger, signal: AbortSignal) {
  const { repeat } = openLoops(services, log, signal);
  return Promise.all([repeat(heartbeat, 5000), repeat(emptyCacheAfterErasure, 5000)]);
}

/**
 * Runs the watcher, and the jobs that repair what a crash left, until `signal` aborts. They are not workflows, because they must also
 * run when Temporal has lost its data. Each has its own loop, so a long download delays no restart, and each claims
 * its rows in Postgres, so every worker can run them all.
 */
export function runBackgroundJobs(services: Services, heartbeat: Job, log: Logger, signal: AbortSignal) {
  const { report, pause, repeat } = openLoops(services, log, signal);
  async function watch(): Promise<void> {
    const watcher = openWatcher(services, signal, report('watcher'));
    while (!signal.aborted) await pause((await watcher.round().catch(report('watcher'))) ? 200 : 500);
    await watcher.finishChecks();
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
  return Promise.all([
    ...jobs.map((job) => repeat(job, 5000)),
    repeat(relayDeliveries, 500),
    repeat(signalSubscribers, 500),
    repeat(trimCache, 30_000),
    repeat(sweepStorage, 3_600_000),
    watch(),
  ]);
}
