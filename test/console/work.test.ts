import { afterAll, expect, onTestFinished, test } from 'vitest';
import { probe } from '../../adapters/ffmpeg/probe.ts';
import { toTicks } from '../../domain/time.ts';
import { NEON, signedByNewKey } from '../plugins/neon.ts';
import { startFeedServer } from '../support/feed-server.ts';
import { startPlatformDouble } from '../support/platform-double.ts';
import { image } from '../support/steps.ts';
import { PHONE, visit } from './browser.ts';
import { chromiumTest, openConsole, TINY_FILM } from './stage.ts';

const platforms = await startPlatformDouble();
const shop = await startFeedServer();
afterAll(() => Promise.all([platforms.close(), shop.close()]));
const { studio, api, openPage, signedIn, withClips } = await openConsole({
  ...platforms.env,
  GREENLIGHT_MEDIA_ORIGIN: shop.url,
});

const file = (name, text, encoding = 'utf8') => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text, encoding) });

test('hand edits trim, pull out, move and delete, and what was off with the agent’s edit is remembered', async () => {
  const user = await withClips();
  await user.finish('Remove the first second of the first clip', { project: 'day' });
  const page = await signedIn(user);
  await visit(page, '/project?name=day');
  const clipAt = (name, from, to) => page.button(`${name}.mp4, 0:0${from} to 0:0${to}`).waitFor();

  await page.drag(/^dusk/, 'end', -0.5);
  await clipAt('dusk', '1.0', '2.0');
  await page.drag(/^dusk/, 'body', -0.9);
  await clipAt('dusk', '0.0', '1.0');
  // Each is pulled further than its footage goes.
  await page.drag(/^dawn/, 'start', -1.2);
  await clipAt('dawn', '1.0', '3.0');
  await page.drag(/^dusk/, 'end', 1.5);
  await clipAt('dusk', '0.0', '2.0');
  await page.getByLabel('Playhead', { exact: true }).fill('1');
  await page.keyboard.press('s');
  await clipAt('dusk', '1.0', '2.0');
  await page.keyboard.press('Delete');
  await clipAt('dawn', '1.0', '3.0');
  await page.button('Save').click();

  await page.button('Timing').click();
  const { items } = (await user.getTimeline({ project: 'day' })).tracks[0];
  expect(items).toMatchObject([
    { name: 'dusk.mp4', seconds: 1, source: { start: 1 } },
    { name: 'dawn.mp4', seconds: 2, source: { start: 0 } },
  ]);
  await page.shows('Kept for later plans');
  await visit(page, '/settings/knowledge');
  await page.shows('Timing');
  await page.submit('Forget this feedback');
  await page.shows('Nothing is remembered yet');
});

chromiumTest('a clip is pulled out even if it is let go before the length of its footage is known', async () => {
  const user = await withClips();
  await user.finish('Remove the last second of the first clip', { project: 'day' });
  const page = await signedIn(user);
  const asset = await page.holdAnswers('getAsset');
  await visit(page, '/project?name=day');
  await page.drag(/^dawn/, 'end', 1.5);
  asset.release();

  await page.shows('1 unsaved edit');
  expect(await page.button('dawn.mp4, 0:00.0 to 0:02.0').count()).toBe(1);
});

chromiumTest('a list shows what was added while it was first loading', async () => {
  const page = await signedIn(await studio.workspace());
  const feedback = await page.holdAnswers('listFeedback');
  await visit(page, '/settings/knowledge');
  await feedback.answered;
  await page.submit('Add', { 'In a sentence': 'Fewer titles' });
  feedback.release();

  await expect
    .poll(() => page.getByRole('listitem').allInnerTexts())
    .toEqual([expect.stringContaining('Fewer titles')]);
});

chromiumTest('a button that is still busy says that it takes no press', async () => {
  const page = await signedIn(await withClips());
  await visit(page, '/project?name=day');
  await page.shows('Say what you want');
  const credits = await page.holdAnswers('getCredits');
  await page.button('Speak a request').click();
  expect(await page.button('Stop and send').isDisabled()).toBe(true);
  credits.release();
  await expect.poll(() => page.button('Stop and send').isDisabled()).toBe(false);
});

