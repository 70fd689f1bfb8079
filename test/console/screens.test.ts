import { readFile } from 'node:fs/promises';
import { afterAll, expect, inject, test } from 'vitest';
import { fingerprintOf } from '../../adapters/providers/definition.ts';
import { markProviderFailing } from '../../store/purchases/providers.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { makeLongTalk } from '../support/long-talk.ts';
import { openMediaKit } from '../support/media.ts';
import { startSpeechServer } from '../support/recogniser.ts';
import { DESKTOP, PHONE, seriousFaults, settled, visit } from './browser.ts';
import { openConsole } from './stage.ts';

// The transcript, the templates, a batch's results and the providers.

const SCRIPT = 'So no no no we bake at green light. Then we rest. The green light oven is damn hot.';
const { programs } = inject('settings');
const kit = openMediaKit(programs);
const heard = SCRIPT.split(' ').map((word, index) => ({ word, start: index / 2 + 0.1, end: index / 2 + 0.4 }));
const [speech, fal] = await Promise.all([
  startSpeechServer(kit.pathOf, async () => heard),
  startFalDouble(programs, { admin: true }),
]);
const { studio, signedIn } = await openConsole({ GREENLIGHT_TRANSCRIBE_URL: speech.url, FAL_BASE_URL: fal.origin });
afterAll(() => Promise.all([speech.close(), fal.close()]).then(kit.close));

const lavfi = (source) => ['-f', 'lavfi', '-i', source];
const talk = await kit.make('talk.mp4', [
  ...lavfi('testsrc2=s=160x90:r=10:d=9.5'),
  ...lavfi("aevalsrc='sin(1400*t)*between(mod(t,0.5),0.1,0.4)/2':d=9.5:s=16000"),
  ...['-pix_fmt', 'yuv420p'],
]);
const file = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });

/** The page as it stands has no serious accessibility fault and does not spill, light on a desktop or dark on a phone. */
async function expectUsable(page) {
  const [own, faults] = [page.viewportSize(), []];
  for (const viewport of own.width === PHONE.width ? [DESKTOP, PHONE] : [PHONE, DESKTOP]) {
    await page.emulateMedia({ colorScheme: viewport === PHONE ? 'dark' : 'light' });
    await page.setViewportSize(viewport);
    await settled(page);
    faults.push(...(await seriousFaults(page)));
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) faults.push('It spills');
  }
  expect(faults).toEqual([]);
}

async function openTranscript(user, options) {
  const page = await signedIn(user, options);
  await visit(page, '/project?name=talk');
  await page.button('Transcript').click();
  const words = page.getByRole('region', { name: 'Words' });
  return Object.assign(page, {
    words,
    word: (text, place = 0) => words.getByText(text, { exact: true }).nth(place),
    reads: (text) => expect.poll(async () => (await words.locator('p').allTextContents()).join('').trim()).toBe(text),
  });
}

test('a recording is transcribed, and just the selected words are cut, corrected or bleeped, as unsaved edits', async () => {
  const user = await studio.workspace();
  await user.putProject({ project: 'talk', media: await user.imported(talk) });
  const page = await openTranscript(user);
  await page.shows('No transcript yet');
  await expectUsable(page);
  await page.button('Transcribe').click();
  await page.reads(SCRIPT);

  await page.word('no', 1).dragTo(page.word('no', 2));
  await page.shows('2 words · 0.8 s');
  await page.locator('.clock', { hasText: '0:01.1' }).waitFor();
  await expectUsable(page);
  await page.button('Cut').click();
  await page.reads(SCRIPT.replace('no no ', ''));

  await page.word('Then').click();
  await page.keyboard.press('Shift+ArrowDown');
  await page.keyboard.press('Delete');
  await page.reads('So no we bake at green light. The green light oven is damn hot.');
  await page.keyboard.press('Control+z');
  await page.reads(SCRIPT.replace('no no ', ''));

  await page.getByLabel('Find in the transcript').fill('Green li');
  await page.shows('2 found');
  await page.keyboard.press('Enter');
  await page.button('Correct').click();
  await page.getByLabel('Wherever “green light” is said').check();
  await page.getByRole('dialog').getByRole('button', { name: 'Correct' }).click();
  await page.getByRole('alert').getByText('already reads').waitFor();
  await expectUsable(page);
  await page.getByLabel('They should read').fill('Greenlight');
  await page.keyboard.press('Enter');
  await page.word('Greenlight').waitFor();
  await page.word('damn').click();
  await page.button('Bleep').click();
  const edited = 'So no we bake at Greenlight. Then we rest. The Greenlight oven is [bleep] hot.';
  await page.reads(edited);
  expect((await user.getTranscript({ project: 'talk' })).text).toBe(SCRIPT);

  await page.button('Save').click();
  await page.shows('Revision 2');
  expect((await user.getTranscript({ project: 'talk' })).text).toBe(edited);
  await page.word('we', 1).click();
  await page.keyboard.press(' ');
  await page.words.locator('[aria-current]', { hasText: 'hot.' }).waitFor();

  const phone = await openTranscript(user, { viewport: PHONE, hasTouch: true });
  await phone.word('we').tap();
  await phone.word('we', 1).tap();
  await expectUsable(phone);
  await phone.button('Cut').tap();
  await phone.reads('So no rest. The Greenlight oven is [bleep] hot.');
});

