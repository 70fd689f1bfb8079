import type { WorkerDeploymentOptions } from '@temporalio/worker';
import type { Logger } from 'pino';
import { workerAccount } from '../activities/purchases/limits.ts';
import type { Services } from '../activities/services.ts';
import { noticeRestore } from '../store/runs/restores.ts';
import { recordMediaWorker, recordWorkerHeartbeat } from '../store/workers.ts';
import { runBackgroundJobs, runMachineJobs } from './background.ts';
import { whileCurrent } from './deployment.ts';
import { takeOverFromEarlierRelease } from './take-over.ts';

interface WorkerRole {
  identity: string;
  self: Omit<Parameters<typeof recordMediaWorker>[1], 'mediaOnly'>;
  mediaOnly: boolean;
  ownDefinitions: Parameters<typeof recordWorkerHeartbeat>[3];
  deployment?: WorkerDeploymentOptions;
  /** Called once the runs of an earlier release have been restarted. */
  onTakenOver?(): void;
}

/**
 * What a worker does besides polling: it takes over from an earlier release, sends heartbeats and runs the background
 * jobs. It resolves when the worker may poll, and `background` resolves once `stopping` has ended the jobs.
 */
export async function startDuties(services: Services, role: WorkerRole, log: Logger, stopping: AbortSignal) {
  const { db } = services;
  const { identity, self, mediaOnly, ownDefinitions, deployment, onTakenOver } = role;
  const accounts = Object.fromEntries(services.definitions.map(({ name }) => [name, workerAccount(services, name)]));
  const heartbeat = () =>
    recordWorkerHeartbeat(db, identity, Object.keys(services.providers), ownDefinitions, accounts);
  async function takeOver(signal: AbortSignal): Promise<void> {
    if (mediaOnly) return;
    await takeOverFromEarlierRelease(services, log, signal);
    signal.throwIfAborted();
    onTakenOver?.();
    await heartbeat();
  }
  const offerSlots = () => recordMediaWorker(db, { ...self, mediaOnly });
  const runJobs = (signal: AbortSignal) =>
    Promise.all([
      runMachineJobs(services, offerSlots, log, signal),
      mediaOnly || runBackgroundJobs(services, heartbeat, log, signal),
    ]);
  await (deployment ? noticeRestore(db, services.storage) : takeOver(stopping).then(offerSlots));
  // Only the current build looks after the record. Any other would restart runs onto code that is not its own.
  const background = deployment
    ? whileCurrent(services, deployment.version, log, stopping, (term) => takeOver(term).then(() => runJobs(term)))
    : runJobs(stopping);
  return { background };
}
