import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { Client } from '@temporalio/client';
import { NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { createActivities } from '../activities/index.ts';
import { encoderOf } from '../activities/render/pictures.ts';
import { startWatchdog } from '../activities/watchdog/watchdog.ts';
import { openLog } from '../adapters/log.ts';
import { clientOptions } from '../adapters/temporal/client.ts';
import { traceHttpCalls } from '../adapters/tracing/http-calls.ts';
import { traceActivities, traceWorkflows } from '../adapters/tracing/temporal.ts';
import { openTracing } from '../adapters/tracing/tracing.ts';
import { capacityOf } from '../config/capacity.ts';
import type { Settings } from '../config/settings.ts';
import { mediaQueueOf, partsQueueOf } from '../domain/runs/run.ts';
import { SEARCH_ATTRIBUTES } from '../domain/runs/search-attributes.ts';
import { findOrInstall } from '../stack/install.ts';
import { builtFile } from '../stack/paths.ts';
import { WHISPER } from '../stack/programs.ts';
import { openDatabase } from '../store/db.ts';
import { checkBucket } from '../store/media/bucket.ts';
import { openStorage } from '../store/media/open.ts';
import { forgetMediaWorker } from '../store/workers.ts';
import { deploymentOf } from './deployment.ts';
import { startDuties } from './duties.ts';
import { inMediaSlots } from './media-slots.ts';
import { payloadOptions, requireReadableRuns } from './payloads.ts';
import { type OwnProviders, openProviders } from './providers.ts';
import { installRuntime, workflowTimeLimit } from './runtime.ts';
import { holdUntilTakenOver } from './take-over.ts';

const MAIN_QUEUE_TUNING = {
  // Most of these only wait on a reply or a download.
  maxConcurrentActivityTaskExecutions: 500,
  maxCachedWorkflows: 500,
  // How long the runs of a dead worker wait before another takes them.
  stickyQueueScheduleToStartTimeout: '2s',
} satisfies Partial<WorkerOptions>;

/** Temporal's IndexedValueType. */
const KEYWORD = 2;

/** It is refused if this key may not add them. Runs start either way. */
async function registerSearchAttributes({ operatorService }: NativeConnection, namespace: string): Promise<void> {
  const searchAttributes = Object.fromEntries(Object.values(SEARCH_ATTRIBUTES).map((name) => [name, KEYWORD]));
  await operatorService.addSearchAttributes({ namespace, searchAttributes }).catch(() => {});
}

export interface RunningWorker {
  stopped: Promise<void>;
  stop(): Promise<void>;
}

/** A team's own activities and providers, and a bundle that holds its workflows beside Greenlight's. */
export type WorkerExtras = Pick<WorkerOptions, 'activities' | 'workflowBundle' | 'interceptors'> & {
  providers?: OwnProviders;
  /** Only renders and analyses, and leaves the rest to another worker. */
  mediaOnly?: boolean;
};

/** Polls every task queue, or those for media alone, until stopped. `workflowBundle` is the built bundle, with its converters beside it. */
export async function startWorker(
  settings: Settings,
  workflowBundle: string,
  extras: WorkerExtras = {},
): Promise<RunningWorker> {
  const { taskQueue, programs, env } = settings;
  const { namespace, ...connectionOptions } = settings.temporal;
  const log = openLog('worker', env);
  const deployment = deploymentOf(env);
  const bundle = extras.workflowBundle ?? { codePath: workflowBundle };
  const payloads = await payloadOptions(settings, dirname(workflowBundle), bundle, log);
  if (settings.bucket) await checkBucket(settings.bucket);

  installRuntime(env);
  const connection = await NativeConnection.connect(connectionOptions);
  const tracing = openTracing('worker', env);
  const client = clientOptions(settings, tracing);
  const temporal = new Client({ ...client, connection });
  const db = openDatabase(settings.databaseUrl);
  const media = { storage: openStorage(settings, db), programs, env };
  const identity = `${process.pid}@${hostname()}`;

  const close = () => Promise.all([db.close(), connection.close(), tracing?.close()]);
  const closeAndRethrow = (error: unknown) => close().then(() => Promise.reject(error));
  const { ownDefinitions, ...known } = await openProviders(media, extras.providers).catch(closeAndRethrow);
  const installWhisper = () => findOrInstall(WHISPER, media.env);
  const services = { ...media, installWhisper, db, temporal, taskQueue, ...known };
  await requireReadableRuns(services).catch(closeAndRethrow);

  const watchdog = await startWatchdog(db, builtFile('watchdog-thread.js'));
  const activities = watchdog.guard(createActivities(services));
  const { mediaOnly = false } = extras;
  const hold = deployment || mediaOnly ? holdUntilTakenOver(db, Object.keys(activities)) : undefined;
  const own = [hold?.interceptor, tracing && traceActivities(tracing)].filter((each) => each !== undefined);
  const shared = {
    connection,
    namespace,
    identity,
    activities: { ...extras.activities, ...activities },
    interceptors: {
      client: client.interceptors,
      ...extras.interceptors,
      activity: [...own, ...(extras.interceptors?.activity ?? [])],
    },
    dataConverter: payloads.dataConverter,
    workerDeploymentOptions: deployment,
    // A cancellation only arrives on a heartbeat.
    maxHeartbeatThrottleInterval: '1s',
  } satisfies Partial<WorkerOptions>;
  const self = { id: randomUUID(), ...capacityOf(env), encoder: await encoderOf(services).catch(closeAndRethrow) };
  const mediaOptions = { ...shared, taskQueue: mediaQueueOf(taskQueue), ...inMediaSlots(db, shared.activities, self) };
  const partsOptions = {
    ...mediaOptions,
    taskQueue: partsQueueOf(taskQueue),
    maxConcurrentActivityTaskExecutions: self.partsAtOnce,
  };
  const mainOptions = {
    ...shared,
    ...MAIN_QUEUE_TUNING,
    taskQueue,
    workflowBundle: payloads.workflowBundle,
    sinks: traceWorkflows(tracing),
    ...workflowTimeLimit(),
  };
  const workers = await Promise.all(
    [mediaOptions, partsOptions, ...(mediaOnly ? [] : [mainOptions])].map((options) => Worker.create(options)),
  );
  await registerSearchAttributes(connection, namespace);

  const stopping = new AbortController();
  const role = { identity, self, mediaOnly, ownDefinitions, deployment, onTakenOver: hold?.release };
  const { background } = await startDuties(services, role, log, stopping.signal);
  const stopTracingCalls = tracing && traceHttpCalls(tracing);

  const stopped = Promise.all(workers.map((worker) => worker.run())).then(async () => {
    await Promise.all([background, watchdog.stop()]);
    // It is forgotten anyway once its heartbeats are missed.
    await forgetMediaWorker(db, self.id).catch(() => {});
    stopTracingCalls?.();
    await close();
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