test('three hours of words keep few in the page, follow the playhead, and are searched whole', async () => {
  const user = await studio.workspace();
  await user.putProject({ project: 'talk', media: await user.imported(...(await makeLongTalk(kit))) });
  const page = await openTranscript(user);
  await page.getByLabel('Find in the transcript').fill('end2249');
  await page.shows('1 found');
  await page.keyboard.press('Enter');
  await page.shows('179:55');
  expect(await page.locator('.sentence').count()).toBeLessThan(40);
  await expectUsable(page);

  await page.words.evaluate((words) => words.scrollTo(0, 40_000));
  await page.button('To the playhead').click();
  await page.locator('.sentence [aria-current]', { hasText: 'end2249' }).waitFor();
  await page.getByRole('slider').fill('5');
  await page.shows('end1.');
});

test('a template is previewed with slots, shapes and rows, and goes on to a video, a project or a batch', async () => {
  const user = await studio.workspace();
  await user.putProject({ project: 'talk', media: await user.imported(talk) });
  await user.addRecipe({
    yaml: 'name: product-promo template\nsteps: [{ tool: timeline.text, input: { text: Mine } }]',
  });
  const page = await signedIn(user);
  await page.keyboard.type('gt');
  await page
    .getByRole('link', { name: /Product promo/ })
    .locator('img')
    .waitFor();
  await expectUsable(page);
  await page.getByRole('link', { name: /Product promo/ }).click();

  const still = page.getByRole('region', { name: 'Preview' }).getByRole('img');
  const shows = async (slots, size = { width: 720, height: 1280 }) => {
    const { image } = await user.drawTemplate({ template: 'product-promo', slots, ...size });
    await expect.poll(async () => (await still.getAttribute('src')) === image).toBe(true);
  };
  await shows({});
  await expectUsable(page);
  await page.button('Make the video').click();
  await page.shows('Fill in name first');
  await page.keyboard.press('Escape');
  await page.getByLabel('Name').fill('Rye loaf');
  await page.button('Choose the photo').click();
  await page.button('Use talk.mp4').click();
  await page.button('16:9').click();
  const [{ id: photo }] = await user.listAssets({});
  const wide = { width: 1280, height: 720 };
  await shows({ name: 'Rye loaf', photo, price: '', tagline: '' }, wide);

  await page.submit('Make the video');
  await page.shows(/with "Rye loaf"/);
  await page.shows('Render the project as MP4 in 16:9');
  await page.goBack();
  await page.submit('Add to a project', { Project: { option: 'talk' } });
  await page.shows(/Add the template "product-promo" at 9\.5\ss/);
  await page.goBack();

  const rows = 'id,Name,Price,Photo\nbun,Bun,$2,\ntart,A much longer tart,$4,talk.mp4\npie,Pie,$5,gone.jpg';
  await page.choose('Choose a table', file('menu.csv', rows));
  await page.button('Longest').click();
  await shows({ name: 'A much longer tart', price: '$4', photo, tagline: '' });
  await page.button('1 problem').click();
  await page.shows('the library has no "gone.jpg"');
  await expectUsable(page);
  await page.submit('Make 3 rows');
  await page.shows('Run the recipe product-promo template 2 for each row');
  await page.button('Approve').waitFor();
  expect(await user.getRecipe({ recipe: 'product-promo template' })).toMatchObject({ version: 1 });
  expect(await user.saveTemplateRecipe({ template: 'product-promo' })).toEqual({
    recipe: 'product-promo template 2',
    version: 1,
  });
});

test('a template of your own is uploaded, shows what cannot be read, and is removed', async () => {
  const page = await signedIn(await studio.workspace());
  await visit(page, '/templates');
  const html = '<p style="position: absolute; top: 0; font-size: 40px; color: red">{{line}}</p>';
  await page.choose('Upload', file('Edge case.html', html));
  await page.shows(/\{\{line\}\}.*safe area/);
  await expectUsable(page);
  const [saved] = await Promise.all([page.waitForEvent('download'), page.button('HTML').click()]);
  expect(await readFile(await saved.path(), 'utf8')).toBe(html);
  await page.submit('Remove edge-case');
  await page.getByRole('link', { name: /Product promo/ }).waitFor();
  expect(await page.getByText('Yours').count()).toBe(0);
});

