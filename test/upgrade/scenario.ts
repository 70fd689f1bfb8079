import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { stop } from '../../stack/processes.ts';
import { openMediaKit } from '../support/media.ts';
import { stopSupervising } from '../support/stack.ts';
import { useBuild } from './build.ts';

// Only a released build's CLI and SDK are called here, and every input is spelled as that release took it.
// Nothing in the workspaces `default` and `thrifty` moves until the checks let it. All in `night` moves by itself.

export const SCHEDULE_SECONDS = 10;
/** Long enough for a busy machine to finish writing the home, and to upgrade it. */
const POST_AFTER_MS = 150_000;
const WAIT_MS = 300_000;

const image = (prompt) => ({ tool: 'generate.image', input: { prompt } });
const place = (step) => ({ tool: 'timeline.add', input: { source: { step } } });
const numbered = (word, count) => Array.from({ length: count }, (_, index) => `${word} ${index + 1}.`);
const recipe = (prompt) =>
  `{ name: sign, slots: { of: {} }, steps: [{ tool: generate.image, input: { prompt: "${prompt}" } }] }`;

function film(pictures, more) {
  const script = pictures.map((picture, index) => `Shot ${index + 1}: ${picture}`).join('\n');
  const input = { script, seconds: 3 * pictures.length, resolution: 72, narration: false, music: false, ...more };
  return { tool: 'film.produce', input };
}

async function until(what, look) {
  for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(200)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`The released build never got to this: ${what}.`);
}

function withShortcuts(sdk) {
  async function reach(status, { id }) {
    const run = await sdk.waitForRun({ run: id });
    assert.equal(run.status, status, JSON.stringify(run));
    return run;
  }
  function start(input, more = {}) {
    const given = Array.isArray(input) ? { request: 'Exact steps', steps: input } : input;
    return sdk.startRun({ mode: 'plan', ...given, ...more });
  }
  const card = async (input, more = {}) => reach('awaiting_approval', await start(input, more));
  async function approved(input, more = {}) {
    const { id, plan } = await card(input, more);
    const verdict = await sdk.decide({ run: id, decision: 'approve', planHash: plan.hash, confirm: true });
    assert.ok(verdict.accepted, verdict.reason);
    return verdict.run;
  }
  const completed = async (input, more = {}) => reach('completed', await approved(input, more));
  return { ...sdk, reach, start, card, approved, completed };
}

/** Approves a run whose one job stays running at fal. */
async function inMidPurchase(user, fal, prompt) {
  fal.failFor(prompt, 'never-ends');
  const run = await user.approved([image(prompt), place(1)]);
  await until(prompt, async () => (await user.listJobs({ run: run.id }))[0]?.state === 'submitted');
  return run;
}

async function writeLibrary(user, kit) {
  const clip = (colour) => kit.video(`${colour}.mp4`, { colour, size: '128x72', seconds: 1, sound: false });
  const paths = [await clip('red'), await clip('green'), await clip('blue')];
  paths.push(await kit.image('logo.png', { size: '32x32', colour: 'orange' }));
  const [red, green, blue, logo] = (await user.importFiles({ paths })).map(({ id }) => id);

  await user.grantCredits({ credits: 5000, key: 'invoice-7', note: 'Paid £50, café' });
  await user.changeSettings({ timeZone: 'Europe/Paris', monthlyCap: 9000, pluginPolicy: 'any' });
  await user.setBrand({ name: 'Crumb & Co', voice: 'Warm and brief', colours: ['#aa5500'], logo });
  await user.putDocument({ name: 'prices.md', text: '# Prices\n\nA rye loaf costs £4.' });
  const looks = { midnight: { description: 'Dark', brightness: -0.2, contrast: 1, saturation: 1, warmth: -0.5 } };
  await user.installPlugin({ pack: { format: 1, name: 'neon', version: '1.0.0', description: 'Night looks', looks } });
  for (const prompt of ['First sign: {{of}}', 'Sign: {{of}}']) await user.addRecipe({ yaml: recipe(prompt) });
  const { unavailable: _, ...usual } = (await user.listModels()).find(({ id }) => id === 'google/nano-banana-2.1');
  await user.putModel({ model: { ...usual, id: 'premium', price: { micros: 900_000, per: 'item' } } });
  const rule = await user.addRule({ skill: 'image', monthly: 500, confirm: true });

  const keys = {};
  for (const role of ['viewer', 'editor', 'approver', 'admin']) keys[role] = (await user.createKey({ role })).key;
  const revoked = await user.createKey({ role: 'admin' });
  await user.revokeKey({ keyId: revoked.id });
  return { media: { red, green, blue, logo }, rule: rule.id, keys, revokedKey: revoked.key };
}

