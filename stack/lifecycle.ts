import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import type { Env, RawEnv } from '../config/env.ts';
import type { Settings } from '../config/settings.ts';
import { Refusal } from '../domain/errors.ts';
import { listed } from '../domain/words.ts';
import { parseEnv } from './env.ts';
import { PROVIDER_KEYS, settingsFor } from './kept-settings.ts';
import { environmentOf, isAlive, type ProcessRef } from './liveness.ts';
import { withLock } from './lock.ts';
import {
  builtFile,
  homeOf,
  LOOPBACK,
  logOf,
  migrationsFolder,
  requireNoRestore,
  restoreFolderOf,
  say,
} from './paths.ts';
import { ensurePostgres, stopPostgres } from './postgres.ts';
import { choosePort, launch, stop, waitUntilReady } from './processes.ts';
import { findOrInstallPrograms } from './programs.ts';
import {
  canKeepApi,
  canKeepWorker,
  hasSameSetup,
  isSupervised,
  isUpToDate,
  migrationDigest,
  requestFor,
  type StackOptions,
  type StackRequest,
  settingsLost,
  setupOf,
  supervisorSetup,
} from './restart-rules.ts';
import { databaseUrlOf, embeddedParts, resolveSettings } from './settings.ts';
import {
  type ApiServer,
  forgetState,
  PARTS,
  type Part,
  readState,
  recordLaunch,
  type StackState,
  updateState,
} from './state.ts';
import { ensureTemporal } from './temporal.ts';

const PART_NAMES = {
  temporal: 'Temporal',
  postgres: 'Postgres',
  worker: 'the worker',
  api: 'the API',
  supervisor: 'the supervisor',
};

const portsOf = ({ temporal, postgres }: StackState) => `${temporal?.port} ${postgres?.port}`;

/**
 * A worker or an API of an earlier build must never see the new schema. A command that only looks is refused if it would
 * bring them back on other services.
 */
async function stopBeforeMigrating(request: StackRequest, state: StackState): Promise<void> {
  const lost = new Set([...settingsLost('worker', request, state), ...settingsLost('api', request, state)]);
  if (request.keepWorker && lost.size > 0) {
    throw new Refusal(
      'configuration',
      `The database needs an upgrade, which restarts the worker and the API. They were started with ${listed([...lost], Infinity)}, which this shell lacks. Run the command with the same settings, or run "greenlight up" to go on without them.`,
    );
  }
  say('Stopping the worker and the API to upgrade the database...');
  // The new supervisor holds the keys meanwhile. The old one would bring back the old build.
  await restartSupervisor(request);
  await Promise.all([stop(state.worker), stop(state.api)]);
}

async function migrateDatabase(home: string, request: StackRequest): Promise<void> {
  const { hasPendingMigrations, migrate } = await import('../store/migrate.ts');
  const state = readState(home);
  const url = databaseUrlOf(request.env, state);
  const inUse = [state.worker, state.api, state.supervisor].some(isAlive);
  if (inUse && (await hasPendingMigrations(url, migrationsFolder))) await stopBeforeMigrating(request, state);
  await migrate(url, migrationsFolder);
  updateState(home, { migrated: migrationDigest(request.env, state) });
}

/** Starts one of Greenlight's own processes. Its keys reach it through its environment, and never through a file. */
async function launchPart(
  part: 'worker' | 'api' | 'supervisor',
  request: StackRequest,
  args: string[],
  stateWith: (running: ProcessRef) => StackState,
): Promise<void> {
  const home = homeOf(request.env);
  const log = logOf(home, part);
  const { child, running } = await launch(process.execPath, [builtFile(`${part}.js`), ...args], {
    log,
    cwd: home,
    env: { ...request.raw, ...settingsFor('worker', request), ...settingsFor('api', request), GREENLIGHT_HOME: home },
    fd3: 'ipc',
  });
  recordLaunch(home, running, stateWith(running));
  let ready = false;
  child.once('message', () => {
    ready = true;
  });
  const name = PART_NAMES[part].replace('the', 'The');
  await waitUntilReady(name, running, log, () => ready).finally(() => child.connected && child.disconnect());
}

async function restartWorker(request: StackRequest, previous?: ProcessRef): Promise<void> {
  await stop(previous);
  await launchPart('worker', request, [], (running) => ({ worker: { ...running, ...setupOf('worker', request) } }));
}

async function restartApi(request: StackRequest, previous?: ApiServer): Promise<void> {
  await stop(previous);
  const port = request.env.GREENLIGHT_PORT ?? (await choosePort(previous?.port, readState(homeOf(request.env)).uiPort));
  const api = { port, ...setupOf('api', request), wanted: true };
  await launchPart('api', request, ['--embedded', LOOPBACK, `${port}`], (running) => ({
    api: { ...running, ...api },
  })).catch((error) => {
    // An API that cannot start must not fail every later command. The supervisor goes on trying.
    const wanted = request.supervisorPid !== undefined;
    updateState(homeOf(request.env), { api: previous && { ...previous, wanted } });
    throw error;
  });
}

