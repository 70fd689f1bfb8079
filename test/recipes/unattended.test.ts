import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { firingTimes } from '../../adapters/temporal/firing-times.ts';
import { claimOccurrence } from '../../store/recipes/occurrences.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { openMediaKit } from '../support/media.ts';
import { image, place, remove } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

const PRICE = 4;
const POSTER = `
name: poster
slots: { subject: { default: a lighthouse } }
steps:
  - { tool: generate.image, input: { prompt: "{{subject}}" } }
  - { tool: timeline.add, input: { source: { step: 1 } } }`;

let fal;
let studio;
const { programs } = inject('settings');
const kit = openMediaKit(programs);

beforeAll(async () => {
  fal = await startFalDouble(programs);
  studio = await openStudio(fal.env);
});
afterAll(async () => {
  await studio.close();
  await fal.close();
  kit.close();
});

const billed = (start) => fal.bill().filter(({ input }) => input.prompt.startsWith(start)).length;
const statuses = (runs) =>
  Object.fromEntries(runs.map(({ status }) => [status, runs.filter((run) => run.status === status).length]));

/** Waits until the workflows that a Temporal schedule started have ended. */
async function firingsEnded(handle) {
  const { recentActions } = (await handle.describe()).info;
  await Promise.all(recentActions.map(({ action }) => studio.temporal.workflow.result(action.workflow.workflowId)));
}

async function withPoster(within = studio) {
  const user = await within.workspace();
  await user.addRecipe({ yaml: POSTER });
  return {
    ...user,
    start: async (input) => user.rest(await user.startRun({ recipe: 'poster', ...input })),
    schedule: async (terms) => ({
      schedule: (await user.createSchedule({ recipe: 'poster', budget: 10, monthly: 90, ...terms })).id,
    }),
  };
}

test("a plan becomes a recipe with slots, less the steps tied to its project's clips", async () => {
  const user = await studio.workspace();
  const media = await user.imported(await kit.video('one.mp4'), await kit.video('two.mp4', { colour: 'red' }));
  const title = { tool: 'timeline.text', input: { text: 'Open {{now}}', at: 0 } };
  const original = await user.finish([remove(1), image('converted soup'), place(2), title], { media });

  expect(await user.saveRecipe({ run: original.id, name: 'Soup' })).toMatchObject({
    name: 'soup',
    version: 1,
    skipped: [expect.stringMatching(/^Step 1 .*particular clips/)],
    slots: [
      { name: 'prompt', default: 'converted soup' },
      { name: 'title', default: 'Open {{now}}' },
    ],
  });
  const run = await user.carryOut(
    await user.rest(await user.startRun({ recipe: 'soup', slots: { Prompt: 'converted pie' } })),
  );
  expect(await user.getProject({ project: run.project })).toMatchObject({
    width: 320,
    items: [{ name: 'Image: converted pie' }, { name: 'Open {{now}}' }],
  });
  expect((await user.addRecipe({ yaml: (await user.getRecipe({ recipe: 'soup' })).yaml })).version).toBe(1);
});

test('a nested recipe runs as a child workflow, at the version that was approved', async () => {
  const user = await withPoster();
  const call = (value) =>
    `{ tool: recipe.run, input: { recipe: poster, slots: [{ name: subject, value: ${value} }] } }`;
  await user.addRecipe({ yaml: `{ name: pair, steps: [${call('nested one')}, ${call('nested two')}] }` });
  await expect(
    user.addRecipe({ yaml: '{ name: poster, steps: [{ tool: recipe.run, input: { recipe: pair } }] }' }),
  ).rejects.toThrow(/poster runs pair runs poster/);

  const card = await user.plan('run the pair recipe');
  expect(card.plan.cost.high).toBe(2 * PRICE);
  await user.addRecipe({ yaml: POSTER.replace('{{subject}}', 'newer {{subject}}') });
  expect(await user.carryOut(card)).toMatchObject({ status: 'completed', spent: 2 * PRICE });
  expect([billed('nested'), billed('newer')]).toEqual([2, 0]);
  expect((await studio.temporal.workflow.getHandle(`${card.id}/recipe-1`).describe()).parentExecution.workflowId).toBe(
    card.id,
  );
});

