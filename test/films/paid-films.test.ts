import { afterAll, beforeAll, beforeEach, expect, inject, test } from 'vitest';
import { startFalDouble } from '../support/fal-double.ts';
import { openMediaKit } from '../support/media.ts';
import { openStudio } from '../support/studio.ts';
import { answer, expectSoundBooks, shotList, statusesOf, tinyFilm } from './films.ts';

const { programs } = inject('settings');
const kit = openMediaKit(programs);
let fal;
let studio;
let billedBefore;
beforeAll(async () => {
  fal = await startFalDouble(programs);
  studio = await openStudio({ ...fal.env, GREENLIGHT_PROVIDER_LIMIT: '3' });
});
beforeEach(() => {
  fal.behaviour.jobMs = 0;
  billedBefore = fal.bill().length;
});
afterAll(async () => {
  await studio.close();
  await fal.close();
  kit.close();
});

const billed = (endpoint = '') =>
  fal
    .bill()
    .slice(billedBefore)
    .filter((job) => job.endpoint.includes(endpoint));
const film = (tier, pictures, more) =>
  tinyFilm({ tier, script: shotList(...pictures), seconds: 3 * pictures.length, ...more });

test('a black take and a frozen one are caught and retaken, and the good ones are kept', async () => {
  const greenlight = await studio.workspace();
  fal.failFor('A red kite. Camera', 'black');
  fal.failFor('A blue boat. Camera', 'frozen');
  const run = await greenlight.finish(film('video', ['A red kite', 'A blue boat']));
  expect(run.status).toBe('completed');

  const { shots } = await greenlight.getFilm({ run: run.id });
  const clips = shots.map(({ takes }) => takes.filter(({ part }) => part === 'clip'));
  expect(clips).toMatchObject([
    [{ kept: false, problems: expect.arrayContaining(['The picture is black.']) }, { kept: true }],
    [{ kept: false, problems: ['The picture is frozen.'] }, { kept: true }],
  ]);
  expect(billed('image-to-video').map(({ input }) => input.duration)).toEqual(['3', '3', '3', '3']);
  // Both keyframes are drawn from the one style reference.
  expect(billed('/edit').map(({ input }) => input.image_urls.length)).toEqual([1, 1]);
  await expectSoundBooks(greenlight, run);
});

test('a shot refused on content policy pauses alone, and is made once it is reworded', async () => {
  const greenlight = await studio.workspace();
  fal.failFor('A sword fight', 'content-policy');
  const run = await greenlight.finish(film('stills', ['A castle', 'A sword fight', 'A feast']));
  expect(run.question.text).toMatch(/Could not make shot 2/);
  await expect.poll(() => statusesOf(greenlight, run)).toEqual(['made', 'asking', 'made']);

  const { path } = await greenlight.exportContactSheet({ run: run.id, out: kit.pathOf('sheet.png') });
  const sheet = await kit.frameAt(path, 0);
  const isBlank = (x) => [0.2, 0.5, 0.7].every((y) => sheet.at(x, y).every((value) => Math.abs(value - 54) < 8));
  expect([1 / 6, 3 / 6, 5 / 6].map(isBlank)).toEqual([false, true, false]);

  await answer(greenlight, run, { text: 'Two knights bow to each other' });
  const ended = await greenlight.ended(run);
  expect(ended.status).toBe('completed');
  expect(billed().at(-1).input.prompt).toMatch(/^Two knights bow/);
  await expectSoundBooks(greenlight, ended);
});

test('with no credits to spare a bad take is not retaken: the other shots are made, and it can be dropped', async () => {
  const greenlight = await studio.workspace();
  const card = await greenlight.plan(film('stills', ['An owl', 'A hare'], { retakes: 0 }));
  // The style reference costs 4 credits, and each still that draws on it 5.
  const rounds = Math.floor((card.plan.cost.high - 4) / 5) - 2;
  fal.failFor('An owl', ...Array(rounds + 1).fill('black'));
  let run = await greenlight.carryOut(card);
  for (let round = 0; round < rounds; round++) {
    await answer(greenlight, run, { text: 'retry' });
    run = await greenlight.rest(run);
  }
  expect(run.question.options.map(({ label }) => label)).toEqual(['Drop the shot']);

  await answer(greenlight, run, { option: 1 });
  run = await greenlight.ended(run);
  expect(run).toMatchObject({ status: 'completed', spent: 4 + 5 * (rounds + 2) });
  expect(await statusesOf(greenlight, run)).toEqual(['dropped', 'made']);
  expect(await greenlight.getProject({ project: run.projects[0] })).toMatchObject({ seconds: 3 });
});

