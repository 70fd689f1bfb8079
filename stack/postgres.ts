import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import {
  chmod,
  chown,
  lchown,
  mkdir,
  open,
  readdir,
  readFile,
  realpath,
  rename,
  rm,
  stat,
  writeFile,
} from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import pg from 'pg';
import type { Env, RawEnv } from '../config/env.ts';
import { Refusal } from '../domain/errors.ts';
import { findOrInstall, type ProgramSpec } from './install.ts';
import { isAlive, startTimeOf } from './liveness.ts';
import { isRoot, LOOPBACK, logOf } from './paths.ts';
import { choosePort, eventually, launch, signal, stop, waitUntilReady } from './processes.ts';
import { siblingProgram } from './programs.ts';
import { type PostgresServer, readState, recordLaunch } from './state.ts';

const OLDEST_MAJOR = 14;
const USER = 'greenlight';

const folderIn = (home: string) => join(home, 'postgres');

/** The account to run Postgres as. It refuses to run as root. */
async function postgresAccount(): Promise<{ uid?: number; gid?: number }> {
  if (!isRoot) return {};
  const name = (await execa({ reject: false })`/usr/bin/id postgres`).failed ? 'nobody' : 'postgres';
  const id = async (flag: string) => Number((await execa`/usr/bin/id ${flag} ${name}`).stdout);
  return { uid: await id('-u'), gid: await id('-g') };
}

function packagedFolders(): string[] {
  const under = (parent: string, pattern: RegExp) =>
    (existsSync(parent) ? readdirSync(parent) : [])
      .filter((name) => pattern.test(name))
      .map((name) => join(parent, name, 'bin'))
      .reverse();
  const homebrew = ['/opt/homebrew/opt', '/usr/local/opt'].flatMap((parent) => under(parent, /^postgresql@/));
  return [...under('/usr/lib/postgresql', /^\d+$/), ...under('/usr', /^pgsql-/), ...homebrew];
}

/** A data folder can only be opened by the major version that made it. */
export function postgresSpec(home: string): ProgramSpec {
  const versionFile = join(folderIn(home), 'data', 'PG_VERSION');
  const needed = existsSync(versionFile) ? Number(readFileSync(versionFile, 'utf8')) : undefined;
  return {
    name: 'postgres',
    setting: 'GREENLIGHT_POSTGRES',
    folders: packagedFolders(),
    packages: {
      conda: needed ? `postgresql=${needed}` : 'postgresql=18',
      apt: needed ? `postgresql-${needed}` : 'postgresql',
      brew: `postgresql@${needed ?? 18}`,
    },
    async whyUnusable(path) {
      if (!existsSync(siblingProgram(path, 'initdb'))) return 'has no initdb beside it';
      const { stdout } = await execa(path, ['--version'], { ...(await postgresAccount()), cwd: '/' });
      const major = Number(/\d+/.exec(stdout));
      if (needed && major !== needed) return `is version ${major}, and the data in ${home} needs version ${needed}`;
      return major >= OLDEST_MAJOR ? undefined : `is older than version ${OLDEST_MAJOR}`;
    },
  };
}

interface FolderAccess {
  /** The path by which Postgres reaches its folder. */
  path: string;
  /** The open folder, for it to inherit as descriptor 3. */
  descriptor: number;
  options: { uid?: number; gid?: number; cwd: string; env: RawEnv };
}

/**
 * Under root, the account that Postgres runs as cannot enter the home. So Postgres inherits its folder as an open
 * descriptor, which keeps the data in the home and loosens no permission.
 */
async function withFolderAccess<T>(folder: string, work: (access: FolderAccess) => Promise<T>): Promise<T> {
  const owner = await postgresAccount();
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await chown(folder, owner.uid ?? -1, owner.gid ?? -1);
  const handle = await open(folder);
  const path = isRoot && process.platform === 'linux' ? '/proc/self/fd/3' : folder;
  const options = { ...owner, cwd: '/', env: { LC_ALL: 'C', TZ: 'UTC' } };
  return work({ path, descriptor: handle.fd, options }).finally(() => handle.close());
}

/** Makes the data folder under another name and renames it, so that an interrupted start leaves nothing half made. */
async function initialise(program: string, folder: string, { path, descriptor, options }: FolderAccess): Promise<void> {
  await rm(join(folder, 'new'), { recursive: true, force: true });
  await writeFile(join(folder, 'password'), randomBytes(24).toString('hex'), { mode: 0o600, flush: true });
  await chown(join(folder, 'password'), options.uid ?? -1, options.gid ?? -1);
  const args = [
    ...['--pgdata', join(path, 'new'), '--username', USER, '--pwfile', join(path, 'password')],
    ...['--auth', 'scram-sha-256', '--encoding', 'UTF8', '--locale', 'C'],
  ];
  const initdb = spawn(siblingProgram(program, 'initdb'), args, {
    ...options,
    stdio: ['ignore', 'ignore', 'pipe', descriptor],
  });
  const [stderr, [status]] = await Promise.all([initdb.stderr && text(initdb.stderr), once(initdb, 'close')]);
  if (status !== 0) {
    throw new Refusal('configuration', `Postgres could not make its data in ${folder}: ${stderr?.split('\n')[0]}`);
  }
  await rename(join(folder, 'new'), join(folder, 'data'));
}

