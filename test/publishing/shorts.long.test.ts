import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { openDatabase } from '../../store/db.ts';
import { openMediaKit, toneDuring } from '../support/media.ts';
import { startPlatformDouble } from '../support/platform-double.ts';
import { kill, openHome } from '../support/stack.ts';

const REQUEST = 'Tighten this talk, caption it, and post its 3 best moments to TikTok as shorts';
const SENTENCES = ['Bread needs time.', 'Salt comes last.', 'Bake it hot.'];
const kit = openMediaKit(inject('settings').programs);
let double;
let home;
let media;

beforeAll(async () => {
  double = await startPlatformDouble();
  // With no key given, the embedded stack makes its own.
  home = await openHome({ ...double.env, GREENLIGHT_SECRET_KEY: '', GREENLIGHT_X264_PRESET: 'ultrafast' });
  const spoken = SENTENCES.map((_, index) => [2 * index, 2 * index + 1]);
  const talk = await kit.video('talk.mp4', { seconds: 6, fps: 24, sound: toneDuring(spoken) });
  const cues = spoken.map(([from, to], index) => `00:0${from}.000 --> 00:0${to}.000\n${SENTENCES[index]}`);
  await writeFile(kit.pathOf('talk.vtt'), `WEBVTT\n\n${cues.join('\n\n')}\n`);
  media = ['--media', talk, '--media', kit.pathOf('talk.vtt'), '--project', 'talk'];
});
afterAll(async () => {
  await home.close();
  double.close();
  kit.close();
});

/** Every table, the run's history and every log, as text. */
async function everythingKept(run) {
  const db = openDatabase(home.state().postgres.url);
  const tables = await db.one`select schema_to_xml('public', false, false, '')::text as text`.finally(db.close);
  const { programs, temporal } = await home.json(['status']);
  const history = await execa(programs.temporal, [
    'workflow',
    'show',
    '-w',
    run,
    '--address',
    temporal.address,
    '--detailed',
  ]);
  const logs = join(home.folder, 'logs');
  return [
    tables.text,
    history.stdout,
    ...(await Promise.all((await readdir(logs)).map((log) => readFile(join(logs, log))))),
  ].join();
}

test('a talk becomes exactly three posts, only once confirmed, through a lost reply and a killed worker', async () => {
  const unconnected = await home.cli(['run', REQUEST, ...media, '--yes', '--confirm']);
  expect(unconnected.exitCode).toBe(1);
  expect(unconnected.stderr).toContain('No TikTok account is connected');

  const remote = double.addAccount('tiktok');
  await writeFile(kit.pathOf('tiktok.json'), JSON.stringify(remote.credentials));
  await home.json(['account', 'connect', 'tiktok', '--from', kit.pathOf('tiktok.json')]);
  expect((await stat(join(home.folder, 'secret.key'))).mode & 0o777).toBe(0o600);

  const card = await home.json(['run', REQUEST, ...media, '--yes']);
  expect(card.status).toBe('awaiting_approval');
  expect(card.plan.changes.at(-1)).toBe(`Post 3 videos to the TikTok account "${remote.name}", private, with no text`);
  expect(remote.calls).not.toContain('open');

  remote.accessTokens.clear();
  remote.failNext('last', 'lose', () => kill(home.state().worker));
  const run = await home.json(['approve', card.id, '--confirm']);
  expect(run.status).toBe('completed');
  expect(remote.faults.last).toEqual([]);
  expect(remote.posts.map(({ privacy_level }) => privacy_level)).toEqual(['SELF_ONLY', 'SELF_ONLY', 'SELF_ONLY']);
  expect(run.outputs.map(({ path }) => /(\w+)\.mp4$/.exec(path)[1])).toEqual(remote.posts.map(({ sha256 }) => sha256));

  const link = `https://www.tiktok.com/@${remote.name}`;
  const record = await home.json(['record', run.id]);
  expect(record.filter(({ type }) => type === 'post_posted').map(({ data }) => data.link)).toEqual([link, link, link]);
  const kept = await everythingKept(run.id);
  expect(kept).toContain(remote.posts[0].id);
  expect(kept).toContain('sendPost');
  expect(remote.secrets.filter((secret) => kept.includes(secret))).toEqual([]);
}, 240_000);
