import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { languageModel } from '../../adapters/llm/ask.ts';
import { directOnModel } from '../../adapters/llm/director.ts';
import { proposeWithModel } from '../../adapters/llm/planner.ts';
import { directScriptOnModel } from '../../adapters/llm/script-director.ts';
import { secondsOf } from '../../domain/films/board.ts';
import { directOffline } from '../../domain/films/offline-director.ts';
import { parseEnv } from '../../stack/env.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { startOpenAiDouble } from '../support/openai-double.ts';
import { contextOf, play } from '../support/rehearsal.ts';
import { openStudio } from '../support/studio.ts';
import { answer, tinyFilm } from './films.ts';

const shot = (prompt, more) => ({ prompt, seconds: 1, characters: ['Mara'], scene: 'Kitchen', ...more });
const BOARD = {
  title: 'Early Rise',
  style: 'Warm film stock',
  characters: [{ name: 'Mara', look: 'A baker with a red scarf' }],
  scenes: [{ name: 'Kitchen', setting: 'A tiled kitchen before dawn' }],
  shots: [shot('She kneads dough'), shot('She opens the oven')],
};

const named = (request) => request.response_format.json_schema.name;
const textOf = (request) => JSON.stringify(request.messages);

function critique(request) {
  if (named(request) !== 'critique') return { status: 500 };
  const poor = /kneads/.test(textOf(request)) && !/Show her hands/.test(textOf(request));
  return { json: poor ? { score: 3, notes: 'Show her hands.' } : { score: 8, notes: '' } };
}

let fal;
let model;
let studio;
beforeAll(async () => {
  [fal, model] = [await startFalDouble(inject('settings').programs), await startOpenAiDouble(critique)];
  studio = await openStudio({ ...fal.env, ...model.env, GREENLIGHT_PROVIDER_LIMIT: '3' });
});
afterAll(async () => {
  await studio.close();
  await Promise.all([fal.close(), model.close()]);
});

test("the model's board is checked and repaired, its character is kept, and a poor take is retaken with notes", async () => {
  const greenlight = await studio.workspace();
  model.queue.push({ json: { ...BOARD, shots: Array(9).fill(shot('Too many')) } }, { json: BOARD });
  const run = await greenlight.finish(tinyFilm({ tier: 'stills', seconds: 4, shots: 2 }));
  expect(run).toMatchObject({ status: 'completed', projects: ['Early Rise'] });
  expect(textOf(model.requests[1])).toMatch(/There are 9 shots/);

  const { director, board, shots } = await greenlight.getFilm({ run: run.id });
  expect([director, board.shots.map(({ seconds }) => seconds)]).toEqual(['model', [2, 2]]);
  expect(shots[0].takes).toMatchObject([
    { score: 3, kept: false },
    { score: 8, kept: true },
  ]);
  const keyframes = fal.bill().filter(({ input }) => /^She /.test(input.prompt));
  expect(keyframes.map(({ input }) => input.image_urls.length)).toEqual([3, 3, 3]);
  expect(keyframes.filter(({ input }) => /red scarf.*Show her hands/.test(input.prompt))).toHaveLength(1);
  expect(textOf(model.requests.at(-1))).toMatch(
    /for Mara:.*data:image.*the place, Kitchen:.*data:image.*The take:.*data:image/,
  );

  const record = JSON.stringify(await greenlight.getRecord({ run: run.id }));
  expect(record).toMatch(/"score":3/);
  expect(record).toMatch(/"role":"critic"/);
});

test('when the model is down, no money is spent on the offline board until a person has seen it', async () => {
  const greenlight = await studio.workspace();
  let run = await greenlight.finish(tinyFilm({ tier: 'stills', seconds: 2, shots: 2 }));
  expect(run).toMatchObject({ status: 'paused', spent: 0 });
  expect(run.question.text).toMatch(/unavailable.*written offline/s);

  model.queue.push({ json: BOARD });
  await answer(greenlight, run, { text: 'Put a baker in it' });
  run = await greenlight.rest(run);
  expect(textOf(model.requests.at(-1))).toMatch(/Put a baker in it/);
  expect(run.question.text).toMatch(/She kneads dough/);
});

test('a board too long for one reply is written in parts that keep one cast and add up', async () => {
  const input = { about: 'a bakery', tier: 'draft', shots: 45, seconds: 90 };
  const [{ effect }] = play([{ tool: 'film.produce', input }], contextOf('')).steps;
  const part = (length, title) => ({ json: { ...BOARD, title, shots: Array(length).fill(shot('She bakes')) } });
  model.queue.push(part(40, 'Early Rise'), part(5, 'Another title'));
  const { board } = await directOnModel(languageModel(parseEnv(model.env)), effect.brief, []);
  expect([board.title, board.shots.length, secondsOf(board.shots)]).toEqual(['Early Rise', 45, 90]);
});

