import { afterAll, beforeAll, beforeEach, expect, inject, onTestFinished, test } from 'vitest';
import { startFalDouble } from '../support/fal-double.ts';
import { image } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

const HOUR = 3_600_000;
const PRICE = 4;
let fal;
let studio;
beforeAll(async () => {
  fal = await startFalDouble(inject('settings').programs);
  const limits = { GREENLIGHT_SEND_SECONDS: '5', GREENLIGHT_SEARCH_SECONDS: '1', GREENLIGHT_PROVIDER_LIMIT: '2' };
  studio = await openStudio({ ...fal.env, ...limits });
});
beforeEach(() => Object.assign(fal.behaviour, { jobMs: 0, historyLagMs: 0, rates: {}, admin: false }));
afterAll(() => studio.close().then(fal.close));

const billed = (prompt) => fal.bill().filter(({ input }) => input.prompt === prompt);
const waitingOf = (user, run) => expect.poll(async () => (await user.getRun({ run: run.id })).waiting);
const restartWorker = (changed) => studio.stopWorker().then(() => studio.startWorker(changed));
const thisMonth = (user) => user.getReport({ month: new Date().toISOString().slice(0, 7) });

async function approved(user, ...steps) {
  const card = await user.plan(steps);
  await user.approve(card);
  return card;
}

test('a draft that is stopped while it is being made, and continued, is charged once and asks nothing', async () => {
  const user = await studio.workspace();
  const video = { tool: 'generate.video', input: { prompt: 'a sailing boat', seconds: 10, model: 'draft/video' } };
  const card = await approved(user, video);
  await expect.poll(() => user.listJobs({ run: card.id }), { interval: 5 }).toMatchObject([{ state: 'submitted' }]);
  await user.cancelRun({ run: card.id });
  expect(await user.ended(card)).toMatchObject({ status: 'cancelled' });

  const retried = await user.carryOut(await user.rest(await user.retryRun({ run: card.id })));
  expect(retried.status).toBe('completed');
  expect(await user.getCredits()).toMatchObject({ spent: card.plan.cost.high, held: 0 });
});

test.each([
  ["another account's key", () => fal.otherAccountKey],
  ['no key', () => undefined],
])('a job waits for the account that bought it, through a worker with %s', async (prompt, key) => {
  const user = await studio.workspace();
  fal.behaviour.jobMs = HOUR;
  const card = await approved(user, image(prompt));
  await expect.poll(() => user.listJobs({ run: card.id })).toMatchObject([{ state: 'submitted' }]);

  await restartWorker({ FAL_KEY: key() });
  fal.finishJobs();
  await waitingOf(user, card).toMatchObject({ reason: 'provider_account', job: billed(prompt)[0].id });
  expect(await user.listRuns({ waiting: 'provider_account' })).toMatchObject([{ id: card.id }]);

  await restartWorker();
  expect(await user.ended(card)).toMatchObject({ status: 'completed', spent: PRICE });
  expect(billed(prompt)).toHaveLength(1);
});

test('a job whose key is gone for good can be cancelled and refunded, and its project deleted', async () => {
  const user = await studio.workspace();
  fal.behaviour.jobMs = HOUR;
  const card = await approved(user, image('stranded'));
  await expect.poll(() => user.listJobs({ run: card.id })).toMatchObject([{ state: 'submitted' }]);
  await restartWorker({ FAL_KEY: fal.otherAccountKey });
  onTestFinished(() => restartWorker());
  await user.cancelRun({ run: card.id });
  await user.ended(card);

  const [{ id: purchase }] = await user.listJobs({ run: card.id });
  const refund = () => user.refundPurchase({ purchase, reason: 'The account is closed' }).catch(({ code }) => code);
  await expect.poll(refund).toMatchObject({ spent: 0 });
  expect(await user.deleteProject({ project: card.project })).toMatchObject({ runs: 1 });
});

test('a run says which job it waits for, whether that is slow or cannot be polled', async () => {
  const user = await studio.workspace();
  fal.behaviour.jobMs = HOUR;
  const card = await approved(user, image('slow'));
  await waitingOf(user, card).toMatchObject({ reason: 'provider', job: expect.any(String) });

  fal.behaviour.rates = { 'status-500': 1 };
  const job = billed('slow')[0].id;
  await waitingOf(user, card).toMatchObject({ reason: 'provider_error', job, action: expect.stringContaining('500') });
  fal.behaviour.rates = {};
  await waitingOf(user, card).toMatchObject({ reason: 'provider', job });
  fal.finishJobs();
  expect(await user.ended(card)).toMatchObject({ status: 'completed', waiting: null });
});