test('one bad row loses no other, and running the batch again buys only what is missing', async () => {
  const user = await withPoster();
  const rows = 'id,subject\na,batch a\nb,batch b\nc,batch c,spilled\nd,batch d\n';
  fal.failFor('batch b', 'locked-account');
  const card = await user.start({ rows });
  expect(card.plan).toMatchObject({ cost: { high: 3 * PRICE }, flags: [expect.stringContaining('"c" will not run')] });

  const run = await user.carryOut(card);
  expect(run).toMatchObject({
    status: 'failed',
    spent: 2 * PRICE,
    failure: { reason: expect.stringContaining('2 of 4 rows failed') },
  });
  expect((await user.getRowResults({ run: run.id })).map(({ status }) => status)).toEqual([
    'completed',
    'failed',
    'not_runnable',
    'completed',
  ]);
  expect(await user.listRuns()).toHaveLength(1);

  const again = await user.start({ rows: rows.replace(',spilled', '') });
  expect(again.plan.cost.high).toBe(2 * PRICE);
  expect(await user.carryOut(again)).toMatchObject({ status: 'completed', spent: 2 * PRICE });
  expect(billed('batch')).toBe(4);
  expect((await user.start({ rows, batch: 'afresh' })).plan.cost.high).toBe(3 * PRICE);
  expect(await user.verify()).toEqual({ ok: true, problems: [] });
});

test('a row whose project was deleted is made again by the next batch, and no other is', async () => {
  const user = await withPoster();
  const rows = 'id,subject\na,erased a\nb,erased b\n';
  const first = await user.carryOut(await user.start({ rows }));
  await user.deleteProject({ project: (await user.getRowResults({ run: first.id }))[0].project });
  expect(await user.getRowResults({ run: first.id })).toMatchObject([
    { run: null, project: null, problem: 'Its project was erased.' },
    { project: expect.any(String), problem: null },
  ]);

  const again = await user.carryOut(await user.start({ rows }));
  expect(again).toMatchObject({ status: 'completed', spent: PRICE });
  expect([billed('erased a'), billed('erased b')]).toEqual([2, 1]);
  const [{ project }] = await user.getRowResults({ run: again.id });
  expect((await user.getProject({ project })).items).toHaveLength(1);
  expect(await user.verify()).toEqual({ ok: true, problems: [] });
});

test('a row that was cancelled just after its last step counts as made in the next batch', async () => {
  const user = await withPoster();
  const rows = 'id,subject\na,stopped late\n';
  const first = await user.carryOut(await user.start({ rows }));
  await studio.db.run`update runs set status = 'cancelled' where root_id = ${first.id}`;

  const again = await user.start({ rows });
  expect(again).toMatchObject({ status: 'completed', spent: 0 });
  expect(await user.getRowResults({ run: again.id })).toMatchObject([
    { status: 'completed', cover: { aspect: 16 / 9 } },
  ]);
  expect(billed('stopped late')).toBe(1);
});

test("a row's question is put on the batch, and cancelling the batch settles every row", async () => {
  const impatient = await openStudio({ ...fal.env, GREENLIGHT_SEND_SECONDS: '5', GREENLIGHT_SEARCH_SECONDS: '1' });
  onTestFinished(impatient.close);
  const user = await withPoster(impatient);
  fal.failFor('asking a', 'drop-before-accept');
  fal.failFor('asking b', 'never-ends');
  const paused = await user.carryOut(await user.start({ rows: 'subject\nasking a\nasking b\n' }));
  await user.answerQuestion({ run: paused.id, questionId: paused.question.id, option: 1 });
  await expect.poll(async () => (await user.getRowResults({ run: paused.id }))[0].status).toBe('completed');

  await user.cancelRun({ run: paused.id });
  expect(await user.ended(paused)).toMatchObject({ status: 'cancelled', held: 0, spent: 3 * PRICE });
  expect((await user.getRowResults({ run: paused.id }))[1].status).toBe('cancelled');
});

