import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as rest } from 'node:timers/promises';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { openTemporal } from '../../adapters/temporal/client.ts';
import { connect } from '../../client/sdk.ts';
import { WORKFLOW_VERSION } from '../../domain/runs/run.ts';
import { ensureStack, findPrograms } from '../../stack/index.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { openMediaKit, toneDuring } from '../support/media.ts';
import { startOpenAiDouble } from '../support/openai-double.ts';
import { startPlatformDouble } from '../support/platform-double.ts';
import { forgetUserSettings, openHome } from '../support/stack.ts';
import { image, place } from '../support/steps.ts';

// Plays each scene that has no history yet, and stores the longest history of each type of workflow that it started.
forgetUserSettings();
const FOLDER = new URL(`../histories/${WORKFLOW_VERSION}/`, import.meta.url);
mkdirSync(FOLDER, { recursive: true });

const programs = await findPrograms();
const [fal, platforms, kit] = [await startFalDouble(programs), await startPlatformDouble(), openMediaKit(programs)];
const model = await startOpenAiDouble();
const home = await openHome({
  ...fal.env,
  ...model.env,
  GREENLIGHT_CRITIC_MODEL: 'off',
  ...platforms.env,
  GREENLIGHT_SEND_SECONDS: '5',
  GREENLIGHT_SEARCH_SECONDS: '2',
});
const settings = await ensureStack(home.env);
const user = await connect({ settings, actor: 'tester' });
const temporal = openTemporal(settings);
await user.grantCredits({ credits: 10_000 });

const atRest = ({ id }) => user.waitForRun({ run: id });
const ended = ({ id }) => user.waitForRun({ run: id, untilEnded: true });
const plan = async (input) => atRest(await user.startRun({ mode: 'plan', model: 'offline', ...input }));
const steps = (...calls) => plan({ request: 'Exact steps', steps: calls });
const approve = async (card) =>
  atRest((await user.decide({ run: card.id, decision: 'approve', planHash: card.plan.hash, confirm: true })).run);
const answer = async (run, option) =>
  atRest((await user.answerQuestion({ run: run.id, questionId: run.question.id, option })).run);
const imported = async (...paths) => (await user.importFiles({ paths })).map(({ id }) => id);
const film = (input) =>
  steps({ tool: 'film.produce', input: { about: 'a bakery', seconds: 6, shots: 2, resolution: 180, ...input } });

async function underWay(prompt, card) {
  fal.failFor(prompt, 'never-ends');
  await user.decide({ run: card.id, decision: 'approve', planHash: card.plan.hash });
  while (!fal.jobs().some(({ input }) => input.prompt === prompt)) await rest(50);
  return card;
}

