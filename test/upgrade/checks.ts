import { existsSync } from 'node:fs';
import { mean } from 'd3-array';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { isAlive } from '../../stack/liveness.ts';
import { packageFolder } from '../../stack/paths.ts';
import { openMediaKit } from '../support/media.ts';
import { useBuild } from './build.ts';

const OPEN_MS = 900_000;
/** The scenario's timers are set minutes ahead, to leave a busy machine time for the upgrade. */
const TIMER = { timeout: 240_000, interval: 250 };
const SHOT_FRAMES = 3 * 24;
const WORKSPACES = ['default', 'thrifty', 'night'];
const ENDED = ['edited', 'bought', 'failed', 'blocked', 'cancelled', 'denied'];

const promptOf = ({ input }) => input.prompt;
const idsOf = (list) => list.map(({ id }) => id);
const repeatsIn = (list) => list.filter((each, index) => list.indexOf(each) !== index);

/** One change that the changelog allows in what is shown: a running run now names the job that it waits for. */
function withJobWaits(shown) {
  if (Array.isArray(shown)) return shown.map(withJobWaits);
  if (shown?.status !== 'running' || shown.waiting !== null) return shown;
  return { ...shown, waiting: expect.toBeOneOf([null, expect.objectContaining({ reason: 'provider' })]) };
}

/** Another: the steps that an ended run never reached are no longer `pending`. */
function withEndedSteps(shown) {
  if (Array.isArray(shown)) return shown.map(withEndedSteps);
  if (!shown?.endedAt || !shown.plan) return shown;
  const steps = shown.plan.steps.map((step) => (step.status === 'pending' ? { ...step, status: 'not_run' } : step));
  return { ...shown, plan: { ...shown.plan, steps } };
}

/** Another: a shot's narration is shown as its lines. */
function withLines(shown) {
  if (!shown?.board) return shown;
  const shots = shown.board.shots.map(({ narration, ...shot }) =>
    narration === undefined ? shot : { ...shot, lines: narration ? [{ speaker: 'Narrator', text: narration }] : [] },
  );
  return { ...shown, board: { ...shown.board, shots } };
}

/**
 * The promises of an upgrade, as tests that run in order on one home. `open` resolves to a home that a release wrote
 * and today's build has not touched, with its doubles and what `writeHome` said of it.
 */
