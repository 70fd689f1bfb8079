import { writeFile } from 'node:fs/promises';
import { unzipSync } from 'fflate';
import { afterAll, expect, inject, onTestFinished, test } from 'vitest';
import { connect } from '../../client/sdk.ts';
import { openApi } from '../support/api.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { openMediaKit } from '../support/media.ts';
import { image, place } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

const PRICE = 4;
const YEARLY = { recipe: 'poster', cron: '0 9 1 1 *', budget: PRICE, monthly: 50 };

const fal = await startFalDouble(inject('settings').programs);
const studio = await openStudio(fal.env);
const api = await openApi(studio);
afterAll(async () => {
  await api.stop();
  await Promise.all([studio.close(), fal.close()]);
});

async function withPoster() {
  const user = await studio.workspace();
  await user.addRecipe({
    yaml: 'name: poster\nslots: { subject: { default: a gull } }\nsteps: [{ tool: generate.image, input: { prompt: "{{subject}}" } }]',
  });
  return user;
}
const statusesOf = ({ plan }) => plan.steps.map(({ status }) => status);

async function zipOf({ id }, { key }) {
  const response = await fetch(`${api.url}/v1/runs/${id}/results.zip`, { headers: { authorization: `Bearer ${key}` } });
  return unzipSync(new Uint8Array(await response.arrayBuffer()));
}

test('a schedule’s history keeps the values that each run had, and says which used rows have changed', async () => {
  const user = await withPoster();
  const { id: schedule } = await user.createSchedule({ ...YEARLY, rows: 'id,subject\na,a crab\nb,a reef' });
  await user.ended(await user.triggerSchedule({ schedule }));
  await user.updateSchedule({ schedule, rows: 'id,subject\na,a whale\nb,a wreck' });

  const { occurrences, warnings } = await user.getSchedule({ schedule });
  expect(occurrences).toMatchObject([
    { row: 'a', status: 'completed', slots: { subject: 'a crab' } },
    { row: 'b', status: 'unused', slots: { subject: 'a wreck' } },
  ]);
  expect(warnings).toContain('1 row changed after being used: "a". To make one again, give it a new id.');
});

test('a budget below the recipe’s cost is warned of, and runs approved by hand count in the month', async () => {
  const user = await withPoster();
  const { id: schedule, warnings } = await user.createSchedule({ ...YEARLY, budget: PRICE - 1 });
  expect(warnings).toEqual([expect.stringContaining('may cost 4 credits, which is over its budget of 3 a run')]);

  fal.failNext('locked-account');
  const failed = await user.carryOut(await user.rest(await user.triggerSchedule({ schedule })));
  await user.carryOut(await user.rest(await user.retryRun({ run: failed.id })));
  expect(await user.updateSchedule({ schedule, budget: PRICE })).toMatchObject({
    spent: PRICE,
    spentThisMonth: PRICE,
    monthlyUsed: 0,
  });
  expect(await user.getSpending({ by: 'schedule' })).toMatchObject([{ name: schedule, credits: PRICE }]);

  await studio.db.run`update runs set created_at = created_at - interval '40 days' where chain = ${failed.id}`;
  expect(await user.getSchedule({ schedule })).toMatchObject({ spentThisMonth: PRICE, warnings: [] });
});

test('a schedule that has reached its end goes on once the end is taken away', async () => {
  const user = await withPoster();
  const { id: schedule } = await user.createSchedule({ ...YEARLY, count: 1, until: '2099-01-01T00:00:00Z' });
  await user.ended(await user.triggerSchedule({ schedule }));
  expect((await user.getSchedule({ schedule })).state).toBe('finished');

  const { state, timing, nextTimes } = await user.updateSchedule({ schedule, count: null, until: null });
  expect([state, timing.count, timing.until, nextTimes.length]).toEqual(['active', undefined, undefined, 5]);
});

test('the audit names who changed a schedule, ran it, gave an approval or granted credits', async () => {
  const user = await withPoster();
  const other = await connect({ settings: studio.settings, workspace: user.workspace, actor: 'other' });
  const { id: schedule } = await user.createSchedule(YEARLY);
  await user.ended(await other.triggerSchedule({ schedule }));
  await other.updateSchedule({ schedule, monthly: 60 });
  for (const paused of [true, false]) await user.pauseSchedule({ schedule, paused });
  await other.deleteSchedule({ schedule });
  for (const _repeat of [1, 2]) await other.grantCredits({ credits: 7, key: 'invoice' });
  await other.revokeRule({ rule: (await user.addRule({ upTo: 5, monthly: 9 })).id });
  await other.close();

  const entries = (await user.listAudit({})).filter(({ run, type }) => !run || type === 'requested');
  expect(entries.map(({ type, by }) => `${type} ${by}`)).toEqual([
    'schedule_created tester',
    'requested other',
    'schedule_changed other',
    'schedule_paused tester',
    'schedule_resumed tester',
    'schedule_deleted other',
    'credits_granted other',
    'rule_given tester',
    'rule_revoked other',
  ]);
});