async function writeEndedRuns(user, fal, { red, green, blue, logo }) {
  const edited = await user.completed({ request: 'make it vertical', project: 'menu', media: [red, green] });
  const titled = await user.completed({ request: "add the title 'Crème brûlée'", project: 'menu' });
  await user.giveFeedback({ run: titled.id, aspect: 'preference', text: 'Keep titles short' });
  const bought = await user.completed([image('a harbour'), place(1)], {
    project: 'scrap',
    media: [green, blue, logo],
    metadata: { order: 17 },
  });

  fal.failFor('a duel', 'content-policy');
  const failed = await user.reach('failed', await user.approved([image('a duel')]));
  const blocked = await user.reach('not_runnable', await user.start([image('a palace')], { budget: 0 }));
  const cancelled = await user.card([image('a stair')]);
  await user.cancelRun({ run: cancelled.id });
  await user.waitForRun({ run: cancelled.id, untilEnded: true });
  const denied = await user.card([image('a cellar')]);
  await user.decide({ run: denied.id, decision: 'deny', planHash: denied.plan.hash });
  return { edited, titled, bought, failed, blocked, cancelled, denied };
}

async function writeWaitingRuns(user, { red, green }) {
  const atCard = await user.card([image('a window'), place(1)]);
  const atCardForSignal = await user.card([image('a door')]);
  // Plan A is over the budget. Plan B, on the default model, is not.
  const withBlockers = await user.card({ request: 'make an image of "a moth" using model "premium"', budget: 10 });
  assert.equal(withBlockers.plan.blockers.length, 1, JSON.stringify(withBlockers.plan));
  const asking = await user.reach('asking', await user.start({ request: 'delete the clip', media: [red, green] }));

  const ahead = await user.card({ request: 'make it square', project: 'menu' });
  const queued = await user.start({ request: 'mute the first clip', project: 'menu', queue: true });
  await until('a queued turn', async () => (await user.getRun({ run: queued.id })).waiting?.reason === 'turn');

  const board = film(['A mill', 'A field'], { about: 'our flour', tier: 'stills', review: true });
  const atBoard = await user.reach('paused', await user.approved([board]));
  return { atCard, atCardForSignal, withBlockers, asking, ahead, queued, atBoard };
}

async function inDoubt(user, fal) {
  fal.failFor('a wall', 'drop-before-accept');
  const run = await user.reach('paused', await user.approved([image('a wall')]));
  assert.match(run.question.options[0].label, /^Buy it again/);
  return run;
}

/** The first shot is made, the second waits for its clip, and the third for its still. */
async function inMidFilm(user, fal) {
  fal.failFor('A blue boat. Camera', 'never-ends');
  fal.failFor('A green hill', 'never-ends');
  const run = await user.approved([
    film(['A red kite', 'A blue boat', 'A green hill'], { about: 'a day out', tier: 'video' }),
  ]);
  const held = () => fal.jobs().filter(({ fault, input }) => fault && /blue boat|green hill/.test(input.prompt));
  await until('two shots running at fal', () => held().length === 2);
  await until('a film in mid-shoot', async () => {
    const { shots } = await user.getFilm({ run: run.id });
    const jobs = await user.listJobs({ run: run.id, pieces: true });
    return shots[0].status === 'made' && jobs.every(({ state }) => state === 'settled' || state === 'submitted');
  });
  return run;
}

