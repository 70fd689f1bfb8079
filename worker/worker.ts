import { availableParallelism, hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { Client, WorkflowIdConflictPolicy } from '@temporalio/client';
import { NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { createActivities } from '../activities/index.ts';
import { isOutage } from '../activities/retry-policy.ts';
import type { Services } from '../activities/services.ts';
import { relayDeliveries } from '../activities/workspaces/webhooks.ts';
import { openLog } from '../adapters/log.ts';
import { createProviders } from '../adapters/providers/index.ts';
import { connectionOptions } from '../adapters/temporal/connection.ts';
import { SEARCH_ATTRIBUTES } from '../adapters/temporal/runs.ts';
import type { Settings } from '../config/settings.ts';
import { mediaQueueOf } from '../domain/runs/run.ts';
import { openDatabase } from '../store/db.ts';
import { checkBucket } from '../store/media/bucket.ts';
import { openStorage } from '../store/media/open.ts';
import { recordWorkerHeartbeat } from '../store/runs/reconciliation.ts';
import { installRuntime } from './runtime.ts';

/** Temporal's IndexedValueType. */
const KEYWORD = 2;
const ALIVE_EVERY_MS = 5000;
const RELAY_EVERY_MS = 500;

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
  const { namespace } = settings.temporal;
  if (settings.bucket) await checkBucket(settings.bucket);

  installRuntime(env);
  const connection = await NativeConnection.connect(connectionOptions(settings.temporal));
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
  await temporal.workflow.start('reconciler', {
    taskQueue,
    workflowId: `reconciler-${taskQueue}`,
    workflowIdConflictPolicy: WorkflowIdConflictPolicy.USE_EXISTING,
  });
  // While Postgres is away there is nobody to tell.
  const noteAlive = () => recordWorkerHeartbeat(db, identity, Object.keys(services.providers)).catch(() => {});
  await noteAlive();
  const alive = setInterval(noteAlive, ALIVE_EVERY_MS);
  const log = openLog('worker', env);
  let relaying: Promise<unknown> | undefined;
  const relay = setInterval(() => {
    // What is not relayed stays in the outbox for the next turn.
    relaying ??= relayDeliveries(services)
      .catch((error) => isOutage(error) || log.error({ err: error }, 'Webhooks could not be relayed'))
      .finally(() => (relaying = undefined));
  }, RELAY_EVERY_MS);

  const stopped = Promise.all(workers.map((worker) => worker.run())).then(async () => {
    for (const timer of [alive, relay]) clearInterval(timer);
    await relaying;
    await Promise.all([db.close(), connection.close()]);
  });
  return {
    stopped,
    stop() {
      for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
      return stopped;
    },
  };
}