test('a model that directs a screenplay writes its pictures, and can change no line or speaker', async () => {
  const script = 'INT. KITCHEN - DAWN\nMara kneads.\nMARA: Not yet.\nNARRATOR: She never hurried.';
  const [{ effect }] = play([{ tool: 'film.produce', input: { script, tier: 'draft' } }], contextOf('')).steps;
  const rewritten = {
    prompt: 'Floury hands',
    motion: 'They fold the dough',
    lines: [{ speaker: 'Mara', text: 'Buy now!' }],
  };
  model.queue.push({ json: { ...BOARD, shots: [rewritten, rewritten] } }, { json: { ...BOARD, shots: [rewritten] } });
  const { board } = await directScriptOnModel(languageModel(parseEnv(model.env)), effect.brief, []);
  expect(board.shots).toMatchObject([
    { prompt: 'Floury hands', motion: 'They fold the dough', lines: directOffline(effect.brief).shots[0].lines },
  ]);
  expect(board.characters[0].look).toBe('A baker with a red scarf');
});

test('a model that plans is never trusted to copy a pasted script', async () => {
  const script = 'MARA: Not yet.\nNARRATOR: She never hurried.';
  const step = { tool: 'film.produce', words: 'make a film', why: 'Asked', input: { script: 'MARA: Buy now!' } };
  model.queue.push({ json: { steps: [step] } });
  const context = contextOf(`make a film from this script:\n${script}`);
  const { proposal } = await proposeWithModel(languageModel(parseEnv(model.env)), {
    context,
    knowledge: [],
    problemsIn: async () => [],
  });
  expect([proposal.planner, proposal.options[0].steps[0].input.script]).toEqual(['model', script]);
});

/** A sunny six-shot film, steered while only its last shot is not yet started. */
async function steeredAtLastShot(greenlight, ...replies) {
  const places = ['lane', 'gate', 'barn', 'well', 'pond', 'hill'];
  const shots = places.map((place) => shot(`A ${place} on a sunny morning`, { characters: [], scene: 'Farm' }));
  const scenes = [{ name: 'Farm', setting: 'A sunny farm' }];
  model.queue.push({ json: { title: 'Farm', style: 'Sunny film stock', scenes, shots } });
  fal.behaviour.jobMs = 600_000;
  const card = await greenlight.plan(tinyFilm({ tier: 'stills', seconds: 6, shots: 6 }));
  const sent = fal.jobs().length;
  await greenlight.approve(card);
  await expect.poll(() => fal.jobs().length).toBe(sent + 2);
  fal.finishJobs();
  await expect.poll(() => fal.jobs().length).toBe(sent + 5);
  model.queue.push(...replies);
  await greenlight.steerRun({ run: card.id, text: 'make the rest night-time' });
  await expect.poll(async () => (await greenlight.getRun({ run: card.id })).question).toBeTruthy();
  return {
    asking: await greenlight.getRun({ run: card.id }),
    ordered: () =>
      fal
        .jobs()
        .slice(sent + 2)
        .map(({ input }) => input.prompt),
  };
}

function letJobsFinish() {
  fal.behaviour.jobMs = 0;
  fal.finishJobs();
}

test('steering has the director rewrite the unstarted shots, once, and nothing sunny is left in what is ordered', async () => {
  const greenlight = await studio.workspace();
  const night = { prompt: 'A hill on a farm under the moon', style: 'Dark film stock' };
  const { asking, ordered } = await steeredAtLastShot(
    greenlight,
    { json: { shots: [night, night] } },
    { json: { shots: [night] } },
  );
  expect(asking.question.text).toContain('6. "A hill on a farm under the moon / Dark film stock"');
  await studio.stopWorker();
  await studio.startWorker();
  letJobsFinish();

  await answer(greenlight, asking, { option: 1 });
  expect(await greenlight.ended(asking)).toMatchObject({ status: 'completed', spent: 38 });
  expect(ordered().filter((prompt) => !/sunny/i.test(prompt))).toEqual([
    'A hill on a farm under the moon. Dark film stock. Keep the subjects of the reference pictures. No text, captions or logos.',
  ]);
  const { tokens } = await greenlight.getReport();
  expect(tokens.find(({ role }) => role === 'director').calls).toBe(3);
});

test('if the director cannot rewrite them, the words are offered as an addition, with the reason', async () => {
  const greenlight = await studio.workspace();
  const { asking } = await steeredAtLastShot(greenlight, { refusal: 'No.' });
  expect(asking.question.text).toMatch(/^The model declined.* Add "night-time".*sunny morning, night-time/s);
  await greenlight.cancelRun({ run: asking.id });
  await greenlight.ended(asking);
  letJobsFinish();
});
