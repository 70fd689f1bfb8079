import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { writeBackupFile } from '../../stack/backup-file.ts';
import { isAlive } from '../../stack/liveness.ts';
import { openDatabase } from '../../store/db.ts';
import { openFolderStorage } from '../../store/media/storage.ts';
import { noticeRestore } from '../../store/runs/restores.ts';
import { BACKUP_LOCK, pendingDeletions } from '../../store/workspaces/erasure.ts';
import { openHome } from '../support/stack.ts';
import { createDatabase } from '../support/studio.ts';

const home = await openHome();
const file = join(home.folder, 'backup.tar');
let done;
let waiting;
beforeAll(async () => {
  done = await home.json(['run', 'generate an image of a fox', '--yes']);
  waiting = await home.json(['plan', 'generate an image of a heron']);
  await writeFile(join(home.folder, 'secret.key'), 'k'.repeat(32));
  await mkdir(join(home.folder, 'storage', 'cache'), { recursive: true });
  await writeFile(join(home.folder, 'storage', 'cache', 'segment.mp4'), 'can be made again');
  await writeFile(file, 'an older backup', { mode: 0o644 });
  expect(await home.json(['backup', '--out', 'backup.tar'])).toMatchObject({ path: file });
});
afterAll(home.close);

async function emptyHome() {
  const other = await openHome();
  onTestFinished(other.close);
  return other;
}

test('a backup of a running stack is private, and holds no cache', async () => {
  expect((await stat(file)).mode & 0o777).toBe(0o600);
  const { stdout } = await execa('tar', ['--list', '--file', file], { lines: true });
  expect(stdout.filter((name) => !name.startsWith('storage/media/'))).toEqual([
    'greenlight-backup.json',
    'postgres.dump',
    'secret.key',
    'SHA256SUMS',
  ]);
});

test('a restored home has the runs, credits, media and key, and a waiting run goes on', async () => {
  const restored = await emptyHome();
  // As a restore that was killed leaves it.
  await mkdir(join(restored.folder, 'restoring'));
  expect((await restored.json(['runs'])).error.message).toContain('was interrupted');
  expect((await restored.json(['backup', '--out', `${file}.half`])).error.message).toContain('was interrupted');

  expect(await restored.json(['restore', file])).toMatchObject({ home: restored.folder });

  expect((await readdir(restored.folder)).sort()).toEqual(['postgres', 'secret.key', 'storage']);
  expect(await readFile(join(restored.folder, 'secret.key'), 'utf8')).toBe('k'.repeat(32));
  // A database from 0.1.0 is migrated after the restore, so nothing in it shows that it was loaded from a dump.
  const migrated = openDatabase(await createDatabase(), 1);
  onTestFinished(migrated.close);
  await noticeRestore(migrated, openFolderStorage(join(restored.folder, 'storage')));
  expect(await migrated.rows`select from restores`).toHaveLength(1);
  expect(await restored.json(['credits'])).toEqual(await home.json(['credits']));
  const [{ path }] = (await restored.json(['show', done.id])).outputs;
  expect(path).toContain(restored.folder);
  expect((await readFile(path)).equals(await readFile(done.outputs[0].path))).toBe(true);
  await expect
    .poll(() => restored.cli(['record', waiting.id, '--json']).then(({ stdout }) => stdout))
    .toContain('restarted');
  expect(await restored.json(['approve', waiting.id])).toMatchObject({ status: 'completed' });
  expect(await restored.json(['verify'])).toMatchObject({ ok: true });
});

