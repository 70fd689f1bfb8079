// `greenlight/worker`: for teams that run the worker in a process of their own.
import type { RawEnv } from '../config/env.ts';
import type { Settings } from '../config/settings.ts';
import { ensureStack } from '../stack/index.ts';
import { builtFile } from '../stack/paths.ts';
import { type RunningWorker, startWorker as startWith, type WorkerExtras } from './worker.ts';

export { type Activities, createActivities } from '../activities/index.ts';
export { download } from '../adapters/http/transfer.ts';
export { type Connection, defineProvider, type ProviderDefinition } from '../adapters/providers/definition.ts';
export type * from '../adapters/providers/provider.ts';
export { Refusal } from '../domain/errors.ts';
export type { Model } from '../domain/purchases/models.ts';
export type { RunningWorker, Settings, WorkerExtras };

/** Reads the environment, finds ffmpeg and migrates the database. It starts no background worker. */
export const prepare = (env: RawEnv = process.env): Promise<Settings> =>
  ensureStack({ ...env, GREENLIGHT_WORKER: 'external' });

export const payloadConverterPath = builtFile('payload-converter.cjs');

/** For `bundleWorkflowCode`, when `greenlight/workflows` is bundled with your own. */
export const bundleOptions = {
  payloadConverterPath,
  failureConverterPath: builtFile('workflow-failure-converter.cjs'),
  workflowInterceptorModules: [builtFile('trace-interceptors.cjs')],
};

/** Polls every task queue until stopped. */
export const startWorker = (settings: Settings, extras: WorkerExtras = {}): Promise<RunningWorker> =>
  startWith(settings, builtFile('workflows.js'), extras);
