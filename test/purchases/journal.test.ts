import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { lostModels } from '../../activities/purchases/failover.ts';
import { openBucketStorage } from '../../store/media/bucket.ts';
import { openFolderStorage } from '../../store/media/storage.ts';
import { eraseFromJournal, expireJournal, readJournal, writeJournalEntry } from '../../store/purchases/journal.ts';
import { startS3Double } from '../support/s3-double.ts';

const daysAgo = (days) => new Date(Date.now() - days * 24 * 3600_000);

async function open(kind) {
  const folder = await mkdtemp(join(tmpdir(), 'greenlight-journal-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  if (kind === 'folder') return openFolderStorage(folder);
  const s3 = await startS3Double();
  onTestFinished(s3.close);
  return openBucketStorage(s3.bucket, openFolderStorage(folder), folder);
}

async function all(names) {
  const found = [];
  for await (const name of names) found.push(name);
  return found;
}

test.each(['folder', 'bucket'])(
  'the journal in a %s gives back a period, and forgets what is erased or old',
  async (kind) => {
    const storage = await open(kind);
    const sent = {
      a: [45, 'run_1'],
      b: [31.5, 'run_1'],
      c: [5, 'run_1'],
      d: [2, 'run_2'],
      e: [2, 'run_2'],
      f: [2, 'run_22'],
      g: [0.5, 'run_3'],
    };
    for (const [owner, [days, chain]] of Object.entries(sent))
      await writeJournalEntry(storage, { owner, chain, order: { files: [] }, sentAt: daysAgo(days).toISOString() });
    await storage.writeMarker(`journal/${daysAgo(2).toISOString().slice(0, 10)}/run_2/torn`, '{"id":"pur');

    const period = await all(readJournal(storage, daysAgo(3), daysAgo(1)));
    expect(period.map(([, { owner }]) => owner).sort()).toEqual(['d', 'e', 'f']);

    await eraseFromJournal(storage, 'run_2', daysAgo(3), daysAgo(0));
    await storage.writeMarker('journal/.DS_Store', 'not ours');
    await expireJournal(storage);
    await storage.removeMarker('journal/.DS_Store');
    expect((await all(storage.markersUnder('journal'))).map((name) => name.at(-1))).toEqual(['c', 'f', 'g']);
  },
);

test('purchases that ask about a lost period together share one reading of the journal, of many entries at once', async () => {
  const storage = await open('folder');
  const sent = { order: { files: [] }, model: { id: 'still' }, sentAt: daysAgo(1).toISOString() };
  for (const id of ['a', 'b', 'c']) await writeJournalEntry(storage, { ...sent, id, owner: id, chain: `run_${id}` });
  let reads = 0;
  async function readMarker(name) {
    reads++;
    await expect.poll(() => reads).toBeGreaterThanOrEqual(3);
    return storage.readMarker(name);
  }
  const [watched, period] = [
    { ...storage, readMarker },
    { from: daysAgo(2), to: daysAgo(0) },
  ];
  const answers = await Promise.all(
    ['a', 'b', 'c'].map(async (id) => (await lostModels(watched, period)).get(id).model),
  );
  expect([answers, reads]).toEqual([['still', 'still', 'still'], 3]);
});
