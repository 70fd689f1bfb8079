import { execa } from 'execa';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { builtFile } from '../../stack/paths.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { openMediaKit } from '../support/media.ts';
import { startOpenAiDouble } from '../support/openai-double.ts';
import { openHome } from '../support/stack.ts';
import { mute, remove } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

let fal;
let openai;
let studio;
let files;
const { programs } = inject('settings');
const kit = openMediaKit(programs);

beforeAll(async () => {
  [fal, openai] = await Promise.all([
    startFalDouble(programs),
    startOpenAiDouble(() => ({ json: { cannot: [{ words: 'it', reason: 'Only listening' }] } })),
  ]);
  studio = await openStudio({ ...fal.env, ...openai.env });
  files = await Promise.all(
    ['red', 'green', 'blue'].map((colour) => kit.video(`${colour}.mp4`, { colour, seconds: 1 })),
  );
});
afterAll(async () => {
  await studio.close();
  await Promise.all([fal.close(), openai.close()]);
  kit.close();
});

async function withReel() {
  const user = await studio.workspace();
  const media = await user.imported(...files);
  const { id: conversation } = await user.startConversation({ project: 'reel' });
  const turn = { conversation, model: 'offline' };
  const first = await user.finish('mute the first clip', { ...turn, media });
  return {
    ...user,
    conversation,
    first,
    ask: (request, more) => user.plan(request, { ...turn, ...more }),
    does: (request) => user.finish(request, turn),
    queue: (request) => user.startRun({ ...turn, request, queue: true }),
    names: async (project = 'reel') => (await user.getProject({ project })).items.map(({ name }) => name),
    /** What the model is told when it is asked this. */
    async told(request, more = { conversation }) {
      await user.plan(request, more);
      return JSON.parse(/^Workspace:\n(.*)/.exec(openai.requests.at(-1).messages[1].content)[1]);
    },
  };
}

/** Approves a plan whose first step is a job that lasts until `fal.finishJobs()`, and steers it meanwhile. */
async function steered(user, request, text) {
  const prompt = /of (.*?) and/.exec(request)[1];
  fal.failFor(prompt, 'never-ends');
  const card = await user.ask(request);
  await user.approve(card);
  await expect.poll(() => fal.jobs().some(({ input }) => input.prompt === prompt)).toBe(true);
  expect((await user.steerRun({ run: card.id, text })).accepted).toBe(true);
  fal.finishJobs();
  return { run: await user.rest(card), billed: () => fal.bill().filter(({ input }) => input.prompt === prompt).length };
}

test('steering keeps what was bought, and puts what now differs on a new card', async () => {
  const user = await withReel();
  const { run, billed } = await steered(
    user,
    'make an image of a pier and put it at the end, then delete the first clip',
    'delete the second clip instead',
  );

  expect(run).toMatchObject({
    status: 'awaiting_approval',
    plan: { cost: { high: 0 }, steps: [{ tool: 'timeline.add' }, { tool: 'timeline.delete' }] },
  });
  expect(await user.names()).toHaveLength(3);
  expect((await user.carryOut(run)).status).toBe('completed');
  expect([await user.names(), billed()]).toEqual([['red.mp4', 'blue.mp4', 'Image: a pier'], 1]);
});

test('steering that changes nothing needs no new approval, and steering that is not understood loses nothing', async () => {
  const user = await withReel();
  expect((await steered(user, 'make an image of a gull and put it at the end', 'thanks')).run.status).toBe('completed');

  const { run } = await steered(user, 'make an image of a crab and put it at the end', 'frobnicate the wibble');
  expect(run.plan).toMatchObject({
    flags: [expect.stringContaining('was not applied')],
    steps: [{ tool: 'timeline.add' }],
  });
  expect((await user.carryOut(run)).status).toBe('completed');
});

test('steering past a limit leaves the rest of the plan on a card', async () => {
  const user = await withReel();
  await user.changeSettings({ mostCreditsPerPlan: 10 });
  const { run } = await steered(
    user,
    'make an image of a reef and put it at the end',
    'also generate a video of waves',
  );
  expect(run.plan).toMatchObject({
    flags: [expect.stringContaining('over the limit')],
    steps: [{ tool: 'timeline.add' }],
  });
  expect((await user.carryOut(run)).status).toBe('completed');
});