test('a film moves up the tiers on the same board, and buys only what it lacks', async () => {
  const greenlight = await studio.workspace();
  const draft = await greenlight.finish(
    tinyFilm({ tier: 'draft', seconds: 6, shots: 2, narration: true, music: true }),
  );
  expect(billed()).toEqual([]);

  const stills = await greenlight.finish('move the film up a tier');
  expect(stills).toMatchObject({ status: 'completed', spent: stills.plan.cost.expected });
  billedBefore = fal.bill().length;
  const video = await greenlight.finish('upgrade the film to video');
  expect(video.status).toBe('completed');
  expect([billed().length, billed('image-to-video').length]).toEqual([2, 2]);

  const boards = await Promise.all([draft, video].map(async ({ id }) => (await greenlight.getFilm({ run: id })).board));
  expect(boards[1]).toEqual(boards[0]);
});

test.each([1, 2])(
  'the card of a %i-shot film names each model that is billed, and a new version no other',
  async (shots) => {
    const greenlight = await studio.workspace();
    const namedOn = ({ plan }) => plan.changes[0].split(', on ')[1].split(', ').sort();
    async function make(request) {
      const sent = fal.jobs().length;
      const run = await greenlight.finish(request);
      return [
        namedOn(run),
        [
          ...new Set(
            fal
              .jobs()
              .slice(sent)
              .map(({ endpoint }) => endpoint),
          ),
        ].sort(),
      ];
    }

    const [named, used] = await make(tinyFilm({ tier: 'stills', seconds: 2, shots }));
    expect(named).toEqual(expect.arrayContaining(used));
    await greenlight.finish(tinyFilm({ tier: 'draft', seconds: 2, shots }));
    for (const request of ['move the film up a tier', 'remake shot 1']) {
      const [named, used] = await make(request);
      expect(named).toEqual(used);
    }
  },
);

