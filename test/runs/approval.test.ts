import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { runView } from '../../operations/schemas.ts';
import { openMediaKit } from '../support/media.ts';
import { image, mute, place, remove } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

let studio;
let files;
const kit = openMediaKit(inject('settings').programs);

beforeAll(async () => {
  studio = await openStudio();
  files = await Promise.all(
    ['red', 'green', 'blue'].map((colour, index) => kit.video(`${colour}.mp4`, { colour, seconds: index + 1 })),
  );
});
afterAll(async () => {
  await studio.close();
  kit.close();
});

/** A workspace with the project "reel": red, green and blue clips of 1, 2 and 3 seconds. */
async function withReel(options) {
  const user = await studio.workspace(options);
  const media = await user.imported(...files);
  return {
    ...user,
    ask: (request, more) => user.plan(request, { project: 'reel', media, ...more }),
    reel: () => user.getProject({ project: 'reel' }),
    names: async () => (await user.getProject({ project: 'reel' })).items.map(({ name }) => name),
    signal: (run, name, ...args) => studio.temporal.workflow.getHandle(run.id).signal(name, ...args),
    events: async (run, type) =>
      (await user.getRecord({ run: run.id })).filter((event) => event.type === type).map(({ data }) => data),
  };
}

test('planning changes neither the project nor the credits', async () => {
  const user = await withReel();
  const run = await user.ask([remove(-1), image('a harbour'), place(2)]);

  expect(runView.parse(run)).toMatchObject({ status: 'awaiting_approval', waiting: { reason: 'person' }, spent: 0 });
  expect(run.plan.cost.high).toBeGreaterThan(0);
  expect(await user.reel()).toMatchObject({ revision: 1, seconds: 6 });
  expect(await user.getCredits()).toEqual({ available: 1000, held: 0, spent: 0 });
  expect(await user.listAssets()).toHaveLength(3);
});

test('a run does what its card said, and one undo reverses all its batches', async () => {
  const user = await withReel();
  const card = await user.ask([remove(1), image('a harbour'), place(2), mute(1)]);
  const before = await user.reel();

  const run = await user.carryOut(card);
  expect(run).toMatchObject({ status: 'completed', spent: card.plan.cost.expected, held: 0, revisions: [2, 3] });
  expect((await user.reel()).seconds).toBe(card.plan.seconds.after);

  expect(await user.undoRun({ run: run.id })).toMatchObject({ hash: before.hash, revision: 4 });
  expect((await user.listAssets())[0].origin).toMatchObject({
    run: run.id,
    prompt: 'a harbour',
    draft: true,
    credits: run.spent,
  });
  expect((await user.getCredits()).spent).toBe(run.spent);
  await expect(user.undoRun({ run: run.id })).rejects.toThrow(/already undone/);
  expect((await user.getHistory({ project: 'reel' })).map(({ undoes }) => undoes)).toEqual([
    null,
    null,
    null,
    null,
    run.id,
  ]);
});

