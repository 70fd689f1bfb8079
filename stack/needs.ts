import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Refusal } from '../domain/errors.ts';
import { isAlive } from './liveness.ts';
import { builtFile, type Env, homeOf } from './paths.ts';
import { bucketOf, databaseUrlOf, embeddedParts, storageFolderOf } from './settings.ts';
import type { StackState, WorkerProcess } from './state.ts';

export interface StackOptions {
  /**
   * For a command that only looks, or is following a run. It leaves a live worker its own build and keys, unless it
   * brings all of that worker's settings and more. Two such commands never restart the worker in turns.
   */
  keepWorker?: boolean;
  /** Serve the API and the console too, with this build and these settings. */
  api?: boolean;
}

/** They say who is calling, which is nothing to a worker. */
const CLIENT_ONLY = /^GREENLIGHT_(URL|KEY|WORKSPACE)$/;

const digest = (...parts: unknown[]) => createHash('sha256').update(JSON.stringify(parts)).digest('hex');

function buildId(): string {
  if (existsSync(builtFile('build-id'))) return readFileSync(builtFile('build-id'), 'utf8');
  throw new Refusal('configuration', 'Greenlight is not built. Run: npm run build');
}

/** The settings that reach the worker. It runs in another folder, so their paths are made absolute. */
export function workerSettings(env: Env): Record<string, string> {
  const storage = bucketOf(env) ? env.GREENLIGHT_STORAGE_URL : storageFolderOf(env);
  const given = { ...env, GREENLIGHT_HOME: homeOf(env), GREENLIGHT_STORAGE_URL: storage };
  const entries = Object.entries(given)
    .filter(([name, value]) => value && /^(GREENLIGHT|TEMPORAL|OPENAI|FAL)_/.test(name) && !CLIENT_ONLY.test(name))
    .map(([name, value]) => [name, value && /[./]/.test(value) && existsSync(value) ? resolve(value) : value]);
  return Object.fromEntries(entries.sort());
}

export function workerSetup(env: Env): Pick<WorkerProcess, 'setup' | 'settingNames'> {
  const settings = workerSettings(env);
  return { setup: digest(buildId(), settings), settingNames: Object.keys(settings) };
}

export function workerWillDo(env: Env, { worker }: StackState, { keepWorker }: StackOptions): boolean {
  if (!worker || !isAlive(worker)) return false;
  const { setup, settingNames } = workerSetup(env);
  if (setup === worker.setup) return true;
  const bringsMore =
    settingNames.length > worker.settingNames.length &&
    worker.settingNames.every((name) => settingNames.includes(name));
  return Boolean(keepWorker) && !bringsMore;
}

export function apiWillDo(env: Env, { api }: StackState, options: StackOptions): boolean {
  if (options.api) return isAlive(api) && api?.setup === workerSetup(env).setup;
  return !api?.wanted || isAlive(api);
}

export const schemaDigest = (env: Env, state: StackState): string => digest(buildId(), databaseUrlOf(env, state));

/** Every command asks this first, so it only reads a few small files. */
export function isWarm(env: Env, state: StackState, options: StackOptions): boolean {
  const { ready, programs, migrated } = state;
  const files = [programs?.ffmpeg ?? '', ...Object.values(programs?.env ?? {})];
  return (
    ready === true &&
    files.every((file) => existsSync(file)) &&
    migrated === schemaDigest(env, state) &&
    apiWillDo(env, state, options) &&
    embeddedParts(env).every((part) => (part === 'worker' ? workerWillDo(env, state, options) : isAlive(state[part])))
  );
}