chromiumTest('a finger trims and moves the clip that it has selected, and no other', async () => {
  const page = await signedIn(await withClips(), { viewport: PHONE, hasTouch: true });
  await visit(page, '/project?name=day');
  await page.button('Timeline').tap();
  await page.swipe(/^dawn/, 'end', -0.5);
  await page.button(/^dusk/).tap();
  await page.swipe(/^dusk/, 'end', -0.5);
  await page.button('dusk.mp4, 0:02.0 to 0:03.0').waitFor();
  await page.swipe(/^dusk/, 'body', -1.9);
  await page.button('dawn.mp4, 0:01.0 to 0:03.0').waitFor();
  expect(await page.button('dusk.mp4, 0:00.0 to 0:01.0').count()).toBe(1);
});

test('a post is confirmed on its card, and goes out only once its video has been shown and passed', async () => {
  const user = await withClips();
  const remote = platforms.addAccount('youtube');
  await user.connectAccount({ platform: 'youtube', ...remote.credentials });
  const page = await signedIn(user);
  await visit(page, '/project?name=day');
  await page.say('Post it to YouTube after I review it');
  expect(await page.button('Approve').isDisabled()).toBe(true);
  await page.getByRole('group', { name: 'Confirmations' }).getByRole('checkbox').check();
  await page.button('Approve').click();
  await page.button('Post now').waitFor();
  await page
    .getByRole('list', { name: 'Results' })
    .locator('video')
    .evaluate((video) => video.play());
  expect([remote.posts, await page.getByLabel('Your answer').count()]).toEqual([[], 0]);
  await page.button('Post now').click();
  await page.getByRole('link', { name: 'Completed' }).waitFor();
  const link = await page.getByRole('link', { name: 'Open', exact: true }).getAttribute('href');
  expect(remote.posts.map(({ id }) => `https://www.youtube.com/watch?v=${id}`)).toEqual([link]);
});

test('a project is restored, exported, copied and erased, and its copy keeps the footage', async () => {
  const user = await withClips();
  await user.finish('Delete the first clip', { project: 'day' });
  const page = await signedIn(user);
  await visit(page, '/project?name=day');
  await page.button('History').click();
  await page.button('Restore revision 1').click();
  await page.shows('Revision 3');

  const [download] = await Promise.all([page.waitForEvent('download'), page.submit('Export')]);
  const { duration, picture } = await probe(studio.settings.programs, await download.path(), 'the export');
  expect([download.suggestedFilename(), picture.width, duration]).toEqual(['day.mp4', 160, toTicks(4)]);

  await page.submit('Work on a copy', { Name: 'night' });
  await page.getByRole('heading', { name: 'night' }).waitFor();
  await page.requestBox.fill('half a thought');
  await page.goBack();
  await page.getByRole('heading', { name: 'day' }).waitFor();
  await page.button('Erase the project').click();
  await page.getByLabel('Type its name').fill('night');
  await page.keyboard.press('Enter');
  await page.shows('That is not the project’s name');
  await page.getByLabel('Type its name').fill('day');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'Projects' }).waitFor();
  expect(await user.listProjects({})).toMatchObject([{ name: 'night' }]);
  expect((await user.listAssets({})).map(({ name }) => name).sort()).toEqual(['dawn.mp4', 'dusk.mp4']);
  await page.getByRole('link', { name: 'night' }).click();
  expect(await page.requestBox.inputValue()).toBe('half a thought');
});