async function restartSupervisor(request: StackRequest): Promise<void> {
  const home = homeOf(request.env);
  const { supervisor: previous, uiPort } = readState(home);
  await stop(previous);
  const watch = { setup: supervisorSetup(request), parts: embeddedParts(request.env) };
  await launchPart('supervisor', request, [home, `${uiPort}`], (running) => ({ supervisor: { ...running, ...watch } }));
}

/** Waits for the rest after a failure, so that nothing is still starting once the lock is released. */
async function finishAll(tasks: unknown[]): Promise<void> {
  for (const task of await Promise.allSettled(tasks)) if (task.status === 'rejected') throw task.reason;
}

/** The system hides the environment of some processes, such as those of a node that was given capabilities. */
function requireKeysInReach(request: StackRequest, state: StackState): void {
  const lost = settingsLost('worker', request, state).filter((name) => PROVIDER_KEYS.includes(name));
  if (lost.length === 0 || environmentOf(state.worker) || !isAlive(state.worker)) return;
  throw new Refusal(
    'configuration',
    `The running worker has ${listed([...lost], Infinity)}, which this shell lacks and cannot read from it. Set the same keys, or run "greenlight down" to go on without them.`,
  );
}

async function startParts(home: string, request: StackRequest): Promise<void> {
  const { env } = request;
  const before = readState(home);
  const parts = embeddedParts(env);
  if (parts.includes('worker') && !request.keepWorker) requireKeysInReach(request, before);
  const dead = parts.filter((part) => !isAlive(before[part])).map((part) => PART_NAMES[part]);
  if (dead.length > 0)
    say(`Starting ${listed([...dead], Infinity)} in the background ("greenlight down" stops the stack)...`);

  updateState(home, { ready: false, programs: await findOrInstallPrograms(env) });
  await finishAll([
    parts.includes('temporal') && ensureTemporal(home, env),
    parts.includes('postgres') && ensurePostgres(home, env),
  ]).finally(async () => {
    // The running worker and API cannot reach a server that had to take a new port.
    if (portsOf(readState(home)) === portsOf(before)) return;
    await Promise.all([stop(before.worker, 'SIGKILL'), stop(before.api, 'SIGKILL')]);
  });

  if (!isAlive(before.supervisor)) updateState(home, { uiPort: await choosePort(before.uiPort) });
  await migrateDatabase(home, request);
  const replaceWorker = parts.includes('worker') && !canKeepWorker(request, before);
  if (replaceWorker && isAlive(before.worker)) {
    say('Restarting the worker, because the build or the settings changed...');
  }
  // The API restarts with the worker, so that both have the same build and keys. A worker that only died changes neither.
  const replaceApi =
    !canKeepApi(request, before) || (replaceWorker && before.api?.wanted && !hasSameSetup(request, before));
  await finishAll([
    replaceWorker && restartWorker(request, before.worker),
    replaceApi && restartApi(request, before.api),
  ]);
  // Only settings that worked are handed to the supervisor. After a failure, the old one brings back the old ones.
  const after = readState(home);
  const changed = (replaceWorker || replaceApi) && after.supervisor?.setup !== supervisorSetup(request);
  if (changed || !isSupervised(request, after)) await restartSupervisor(request);
  updateState(home, { ready: true });
}

/** Starts whatever is not running. Commands that arrive meanwhile wait, and then find it done. */
export async function startStack(shell: RawEnv, options: StackOptions): Promise<Settings> {
  const home = homeOf(parseEnv(shell));
  await mkdir(home, { recursive: true, mode: 0o700 }).catch((error) => {
    throw new Refusal('configuration', `${home} cannot hold Greenlight's data (${error.code}). Set GREENLIGHT_HOME.`);
  });
  return withLock(home, async () => {
    requireNoRestore(home);
    const state = readState(home);
    const request = requestFor(shell, options, state);
    const { supervisorPid: asker } = options;
    const isWanted = asker === undefined || (asker === state.supervisor?.pid && isAlive(state.supervisor));
    if (isWanted && !isUpToDate(request, state)) await startParts(home, request);
    return resolveSettings(request.ownEnv, readState(home));
  });
}

const isDiskFull = (error: unknown) => ['ENOSPC', 'EDQUOT'].includes((error as NodeJS.ErrnoException).code ?? '');

async function stopParts(home: string): Promise<Part[]> {
  const state = readState(home);
  const running = PARTS.filter((part) => isAlive(state[part]));
  await stop(state.supervisor);
  await Promise.all([stop(state.worker), stop(state.api)]);
  await Promise.all([stop(state.temporal), stopPostgres(home)]);
  try {
    updateState(home, { ready: false, api: state.api && { ...state.api, wanted: false } });
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    // Deleting takes no space. With every part stopped, only their ports are forgotten.
    forgetState(home);
  }
  return running;
}

/** Stops the background parts and keeps their data. Resolves to those that were running. */
export async function stopStack(env: Env): Promise<Part[]> {
  const home = homeOf(env);
  if (existsSync(restoreFolderOf(home))) await withLock(home, () => stopPostgres(restoreFolderOf(home)));
  if (readState(home).ready === undefined) return [];
  return withLock(home, () => stopParts(home)).catch((error) => {
    if (!isDiskFull(error)) throw error;
    // There is no room for the lock, so no other command can hold it either.
    return stopParts(home);
  });
}
