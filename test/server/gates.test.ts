import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { eraseProject, eraseWorkspace } from '../../store/workspaces/erasure.ts';
import { openApi } from '../support/api.ts';
import { image, place } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

const MARKER = { tool: 'timeline.marker', input: { at: 0, label: 'Here' } };

let [studio, api] = [];
beforeAll(async () => {
  studio = await openStudio();
  api = await openApi(studio);
});
afterAll(async () => {
  await api.stop();
  await studio.close();
});

test("no request loosens a workspace's manual posture, and any may choose under the others", async () => {
  const user = await studio.workspace();
  const editor = await api.member(user, 'editor');
  const ask = async (step, posture) =>
    user.rest((await editor('POST /v1/runs', { request: 'Exact steps', steps: [step], posture })).body);
  await user.addRule({ upTo: 10, monthly: 10 });

  expect((await ask(MARKER, 'auto')).status).toBe('completed');
  expect((await ask(image('a fox'), 'manual')).status).toBe('awaiting_approval');

  await user.changeSettings({ posture: 'manual' });
  for (const run of [
    await ask(MARKER, 'auto'),
    await ask(image('a fox'), 'auto'),
    await ask(image('a fox'), 'guided'),
  ]) {
    expect(run).toMatchObject({ status: 'awaiting_approval', plan: { notes: [expect.stringContaining('is manual')] } });
  }
  expect((await user.getCredits()).spent).toBe(0);
});

test("an admin releases an admin's brake, but not an operator's", async () => {
  const operator = await studio.workspace();
  const admin = await api.member(operator, 'admin');
  const brake = async (paused) => (await admin('POST /v1/operations/setBrake', { paused })).status;
  expect([await brake(true), await brake(false), await brake(true)]).toEqual([200, 200, 200]);

  await operator.setBrake({ paused: true });
  expect([await brake(false), await brake(true), await brake(false)]).toEqual([403, 200, 403]);
  expect((await operator.getBrake()).brakes).toMatchObject([{ by: 'tester', byOperator: true }]);
  expect((await operator.setBrake({ paused: false })).paused).toBe(false);
});

test.each(['monthlyCap', 'mostCreditsPerPlan', 'mostStepsPerPlan'])(
  "an admin sets %s only within an operator's",
  async (name) => {
    const operator = await studio.workspace();
    const admin = await api.member(operator, 'admin');
    const set = async (value) => (await admin('PATCH /v1/settings', { [name]: value })).status;
    await operator.changeSettings({ [name]: 50 });

    expect([await set(51), await set(null), await set(20), await set(50), await set(51)]).toEqual([
      403, 403, 200, 200, 403,
    ]);
    expect((await operator.getSettings())[name]).toBe(50);
    await operator.changeSettings({ [name]: null });
    expect(await set(900)).toBe(200);
  },
);

/** A workspace where the approver ana has given a standing approval and made a schedule. */
async function withApprovalsByAna() {
  const user = await studio.workspace();
  const [ana, bo] = [await api.member(user, 'approver', 'ana'), await api.member(user, 'admin', 'bo')];
  await user.addRecipe({ yaml: JSON.stringify({ name: 'fox', steps: [image('a fox')] }) });
  const terms = { recipe: 'fox', cron: '@yearly', budget: 10, monthly: 50 };
  const { id: rule } = (await ana('POST /v1/rules', { upTo: 10, monthly: 50 })).body;
  const { id: schedule } = (await ana('POST /v1/schedules', terms)).body;
  onTestFinished(() => user.deleteSchedule({ schedule }));
  await bo('POST /v1/rules', { skill: 'music', monthly: 50 });
  const statusOf = async (run) => (await user.rest(await run)).status;
  const unattended = () =>
    Promise.all([user.startRun({ recipe: 'fox' }), user.triggerSchedule({ schedule })].map(statusOf));
  return { user, bo, rule, schedule, unattended };
}

test.each([
  ['removed', 'DELETE /v1/members/ana', undefined],
  ['made an editor', 'PUT /v1/members/ana', { role: 'editor' }],
])(
  'what a member approved in advance is shown and paused once they are %s, until it is taken over',
  async (_, route, body) => {
    const { user, bo, rule, schedule, unattended } = await withApprovalsByAna();
    expect((await bo('PUT /v1/members/ana', { role: 'admin' })).body).toMatchObject({ rules: [], schedules: [] });
    expect((await bo(route, body)).body).toMatchObject({
      name: 'ana',
      rules: [{ id: rule, pausedAt: expect.any(String) }],
      schedules: [{ id: schedule, state: 'paused' }],
    });
    expect(await unattended()).toEqual(['awaiting_approval', 'awaiting_approval']);
    expect((await studio.temporal.schedule.getHandle(schedule).describe()).state.paused).toBe(true);

    expect((await bo(`POST /v1/rules/${rule}/take-over`)).body).toMatchObject({ by: 'bo', pausedAt: null });
    await bo('POST /v1/operations/pauseSchedule', { schedule, paused: false });
    expect(await user.getSchedule({ schedule })).toMatchObject({ state: 'active', approvedBy: 'bo', warnings: [] });
    expect(await unattended()).toEqual(['completed', 'completed']);
  },
);

test('a standing approval that is judged only after its giver was removed begins paused', async () => {
  const user = await studio.workspace();
  await user.putMember({ member: 'ana', role: 'approver' });
  const run = await user.plan([image('a fox')]);
  await user.removeMember({ member: 'ana' });
  await user.approve(run, { by: 'ana', always: { monthly: 50 } });
  expect(await user.listRules()).toMatchObject([{ by: 'ana', pausedAt: expect.any(Date) }]);
});

test('whoever removes a member can take over what they approved, and nothing pauses', async () => {
  const { bo, rule, schedule, unattended } = await withApprovalsByAna();
  expect((await bo('DELETE /v1/members/bo?takeOver=true')).status).toBe(400);
  expect((await bo('DELETE /v1/members/ana?takeOver=true')).body).toMatchObject({
    rules: [{ id: rule, by: 'bo', pausedAt: null }],
    schedules: [{ id: schedule, state: 'active', approvedBy: 'bo' }],
  });
  expect(await unattended()).toEqual(['completed', 'completed']);
});

test.each(['project', 'workspace'])(
  'a call that races the erasure of its %s is refused, and leaves nothing',
  async (what) => {
    const user = await studio.workspace();
    const operator = await api.member(await studio.workspace(), 'operator');
    const { id: run } = await user.finish([image('a fox'), place(1)], { project: 'den' });
    const { id: project } = await studio.db.one`select id from projects where workspace_id = ${user.workspace}`;
    const send = (route, body) => operator(route, body, { 'greenlight-workspace': user.workspace });
    const waiting = () =>
      studio.db.rows`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;

    let replies;
    await studio.db.transaction(async (tx) => {
      await (what === 'project'
        ? eraseProject(tx, user.workspace, project, 'ana')
        : eraseWorkspace(tx, user.workspace, 'ana'));
      replies = [
        send(`POST /v1/runs/${run}/regenerate`, { step: 1 }),
        send(`POST /v1/runs/${run}/undo`),
        send('POST /v1/projects/den/restore', { revision: 0 }),
      ];
      await expect.poll(async () => (await waiting()).length).toBeGreaterThanOrEqual(replies.length);
    });

    const deleted = (status) => ({ status, body: { detail: expect.stringContaining('deleted') } });
    expect(await Promise.all(replies)).toMatchObject([409, 404, 404].map(deleted));
    expect(await studio.db.rows`select from runs where workspace_id = ${user.workspace} and erased_at is null`).toEqual(
      [],
    );
  },
);