test('a standing approval runs a plan unasked, is named in its record, and stops when revoked', async () => {
  const user = await withPoster();
  const card = await user.start();
  expect(await user.approveAlways({ run: card.id, planHash: card.plan.hash, monthly: 500 })).toMatchObject({
    accepted: false,
    reason: expect.stringContaining('needs confirming'),
    rule: null,
  });
  const { rule } = await user.approveAlways({ run: card.id, planHash: card.plan.hash, monthly: 50 });

  const run = await user.start();
  expect(run).toMatchObject({ status: 'completed', rule: rule.id });
  expect(JSON.stringify(await user.getRecord({ run: run.id }))).toContain(`the standing approval ${rule.id}`);
  expect((await user.start({ mode: 'plan' })).status).toBe('awaiting_approval');
  await user.revokeRule({ rule: rule.id });
  expect((await user.start()).status).toBe('awaiting_approval');
});

test('100 unattended runs at once never pass the monthly cap of their rule', async () => {
  const user = await withPoster();
  await user.addRule({ upTo: 10, monthly: 10 * PRICE + 3 });
  const runs = await Promise.all(
    Array.from({ length: 100 }, (_, index) => user.start({ slots: { subject: `crowd ${index}` } })),
  );

  expect(statuses(runs)).toEqual({ completed: 10, awaiting_approval: 90 });
  expect([billed('crowd'), (await user.listRules())[0].used]).toEqual([10, 10 * PRICE]);
});

test("the workspace's monthly cap refuses an approval, pauses a purchase, and makes room next month", async () => {
  const user = await withPoster();
  await user.changeSettings({ monthlyCap: PRICE + 1 });
  await user.setBrake({ paused: true });
  const approved = [await user.carryOut(await user.start()), await user.carryOut(await user.start())];
  await user.setBrake({ paused: false });

  const paused = (await Promise.all(approved.map(user.rest))).find(({ status }) => status === 'paused');
  expect(paused.waiting.action).toContain('the monthly cap leaves 1');
  expect((await user.approve(await user.start())).reason).toContain('the monthly cap leaves 1');
  await studio.db.run`update balances set month = month - interval '1 month' where workspace_id = ${user.workspace}`;
  expect((await user.ended(paused)).status).toBe('completed');
});

test('a schedule takes a row each time, makes its count of runs, and stops', async () => {
  const user = await withPoster();
  const about = await user.schedule({
    every: '1s',
    count: 2,
    rows: 'id,subject\na,counted a\nb,counted b\nc,counted c',
  });
  await expect
    .poll(async () => statuses((await user.getSchedule(about)).occurrences))
    .toEqual({ completed: 2, unused: 1 });
  const handle = studio.temporal.schedule.getHandle(about.schedule);
  await expect.poll(async () => (await handle.describe()).state.paused).toBe(true);
  await firingsEnded(handle);

  expect(await user.getSchedule(about)).toMatchObject({ state: 'finished', runs: 2, spent: 2 * PRICE, nextTimes: [] });
  await expect(user.triggerSchedule(about)).rejects.toThrow(/made its 2 runs/);

  const updated = await user.updateSchedule({
    ...about,
    every: '1d',
    count: 9,
    rows: 'id,subject\nb,reworded b\nd,counted d',
  });
  expect(updated).toMatchObject({
    state: 'active',
    rowsLeft: 1,
    warnings: [expect.stringContaining('1 row changed'), expect.stringContaining('1 row left')],
  });
  await user.rest(await user.triggerSchedule(about));
  expect([billed('counted'), billed('reworded')]).toEqual([3, 0]);
});

