import { appendFile, cp, mkdtemp, readdir, readFile, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import pg from 'pg';
import { afterAll, expect, inject, onTestFinished, test } from 'vitest';
import { ensureStack } from '../../stack/index.ts';
import { environmentOf, isAlive, startTimeOf } from '../../stack/liveness.ts';
import { withLock } from '../../stack/lock.ts';
import { packageFolder } from '../../stack/paths.ts';
import { ensurePostgres } from '../../stack/postgres.ts';
import { updateState } from '../../stack/state.ts';
import { kill, openHome, stopSupervising } from '../support/stack.ts';

// The tests share one stack, from its first start to its stop.
const home = await openHome();
afterAll(home.close);

const pidsOf = ({ temporal, postgres, worker }) => [temporal.pid, postgres.pid, worker.pid];

async function query(url, text) {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

test('commands that race to start the stack share one', async () => {
  expect((await home.json(['status'])).worker.pid).toBeNull();

  const results = await Promise.all([1, 2, 3].map(() => home.cli(['up', '--json'])));

  // Each command gets a sign-in link of its own.
  const [first, ...others] = results.map(({ stdout }) => ({ ...JSON.parse(stdout), signIn: undefined }));
  expect(others).toEqual([first, first]);
  expect(pidsOf(first).every(startTimeOf)).toBe(true);
  expect(results.filter(({ stderr }) => stderr.includes('Starting'))).toHaveLength(1);
  expect((await fetch(first.temporal.ui)).status).toBe(200);
  expect(await home.json(['doctor'])).toMatchObject({ ok: true });
});

test('Postgres takes no connection without its password, which only its user can read', async () => {
  const url = new URL(home.state().postgres.url);
  url.password = 'guess';
  await expect(query(url.href, 'select 1')).rejects.toThrow(/password authentication failed/);
  expect((await stat(join(home.folder, 'stack.json'))).mode & 0o077).toBe(0);
});

test('killed servers come back on their ports with their data, under the same worker', async () => {
  const before = home.state();
  await query(before.postgres.url, 'create table kept as select 1 as one');
  const busy = query(before.postgres.url, 'select count(*) from (select generate_series(1, 1e12)) as endless');
  const orphanEnded = expect(busy).rejects.toThrow();
  const backends = "select pid from pg_stat_activity where query like '%as endless'";
  await expect.poll(() => query(before.postgres.url, backends)).toHaveLength(1);
  await stopSupervising(home.folder);
  await Promise.all([kill(before.postgres), kill(before.temporal)]);
  // As after a reboot, the lock file's pid now belongs to another live process.
  const lockFile = join(home.folder, 'postgres', 'data', 'postmaster.pid');
  await writeFile(lockFile, (await readFile(lockFile, 'utf8')).replace(/^\d+/, `${process.pid}`));
  expect(await home.json(['doctor'])).toMatchObject({ ok: false });

  const settings = await ensureStack(home.env);

  await orphanEnded;
  expect(settings.databaseUrl).toBe(before.postgres.url);
  expect(home.state().temporal.port).toBe(before.temporal.port);
  expect(home.state().worker).toEqual(before.worker);
  expect(await query(settings.databaseUrl, 'select * from kept')).toEqual([{ one: 1 }]);
});

test('a dead worker is replaced, and whoever has its pid now is left alone', async () => {
  const { worker } = home.state();
  await stopSupervising(home.folder);
  await kill(worker);
  updateState(home.folder, { worker: { ...worker, pid: process.pid } });

  await ensureStack(home.env, { keepWorker: true });

  expect(home.state().worker.pid).not.toBe(process.pid);
  expect(isAlive(home.state().worker)).toBe(true);
});

test('a new key restarts the worker, is never written down, and outlasts commands that only look', async () => {
  const FAL_KEY = 'a-key-that-must-stay-off-the-disk';
  const before = home.state().worker;

  await ensureStack({ ...home.env, FAL_KEY }, { keepWorker: true });
  const keyed = home.state().worker;
  await ensureStack(home.env, { keepWorker: true });

  expect(isAlive(before)).toBe(false);
  expect(home.state().worker).toEqual(keyed);
  const logs = (await readdir(join(home.folder, 'logs'))).map((name) => join('logs', name));
  for (const file of ['stack.json', ...logs]) {
    expect(await readFile(join(home.folder, file), 'utf8')).not.toContain(FAL_KEY);
  }
});

const KEYS = { FAL_KEY: 'a-key-of-one-shell', FAL_BASE_URL: 'https://proxy.example' };

test('a shell that lacks a key leaves it to the worker, even across a restart, until it is dropped on purpose', async () => {
  await ensureStack({ ...home.env, ...KEYS });
  const { worker } = home.state();

  await ensureStack(home.env);
  expect(home.state().worker).toEqual(worker);

  await ensureStack({ ...home.env, GREENLIGHT_X264_CRF: '30' });
  expect(environmentOf(home.state().worker)).toMatchObject({ ...KEYS, GREENLIGHT_X264_CRF: '30' });

  await home.cli(['up', '--without', 'FAL_KEY']);
  for (const part of ['worker', 'api', 'supervisor']) {
    expect(Object.keys(environmentOf(home.state()[part])).filter((name) => name in KEYS)).toEqual([]);
  }
});

const readiness = async () => {
  const response = await fetch(`http://127.0.0.1:${home.state().api.port}/readyz`);
  return { status: response.status, ...(await response.json()) };
};

const allAlive = () => {
  const { ready, temporal, postgres, worker, api } = home.state();
  return ready && [temporal, postgres, worker, api].every(isAlive);
};

test('dead parts come back with their keys though no command runs, and /readyz is true meanwhile', async () => {
  await home.cli(['up'], KEYS);
  const before = home.state();

  // The supervisor leaves the stack to a command that holds its lock.
  await withLock(home.folder, async () => {
    await kill(before.worker);
    expect(await readiness()).toEqual({ status: 503, ok: false, postgres: true, temporal: true, worker: false });
    await Promise.all([before.api, before.temporal, before.postgres].map(kill));
  });

  await expect.poll(allAlive, { timeout: 100_000 }).toBe(true);
  expect(environmentOf(home.state().worker)).toMatchObject(KEYS);
  expect(home.state().supervisor).toEqual(before.supervisor);
  expect(await readiness()).toMatchObject({ status: 200, worker: true });
});

test('the API goes on serving while a dead worker is replaced', async () => {
  const { worker, api } = home.state();

  await kill(worker);

  await expect.poll(allAlive, { timeout: 100_000 }).toBe(true);
  expect(home.state().api).toEqual(api);
  expect(await readiness()).toMatchObject({ status: 200, worker: true });
});

test('a worker whose metrics address is taken names the setting', async () => {
  const address = `127.0.0.1:${home.state().api.port}`;

  const { exitCode, stderr } = await home.cli(['worker'], { GREENLIGHT_WORKER_METRICS: address });

  expect(exitCode).toBe(1);
  expect(stderr).toContain(
    `cannot serve its metrics at ${address}. Give each worker its own GREENLIGHT_WORKER_METRICS`,
  );
});

test('a worker that cannot start is quoted from this start alone, and the one before comes back', async () => {
  await appendFile(join(home.folder, 'logs', 'worker.log'), 'Fatal: an error of last week\n');
  const stop = join(home.folder, 'stop.cjs');
  await writeFile(stop, "if (process.argv[1].endsWith('worker.js')) process.exit(1);");

  const start = ensureStack({ ...home.env, GREENLIGHT_X264_CRF: '31', NODE_OPTIONS: `--require "${stop}"` });

  await expect(start).rejects.toThrow('The worker stopped while starting: it logged nothing');
  await expect.poll(allAlive, { timeout: 100_000 }).toBe(true);
  expect(environmentOf(home.state().worker)).toMatchObject(KEYS);
});

test('a worker that keeps failing to start is tried less and less often', async () => {
  const [script, starts] = ['flaky.cjs', 'starts'].map((name) => join(home.folder, name));
  await writeFile(script, '');
  await ensureStack({ ...home.env, GREENLIGHT_X264_CRF: '32', NODE_OPTIONS: `--require "${script}"` });
  const note = `require('fs').appendFileSync(${JSON.stringify(starts)}, Date.now() + ' ')`;
  await writeFile(script, `if (process.argv[1].endsWith('worker.js')) { ${note}; process.exit(1); }`);
  const times = async () => (await readFile(starts, 'utf8')).trim().split(' ').map(Number);

  await kill(home.state().worker);

  await expect.poll(times, { timeout: 100_000 }).toHaveLength(3);
  const [first, second, third] = await times();
  expect(second - first).toBeGreaterThan(1000);
  expect(third - second).toBeGreaterThan(2000);
  // With no worker to read them from, the keys come from the supervisor.
  await ensureStack(home.env);
  expect(environmentOf(home.state().worker)).toMatchObject(KEYS);
});

test('a setting restarts the worker only if the worker reads it', async () => {
  const withKey = (AWS_SECRET_ACCESS_KEY, more) => ensureStack({ ...home.env, AWS_SECRET_ACCESS_KEY, ...more });
  await withKey('first');
  const { worker } = home.state();

  await withKey('first', { GREENLIGHT_WORKSPACE: 'other', GREENLIGHT_PORT: '1', FAL_KEY: '', OPENAI_LOG: 'debug' });
  expect(home.state().worker).toEqual(worker);
  await withKey('second');
  expect(isAlive(worker)).toBe(false);
});

/** The CLI of a later build, whose one new migration notes the connections that are older than the build. */
async function laterBuild() {
  const folder = await mkdtemp(join(tmpdir(), 'greenlight-later-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const name of ['dist', 'store/migrations', 'package.json']) {
    await cp(join(packageFolder, name), join(folder, name), { recursive: true });
  }
  for (const name of ['node_modules', 'plugins', 'recipes'])
    await symlink(join(packageFolder, name), join(folder, name));
  await writeFile(join(folder, 'dist', 'build-id'), 'later');
  await writeFile(
    join(folder, 'store', 'migrations', '999_later.sql'),
    `create table connected_while_migrating as select pid from pg_stat_activity
     where backend_type = 'client backend' and backend_start < '${new Date().toISOString()}'`,
  );
  return (args, more) =>
    execa(process.execPath, [join(folder, 'dist', 'cli.js'), ...args], {
      env: { ...home.env, ...more },
      reject: false,
    });
}

test('a look that must migrate stops the old worker and API first, and hands their keys on', async () => {
  const storage = { GREENLIGHT_STORAGE_URL: join(home.folder, 'elsewhere') };
  await home.cli(['up'], { ...KEYS, ...storage });
  await stopSupervising(home.folder);
  const { worker, api, postgres } = home.state();
  // As version 0.1.0 wrote it.
  const settingNames = ['FAL_KEY', 'GREENLIGHT_HOME', 'GREENLIGHT_STORAGE_URL', 'OPENAI_LOG'];
  updateState(home.folder, { worker: { ...worker, settingNames } });
  const later = await laterBuild();
  const connected = () => query(postgres.url, 'select * from connected_while_migrating');

  expect((await later(['runs'])).stderr).toContain('started with GREENLIGHT_STORAGE_URL, which this shell lacks');
  expect([worker, api].map(isAlive)).toEqual([true, true]);
  await expect(connected()).rejects.toThrow('does not exist');

  expect(await later(['runs'], storage)).toMatchObject({ exitCode: 0 });
  const after = home.state();
  expect(await connected()).toEqual([]);
  expect([worker, api, after.worker, after.api].map(isAlive)).toEqual([false, false, true, true]);
  expect(environmentOf(after.worker)).toMatchObject(KEYS);
  expect(after.api.port).toBe(api.port);
});

test("the user's own services replace the embedded ones", async () => {
  const shared = inject('settings');
  await query(shared.databaseUrl, 'create database own_services');
  const databaseUrl = shared.databaseUrl.replace(/postgres$/, 'own_services');
  const own = await openHome({
    TEMPORAL_ADDRESS: shared.temporal.address,
    GREENLIGHT_DATABASE_URL: databaseUrl,
    GREENLIGHT_TASK_QUEUE: 'own-services',
  });
  try {
    const wrong = await own.json(['up'], { GREENLIGHT_DATABASE_URL: databaseUrl.replace(/:\w+@/, ':hunter22@') });
    expect(wrong.error.message).toMatch(/^The database .* authentication failed/);
    expect(wrong.error.message).not.toContain('hunter22');

    expect(pidsOf(await own.json(['up']))).toEqual([null, null, expect.any(Number)]);
    expect(await readFile(join(own.folder, 'stack.json'), 'utf8')).not.toContain(new URL(databaseUrl).password);
  } finally {
    await own.close();
  }
});

test('down stops every part, and is safe to repeat', async () => {
  const pids = [...pidsOf(home.state()), home.state().supervisor.pid];

  expect(await home.json(['down'])).toEqual({ stopped: ['temporal', 'postgres', 'worker', 'api'] });

  expect(pids.filter(startTimeOf)).toEqual([]);
  expect(await home.json(['down'])).toEqual({ stopped: [] });
});

test('a copy of a home opens, and takes no process of the original for its own', async () => {
  const copy = await openHome();
  onTestFinished(copy.close);
  await execa('cp', ['-r', `${home.folder}/.`, copy.folder]);
  await home.cli(['up']);
  await cp(join(home.folder, 'stack.json'), join(copy.folder, 'stack.json'));

  expect(await copy.json(['down'])).toEqual({ stopped: [] });
  const { url } = await ensurePostgres(copy.folder, copy.env);

  expect(url).not.toBe(home.state().postgres.url);
  expect(await query(url, 'select * from kept')).toEqual([{ one: 1 }]);
});

test('down stops every part on a full disk', async () => {
  const { api, supervisor } = home.state();
  const pids = [...pidsOf(home.state()), api.pid, supervisor.pid];
  const NODE_OPTIONS = `--require "${join(packageFolder, 'test', 'support', 'full-disk.cjs')}"`;

  expect(await home.json(['down'], { NODE_OPTIONS })).toEqual({ stopped: ['temporal', 'postgres', 'worker', 'api'] });

  expect(pids.filter(startTimeOf)).toEqual([]);
  expect(home.state().api?.wanted).toBeFalsy();
});