const SCENES = {
  async purchases() {
    fal.failFor('a gate', 'runner-error');
    await approve(
      await steps(image('a door'), image('a gate'), place(1), place(2), { tool: 'export.render', input: {} }),
    );
  },
  async question() {
    const talk = await kit.video('talk.mp4', {
      seconds: 4,
      sound: toneDuring([
        [0, 1],
        [3, 4],
      ]),
    });
    const media = await imported(talk, await kit.video('red.mp4', { colour: 'red' }));
    const card = await answer(await plan({ request: 'delete the clip, then cut the silences', media }), 2);
    await user.decide({ run: card.id, decision: 'approve', planHash: 'wrong' });
    await user.exportRun({ run: (await approve(card)).id, out: join(home.folder, 'out.mp4') });
  },
  async spread() {
    const part = (name, seconds, colour) => kit.video(name, { seconds, size: '64x36', fps: 5, colour });
    const media = await imported(await part('long.mp4', 125, undefined), await part('end.mp4', 2, 'red'));
    await approve(await plan({ request: 'export as mp4', project: 'spread', media }));
    await user.renderProject({ project: 'spread', format: 'webm' });
    while (!(await user.previewProject({ project: 'spread', track: 'sound' })).final) await rest(500);
  },
  async crowded() {
    // Each render asks for every core, so some parts find none free.
    const render = async (seconds) => {
      const media = await imported(await kit.video(`${seconds}.mp4`, { seconds, size: '640x360' }));
      await user.putProject({ project: `crowded-${seconds}`, media });
      return () => user.renderProject({ project: `crowded-${seconds}` });
    };
    await Promise.all((await Promise.all([121, 122, 123].map(render))).map((start) => start()));
  },
  async lookup() {
    const media = await imported(await kit.video('shots.mp4', { seconds: 185, size: '32x18', fps: 1, sound: false }));
    const mute = { tool: 'timeline.mute', input: {}, words: 'mute it', why: 'It was asked for.' };
    model.queue.push({ calls: [['list_shots', {}]] }, { json: { steps: [mute] } });
    await plan({ request: 'mute it', project: 'lookup', media, model: undefined });
  },
  parked: () => steps(image('a window')),
  async paused() {
    await user.setBrake({ paused: true });
    fal.failFor('a wall', 'drop-before-accept');
    const run = await approve(await steps(image('a wall')));
    await user.setBrake({ paused: false });
    await answer(await atRest(run), 1);
  },
  async failed() {
    fal.failFor('a roof', 'content-policy');
    await approve(await steps(image('a roof')));
  },
  async cancelled() {
    await ended(await user.cancelRun({ run: (await underWay('a stair', await steps(image('a stair')))).id }));
  },
  async slept() {
    const run = await underWay('a tower', await steps(image('a tower')));
    await rest(4000);
    fal.finishJobs();
    await ended(run);
  },
  async steered() {
    const run = await underWay('a porch', await plan({ request: 'make an image of a porch and put it at the end' }));
    await user.steerRun({ run: run.id, text: 'also make it vertical' });
    fal.finishJobs();
    await approve(await atRest(run));
  },
  async queued() {
    const first = await plan({ request: 'make it vertical', project: 'queue' });
    const second = await user.startRun({ request: 'make it square', project: 'queue', queue: true, model: 'offline' });
    await rest(1000);
    await approve(first);
    await approve(await atRest(second));
  },
  'draft-film': async () => approve(await film({ tier: 'draft' })),
  'reviewed-film': async () => answer(await approve(await film({ tier: 'video', review: true })), 1),
  async 'steered-film'() {
    const input = {
      about: 'a farm',
      tier: 'stills',
      seconds: 2,
      shots: 2,
      resolution: 72,
      narration: false,
      music: false,
    };
    const shots = (when) =>
      ['A lane', 'A barn'].map((place) => ({ prompt: `${place} ${when}`, seconds: 1, style: when }));
    model.queue.push(
      {
        json: { steps: [{ tool: 'film.produce', input, words: 'a farm film', why: 'It was asked for.' }] },
      },
      { json: { title: 'Farm', style: 'Film stock', shots: shots('by day') } },
      { json: { shots: shots('by night') } },
    );
    const [card, sent] = [await plan({ request: 'a farm film', model: undefined }), fal.jobs().length];
    // No shot is begun while the style reference is being made.
    fal.behaviour.jobMs = 600_000;
    await user.decide({ run: card.id, decision: 'approve', planHash: card.plan.hash });
    while (fal.jobs().length === sent) await rest(50);
    await user.steerRun({ run: card.id, text: 'make it night-time' });
    const asking = await atRest(card);
    fal.behaviour.jobMs = 0;
    fal.finishJobs();
    await answer(asking, 1);
  },
  async batch() {
    await user.addRecipe({
      yaml: '{ name: sign, slots: { of: {} }, steps: [{ tool: generate.image, input: { prompt: "{{of}}" } }] }',
    });
    await approve(await plan({ recipe: 'sign', rows: 'of\nbread\ncake' }));
  },
  async abandoned() {
    await user.addRecipe({
      yaml: '{ name: menu, slots: { of: {} }, steps: [{ tool: generate.image, input: { prompt: "{{of}}" } }] }',
    });
    const batch = () => plan({ recipe: 'menu', rows: 'of\nsoup' });
    const [first, second] = [await batch(), await batch()];
    await underWay('soup', first);
    await user.decide({ run: second.id, decision: 'approve', planHash: second.plan.hash });
    await rest(2000);
    await ended(await user.cancelRun({ run: first.id }));
    const finishing = setInterval(() => fal.finishJobs(), 200);
    await ended(second).finally(() => clearInterval(finishing));
  },
  async schedule() {
    await user.addRecipe({ yaml: '{ name: nightly, steps: [{ tool: generate.image, input: { prompt: a moon } }] }' });
    const { id } = await user.createSchedule({ recipe: 'nightly', every: '1s', count: 1, budget: 10, monthly: 10 });
    while ((await user.getSchedule({ schedule: id })).occurrences[0]?.status !== 'completed') await rest(200);
  },
  async post() {
    await user.connectAccount(platforms.addAccount('tiktok').credentials);
    const media = await imported(await kit.video('tall.mp4', { seconds: 4, size: '360x640' }));
    await approve(await plan({ request: "post it to TikTok saying 'Hello'", media }));
  },
  async voice() {
    writeFileSync(kit.pathOf('said.vtt'), 'WEBVTT\n\n00:00.000 --> 00:01.000\nApprove it.\n');
    const [{ id: audio }] = await user.importFiles({ paths: [await kit.audio('said.wav'), kit.pathOf('said.vtt')] });
    await user.speakRequest({ audio });
  },
  async transcript() {
    writeFileSync(kit.pathOf('read.vtt'), 'WEBVTT\n\n00:00.000 --> 00:01.500\nFresh bread today.\n');
    const [{ id }] = await user.importFiles({ paths: [await kit.video('read.mp4'), kit.pathOf('read.vtt')] });
    await plan({ request: 'make it square', project: 'read', media: [id] });
    await user.correctTranscript({ project: 'read', says: 'bread', text: 'rolls' });
  },
  reconcile: () => user.reconcileCredits(),
  async checks() {
    await Promise.all([
      user.checkProvider({ provider: 'fal' }),
      user.checkPlanner(),
      user.getReport({ compare: true }),
    ]);
    await user.listVoices({ provider: 'fal' }).catch(() => {});
    await user.writeTemplate({ name: 'card', description: 'A card' }).catch(() => {});
  },
  async webhook() {
    const receiver = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
    await once(receiver, 'listening');
    await user.createWebhook({ url: `http://127.0.0.1:${receiver.address().port}`, allowPrivate: true });
    await Promise.all([once(receiver, 'request'), plan({ request: 'make it square' })]);
    receiver.close().closeAllConnections();
  },
};

