// Temporal's data is left out: after a restore, the worker rebuilds runs and schedules from the record.
import { randomUUID } from 'node:crypto';
import { constants, existsSync, readdirSync } from 'node:fs';
import { access, mkdir, readdir, rename, rm, rmdir, stat } from 'node:fs/promises';
import { basename, dirname, join, parse, relative, resolve } from 'node:path';
import { execa } from 'execa';
import pg from 'pg';
import { trueLocation } from '../adapters/files/out-file.ts';
import type { Env, RawEnv } from '../config/env.ts';
import { Refusal } from '../domain/errors.ts';
import { hashOf } from '../domain/hash.ts';
import { count } from '../domain/words.ts';
import { flush, openFolderStorage } from '../store/media/storage.ts';
import { markRestoredInStorage } from '../store/runs/restores.ts';
import { BACKUP_LOCK } from '../store/workspaces/erasure.ts';
import { DUMP, type Manifest, MEDIA_NAME, readBackupFile, SECRET_KEY, writeBackupFile } from './backup-file.ts';
import { parseEnv } from './env.ts';
import { runningSettings } from './kept-settings.ts';
import { isAlive } from './liveness.ts';
import { withLock } from './lock.ts';
import { homeOf, migrationsFolder, requireNoRestore, restoreFolderOf } from './paths.ts';
import { ensurePostgres, stopPostgres } from './postgres.ts';
import { siblingProgram } from './programs.ts';
import { storageFolderOf } from './settings.ts';
import { type PostgresServer, readState } from './state.ts';

/** What a restore puts in a home. */
const RESTORED = ['storage', SECRET_KEY, 'postgres'];

async function runPostgresTool(name: string, server: PostgresServer, args: string[], signal: AbortSignal) {
  const program = siblingProgram(server.program, name);
  if (!existsSync(program)) throw new Refusal('configuration', `There is no ${name} beside ${server.program}.`);
  const url = new URL(server.url);
  // Other users can read a command's arguments.
  const env = { PGPASSWORD: url.password };
  url.password = '';
  const options = { env, extendEnv: false, reject: false, cancelSignal: signal };
  const { failed, stderr, shortMessage } = await execa(program, ['--dbname', url.href, ...args], options);
  signal.throwIfAborted();
  if (failed) throw new Refusal('configuration', `${name} failed: ${stderr.split('\n')[0] || shortMessage}`);
}

/** Uses the home's Postgres, or starts it for this work alone. It migrates nothing, so a backup can precede an upgrade. */
async function withPostgres<T>(home: string, env: Env, work: (server: PostgresServer) => Promise<T>): Promise<T> {
  const { postgres, ready } = readState(home);
  if (ready && postgres && isAlive(postgres)) return work(postgres);
  return withLock(home, async () => {
    const wasRunning = isAlive(readState(home).postgres);
    try {
      return await work(await ensurePostgres(home, env));
    } finally {
      if (!wasRunning) await stopPostgres(home);
    }
  });
}

async function mediaFiles(storage: string): Promise<[name: string, path: string][]> {
  const folder = join(storage, 'media');
  const paths = existsSync(folder) ? await readdir(folder, { recursive: true }) : [];
  return paths.flatMap((path) =>
    MEDIA_NAME.test(`storage/media/${path}`) ? [[`storage/media/${path}`, join(folder, path)]] : [],
  );
}

async function requireBackupPath(out: string, home: string): Promise<void> {
  await access(`${dirname(out)}/`, constants.W_OK).catch(() => {
    throw new Refusal('bad_input', `${out} cannot be written: its folder is missing or read-only.`);
  });
  const existing = await stat(out).catch(() => undefined);
  if (existing && !existing.isFile()) throw new Refusal('bad_input', `${out} is not a file.`);
  const location = join(await trueLocation(dirname(out)), basename(out));
  const [top = ''] = relative(await trueLocation(home), location).split('/');
  if ([...RESTORED, 'temporal', 'stack.json', 'lock'].includes(top)) {
    throw new Refusal('bad_input', `${out} is among the stack's own files. Write the backup somewhere else.`);
  }
}

/** Writes a backup, with its dump beside it. Resolves to the files in the library that it lacks, or holds damaged. */
async function writeBackup(
  { client, server, env }: { client: pg.Client; server: PostgresServer; env: Env },
  path: string,
  createdAt: string,
  signal: AbortSignal,
): Promise<string[]> {
  const dump = `${path}.dump`;
  await runPostgresTool('pg_dump', server, ['--format', 'custom', '--file', dump], signal);
  const migrations = (await client.query('select name from migrations')).rows.map(({ name }) => name);
  const library: string[] = (
    await client.query('select file from assets union select copy_file from assets where copy_file is not null')
  ).rows.map(({ file }) => file);
  // Listed after the dump. A file is stored before its row and never changes, so all that the dump names should be here.
  const files = new Map([
    [DUMP, dump],
    ...(await mediaFiles(storageFolderOf(env))),
    [SECRET_KEY, env.GREENLIGHT_SECRET_KEY_FILE ?? join(homeOf(env), SECRET_KEY)],
  ]);
  const hashes = await writeBackupFile(path, { format: 1, createdAt, migrations }, files, signal);
  // Had the connection been lost, the lock would have gone with it.
  await client.query('select').catch(() => {
    throw new Refusal('conflict', 'Postgres stopped during the backup. Run it again.');
  });
  return library.filter((file) => hashes.get(`storage/media/${file.slice(0, 2)}/${file}`) !== parse(file).name);
}

