import { afterAll, beforeAll, expect, test } from 'vitest';
import { openApi } from '../support/api.ts';
import { image } from '../support/steps.ts';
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
