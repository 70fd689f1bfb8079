import fc from 'fast-check';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { parseChanges, wordsFor } from '../../domain/films/stages.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { openMediaKit } from '../support/media.ts';
import { openStudio } from '../support/studio.ts';
import { answer, expectSoundBooks, statusesOf, tinyFilm } from './films.ts';

const { programs } = inject('settings');
const kit = openMediaKit(programs);
let fal;
let studio;
beforeAll(async () => {
  fal = await startFalDouble(programs, { longSide: 128 });
  studio = await openStudio(fal.env);
});
afterAll(async () => {
  await studio.close();
  await fal.close();
  kit.close();
});

/** Gives the prompts that were billed since it was last called. */
function billing() {
  let seen = fal.bill().length;
  return () => {
    const jobs = fal.bill().slice(seen);
    seen += jobs.length;
    return jobs
      .map(({ endpoint, input }) => `${endpoint.includes('video') ? 'clip' : 'still'}: ${input.prompt}`)
      .sort();
  };
}

const STORYBOARD = JSON.stringify({
  title: 'Loaf',
  characters: [{ name: 'Maya', look: 'Red scarf' }],
  scenes: [
    { name: 'Bakery', shots: [{ firstFrame: 'Maya at the oven', seconds: 1 }] },
    { name: 'Street', shots: [{ firstFrame: 'Maya on a bike', seconds: 1 }] },
  ],
});

test('a film buys nothing past a stop, and at each a take can be redone or chosen', async () => {
  const greenlight = await studio.workspace();
  const bought = billing();
  let run = await greenlight.finish(tinyFilm({ script: STORYBOARD, stops: ['scene', 'cast', 'keyframes'] }));
  const ask = { run: run.id };
  async function after(action) {
    await action;
    run = await greenlight.rest(run);
    return greenlight.getFilm(ask);
  }
  expect(run.plan.changes[0]).toMatch(/stops to review the cast, the keyframes and the first scene/);
  expect(bought()).toEqual(Array(4).fill(expect.stringMatching(/reference picture|sets the look/)));

  let film = await after(answer(greenlight, run, { text: 'redo Maya with a green hat; use take 7 of Maya' }));
  expect(film.stop).toMatchObject({ stage: 'cast', remark: expect.stringMatching(/no usable take 7/) });
  // A call that is repeated with its key, as after a lost reply, buys nothing more.
  const redo = { ...ask, shot: 0, part: 'character-1', notes: 'a green hat; use wool', key: 'hat' };
  await after(greenlight.redoTake(redo));
  film = await after(greenlight.redoTake(redo));
  expect(bought()).toEqual([expect.stringMatching(/Red scarf, a green hat; use wool/)]);
  expect(film.references.find(({ name }) => name === 'Maya').takes.map(({ kept }) => kept)).toEqual([false, true]);

  await after(greenlight.continueFilm({ ...ask, stage: 'cast' }));
  expect(bought()).toEqual(Array(2).fill(expect.stringMatching(/^still: Maya .*a green hat/)));
  await expect(greenlight.continueFilm({ ...ask, stage: 'cast' })).rejects.toThrow(/at its keyframes stop/);
  await after(answer(greenlight, run, { text: 'redo shot 1 with more steam' }));
  film = await after(greenlight.chooseTake({ ...ask, shot: 1, take: 1 }));
  expect(bought()).toEqual([expect.stringMatching(/^still: Maya at the oven, with more steam/)]);
  expect(film.shots[0].takes.map(({ kept }) => kept)).toEqual([true, false]);

  await after(greenlight.continueFilm({ ...ask, stage: 'keyframes' }));
  expect(bought()).toEqual([expect.stringMatching(/^clip: Maya at the oven/)]);
  expect(await statusesOf(greenlight, run)).toEqual(['made', 'waiting']);
  const [{ asset }] = await greenlight.exportRun({ ...ask, out: kit.pathOf('scene.mp4') });
  expect(await greenlight.getAsset({ asset })).toMatchObject({ seconds: 1 });
  await expect(greenlight.chooseTake({ ...ask, shot: 1, part: 'still', take: 2 })).rejects.toThrow(/already made/);

  // Stopping here cancels the run, and a retry comes back to the same stop with nothing bought again.
  await answer(greenlight, run, { option: 2 });
  expect(await greenlight.ended(run)).toMatchObject({ status: 'cancelled' });
  run = await greenlight.carryOut(await greenlight.rest(await greenlight.retryRun(ask)));
  // Retakes cannot use up what the retry's card set aside for the rest of the film.
  const { rest, spare } = run.question.stop;
  expect(rest + spare).toBeLessThanOrEqual(run.plan.cost.high);
  expect(Math.min(rest, spare)).toBeGreaterThan(0);
  await greenlight.continueFilm({ run: run.id, stage: 'scene' });
  run = await greenlight.ended(run);
  expect(run.status).toBe('completed');
  expect(bought()).toEqual([expect.stringMatching(/^clip: Maya on a bike/)]);
  await expectSoundBooks(greenlight, run);
});

test("a redo's notes arrive as they were written, and are never read as another change", () => {
  const words = fc.constantFrom(';', '\n', '.', '"', '\\', ' ', ':', ' with ', 'redo shot 1', 'use take 1 of shot 2');
  const head = { characters: [{ name: 'Maya' }], scenes: [] };
  const piece = fc.constantFrom({ shot: 2 }, { shot: 2, part: 'clip' }, { shot: 0, part: 'character-1' });
  const holds = (target, notes) =>
    void expect(parseChanges(head, wordsFor({ ...target, notes }))).toEqual([{ ...target, notes }]);
  fc.assert(fc.property(piece, fc.string({ unit: words, minLength: 1 }), holds), { seed: 1 });
});

test("a photo's shot is remade from the photo, in the film that is named, and its earlier take comes back for free", async () => {
  const greenlight = await studio.workspace();
  const refs = await greenlight.imported(await kit.image('loaf.png'));
  const make = (tier, options) => greenlight.finish(tinyFilm({ tier, title: 'Loaf', shots: 1, seconds: 1 }), options);
  const filmOf = ({ id }) => greenlight.getFilm({ run: id });
  const first = await filmOf(await make('stills', { refs }));
  for (let others = 0; others < 3; others++) await make('draft');
  const blockers = async (request) => (await greenlight.plan(request)).plan.blockers;
  expect(await blockers('remake shot 1 of "Loaf"')).toEqual([expect.stringContaining(first.id)]);
  expect(await blockers('remake shot 1 of "Loa"')).toEqual([expect.stringContaining('No finished film')]);

  const bought = billing();
  const remake = await greenlight.finish(`remake shot 1 of ${first.id} with warmer light`);
  expect(remake.plan.changes[0]).toContain(`(${first.id}) from your photo with the notes "with warmer light"`);
  expect(bought()).toEqual([expect.stringContaining('with warmer light')]);
  expect(fal.bill().at(-1).input.image_urls).toHaveLength(1);
  expect((await filmOf(remake)).shots[0].asset).not.toBe(first.shots[0].asset);

  const back = await greenlight.carryOut(
    await greenlight.rest(await greenlight.chooseTake({ run: remake.id, shot: 1, take: 1 })),
  );
  expect(back).toMatchObject({ status: 'completed', spent: 0 });
  expect((await filmOf(back)).shots[0]).toMatchObject({
    asset: first.shots[0].asset,
    takes: [{ kept: true }, { kept: false }],
  });
  expect(bought()).toEqual([]);
  expect((await greenlight.listFilms({ limit: 1 }))[0]).toMatchObject({ run: back.id, title: 'Loaf', tier: 'stills' });
});
