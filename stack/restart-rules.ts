// Decides whether the running processes suit a command, or must be started or replaced.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import type { Env, RawEnv } from '../config/env.ts';
import { Refusal } from '../domain/errors.ts';
import { parseEnv } from './env.ts';
import { namesReadBy, runningSettings, serviceKeysFor, settingsFor, withKeptSettings } from './kept-settings.ts';
import { isAlive } from './liveness.ts';
import { builtFile } from './paths.ts';
import { databaseUrlOf, embeddedParts } from './settings.ts';
import type { Setup, StackState, TemporalServer } from './state.ts';

export interface StackOptions {
  /**
   * For a command that only looks, or is following a run. It never takes a setting away from a live worker, and
   * replaces one only to add settings or to migrate the database. So two such commands never restart it in turns.
   */
  keepWorker?: boolean;
  /** Serve the API and the console too, with this build and these settings. */
  api?: boolean;
  /** Keys to take from the running stack. */
  without?: string[];
  /** Set when the supervisor asks. Nothing is started for one that has since been stopped or replaced. */
  supervisorPid?: number;
}

/** What one command asks of the stack. Its environment is the command's, with what it keeps of the running stack's. */
export interface StackRequest extends StackOptions {
  env: Env;
  raw: RawEnv;
  /** For the command's own work. It gains no provider's key. */
  ownEnv: Env;
}

export function requestFor(shell: RawEnv, options: StackOptions, state: StackState): StackRequest {
  const running = runningSettings(state);
  const raw = withKeptSettings(shell, running, options);
  return { ...options, raw, env: parseEnv(raw), ownEnv: parseEnv({ ...shell, ...serviceKeysFor(shell, running) }) };
}

const digest = (...parts: unknown[]) => createHash('sha256').update(JSON.stringify(parts)).digest('hex');

function buildId(): string {
  if (existsSync(builtFile('build-id'))) return readFileSync(builtFile('build-id'), 'utf8');
  throw new Refusal('configuration', 'Greenlight is not built. Run: npm run build');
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

/** Whether the worker and the API were last started with this build and these settings. */
export const hasSameSetup = (request: StackRequest, state: StackState): boolean =>
  (['worker', 'api'] as const).every((part) => state[part]?.setup === setupOf(part, request).setup);

export const canKeepTemporal = (temporal?: TemporalServer): boolean => isAlive(temporal) && temporal?.ui !== undefined;

export const supervisorSetup = (request: StackRequest): string =>
  digest(buildId(), settingsFor('worker', request), settingsFor('api', request), embeddedParts(request.env));

/** Whether a supervisor watches every part that this command needs. With only the user's own services, there is none. */
export function isSupervised({ env }: StackRequest, { supervisor, api }: StackState): boolean {
  const parts = embeddedParts(env);
  if (parts.length === 0 && !api?.wanted) return true;
  return isAlive(supervisor) && parts.every((part) => supervisor?.parts.includes(part));
}

export const migrationDigest = (env: Env, state: StackState): string => digest(buildId(), databaseUrlOf(env, state));

/** Whether nothing needs starting, replacing or migrating. Every command asks, so it reads only a few small files. */
export function isUpToDate(request: StackRequest, state: StackState): boolean {
  const { env } = request;
  const { ready, programs, migrated } = state;
  const parts = embeddedParts(env);
  const files = [programs?.ffmpeg ?? '', ...Object.values(programs?.env ?? {})];
  return (
    ready === true &&
    files.every((file) => existsSync(file)) &&
    migrated === migrationDigest(env, state) &&
    canKeepApi(request, state) &&
    isSupervised(request, state) &&
    (!parts.includes('temporal') || canKeepTemporal(state.temporal)) &&
    (!parts.includes('postgres') || isAlive(state.postgres)) &&
    (!parts.includes('worker') || canKeepWorker(request, state))
  );
}