test('a higher tier keeps the edits of its project, even those that a remake carried over', async () => {
  const greenlight = await studio.workspace();
  const card = async () => (await greenlight.plan('move the film up a tier')).plan.changes[0];
  const { projects } = await greenlight.finish(tinyFilm({ tier: 'draft', seconds: 3, shots: 3 }));
  expect(await card()).not.toMatch(/edits/);

  const steps = [
    { tool: 'timeline.delete', input: { target: { by: 'ids', ids: ['shot-2'] } } },
    { tool: 'timeline.text', input: { text: 'Hello' } },
  ];
  await greenlight.editProject({ project: projects[0], steps });
  await greenlight.finish('remake shot 1');
  expect(await card()).toMatch(/its project's edits/);

  const run = await greenlight.finish('move the film up a tier');
  const { shots } = await greenlight.getFilm({ run: run.id });
  const items = (await greenlight.getTimeline({ project: run.projects[0] })).tracks.flatMap((t) => t.items);
  expect(items.flatMap(({ source }) => source?.asset ?? [])).toEqual([shots[0].asset, shots[2].asset]);
  expect(items.map(({ name }) => name)).toContain('Hello');
  // The style reference and two stills: nothing is bought for the shot that was taken out.
  expect(billed()).toHaveLength(3);
});

test('a film that runs out of credits pauses, and a top-up resumes it', async () => {
  const greenlight = await studio.workspace({ credits: 40 });
  let run = await greenlight.finish(film('stills', ['A mill', 'A weir'], { review: true }));
  await greenlight.putModel({ model: { id: 'draft/image', price: { micros: 320_000, per: 'item' } } });
  await greenlight.finish([{ tool: 'generate.image', input: { prompt: 'A poster', model: 'draft/image' } }]);

  await answer(greenlight, run, { option: 1 });
  run = await greenlight.rest(run);
  expect(run.waiting.reason).toMatch(/credits/);
  await greenlight.grantCredits({ credits: 100 });
  expect(await greenlight.ended(run)).toMatchObject({ status: 'completed', spent: 14 });
});

test('a cancel reaches every child and settles every hold, and a retry prices and buys only what is left', async () => {
  const greenlight = await studio.workspace();
  fal.behaviour.jobMs = 600_000;
  const card = await greenlight.plan(film('video', ['A pier', 'A gull', 'A tide']));
  const sent = fal.jobs().length;
  await greenlight.approve(card);
  await expect.poll(() => fal.jobs().length).toBe(sent + 1);
  fal.finishJobs();
  await expect.poll(() => fal.jobs().length).toBe(sent + 4);

  await greenlight.cancelRun({ run: card.id });
  const run = await greenlight.ended(card);
  expect(run.status).toBe('cancelled');
  for (const child of ['film-1', 'film-1-shot-1', 'film-1-shot-2', 'film-1-shot-3']) {
    expect((await studio.temporal.workflow.getHandle(`${run.id}-${child}`).describe()).status.name).toBe('CANCELLED');
  }
  await expectSoundBooks(greenlight, run);

  fal.behaviour.jobMs = 0;
  fal.finishJobs();
  const retry = await greenlight.rest(await greenlight.retryRun({ run: run.id }));
  const retried = await greenlight.carryOut(retry);
  expect(retried.status).toBe('completed');
  // The style reference, three keyframes that were in flight at the cancel, and three clips.
  expect(billed().map(({ endpoint }) => endpoint.split('/').at(-1))).toEqual([
    'nano-banana-2.1',
    ...Array(3).fill('edit'),
    ...Array(3).fill('image-to-video'),
  ]);
  // The high end has room to retake each clip, and each keyframe that was paid for and not yet judged.
  expect(retry.plan.cost).toEqual({ low: 3 * 26, expected: 3 * 26, high: 2 * 3 * 26 + 3 * 5 });
  expect(retried.spent).toBe(3 * 26);
});

test('steering keeps what was bought, and changes only the shots not yet started, once it is applied', async () => {
  const greenlight = await studio.workspace();
  fal.behaviour.jobMs = 600_000;
  const card = await greenlight.plan(
    film('stills', ['A lane', 'A gate', 'A barn', 'A well', 'A pond', 'A hill'], { seconds: 6 }),
  );
  const sent = fal.jobs().length;
  await greenlight.approve(card);
  await expect.poll(() => fal.jobs().length).toBe(sent + 1);
  fal.finishJobs();
  await expect.poll(() => fal.jobs().length).toBe(sent + 4);

  await greenlight.steerRun({ run: card.id, text: 'make the rest of it night-time' });
  fal.behaviour.jobMs = 0;
  fal.finishJobs();
  await expect.poll(() => statusesOf(greenlight, card)).toEqual([...Array(5).fill('made'), 'waiting']);
  const run = await greenlight.rest(card);
  expect(run.question.text).toMatch(/6\. "A hill, night-time"/);
  expect(billed()).toHaveLength(6);

  await answer(greenlight, run, { option: 1 });
  expect(await greenlight.ended(run)).toMatchObject({ status: 'completed', spent: 34 });
  const changed = billed().filter(({ input }) => /night-time/.test(input.prompt));
  expect(changed.map(({ input }) => input.prompt.slice(0, 6))).toEqual(['A hill']);
});

test('a steer that comes too late is refused, and leaves no trace on the film', async () => {
  const greenlight = await studio.workspace();
  fal.behaviour.jobMs = 600_000;
  const card = await greenlight.plan(film('stills', ['A mill']));
  const sent = fal.jobs().length;
  await greenlight.approve(card);
  await expect.poll(() => fal.jobs().length).toBe(sent + 1);

  for (const text of ['make it night-time', 'make it snowy']) {
    const verdict = await greenlight.steerRun({ run: card.id, text });
    expect(verdict).toMatchObject({ accepted: false, reason: expect.stringContaining('Every shot has been started') });
  }
  fal.finishJobs();
  expect(await greenlight.rest(card)).toMatchObject({ status: 'completed', spent: 4 });
});

test('a fault that every shot would meet fails the film once, and a retry goes on with the same board', async () => {
  const greenlight = await studio.workspace();
  fal.failFor('A bridge', 'locked-account');
  const run = await greenlight.finish(film('stills', ['A bridge']));
  expect(run).toMatchObject({ status: 'failed', spent: 0, failure: { tool: 'film.produce' } });
  const retried = await greenlight.carryOut(await greenlight.rest(await greenlight.retryRun({ run: run.id })));
  expect(retried).toMatchObject({ status: 'completed', spent: 4 });

  // Later requests mean the retry's film.
  expect((await greenlight.plan('make it vertical')).plan.steps).toMatchObject([{ tool: 'film.deliver' }]);
  expect((await greenlight.plan('use take 1 of shot 1')).plan.blockers.join()).toContain('no other take of shot 1');
  const sheet = greenlight.exportContactSheet({ run: retried.id, cast: true, out: kit.pathOf('cast.png') });
  await expect(sheet).rejects.toThrow('The film has no reference stills.');
});

test('a film whose workflow is reset while its shots are open buys nothing twice', async () => {
  const greenlight = await studio.workspace();
  fal.behaviour.jobMs = 600_000;
  const card = await greenlight.plan(film('stills', ['A kiln']));
  const sent = fal.jobs().length;
  await greenlight.approve(card);
  await expect.poll(() => fal.jobs().length).toBe(sent + 1);
  await studio.temporal.workflowService.resetWorkflowExecution({
    namespace: studio.settings.temporal.namespace,
    workflowExecution: { workflowId: `${card.id}-film-1` },
    workflowTaskFinishEventId: 4,
    requestId: card.id,
  });
  fal.behaviour.jobMs = 0;
  fal.finishJobs();
  expect(await greenlight.ended(card)).toMatchObject({ status: 'completed', spent: 4 });
  expect(billed()).toHaveLength(1);
});
