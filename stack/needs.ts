import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { type Env, isSet, type RawEnv, type SettingName } from '../config/env.ts';
import { SETTING_GROUPS } from '../config/schema.ts';
import { Refusal } from '../domain/errors.ts';
import { isAlive } from './liveness.ts';
import { builtFile } from './paths.ts';
import { databaseUrlOf, embeddedParts } from './settings.ts';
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

/** What one command asks of the stack, with that command's environment. */
export interface StackRequest extends StackOptions {
  env: Env;
  raw: RawEnv;
}

const digest = (...parts: unknown[]) => createHash('sha256').update(JSON.stringify(parts)).digest('hex');

function buildId(): string {
  if (existsSync(builtFile('build-id'))) return readFileSync(builtFile('build-id'), 'utf8');
  throw new Refusal('configuration', 'Greenlight is not built. Run: npm run build');
}

const namesReadBy = (part: 'worker' | 'api') =>
  Object.keys({ ...SETTING_GROUPS.shared, ...SETTING_GROUPS[part] }) as SettingName[];

/** The settings that this command sets and the part reads, with their paths made absolute. */
export function settingsFor(part: 'worker' | 'api', { env, raw }: StackRequest): RawEnv {
  const names = namesReadBy(part).filter((name) => isSet(raw, name) && env[name] !== undefined);
  return Object.fromEntries(names.map((name) => [name, String(env[name])]));
}

export function setupOf(part: 'worker' | 'api', request: StackRequest): Pick<WorkerProcess, 'setup' | 'settingNames'> {
  const settings = settingsFor(part, request);
  return { setup: digest(buildId(), settings), settingNames: Object.keys(settings) };
}

export function workerWillDo(request: StackRequest, { worker }: StackState): boolean {
  if (!worker || !isAlive(worker)) return false;
  const { setup, settingNames } = setupOf('worker', request);
  if (setup === worker.setup) return true;
  const bringsMore =
    settingNames.length > worker.settingNames.length &&
    worker.settingNames.every((name) => settingNames.includes(name));
  return Boolean(request.keepWorker) && !bringsMore;
}

export function apiWillDo(request: StackRequest, { api }: StackState): boolean {
  if (request.api) return isAlive(api) && api?.setup === setupOf('api', request).setup;
  return !api?.wanted || isAlive(api);
}

export const schemaDigest = (env: Env, state: StackState): string => digest(buildId(), databaseUrlOf(env, state));

/** Every command asks this first, so it only reads a few small files. */
export function isWarm(request: StackRequest, state: StackState): boolean {
  const { env } = request;
  const { ready, programs, migrated } = state;
  const files = [programs?.ffmpeg ?? '', ...Object.values(programs?.env ?? {})];
  return (
    ready === true &&
    files.every((file) => existsSync(file)) &&
    migrated === schemaDigest(env, state) &&
    apiWillDo(request, state) &&
    embeddedParts(env).every((part) => (part === 'worker' ? workerWillDo(request, state) : isAlive(state[part])))
  );
}