test('an ended run shows what it did itself, whatever its retry goes on to do', async () => {
  const user = await studio.workspace();
  fal.failNext('locked-account');
  const failed = await user.finish([image('a tern'), place(1)]);
  const retry = await user.carryOut(await user.rest(await user.retryRun({ run: failed.id })));

  expect(statusesOf(retry)).toEqual(['done', 'done']);
  expect(statusesOf(failed)).toEqual(['failed', 'not_run']);
  expect(await user.getRun({ run: failed.id })).toEqual(failed);
});

test('the steps of a run that was denied or stopped are not left pending', async () => {
  const user = await studio.workspace();
  await user.setBrake({ paused: true });
  const [denied, withdrawn, stopped] = await Promise.all([1, 2, 3].map(() => user.plan([image('a seal'), place(1)])));
  await user.decide({ run: denied.id, planHash: denied.plan.hash, decision: 'deny' });
  await user.carryOut(stopped);
  for (const { id } of [withdrawn, stopped]) await user.cancelRun({ run: id });

  expect((await Promise.all([denied, withdrawn, stopped].map(user.ended))).map(statusesOf)).toEqual([
    ['not_run', 'not_run'],
    ['not_run', 'not_run'],
    ['stopped', 'not_run'],
  ]);
});

test('a plan’s preview without a step drops and charges what approving it so does', async () => {
  const user = await studio.workspace();
  const run = await user.plan([image('a cove'), place(1), image('a pier'), place(3)]);
  const preview = await user.previewPlan({ run: run.id, planHash: run.plan.hash, skipSteps: [1] });
  const done = await user.carryOut(run, { skipSteps: [1] });

  expect(statusesOf(done)).toEqual(['skipped', 'dropped', 'done', 'done']);
  expect(preview).toMatchObject({ dropped: [2], cost: { high: done.spent }, dollars: { high: PRICE / 100 } });
  expect(preview.diff.added).toHaveLength(1);
});

test('a card gives the number of captions that its plan ends with', async () => {
  const [user, kit] = [await studio.workspace(), openMediaKit(studio.settings.programs)];
  onTestFinished(kit.close);
  const talk = await kit.video('talk.mp4', { seconds: 2, size: '64x36' });
  const cue = 'We open at six, so the bread is warm when the trains begin.';
  await writeFile(`${talk}.srt`, `1\n00:00:00,000 --> 00:00:02,000\n${cue}\n`);
  const media = await user.imported(talk, `${talk}.srt`);
  const { plan, project } = await user.finish('Caption it, then reframe it to 9:16', { media });

  expect(plan.changes).toEqual([expect.stringMatching(/^Add 1 caption/), expect.stringMatching(/then 3 captions$/)]);
  expect((await user.getProject({ project })).items.filter(({ kind }) => kind === 'text')).toHaveLength(3);
});

test('a batch with a bad row downloads as the other rows’ files, with a line for each row', async () => {
  const user = await withPoster();
  fal.failNext('content-policy');
  const rows = 'id,subject\n../a,=a buoy\nb,a net\nc,an oar';
  const batch = await user.carryOut(await user.rest(await user.startRun({ recipe: 'poster', rows })));
  const made = (await user.getRowResults({ run: batch.id })).filter(({ status }) => status === 'completed');
  const viewer = await api.member(user, 'viewer');
  const files = await zipOf(batch, viewer);

  expect(made).toHaveLength(2);
  expect(Object.keys(files)).toEqual([
    ...made.map(({ label }) => expect.stringMatching(new RegExp(`^${label.at(-1)}\\.(png|jpg)$`))),
    'results.csv',
  ]);
  const { text } = await viewer(`GET /v1/runs/${batch.id}/results.csv`);
  expect(text.trim().split('\r\n')).toHaveLength(4);
  expect(text).toContain(`"'=a buoy"`);
  const stranger = await api.member(await studio.workspace(), 'admin');
  expect((await stranger(`GET /v1/runs/${batch.id}/results.zip`)).status).toBe(404);
});

test('a row that rendered nothing is rendered for its batch’s download', async () => {
  const [user, kit] = [await studio.workspace(), openMediaKit(studio.settings.programs)];
  onTestFinished(kit.close);
  await user.imported(await kit.video('tiny.mp4', { seconds: 1, size: '64x36' }));
  await user.addRecipe({
    yaml: 'name: cut\nslots: { clip: { type: media } }\nsteps: [{ tool: timeline.add, input: { source: "{{clip}}" } }]',
  });
  const batch = await user.carryOut(
    await user.rest(await user.startRun({ recipe: 'cut', rows: 'id,clip\na,tiny.mp4', mode: 'plan' })),
  );
  const files = await zipOf(batch, await api.member(user, 'viewer'));

  expect(Object.keys(files)).toEqual(['a.mp4', 'results.csv']);
  expect(Buffer.from(files['a.mp4']).toString('latin1', 4, 8)).toBe('ftyp');
});
