import { createHash, randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { MockActivityEnvironment } from '@temporalio/testing';
import { DefaultLogger } from '@temporalio/worker';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { asAccount } from '../../activities/publishing/access.ts';
import { decidePostAction } from '../../activities/publishing/next-action.ts';
import { renderPosts } from '../../activities/publishing/prepare.ts';
import { deliverPost, PLATFORM_TIMEOUT_MS, pollAgainMs } from '../../activities/publishing/send.ts';
import { checkPost, finishOrphanedPosts, sendPost } from '../../activities/publishing/watch.ts';
import { platformFor } from '../../adapters/platforms/index.ts';
import { toTicks } from '../../domain/time.ts';
import { connectAccount } from '../../operations/publishing/accounts.ts';
import { waitingForPost } from '../../operations/publishing/post-view.ts';
import { parseEnv } from '../../stack/env.ts';
import { json, openDatabase } from '../../store/db.ts';
import { saveAsset } from '../../store/projects/assets.ts';
import { accountsOf } from '../../store/publishing/accounts.ts';
import { postsOf } from '../../store/publishing/posts.ts';
import { closeQuestion } from '../../store/runs/questions.ts';
import { endRun, finishSteps, getRun, requestCancel } from '../../store/runs/runs.ts';
import { openVault } from '../../store/vault.ts';
import { doomAt } from '../../worker/conformance/doom.ts';
import { approvedRun } from '../support/books.ts';
import { openMediaKit } from '../support/media.ts';
import { startPlatformDouble } from '../support/platform-double.ts';
import { createDatabase } from '../support/studio.ts';

const kit = openMediaKit(inject('settings').programs);
const FACTS = { kind: 'video', duration: toTicks(5), picture: { width: 720, height: 1280, fps: { num: 30, den: 1 } } };
const MIB = 2 ** 20;
let db;
let double;
let services;
let small;
let large;

async function stored(bytes) {
  const content = randomBytes(bytes);
  await writeFile(kit.pathOf('bytes'), content);
  const file = await kit.services.storage.put(kit.pathOf('bytes'), 'mp4');
  return { file, sha256: createHash('sha256').update(content).digest('hex') };
}

beforeAll(async () => {
  db = openDatabase(await createDatabase(), 20);
  double = await startPlatformDouble();
  services = { ...kit.services, db, env: parseEnv(double.env) };
  small = [await stored(900), await stored(1000), await stored(1100)];
  large = await stored(25 * MIB);
});
afterAll(async () => {
  double.close();
  kit.close();
  await db.close();
});

/** A confirmed run that has made some films, and has only its publish step left. */
async function confirmed(platform, files, { traits = {}, ...wishes } = {}) {
  const run = await approvedRun(db, {});
  const remote = double.addAccount(platform, traits);
  const account = await connectAccount.handle(remote.credentials, { ...services, ...run, actor: 'tester' });
  const { project } = await getRun(db, run.id);
  for (const [index, { file }] of files.entries()) {
    const asset = `${run.id} ${index}`;
    await saveAsset(db, run.workspace, { ...FACTS, id: asset, name: 'film.mp4', file });
    await finishSteps(db, run, [{ number: index + 1, status: 'done', result: { asset, projects: [project] } }]);
  }
  const order = {
    account,
    text: 'Hi',
    description: '',
    visibility: 'private',
    count: files.length,
    time: null,
    ...wishes,
  };
  const plan = { revision: 0, steps: [{ number: 9, effect: { kind: 'publish', order } }] };
  await db.run`update runs set plans = ${json([plan])} where id = ${run.id}`;
  return { run: run.id, workspace: run.workspace, account, remote };
}

/** What the workflow does for the step, short of waiting for a person or for a quota. */
const publish = (run, using = services) =>
  new MockActivityEnvironment({}, { logger: new DefaultLogger('ERROR') }).run(async () => {
    const reviewReason = await renderPosts(using, { run, step: 9 });
    for (;;) {
      const action = await decidePostAction(using, { run, step: 9, reviewReason });
      if (action.next !== 'send') return action.fault?.reason ?? action.next;
      const waiting = await deliverPost(using, action.post, new AbortController().signal, 1000);
      if (waiting?.post.deferredMs) return 'sleep';
    }
  });

async function answer(run, value) {
  const { id } = await db.one`select id from questions where run_id = ${run} and closed_at is null`;
  await closeQuestion(db, run, id, { text: value, value, by: 'tester' });
}

const hashesOf = (files) => files.map(({ sha256 }) => sha256);

/** A worker that dies just before or after a query or a commit. Every call to a platform lies between two of those. */
function doomed(boundary) {
  const { died, mortal } = doomAt(boundary);
  return { died, services: { ...services, db: mortal(db) } };
}

/** A sweep is hundreds of cases in one test, so the usual bound on a hang is too short for a busy machine. */
const SWEEP_MS = 600_000;

test.each([
  ['three TikTok posts', 'tiktok', 3],
  ['a TikTok post whose last reply is lost', 'tiktok', 1, 'lose'],
  ['a YouTube post whose last reply is lost', 'youtube', 1, 'lose'],
])(
  'a worker that dies at any boundary of %s posts each exactly once',
  async (_, platform, count, fault) => {
    const files = small.slice(0, count);
    async function dieAt(boundary) {
      const { run, remote } = await confirmed(platform, files, { traits: { processingLooks: 0 } });
      if (fault) remote.failNext('last', fault);
      const worker = doomed(boundary);
      const first = await Promise.race([worker.died, publish(run, worker.services).catch(() => 'died')]);
      // Its replacement and a second worker both take the step up.
      expect(await Promise.all([publish(run), publish(run)])).toEqual(['finish', 'finish']);
      expect(hashesOf(remote.posts)).toEqual(hashesOf(files));
      return first === 'died';
    }
    const deaths = [];
    while (deaths.at(-1) !== false)
      deaths.push(...(await Promise.all(Array.from({ length: 10 }, (_, index) => dieAt(deaths.length + index)))));
    expect(deaths.filter(Boolean).length).toBeGreaterThan(40 * count);
  },
  SWEEP_MS,
);

describe.each(['tiktok', 'youtube'])('%s', (platform) => {
  const faults = ['profile', 'open', 'last', 'look'].flatMap((kind) =>
    ['drop', 'lose', 503, 429].map((fault) => [kind, fault]),
  );
  test.each([...faults, ['last', 'lose', 'lose']])(
    'a fault at %s (%s) still makes one post',
    async (kind, ...queue) => {
      const { run, remote } = await confirmed(platform, [small[0]]);
      remote.failNext(kind, ...queue);
      expect(await publish(run)).toBe('finish');
      expect(remote.faults[kind].length).toBeLessThan(queue.length);
      expect(remote.posts).toHaveLength(1);
    },
  );

  test('a broken upload resumes where it stopped, and arrives whole', async () => {
    const { run, remote } = await confirmed(platform, [large]);
    remote.failNext('chunk', 'lose', 'half');
    expect(await publish(run)).toBe('finish');
    expect(hashesOf(remote.posts)).toEqual([large.sha256]);
    expect(remote.bytesSent).toBe((platform === 'tiktok' ? 25 : 25 + 7) * MIB);
  });

  test('an upload that expires before its last chunk is replaced unasked', async () => {
    const { run, remote } = await confirmed(platform, [large]);
    remote.failNext('chunk', undefined, 'expire');
    expect(await publish(run)).toBe('finish');
    expect(hashesOf(remote.posts)).toEqual([large.sha256]);
  });

  test('a cancel before the last chunk posts nothing', async () => {
    const { run, remote } = await confirmed(platform, [large]);
    remote.failNext('chunk', () => requestCancel(db, run, 'tester'));
    expect(await publish(run)).toBe('The run was stopped.');
    expect(remote.calls).not.toContain('last');
  });

  test('a post that went out as its run was cancelled still reaches the record', async () => {
    const { run, remote } = await confirmed(platform, small);
    remote.failNext('last', () => endRun(db, run, 'cancelled'));
    await publish(run);
    const states = async () => {
      await finishOrphanedPosts(services);
      return (await postsOf(db, run)).map(({ state }) => state);
    };
    await expect.poll(states).toEqual(['posted', 'ready', 'ready']);
    expect(remote.posts).toHaveLength(1);
  });

  test("a post that the platform rejects fails with the platform's reason, and says what did go out", async () => {
    const { run } = await confirmed(platform, small, { traits: { rejections: [undefined, 'spam_risk'] } });
    expect(await publish(run)).toMatch(/did not post it: spam_risk\. 1 of 3 did go out/);
  });

  test('many workers that find a token dead refresh it once', async () => {
    const { account, remote } = await confirmed(platform, []);
    remote.accessTokens.clear();
    const { profile } = await platformFor(platform, services.env);
    const ask = () => asAccount(services, account, profile);
    await Promise.all(Array.from({ length: 8 }, ask));
    expect(remote.refreshes).toBe(2);
    remote.accessTokens.clear();
    expect((await ask()).name).toBe(remote.name);
  });

  test('a sign-in that was revoked fails the post, and marks the account for planners', async () => {
    const { run, workspace, remote } = await confirmed(platform, [small[0]], { traits: { expiresIn: 1 } });
    remote.refreshToken = 'revoked';
    expect(await publish(run)).toContain(`greenlight account connect ${platform}`);
    expect((await accountsOf(db, workspace))[0].problem).toContain('invalid_grant');
  });
});

test.each([
  ['youtube', 'lose-and-expire', 'posted', 1],
  ['youtube', 'expire', 'ready', 1],
  ['tiktok', 'expire', 'ready', 1],
  ['tiktok', 'expire', 'skipped', 0],
])('an unknown outcome (%s, %s) waits for a person, who answers %s', async (platform, fault, choice, posts) => {
  const { run, remote } = await confirmed(platform, [small[0]]);
  remote.failNext('last', fault);
  expect([await publish(run), await publish(run)]).toEqual(['waitForUser', 'waitForUser']);
  expect(remote.calls.filter((kind) => kind === 'open')).toHaveLength(1);
  await answer(run, choice);
  expect(await publish(run)).toBe('finish');
  expect(remote.posts).toHaveLength(posts);
});

const HOUR = 3600_000;
const postOf = async (run) => (await postsOf(db, run))[0];
const letTimePass = (run, time) => db.run`
  update posts set since = since - ${time}::interval, due_at = due_at - ${time}::interval,
    deferred_since = deferred_since - ${time}::interval, deferred_until = deferred_until - ${time}::interval
  where run_id = ${run}`;

test.each([
  ['youtube', 'quotaExceeded', 'profile', 'ready'],
  ['youtube', 'dailyLimitExceeded', 'open', 'ready'],
  ['youtube', 'uploadsPerDay', 'open', 'ready'],
  ['youtube', 'uploadLimitExceeded', 'open', 'ready'],
  ['youtube', 'quotaExceeded', 'last', 'finishing'],
  ['tiktok', 'spam_risk_too_many_posts', 'open', 'ready'],
  ['tiktok', 'reached_active_user_cap', 'profile', 'ready'],
])(
  "%s's %s at %s waits with a reason, calls nothing meanwhile, and then posts once",
  async (platform, fault, kind, state) => {
    const { run, remote } = await confirmed(platform, [small[0]]);
    remote.failNext(kind, fault);
    expect(await publish(run)).toBe('sleep');
    const calls = remote.calls.length;
    expect(await publish(run)).toBe('sleep');
    expect([remote.calls.length, (await postOf(run)).state]).toEqual([calls, state]);
    expect(waitingForPost(run, await postsOf(db, run)).cause).toMatch(/(quota|daily limit).*tries again by itself at/);

    await letTimePass(run, '26 hours');
    expect(await publish(run)).toBe('finish');
    expect(remote.posts).toHaveLength(1);
  },
);

test("a used-up YouTube quota is never read as posted, and a video's fate is learnt after midnight Pacific Time", async () => {
  const { run, remote } = await confirmed('youtube', [small[0]], { traits: { rejections: ['copyright'] } });
  remote.failNext('look', undefined, 'quotaExceeded');
  expect(await publish(run)).toBe('sleep');
  const { id, state, deferredUntil, deferredMs } = await postOf(run);
  expect(state).toBe('processing');
  expect(deferredUntil.toLocaleTimeString('en-GB', { timeZone: 'America/Los_Angeles' })).toMatch(/^00:0[45]/);
  expect(deferredMs).toBeLessThan(25 * HOUR);
  expect(await checkPost(services, id)).toBeGreaterThan(deferredMs - 60_000);

  // The wait was longer than a platform is given to process a video, and does not count towards that.
  await letTimePass(run, `${deferredMs} ms`);
  await db.run`update posts set since = since - interval '7 hours' where id = ${id}`;
  expect(await publish(run)).toContain('did not post it: copyright');
});

test.each([
  ['accessNotConfigured', 'waitForUser'],
  ['userRateLimitExceeded', 'YouTube did not post it: copyright.'],
  ['queriesPerMinute', 'YouTube did not post it: copyright.'],
])("YouTube's %s is not read as posted either", async (fault, outcome) => {
  const { run, remote } = await confirmed('youtube', [small[0]], { traits: { rejections: ['copyright'] } });
  remote.failNext('look', undefined, fault);
  expect(await publish(run)).toBe(outcome);
});

test('a quota that never comes back fails the post after a week', async () => {
  const { run, remote } = await confirmed('youtube', [small[0]]);
  remote.failNext('open', 'uploadsPerDay', 'uploadsPerDay');
  await publish(run);
  await letTimePass(run, '8 days');
  expect(await publish(run)).toContain('quota. It has been so for 7 days.');
});

test('a post that a quota made miss its time asks before it goes', async () => {
  const time = { at: new Date(Date.now() - 60_000).toISOString(), zone: 'UTC' };
  const { run, remote } = await confirmed('youtube', [small[0]], { time });
  remote.failNext('open', 'uploadsPerDay');
  await publish(run);
  await letTimePass(run, '26 hours');
  expect(await sendPost(services, { post: (await postOf(run)).id, timesSlept: 1 })).toEqual({ state: 'done' });
  expect([await publish(run), remote.posts]).toEqual(['waitForUser', []]);
});

test('following a YouTube video to its deadline takes under 50 units of quota', () => {
  const [byDefault, order] = [{ env: parseEnv({}) }, { account: { platform: 'youtube' } }];
  let units = 1;
  for (let ageMs = 0; ageMs <= PLATFORM_TIMEOUT_MS; units++) ageMs += pollAgainMs(byDefault, { ageMs, order });
  expect(units).toBeLessThan(50);
});

test('an account is not connected under a made-up name while the quota is used up', async () => {
  const { workspace } = await approvedRun(db, {});
  const remote = double.addAccount('youtube');
  remote.failNext('profile', 'quotaExceeded');
  const connecting = connectAccount.handle(remote.credentials, { ...services, workspace, actor: 'tester' });
  await expect(connecting).rejects.toThrow('quota. Connect the account later');
});

test.each([true, false])(
  'a TikTok upload with no uploaded_bytes sends only the chunk in doubt again (Content-Range: %s)',
  async (tellsRange) => {
    const { run, remote } = await confirmed('tiktok', [large], { traits: { countsBytes: false, tellsRange } });
    remote.failNext('chunk', undefined, 'lose');
    remote.failNext('last', 'lose');
    expect(await publish(run)).toBe('finish');
    expect(hashesOf(remote.posts)).toEqual([large.sha256]);
    expect(remote.bytesSent).toBe((25 + 8 + 9) * MIB);
  },
);

test('a paid partnership is declared to TikTok', async () => {
  const { run, remote } = await confirmed('tiktok', [small[0]], { sponsored: true, visibility: 'friends' });
  await publish(run);
  expect(remote.posts).toMatchObject([{ brand_content_toggle: true, privacy_level: 'MUTUAL_FOLLOW_FRIENDS' }]);
});

test('a public TikTok post links to its 64-bit id, digit for digit', async () => {
  const { run, remote } = await confirmed('tiktok', [small[0]], { visibility: 'public' });
  await publish(run);
  expect((await postsOf(db, run))[0].link).toBe(`https://www.tiktok.com/@${remote.name}/video/7345678901234567891`);
});

test('YouTube is always told the visibility, and the upload scope alone is enough', async () => {
  const { run, remote } = await confirmed('youtube', [small[0]], { traits: { canRead: false } });
  expect(await publish(run)).toBe('finish');
  expect(remote.posts).toMatchObject([{ title: 'Hi', privacyStatus: 'private', containsSyntheticMedia: false }]);
});

test("the account's limits are asked for again before anything is sent", async () => {
  const { run, remote } = await confirmed('tiktok', [small[0]]);
  remote.mostSeconds = 3;
  expect(await publish(run)).toContain('at most 3 s');
  expect(remote.calls).not.toContain('open');
});

test.each([
  ['its time is long past', { time: { at: '2020-01-01T09:00', zone: 'UTC' } }],
  ['there are more files than the card showed', { count: 0 }],
])('a post asks again if %s', async (_, wishes) => {
  const { run, remote } = await confirmed('tiktok', [small[0]], wishes);
  expect(await publish(run)).toBe('waitForUser');
  await answer(run, 'skip');
  expect(await publish(run)).toBe('finish');
  expect(remote.calls).not.toContain('open');
});

test('a sealed secret opens only with its own key, and for its own owner', () => {
  const vault = openVault(services.env);
  const sealed = vault.seal('one', { token: 'abc' });
  expect(vault.open('one', sealed)).toEqual({ token: 'abc' });
  expect(() => vault.open('another', sealed)).toThrow('GREENLIGHT_SECRET_KEY');
  expect(() => openVault({ GREENLIGHT_SECRET_KEY: 'x'.repeat(32) }).open('one', sealed)).toThrow('not the key');
  expect(() => openVault({})).toThrow('Set GREENLIGHT_SECRET_KEY');
});
