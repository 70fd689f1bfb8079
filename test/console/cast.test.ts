import { readFile, writeFile } from 'node:fs/promises';
import { afterAll, expect, test } from 'vitest';
import { tinyFilm } from '../films/films.ts';
import { openMediaKit } from '../support/media.ts';
import { PHONE, seriousFaults, settled, visit } from './browser.ts';
import { openConsole } from './stage.ts';

const { studio, signedIn } = await openConsole();
const kit = openMediaKit(studio.settings.programs);
afterAll(() => kit.close());
const [portrait, profile] = await Promise.all(
  ['red', 'blue'].map((colour) =>
    kit.make(`${colour}.png`, ['-f', 'lavfi', '-i', `color=${colour}:s=32x32`, '-frames:v', '1']),
  ),
);

async function expectAccessible(page) {
  await settled(page);
  expect(await seriousFaults(page)).toEqual([]);
  const spills = (element) => element.scrollWidth > element.clientWidth;
  for (const element of await page.locator('html, dialog').all()) expect(await element.evaluate(spills)).toBe(false);
}

const hasPlayed = (within) => within.locator('audio').evaluate(({ played }) => played.length > 0);

test('a character and a place are kept, and a change takes over no name and undoes nobody else’s', async () => {
  const user = await studio.workspace();
  const page = await signedIn(user, { viewport: PHONE, colorScheme: 'dark' });
  await visit(page, '/cast');
  await page.shows('No characters yet');
  const picture = { name: 'maya.png', mimeType: 'image/png', buffer: await readFile(portrait) };
  await page.submit('Add a character', { Name: 'Maya', Look: '<b>Red</b> scarf', 'Add pictures': picture });
  await page.shows('<b>Red</b> scarf');
  await expectAccessible(page);

  await page.button('Add a character').click();
  await page.getByLabel('Name').fill('MAYA');
  await page.button('Add').click();
  await page.shows('There is already a character called "Maya"');
  await page.button('Cancel').click();

  await page.button('Change Maya').click();
  await page.getByLabel('Picture 1').uncheck();
  await page.getByRole('combobox', { name: 'Voice' }).fill('older woman');
  await expectAccessible(page);
  const [[{ pictures }], added] = [await user.listCharacters(), await user.imported(profile)];
  await user.putCharacter({ name: 'Maya', look: 'Green hat', pictures: [...pictures, ...added] });
  await page.button('Save').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await user.listCharacters()).toEqual([
    { name: 'Maya', look: 'Green hat', voice: 'older woman', pictures: added },
  ]);

  await page.getByRole('link', { name: 'Places' }).click();
  await page.submit('Add a place', { Name: 'Bakery', Ambience: 'An oven hums' });
  await page.shows('Ambience: An oven hums');
  await page.submit('Remove Bakery');
  await page.shows('No places yet');
});

test('a voice is heard once its price is approved, is free to play again, and becomes the narrator', async () => {
  const user = await studio.workspace();
  const page = await signedIn(user);
  await visit(page, '/cast/voices');
  await page.button('Hear Rob').click();
  await page.button('Do not hear Rob').click();
  await page.button('Hear Rob').waitFor();
  await page.button('Hear Morag').click();
  await page.button('Approve 1 credit to hear Morag').waitFor();
  await expectAccessible(page);
  expect(await user.getCredits()).toMatchObject({ spent: 0 });
  await page.button(/^Approve/).click();
  await expect.poll(() => hasPlayed(page)).toBe(true);

  await page.reload();
  await page.button('Play Morag').click();
  await expect.poll(() => hasPlayed(page)).toBe(true);
  expect(await user.getCredits()).toMatchObject({ spent: 1, held: 0 });
  expect(await user.listProjects({})).toMatchObject([{ name: 'Voice samples' }]);
  await page.button(/^Make narrator.*Morag/).click();
  await page.shows('The narrator’s voice is Morag, female, British, Scottish');
});

