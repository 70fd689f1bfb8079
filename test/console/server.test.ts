import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { request } from 'node:http';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { toSeconds } from '../../domain/time.ts';
import { itemsOf } from '../../domain/timeline/timeline.ts';
import { startServer } from '../../server/http/server.ts';
import { openApi } from '../support/api.ts';
import { openMediaKit } from '../support/media.ts';
import { ask, contextOf, play } from '../support/rehearsal.ts';
import { clip, mute } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

// What the server does for the console's sake, with no browser.

const studio = await openStudio();
const kit = openMediaKit(studio.settings.programs);
const clips = await Promise.all(['red', 'green'].map((colour) => kit.video(`${colour}.mp4`, { colour, seconds: 1 })));
afterAll(() => Promise.all([studio.close(), kit.close()]));

async function withClips() {
  const user = await studio.workspace();
  await user.putProject({ project: 'day', media: await user.imported(...clips) });
  return user;
}

test('a deletion’s range on the card is the clip’s own, though the music under the whole piece gets shorter', () => {
  const { range } = ask('delete the second clip').steps[0].step;
  expect([range.start, range.end].map(toSeconds)).toEqual([5, 25]);
});

test('an edge that was trimmed can be pulled out again, as far as its footage goes', () => {
  const trim = (target) => ({ tool: 'timeline.trim', input: { target, how: 'dropStart', seconds: 3 } });
  const pull = (target, seconds) => ({ tool: 'timeline.duration', input: { target, seconds, edge: 'start' } });
  const placeOf = (id, ...steps) => {
    const {
      start,
      duration,
      sourceStart = 0,
    } = itemsOf(play(steps, contextOf('')).after).find((item) => item.id === id);
    return [start, duration, sourceStart].map(toSeconds);
  };
  const [music, title] = ['music', 'Welcome'].map((id) => ({ by: 'ids', ids: [id] }));

  expect(placeOf('interview', trim(clip(2)), pull(clip(2), 19))).toEqual([5, 19, 1]);
  expect(placeOf('beach', trim(clip(2)), pull(clip(2), 19))).toEqual([24, 8, 0]);
  expect(placeOf('music', trim(music), pull(music, 32))).toEqual([1, 32, 1]);
  expect(placeOf('Welcome', pull(title, 3.5))).toEqual([0.5, 3.5, 0]);
  const { problems } = play([trim(clip(2)), pull(clip(2), 21)], contextOf(''));
  expect(problems[0].refusal.message).toMatch(/has only 20(\.0)? s of footage/);
});

test('suggestions follow the project and its runs, and each reaches a card', async () => {
  const user = await withClips();
  await user.putProject({ project: 'empty' });
  const offered = new Set();
  async function planEach(project) {
    const fresh = (await user.suggestRequests({ project })).filter((each) => !offered.has(each));
    const runs = await Promise.all(fresh.map((each) => user.plan(each, { project })));
    expect(runs.map(({ status }) => status)).toEqual(fresh.map(() => 'awaiting_approval'));
    for (const each of fresh) offered.add(each);
    return runs;
  }
  await planEach('empty');
  await user.carryOut((await planEach('day'))[0]);
  expect(await user.suggestRequests({ project: 'day' })).not.toContain('Cut the silences');
  await user.editProject({ project: 'day', steps: [{ tool: 'timeline.resize', input: { aspect: '9:16' } }] });
  await planEach('day');

  expect([...offered]).toEqual([
    ...['Make a 15 second trailer for our bakery', 'Make an image of a harbour and put it at the start'],
    ...['Cut the silences', 'Reframe it to 9:16', 'Add calm music'],
    ...['Add crossfades', 'Finish with a "Book now" call to action'],
  ]);
});

test('playbacks and speech stay out of the library and expire, unless used again, exported or made material', async () => {
  const user = await withClips();
  const api = await openApi(studio);
  onTestFinished(() => api.stop());
  const send = await api.member(user, 'editor');
  const speak = async (name, seconds) => {
    const bytes = await readFile(await kit.audio(name, { seconds }));
    return user.getAsset({ asset: (await send(`POST /v1/assets?name=${name}&as=speech`, bytes)).body.id });
  };
  const library = async () => (await user.listAssets({})).map(({ name }) => name).sort();
  const stale = await user.playProject({ project: 'day' });
  await user.editProject({ project: 'day', steps: [mute(1)] });
  const exported = await user.playProject({ project: 'day' });
  const [said, repeated, used] = [await speak('a.wav', 1), await speak('b.wav', 2), await speak('c.wav', 3)];
  expect(await library()).toEqual(['green.mp4', 'red.mp4']);

  await user.renderProject({ project: 'day' });
  await user.putProject({ project: 'song', media: [used.id] });
  const age = (hours) =>
    studio.db
      .run`update assets set created_at = created_at - ${hours} * interval '1 hour' where workspace_id = ${user.workspace}`;
  await age(2.5);
  await speak('b.wav', 2);
  await age(2.5);
  await expect
    .poll(() => [stale, said, exported, repeated, used].map(({ path }) => existsSync(path)))
    .toEqual([false, false, true, true, true]);
  expect(await library()).toEqual(['c.wav', 'day.mp4', 'green.mp4', 'red.mp4']);
});

test('a request that the browser drops is not logged as a failure', async () => {
  const lines = [];
  const log = { info: ({ status }) => lines.push(status), error: ({ err }) => lines.push(err) };
  const server = await startServer(studio.settings, { host: '127.0.0.1', port: 0, log });
  onTestFinished(() => server.stop());
  const { key } = await (await studio.workspace()).createKey({ role: 'viewer' });
  const headers = { authorization: `Bearer ${key}`, 'content-length': 2, expect: '100-continue' };
  const dropped = request(`${server.url}/v1/operations/listRuns`, { method: 'POST', headers }).on('error', () => {});
  await once(dropped, 'continue');
  dropped.destroy();
  await expect.poll(() => lines.filter(Boolean)).toEqual([400]);
});
