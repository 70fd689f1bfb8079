import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, Refusal } from '../../domain/errors.ts';
import type { Settings } from '../../domain/settings.ts';
import { isAlive } from './liveness.ts';
import { withLock } from './lock.ts';
import { isWarm, type StackOptions, schemaDigest, workerSettings, workerSetup, workerWillDo } from './needs.ts';
import { builtFile, type Env, homeOf, logOf, packageFolder, say } from './places.ts';
import { ensurePostgres } from './postgres.ts';
import { launch, stop, untilReady } from './processes.ts';
import { obtainPrograms } from './programs.ts';
import { databaseUrlOf, embeddedParts, PART_NAMES, type Part, settingsOf } from './settings.ts';
import { readState, type StackState, updateState } from './state.ts';
import { ensureTemporal } from './temporal.ts';

const namesOf = (parts: Part[]) => new Intl.ListFormat('en-GB').format(parts.map((part) => PART_NAMES[part]));
const portsOf = ({ temporal, postgres }: StackState) => `${temporal?.port} ${postgres?.port}`;

async function updateSchema(home: string, env: Env): Promise<void> {
  const state = readState(home);
  const migrated = schemaDigest(env, state);
  const { migrate } = await import('../../store/migrate.ts');
  await migrate(databaseUrlOf(env, state), join(packageFolder, 'store', 'migrations')).catch((error) => {
    if (error instanceof Refusal) throw error;
    const which = env.GREENLIGHT_DATABASE_URL ? 'The database in GREENLIGHT_DATABASE_URL' : 'The embedded database';
    throw new Refusal('configuration', `${which} could not be prepared: ${messageOf(error) || error.code}`);
  });
  updateState(home, { migrated });
}

/** Keys reach the worker in its environment alone. */
async function startWorker(home: string, env: Env): Promise<void> {
  const log = logOf(home, 'worker');
  const setup = workerSetup(env);
  const { child, running } = await launch(process.execPath, [builtFile('worker.js')], {
    log,
    cwd: home,
    env: { ...env, ...workerSettings(env) },
    extra: 'ipc',
  });
  updateState(home, { worker: { ...running, ...setup } });
  let polling = false;
  child.once('message', () => {
    polling = true;
  });
  await untilReady('The worker', running, log, () => polling).finally(() => child.connected && child.disconnect());
}

async function bringUp(home: string, env: Env, options: StackOptions): Promise<void> {
  const before = readState(home);
  const parts = embeddedParts(env);
  const dead = parts.filter((part) => !isAlive(before[part]));
  if (dead.length > 0) say(`Starting ${namesOf(dead)} in the background ("greenlight down" stops the stack)...`);

  updateState(home, { ready: false, programs: await obtainPrograms(env) });
  // Each is left to finish, so that nothing is still being started once the lock is let go.
  const servers = await Promise.allSettled([
    parts.includes('temporal') && ensureTemporal(home, env),
    parts.includes('postgres') && ensurePostgres(home, env),
  ]);
  // A server that had to take a new port is out of the old worker's reach.
  if (portsOf(readState(home)) !== portsOf(before)) await stop(before.worker, 'SIGKILL');
  for (const server of servers) if (server.status === 'rejected') throw server.reason;

  const replaceWorker = parts.includes('worker') && !workerWillDo(env, before, options);
  if (replaceWorker && isAlive(before.worker)) {
    say('Restarting the worker, because the build or the settings changed...');
  }
  await updateSchema(home, env);
  if (replaceWorker) {
    await stop(before.worker);
    await startWorker(home, env);
  }
  updateState(home, { ready: true });
}

/** Starts whatever is not running. Commands that arrive meanwhile wait, and then find it done. */
export async function repair(env: Env, options: StackOptions): Promise<Settings> {
  const home = homeOf(env);
  await mkdir(home, { recursive: true, mode: 0o700 }).catch((error) => {
    throw new Refusal('configuration', `${home} cannot hold Greenlight's data (${error.code}). Set GREENLIGHT_HOME.`);
  });
  return withLock(home, async () => {
    if (!isWarm(env, readState(home), options)) await bringUp(home, env, options);
    return settingsOf(env, readState(home));
  });
}

/** Stops the background parts and keeps their data. Resolves to those that were running. */
export async function stopStack(env: Env): Promise<Part[]> {
  const home = homeOf(env);
  if (readState(home).ready === undefined) return [];
  return withLock(home, async () => {
    const state = readState(home);
    const running = (['temporal', 'postgres', 'worker'] as const).filter((part) => isAlive(state[part]));
    updateState(home, { ready: false });
    await stop(state.worker);
    // SIGINT is Postgres's fast shutdown: SIGTERM would wait for every client to leave.
    await Promise.all([stop(state.temporal), stop(state.postgres, 'SIGINT')]);
    return running;
  });
}