/** Postgres opens only data that is its own and private, and a copy belongs to whoever made it. */
async function takeOwnership(data: string, { uid, gid = -1 }: FolderAccess['options']): Promise<void> {
  await chmod(data, 0o700);
  if (uid === undefined || (await stat(data)).uid === uid) return;
  // The folder itself goes last, so that an interrupted start does all of it again.
  for (const name of [...(await readdir(data, { recursive: true })), '.']) await lchown(join(data, name), uid, gid);
}

/** Every process of a cluster has the cluster's name in its title. */
async function processesOf(cluster: string): Promise<number[]> {
  if (process.platform !== 'linux') {
    const { stdout } = await execa({ lines: true })`/bin/ps -axww -o pid=,command=`;
    return stdout.filter((line) => line.includes(cluster)).map((line) => Number.parseInt(line, 10));
  }
  const pids = (await readdir('/proc')).map(Number).filter(Boolean);
  const titles = await Promise.all(pids.map((pid) => readFile(`/proc/${pid}/cmdline`, 'latin1').catch(() => '')));
  return pids.filter((_, index) => titles[index]?.includes('postgres') && titles[index].includes(cluster));
}

/**
 * A killed server leaves busy backends, which could still write, and a lock file whose pid may now be anyone's.
 * The file is safe to remove only once they are gone.
 */
async function killOrphans(folder: string, cluster: string): Promise<void> {
  const gone = await eventually(async () => {
    const orphans = (await processesOf(cluster)).filter(startTimeOf);
    for (const pid of orphans) signal(pid, 'SIGKILL');
    return orphans.length === 0;
  }, 30_000);
  if (!gone) throw new Refusal('configuration', `Processes of an earlier Postgres (${cluster}) will not end.`);
  await rm(join(folder, 'data', 'postmaster.pid'), { force: true });
}

async function start(home: string, env: Env, previous?: PostgresServer): Promise<PostgresServer> {
  const program = await findOrInstall(postgresSpec(home), env);
  const folder = folderIn(home);
  return withFolderAccess(folder, async (access) => {
    if (!existsSync(join(folder, 'data'))) await initialise(program, folder, access);
    await takeOwnership(join(folder, 'data'), access.options);
    const password = await readFile(join(folder, 'password'), 'utf8');
    const digest = createHash('sha256').update(password + (await realpath(folder)));
    const cluster = `greenlight-${digest.digest('hex').slice(0, 16)}`;
    await killOrphans(folder, cluster);

    const port = await choosePort(previous?.port);
    const settings = {
      cluster_name: cluster,
      listen_addresses: LOOPBACK,
      port,
      unix_socket_directories: '',
      max_connections: 200,
      // Compiling a plan costs more than any of Greenlight's queries.
      jit: 'off',
    };
    const args = Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
    const { running } = await launch(program, ['-D', join(access.path, 'data'), ...args], {
      ...access.options,
      log: logOf(home, 'postgres'),
      fd3: access.descriptor,
    });
    const postgres = { ...running, program, port, url: `postgres://${USER}:${password}@${LOOPBACK}:${port}/postgres` };
    recordLaunch(home, running, { postgres });
    return postgres;
  });
}

/** Resolves to the server's version, or rejects with why it cannot be used. */
export async function postgresVersionAt(url: string): Promise<string> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 }).on('error', () => {});
  try {
    await client.connect();
    return (await client.query('show server_version')).rows[0].server_version;
  } finally {
    await client.end();
  }
}

/** Starts the home's Postgres unless it is running, and resolves once it answers. */
export async function ensurePostgres(home: string, env: Env): Promise<PostgresServer> {
  const previous = readState(home).postgres;
  const server = previous && isAlive(previous) ? previous : await start(home, env, previous);
  const isReady = () => postgresVersionAt(server.url).then(Boolean, () => false);
  await waitUntilReady('Postgres', server, logOf(home, 'postgres'), isReady);
  return server;
}

/** SIGINT is Postgres's fast shutdown: SIGTERM would wait for every client to leave. */
export const stopPostgres = (home: string): Promise<void> => stop(readState(home).postgres, 'SIGINT');