/** A history says nothing of the machine that it was made on. */
const anonymous = (key, value) =>
  key === 'identity' ? 'worker' : key === 'stackTrace' ? '' : key === 'name' && /@/.test(value) ? 'sticky' : value;

const seen = new Set();
const stored = readdirSync(FOLDER);
for (const [scene, play] of Object.entries(SCENES)) {
  if (stored.some((name) => name.endsWith(`.${scene}.json`))) continue;
  await play();
  await rest(1500);
  const longest = new Map();
  for await (const { type, workflowId, runId } of temporal.workflow.list()) {
    if (seen.has(runId)) continue;
    seen.add(runId);
    const history = JSON.parse(historyToJSON(await temporal.workflow.getHandle(workflowId, runId).fetchHistory()));
    const kind = `${type}.${history.events[0].workflowExecutionStartedEventAttributes.parentWorkflowExecution ? 'child.' : ''}`;
    if (history.events.length > (longest.get(kind)?.history.events.length ?? 0))
      longest.set(kind, { workflowId, history });
  }
  for (const [kind, kept] of longest)
    writeFileSync(new URL(`${kind}${scene}.json`, FOLDER), `${JSON.stringify(kept, anonymous)}\n`);
  console.log(`Recorded ${scene}.`);
}

await Promise.all([user.close(), temporal.connection.close()]);
await Promise.all([home.close(), fal.close(), model.close(), platforms.close()]);
kit.close();