test('an undo is refused, with the way to restore, once someone else has saved', async () => {
  const user = await withReel();
  const run = await user.carryOut(await user.ask([remove(1)]));
  await user.editProject({ project: 'reel', steps: [mute(1)] });

  await expect(user.undoRun({ run: run.id })).rejects.toThrow(/greenlight project restore reel 1`/);
  await user.restoreRevision({ project: 'reel', revision: 1 });
  expect(await user.names()).toEqual(['red.mp4', 'green.mp4', 'blue.mp4']);
});

test("a person's save on an old revision is refused with the newer one", async () => {
  const user = await withReel();
  await user.ask([mute(1)]);
  await user.editProject({ project: 'reel', steps: [remove(1)], base: 1 });
  await expect(user.editProject({ project: 'reel', steps: [remove(1)], base: 1 })).rejects.toThrow(
    /at revision 2, not 1/,
  );
  expect(await user.names()).toEqual(['green.mp4', 'blue.mp4']);
});

test('wrong, unconfirmed and malformed signals are recorded and change nothing', async () => {
  const user = await withReel();
  await user.changeSettings({ confirmFromCredits: 1 });
  const run = await user.ask([image('a harbour'), remove(1)]);
  const good = { decision: 'approve', planHash: run.plan.hash, confirm: true };

  const bad = [
    [{ ...good, planHash: 'f'.repeat(64) }, 'wrong_plan'],
    [{ ...good, confirm: undefined }, 'needs_confirmation'],
    [{ ...good, confirm: 'false' }, 'malformed'],
    [{ ...good, skip_steps: [2] }, 'malformed'],
    [{ ...good, skipSteps: [9] }, 'malformed'],
    [{ ...good, decision: 'revise' }, 'malformed'],
    [{ 'nul\0\ud800': 1, id: 7 }, 'malformed'],
    ['approve', 'malformed'],
    [null, 'malformed'],
    [undefined, 'malformed'],
  ];
  for (const [payload] of bad) await user.signal(run, 'approval', payload);
  await user.signal(run, 'answer', { questionId: 'none', option: 1 });
  await studio.temporal.workflowService.signalWorkflowExecution({
    namespace: studio.settings.temporal.namespace,
    workflowExecution: { workflowId: run.id },
    signalName: 'approval',
    input: { payloads: [{ metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from('{not json') }] },
  });

  await expect
    .poll(async () => (await user.events(run, 'verdict')).map(({ code }) => code))
    .toEqual([...bad.map(([, code]) => code), 'wrong_question', 'malformed']);
  expect(await user.getRun({ run: run.id })).toMatchObject({
    status: 'awaiting_approval',
    spent: 0,
    plan: { hash: run.plan.hash },
  });
  expect((await user.carryOut(run)).status).toBe('completed');
});

test('a repeated signal keeps its first verdict, and an approval sent twice runs once', async () => {
  const user = await withReel();
  const run = await user.ask([image('a harbour'), place(1)]);
  const approval = { decision: 'approve', planHash: run.plan.hash, by: 'ops' };

  await user.signal(run, 'approval', { ...approval, planHash: 'wrong', id: 'first' });
  await user.signal(run, 'approval', { ...approval, id: 'first' });
  await expect.poll(() => user.events(run, 'signal_repeated')).toHaveLength(1);
  expect((await user.getRun({ run: run.id })).status).toBe('awaiting_approval');

  await Promise.all([user.signal(run, 'approval', approval), user.signal(run, 'approval', approval)]);
  expect(await user.ended(run)).toMatchObject({ status: 'completed', spent: run.plan.cost.high, revisions: [2] });
  expect(await user.events(run, 'approved')).toMatchObject([{ by: 'ops' }]);
  expect(await user.approve(run)).toMatchObject({ accepted: false, code: 'not_waiting' });
});

test('a plan whose items were changed goes back for approval, and overwrites nothing', async () => {
  const user = await withReel();
  const card = await user.ask([remove(-1)]);
  const edited = await user.editProject({ project: 'reel', steps: [mute(-1)] });

  expect(await user.approve(card)).toMatchObject({ accepted: false, code: 'project_moved' });
  const again = await user.rest(card);
  expect(again.status).toBe('awaiting_approval');
  expect(again.plan.hash).not.toBe(card.plan.hash);
  expect((await user.reel()).hash).toBe(edited.hash);

  await user.carryOut(again);
  expect(await user.names()).toEqual(['red.mp4', 'green.mp4']);
});

test('a plan goes ahead on a project that moved elsewhere, and keeps the newer work', async () => {
  const user = await withReel();
  const card = await user.ask([mute(1)]);
  await user.editProject({ project: 'reel', steps: [remove(-1)] });

  expect((await user.carryOut(card)).status).toBe('completed');
  expect(await user.names()).toEqual(['red.mp4', 'green.mp4']);
});

test('"the last clip" stays the clip that was last when the card was made', async () => {
  const user = await withReel();
  const card = await user.ask([remove(-1)]);
  await user.editProject({ project: 'reel', steps: [remove(-1)] });

  expect((await user.approve(card)).code).toBe('project_moved');
  expect((await user.rest(card)).status).toBe('not_runnable');
  expect(await user.names()).toEqual(['red.mp4', 'green.mp4']);
});

test('an unclear reference asks one question, and the answer binds it', async () => {
  const user = await withReel();
  const asking = await user.ask('delete the clip');
  expect(asking.status).toBe('asking');
  expect(asking.question.options.map(({ label }) => label)).toEqual(
    [1, 2, 3].map((place) => expect.stringContaining(`video ${place}`)),
  );
  expect(await studio.temporal.workflow.getHandle(asking.id).query('state')).toMatchObject({
    status: 'asking',
    questionId: asking.question.id,
  });

  const about = { run: asking.id, questionId: asking.question.id };
  expect((await user.answerQuestion({ ...about, option: 4 })).accepted).toBe(false);
  expect((await user.answerQuestion({ ...about, option: 2 })).accepted).toBe(true);
  const card = await user.rest(asking);
  expect((await user.answerQuestion({ ...about, option: 1 })).accepted).toBe(false);
  await user.carryOut(card);
  expect(await user.names()).toEqual(['red.mp4', 'blue.mp4']);
});

test.each([
  ['delete the clip', 'the second clip'],
  ['add a marker', 'at the end'],
])('an answer to "%s" that cannot be read brings the question back, and ends nothing', async (request, good) => {
  const user = await withReel();
  let run = await user.ask(request);
  const { text, options } = run.question;
  const say = async (words) => {
    await user.answerQuestion({ run: run.id, questionId: run.question.id, text: words });
    run = await user.rest(run);
  };
  for (const words of ['wibble', 'wobble']) {
    await say(words);
    expect(run.question).toMatchObject({ text: expect.stringContaining(`${text} The answer "${words}"`), options });
  }
  await say(good);
  expect((await user.carryOut(run)).status).toBe('completed');
});

test('denying a step drops the steps that need it, and buys nothing for them', async () => {
  const user = await withReel();
  const run = await user.carryOut(await user.ask([image('a harbour'), place(1), remove(1)]), { skipSteps: [1] });

  expect(run).toMatchObject({ status: 'completed', spent: 0 });
  expect(run.plan.steps.map(({ status }) => status)).toEqual(['skipped', 'dropped', 'done']);
  expect(await user.names()).toEqual(['green.mp4', 'blue.mp4']);
});

test('a denied or expired run does nothing', async () => {
  const user = await withReel();
  const denied = await user.ask([remove(1)]);
  expect((await user.approve(denied, { decision: 'deny' })).run.status).toBe('denied');

  await user.changeSettings({ expireAfterSeconds: 1 });
  expect((await user.ended(await user.ask([remove(1)]))).status).toBe('expired');
  expect((await user.ended(await user.ask('delete the clip'))).question).toBeNull();
  expect((await user.reel()).revision).toBe(1);
});

test('a question about the project is answered without approval', async () => {
  const user = await withReel();
  const run = await user.ask('how long is the timeline?', { mode: 'run', posture: 'manual' });
  expect(run).toMatchObject({ status: 'completed', answers: [expect.stringContaining('6 s')] });
});

test('a plan over its budget is not runnable, and says both figures', async () => {
  const user = await withReel();
  const run = await user.ask([image('a harbour')], { budget: 0 });
  expect(run).toMatchObject({
    status: 'not_runnable',
    plan: { blockers: [expect.stringMatching(/may spend \d+ credits?, over .* 0 credits/)] },
  });
});

test('the same key gives the same run, however many ask at once', async () => {
  const user = await withReel();
  const runs = await Promise.all([1, 2, 3, 4].map(() => user.ask([remove(1)], { key: 'order-17' })));
  expect(new Set(runs.map(({ id }) => id)).size).toBe(1);
  expect(await user.names()).toEqual(['red.mp4', 'green.mp4', 'blue.mp4']);
  await expect(user.ask('mute everything', { key: 'order-17' })).rejects.toThrow(/another request/);
});

test('nothing crosses workspaces', async () => {
  const [owner, stranger] = [await withReel(), await studio.workspace()];
  const run = await owner.ask([remove(1)]);
  const [asset] = await owner.listAssets();

  await expect(stranger.getRun({ run: run.id })).rejects.toThrow(/no run/);
  await expect(stranger.approve(run)).rejects.toThrow(/no run/);
  await expect(stranger.getProject({ project: 'reel' })).rejects.toThrow(/no project/);
  await expect(stranger.startRun({ request: 'mute it', media: [asset.id] })).rejects.toThrow(/no asset/);
  expect((await stranger.plan([{ tool: 'timeline.add', input: { source: { asset: asset.id } } }])).status).toBe(
    'not_runnable',
  );
});

test('the record holds the hash before and after each batch, and the books verify', async () => {
  const user = await withReel();
  const run = await user.carryOut(await user.ask([remove(1), mute(1)]));
  const history = await user.getHistory({ project: 'reel' });

  expect(await user.events(run, 'edited')).toMatchObject([
    { steps: [1, 2], before: history[1].hash, after: history[2].hash },
  ]);
  expect(await user.verify()).toEqual({ ok: true, problems: [] });
});

test('notes that cannot be followed leave the card as it stood, and do not spoil later notes', async () => {
  const user = await studio.workspace();
  const card = await user.plan('make an image of a door', { budget: 3 });
  const revise = async (notes) =>
    user.rest((await user.decide({ run: card.id, decision: 'revise', planHash: card.plan.hash, notes })).run);

  for (const [notes, why] of [
    ['give it more pizzazz', /not applied.*pizzazz/],
    ['also make an image of a gate', /not applied.*4 credits/],
  ]) {
    expect(await revise(notes)).toMatchObject({
      status: 'awaiting_approval',
      plan: { hash: card.plan.hash, blockers: [], flags: [expect.stringMatching(why)] },
    });
  }
  const revised = await revise('also set the frame rate to 24 fps');
  expect(revised.plan).toMatchObject({ flags: [], steps: [{ tool: 'generate.image' }, {}] });
  expect(await user.carryOut(revised)).toMatchObject({ status: 'completed', spent: 2 });
});

test('three draft pictures of one thing are three different pictures', async () => {
  const user = await studio.workspace();
  const { outputs } = await user.finish('make 3 images of a door');
  expect(new Set(outputs.map(({ path }) => path)).size).toBe(3);
});

test("steering that is not understood leaves a brief's gates on the card once", async () => {
  const user = await studio.workspace();
  const card = await user.plan('# Outcome\nMake an image of a door\n# Ask me before\n- generating anything');
  await user.steerRun({ run: card.id, text: 'give it more pizzazz' });

  const { plan } = await user.rest(card);
  expect(plan).toMatchObject({ confirmations: card.plan.confirmations, flags: [expect.stringMatching(/steering/)] });
});
