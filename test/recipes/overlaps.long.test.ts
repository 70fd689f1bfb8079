// Batches and schedules that meet one another, or that are stopped or changed while they work.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { serveAnswers } from '../support/answers.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { openStudio } from '../support/studio.ts';

const PICTURE = { tool: 'generate.image', input: { prompt: '{{name}}' } };
const PRICE_TAG = { tool: 'timeline.text', input: { text: '{{price}}', at: 0, seconds: 0.1 } };
const SMALL = { tool: 'timeline.resize', input: { width: 64, height: 64 } };
const DAILY = { each: 'all', cron: '@yearly', budget: 50, monthly: 500 };

let [fal, shop, studio] = [];
let answerFeed: () => Promise<string> | string;
beforeAll(async () => {
  fal = await startFalDouble(inject('settings').programs, { longSide: 64 });
  shop = await serveAnswers(async () => [200, Buffer.from(await answerFeed()), { 'content-type': 'text/csv' }]);
  studio = await openStudio({ ...fal.env, GREENLIGHT_MEDIA_ORIGIN: shop.origin });
});
afterAll(async () => {
  await studio.close();
  await Promise.all([fal.close(), shop.close()]);
});

const billed = (prompt) => fal.bill().filter(({ input }) => input.prompt === prompt).length;

async function withAd(steps = [PICTURE, PRICE_TAG], options = {}) {
  const user = await studio.workspace(options);
  const save = (name, given) =>
    user.addRecipe({ yaml: JSON.stringify({ name, slots: { name: {}, price: { default: '1' } }, steps: given }) });
  await save('ad', steps);
  const card = async (rows, more = {}) =>
    user.rest(await user.startRun({ recipe: 'ad', rows: `id,name,price\n${rows}`, mode: 'plan', ...more }));
  const waitingOf = async ({ id }) => (await user.getRun({ run: id })).waiting;
  return { ...user, save, card, waitingOf };
}

const running = (recipe) => ({
  tool: 'recipe.run',
  input: { recipe, slots: ['name', 'price'].map((name) => ({ name, value: `{{${name}}}` })) },
});

/** Holds the feed's next answer back. Once that is being read, it resolves to a function that lets it go. */
const slowReading = (first, later) =>
  new Promise((asked) => {
    answerFeed = () => {
      answerFeed = () => later;
      return new Promise((answer) => asked(() => answer(first)));
    };
  });

test('a row that is changed after a cancel waits for the job that was left running, if it still wants it', async () => {
  const user = await withAd();
  fal.behaviour.jobMs = 3600_000;
  const first = await user.card('a,Tart,4\nb,Loaf,4');
  await user.approve(first);
  await expect.poll(() => billed('Tart') + billed('Loaf')).toBe(2);
  await user.cancelRun({ run: first.id });
  await user.ended(first);
  fal.behaviour.jobMs = 0;

  expect((await user.carryOut(await user.card('b,Bun,4'))).status).toBe('completed');
  const again = await user.card('a,Tart,5');
  await user.approve(again);
  await expect.poll(() => user.waitingOf(again)).toMatchObject({ cause: expect.stringContaining(first.id) });
  fal.finishJobs();

  expect(await user.ended(again)).toMatchObject({ status: 'completed', spent: 0 });
  expect(billed('Tart')).toBe(1);
  expect(await user.verify()).toEqual({ ok: true, problems: [] });
});

test('a batch that waits for a paused one names it, whether their row is the same or has changed', async () => {
  const user = await withAd();
  const [first, ...later] = [await user.card('a,Pie,4'), await user.card('a,Pie,4'), await user.card('a,Pie,5')];
  await user.setBrake({ paused: true });
  expect((await user.carryOut(first)).status).toBe('paused');

  for (const batch of later) {
    await user.approve(batch);
    await expect
      .poll(() => user.waitingOf(batch))
      .toMatchObject({ reason: 'turn', action: expect.stringContaining(`greenlight show ${first.id}`) });
  }
  await user.setBrake({ paused: false });
  for (const batch of later) expect(await user.ended(batch)).toMatchObject({ status: 'completed', spent: 0 });
});

test('a batch makes the rows that it was waiting for when the other batch is cancelled, and pays once', async () => {
  const user = await withAd();
  const [first, second] = [await user.card('a,Roll,4\nb,Bap,4'), await user.card('c,Cob,4\na,Roll,4\nb,Bap,4')];
  fal.behaviour.jobMs = 3600_000;
  await user.approve(first);
  await expect.poll(() => billed('Roll') + billed('Bap')).toBe(2);
  fal.behaviour.jobMs = 0;
  await user.approve(second);
  await expect.poll(() => billed('Cob')).toBe(1);

  await user.cancelRun({ run: first.id });
  expect((await user.ended(first)).status).toBe('cancelled');
  fal.finishJobs();

  expect((await user.ended(second)).status).toBe('completed');
  expect(['Roll', 'Bap', 'Cob'].map(billed)).toEqual([1, 1, 1]);
  expect(await user.verify()).toEqual({ ok: true, problems: [] });
});

