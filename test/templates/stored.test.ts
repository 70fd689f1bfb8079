import sharp from 'sharp';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { runPendingDeletions } from '../../activities/workspaces/deletions.ts';
import { builtInFontFile } from '../../adapters/files/fonts.ts';
import { openFolderStorage } from '../../store/media/storage.ts';
import { eraseWorkspace } from '../../store/workspaces/erasure.ts';
import { colourName, openMediaKit } from '../support/media.ts';
import { startOpenAiDouble } from '../support/openai-double.ts';
import { openStudio } from '../support/studio.ts';

const kit = openMediaKit(inject('settings').programs);
let [model, studio] = [];
beforeAll(async () => {
  model = await startOpenAiDouble();
  studio = await openStudio(model.env);
});
afterAll(() => Promise.all([studio.close(), model.close(), kit.close()]));

const card = (background) => `<meta name="seconds" content="0.2"><body style="background: ${background}">
  <p style="position: absolute; left: 100px; top: 400px; margin: 0; font-size: 60px; white-space: nowrap">{{name}}</p>
  <b style="position: absolute; right: 100px; top: 400px; font-size: 60px; background: white">Buy</b>`;
const place = { tool: 'timeline.template', input: { template: 'card', slots: { name: '{{name}}' } } };
const yaml = JSON.stringify({
  name: 'ad',
  slots: { name: { default: 'Rye' } },
  steps: [{ tool: 'timeline.resize', input: { width: 90, height: 160 } }, place, { tool: 'export.render' }],
});

async function colourOfStill(image) {
  const { dominant } = await sharp(image).stats();
  return colourName([dominant.r, dominant.g, dominant.b]);
}
async function colourOfVideo(path) {
  return colourName((await kit.frameAt(path, 0)).at(0.5, 0.9));
}

async function withCard(background = 'red') {
  const user = await studio.workspace();
  await user.addTemplate({ name: 'Card', html: card(background) });
  await user.addRecipe({ yaml });
  const colours = async ({ id }) =>
    Promise.all((await user.getRowResults({ run: id })).map(({ path }) => path && colourOfVideo(path)));
  return { ...user, colours, recolour: (next) => user.addTemplate({ name: 'card', html: card(next) }) };
}

test('a changed template is a new version, and an approved plan keeps the one that its card showed', async () => {
  const user = await withCard();
  const waiting = await user.plan([
    { tool: 'timeline.resize', input: { width: 90, height: 160 } },
    { ...place, input: { ...place.input, slots: { name: 'Rye' } } },
    { tool: 'export.render' },
  ]);

  expect([(await user.recolour('red')).version, (await user.recolour('blue')).version]).toEqual([1, 2]);
  await user.removeTemplate({ template: 'card' });

  expect(await colourOfVideo((await user.carryOut(waiting)).outputs[0].path)).toBe('red');
  await expect(user.getTemplate({ template: 'card' })).rejects.toThrow('There is no template "card"');
  expect((await user.recolour('blue')).version).toBe(3);
});

test("a workspace's template stands in for the shipped one of its name, for that workspace alone", async () => {
  const [user, other] = [await studio.workspace(), await studio.workspace()];
  const versions = async (someone) =>
    (await someone.listTemplates({})).flatMap(({ name, version }) => (name === 'quote' ? version : []));

  await user.addTemplate({ name: 'quote', html: card('red') });
  expect([await versions(user), await versions(other)]).toEqual([[1], [0]]);

  await user.removeTemplate({ template: 'quote' });
  expect(await versions(user)).toEqual([0]);
  await expect(user.removeTemplate({ template: 'quote' })).rejects.toThrow('comes with Greenlight');
});

test('a fixed picture must come with its template, and is kept for later versions and through an erasure', async () => {
  const user = await studio.workspace();
  const html = '<img src="badge.png" style="width: 100vw; height: 100vh">';
  await expect(user.addTemplate({ name: 'badge', html })).rejects.toThrow('The template shows "badge.png"');
  const refs = await user.imported(await kit.image('badge.png', { colour: 'blue' }));
  await user.putProject({ project: 'old', media: refs });

  await user.addTemplate({ name: 'badge', html, refs });
  await user.deleteProject({ project: 'old' });
  await user.addTemplate({ name: 'badge', html: `<title>Badge</title>${html}` });

  const { image } = await user.drawTemplate({ template: 'badge', width: 32, height: 32 });
  expect(await colourOfStill(Buffer.from(image.split(',')[1], 'base64'))).toBe('blue');
});

test("a removed template's picture can be erased once no plan or schedule would show it", async () => {
  const user = await studio.workspace();
  const [asset] = await user.imported(await kit.image('seal.png'));
  await user.addTemplate({ name: 'card', html: '<img src="seal.png"><p>{{name}}</p>', refs: [asset] });
  await user.addRecipe({ yaml });
  const { id: schedule } = await user.createSchedule({ recipe: 'ad', cron: '@yearly', budget: 0, monthly: 1 });
  const plans = [{ project: 'one' }, { project: 'batch', rows: 'name\nRye' }];
  const cards = [];
  for (const each of plans) cards.push(await user.rest(await user.startRun({ recipe: 'ad', mode: 'plan', ...each })));
  await expect(user.deleteAsset({ asset })).rejects.toThrow('a template');

  await user.removeTemplate({ template: 'card' });

  await expect(user.deleteAsset({ asset })).rejects.toThrow(
    'by the project "batch", the project "one" and a schedule.',
  );
  await user.deleteSchedule({ schedule });
  for (const run of cards) await user.cancelRun({ run: run.id }).then(user.ended);
  expect((await user.deleteProject({ project: 'one' })).assets).toBe(0);
  expect((await user.deleteProject({ project: 'batch' })).assets).toBe(1);
});

