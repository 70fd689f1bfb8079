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