test('a batch is a grid of what its rows made, which is filtered, and opens each row with its files', async () => {
  const user = await studio.workspace();
  const steps = [
    { tool: 'timeline.resize', input: { width: 90, height: 160 } },
    {
      tool: 'timeline.template',
      input: { template: 'product-promo', seconds: 1, slots: { name: '{{name}}', photo: '{{photo}}' } },
    },
    { tool: 'export.render', input: { shapes: ['9:16', '1:1'] } },
  ];
  const slots = { name: {}, photo: { type: 'media', default: '' } };
  await user.addRecipe({ yaml: JSON.stringify({ name: 'ad', slots, steps }) });
  const rows = 'id,name,photo\nbun,Cinnamon bun,\ntart,Lemon tart,\npie,Pie,gone.jpg';
  const run = await user.rest(await user.startRun({ recipe: 'ad', rows, mode: 'plan' }));
  const page = await signedIn(user);
  await visit(page, `/runs/${run.id}/rows`);
  await page.shows('No row has started');
  await user.carryOut(run);

  await page
    .button(/Completed tart/)
    .locator('img')
    .waitFor();
  await page.button('Made 2').waitFor();
  await expectUsable(page);
  await page.button('Not made 1').click();
  await page.button(/pie.*gone\.jpg/).waitFor();
  expect(await page.locator('.tile').count()).toBe(1);
  await page.button('All 3').click();
  await page.button(/Completed bun/).click();
  await page.button('Next row').click();
  const details = page.getByRole('dialog', { name: 'tart' });
  await details.locator('video').nth(1).waitFor();
  await expectUsable(page);
  const [saved] = await Promise.all([page.waitForEvent('download'), details.getByText('Download').first().click()]);
  const { outputs } = await user.getRun({ run: (await user.getRowResults({ run: run.id }))[1].run });
  expect(await readFile(await saved.path())).toEqual(await readFile(outputs[0].path));

  await page.keyboard.press('Escape');
  await page.getByLabel('Find a row').fill('cinnamon');
  await page.button('Table').click();
  await expect
    .poll(() => page.getByRole('row').allTextContents())
    .toEqual([expect.anything(), expect.stringContaining('bun')]);
});

test('an admin connects a key that is never shown again, checks it, sets fallbacks and compares the bill', async () => {
  const user = await studio.workspace();
  const page = await signedIn(user);
  const replies = [];
  page.on('response', (reply) => reply.url().includes('/operations/') && replies.push(reply.text().catch(() => '')));
  await visit(page, '/settings/providers');
  await page.shows('Nothing was bought in this month');
  await expectUsable(page);

  await page.submit('Connect a key to fal', { Key: 'a-mistyped-key' });
  await page.button('Check fal').click();
  await page.getByRole('list', { name: 'Failed' }).getByText('does not accept the key').waitFor();
  await page.keyboard.press('Escape');
  await page.submit('Replace the key to fal', { Key: fal.key });
  await page.button('Check fal').click();
  await page.shows('Nothing wrong was found');
  expect(fal.jobs()).toEqual([]);
  await expectUsable(page);
  await page.button(/^Buy one for/).click();
  await page.shows('The job was delivered');
  await page.keyboard.press('Escape');

  const [first, second] = ['google/nano-banana-2.1', 'replicate/google/nano-banana-2.1'];
  await page.button('Models for images').click();
  await page.getByLabel('Add a model').selectOption(second);
  await expectUsable(page);
  await page.button('Save').click();
  await page.shows(`then ${second} Not connected`);
  expect((await user.listModels()).find(({ id }) => id === first).fallbacks).toEqual([second]);

  await markProviderFailing(studio.db, 'fal', fingerprintOf(fal.key), 'It cannot be reached.', false);
  await page.reload();
  await page.shows(/Failing on this workspace’s account since .*cannot be reached/);
  await page.shows(`${first} Failing`);

  await page.button('Compare with the bill').click();
  await page.shows('agree with the books');
  fal.jobs()[0].micros *= 3;
  await page.button('Compare with the bill').click();
  await page.shows('differ on 1 job');
  await expectUsable(page);
  const [saved] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name: 'CSV' }).click()]);
  expect(await readFile(await saved.path(), 'utf8')).toContain('other_amount');

  await page.button('Replace the key to fal').click();
  expect(await page.getByLabel('Key', { exact: true }).inputValue()).toBe('');
  const kept = await page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }]));
  expect([kept, await page.content(), ...(await Promise.all(replies))].join()).not.toContain(fal.key);
  await page.keyboard.press('Escape');
  await page.getByRole('link', { name: 'Billed at another amount' }).click();
  await page.getByRole('heading', { name: /Buy a trial job/, level: 1 }).waitFor();
});
