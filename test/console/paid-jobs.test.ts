import { afterAll, beforeEach, expect, inject, test } from 'vitest';
import { expectSoundBooks, shotList, tinyFilm } from '../films/films.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { startReplicateDouble } from '../support/replicate-double.ts';
import { image } from '../support/steps.ts';
import { PHONE, seriousFaults, visit } from './browser.ts';
import { openConsole } from './stage.ts';

const { programs } = inject('settings');
const [fal, replicate] = await Promise.all([
  startFalDouble(programs, { longSide: 128 }),
  startReplicateDouble(programs),
]);
afterAll(() => Promise.all([fal.close(), replicate.close()]));
const { studio, signedIn } = await openConsole({ ...fal.env, ...replicate.env });
beforeEach(() => void Object.assign(fal.behaviour, { jobMs: 0, refusing: false }));

const billedFor = (text, double = fal) => double.bill().filter(({ input }) => input.prompt.includes(text));
const reaches = (page, status) => page.locator('header').getByText(status).waitFor();

async function onCard(user, steps, options = {}) {
  const [run, page] = [await user.plan(steps), await signedIn(user, options)];
  await visit(page, `/runs/${run.id}`);
  return { run, page };
}

test('a film is stopped with its pictures at the provider, and Continue takes them without paying again', async () => {
  const user = await studio.workspace();
  const script = shotList('A heron wading', 'A heron flying');
  const { run, page } = await onCard(user, tinyFilm({ tier: 'stills', script, seconds: 2 }));
  fal.failFor('A heron wading', 'never-ends');
  fal.failFor('A heron flying', 'never-ends');
  await page.button('Approve').click();
  const states = async () => (await user.listJobs({ run: run.id, pieces: true })).map(({ state }) => state);
  await expect.poll(async () => (await states()).filter((state) => state === 'submitted')).toHaveLength(2);
  await expect.poll(() => billedFor('A heron')).toHaveLength(2);

  await page.button('Stop').click();
  await reaches(page, 'Cancelled');
  const { spent } = await user.getRun({ run: run.id });
  expect(spent).toBeGreaterThan(0);
  await page.getByRole('complementary').getByText(`${spent} credits`).waitFor();

  await page.button('Continue').click();
  await page.button('Approve').click();
  await reaches(page, 'Running');
  fal.finishJobs();
  await reaches(page, 'Completed');

  expect(billedFor('A heron')).toHaveLength(2);
  expect(await user.getCredits()).toMatchObject({ spent, held: 0 });
  await expectSoundBooks(user, (await user.listRuns({}))[0]);
});

test('a shot that the provider refuses is asked about on the board, and is paid for once when it is reworded', async () => {
  const user = await studio.workspace();
  const { run, page } = await onCard(user, tinyFilm({ tier: 'stills', script: shotList('A weir'), seconds: 1 }));
  fal.failFor('A weir', 'unbilled-refusal');
  await page.button('Approve').click();
  await page.getByRole('link', { name: 'Board' }).click();
  await page.getByRole('list', { name: 'Shots' }).getByText('Needs an answer').waitFor();
  await page.getByLabel('Your answer').fill('A weir in the morning');
  await page.button('Answer').click();
  await reaches(page, 'Completed');

  await page.button(/#1/).click();
  await page.getByRole('dialog').getByText('Not delivered').waitFor();
  expect(await page.button(/^Use take/).count()).toBe(0);
  expect(billedFor('A weir')).toHaveLength(1);
  await expectSoundBooks(user, await user.ended(run));
});

test('on a phone, a paid film is reviewed from the inbox at each stop, and buys nothing past one', async () => {
  const user = await studio.workspace();
  const script = JSON.stringify({
    title: 'Loaf',
    characters: [{ name: 'Maya', look: 'Red scarf' }],
    scenes: [
      { name: 'Bakery', shots: ['Maya kneads', 'Maya bakes'].map((firstFrame) => ({ firstFrame, seconds: 1 })) },
    ],
  });
  const run = await user.finish(tinyFilm({ script, stops: ['cast', 'scene'] }));
  const page = await signedIn(user, { viewport: PHONE, colorScheme: 'dark' });
  await visit(page, `/inbox/${run.id}`);
  const [review, dialog] = [page.getByRole('region', { name: 'Review' }), page.getByRole('dialog')];

  await page.button('Maya', review).click();
  await dialog.getByLabel('What should be different?').fill('a green hat');
  await page.button('Buy another take').click();
  await page.button('Use take 1, free').waitFor();
  expect(await seriousFaults(page)).toEqual([]);
  expect([billedFor('a green hat').length, billedFor('Maya kneads').length]).toEqual([1, 0]);
  await page.button('Close').click();
  await page.button('Go on to the first scene').click();

  await review.getByRole('heading', { name: 'Review the first scene' }).waitFor();
  await review.locator('video').evaluate((video) => video.play());
  expect(await seriousFaults(page)).toEqual([]);
  await page.button(/#1/, review).click();
  await dialog.getByLabel('Redo').selectOption('clip');
  await page.button('Buy another take').click();
  await page.button('Use take 1, free').waitFor();
  await page.button('Play together').click();
  await expect
    .poll(() => dialog.locator('video').evaluateAll((all) => all.map(({ played }) => played.length)))
    .toEqual([1, 1]);
  await page.button('Close').click();
  expect(billedFor('Maya kneads').map(({ endpoint }) => endpoint.includes('video'))).toEqual([false, true, true]);

  await page.submit('Stop here…');
  await page.button('Continue').waitFor();
  expect(billedFor('Maya bakes')).toEqual([]);
  await expectSoundBooks(user, await user.ended(run));
});

test('a provider that turns every job down gives way to its fallback, and the run says so', async () => {
  const user = await studio.workspace();
  const models = ['google/nano-banana-2.1', 'replicate/google/nano-banana-2.1'];
  await user.preferModels({ models });
  fal.behaviour.refusing = true;
  const { run, page } = await onCard(user, [image('a locked gate')]);
  await page.button('Approve').click();
  await reaches(page, 'Completed');

  await page.shows(`Moved on to ${models[1]}, in place of ${models[0]}`);
  expect([fal, replicate].map((double) => billedFor('a locked gate', double).length)).toEqual([0, 1]);
  await expectSoundBooks(user, await user.ended(run));
});
