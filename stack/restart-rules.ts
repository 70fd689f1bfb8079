// Decides whether the running processes suit a command, or must be started or replaced.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { type Env, isSet, type RawEnv, type SettingName } from '../config/env.ts';
import { SETTING_GROUPS } from '../config/schema.ts';
import { Refusal } from '../domain/errors.ts';
import { isAlive } from './liveness.ts';
import { builtFile } from './paths.ts';
import { databaseUrlOf, embeddedParts } from './settings.ts';
import type { Setup, StackState } from './state.ts';

export interface StackOptions {
  /**
   * For a command that only looks, or is following a run. It never takes a setting away from a live worker, and
   * replaces one only to add settings or to migrate the database. So two such commands never restart it in turns.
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

export function setupOf(part: 'worker' | 'api', request: StackRequest): Setup {
  const settings = settingsFor(part, request);
  return { setup: digest(buildId(), settings), settingNames: Object.keys(settings) };
}

/** The settings that a live worker or API has, and would lose if this command replaced it. */
export function settingsLost(part: 'worker' | 'api', request: StackRequest, state: StackState): string[] {
  const had = (isAlive(state[part]) && state[part]?.settingNames) || [];
  // Version 0.1.0 listed the home and the storage folder whether or not they were set.
  const wasSet = (name: string) => name !== 'GREENLIGHT_STORAGE_URL' || !had.includes('GREENLIGHT_HOME');
  const given = settingsFor(part, request);
  return namesReadBy(part).filter((name) => had.includes(name) && wasSet(name) && !(name in given));
}

export function canKeepWorker(request: StackRequest, state: StackState): boolean {
  const { worker } = state;
  if (!worker || !isAlive(worker)) return false;
  const { setup, settingNames } = setupOf('worker', request);
  if (setup === worker.setup) return true;
  const addsSettings = settingNames?.some((name) => !worker.settingNames?.includes(name));
  return Boolean(request.keepWorker) && (!addsSettings || settingsLost('worker', request, state).length > 0);
}

/** Only `up` starts the API or compares its setup. Other commands revive one that died. */
export function canKeepApi(request: StackRequest, { api }: StackState): boolean {
  if (request.api) return isAlive(api) && api?.setup === setupOf('api', request).setup;
  return !api?.wanted || isAlive(api);
}

export const migrationDigest = (env: Env, state: StackState): string => digest(buildId(), databaseUrlOf(env, state));

/** Whether nothing needs starting, replacing or migrating. Every command asks, so it reads only a few small files. */
export function isUpToDate(request: StackRequest, state: StackState): boolean {
  const { env } = request;
  const { ready, programs, migrated } = state;
  const files = [programs?.ffmpeg ?? '', ...Object.values(programs?.env ?? {})];
  return (
    ready === true &&
    files.every((file) => existsSync(file)) &&
    migrated === migrationDigest(env, state) &&
    canKeepApi(request, state) &&
    embeddedParts(env).every((part) => (part === 'worker' ? canKeepWorker(request, state) : isAlive(state[part])))
  );
}
