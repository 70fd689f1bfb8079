import { expect, onTestFinished, test } from 'vitest';
import { openProject } from '../../store/projects/projects.ts';
import { insertRun } from '../../store/runs/runs.ts';
import { image } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

test("a lost start is made good while a terminated run's download hangs", async () => {
  const job = { sent: false, done: false, downloading: false };
  const slow = {
    prepare: async () => ({}),
    async submit() {
      job.sent = true;
      return { outcome: 'accepted', ticket: { id: 'job' } };
    },
    poll: async () => (job.done ? { state: 'done' } : { state: 'running' }),
    fetch(_job, _result, _folder, signal) {
      job.downloading = true;
      return new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
    },
  };
  const studio = await openStudio({}, { providers: { slow } });
  onTestFinished(studio.close);
  const user = await studio.workspace();
  const model = { id: 'slow/image', provider: 'slow', skill: 'image', price: { micros: 10_000, per: 'item' } };
  await user.putModel({ model, preferred: true });

  const card = await user.plan([image('a door')]);
  await user.approve(card);
  await expect.poll(() => job.sent).toBe(true);
  await studio.temporal.workflow.getHandle(card.id).terminate();
  expect((await user.ended(card)).status).toBe('cancelled');
  job.done = true;
  await expect.poll(() => job.downloading).toBe(true);

  const project = await openProject(studio.db, user.workspace, 'lost', 'tester');
  const inputs = { by: 'tester', mode: 'plan', refs: [], focus: { selection: [] } };
  const lost = { id: `lost-${card.id}`, workspace: user.workspace, project: project.id, metadata: {}, inputs };
  await insertRun(studio.db, { ...lost, request: 'make it vertical' });
  await expect.poll(async () => (await user.getRun({ run: lost.id })).status).toBe('awaiting_approval');
});