test('a backfill buys each occurrence once, and leaves those past the monthly cap to a person', async () => {
  const user = await withPoster();
  const about = await user.schedule({
    cron: '30 1 * * *',
    timeZone: 'America/New_York',
    monthly: 3 * PRICE,
    slots: { subject: 'backfilled' },
  });
  // The clocks went back on 3 November 2024, so 01:30 came twice that night.
  const range = { ...about, from: '2024-11-01T00:00:00Z', to: '2024-11-06T00:00:00Z' };
  const [first, second] = await Promise.all([user.backfillSchedule(range), user.backfillSchedule(range)]);
  const started = [...first.started, ...second.started];

  expect(statuses(await Promise.all(started.map((id) => user.rest({ id }))))).toEqual({
    completed: 3,
    awaiting_approval: 2,
  });
  expect(await user.backfillSchedule(range)).toMatchObject({ started: [], alreadyRun: 6 });
  expect(billed('backfilled')).toBe(3);
  await user.deleteSchedule(about);
});

test('after a week of downtime, a schedule catches up the latest occurrence alone', async () => {
  const user = await withPoster();
  const about = await user.schedule({ every: '1h', slots: { subject: 'caught up' } });
  await studio.db.run`update schedules set created_at = now() - interval '8 days' where id = ${about.schedule}`;
  // Temporal replays the week's firings, as it does when it comes back.
  const week = { start: new Date(Date.now() - 7 * 24 * 3_600_000), end: new Date(), overlap: 'SKIP' };
  const handle = studio.temporal.schedule.getHandle(about.schedule);
  await handle.backfill(week);
  await expect.poll(async () => (await user.getSchedule(about)).occurrences).toMatchObject([{ status: 'completed' }]);
  await handle.backfill({ ...week, start: new Date(Date.now() - 4 * 3_600_000), overlap: 'ALLOW_ALL' });
  await expect.poll(async () => (await handle.describe()).info.numActionsTaken).toBeGreaterThanOrEqual(5);
  await firingsEnded(handle);

  const { occurrences } = await user.getSchedule(about);
  expect(Date.now() - occurrences[0].at).toBeLessThan(3_700_000);
  expect(billed('caught up')).toBe(occurrences.length);
  expect(occurrences.filter(({ at }) => at <= week.end)).toHaveLength(1);
  expect(
    await claimOccurrence({ db: studio.db, definitions: [] }, about.schedule, { at: occurrences[0].at }),
  ).toMatchObject({
    fresh: false,
  });
  await user.deleteSchedule(about);
});

test('an occurrence waits for a person once its price has risen, or its approval is revoked', async () => {
  const user = await withPoster();
  await user.addRule({ upTo: 90, monthly: 90 });
  const about = await user.schedule({ cron: '@yearly' });
  const trigger = async () => user.rest(await user.triggerSchedule(about));
  const { plan, status } = await trigger();
  expect(status).toBe('completed');

  await user.putModel({ model: { id: plan.steps[0].purchase.model, price: { micros: 110_000, per: 'item' } } });
  expect((await trigger()).status).toBe('awaiting_approval');
  const { rule } = await user.updateSchedule({ ...about, budget: 11 });
  expect((await trigger()).status).toBe('completed');
  await user.revokeRule({ rule });
  expect((await trigger()).status).toBe('awaiting_approval');
});

test('a cron runs on either of its days and a daily interval at local midnight, but a stored schedule keeps its times', async () => {
  const user = await withPoster();
  const [from, to] = [new Date('2025-03-25T12:00:00Z'), new Date('2025-04-08T12:00:00Z')];
  const timesOf = async ({ schedule }) =>
    (await firingTimes(studio.temporal, schedule, from, to)).map((time) => time.toISOString().slice(5, 16));

  const about = await user.schedule({ cron: '0 9 1 * 1' });
  expect(await timesOf(about)).toEqual(['03-31T09:00', '04-01T09:00', '04-07T09:00']);
  await expect(user.updateSchedule({ ...about, cron: '0 9 31 2 *' })).rejects.toThrow(/never run/);
  expect(await timesOf(about)).toHaveLength(3);

  await studio.db
    .run`update schedules set timing = '{"cron": "0 9 1 * 1", "timeZone": "UTC"}' where id = ${about.schedule}`;
  await user.updateSchedule({ ...about, cron: '0 9 1 * 1', budget: 5 });
  expect(await timesOf(about)).toEqual([]);

  // The clocks went forward on 30 March 2025.
  await user.updateSchedule({ ...about, every: '1d', timeZone: 'Europe/Paris' });
  expect((await timesOf(about)).slice(4, 6)).toEqual(['03-29T23:00', '03-30T22:00']);
  await user.updateSchedule({ ...about, every: '2w', timeZone: 'Asia/Tokyo' });
  expect(await timesOf(about)).toEqual(['03-30T15:00']);
  await user.deleteSchedule(about);
});

