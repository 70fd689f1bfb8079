import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { openApi, openReceiver } from '../support/api.ts';
import { openMediaKit } from '../support/media.ts';
import { image, mute, remove } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

const kit = openMediaKit(inject('settings').programs);
let [studio, api, red, blue] = [];
beforeAll(async () => {
  studio = await openStudio();
  api = await openApi(studio);
  [red, blue] = await Promise.all(['red', 'blue'].map((colour) => kit.video(`${colour}.mp4`, { colour, seconds: 1 })));
});
afterAll(async () => {
  await api.stop();
  await studio.close();
  kit.close();
});

const refusal = (text) => ({ code: 'conflict', message: expect.stringContaining(text) });

describe.each(['this', 'an earlier'])('a run that %s release started with a key', (release) => {
  async function started(user, input) {
    const run = await user.rest(await user.startRun(input));
    if (release !== 'this') await studio.db.run`update runs set input_hashes = null where id = ${run.id}`;
    return run;
  }

  test.each([undefined, 'reel'])('on the project %s is given for the same input, and no other', async (project) => {
    const user = await studio.workspace();
    const green = await kit.image('green.png', { colour: 'green' });
    const [one, two, three] = await user.imported(red, blue, green);
    const input = { request: 'Cut', steps: [remove(1)], project, media: [one, two], refs: [three], key: 'order-7' };
    const run = await user.carryOut(await started(user, input));
    const edited = await user.getProject({ project: run.project });
    expect(edited.items).toHaveLength(1);

    await copyFile(red, kit.pathOf('copy.mp4'));
    for (const media of [await user.imported(red, blue), await user.imported(kit.pathOf('copy.mp4'), blue)]) {
      expect((await user.startRun({ ...input, media, mode: 'plan' })).id).toBe(run.id);
    }
    const others = {
      'other media': { media: [one, three] },
      'other refs': { refs: [] },
      'another project': { project: project ? undefined : 'reel' },
      'other steps': { steps: [mute(1)] },
      'another selection': { select: ['red.mp4'] },
      'another budget': { budget: 5 },
      'another posture': { posture: 'auto' },
      'other metadata': { metadata: { order: 8 } },
    };
    for (const [text, change] of Object.entries(others)) {
      await expect(user.startRun({ ...input, ...change })).rejects.toMatchObject(refusal(text));
    }
    expect(await user.getProject({ project: run.project })).toEqual(edited);
    expect(await user.listProjects()).toHaveLength(1);
  });

  test('from a recipe is still given once the recipe has changed, but not for other slots', async () => {
    const user = await studio.workspace();
    const save = (prompt) =>
      user.addRecipe({ yaml: JSON.stringify({ name: 'sign', slots: { of: {} }, steps: [image(prompt)] }) });
    await save('{{of}}');
    const input = { recipe: 'sign', slots: { of: 'soup' }, key: 'order-8' };
    const run = await started(user, input);
    await save('a sign of {{of}}');
    expect((await user.startRun(input)).id).toBe(run.id);
    await expect(user.startRun({ ...input, slots: { of: 'pie' } })).rejects.toMatchObject(refusal('other steps'));
  });
});

test('a key covers the order of the media, and their subtitles', async () => {
  const user = await studio.workspace();
  async function start(...paths) {
    return user.startRun({ request: 'mute everything', media: await user.imported(...paths), key: 'order-9' });
  }
  const subtitles = kit.pathOf('red.srt');
  await writeFile(subtitles, '1\n00:00:00,000 --> 00:00:00,900\nHello\n');
  const { id } = await start(red, subtitles, blue);
  expect((await start(red, subtitles, blue)).id).toBe(id);
  await expect(start(blue, red, subtitles)).rejects.toMatchObject(refusal('other media'));
  await writeFile(subtitles, '1\n00:00:00,000 --> 00:00:00,900\nGoodbye\n');
  await expect(start(red, subtitles, blue)).rejects.toMatchObject(refusal('other media'));
});

test('of two starts at once with one key and other media, one is refused and adds nothing', async () => {
  const user = await studio.workspace();
  const start = (asset) => user.startRun({ request: 'mute everything', media: [asset], key: 'order-10' });
  const results = await Promise.allSettled((await user.imported(red, blue)).map(start));
  expect(results.flatMap(({ reason }) => reason ?? [])).toMatchObject([refusal('other media')]);
  const { project } = results.find(({ value }) => value).value;
  expect((await user.getProject({ project })).items).toHaveLength(1);
});

test('over HTTP a key covers the media for as long as its run is kept, and a repeat fetches no URL again', async () => {
  const bytes = { '/red.mp4': await readFile(red), '/blue.mp4': await readFile(blue) };
  const files = await openReceiver((request, response) => response.end(bytes[request.url]));
  studio.settings.env.GREENLIGHT_MEDIA_ORIGIN = files.url;
  onTestFinished(() => void delete studio.settings.env.GREENLIGHT_MEDIA_ORIGIN);
  const send = await api.member(await studio.workspace(), 'editor');
  const start = (path) =>
    send('POST /v1/runs', { request: 'mute everything', media: [files.url + path] }, { 'idempotency-key': 'order-11' });

  const { body: run } = await start('/red.mp4');
  expect((await start('/red.mp4')).body.id).toBe(run.id);
  expect(files.received).toHaveLength(1);
  // The header's own record is kept for a day.
  await studio.db.run`delete from idempotency_keys`;
  expect(await start('/blue.mp4')).toMatchObject({
    status: 409,
    body: { detail: expect.stringContaining('other media') },
  });
});