test('a card that steering made never runs without its own approval', async () => {
  const user = await withReel();
  const { run } = await steered(user, 'make an image of a kite and put it at the end', 'also delete the first clip');
  await user.steerRun({ run: run.id, text: 'thanks' });
  expect((await user.rest(run)).status).toBe('awaiting_approval');
  expect(await user.names()).toHaveLength(3);
});

test('queued requests run in order, each on the revision that the one before left, across a restart', async () => {
  const user = await withReel();
  const first = await user.ask('delete the last clip');
  const [second, third] = [await user.queue('delete the last clip'), await user.queue("add the title 'End'")];
  await expect
    .poll(async () => (await user.getRun({ run: third.id })).waiting)
    .toMatchObject({ reason: 'turn', action: expect.stringContaining(first.id) });
  await studio.stopWorker();
  await studio.startWorker();

  await user.carryOut(first);
  const card = await user.rest(second);
  expect([card.plan.changes, (await user.getRun({ run: third.id })).status]).toEqual([
    [expect.stringContaining('green')],
    'planning',
  ]);
  await user.carryOut(card);
  await user.carryOut(await user.rest(third));
  expect(await user.names()).toEqual(['red.mp4', 'End']);
});

test('a follow-up reaches the model with the earlier turns, its own model and thinking level, and feedback', async () => {
  const user = await withReel();
  const edited = await user.editProject({ project: 'reel', steps: [remove(1)] });
  expect(edited.reworked).toBe(user.first.id);
  expect((await user.editProject({ project: 'reel', steps: [mute(1)] })).reworked).toBeNull();
  const { id: feedback } = await user.giveFeedback({
    run: edited.reworked,
    aspect: 'audio',
    text: 'keep the room tone',
  });

  const told = await user.told('do it like last time', {
    conversation: user.conversation,
    model: 'gpt-6-luna',
    thinking: 'high',
  });
  expect(openai.requests.at(-1)).toMatchObject({ model: 'gpt-6-luna', reasoning_effort: 'high' });
  expect(told.conversation.recentTurns).toMatchObject([
    { request: 'mute the first clip', steps: [{ tool: 'timeline.mute' }] },
  ]);
  expect(told.feedback).toEqual([{ about: 'mute the first clip', aspect: 'audio', text: 'keep the room tone' }]);

  await user.deleteFeedback({ feedback });
  await user.compactConversation({ conversation: user.conversation });
  expect(await user.told('shorter')).toMatchObject({ feedback: [], conversation: { recentTurns: [] } });
  expect(openai.requests.at(-1).reasoning_effort).toBeUndefined();
});

test('a model summarises compacted turns once, on the record; code keeps the decisions, and a reset drops the summary', async () => {
  const user = await withReel();
  const { conversation } = user;
  await user.ask('from now on never use red');
  await user.compactConversation({ conversation });
  const summary = 'A three-clip reel, with its first clip muted.';
  openai.queue.push({ json: { summary: 'It made asset_0123456789abcdef0123.' } }, { json: { summary } });

  const decisions = ['Turn 2, said: from now on never use red'];
  expect((await user.told('shorter')).conversation).toEqual({ summary, earlierDecisions: decisions, recentTurns: [] });
  expect(JSON.stringify(openai.requests.at(-2).messages)).toMatch(/mute the first clip.*No turn names asset_0123/);
  expect((await user.told('longer')).conversation).toMatchObject({ summary, recentTurns: [{ request: 'shorter' }] });
  const { tokens } = await user.getReport();
  expect(tokens.find(({ role }) => role === 'summariser')).toMatchObject({ calls: 2, outputTokens: 28 });
  expect((await user.getConversation({ conversation })).summary).toBe(summary);

  await user.resetConversation({ conversation, turn: 1 });
  openai.queue.push({ refusal: 'No.' });
  expect((await user.told('again')).conversation).toEqual({ earlierDecisions: [], recentTurns: [] });
});