test("results that cannot be downloaded take up none of the provider's places", async () => {
  const [unlucky, other] = [await studio.workspace(), await studio.workspace()];
  fal.behaviour.rates = { 'download-404': 1 };
  const stuck = await approved(unlucky, image('gone 1'), image('gone 2'));
  await waitingOf(unlucky, stuck).toMatchObject({ reason: 'provider_error', action: expect.stringContaining('404') });

  const card = await approved(other, image('behind them'));
  await expect.poll(() => billed('behind them')).toHaveLength(1);
  fal.behaviour.rates = {};
  expect([(await unlucky.ended(stuck)).status, (await other.ended(card)).status]).toEqual(['completed', 'completed']);
});

test('a failing provider gets one probe and not every job, and what it never billed is refunded', async () => {
  const user = await studio.workspace();
  fal.behaviour.rates = { '500-before-accept': 1 };
  const first = await user.rest(await approved(user, image('into the outage')));
  expect(first).toMatchObject({ status: 'paused', spent: PRICE });
  expect(await thisMonth(user)).toMatchObject({ models: [{ credits: PRICE, dollars: 0 }] });

  await studio.db.run`update failing_providers set probe_at = now() + interval '1 hour'`;
  const sent = fal.injected.length;
  const later = await approved(user, image('later 1'), image('later 2'));
  await waitingOf(user, later).toMatchObject({
    reason: 'provider_error',
    action: expect.stringContaining('is failing'),
  });
  expect(fal.injected).toHaveLength(sent);

  fal.behaviour.rates = {};
  await studio.db.run`update failing_providers set probe_at = now()`;
  expect((await user.ended(later)).status).toBe('completed');
  expect(await studio.db.rows`select from failing_providers`).toEqual([]);
  expect(await user.reconcileCredits()).toEqual({ billed: 0, refunded: 1, unclear: 0 });
  expect(await user.getCredits()).toEqual({ available: 1000 - 2 * PRICE, held: 0, spent: 2 * PRICE });
  await user.cancelRun({ run: first.id });
});

test('a refunded request that turns up is charged again, even past the balance, and its run goes on', async () => {
  const user = await studio.workspace({ credits: PRICE });
  fal.behaviour.historyLagMs = HOUR;
  fal.failFor('turns up', 'drop-after-accept');
  const run = await user.rest(await approved(user, image('turns up')));
  await user.reconcileCredits();
  expect((await user.finish([image('with the refund')])).status).toBe('completed');

  fal.behaviour.historyLagMs = 0;
  expect(await user.ended(run)).toMatchObject({ status: 'completed', spent: PRICE });
  expect(await user.getCredits()).toEqual({ available: -PRICE, held: 0, spent: 2 * PRICE });
  expect(await thisMonth(user)).toMatchObject({ models: [{ credits: 2 * PRICE, dollars: 0.08 }], unconfirmed: [] });
  expect(await user.approve(await user.plan([image('in debt')]))).toMatchObject({ code: 'credits' });
  expect(await user.grantCredits({ credits: 1 })).toMatchObject({ available: 1 - PRICE });
  expect(await user.verify()).toEqual({ ok: true, problems: [] });
});

test("a failed job is settled by the provider's bill, by itself, once the key may read that", async () => {
  const user = await studio.workspace();
  fal.failFor('refused and billed', 'content-policy');
  fal.failFor('refused for free', 'unbilled-refusal');
  for (const prompt of ['refused and billed', 'refused for free']) await user.finish([image(prompt)]);
  expect(await user.reconcileCredits()).toEqual({ billed: 0, refunded: 0, unclear: 2 });

  fal.behaviour.admin = true;
  await studio.db.run`
    update purchases set sent_at = sent_at - interval '1 hour', checked_at = checked_at - interval '1 hour'
    where workspace_id = ${user.workspace}`;
  await expect
    .poll(() => thisMonth(user))
    .toMatchObject({ models: [{ credits: PRICE, dollars: 0.04 }], unconfirmed: [] });
});

test('an operator refunds an unconfirmed charge once, on the record, and cannot refund one that was billed', async () => {
  const user = await studio.workspace();
  fal.failFor('by hand', 'unbilled-refusal');
  const failed = await user.finish([image('delivered'), image('by hand')]);
  const charges = (await user.listLedger()).filter(({ kind }) => kind === 'charge');
  const refund = (confirmed) =>
    user.refundPurchase({
      purchase: charges.find((each) => each.confirmed === confirmed).purchase,
      reason: 'Not on the invoice',
    });

  await expect(refund(true)).rejects.toThrow('The provider billed it');
  expect([(await refund(false)).spent, (await refund(false)).spent]).toEqual([PRICE, PRICE]);
  const refunds = (await user.getRecord({ run: failed.id })).filter(({ data }) => data.money === 'refunded');
  expect(refunds).toMatchObject([{ data: { by: 'tester', note: 'Not on the invoice' } }]);
});
