import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { toSeconds } from '../../domain/time.ts';
import { colourName, levelOf, openMediaKit } from '../support/media.ts';
import { openStudio } from '../support/studio.ts';
import { answer, expectSoundBooks, statusesOf, tinyFilm } from './films.ts';

const kit = openMediaKit(inject('settings').programs);
let studio;
beforeAll(async () => {
  studio = await openStudio({ GREENLIGHT_FILM_HISTORY_EVENTS: '100' });
});
afterAll(async () => {
  await studio.close();
  kit.close();
});

const describe = (id) => studio.temporal.workflow.getHandle(id).describe();

test("a screenplay that is sent as a file is played by the workspace's cast, over the photo where it asks", async () => {
  const greenlight = await studio.workspace();
  const [portrait, product] = await greenlight.imported(
    await kit.image('portrait.png', { colour: 'blue', size: '64x64' }),
    await kit.image('tyre.png', { colour: 'red', size: '128x72' }),
  );
  await greenlight.putCharacter({ name: 'Ann', look: 'A grey braid', pictures: [portrait] });
  await greenlight.putCharacter({ name: 'ANN', voice: 'Edith' });
  const script =
    'INT. SHOP - DAY\r\n\r\nANN\r\nFlat again?\r\n\r\nThe product photo.\r\n\r\nNARRATOR\r\nNever again.\r\n';
  await writeFile(kit.pathOf('ad.fountain'), `\ufeff${script}`, 'utf16le');
  const refs = [...(await greenlight.imported(kit.pathOf('ad.fountain'))), product];
  const run = await greenlight.carryOut(await greenlight.plan('film this screenplay in 72p with no music', { refs }));
  expect(run).toMatchObject({ status: 'completed', plan: { flags: [] } });

  const { board } = await greenlight.getFilm({ run: run.id });
  expect(board.characters).toMatchObject([
    { name: 'Ann', look: 'A grey braid', photo: portrait, voice: 'Edith' },
    { voice: 'Rob' },
  ]);
  const frames = await kit.frames(run.outputs[0].path, 128, 72, 'fps=1');
  expect([frames[0], frames.at(-2)].map((frame) => colourName(frame.at(0.5, 0.3)) === 'red')).toEqual([false, true]);

  // The cast's picture outlives the projects that used it.
  for (const project of [run.project, ...run.projects]) await greenlight.deleteProject({ project });
  expect((await greenlight.listAssets({})).map(({ id }) => id)).toEqual([portrait]);
  const heard = await greenlight.carryOut(await greenlight.rest(await greenlight.previewVoice({ voice: 'ann' })));
  expect(heard).toMatchObject({ status: 'completed', request: 'Hear the voice Edith', spent: 1 });
});

test('an ad from three photos, with a poster and a jingle, is one approval and shows the photos and the logo', async () => {
  const greenlight = await studio.workspace();
  const colours = ['red', 'green', 'blue'];
  const paths = await Promise.all(colours.map((colour) => kit.image(`${colour}.jpg`, { colour, size: '200x150' })));
  const [logo] = await greenlight.imported(await kit.image('mark.png', { colour: 'magenta', size: '64x64' }));
  await greenlight.setBrand({ name: 'Stride', logo });

  const request = 'Make a 30-second vertical ad from these three product photos in 90p, plus a poster and a jingle';
  const card = await greenlight.plan(request, { refs: await greenlight.imported(...paths) });
  expect(card.plan.steps.map(({ tool }) => tool)).toEqual(['film.produce', 'generate.image', 'generate.music']);
  const run = await greenlight.carryOut(card);
  expect(run).toMatchObject({ status: 'completed', projects: ['Stride'] });
  expect(run.spent).toBeGreaterThanOrEqual(run.plan.cost.low);
  await expectSoundBooks(greenlight, run);

  const [{ path }] = run.outputs;
  const film = await kit.asset(path);
  expect(toSeconds(film.duration)).toBeCloseTo(30, 1);
  expect(film.picture).toMatchObject({ width: 90, height: 160 });
  const frames = await kit.frames(path, 90, 160, 'fps=1');
  expect(frames.map((frame) => colourName(frame.at(0.5, 0.4)))).toEqual(expect.arrayContaining(colours));
  expect(new Set(frames.map((frame) => colourName(frame.at(0.9, 0.055))))).toEqual(new Set(['magenta']));
  expect(levelOf(await kit.samples(path), 0, 28)).toBeGreaterThan(0.03);
  expect(await describe(`${run.id}-film-1-shot-6`)).toMatchObject({
    type: 'produceShot',
    parentExecution: { workflowId: `${run.id}-film-1` },
  });
});

