import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { openTemporal } from '../../adapters/temporal/client.ts';
import { describeSchedule } from '../../adapters/temporal/schedules.ts';
import { connect } from '../../client/sdk.ts';
import { ensureStack } from '../../stack/index.ts';
import { builtFile } from '../../stack/paths.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { openHome } from '../support/stack.ts';
import { image } from '../support/steps.ts';

// One home, whose stores are each put back to an earlier state in turn.
const OWN_KEY = 'a-key-that-fal-refuses';
let fal;
let home;
let user;
beforeAll(async () => {
  fal = await startFalDouble(inject('settings').programs);
  home = await openHome(fal.env);
  await up();
  await user.addRecipe({
    yaml: '{ name: menu, slots: { of: {} }, steps: [{ tool: generate.image, input: { prompt: "{{of}}" } }] }',
  });
});
afterAll(() => Promise.all([user.close(), home.close(), fal.close()]));

async function up() {
  user = await connect({ settings: await ensureStack(home.env), actor: 'tester' });
}

async function whileDown(work) {
  await user.close();
  await home.cli(['down']);
  await work();
  await up();
}

const billed = (prompt) => fal.bill().filter(({ input }) => input.prompt === prompt).length;
const plan = async (...steps) =>
  user.waitForRun({ run: (await user.startRun({ request: 'Steps', steps, mode: 'plan' })).id });
const approve = ({ id, plan }) => user.decide({ run: id, decision: 'approve', planHash: plan.hash, confirm: true });
const ended = ({ id }) => user.waitForRun({ run: id, untilEnded: true });
async function buyWithKey(key) {
  const { id: run } = await user.startRun({ request: 'Steps', steps: [image(key)], key });
  await approve(await user.waitForRun({ run }));
  return ended({ id: run });
}

const restarts = async ({ id }) =>
  (await user.getRecord({ run: id })).flatMap(({ type, data }) => (type === 'restarted' ? data.because : []));
const copy = (from, to) => execa('cp', ['-a', join(home.folder, from), join(home.folder, to)]);
const putBack = (from, to) => rm(join(home.folder, to), { recursive: true }).then(() => copy(from, to));

const rareSchedule = (more) =>
  user.createSchedule({ recipe: 'menu', cron: '0 0 29 2 *', budget: 10, monthly: 50, ...more });

async function expectGoneOnceItFires({ id }) {
  const temporal = openTemporal(await ensureStack(home.env));
  await temporal.schedule.getHandle(id).trigger();
  await expect.poll(() => describeSchedule(temporal, id)).toBeUndefined();
  await temporal.connection.close();
}

test('a run goes on, and a schedule stays deleted, when Temporal is put back to before either', async () => {
  const deleted = await rareSchedule({ slots: { of: 'stew' } });
  const card = await plan(image('past the card'));
  await whileDown(() => copy('temporal', 'temporal-then'));
  await user.deleteSchedule({ schedule: deleted.id });
  fal.behaviour.jobMs = 600_000;
  await approve(card);
  await expect.poll(() => user.listJobs({ run: card.id })).toMatchObject([{ state: 'submitted' }]);

  await whileDown(() => putBack('temporal-then', 'temporal'));
  fal.behaviour.jobMs = 0;
  fal.finishJobs();
  await expectGoneOnceItFires(deleted);
  expect((await ended(card)).status).toBe('completed');
  expect([billed('past the card'), await restarts(card)]).toEqual([1, ['behind']]);
});

test("what was bought after a backup of Postgres's files is found again, by a run and by a schedule", async () => {
  const { id: schedule } = await rareSchedule({ rows: 'id,of\n1,soup\n2,pie' });
  const card = await plan(image('a still'), {
    tool: 'generate.video',
    input: { prompt: 'it moves', seconds: 3, startImage: { step: 1 } },
  });
  await whileDown(() => copy('postgres', 'postgres-then'));
  await approve(card);
  await Promise.all([ended(card), user.triggerSchedule({ schedule }).then(ended)]);
  const { spent } = await user.getCredits();
  const forgotten = await rareSchedule({ slots: { of: 'stew' } });

  await whileDown(() => putBack('postgres-then', 'postgres'));
  await expectGoneOnceItFires(forgotten);
  // The approval is in Temporal's history, so it need not be given again.
  expect((await ended(card)).status).toBe('completed');
  expect((await ended(await user.triggerSchedule({ schedule }))).status).toBe('completed');
  expect(['a still', 'it moves', 'soup'].map(billed)).toEqual([1, 1, 1]);
  expect([await restarts(card), (await user.getCredits()).spent]).toEqual([['restored'], spent]);

  // Nothing has been sent since, yet the same backup is noticed a second time.
  await whileDown(() => putBack('postgres-then', 'postgres'));
  expect((await ended(await user.triggerSchedule({ schedule }))).status).toBe('completed');
  expect(billed('soup')).toBe(1);
  await user.reconcileCredits();
});