/** Two rows are done, eight are running at fal, and two have not started. */
async function inMidBatch(user, fal) {
  const rows = numbered('loaf', 12);
  for (const row of rows.slice(2, 10)) fal.failFor(row, 'never-ends');
  const run = await user.approved({ recipe: 'sign', rows: ['of', ...rows].join('\n') });
  await until('a batch in mid-run', async () => {
    const results = await user.getRowResults({ run: run.id });
    const jobs = await Promise.all(results.slice(0, 10).map((row) => (row.run ? user.listJobs({ run: row.run }) : [])));
    const states = jobs.flat().map(({ state }) => state);
    return states.join() === [...Array(2).fill('settled'), ...Array(8).fill('submitted')].join();
  });
  return run;
}

/** Two runs are approved against the credits for one. */
async function outOfCredits(user) {
  await user.setBrake({ paused: true });
  const rivals = [];
  for (const prompt of numbered('rival', 2))
    rivals.push(await user.reach('paused', await user.approved([image(prompt)])));
  await user.setBrake({ paused: false });
  return until('a run paused for credits', async () => {
    const runs = await Promise.all(rivals.map(({ id }) => user.getRun({ run: id })));
    return (
      runs.some(({ status }) => status === 'completed') && runs.find(({ waiting }) => waiting?.reason === 'credits')
    );
  });
}

async function writeNightWork(user, { fal, account, receiver }, kit) {
  const followed = await inMidPurchase(user, fal, 'a lantern');
  const signalled = await user.card([image('an owl')]);

  await user.connectAccount(account.credentials);
  const tall = await kit.video('tall.mp4', { seconds: 3, size: '360x640', colour: 'navy', sound: false });
  const [{ id: asset }] = await user.importFiles({ paths: [tall] });
  // A time of day, so that the plan and its hash hold no date.
  const at = new Date(Date.now() + POST_AFTER_MS).toISOString().slice(11, 19);
  const post = await user.approved([{ tool: 'publish.post', input: { source: { asset }, text: 'Open late', at } }]);
  await until('a post', async () => (await user.getRun({ run: post.id })).waiting?.reason === 'time');

  await user.addRecipe({ yaml: recipe('Special: {{of}}') });
  const rows = ['of', ...numbered('tart', 60)].join('\n');
  const terms = { every: `${SCHEDULE_SECONDS}s`, budget: 10, monthly: 600, confirm: true };
  const schedule = await user.createSchedule({ recipe: 'sign', rows, ...terms });
  await until('a scheduled run', async () => {
    const { occurrences } = await user.getSchedule({ schedule: schedule.id });
    return occurrences.some(({ status }) => status === 'completed');
  });

  const webhook = await user.createWebhook({ url: receiver.url, events: ['run.failed'], allowPrivate: true });
  await user.reach('not_runnable', await user.start([image('a comet')], { budget: 0 }));
  const delivery = await until('a delivery being retried', async () =>
    (await user.listDeliveries({ webhook: webhook.id })).find(({ attempts }) => attempts > 0),
  );
  return {
    runs: { followed, signalled, post },
    schedule: schedule.id,
    webhook: { id: webhook.id, secret: webhook.secret, delivery: delivery.id },
  };
}