test('a board waits for its review, buys nothing meanwhile, and is shot as edited', async () => {
  const greenlight = await studio.workspace();
  let run = await greenlight.finish(tinyFilm({ seconds: 3, shots: 3, review: true }));
  expect(run).toMatchObject({ status: 'paused', spent: 0, held: 0 });

  await answer(greenlight, run, { text: 'make it pop' });
  run = await greenlight.rest(run);
  expect(run.question.text).toMatch(/^Nothing was changed/);

  const { board } = await greenlight.getFilm({ run: run.id });
  const shots = [{ ...board.shots[1], prompt: 'A tray of buns', seconds: 2 }];
  const payload = { questionId: run.question.id, text: JSON.stringify({ ...board, shots }) };
  await studio.temporal.workflow.getHandle(run.id).signal('answer', payload);
  await expect
    .poll(async () => (await greenlight.getRun({ run: run.id })).question?.text)
    .toMatch(/1\. 2 s, "A tray of buns"/);

  await answer(greenlight, await greenlight.rest(run), { option: 1 });
  run = await greenlight.ended(run);
  expect(run).toMatchObject({ status: 'completed', spent: 2 });
  expect(await greenlight.getProject({ project: run.projects[0] })).toMatchObject({ seconds: 2 });
});

test('stopping at the board cancels the run with nothing spent', async () => {
  const greenlight = await studio.workspace();
  const run = await greenlight.finish(tinyFilm({ shots: 2, review: true }));
  await answer(greenlight, run, { option: 2 });
  expect(await greenlight.ended(run)).toMatchObject({ status: 'cancelled', spent: 0 });
});

test('a long film continues as new, buys each shot once across a worker restart, and is erased with every history', async () => {
  const greenlight = await studio.workspace();
  const card = await greenlight.plan(tinyFilm({ seconds: 12, shots: 24 }));
  await greenlight.approve(card);
  await expect.poll(() => statusesOf(greenlight, card).catch(() => [])).toContain('made');
  await studio.stopWorker();
  await studio.startWorker();

  const run = await greenlight.ended(card);
  expect(run).toMatchObject({ status: 'completed', spent: 48 });
  const { events } = await studio.temporal.workflow.getHandle(`${run.id}-film-1`).fetchHistory();
  expect(events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId).toBeTruthy();
  await expectSoundBooks(greenlight, run);

  const histories = async () => (await studio.temporal.workflow.count(`WorkflowId STARTS_WITH '${run.id}'`)).count;
  await expect.poll(histories).toBeGreaterThan(26);
  for (const project of [...run.projects, run.project]) await greenlight.deleteProject({ project });
  await expect.poll(histories).toBe(0);
});

test('remaking a shot buys that shot alone, keeps edits, and encodes only it and the dissolve out of it', async () => {
  const greenlight = await studio.workspace();
  const first = await greenlight.finish(tinyFilm({ about: 'a lighthouse', seconds: 30, shots: 6 }));
  const segments = async () =>
    (await readdir(join(studio.settings.storageFolder, 'cache', 'render'))).filter((name) => name.endsWith('.mp4'));
  const before = await segments();

  const remake = await greenlight.finish('remake shot 3 to show a sailing boat');
  expect(remake).toMatchObject({ status: 'completed', spent: 2 });
  expect((await segments()).length - before.length).toBe(2);

  const [project] = remake.projects;
  await greenlight.editProject({
    project,
    steps: [{ tool: 'timeline.delete', input: { target: { by: 'ids', ids: ['shot-5'] } } }],
  });
  const again = await greenlight.finish('redo the last shot');
  expect(await greenlight.getProject({ project: again.projects[0] })).toMatchObject({ seconds: 25 });
  expect(await greenlight.getProject({ project: first.projects[0] })).toMatchObject({ seconds: 30, revision: 1 });
  expect((await greenlight.plan('remake shot 5')).plan.blockers).toEqual([
    expect.stringMatching(/no longer in its project/),
  ]);

  const orphan = await greenlight.plan('remake shot 1');
  await greenlight.deleteProject({ project: again.projects[0] });
  expect(await greenlight.carryOut(orphan)).toMatchObject({
    spent: 0,
    failure: { reason: expect.stringMatching(/has been deleted/) },
  });
});

test("a person's own clip and music are used as they are, and nothing is bought for them", async () => {
  const greenlight = await studio.workspace();
  const files = [
    await kit.video('own.mp4', { seconds: 1, colour: 'cyan' }),
    await kit.audio('own.mp3', { seconds: 1 }),
  ];
  const refs = await greenlight.imported(...files);
  const run = await greenlight.finish(tinyFilm({ about: undefined, seconds: 3, music: true }), { refs });
  expect(run).toMatchObject({ status: 'completed', spent: 0 });
  const [{ path }] = run.outputs;
  expect(colourName((await kit.frameAt(path, 2.9)).at(0.5, 0.5))).toBe('cyan');
  expect(levelOf(await kit.samples(path), 1, 1.4)).toBeGreaterThan(0.03);
});
