import { readFile } from 'node:fs/promises';
import { unzipSync } from 'fflate';
import { afterAll, expect, inject, onTestFinished, test } from 'vitest';
import { shotList } from '../films/films.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { image, place } from '../support/steps.ts';
import { workbookOf } from '../support/workbook.ts';
import { PHONE, visit } from './browser.ts';
import { openConsole, TINY_FILM } from './stage.ts';

const fal = await startFalDouble(inject('settings').programs);
afterAll(() => fal.close());
const { studio, api, clips, openPage, signedIn, withClips } = await openConsole(fal.env);

const file = (name, content) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
const poster = (prompt) =>
  `name: poster\nslots: { subject: { default: a gull } }\nsteps: [{ tool: generate.image, input: { prompt: "${prompt}" } }]`;
const film = (more) => [{ ...TINY_FILM, input: { ...TINY_FILM.input, shots: 2, seconds: 4, ...more } }];

test('a wrong key is said to be wrong, and stays in its field while the session is checked again', async () => {
  const page = await openPage();
  await page.goto(api.url);
  await page.getByLabel('API key').fill('gl_key_wrong');
  const session = await page.holdAnswers('getMe');
  await page.button('Sign in').click();
  await session.answered;
  await page.shows('The key is unknown');
  session.release();
  expect(await page.getByLabel('API key').inputValue()).toBe('gl_key_wrong');
});

test('a card warns of too few credits, the cap and the brake, and unticking a step changes what it runs and costs', async () => {
  const user = await studio.workspace({ credits: 1 });
  await user.setBrake({ paused: true });
  const project = 'A project whose name is far too long to fit on one line of a phone';
  const run = await user.plan([image('a cove'), place(1), image('a pier')], { project });
  await user.changeSettings({ monthlyCap: 7 });
  const page = await signedIn(user, { viewport: PHONE });
  await visit(page, `/inbox/${run.id}`);
  await page.shows('The plan may spend 8 credits, and 1 is available.');
  const word = await page.getByText('in', { exact: true }).boundingBox();
  expect(word.height).toBeLessThan(30);

  await page.submit('Add credits', { Credits: '20' });
  await page.shows('the monthly cap leaves 7');
  await page.button('Resume spending').click();
  await page.getByLabel('Run step 1').uncheck();
  await page.shows('Needs an unticked step');
  expect(await page.getByLabel('Run step 2').isChecked()).toBe(false);
  expect(await page.locator('.cost strong').innerText()).toBe('4 credits');
  expect(await page.locator('.notice').count()).toBe(0);
  await page.button('Approve').click();
  await page.shows('Completed');

  await visit(page, '/spend');
  await page.shows('4 of the cap of 7 credits held or spent, which leaves 3.');
  await visit(page, '/spend/ledger');
  for (const name of [/Hold.* -4$/, /Charge.* \(-4\)$/, /Grant.* \+20$/])
    await page.getByRole('row', { name }).waitFor();
});

test('a step that an unticked one shortens shows what would be bought', async () => {
  const user = await withClips();
  const music = { tool: 'generate.music', input: { prompt: 'calm' } };
  const run = await user.plan([image('a cove'), place(1), music], { project: 'day' });
  const page = await signedIn(user);
  await visit(page, `/runs/${run.id}`);
  await page.getByLabel('Run step 1').uncheck();
  await page.shows('Needs an unticked step');
  const shown = (await page.locator('.step-change').last().innerText()).replace(/\s/g, ' ');
  await page.button('Approve').click();
  await page.shows('Completed');

  expect(shown).toBe((await user.getRun({ run: run.id })).plan.steps[2].change);
  expect(shown).not.toBe(run.plan.steps[2].change);
});

test('a paused board says why, and once stopped keeps its shots and what they cost', async () => {
  const user = await studio.workspace();
  await user.setBrake({ paused: true });
  const run = await user.finish(film({ tier: 'stills' }));
  const page = await signedIn(user);
  await visit(page, `/runs/${run.id}/film`);
  await page.shows('Held by the brake');
  fal.failNext('never-ends');
  await page.button('Resume spending').click();
  await expect
    .poll(async () => (await user.listJobs({ run: run.id, pieces: true })).some(({ state }) => state === 'submitted'))
    .toBe(true);
  await user.cancelRun({ run: run.id });
  const { spent } = await user.ended(run);
  fal.finishJobs();

  await visit(page, `/runs/${run.id}`);
  await page.getByRole('list', { name: 'Steps' }).getByTitle('Stopped').waitFor();
  await page.getByRole('link', { name: 'Board' }).click();
  expect(spent).toBeGreaterThan(0);
  await page.shows(`${spent} credits spent`);
  expect(await page.getByRole('list', { name: 'Shots' }).getByTitle('Stopped').count()).toBe(2);
});

test('a dropped shot is no part of a film’s length, and a fork of that turn opens on the film', async () => {
  const user = await studio.workspace();
  const { id: conversation } = await user.startConversation({ project: 'day' });
  fal.failFor('An owl', 'content-policy');
  const run = await user.finish(film({ tier: 'stills', script: shotList('An owl', 'A hare') }), { conversation });
  const page = await signedIn(user);
  await visit(page, `/runs/${run.id}/film`);
  await page.button('Drop the shot').click();
  await page.locator('header').getByText('Completed').waitFor();
  await page.shows('1 of 1 shot made · 1 dropped · 2 s');

  await visit(page, '/project?name=day');
  await page.button(/^Fork from here/).click();
  await page.getByRole('heading', { name: 'day fork' }).waitFor();
  await page.getByRole('region', { name: 'Timeline' }).waitFor();
  const [made] = (await user.getRun({ run: run.id })).projects;
  const [fork, original] = await Promise.all(['day fork', made].map((project) => user.getProject({ project })));
  expect(fork.hash).toBe(original.hash);
});