/** What the build shows of a workspace: each call with its answer. A list that `grows` may gain entries at its end. */
async function survey(build, workspace) {
  const sdk = await build.sdk(workspace);
  const shown = [];
  async function read(call, input = {}, grows = false) {
    const value = await sdk[call](input);
    shown.push({ workspace, call, input, grows, value: build.portable(value) });
    return value;
  }

  const whole = ['getCredits', 'getSettings', 'getBrand', 'listDocuments', 'listPlugins', 'listRules', 'listKeys'];
  for (const call of [...whole, 'listMembers', 'listFeedback', 'getBrake']) await read(call);
  for (const call of ['listLedger', 'listAssets']) await read(call, { limit: 1000 });
  await read('listAudit', { limit: 1000 }, true);
  await read('searchKnowledge', { words: 'rye loaf' });
  await read('searchConversations', { words: 'vertical' });
  for (const { id } of await read('listConversations')) await read('getConversation', { conversation: id });
  for (const { name, version: latest } of await read('listRecipes')) {
    for (let version = 1; version <= latest; version++) await read('getRecipe', { recipe: name, version });
  }
  for (const { name: project } of await read('listProjects', { limit: 1000 })) {
    await read('getTimeline', { project });
    for (const { revision } of await read('getHistory', { project })) await read('getProject', { project, revision });
  }
  for (const { id: run, endedAt, plan } of await read('listRuns')) {
    const tools = plan?.steps.map(({ tool }) => tool) ?? [];
    await read('getRecord', { run }, !endedAt);
    await read('listJobs', { run, pieces: true });
    if (tools.includes('film.produce')) await read('getFilm', { run });
    if (tools.includes('recipe.run')) await read('getRowResults', { run });
  }
  return shown;
}

/**
 * Has a released build fill a home, and resolves to what the checks need to know of it. With `live` its stack is left
 * running, and otherwise it is stopped with `greenlight down`.
 */
export async function writeHome(checkout, home, doubles, { live }) {
  const { fal } = doubles;
  const build = useBuild(checkout, home);
  const kit = openMediaKit(doubles.programs);
  try {
    await build.cli('up');
    const user = withShortcuts(await build.sdk());
    const library = await writeLibrary(user, kit);
    const ended = await writeEndedRuns(user, fal, library.media);
    await user.putWorkspace({ workspace: 'thrifty', credits: ended.bought.spent });
    await user.putWorkspace({ workspace: 'night', credits: 1000 });
    const [thrifty, night] = [withShortcuts(await build.sdk('thrifty')), withShortcuts(await build.sdk('night'))];

    const [doubted, waiting, buying, shooting, batch, short] = await Promise.all([
      inDoubt(user, fal),
      writeWaitingRuns(user, library.media),
      inMidPurchase(user, fal, 'a bridge'),
      inMidFilm(user, fal),
      inMidBatch(user, fal),
      outOfCredits(thrifty),
    ]);
    const { runs: nightRuns, ...nightWork } = await writeNightWork(night, doubles, kit);
    const shown = [...(await survey(build, 'default')), ...(await survey(build, 'thrifty'))];

    // A live worker judges the signal at once. A stopped one leaves it in Temporal's history alone.
    if (!live) await stopSupervising(home.folder).then(() => stop(home.state().worker));
    await build.signalApproval(nightRuns.signalled);
    if (!live) assert.equal((await night.getRun({ run: nightRuns.signalled.id })).status, 'awaiting_approval');

    const named = { ...ended, ...waiting, doubted, buying, shooting, batch };
    const views = async (sdk, runs) =>
      Promise.all(Object.entries(runs).map(async ([name, { id }]) => [name, await sdk.getRun({ run: id })]));
    const runs = Object.fromEntries([
      ...(await views(user, named)),
      ...(await views(thrifty, { short })),
      ...(await views(night, nightRuns)),
    ]);
    assert.equal(runs.post.posts[0].state, 'ready', 'The post went out before the home was written.');
    const facts = build.portable({
      ...library,
      ...nightWork,
      runs,
      shown,
      accounts: await night.listAccounts(),
      webhooks: await night.listWebhooks(),
      scheduled: await night.getSchedule({ schedule: nightWork.schedule }),
    });

    await build.close();
    if (!live) await build.cli('down');
    return facts;
  } finally {
    kit.close();
    await build.close();
  }
}
