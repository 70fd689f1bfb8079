import { randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, readdir, rm, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { runPendingDeletions, sweepStorage } from '../../activities/workspaces/deletions.ts';
import { openDatabase } from '../../store/db.ts';
import { openStorage } from '../../store/media/open.ts';
import { saveAsset } from '../../store/projects/assets.ts';
import { BACKUP_LOCK, deleteFile } from '../../store/workspaces/erasure.ts';
import { startS3Double } from '../support/s3-double.ts';
import { createDatabase } from '../support/studio.ts';

const s3 = await startS3Double();
const root = await mkdtemp(join(tmpdir(), 'greenlight-sweep-'));
let [db, wrongDb] = [];
beforeAll(async () => {
  [db, wrongDb] = [openDatabase(await createDatabase()), openDatabase(await createDatabase())];
  await db.run`insert into workspaces (id) values ('w')`;
});
afterAll(async () => {
  s3.close();
  await Promise.all([db.close(), wrongDb.close(), rm(root, { recursive: true })]);
});

describe.each([
  ['a folder', undefined],
  ['a bucket', s3.bucket],
])('in %s', (_, bucket) => {
  const settings = { storageFolder: join(root, randomUUID()), bucket };
  let storage;
  beforeEach(async () => {
    storage = openStorage(settings, db);
    await db.run`truncate arrivals, leftovers, restores`;
    await sweep();
  });

  async function store(bytes = randomUUID(), into = storage) {
    await writeFile(join(root, 'file'), bytes);
    return into.put(join(root, 'file'), 'png');
  }
  const save = (file) => saveAsset(db, 'w', { id: randomUUID(), name: 'a', file, kind: 'image', duration: 0 });
  const passADay = (database = db) => database.run`update arrivals set since = since - interval '1 day'`;
  const kept = (...files) => Promise.all(files.map((file) => storage.has(file)));
  async function sweep(database = db) {
    const services = { db: database, storage: openStorage(settings, database) };
    await sweepStorage(services);
    await runPendingDeletions(services);
  }

  test('a file whose asset was never saved is deleted in time, and nothing else is', async () => {
    const [abandoned, saved, retried] = [await store(), await store(), await store('retried')];
    await save(saved);
    await save(await store('retried'));
    await storage.writeMarker('last-sent', 'purchase');
    await passADay();
    const recent = await store();

    await sweep();

    expect(await kept(abandoned, saved, retried, recent)).toEqual([false, true, true, true]);
    expect(await storage.readMarker('last-sent')).toBe('purchase');
    expect(await db.rows`select file from arrivals union all select name from leftovers`).toEqual([{ file: recent }]);
  });

  test('a file that is stored again stays, however long its asset takes to be saved', async () => {
    const [abandoned, erased] = [await store('abandoned'), await store('erased')];
    await passADay();
    await db.run`insert into leftovers (kind, name) values ('file', ${erased})`;
    await store('abandoned');
    await store('erased');

    await sweep();
    await sweep();

    expect(await kept(abandoned, erased)).toEqual([true, true]);
  });

  test('a file that is stored while it is being deleted is there afterwards', async () => {
    const file = await store('raced');
    await db.run`delete from arrivals`;
    let storing;
    async function remove(key) {
      storing = store('raced');
      await expect
        .poll(
          () => db.rows`
        select from pg_stat_activity where datname = current_database() and wait_event = 'advisory'`,
        )
        .toHaveLength(1);
      return storage.remove(key, new Date());
    }
    expect(await deleteFile(db, { remove }, { name: file, since: new Date() })).toBe(true);
    expect(await kept(await storing)).toEqual([true]);
  });

  test('nothing is deleted during a backup, even one that starts after the deletion was picked', async () => {
    const file = await store();
    await passADay();
    await db.transaction(async (backup) => {
      await backup.run`select pg_advisory_xact_lock(${BACKUP_LOCK})`;
      await sweep();
      expect(await deleteFile(db, storage, { name: file, since: new Date() })).toBe(false);
    });
    expect(await kept(file)).toEqual([true]);
    await sweep();
    expect(await kept(file)).toEqual([false]);
  });

  test('a wrong database deletes nothing, not even a file that it began to store again', async () => {
    const [file, again] = [await store(), await store('again')];
    await Promise.all([save(file), save(again)]);
    await sweep(wrongDb);
    await store('again', openStorage(settings, wrongDb));
    await passADay(wrongDb);

    await sweep(wrongDb);

    expect(await kept(file, again)).toEqual([true, true]);
  });

  test.each([
    ['from a dump', () => db.run`insert into restores (lost_from) values (now())`],
    ['from older files', () => db.run`update storage_sweep set token = 'of an earlier sweep'`],
  ])('a database restored %s keeps the files whose assets it has lost', async (_how, restore) => {
    // One was being stored as the backup was made, and the other came after it.
    const [during, after] = [await store(), await store()];
    await db.run`delete from arrivals where file = ${after}`;
    await restore();
    await passADay();

    await sweep();
    await sweep();

    expect(await kept(during, after)).toEqual([true, true]);
  });

  test('abandoned temporary files are deleted, and those in use are not', async () => {
    const folder = settings.storageFolder;
    const [scratch, marker] = [join(folder, 'scratch', 'job-killed'), join(folder, `.${randomUUID()}`)];
    await mkdir(scratch, { recursive: true });
    await writeFile(marker, '');
    const yesterday = new Date(Date.now() - 24 * 3600 * 1000);
    for (const path of [scratch, marker]) await utimes(path, yesterday, yesterday);

    await storage.withScratch(async (inUse) => {
      await sweep();
      expect((await readdir(join(folder, 'scratch'))).map((name) => join(folder, 'scratch', name))).toEqual([inUse]);
    });
    expect((await readdir(folder)).filter((name) => name.startsWith('.'))).toEqual([]);
  });

  if (!bucket) return;
  test('the parts of an upload that was cut off are deleted', async () => {
    const object = `media/${await store()}`;
    s3.objects.delete(object);
    for (const [id, key] of [object, object, 'media/another'].entries()) s3.uploads.set(`cut+${id}`, { key });
    await passADay();
    await sweep();
    expect([...s3.uploads.values()]).toEqual([{ key: 'media/another' }]);
  });
});