test('a run that is paused for credits is topped up from the inbox, and finishes', async () => {
  const user = await studio.workspace({ credits: 2 });
  await user.setBrake({ paused: true });
  for (const prompt of ['a kite', 'a gull']) await user.finish([image(prompt)], { request: prompt });
  await user.setBrake({ paused: false });
  const page = await signedIn(user);

  await page.getByRole('link', { name: 'Inbox' }).click();
  await page.getByRole('link', { name: /Waiting for credits/ }).click();
  await page.shows('It needs 2 credits for its next purchase, with 0 available.');
  await page.submit('Add credits', { Credits: '10', Note: 'Top-up' });
  await page.shows('Completed');
  await page.shows('Nothing is waiting');
  await expect.poll(() => user.getCredits({})).toMatchObject({ available: 8, held: 0, spent: 4 });
});

test('one shot is remade from the board, for the price of that shot', async () => {
  const user = await studio.workspace();
  const film = await user.finish([{ ...TINY_FILM, input: { ...TINY_FILM.input, shots: 2, seconds: 4 } }]);
  const page = await signedIn(user);
  await visit(page, `/runs/${film.id}`);
  await page.getByRole('link', { name: 'Board' }).click();
  await page.submit(page.getByRole('list', { name: 'Shots' }).getByRole('button').last(), { different: 'at night' });
  await page.button('Approve').click();
  await page.locator('header').getByText('Completed').waitFor();

  const [remake] = await user.listRuns({});
  const [was, now] = await Promise.all([film, remake].map(({ id }) => user.getFilm({ run: id })));
  expect(now.shots.map(({ asset }, index) => asset === was.shots[index].asset)).toEqual([true, false]);
  expect(remake.spent).toBe(film.spent / 2);
});

test('a run becomes a recipe, which runs with a slot, and then on a schedule with rows from a spreadsheet', async () => {
  const user = await studio.workspace();
  const run = await user.finish([image('a kite')]);
  const page = await signedIn(user);
  await visit(page, `/runs/${run.id}`);
  await page.submit('Save as recipe', { Name: 'Daily kite' });
  await page.getByLabel('Prompt').fill('a red balloon');
  await page.button('Plan a run').click();
  await page.button('Approve').click();
  await expect.poll(async () => (await user.listAssets({}))[0].name).toBe('Image: a red balloon');

  await visit(page, '/schedules');
  await page.submit('New schedule', {
    When: '0 0 29 2 *',
    'Credits a run': '5',
    'Credits a month': '50',
    Rows: file('rows.csv', '\ufeffprompt\r\na café', 'utf16le'),
  });
  const [schedule] = await user.listSchedules({});
  onTestFinished(() => user.deleteSchedule({ schedule: schedule.id }).catch(() => {}));
  await page.shows('on day 29 of the month, only in February');
  await page.submit('Run now');
  await page.getByRole('row', { name: /Completed a café/ }).waitFor();

  await page.submit('Upload rows', { Rows: file('rows.csv', '\uFEFFprompt\r\na café\r\na crêpe', 'utf16le') });
  await page.getByRole('row', { name: /Unused a crêpe/ }).waitFor();
  await page.submit('Change', { 'Credits a run': '6' });
  await page.button('Pause').click();
  await page.button('Resume').waitFor();
  expect(await user.listSchedules({})).toMatchObject([{ state: 'paused', budget: 6, spentThisMonth: 2, rowsLeft: 1 }]);
  await page.submit('Delete the schedule');
  await page.shows('No schedules yet');
  expect(await user.listSchedules({})).toEqual([]);
});

test('a schedule follows a feed’s URL, and makes every new row each time', async () => {
  const user = await studio.workspace();
  await user.addRecipe({
    yaml: 'name: menu\nslots: { dish: {} }\nsteps: [{ tool: generate.image, input: { prompt: "{{dish}}" } }]',
  });
  shop.files.set('/menu.csv', 'id,dish\n1,soup\n2,pie');
  const page = await signedIn(user);
  await visit(page, '/schedules');
  await page.submit('New schedule', {
    When: '0 0 29 2 *',
    'Credits a run': '5',
    'Credits a month': '50',
    'Or a feed’s URL': `${shop.url}/menu.csv`,
    'Each time, make': { option: 'all' },
  });
  const [schedule] = await user.listSchedules({});
  onTestFinished(() => user.deleteSchedule({ schedule: schedule.id }));
  await page.shows(schedule.feed);
  await page.submit('Run now');
  const made = async () => (await user.listAssets({})).map(({ name }) => name).sort();
  await expect.poll(made).toEqual(['Image: pie', 'Image: soup']);
});