/** Writes the database, the media and the key that seals secrets to one file. The stack may be running. */
export async function backUp(raw: RawEnv, out: string, signal: AbortSignal) {
  const home = homeOf(parseEnv(raw));
  // The media is where the running stack keeps it, even if this shell does not say so.
  const env = parseEnv({ ...raw, ...runningSettings(readState(home)) });
  if (env.GREENLIGHT_DATABASE_URL || env.GREENLIGHT_STORAGE_URL?.startsWith('s3://')) {
    throw new Refusal(
      'configuration',
      'This backs up the embedded stack. Back up your own Postgres and bucket with their tools.',
    );
  }
  requireNoRestore(home);
  if (!existsSync(join(home, 'postgres', 'data'))) throw new Refusal('not_found', `${home} holds no data to back up.`);
  await requireBackupPath(out, home);

  const createdAt = new Date().toISOString();
  // A killed backup leaves this folder, so its name is one that the home's next backup will find.
  const folder = resolve(dirname(out), `.greenlight-backup-${hashOf(await trueLocation(home)).slice(0, 12)}`);
  const discard = () => rm(folder, { recursive: true, force: true });
  await withPostgres(home, env, async (server) => {
    const client = new pg.Client(server.url).on('error', () => {});
    try {
      await client.connect();
      await client.query('select pg_advisory_lock($1)', [BACKUP_LOCK]);
      await discard();
      await mkdir(folder, { mode: 0o700 });
      // Its own name, since a backup that has lost the lock must not move the next one's half-written file into place.
      const partial = join(folder, `${randomUUID()}.partial`);
      const lacking = await writeBackup({ client, server, env }, partial, createdAt, signal);
      await rename(partial, lacking.length > 0 ? `${out}.incomplete` : out);
      await flush(dirname(out));
      if (lacking.length === 0) return;
      throw new Refusal(
        'refused',
        `${count(lacking.length, 'file')} of the library, such as ${lacking[0]}, cannot be found whole in ${storageFolderOf(env)}. If the media is elsewhere, set GREENLIGHT_STORAGE_URL. The rest is in ${out}.incomplete, and ${out} was not written.`,
      );
    } finally {
      await discard().finally(() => client.end());
    }
  });
  return { path: resolve(out), bytes: (await stat(out)).size, createdAt };
}

function requireEmpty(home: string): void {
  const names = existsSync(home) ? readdirSync(home) : [];
  // No command starts a stack beside an interrupted restore, so what it had moved into place is its own.
  const leftOver = existsSync(restoreFolderOf(home)) ? [basename(restoreFolderOf(home)), ...RESTORED] : [];
  if (names.every((name) => ['lock', 'lost+found', ...leftOver].includes(name))) return;
  throw new Refusal('bad_input', `${home} is not empty. Set GREENLIGHT_HOME to a new or empty folder.`);
}

function requireKnownSchema(path: string, { migrations }: Manifest): void {
  const known = readdirSync(migrationsFolder).map((file) => parse(file).name);
  if (migrations.every((name) => known.includes(name))) return;
  throw new Refusal('bad_input', `${path} was made by a later version of Greenlight. Upgrade, and restore it then.`);
}

async function discardRestore(home: string): Promise<void> {
  await stopPostgres(restoreFolderOf(home));
  for (const path of [...RESTORED.map((name) => join(home, name)), restoreFolderOf(home)]) {
    await rm(path, { recursive: true, force: true });
  }
}

/** Builds the data in a folder apart, and moves it into the home once it is whole. */
async function restoreInto(home: string, env: Env, path: string, signal: AbortSignal): Promise<Manifest> {
  const folder = restoreFolderOf(home);
  await mkdir(folder, { mode: 0o700 });
  const manifest = await readBackupFile(path, folder, (found) => requireKnownSchema(path, found), signal);
  const server = await ensurePostgres(folder, env);
  await runPostgresTool('pg_restore', server, ['--single-transaction', '--no-owner', join(folder, DUMP)], signal);
  await stopPostgres(folder);
  const storage = join(folder, 'storage');
  await markRestoredInStorage(openFolderStorage(storage));
  // The folder goes only once all that it held would survive a power cut, since its going says that the home is whole.
  const media = new Set((await mediaFiles(storage)).flatMap(([, file]) => [dirname(file), dirname(dirname(file))]));
  for (const each of [...media, storage, join(folder, 'postgres')]) await flush(each);
  for (const name of RESTORED) if (existsSync(join(folder, name))) await rename(join(folder, name), join(home, name));
  await flush(home);
  await rm(folder, { recursive: true });
  // Were it to come back, the next restore would take the home's data for its own, and discard it.
  await flush(home);
  return manifest;
}

/** Fills an empty home from a backup, whole or not at all. It leaves the stack stopped. */
export async function restore(env: Env, path: string, signal: AbortSignal) {
  const home = homeOf(env);
  const own = (['GREENLIGHT_DATABASE_URL', 'GREENLIGHT_STORAGE_URL', 'GREENLIGHT_SECRET_KEY_FILE'] as const).find(
    (name) => env[name],
  );
  if (own) throw new Refusal('configuration', `This restores into the embedded stack's home. Unset ${own}.`);
  if (!(await stat(path).catch(() => undefined))?.isFile()) throw new Refusal('bad_input', `${path} is not a file.`);
  requireEmpty(home);

  const isNew = await mkdir(home, { recursive: true, mode: 0o700 });
  try {
    const { createdAt } = await withLock(home, async () => {
      requireEmpty(home);
      await discardRestore(home);
      return restoreInto(home, env, path, signal).catch(async (error) => {
        await discardRestore(home);
        throw error;
      });
    });
    return { home, createdAt };
  } catch (error) {
    if (isNew) await rmdir(home).catch(() => {});
    throw error;
  }
}