export function checkUpgrade(open) {
  let home;
  let doubles;
  let facts;
  let runs;
  let today;
  let kit;
  let earlier;
  let upgradedAt;
  let uploadedAt;

  beforeAll(async () => {
    ({ home, doubles, facts } = await open());
    runs = facts.runs;
    today = useBuild(packageFolder, home);
    kit = openMediaKit(doubles.programs);
    earlier = home.state();
    doubles.account.failNext('open', () => {
      uploadedAt = Date.now();
    });
    if (!isAlive(earlier.worker)) doubles.receiver.accept();
  }, OPEN_MS);

  afterAll(async () => {
    await today?.close();
    await Promise.all([home?.close(), doubles?.close()]);
    kit?.close();
  });

  async function expectCompleted({ id }, workspace = 'default') {
    const sdk = await today.sdk(workspace);
    const run = await sdk.waitForRun({ run: id, untilEnded: true, seconds: 100 });
    expect(run, JSON.stringify(run.failure ?? run.waiting)).toMatchObject({ status: 'completed', held: 0 });
    return run;
  }

  async function approve({ id }, { hash }) {
    return (await today.sdk()).decide({ run: id, decision: 'approve', planHash: hash, confirm: true });
  }

  async function answer({ id, question }, option) {
    const verdict = await (await today.sdk()).answerQuestion({ run: id, questionId: question.id, option });
    expect(verdict, verdict.reason).toMatchObject({ accepted: true });
  }

  function finishJobs(pattern) {
    const held = doubles.fal.jobs().filter((job) => pattern.test(promptOf(job)) && job.endsAt === Infinity);
    for (const job of held) job.endsAt = Date.now();
    return held.length;
  }

  async function expectAsShown() {
    for (const { workspace, call, input, grows, value } of facts.shown) {
      const now = today.portable(await (await today.sdk(workspace))[call](input));
      const what = `${call} ${JSON.stringify(input)} in ${workspace}`;
      expect
        .soft(grows ? now.slice(0, value.length) : now, what)
        .toMatchObject(withLines(withJobWaits(withEndedSteps(value))));
    }
  }

  test('a command that only reads lists the runs as they were, and leaves no released code running', async () => {
    const { value: listed } = facts.shown.find(({ call }) => call === 'listRuns');
    const shown = today.portable(await today.json('runs'));
    upgradedAt = Date.now();
    doubles.receiver.accept();
    expect(shown).toMatchObject(withJobWaits(withEndedSteps(listed)));
    expect([earlier.worker, earlier.api].map(isAlive)).toEqual([false, false]);
  });

  test('a job that was running at fal is collected, though no command has started any work', async () => {
    expect(finishJobs(/a lantern/)).toBe(1);
    const run = await today.json('wait', runs.followed.id, '--workspace', 'night');
    expect(run).toMatchObject({ status: 'completed', revisions: [1] });
  });

  test('everything reads back as the release showed it, and the books are sound', async () => {
    const night = await today.sdk('night');
    await expectAsShown();
    expect(today.portable(await night.listAccounts())).toMatchObject(facts.accounts);
    expect(today.portable(await night.listWebhooks())).toMatchObject(facts.webhooks);
    expect(await night.verify()).toEqual({ ok: true, problems: [] });
  });

  test('show, record and audit print the runs that had ended whole', async () => {
    const audit = (await today.cli('audit')).split('\n').map((line) => today.portable(JSON.parse(line)));
    const { value: audited } = facts.shown.find(({ call }) => call === 'listAudit');
    expect(audit.slice(0, audited.length)).toMatchObject(audited);

    for (const { id, plan, failure } of ENDED.map((name) => runs[name])) {
      const [card, record] = await Promise.all([today.cli('show', id), today.cli('record', id)]);
      for (const line of [...plan.blockers, failure?.reason ?? id]) expect(card).toContain(line);
      const { value: events } = facts.shown.find(({ call, input }) => call === 'getRecord' && input.run === id);
      expect(record.split('\n').length).toBeGreaterThanOrEqual(events.length);
      expect(card + record).not.toMatch(/undefined|\[object Object\]|NaN/);
    }
  });

  test('each key still has its role over HTTP, and a revoked one has none', async () => {
    const { http } = await today.json('up');
    const send = (key, path) => fetch(new URL(path, http.url), { headers: { authorization: `Bearer ${key}` } });
    for (const [role, key] of Object.entries(facts.keys)) {
      expect(await (await send(key, '/v1/me')).json()).toMatchObject({ workspace: 'default', role });
      expect((await send(key, '/v1/keys')).status).toBe(role === 'admin' ? 200 : 403);
    }
    expect((await send(facts.revokedKey, '/v1/me')).status).toBe(401);
  });

  test('an approval that was signalled just before the upgrade takes effect', async () => {
    await expectCompleted(runs.signalled, 'night');
  });

  test('the schedule fires again, and gives each row to one run', async () => {
    const night = await today.sdk('night');
    const made = async () =>
      (await night.getSchedule({ schedule: facts.schedule })).occurrences.filter(({ run }) => run);
    await expect.poll(async () => (await made()).some(({ at }) => at > upgradedAt), TIMER).toBe(true);
    await night.pauseSchedule({ schedule: facts.schedule, paused: true });

    const occurrences = today.portable(await made());
    for (const { run } of occurrences) await expectCompleted({ id: run }, 'night');
    expect(repeatsIn(occurrences.map(({ row }) => row))).toEqual([]);
    const first = await night.getRun({ run: occurrences[0].run });
    const { pins } = await night.getSchedule({ schedule: facts.schedule });
    expect(pins.models[0]).toBe(first.plan.steps[0].purchase.model);
    for (const { at, row, run } of facts.scheduled.occurrences.filter(({ run }) => run)) {
      expect(occurrences).toContainEqual(expect.objectContaining({ at, row, run }));
    }
  });

  test('runs that wait are still where they were, now that the new worker has been at work', expectAsShown);

  test('the jobs of the purchase, the batch and the film are still running at fal, and now end', () => {
    expect([/a bridge/, /loaf/, /blue boat|green hill/].map(finishJobs)).toEqual([1, 8, 2]);
  });

  test('a card is approved by the hash that the release gave it, through the SDK or a stock signal', async () => {
    expect(await approve(runs.atCard, runs.atCard.plan)).toMatchObject({ accepted: true });
    await today.signalApproval(runs.atCardForSignal);
    for (const run of [runs.atCard, runs.atCardForSignal]) {
      expect(await expectCompleted(run)).toMatchObject({
        plan: { hash: run.plan.hash },
        spent: run.plan.cost.expected,
      });
    }
  });

  test('a plan with blockers is still refused, and its Plan B runs', async () => {
    const { plan, alternatives } = runs.withBlockers;
    const reason = expect.stringContaining(plan.blockers[0]);
    expect(await approve(runs.withBlockers, plan)).toMatchObject({ accepted: false, code: 'not_runnable', reason });
    expect(await approve(runs.withBlockers, alternatives[0])).toMatchObject({ accepted: true });
    await expectCompleted(runs.withBlockers);
  });

  test('a planning question takes its answer', async () => {
    const sdk = await today.sdk();
    await answer(runs.asking, 2);
    await approve(runs.asking, (await sdk.waitForRun({ run: runs.asking.id })).plan);
    const { project } = await expectCompleted(runs.asking);
    expect((await sdk.getProject({ project })).items).toMatchObject([{ name: 'red.mp4' }]);
  });

  test('a queued turn is planned once the turn ahead of it ends', async () => {
    const sdk = await today.sdk();
    await approve(runs.ahead, runs.ahead.plan);
    const ahead = await expectCompleted(runs.ahead);
    const queued = () => sdk.getRun({ run: runs.queued.id });
    await expect.poll(async () => (await queued()).status).toBe('awaiting_approval');
    await approve(runs.queued, (await queued()).plan);
    expect((await expectCompleted(runs.queued)).revisions).toEqual([ahead.revisions[0] + 1]);
  });

  test('a run that was paused for credits goes on after a grant', async () => {
    await (await today.sdk('thrifty')).grantCredits({ credits: runs.short.plan.cost.high });
    await expectCompleted(runs.short, 'thrifty');
  });

  test('a purchase in doubt is bought again only once a person says so', async () => {
    expect(doubles.fal.jobs().map(promptOf)).not.toContain('a wall');
    await answer(runs.doubted, 1);
    expect((await expectCompleted(runs.doubted)).spent).toBe(2 * runs.doubted.plan.cost.expected);
  });

  test('a run in mid-purchase gets the job that it had paid for', async () => {
    expect(await expectCompleted(runs.buying)).toMatchObject({ spent: runs.buying.plan.cost.expected, revisions: [1] });
  });

  test('a batch finishes the rows that were in flight, and those that had not started', async () => {
    expect((await expectCompleted(runs.batch)).spent).toBe(runs.batch.plan.cost.expected);
    const rows = await (await today.sdk()).getRowResults({ run: runs.batch.id });
    expect(rows.map(({ status, path }) => [status, existsSync(path)])).toEqual(Array(12).fill(['completed', true]));
    expect(doubles.fal.bill().filter((job) => promptOf(job).startsWith('Sign: loaf'))).toHaveLength(12);
  });

  test('a film in mid-shoot and a film at its board review are finished at their price, and play', async () => {
    await answer(runs.atBoard, 1);
    for (const { id, plan } of [runs.shooting, runs.atBoard]) {
      expect((await expectCompleted({ id })).spent).toBe(plan.cost.expected);
      const sdk = await today.sdk();
      const { shots } = await sdk.getFilm({ run: id });
      const [{ path }] = await sdk.exportRun({ run: id, out: kit.pathOf(`${id}.mp4`) });
      const frames = await kit.frames(path);
      expect(frames).toHaveLength(shots.length * SHOT_FRAMES);
      // No shot is black: the double's test pattern has a mean level of about 70.
      for (const index of shots.keys()) expect(mean(frames[(index + 0.5) * SHOT_FRAMES].rgb)).toBeGreaterThan(40);
    }
  });

  test('the standing approval, the recipe and the plugin pack serve new runs', async () => {
    const sdk = await today.sdk();
    const sign = await sdk.startRun({ recipe: 'sign', version: 1, slots: { of: 'a bun' } });
    expect((await expectCompleted(sign)).rule).toBe(facts.rule);
    expect(doubles.fal.bill().map(promptOf)).toContain('First sign: a bun');

    const look = await sdk.startRun({ request: 'give it the midnight look', project: 'menu', mode: 'plan' });
    await approve(look, (await sdk.waitForRun({ run: look.id })).plan);
    expect((await expectCompleted(look)).revisions).toHaveLength(1);
  });

  test('deleting a project erases the media that only it used', async () => {
    const sdk = await today.sdk();
    const before = await sdk.listAssets({ limit: 1000 });
    const own = [facts.media.blue, runs.bought.outputs[0].asset];
    await sdk.deleteProject({ project: 'scrap' });

    const after = await sdk.listAssets({ limit: 1000 });
    expect(
      idsOf(before)
        .filter((id) => !idsOf(after).includes(id))
        .sort(),
    ).toEqual(own.sort());
    const { path } = before.find(({ id }) => id === facts.media.blue);
    await expect.poll(() => existsSync(path)).toBe(false);
    expect(after.filter((asset) => !existsSync(asset.path))).toEqual([]);
  });

  test(
    'the delivery that was being retried arrives, signed with the secret that the release sealed',
    TIMER,
    async () => {
      const { accepted } = doubles.receiver;
      await expect.poll(() => accepted.length, TIMER).toBeGreaterThan(0);
      const [{ headers, body }] = accepted;
      expect(headers['webhook-id']).toBe(facts.webhook.delivery);
      expect(new Webhook(facts.webhook.secret).verify(body, headers)).toMatchObject({ type: 'run.failed' });
    },
  );

  test('the post goes out once, at its set time, on the account that the release sealed', TIMER, async () => {
    const { posts } = doubles.account;
    await expect.poll(() => posts.length, TIMER).toBeGreaterThan(0);
    const [{ at }] = runs.post.posts;
    expect(today.portable((await expectCompleted(runs.post, 'night')).posts)).toMatchObject([{ state: 'posted', at }]);
    expect(posts).toMatchObject([{ title: 'Open late' }]);
    expect(uploadedAt).toBeGreaterThanOrEqual(Date.parse(at));
  });

  test("every run has ended, nothing was bought twice, and fal's bill is the ledger's charges", async () => {
    const charges = [];
    for (const workspace of WORKSPACES) {
      const sdk = await today.sdk(workspace);
      await expect.poll(async () => idsOf(await sdk.listRuns({ open: true }))).toEqual([]);
      const own = (await sdk.listLedger({ limit: 1000 })).filter(({ kind }) => kind === 'charge');
      const spent = own.reduce((sum, { credits }) => sum + credits, 0);
      expect(await sdk.getCredits()).toMatchObject({ held: 0, spent });
      charges.push(...own);
    }

    const bill = doubles.fal.bill();
    expect(repeatsIn(bill.map((job) => `${job.endpoint} ${promptOf(job)}`))).toEqual([]);
    expect(charges.flatMap(({ job }) => job ?? []).sort()).toEqual(idsOf(bill).sort());
    // The request that fal never answered is the one charge with no job.
    expect(charges.filter(({ job }) => !job)).toMatchObject([{ run: runs.doubted.id, confirmed: false }]);
    expect(await (await today.sdk()).verify()).toEqual({ ok: true, problems: [] });
  });
}
