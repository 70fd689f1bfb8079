import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { describeWorkflow } from '../../adapters/temporal/runs.ts';
import { describeSchedule } from '../../adapters/temporal/schedules.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { image, place } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

let fal;
let studio;
beforeAll(async () => {
  fal = await startFalDouble(inject('settings').programs);
  studio = await openStudio(fal.env);
});
afterAll(() => studio.close().then(fal.close));

const jobsFor = (words) => fal.jobs().filter(({ input }) => JSON.stringify(input).includes(words));
const eventsOf = async (user, { id }, type) =>
  (await user.getRecord({ run: id })).filter((event) => event.type === type).map(({ data }) => data);
const outdate = ({ workspace }) =>
  studio.db.run`update runs set workflow_version = 1 where workspace_id = ${workspace} and ended_at is null`;

function holdJobs() {
  fal.behaviour.jobMs = 600_000;
  const finish = () => {
    fal.behaviour.jobMs = 0;
    fal.finishJobs();
  };
  onTestFinished(finish);
  return finish;
}

/** With no worker running, so that nothing sees the terminate that Temporal does first. */
async function lose(id) {
  await studio.stopWorker();
  const { namespace } = studio.settings.temporal;
  await studio.temporal.workflowService.deleteWorkflowExecution({ namespace, workflowExecution: { workflowId: id } });
  await expect.poll(() => describeWorkflow(studio.temporal, id), { timeout: 100_000 }).toBeUndefined();
}

test('a film and a batch in flight go on after a restart, and buy nothing twice', async () => {
  const user = await studio.workspace({ credits: 2000 });
  await user.addRecipe({
    yaml: '{ name: sign, slots: { of: {} }, steps: [{ tool: generate.image, input: { prompt: "{{of}}" } }] }',
  });
  const rows = ['of', ...Array.from({ length: 10 }, (_, index) => `sign ${index}.`)].join('\n');
  const input = { about: 'a mill', tier: 'stills', seconds: 4, shots: 2, resolution: 72, music: false };
  const film = await user.plan([{ tool: 'film.produce', input }]);
  const batch = await user.rest(await user.startRun({ recipe: 'sign', rows, mode: 'plan' }));
  const finishJobs = holdJobs();
  await user.approve(film);
  await expect.poll(() => jobsFor('mill').length).toBeGreaterThan(0);
  await user.approve(batch);
  await expect.poll(() => jobsFor('sign').length).toBeGreaterThan(2);

  await outdate(user);
  for (const run of [film, batch])
    await expect.poll(() => eventsOf(user, run, 'restarted')).toEqual([{ because: 'outdated' }]);
  finishJobs();

  const ended = await Promise.all([film, batch].map(user.ended));
  expect(ended.map(({ status }) => status)).toEqual(['completed', 'completed']);
  expect(jobsFor('sign')).toHaveLength(10);
  const orders = fal.bill().map(({ input }) => JSON.stringify(input));
  expect(new Set(orders).size).toBe(orders.length);
  expect(await user.verify()).toMatchObject({ ok: true });
});

test('signals and a cancel that no worker had seen take effect after a restart, and earlier ones are not applied again', async () => {
  const user = await studio.workspace({ credits: 0 });
  const [approved, cancelled] = [await user.plan([image('a gate')]), await user.plan([image('a wall')])];
  const handle = studio.temporal.workflow.getHandle(approved.id);
  const approval = { decision: 'approve', planHash: approved.plan.hash };
  const codes = async () => (await eventsOf(user, approved, 'verdict')).map(({ code }) => code);
  await handle.signal('approval', approval);
  await expect.poll(codes).toEqual(['credits']);

  await studio.stopWorker();
  await handle.signal('approval', { ...approval, planHash: 'wrong' });
  await studio.temporal.workflow.getHandle(cancelled.id).cancel();
  await user.grantCredits({ credits: 100 });
  await outdate(user);
  await studio.db.run`update runs set checked_at = now() - interval '1 min'`;
  await studio.startWorker();

  expect((await user.ended(cancelled)).status).toBe('cancelled');
  expect(await codes()).toEqual(['credits', 'wrong_plan']);
  // The same words as the first signal, with no id: it must not be taken for that one.
  await handle.signal('approval', approval);
  expect((await user.ended(approved)).status).toBe('completed');
});

test('a run that Temporal has lost is started again, and an approval sent meanwhile is not lost', async () => {
  const user = await studio.workspace();
  const card = await user.plan([image('a lost door'), place(1)]);
  await lose(card.id);
  const verdict = user.approve(card);
  await studio.startWorker();

  expect(await verdict).toMatchObject({ accepted: true });
  expect((await user.ended(card)).status).toBe('completed');
  expect(await eventsOf(user, card, 'restarted')).toEqual([{ because: 'missing' }]);
  expect(jobsFor('a lost door')).toHaveLength(1);
});

test('a schedule that Temporal has lost fires again, and uses no row twice', async () => {
  const user = await studio.workspace();
  await user.addRecipe({
    yaml: '{ name: menu, slots: { of: {} }, steps: [{ tool: generate.image, input: { prompt: "{{of}}" } }] }',
  });
  const rows = 'id,of\n1,first dish\n2,second dish';
  const { id } = await user.createSchedule({ recipe: 'menu', cron: '0 0 29 2 *', rows, budget: 10, monthly: 50 });
  await user.ended(await user.triggerSchedule({ schedule: id }));
  await studio.temporal.schedule.getHandle(id).delete();
  await expect.poll(() => describeSchedule(studio.temporal, id)).toBeUndefined();
  await studio.db.run`update schedules set checked_at = now() - interval '1 min'`;

  await expect.poll(() => describeSchedule(studio.temporal, id)).toBeDefined();
  await studio.temporal.schedule.getHandle(id).trigger();
  await expect.poll(() => jobsFor('second dish')).toHaveLength(1);
  expect(jobsFor('first dish')).toHaveLength(1);
});

test('a new worker touches no workflow while a worker of an earlier release is alive', async () => {
  const user = await studio.workspace();
  await studio.stopWorker();
  await studio.db.run`insert into workers values ('earlier', now() + interval '1 hour', '{draft}')`;
  const run = await user.startRun({ request: 'make it square', mode: 'plan' });
  const starting = studio.startWorker();
  expect((await user.waitForRun({ run: run.id, seconds: 3 })).status).toBe('planning');

  await studio.db.run`delete from workers where id = 'earlier'`;
  await starting;
  await expect.poll(async () => (await user.getRun({ run: run.id })).status).toBe('awaiting_approval');
});