test("a slot's picture is erased with the last project that shows it, and no sooner", async () => {
  const user = await studio.workspace();
  await user.addTemplate({ name: 'photo', html: '<img src="{{photo}}">' });
  const [asset] = await user.imported(await kit.image('rye.png'));
  await user.putProject({ project: 'first', media: [asset] });
  await user.putProject({ project: 'second' });
  await user.editProject({
    project: 'second',
    steps: [{ tool: 'timeline.template', input: { template: 'photo', slots: { photo: asset } } }],
  });

  expect((await user.deleteProject({ project: 'first' })).assets).toBe(0);
  expect((await user.deleteProject({ project: 'second' })).assets).toBe(1);
});

test("a batch's card names the rows whose layout fails, shows two stills, and holds its rows to its version", async () => {
  const user = await withCard();
  const rows = 'id,name\nrye,Rye\nlong,A loaf that runs into the button\nrunes,ᚠᚢᚦ';
  const batch = async () => user.rest(await user.startRun({ recipe: 'ad', rows }));

  const waiting = await batch();
  await user.recolour('blue');

  expect(waiting.plan.flags).toEqual([
    expect.stringMatching(/^"runes": It will not run. No font can draw "ᚠ"/),
    '"long": In 9:16, {{name}} is covered by "Buy" on line 3.',
  ]);
  const stills = await user.getPlanStills({ run: waiting.id, planHash: waiting.plan.hash });
  expect(await Promise.all(stills.map(async ({ row, path }) => [row, await colourOfStill(path)]))).toEqual([
    ['rye', 'red'],
    ['long', 'red'],
  ]);
  expect(await user.colours(await user.carryOut(waiting))).toEqual(['red', 'red', null]);
  expect((await batch()).plan.summary).not.toContain('already made');
});

test("a long batch is checked in a thread, in the brand's font", async () => {
  const user = await withCard();
  const [font] = await user.imported(builtInFontFile('Noto Sans', true));
  await user.setBrand({ font });
  const names = Array.from({ length: 30 }, (_, index) => (index === 27 ? 'W'.repeat(15) : `Loaf ${index}`));

  const { plan } = await user.rest(await user.startRun({ recipe: 'ad', rows: `name\n${names.join('\n')}` }));

  expect(plan.flags).toEqual(['"row 28": In 9:16, {{name}} is covered by "Buy" on line 3.']);
});

test('a character that no font has blocks a plan before its voice is bought', async () => {
  const user = await withCard();
  const scene = { tool: 'timeline.template', input: { template: 'card', slots: { name: 'ᚠ' }, voice: { step: 1 } } };

  expect(await user.plan([{ tool: 'generate.voice', input: { text: 'Rye' } }, scene])).toMatchObject({
    status: 'not_runnable',
    plan: { blockers: [expect.stringContaining('No font can draw "ᚠ"')] },
  });
});

test('a schedule places the version that was approved, until an approver takes the new one', async () => {
  const user = await withCard();
  const { id: schedule } = await user.createSchedule({ recipe: 'ad', cron: '@yearly', budget: 20, monthly: 90 });
  const fire = async () => colourOfVideo((await user.rest(await user.triggerSchedule({ schedule }))).outputs[0].path);
  await user.recolour('blue');

  expect(await fire()).toBe('red');
  expect((await user.getSchedule({ schedule })).warnings).toEqual([
    expect.stringContaining('version 1 of the template "card"'),
  ]);
  await user.updateSchedule({ schedule, repin: true });
  expect(await fire()).toBe('blue');
});

test("a model's template is checked like any other, and gets one chance to mend what the checker found", async () => {
  const user = await studio.workspace();
  const replies = (...files) => model.queue.push(...files.map((html) => ({ json: { html } })));
  const write = () => user.writeTemplate({ name: 'written', description: 'A red card with a name' });

  replies('<script>draw()</script>', '<p style="colour: red">{{name}}</p>');
  await expect(write()).rejects.toThrow('"colour: red" is not supported');
  replies('<p style="colour: red">{{name}}</p>', card('red'));

  expect(await write()).toMatchObject({ version: 1, slots: [{ name: 'name' }], warnings: [] });
  const { messages } = model.requests.at(-1);
  expect(messages[0].content).toContain('--safe-top');
  expect(messages.at(-1).content).toContain('Line 1 of the template: "colour: red" is not supported.');
  expect(model.requests).toHaveLength(4);
  expect((await user.getReport({})).tokens).toMatchObject([{ role: 'designer', calls: 4 }]);

  // Temporal holds the description and the template, until the workspace is erased.
  const query = `WorkflowType = 'writeTemplate' AND TaskQueue = '${studio.settings.taskQueue}'`;
  const histories = async () => (await studio.temporal.workflow.count(query)).count;
  await expect.poll(histories).toBe(2);
  await eraseWorkspace(studio.db, user.workspace, 'tester');
  await runPendingDeletions({ ...studio, storage: openFolderStorage(studio.settings.storageFolder) });
  await expect.poll(histories).toBe(0);
  expect((await (await studio.workspace()).getReport({ all: true })).tokens).toMatchObject([{ calls: 4 }]);
});