test("a batch's own row that is cancelled stays so", async () => {
  const user = await withAd();
  const batch = await user.card('a,Pitta,4');
  await user.setBrake({ paused: true });
  await user.carryOut(batch);

  await user.cancelRun({ run: (await user.getRowResults({ run: batch.id }))[0].run });

  expect((await user.ended(batch)).failure.reason).toBe('It was cancelled.');
});

test('a batch whose row is erased before it is delivered fails, and a retry makes and delivers it', async () => {
  const user = await withAd([SMALL, PICTURE, PRICE_TAG]);
  const folder = mkdtempSync(join(tmpdir(), 'greenlight-overlaps-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [{ project }] = await user.getRowResults({ run: (await user.carryOut(await user.card('a,Rye,4'))).id });
  const batch = await user.card('a,Rye,4\nb,Spelt,4', { out: `${folder}/` });
  await user.setBrake({ paused: true });
  await user.carryOut(batch);

  await user.deleteProject({ project });
  await user.setBrake({ paused: false });

  expect((await user.ended(batch)).failure.reason).toMatch(/1 of 2 rows failed.* a: Its project was deleted/);
  await user.carryOut(await user.rest(await user.retryRun({ run: batch.id })));
  expect(readdirSync(folder).sort()).toEqual(['a.mp4', 'ad.manifest.json', 'b.mp4']);
});

test('a row is made again when a template changes in a recipe that its own recipe runs', async () => {
  const user = await withAd();
  const design = (colour) => user.addTemplate({ name: 'card', html: `<p style="color: ${colour}">{{name}}</p>` });
  await design('red');
  await user.save('inner', [PICTURE, { tool: 'timeline.template', input: { template: 'card', slots: { name: 'A' } } }]);
  await user.save('ad', [running('inner')]);
  await user.carryOut(await user.card('a,Cake,4'));
  expect((await user.card('a,Cake,4')).plan.summary).toContain('1 are already made');

  await design('blue');

  const again = await user.card('a,Cake,4');
  expect(again.plan.summary).toContain('for 1 row, reusing 1 order');
  expect(await user.carryOut(again)).toMatchObject({ status: 'completed', spent: 0 });
});

test.each([
  ['in a recipe that its own runs', 'Scone', true],
  ['in the retry of an occurrence', 'Wafer', false],
])('a row that was billed in vain %s is not bought again unasked', async (_, name, isNested) => {
  const user = await withAd();
  await user.save('inner', [PICTURE]);
  if (isNested) await user.save('ad', [running('inner')]);
  const terms = { ...DAILY, recipe: 'ad', rows: `id,name\na,${name}`, budget: isNested ? 50 : 0 };
  const { id: schedule } = await user.createSchedule(terms);
  const occur = async () => user.rest(await user.triggerSchedule({ schedule }));
  fal.failFor(name, 'content-policy');
  let run = await occur();
  if (!isNested) {
    await user.cancelRun({ run: run.id });
    await user.ended(run);
    run = await user.carryOut(await user.rest(await user.retryRun({ run: run.id })));
    await user.updateSchedule({ schedule, budget: 50 });
  }
  expect(run.status).toBe('failed');

  expect((await occur()).plan.blockers).toEqual([expect.stringContaining('billed and then failed')]);
  expect(billed(name)).toBe(1);
  await user.deleteSchedule({ schedule });
});

test("notes on its card cannot swap a schedule's rows for another plan, which would count as having made them", async () => {
  const user = await withAd();
  const terms = { ...DAILY, recipe: 'ad', rows: 'id,name\na,Bagel', budget: 0 };
  const { id: schedule } = await user.createSchedule(terms);
  const run = await user.rest(await user.triggerSchedule({ schedule }));
  const notes = 'run the recipe ad with name set to Muffin';

  expect(await user.approve(run, { decision: 'revise', notes })).toMatchObject({ accepted: false, code: 'refused' });
  await user.deleteSchedule({ schedule });
});

async function withFeed(rows) {
  const user = await withAd();
  answerFeed = () => rows;
  const { id } = await user.createSchedule({ ...DAILY, recipe: 'ad', feed: `${shop.origin}/feed.csv` });
  onTestFinished(() => user.deleteSchedule({ schedule: id }));
  return { user, about: { schedule: id } };
}

test('a schedule that is paused while its feed is being read starts nothing', async () => {
  const rows = 'id,name\na,Flan';
  const { user, about } = await withFeed(rows);
  const reading = slowReading(rows, rows);
  const options = { taskQueue: studio.settings.taskQueue, workflowId: `${about.schedule}-firing`, args: [about] };
  const firing = studio.temporal.workflow.execute('fireSchedule', options);
  const release = await reading;

  await user.pauseSchedule({ ...about, paused: true });
  release();

  expect(await firing).toBe('It has been paused.');
  expect((await user.getSchedule(about)).runs).toBe(0);
});

test('a slow reading of a feed does not undo what a later one has made', async () => {
  const [old, changed] = ['id,name\na,Stale', 'id,name\na,Fresh'];
  const { user, about } = await withFeed(old);
  const reading = slowReading(old, changed);
  const slow = user.triggerSchedule(about);
  const release = await reading;
  await user.ended(await user.triggerSchedule(about));

  release();

  expect((await user.ended(await slow)).plan.summary).toContain('0 rows');
  expect([billed('Stale'), billed('Fresh')]).toEqual([0, 1]);
});
