import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { tinyFilm } from '../films/films.ts';
import { openMediaKit } from '../support/media.ts';
import { startPlatformDouble } from '../support/platform-double.ts';
import { openStudio } from '../support/studio.ts';

const kit = openMediaKit(inject('settings').programs);
let double;
let studio;
let clip;

beforeAll(async () => {
  double = await startPlatformDouble();
  [studio, clip] = await Promise.all([openStudio(double.env), kit.video('clip.mp4', { seconds: 1 })]);
});
afterAll(async () => {
  await studio.close();
  double.close();
  kit.close();
});

async function connected(traits = {}) {
  const greenlight = await studio.workspace();
  const remote = double.addAccount('youtube', traits);
  await greenlight.connectAccount(remote.credentials);
  return { greenlight, remote, on: { media: await greenlight.imported(clip), project: 'clip' } };
}

const reply = async (greenlight, run, option) =>
  greenlight.ended((await greenlight.answerQuestion({ run: run.id, questionId: run.question.id, option })).run);

test.each(['manual', 'guided', 'auto'])(
  'under the %s posture, a post needs approval and confirmation',
  async (posture) => {
    const { greenlight, remote, on } = await connected();
    const run = await greenlight.plan('post it to YouTube', { ...on, mode: 'run', posture });

    expect(run.plan.steps).toMatchObject([
      { risk: 'publishes', post: { account: remote.name, text: 'clip', visibility: 'private' } },
    ]);
    expect((await greenlight.approve(run, { confirm: false })).code).toBe('needs_confirmation');
    expect(remote.calls).not.toContain('open');
  },
);

test('a post is confirmed with its file in view, and goes out at its time', async () => {
  const { greenlight, remote, on } = await connected();
  await greenlight.finish('export it as an mp4', { ...on, posture: 'manual' });
  const at = new Date(Math.ceil(Date.now() / 1000 + 3600) * 1000);
  const run = await greenlight.finish([{ tool: 'publish.post', input: { review: true, at: at.toISOString() } }], on);
  expect(run.status).toBe('paused');
  expect(await kit.frameCount(run.outputs[0].path)).toBe(30);

  // Its time is brought near only now, however long the planning took.
  const due = new Date(Date.now() + 3000);
  const moved = await studio.db
    .rows`update posts set due_at = ${due} where run_id = ${run.id} and due_at = ${at} returning id`;
  expect(moved).toHaveLength(1);
  let sentAt;
  remote.failNext('open', () => (sentAt = Date.now()));
  const ended = await reply(greenlight, run, 1);
  expect(sentAt).toBeGreaterThanOrEqual(due.getTime());
  expect(ended.posts).toMatchObject([
    { state: 'posted', link: `https://www.youtube.com/watch?v=${remote.posts[0].id}` },
  ]);
  expect(ended.outputs[0].path).toContain(remote.posts[0].sha256);
});

test('a run that waits for its time says so, and a cancel stops the post', async () => {
  const { greenlight, remote, on } = await connected();
  const run = await greenlight.plan('post it to YouTube in 48 hours', on);
  await greenlight.approve(run);
  await expect.poll(async () => (await greenlight.getRun({ run: run.id })).waiting?.reason).toBe('time');

  expect((await greenlight.ended(await greenlight.cancelRun({ run: run.id }))).status).toBe('cancelled');
  expect(remote.calls).not.toContain('open');
});

test('a run that waits for a quota says why, and goes on when its watch is due', async () => {
  const { greenlight, remote, on } = await connected();
  remote.failNext('open', 'uploadsPerDay');
  const run = await greenlight.plan('post it to YouTube', on);
  await greenlight.approve(run);
  const watches = () => studio.db.rows`select key from watches where run_id = ${run.id}`;
  await expect.poll(watches).toHaveLength(1);
  expect((await greenlight.getRun({ run: run.id })).waiting.cause).toContain('YouTube quota');

  await studio.db.run`update posts set deferred_until = now() where run_id = ${run.id}`;
  await studio.db.run`update watches set check_at = now() where run_id = ${run.id}`;
  expect((await greenlight.ended(run)).posts).toMatchObject([{ state: 'posted' }]);
});

test('an edit made while the card waits is not posted under the old approval', async () => {
  const { greenlight, on } = await connected();
  const run = await greenlight.plan('post it to YouTube', on);
  await greenlight.finish('add the title "Draft"', on);
  expect((await greenlight.approve(run)).code).toBe('project_moved');
});