test('a file that is cut off, damaged, foreign or too new is refused, and the home stays empty', async () => {
  const other = await emptyHome();
  const whole = await readFile(file);
  const given = join(home.folder, 'given.tar');
  const crafted = async (migrations, files) => {
    const path = join(home.folder, `crafted-${files.length}.tar`);
    await writeBackupFile(path, { format: 1, createdAt: '', migrations }, new Map(files), new AbortController().signal);
    return readFile(path);
  };
  const cases = [
    [whole.subarray(0, whole.length / 2), 'is cut off or damaged'],
    // Between two entries, where a tar file may simply end.
    [whole.subarray(0, whole.lastIndexOf('SHA256SUMS')), 'is cut off or damaged'],
    [Buffer.from(whole).fill('x', whole.indexOf('kkkkkkkk'), whole.indexOf('kkkkkkkk') + 1), 'is cut off or damaged'],
    [await crafted([], [['../stray', file]]), 'is cut off or damaged'],
    [await crafted(['999_later'], []), 'was made by a later version'],
    [await readFile(done.outputs[0].path), 'is not a backup'],
    ['', 'is not a backup'],
  ];
  for (const [bytes, problem] of cases) {
    await writeFile(given, bytes);
    const { exitCode, stderr } = await other.cli(['restore', given]);
    expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining(`given.tar ${problem}`) });
    expect(await readdir(other.folder)).toEqual([]);
  }
});

test('neither command overwrites a home', async () => {
  const before = home.state();
  expect((await home.json(['restore', file])).error.message).toContain('is not empty');
  expect((await home.json(['backup', '--out', 'secret.key'])).error.message).toContain("the stack's own files");
  expect(home.state()).toEqual(before);
});

test('no file is deleted while a backup is under way', async () => {
  const { url } = home.state().postgres;
  const [backup, db] = [new pg.Client(url), openDatabase(url, 1)];
  onTestFinished(() => Promise.all([backup.end(), db.close()]));
  await backup.connect();
  await backup.query('select pg_advisory_lock($1)', [BACKUP_LOCK]);

  // The row is never committed, so that the worker cannot take it first.
  await db.transaction(async (tx) => {
    await tx.run`insert into leftovers (kind, name) values ('expired', 'a.png')`;
    expect(await pendingDeletions(tx, 10)).toEqual([]);
    await backup.query('select pg_advisory_unlock_all()');
    expect(await pendingDeletions(tx, 10)).toMatchObject([{ name: 'a.png' }]);
    await tx.run`delete from leftovers`;
  });
});

test('a backup that lacks a file, or holds a damaged one, says so and replaces no earlier backup', async () => {
  const [{ path }, before] = [done.outputs[0], await readFile(file)];
  await rename(path, `${file}.aside`);
  onTestFinished(() => rename(`${file}.aside`, path));

  for (const spoil of [() => {}, () => writeFile(path, 'damaged')]) {
    await spoil();
    const { exitCode, stderr } = await home.cli(['backup', '--out', file]);
    expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: expect.stringContaining(basename(path)) });
  }

  expect([(await readFile(file)).equals(before), existsSync(`${file}.incomplete`)]).toEqual([true, true]);
});

test('a killed backup leaves the earlier one as it was, and the next clears up after it', async () => {
  const before = await readFile(file);
  const hidden = async () => (await readdir(home.folder)).filter((name) => name.startsWith('.greenlight'));
  // Opening a pipe that nothing writes to holds the backup halfway through its media.
  const pipe = join(dirname(done.outputs[0].path), 'pipe');
  await execa`mkfifo ${pipe}`;
  const killed = home.cli(['backup', '--out', file]);
  const isHalfway = async () =>
    (await readdir(join(home.folder, (await hidden())[0]))).some((name) => name.endsWith('.partial'));
  await expect.poll(isHalfway).toBe(true);
  killed.kill('SIGKILL');
  await killed;
  await rm(pipe);
  expect((await readFile(file)).equals(before)).toBe(true);

  await home.json(['backup', '--out', 'next.tar']);

  expect(await hidden()).toEqual([]);
});

test('a stopped stack is backed up, and stays stopped', async () => {
  await home.cli(['down']);

  const { path } = await home.json(['backup', '--out', 'stopped.tar']);

  expect(existsSync(path)).toBe(true);
  const { postgres, worker, temporal, supervisor } = home.state();
  expect([postgres, worker, temporal, supervisor].filter(isAlive)).toEqual([]);
});
