// A batch's row that changes after its film was begun.
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { answer, shotList, tinyFilm } from '../films/films.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { openStudio } from '../support/studio.ts';

let [fal, studio] = [];
beforeAll(async () => {
  fal = await startFalDouble(inject('settings').programs, { longSide: 64 });
  studio = await openStudio(fal.env);
});
afterAll(async () => {
  await studio.close();
  await fal.close();
});

/** A recipe with a film that does not depend on the row's `price`. */
async function withFilm(input, films = 1) {
  const user = await studio.workspace();
  const tag = { tool: 'timeline.text', input: { text: '{{price}} {{name}}', at: 0, seconds: 0.1 } };
  const steps = [...Array(films).fill(tinyFilm(input)[0]), tag];
  await user.addRecipe({ yaml: JSON.stringify({ name: 'ad', slots: { name: {}, price: {} }, steps }) });
  const card = async (row) =>
    user.rest(await user.startRun({ recipe: 'ad', rows: `id,name,price\n${row}`, mode: 'plan' }));
  const stop = (batch) => user.cancelRun({ run: batch.id }).then(() => user.ended(batch));
  let seen = fal.bill().length;
  /** The prompts that were billed since it was last called. */
  function bought() {
    const jobs = fal.bill().slice(seen);
    seen += jobs.length;
    return jobs.map(({ input }) => input.prompt).sort();
  }
  return { ...user, card, stop, bought };
}

const starting = (...prompts) => prompts.map((prompt) => expect.stringMatching(`^${prompt}`));

test('a film that was stopped goes on with its board and its chosen takes, and buys only the rest', async () => {
  const user = await withFilm({
    tier: 'video',
    script: shotList('A kite', 'A boat'),
    seconds: 6,
    stops: ['keyframes'],
  });
  const first = await user.carryOut(await user.card('a,Tart,4'));
  await answer(user, first, { text: 'redo shot 1 with more wind; redo shot 2' });
  await user.rest(first);
  const keptStills = async (batch) => {
    const [{ run }] = await user.getRowResults({ run: batch.id });
    return (await user.getFilm({ run })).shots.map(({ takes }) => takes.find(({ kept }) => kept).asset);
  };
  const stills = await keptStills(first);
  await user.stop(first);
  expect(user.bought()).toHaveLength(5);

  const again = await user.carryOut(await user.card('a,Tart,5'));
  expect([again.spent, user.bought(), await keptStills(again)]).toEqual([0, [], stills]);
  await answer(user, again, { text: 'redo shot 2' });
  await answer(user, await user.rest(again), { option: 1 });

  expect((await user.ended(again)).status).toBe('completed');
  expect(user.bought()).toEqual(starting('A boat', 'A boat', 'A kite, with more wind'));
  expect(await user.verify()).toEqual({ ok: true, problems: [] });
});

test('a job that a cancelled film left running is waited for, and reused', async () => {
  const user = await withFilm({ tier: 'stills', script: shotList('An owl'), seconds: 1 });
  fal.behaviour.jobMs = 3600_000;
  const first = await user.card('a,Tart,4');
  await user.approve(first);
  await expect.poll(user.bought).toEqual(starting('An owl'));
  await user.stop(first);
  fal.behaviour.jobMs = 0;

  const again = await user.card('a,Tart,5');
  await user.approve(again);
  await expect.poll(async () => (await user.getRun({ run: again.id })).waiting).toMatchObject({ reason: 'turn' });
  fal.finishJobs();

  expect((await user.ended(again)).status).toBe('completed');
  expect(user.bought()).toEqual([]);
});

test('a film that has changed buys only the pieces that have, and shares none with another row or step', async () => {
  const user = await withFilm({ tier: 'stills', script: shotList('A hare', '{{name}}', 'A hare'), seconds: 3 }, 2);
  await user.carryOut(await user.card('a,A fox,4'));
  const whole = user.bought().length;

  const again = await user.carryOut(await user.card('a,A wolf,4'));
  expect([again.status, user.bought()]).toEqual(['completed', starting('A wolf', 'A wolf')]);
  const { uses, assets } = await studio.db.one`
    select count(*) as uses, count(distinct asset_id) as assets from film_takes join films f on f.id = film_id
    where chain = (select chain from runs where parent_id = ${again.id})`;
  expect([uses, assets]).toEqual([whole, whole]);

  await user.carryOut(await user.card('b,A wolf,5'));
  expect(user.bought()).toHaveLength(whole);
});

test('a shot that has moved keeps its still, and a bad take leads to the retake that was already bought', async () => {
  const user = await withFilm({ tier: 'video', script: '{{name}}' });
  const row = (...shots) => `a,"${shotList(...shots)}",4`;
  fal.failFor('A cat. Camera', 'black');
  await user.carryOut(await user.card(row('A cat', 'A dog')));
  expect(user.bought().filter((prompt) => prompt.startsWith('A cat'))).toHaveLength(3);

  const again = await user.carryOut(await user.card(row('A cat', 'A hen', 'A dog')));

  // The camera moves another way in a third shot, so that clip is another order.
  expect([again.status, user.bought()]).toEqual(['completed', starting('A dog. Camera', 'A hen', 'A hen')]);
});
