import { availableParallelism, hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { Client, WorkflowIdConflictPolicy } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker, type WorkerOptions } from '@temporalio/worker';
import { createProviders } from '../activities/generation/providers.ts';
import { termsOf } from '../activities/generation/terms.ts';
import { createActivities } from '../activities/index.ts';
import { mediaQueueOf, type Settings } from '../domain/settings.ts';
import { openDatabase } from '../store/db.ts';
import { openFolderStorage } from '../store/media/storage.ts';
import { noteWorkerAlive } from '../store/strays.ts';

const ALIVE_EVERY_MS = 5000;

export interface RunningWorker {
  stopped: Promise<void>;
  stop(): Promise<void>;
}

// Whoever starts a worker decides what a signal does to it.
Runtime.install({ shutdownSignals: [], logger: new DefaultLogger('WARN') });

/** Polls both task queues until stopped. `workflowBundle` is the built bundle, with its payload converter beside it. */
export async function startWorker(settings: Settings, workflowBundle: string): Promise<RunningWorker> {
  const { taskQueue, programs, env } = settings;
  const { address, namespace, apiKey } = settings.temporal;
  // A bad setting should stop the worker now, not fail a purchase later.
  termsOf(settings);

  const connection = await NativeConnection.connect({ address, apiKey });
  const temporal = new Client({ connection, namespace });
  const db = openDatabase(settings.databaseUrl);
  const media = { storage: openFolderStorage(settings.storageFolder), programs, env };
  await media.storage.clearOldScratch();
  const identity = `${process.pid}@${hostname()}`;

  const shared = {
    ...{ connection, namespace, identity },
    activities: createActivities({ ...media, db, temporal, taskQueue, providers: createProviders(media) }),
    dataConverter: { payloadConverterPath: join(dirname(workflowBundle), 'payload-converter.cjs') },
    // A cancellation only arrives on a heartbeat.
    maxHeartbeatThrottleInterval: '1s',
  } satisfies Partial<WorkerOptions>;
  const workers = await Promise.all([
    Worker.create({
      ...shared,
      taskQueue,
      workflowBundle: { codePath: workflowBundle },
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

  await temporal.workflow.start('reconciler', {
    taskQueue,
    workflowId: `reconciler-${taskQueue}`,
    workflowIdConflictPolicy: WorkflowIdConflictPolicy.USE_EXISTING,
  });
  // While Postgres is away there is nobody to tell.
  const noteAlive = () => noteWorkerAlive(db, identity).catch(() => {});
  await noteAlive();
  const alive = setInterval(noteAlive, ALIVE_EVERY_MS);

  const stopped = Promise.all(workers.map((worker) => worker.run())).then(async () => {
    clearInterval(alive);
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