test('a board shows who says what, and a take is chosen for free at a stop and in the finished film', async () => {
  const user = await studio.workspace();
  await user.putCharacter({ name: 'Maya', look: 'Red scarf', voice: 'Morag' });
  const lines = [{ speaker: 'Maya', text: 'Ready.', delivery: 'softly' }];
  const script = JSON.stringify({
    title: 'Loaf',
    scenes: [{ name: 'Bakery', shots: [{ firstFrame: 'Maya bakes', lines }] }],
  });
  const run = await user.finish(tinyFilm({ script, narration: true, stops: ['keyframes'] }));
  const takes = async ({ id }) =>
    (await user.getFilm({ run: id })).shots[0].takes.filter(({ part }) => part === 'still');
  const page = await signedIn(user);
  await visit(page, `/runs/${run.id}/film`);
  await page.getByRole('heading', { name: 'Review the keyframes' }).waitFor();
  await page.getByRole('list', { name: 'Speakers' }).getByText('1 line · voice: Morag').waitFor();
  await expectAccessible(page);
  expect(await page.getByRole('main').textContent()).not.toContain('greenlight film');

  await page.button(/#1.*Maya Ready\./).click();
  // A second Enter after opening the shot must not buy a take.
  await page.button('Close').and(page.locator(':focus')).waitFor();
  await page.button('Buy another take').click();
  await page.button('Use take 1, free').waitFor();
  const { spent } = await user.getCredits();
  await page.button('Use take 1, free').click();
  await page.button('Use take 2, free').waitFor();
  await expectAccessible(page);
  expect(await takes(run)).toMatchObject([{ kept: true }, { kept: false }]);
  expect(await user.getCredits()).toMatchObject({ spent });
  await page.button('Close').click();
  await page.button('Finish the film').dblclick();
  await page.locator('header').getByText('Completed').waitFor();

  await page.button(/#1/).click();
  await page.button('Play line 1').click();
  await expect.poll(() => hasPlayed(page.getByRole('dialog'))).toBe(true);
  await page.button('Use take 2, free').click();
  await page.button('Approve').click();
  await page.locator('header').getByText('Completed').waitFor();
  const [version] = await user.listRuns({});
  expect([version.spent, await takes(version)]).toMatchObject([0, [{ kept: false }, { kept: true }]]);
});

test('a film’s videos are shown by shape, and each length has its own files', async () => {
  const user = await studio.workspace();
  const deliver = { shapes: ['16:9', '9:16'], cutdowns: [2], poster: true };
  const run = await user.finish(tinyFilm({ title: 'Loaf', shots: 2, seconds: 4, deliver }));
  const page = await signedIn(user, { viewport: PHONE });
  await visit(page, `/runs/${run.id}`);
  await page.getByRole('region', { name: 'Videos' }).getByText('4 videos').waitFor();
  const downloads = () => page.locator('a[download]').evaluateAll((links) => links.map(({ download }) => download));
  const names = run.outputs.map(({ name }) => name);
  await expect.poll(downloads).toEqual(names.slice(0, 4));
  await expectAccessible(page);
  await page.getByLabel('Length').selectOption('2 s cut');

  await expect.poll(downloads).toEqual(['Loaf, 2s.mp4', 'Loaf, 9x16-2s.mp4']);
  expect(names.slice(4)).toEqual(await downloads());
});

test('each language of a film has its own videos and captions', async () => {
  const user = await studio.workspace();
  const shots = [{ firstFrame: 'An oven', lines: [{ speaker: 'Narrator', text: 'Ready.' }] }];
  const script = JSON.stringify({ title: 'Loaf', scenes: [{ name: 'Bakery', shots }] });
  await writeFile(kit.pathOf('fr.json'), JSON.stringify({ 'Ready.': 'Prêt.' }));
  const refs = await user.imported(kit.pathOf('fr.json'));
  const deliver = { languages: [{ code: 'fr' }], sidecar: 'srt' };
  const run = await user.finish(tinyFilm({ script, narration: true, deliver }), { refs });
  const page = await signedIn(user);
  await visit(page, `/runs/${run.id}`);
  async function captions() {
    const [saved] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('link', { name: 'Captions' }).click(),
    ]);
    return readFile(await saved.path(), 'utf8');
  }
  expect(await captions()).toContain('Ready.');

  await page.getByLabel('Language').selectOption('French, subtitled');

  await page.getByLabel('Loaf, fr.mp4').first().waitFor();
  expect(await captions()).toContain('Prêt.');
  expect(await page.locator('video').count()).toBe(1);
});

test('a screenplay is attached to a request, and its card has the cast’s voice and the stop that was asked for', async () => {
  const user = await studio.workspace();
  await user.putCharacter({ name: 'Maya', voice: 'Morag' });
  await user.putProject({ project: 'day' });
  const page = await signedIn(user);
  await visit(page, '/project?name=day');
  await page.button('Attach files').click();
  const buffer = Buffer.from('INT. BAKERY - DAY\n\nMaya bakes.\n\nMAYA\nReady.\n');
  await page.choose('Upload to the library', { name: 'loaf.fountain', mimeType: 'text/plain', buffer });
  await page.button('Attach loaf.fountain').click();
  await page.button('Close').click();
  await page.say('Make a film from this screenplay, and stop after the keyframes');

  await page.shows('Maya as Morag');
  await page.shows('a stop to review the keyframes');
});