test('an old version of a recipe opens and runs, and its half-made batch says what is kept and downloads it', async () => {
  const user = await studio.workspace();
  for (const prompt of ['old {{subject}}', 'new {{subject}}']) await user.addRecipe({ yaml: poster(prompt) });
  const page = await signedIn(user);
  await visit(page, '/recipes/poster');
  await page.getByLabel('Version').selectOption('1');
  await page.shows('old {{subject}}');
  await page
    .getByLabel('Rows (CSV or XLSX)')
    .setInputFiles(file('rows.xlsx', workbookOf([['subject'], ['a net'], ['an oar']])));
  await page.button('Plan a run').click();
  fal.failNext('content-policy');
  await page.button('Approve').click();

  await page.shows('The rows that were made are kept.');
  expect(await page.getByRole('alert').innerText()).not.toMatch(/greenlight|run_|recipe\.run/);
  await page.getByRole('link', { name: 'Rows' }).click();
  await page.button(/^Completed/).waitFor();
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download all').click()]);
  expect(Object.keys(unzipSync(await readFile(await download.path())))).toEqual([
    expect.stringMatching(/^row-\d\./),
    'results.csv',
  ]);
  expect((await user.listAssets({}))[0].origin.prompt).toMatch(/^old /);
});

test('a schedule’s times and end are in its own zone, its end is removed, and its errors name the form’s fields', async () => {
  const user = await studio.workspace();
  await user.addRecipe({ yaml: poster('{{subject}}') });
  const page = await signedIn(user, { timezoneId: 'America/Los_Angeles' });
  await visit(page, '/schedules');
  await page.submit('New schedule', {
    When: '0 9 29 2 *',
    'Time zone': 'Asia/Tokyo',
    'Credits a run': '1',
    'Credits a month': '50',
    'Stop at': '2090-06-01T18:30',
  });
  await page.shows('The recipe may cost 4 credits, which is over its budget of 1 a run.');
  const [{ id: schedule, timing }] = await user.listSchedules({});
  onTestFinished(() => user.deleteSchedule({ schedule }));
  expect(Date.parse(timing.until)).toBe(Date.parse('2090-06-01T09:30Z'));
  await page.shows(/Feb 29, \d+, 9:00.AM GMT\+9/);
  await page.shows(/Jun 1, 2090, 6:30.PM GMT\+9/);
  await page.shows(/^1 credit a run/);

  await page.button('Change').click();
  expect(await page.getByLabel('Stop at').inputValue()).toBe('2090-06-01T18:30');
  await page.getByLabel('When').fill('at nine');
  await page.getByRole('dialog').locator('[type=submit]').click();
  await page.shows(/^When: Expected five cron fields/);
  await page.button('Cancel').click();
  await page.submit('Change', { 'Stop at': '' });
  await page.shows('Never');
});

test('the library takes the good files of an upload, adds subtitles later, is searched, and deletes what is unused', async () => {
  const user = await withClips();
  const page = await signedIn(user);
  await page.clock.install();
  await visit(page, '/library');
  await page.choose('Upload', [file('broken.mp4', 'not a video'), file('Harbour talk.mp4', await readFile(clips[0]))]);
  await page.shows(/1 of 2 files could not be added.*broken\.mp4/s);
  await page.button(/Harbour talk/).waitFor();
  await page.clock.fastForward(13_000);
  await page.getByText('could not be added').waitFor({ state: 'hidden' });

  await page.getByLabel('Search the library').fill('TALK harb');
  await page.button(/dawn/).waitFor({ state: 'hidden' });
  await page.button(/Harbour talk/).click();
  await page.button('Add subtitles').click();
  await page.getByLabel('Subtitle file').setInputFiles(file('words.srt', '1\n00:00:00,000 --> 00:00:01,000\nAhoy\n'));
  await page.button('Add').click();
  await page.shows('is now the transcript');
  const [{ id }] = await user.listAssets({ search: 'harbour' });
  expect(await studio.db.rows`select from analyses where asset_id = ${id} and kind = 'transcript'`).toHaveLength(1);

  async function erase(name) {
    await page.button(name).click();
    await page.button('Delete').click();
    await page.button('Delete', page.getByRole('dialog', { name: 'Delete the file' })).click();
  }
  await erase(/Harbour talk/);
  await page.shows('No file has those words');
  await page.getByLabel('Search the library').fill('');
  await erase(/dawn/);
  await page.shows('"dawn.mp4" is used by the project "day".');
  expect(await user.listAssets({})).toHaveLength(2);
});

test('an error does not cover Save', async () => {
  const page = await signedIn(await withClips());
  await visit(page, '/project?name=day');
  await page.drag(/^dusk/, 'end', -0.5);
  await page.button('Library').click();
  await page.choose('Upload to the library', file('broken.mp4', 'not a video'));
  await page.shows('broken.mp4');
  const [toast, save] = await Promise.all([page.locator('.toast').boundingBox(), page.button('Save').boundingBox()]);
  expect(toast.y + toast.height).toBeLessThan(save.y);
});
