import { availableParallelism, hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import type { Logger } from 'pino';
import { createActivities } from '../activities/index.ts';
import { reconcileRuns } from '../activities/runs/reconciliation.ts';
import type { Services } from '../activities/services.ts';
import { openLog } from '../adapters/log.ts';
import { createProviders } from '../adapters/providers/index.ts';
import { SEARCH_ATTRIBUTES, unlessClosed } from '../adapters/temporal/runs.ts';
import type { Settings } from '../config/settings.ts';
import { mediaQueueOf } from '../domain/runs/run.ts';
import { openDatabase } from '../store/db.ts';
import { checkBucket } from '../store/media/bucket.ts';
import { openStorage } from '../store/media/open.ts';
import { hasOutdatedRuns } from '../store/runs/reconciliation.ts';
import { noticeRestore } from '../store/runs/restores.ts';
import { hasOutdatedWorkers, recordWorkerHeartbeat } from '../store/workers.ts';
import { requeueDeliveries } from '../store/workspaces/webhooks.ts';
import { runBackgroundJobs } from './background.ts';
import { installRuntime } from './runtime.ts';

/** Temporal's IndexedValueType. */
const KEYWORD = 2;

export interface RunningWorker {
  stopped: Promise<void>;
  stop(): Promise<void>;
}

/** A team's own activities and providers, and a bundle that holds its workflows beside Greenlight's. */
export type WorkerExtras = Pick<WorkerOptions, 'activities' | 'workflowBundle' | 'interceptors'> & {
  providers?: Services['providers'];
};

/** Polls both task queues until stopped. `workflowBundle` is the built bundle, with its payload converter beside it. */
export async function startWorker(
  settings: Settings,
  workflowBundle: string,
  extras: WorkerExtras = {},
): Promise<RunningWorker> {
  const { taskQueue, programs, env } = settings;
  const { namespace, ...connectionOptions } = settings.temporal;
  if (settings.bucket) await checkBucket(settings.bucket);

  installRuntime(env);
  const connection = await NativeConnection.connect(connectionOptions);
  const temporal = new Client({ connection, namespace });
  const db = openDatabase(settings.databaseUrl);
  const media = { storage: openStorage(settings), programs, env };
  await media.storage.clearOldScratch();
  const identity = `${process.pid}@${hostname()}`;

  const services = { ...media, db, temporal, taskQueue, providers: { ...createProviders(media), ...extras.providers } };
  const shared = {
    connection,
    namespace,
    identity,
    activities: { ...extras.activities, ...createActivities(services) },
    interceptors: extras.interceptors,
    dataConverter: { payloadConverterPath: join(dirname(workflowBundle), 'payload-converter.cjs') },
    // A cancellation only arrives on a heartbeat.
    maxHeartbeatThrottleInterval: '1s',
  } satisfies Partial<WorkerOptions>;
  const workers = await Promise.all([
    Worker.create({
      ...shared,
      taskQueue,
      workflowBundle: extras.workflowBundle ?? { codePath: workflowBundle },
      // Most of these only wait on a provider.
      maxConcurrentActivityTaskExecutions: 500,
      maxCachedWorkflows: 500,
      // How long the runs of a dead worker wait before another takes them.
      stickyQueueScheduleToStartTimeout: '2s',
    }),
    Worker.create({
      ...shared,
      taskQueue: mediaQueueOf(taskQueue),
      maxConcurrentActivityTaskExecutions: Math.max(3, availableParallelism()),
    }),
  ]);

  // Refused if they exist, or if this key may not add them. Runs start either way.
  const searchAttributes = Object.fromEntries(SEARCH_ATTRIBUTES.map((name) => [name, KEYWORD]));
  await connection.operatorService.addSearchAttributes({ namespace, searchAttributes }).catch(() => {});
  const log = openLog('worker', env);
  await takeOverFromEarlierRelease(services, log);
  const heartbeat = () => recordWorkerHeartbeat(db, identity, Object.keys(services.providers));
  await heartbeat();
  const stopping = new AbortController();
  const background = runBackgroundJobs(services, heartbeat, log, stopping.signal);

  const stopped = Promise.all(workers.map((worker) => worker.run())).then(async () => {
    await background;
    await Promise.all([db.close(), connection.close()]);
  });
  return {
    stopped,
    stop() {
      stopping.abort();
      for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
      return stopped;
    },
  };
}

/** Two versions of the workflow code must never share a history, so the old workers go first, and then their workflows. */
async function takeOverFromEarlierRelease(services: Services, log: Logger): Promise<void> {
  while (await hasOutdatedWorkers(services.db)) {
    log.info('Waiting for the workers of an earlier release to stop');
    await sleep(1000);
  }
  // Workflow version 1 ran its background jobs in this workflow, which never ends by itself.
  await services.temporal.workflow.getHandle(`reconciler-${services.taskQueue}`).terminate().catch(unlessClosed);
  await noticeRestore(services.db, services.storage);
  await requeueDeliveries(services.db);
  try {
    while (await hasOutdatedRuns(services.db)) await reconcileRuns(services).then(() => sleep(100));
  } catch (err) {
    // One run that cannot be restarted must not keep the worker from all the others. The background job tries it again.
    log.error({ err }, 'A run of an earlier release could not be restarted');
  }
}