test('declining an edit drops the post that would have shown it', async () => {
  const { greenlight, remote, on } = await connected();
  const run = await greenlight.plan('mute it, post it to YouTube, then how long is the video?', on);
  const ended = await greenlight.carryOut(run, { skipSteps: [1] });
  expect(ended.plan.steps.map(({ status }) => status)).toEqual(['skipped', 'dropped', 'done']);
  expect(remote.posts).toEqual([]);
});

test('generated footage is declared, and a retry posts only what did not go out', async () => {
  const { greenlight, remote } = await connected({ rejections: [undefined, 'duplicate'] });
  const post = (text) => ({ tool: 'publish.post', input: { source: { step: 1 }, text } });
  const steps = [{ tool: 'generate.video', input: { prompt: 'A cat', seconds: 1 } }, post('One'), post('Two')];
  const failed = await greenlight.finish(steps);
  expect(failed.failure).toMatchObject({ step: 3, cause: 'content_policy' });

  const retried = await greenlight.carryOut(await greenlight.rest(await greenlight.retryRun({ run: failed.id })));
  expect(retried.status).toBe('completed');
  expect(remote.posts).toMatchObject(['One', 'Two'].map((title) => ({ title, containsSyntheticMedia: true })));
});

test('generated footage is still declared after it has been rendered into another file', async () => {
  const { greenlight, remote } = await connected();
  const made = await greenlight.finish([
    { tool: 'generate.video', input: { prompt: 'A cat', seconds: 1 } },
    { tool: 'timeline.add', input: { source: { step: 1 } } },
  ]);
  await greenlight.renderProject({ project: made.project });
  const [rendered] = await greenlight.listAssets();
  expect(rendered.origin).toBeNull();

  await greenlight.finish([{ tool: 'publish.post', input: { source: { asset: rendered.id }, text: 'Cat' } }]);
  expect(remote.posts).toMatchObject([{ containsSyntheticMedia: true }]);
});

test('an account belongs to its workspace, and disconnecting it stops a confirmed post', async () => {
  const { greenlight, remote, on } = await connected();
  expect(await (await studio.workspace()).listAccounts()).toEqual([]);
  const run = await greenlight.finish('post it to YouTube after I review it', on);
  await greenlight.disconnectAccount({ platform: 'youtube' });
  expect((await reply(greenlight, run, 1)).failure.reason).toContain('was disconnected');
  expect(remote.posts).toEqual([]);
});

test('each row of a recipe posts its own video, and only to the account that the card showed', async () => {
  const { greenlight, remote } = await connected();
  const steps = [
    { tool: 'timeline.text', input: { text: '{{dish}}', seconds: 0.2 } },
    { tool: 'publish.post', input: { text: '{{dish}}' } },
  ];
  await greenlight.addRecipe({ yaml: JSON.stringify({ name: 'menu', slots: { dish: {} }, steps }) });
  const card = async (dish) => greenlight.rest(await greenlight.startRun({ recipe: 'menu', rows: `dish\n${dish}` }));
  const [soup, cake] = [await card('Soup'), await card('Cake')];
  expect(soup.plan.confirmations.join()).toContain(remote.name);
  expect((await greenlight.carryOut(soup)).status).toBe('completed');

  const other = double.addAccount('youtube');
  await greenlight.disconnectAccount({ platform: 'youtube' });
  await greenlight.connectAccount(other.credentials);
  expect((await greenlight.carryOut(cake)).failure.reason).toContain('not on the approved card');
  expect([remote, other].map(({ posts }) => posts.map(({ title }) => title))).toEqual([['Soup'], []]);
});

test('a film in several shapes goes to TikTok in its vertical one, and to YouTube as its master', async () => {
  const { greenlight, remote: youtube } = await connected();
  const tiktok = double.addAccount('tiktok');
  await greenlight.connectAccount(tiktok.credentials);
  const film = tinyFilm({ shots: 1, seconds: 2, resolution: 360, deliver: { shapes: ['16:9', '9:16'] } });
  const posts = ['tiktok', 'youtube'].map((platform) => ({ tool: 'publish.post', input: { platform } }));
  const run = await greenlight.finish([...film, ...posts]);

  expect(run.plan.changes.slice(1).map((change) => change.includes('in 9:16'))).toEqual([true, false]);
  const [wide, tall] = await greenlight.renderRun({ run: run.id });
  expect(tall.path).toContain(tiktok.posts[0].sha256);
  expect(wide.path).toContain(youtube.posts[0].sha256);
});