test('"the character from the other conversation" reaches the model with its look, and no other workspace\'s', async () => {
  const [user, stranger] = [await withReel(), await withReel()];
  const { id: run, project } = await user.ask('make an image of Pip the fox character');
  await studio.db.run`
    insert into films (id, workspace_id, chain, step, asked_in, brief, head, director, finished_at)
    select id, workspace_id, id, 1, project_id, '{"tier": "draft"}', '{"title": "Pip", "characters": [{"name": "Pip", "look": "a fox in a blue scarf"}]}', 'model', now()
    from runs where id = ${run}`;
  await studio.db.run`insert into film_shots (film_id, number, shot) values (${run}, 1, '{"seconds": 4}')`;

  const request = 'use the character from the other conversation';
  expect(await user.told(request, { project: `not ${project}` })).toMatchObject({
    characters: [{ name: 'Pip', look: 'a fox in a blue scarf' }],
    relatedTurns: [{ request: 'make an image of Pip the fox character' }],
  });
  expect(await stranger.told(request, {})).toMatchObject({ characters: [], relatedTurns: [] });
  expect(await user.searchConversations({ words: 'foxes' })).toMatchObject([{ run, number: 2 }]);
});

test('offline, "do it like last time" plans the last request on this project', async () => {
  const user = await withReel();
  await user.does('delete the last clip');
  await user.does('do it like last time');
  expect(await user.names()).toEqual(['red.mp4']);
});

test('fork and reset lose no revision, asset or spend', async () => {
  const user = await withReel();
  const { conversation } = user;
  const atFirst = await user.getProject({ project: 'reel' });
  const bought = await user.does('make an image of a dune and put it at the end');
  const kept = async () => [
    await user.listAssets(),
    await user.listLedger(),
    (await user.getProject({ project: 'reel', revision: 3 })).hash,
  ];
  const before = await kept();

  const fork = await user.forkConversation({ conversation, turn: 1 });
  expect([fork.turns.length, (await user.getProject({ project: fork.project })).hash]).toEqual([1, atFirst.hash]);
  await user.finish('delete the last clip', { conversation: fork.id, model: 'offline' });
  expect(await user.names()).toHaveLength(4);

  const reset = await user.resetConversation({ conversation, turn: 1 });
  expect(reset.turns).toMatchObject([{ setAside: false }, { setAside: true, spent: bought.spent }]);
  expect(await user.getProject({ project: 'reel' })).toMatchObject({ hash: atFirst.hash, revision: 4 });
  expect(await kept()).toEqual(before);
  expect((await user.told('what now?')).conversation.recentTurns).toHaveLength(1);
});

test('a card that waits in a conversation does not hold up the queue of its fork', async () => {
  const user = await withReel();
  await user.ask('delete the last clip');
  const fork = await user.forkConversation({ conversation: user.conversation });
  expect(fork.turns).toMatchObject([{ setAside: false }, { setAside: true }]);
  const queued = await user.ask('mute everything', { conversation: fork.id, queue: true });
  expect(queued.status).toBe('awaiting_approval');
});

test('a hand-off gives a new conversation the goal, the decisions and what is left', async () => {
  const user = await withReel();
  const asking = await user.ask('delete the clip');
  await user.answerQuestion({ run: asking.id, questionId: asking.question.id, option: 3 });
  await user.rest(asking);

  const next = await user.handOffConversation({ conversation: user.conversation });
  const handoff = {
    goal: 'mute the first clip',
    decisions: [expect.stringContaining('blue.mp4')],
    left: [expect.stringContaining('Delete')],
  };
  expect((await user.told('carry on', { conversation: next.id })).conversation).toMatchObject({
    handoff,
    recentTurns: [],
  });
});

test('chat takes a request through its question and its card to its end', async () => {
  const home = await openHome();
  try {
    const input = ['delete the clip', '2', '/approve', 'mute everything', '/deny', '/turns', '/reset 9', '/quit'].join(
      '\n',
    );
    const args = [builtFile('cli.js'), 'chat', '--project', 'reel', ...files.flatMap((path) => ['--media', path])];
    const { stdout } = await execa(process.execPath, args, { env: home.env, input });
    expect(stdout).toMatch(/Which one.*Delete "green.mp4".*Completed.*Denied.*1 +run_\w+ +completed.*no turn 9/s);
    expect((await home.json(['project', 'show', 'reel'])).items.map(({ name }) => name)).toEqual([
      'red.mp4',
      'blue.mp4',
    ]);
  } finally {
    await home.close();
  }
});