test('what no run asks for after a restore is charged and fetched all the same, and once only if one asks later', async () => {
  const { id: schedule } = await rareSchedule({ rows: 'id,of\n1,broth' });
  await whileDown(() =>
    rm(join(home.folder, 'postgres-then'), { recursive: true }).then(() => copy('postgres', 'postgres-then')),
  );
  await Promise.all([buyWithKey('never asked for again'), user.triggerSchedule({ schedule }).then(ended)]);
  const owed = fal.bill().reduce((sum, { input }) => sum + (input.duration ? 38 : 4), 0);

  await whileDown(() => putBack('postgres-then', 'postgres'));
  await user.reconcileCredits();
  expect((await user.getCredits()).spent).toBe(owed);
  const names = async () => (await user.listAssets()).map(({ name }) => name).join();
  await expect.poll(names).toMatch(/never asked for again/i);

  expect(await ended(await user.triggerSchedule({ schedule }))).toMatchObject({ status: 'completed', spent: 4 });
  expect([billed('broth'), (await user.getCredits()).spent]).toEqual([1, owed]);
  expect(await user.listRuns({ project: 'Recovered after a restore' })).toContainEqual(
    expect.objectContaining({ status: 'completed', spent: 4 }),
  );
  expect(await user.verify()).toEqual({ ok: true, problems: [] });
});

test('in a home restored from a backup, a job that may still be running is waited for, and a forgotten key buys nothing', async () => {
  const cards = [await plan(image('still running')), await plan(image('never sent'))];
  await user.putWorkspace({ workspace: 'own', credits: 100 });
  const connecting = [builtFile('cli.js'), 'provider', 'connect', 'fal', '--workspace', 'own'];
  await execa(process.execPath, connecting, { env: home.env, input: `${OWN_KEY}\n` });
  const backup = join(home.folder, 'backup');
  expect((await home.cli(['backup', '--out', backup])).exitCode).toBe(0);
  await buyWithKey('forgotten');
  fal.behaviour.jobMs = 600_000;
  await approve(cards[0]);
  await expect.poll(() => billed('still running')).toBe(1);

  await whileDown(async () => {
    const lost = home;
    home = await openHome(fal.env);
    expect((await home.cli(['restore', backup])).exitCode).toBe(0);
    await lost.close();
  });
  // The approval was lost with the home.
  await Promise.all(cards.map(approve));
  for (const { id } of cards)
    await expect.poll(async () => (await user.getRun({ run: id })).waiting?.reason).toBe('restore');
  fal.behaviour.jobMs = 0;
  fal.finishJobs();
  expect((await ended(cards[0])).status).toBe('completed');
  expect(billed('never sent')).toBe(0);

  expect(await buyWithKey('forgotten')).toMatchObject({ status: 'completed', spent: 4 });

  await user.reconcileCredits();
  expect((await ended(cards[1])).status).toBe('completed');
  expect(['still running', 'never sent', 'forgotten'].map(billed)).toEqual([1, 1, 1]);
  expect(await user.verify()).toEqual({ ok: true, problems: [] });
});

test("a workspace's provider key comes back with the backup, and is in no log", async () => {
  const inOwn = { GREENLIGHT_WORKSPACE: 'own' };
  const { failure } = await home.json(['run', 'generate an image of a heron', '--yes', '--confirm'], inOwn);
  expect(failure.reason).toContain("does not accept the key (this workspace's own key)");

  const asArgument = await home.cli(['provider', 'connect', 'fal', `--key=${OWN_KEY}`], inOwn);
  expect(asArgument).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('standard input') });
  const logs = join(home.folder, 'logs');
  const written = await Promise.all((await readdir(logs)).map((name) => readFile(join(logs, name), 'utf8')));
  expect([asArgument.stderr, ...written].join()).not.toContain(OWN_KEY);
});