test('a schedule that could not run is refused when it is made', async () => {
  const user = await withPoster();
  await expect(user.schedule({ cron: '0 9 31 2 *' })).rejects.toThrow(/never run: "0 9 31 2 \*" matches no time/);
  const until = new Date(Date.now() + 3_600_000).toISOString();
  await expect(user.schedule({ every: '9999w', until })).rejects.toThrow(/never run.*before/);
  await expect(user.schedule({ cron: '99 * * * *' })).rejects.toThrow(/timing is not valid/);
  await expect(user.schedule({ every: '1d', budget: 100, monthly: 100 })).rejects.toThrow(/needs confirming/);
  await expect(user.schedule({ every: '1d', slots: { subjct: 'x' } })).rejects.toThrow(/no slot "subjct"/);
  await expect(user.schedule({ every: '1d', timeZone: 'Mars/Olympus' })).rejects.toThrow(/time zone/);
  expect([await user.listSchedules(), await user.listRules()]).toEqual([[], []]);
});

/** Resolves to what some work gives, and how many threads the worker and the SDK started for it. */
async function withThreads(work) {
  let threads = 0;
  const count = () => threads++;
  process.on('worker', count);
  const result = await work().finally(() => process.off('worker', count));
  return [result, threads];
}

test('a batch is planned in a thread if it is long, and refused at the door if it is too large', async () => {
  const user = await withPoster();
  const rows = (length) => ['subject', ...Array.from({ length }, (_, index) => `long ${index}`)].join('\n');
  const priced = (length) => ({ status: 'awaiting_approval', plan: { cost: { high: length * PRICE } } });
  expect(await withThreads(() => user.start({ rows: rows(20) }))).toMatchObject([priced(20), 0]);
  expect(await withThreads(() => user.start({ rows: rows(600) }))).toMatchObject([priced(600), 1]);

  const yaml = JSON.stringify({ name: 'long', slots: { subject: {} }, steps: Array(199).fill(image('a'.repeat(100))) });
  expect(await withThreads(() => user.addRecipe({ yaml }))).toMatchObject([{ name: 'long', version: 1 }, 1]);
  const tooLarge = () => user.startRun({ recipe: 'long', rows: rows(10_000) }).catch(({ message }) => message);
  expect(await withThreads(tooLarge)).toEqual([expect.stringContaining('over the limit of 200,000'), 1]);
});

test('many edits are rehearsed in a thread wherever they are rehearsed, and come out the same', async () => {
  const user = await studio.workspace();
  const [asset] = await user.imported(await kit.video('one.mp4'));
  const adds = Array(200).fill({ tool: 'timeline.add', input: { source: { asset } } });
  const [card, planning] = await withThreads(() => user.plan(adds));
  const [{ diff }, preview] = await withThreads(() => user.previewPlan({ run: card.id, planHash: card.plan.hash }));
  const [run, approvalAndEdit] = await withThreads(() => user.carryOut(card, { skipSteps: [200] }));
  expect({ planning, preview, approvalAndEdit }).toEqual({ planning: 1, preview: 1, approvalAndEdit: 2 });
  expect([diff.added.length, run.status]).toEqual([200, 'completed']);
  const { project } = run;
  expect((await user.getProject({ project })).items.map(({ id }) => id)).toEqual(diff.added.slice(0, 199));

  const byHand = () =>
    user.editProject({ project, steps: [...adds.slice(0, 99), remove(999)] }).catch((error) => error);
  expect(await withThreads(byHand)).toMatchObject([
    { code: 'bad_input', message: expect.stringMatching(/^Step 100/) },
    1,
  ]);
});