test('a recipe is uploaded and rewritten as YAML, and each row of its batch leads to its run', async () => {
  const user = await studio.workspace();
  const page = await signedIn(user);
  const yaml = (tool, prompt) =>
    `name: menu\nslots: { dish: {} }\nsteps: [{ tool: ${tool}, input: { prompt: "${prompt}" } }]`;
  await visit(page, '/recipes');
  await page.choose('Upload', file('menu.yaml', `\uFEFF${yaml('generate.image', '{{dish}} à la crème')}`, 'utf16le'));
  await page.button('Edit').click();
  expect(await page.getByLabel('YAML').inputValue()).toContain('à la crème');
  await page.getByLabel('YAML').fill(yaml('generate.picture', '{{dish}}'));
  await page.button('Save').click();
  await page.getByRole('alert').getByText('generate.picture').waitFor();
  await page.getByLabel('YAML').fill(yaml('generate.image', 'fresh {{dish}}'));
  await page.button('Save').click();
  await page.shows('Version 2');

  await page
    .getByLabel('Rows (CSV or XLSX)')
    .setInputFiles(file('rows.csv', '\uFEFFdish\r\npâté\r\ncrème brûlée\r\n', 'utf16le'));
  await page.button('Plan a run').click();
  await page.button('Approve').click();
  await page.getByRole('link', { name: 'Rows' }).click();
  await page.button('Table').click();
  await page.getByRole('row', { name: /Completed.*crème brûlée/ }).waitFor();
  await page.getByRole('row', { name: /Completed.*pâté/ }).click();
  await page.getByRole('img', { name: 'Image: fresh pâté' }).waitFor();
});

test('an admin connects an account, trusts a pack, and lets a member in, out and off the workspace', async () => {
  const user = await studio.workspace();
  const page = await signedIn(user);
  const { clientId, clientSecret, refreshToken } = platforms.addAccount('youtube').credentials;
  await visit(page, '/settings/accounts');
  await page.submit('Connect', { 'Client id': clientId, 'Client secret': clientSecret, 'Refresh token': refreshToken });
  await page.shows('on YouTube');
  await page.submit(/^Disconnect/);
  await page.shows('No account is connected');

  await visit(page, '/settings/providers');
  await page.submit('Connect a key to fal', { Key: 'a-key-that-buys-nothing' });
  await page.submit('Limits at fal', { 'Jobs at once': '7' });
  await page.shows('On this workspace’s account, 7 at once');
  await page.submit('Disconnect fal');
  await expect.poll(async () => (await user.listProviders())[0].account).not.toBe('workspace');

  const { pack, signer } = signedByNewKey(NEON);
  await visit(page, '/settings/plugins');
  await page.choose('Install', file('neon.json', 'neon'));
  await page.shows('neon.json is not a pack');
  await page.choose('Install', file('neon.json', `\ufeff${JSON.stringify(pack)}`, 'utf16le'));
  await page.shows('Outside the policy');
  await page.getByLabel('Allow').selectOption('signed');
  await page.getByLabel('Trusted signers').fill(signer);
  await page.button('Save').click();
  await page.getByText('Signed', { exact: true }).waitFor();

  await visit(page, '/settings/members');
  async function secret(label) {
    const value = await page.getByRole('textbox', { name: label }).inputValue();
    await page.keyboard.press('Escape');
    return value;
  }
  await page.submit('Add', { Member: 'auditor', Role: { option: 'viewer' } });
  await page.submit('Change the role of auditor', { Role: { option: 'approver' } });
  await page.submit('New key', { Member: 'backend' });
  const send = api.withKey(await secret('API key'));
  expect((await send('GET /v1/runs')).status).toBe(200);
  await page.submit(/^Revoke key/);
  expect((await send('GET /v1/runs')).status).toBe(401);

  await page.button('Make a sign-in link for auditor').click();
  const theirs = await openPage();
  await theirs.goto(await secret(/^Sign-in link/));
  await visit(theirs, '/settings');
  await theirs.shows('auditor, approver');
  expect(await theirs.button('Add credits').isDisabled()).toBe(true);
  const [{ name, value }] = await theirs.context().cookies();
  await theirs.button('Sign out').click();
  await theirs.shows('Sign in to Greenlight');
  expect((await api.withKey()('GET /v1/runs', undefined, { cookie: `${name}=${value}` })).status).toBe(401);

  await theirs.goto(api.url + (await user.createSignInLink({ member: 'auditor' })).url);
  await theirs.getByRole('heading', { name: 'Projects' }).waitFor();
  await page.submit('Remove auditor');
  await theirs.reload();
  await theirs.shows('Sign in to Greenlight');
  await expect.poll(() => page.getByText('auditor').count()).toBe(0);
});

test('removing a member shows what they approved in advance, which is paused until it is taken over', async () => {
  const user = await studio.workspace();
  const ana = await api.member(user, 'approver', 'ana');
  await ana('POST /v1/rules', { upTo: 7, monthly: 50 });
  const page = await signedIn(user);
  await visit(page, '/settings/members');
  await page.button('Remove ana').click();
  await page.shows('Any plan, up to 7 credits each');
  await page.getByRole('dialog').locator('[type=submit]').click();
  await expect.poll(() => user.listRules()).toMatchObject([{ pausedAt: expect.any(Date) }]);

  await visit(page, '/settings/rules');
  await page.button('Take over').click();
  await page.shows('given by tester');
  expect(await user.listRules()).toMatchObject([{ pausedAt: null }]);
});

test('limits, an approval in advance, the brand, a document and the brake are set, and a request takes a file', async () => {
  const user = await withClips();
  const page = await signedIn(user);
  await visit(page, '/settings/rules');
  await page.submit('Add', { For: { option: 'image' }, 'Credits a plan': '5', 'Credits a month': '20' });
  await page.getByLabel('Monthly cap').fill('300');
  await page.getByLabel('Films').check();
  await page.button('Save').click();
  await expect.poll(() => user.getSettings({})).toMatchObject({ monthlyCap: 300, alwaysAsk: ['film'] });
  await visit(page, '/settings/brand');
  await page.getByLabel('Colours').fill('#0b7a45, #f6efe2');
  await page.button('Save').click();
  await expect.poll(() => user.getBrand({})).toMatchObject({ colours: ['#0b7a45', '#f6efe2'] });
  await visit(page, '/settings/knowledge');
  await page.choose('Upload', file('menu.pdf', '%PDF-1.7'));
  await page.shows('is not Markdown or text');
  await page.choose('Upload', file('menu.md', 'Rye, and café au lait.', 'latin1'));
  await page.shows('"menu.md" cannot be read: it is not valid UTF-8. Save it as UTF-8');
  await page.choose('Upload', file('menu.md', 'Rye, and café au lait.'));
  await page.shows('1 passage · 22 characters');
  await visit(page, '/spend');
  await page.submit('Pause spending');

  await visit(page, '/project?name=day');
  await page.button('Attach files').click();
  await page.button('Attach dawn.mp4').click();
  await page.keyboard.press('Escape');
  await page.say('Add this file at the end');
  await page.button('Approve').click();
  await expect.poll(user.names).toEqual(['dawn.mp4', 'dusk.mp4', 'dawn.mp4']);
  await page.button('Undo').waitFor();
  await page.say('Make an image of a kite');
  await page.shows('Held by the brake');

  await visit(page, '/runs');
  await page.getByLabel('Waiting').selectOption('brake');
  await page.submit('Filter', { Project: 'day' });
  await page.reload();
  await page.shows('Make an image of a kite');
  expect(await page.getByRole('row').count()).toBe(2);
});
