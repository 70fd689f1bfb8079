import { readFile } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { openLog } from '../../adapters/log.ts';
import { startServer } from '../../server/http/server.ts';
import { openReceiver } from '../support/api.ts';
import { image, place } from '../support/steps.ts';
import { DESKTOP, PHONE, seriousFaults, settled, visit } from './browser.ts';
import { chromiumTest, openConsole, TINY_FILM } from './stage.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const { studio, api, clips, openPage, signedIn, withClips } = await openConsole();

test('a request goes from sign-in through a question, a confirmation and approval to playing and undo', async () => {
  const user = await studio.workspace();
  await user.changeSettings({ confirmFromCredits: 1 });
  const page = await openPage();
  await page.goto(api.url);
  expect(await settled(page).then(() => seriousFaults(page))).toEqual([]);
  await page.getByLabel('API key').fill((await user.createKey({ role: 'approver', member: 'reviewer' })).key);
  await page.button('Sign in').click();

  await page.button('New project').click();
  await page.getByLabel('Name').fill('day');
  await page.keyboard.press('Enter');
  await page.choose('Add footage', clips);
  await page.button(/^dusk\.mp4/).waitFor();
  const before = await user.getProject({ project: 'day' });

  await page.button('0:00.0').click();
  await page.requestBox.fill('Delete the clip, then make an image of a harbour and put it at the end');
  await page.keyboard.press('Enter');
  await page.getByRole('region', { name: 'Question' }).getByRole('button', { name: /dawn/ }).click();
  await page.shows('1 removed');
  expect(await page.button('Approve').isDisabled()).toBe(true);
  expect(await seriousFaults(page)).toEqual([]);
  await page.getByRole('group', { name: 'Confirmations' }).getByRole('checkbox').check();
  await page.button('Approve').click();

  await page.shows('Completed');
  await page.button(/^dawn\.mp4/).waitFor({ state: 'detached' });
  const [run] = await user.listRuns({});
  const approval = (await user.getRecord({ run: run.id })).find(({ type }) => type === 'approved');
  expect(approval.data).toMatchObject({ by: 'reviewer', confirmed: true });
  await page.button('1 added').click();
  await page.getByRole('button', { name: /^Image: a harbour/, pressed: true }).waitFor();

  await page.button('Play').click();
  const playback = () =>
    page.locator('.player').evaluate((player) => {
      const { currentTime, paused, readyState, error } = player.querySelector('video') ?? {};
      return currentTime > 0.3
        ? 'playing'
        : JSON.stringify([player.textContent, currentTime, paused, readyState, error?.message]);
    });
  await expect.poll(playback).toBe('playing');
  const played = await page.locator('.player video').evaluate((video) => video.duration);
  expect(played).toBeCloseTo((await user.getProject({ project: 'day' })).seconds, 0);

  expect((await user.listAssets({})).map(({ name }) => name)).not.toContain('day.mp4');

  await page.button('Undo').click();
  await page.shows('Undone');
  await page.button(/^dawn\.mp4/).waitFor();
  expect((await user.getProject({ project: 'day' })).hash).toBe(before.hash);
});

chromiumTest('on a phone, a run is approved from the inbox, pauses at the brake, and is resumed there', async () => {
  const user = await studio.workspace();
  const run = await user.plan([image('a kite')], { request: 'A kite' });
  await user.setBrake({ paused: true });
  const page = await signedIn(user, { viewport: PHONE, hasTouch: true });

  await page.getByRole('link', { name: 'Inbox' }).tap();
  await page.getByRole('link', { name: /A kite/ }).tap();
  await page.button('Approve').tap();
  await page.getByRole('main').getByRole('link', { name: 'Inbox' }).tap();
  await page.getByRole('link', { name: /Held by the brake/ }).tap();
  expect(await user.getRun({ run: run.id })).toMatchObject({ status: 'paused', spent: 0 });
  await page.button('Resume spending').tap();

  await page.shows('Completed');
  expect(await user.getRun({ run: run.id })).toMatchObject({ status: 'completed', spent: run.plan.cost.high });
});

test('a card and an unsent request outlive a reload, and the page catches up after the server restarts', async () => {
  const user = await withClips();
  const listen = (port) =>
    startServer(studio.settings, { host: '127.0.0.1', port, log: openLog('api', { GREENLIGHT_LOG_LEVEL: 'error' }) });
  let server = await listen(0);
  const page = await signedIn(user, { origin: server.url });
  onTestFinished(() => server.stop());
  const run = await user.plan('Delete the last clip', { project: 'day' });
  await page.goto(`${server.url}/project?name=day`);
  await page.requestBox.fill('half a thought');

  await page.reload();
  await page.button('Approve').waitFor();
  expect(await page.requestBox.inputValue()).toBe('half a thought');

  await server.stop();
  await page.shows('Reconnecting');
  expect(await page.button(/^dusk\.mp4/).count()).toBe(1);
  await user.carryOut(run);
  server = await listen(Number(new URL(server.url).port));

  await page.button('Undo').waitFor();
  await page.button(/^dusk\.mp4/).waitFor({ state: 'detached' });
  await page.getByText('Reconnecting').waitFor({ state: 'detached' });
});

test('a newer revision never replaces unsaved hand edits, which can be moved onto it', async () => {
  const user = await withClips();
  const page = await signedIn(user);
  await visit(page, '/project?name=day');
  await page.drag(/^dusk\.mp4/, 'end', -0.5);
  await page.button('dusk.mp4, 0:02.0 to 0:03.0').waitFor();
  await page.keyboard.press(',');
  await page.button('dusk.mp4, 0:00.0 to 0:01.0').waitFor();

  await user.editProject({ project: 'day', steps: [{ tool: 'timeline.marker', input: { at: 0, label: 'theirs' } }] });
  await page.reload();
  await page.shows('Revision 2 was saved meanwhile');
  await page.button('dusk.mp4, 0:00.0 to 0:01.0').waitFor();
  expect(await user.names()).toEqual(['dawn.mp4', 'dusk.mp4']);

  await page.button('Move onto revision 2').click();
  await page.button('Save').click();
  await page.shows('Revision 3');
  expect(await user.names()).toEqual(['dusk.mp4', 'dawn.mp4']);
  expect(await user.getProject({ project: 'day' })).toMatchObject({ seconds: 3, markers: [{ label: 'theirs' }] });
});

test('the keyboard alone reaches a run, and a long list loads as it scrolls with few rows in the page', async () => {
  const user = await studio.workspace();
  const { id } = await user.plan([image('a kite')], { request: 'A kite' });
  await studio.db.run`
    insert into runs (id, workspace_id, project_id, chain, root_id, request, inputs, status, created_at, ended_at)
    select id || n, workspace_id, project_id, id || n, id || n, 'Request ' || n, inputs, 'denied', created_at - n * interval '1 min', now()
    from runs, generate_series(1, 200) n where id = ${id}`;
  const page = await signedIn(user);
  await page.keyboard.type('gr');
  await page.shows('Request 1');
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await page.button('Approve').waitFor();

  await page.keyboard.press('?');
  await page.getByRole('dialog', { name: 'Keyboard' }).waitFor();
  await page.keyboard.press('Escape');
  await page.keyboard.press('Control+k');
  await page.getByRole('textbox', { name: 'Search' }).fill('runs');
  await page.keyboard.press('Enter');
  await expect
    .poll(() => page.evaluate(() => scrollBy(0, 2000)).then(() => page.getByText('Request 200').count()))
    .toBe(1);
  expect(await page.getByRole('row').count()).toBeLessThan(60);
});

test('markup in a request, a name or a plan shows as text, and the page runs no script but its own', async () => {
  const user = await studio.workspace();
  const run = await user.plan([image(MARKUP)], { request: MARKUP, project: `../${MARKUP}%` });
  const page = await signedIn(user);
  await page.getByRole('link', { name: MARKUP }).click();
  await page.choose('Add footage', { name: `${MARKUP}.mp4`, mimeType: 'video/mp4', buffer: await readFile(clips[0]) });
  await page.shows(`${MARKUP}.mp4`);

  for (const path of ['/library', '/runs', `/inbox/${run.id}`, `/runs/${run.id}`, `/runs/${run.id}/record`]) {
    await visit(page, path);
    await settled(page);
    await page.shows(MARKUP);
    expect(await page.locator('img[src=x]').count()).toBe(0);
  }
  expect(page.faults).toEqual([]);

  await page.evaluate((markup) => document.body.insertAdjacentHTML('beforeend', markup), MARKUP);
  await expect.poll(() => page.faults).toEqual([expect.stringContaining("script-src 'self'")]);
  page.faults.length = 0;
});

test('another origin cannot act with the cookie', async () => {
  const user = await studio.workspace();
  const page = await signedIn(user);
  const request = { method: 'POST', body: '{"paused":true}', credentials: 'include', mode: 'no-cors' };
  const pull = () =>
    page.evaluate((args) => fetch(...args).then(String, String), [`${api.url}/v1/operations/setBrake`, request]);

  const other = await openReceiver((_, response) => response.setHeader('content-type', 'text/html').end('<p>Other'));
  await page.goto(other.url);
  await pull();
  expect((await user.getBrake({})).paused).toBe(false);

  await page.goto(api.url);
  await pull();
  expect((await user.getBrake({})).paused).toBe(true);
  // Firefox reports the refused reply as an error of the other page.
  expect(page.faults.splice(0).filter((fault) => !fault.includes('Cross-Origin-Resource-Policy'))).toEqual([]);
});

const LISTS = {
  '/inbox': 'Nothing is waiting',
  '/runs': 'No runs yet',
  '/library': 'The library is empty',
  '/recipes': 'No recipes yet',
  '/schedules': 'No schedules yet',
  '/spend': 'Nothing was spent',
  '/spend/ledger': 'The ledger is empty',
  '/cast': 'No characters yet',
  '/cast/places': 'No places yet',
  '/settings/rules': 'Every purchase needs a person',
  '/settings/knowledge': 'No documents yet',
  '/settings/accounts': 'No account is connected',
  '/projects': 'No projects yet',
};

test('every list shows that it is loading, that it failed, and that it is empty', async () => {
  const page = await signedIn(await studio.workspace({ credits: 0 }));
  let gate = Promise.resolve(true);
  await page.route(/operations\/(?!getMe)/, async (route) =>
    (await gate) ? route.continue() : route.fulfill({ status: 429, json: { detail: 'Slow down.' } }),
  );
  for (const [path, none] of Object.entries(LISTS)) {
    let answer;
    gate = new Promise((resolve) => {
      answer = resolve;
    });
    await page.goto(api.url + path);
    await page.getByRole('status', { name: 'Loading' }).first().waitFor();
    answer(false);
    await page.shows('Slow down.');
    await settled(page);
    gate = Promise.resolve(true);
    await page.button('Try again').evaluateAll((buttons) => buttons.map((button) => button.click()));
    await page.shows(none);
  }
});

test('no view has a serious accessibility fault or spills sideways, light on a desktop or dark on a phone', async () => {
  const user = await withClips();
  const [done, film] = await Promise.all([
    user.finish([image('a kite'), place(1)], { project: 'day' }),
    user.finish([TINY_FILM]),
  ]);
  const card = await user.plan('Delete the last clip and make it vertical', { project: 'day' });
  await user.saveRecipe({ run: done.id, name: 'kite' });
  const schedule = await user.createSchedule({
    recipe: 'kite',
    cron: '0 0 29 2 *',
    budget: 9,
    monthly: 9,
    rows: 'prompt\na gull',
  });
  onTestFinished(() => user.deleteSchedule({ schedule: schedule.id }));
  const paths = [
    ...Object.keys(LISTS),
    ...['', '/brand', '/plugins', '/members'].map((part) => `/settings${part}`),
    ...['/film', '/waterfall', '/record'].map((part) => `/runs/${film.id}${part}`),
    ...[`/runs/${done.id}`, `/inbox/${card.id}`, '/project?name=day', '/recipes/kite', `/schedules/${schedule.id}`],
  ];

  const faults = [];
  for (const look of [
    { viewport: DESKTOP, colorScheme: 'light' },
    { viewport: PHONE, colorScheme: 'dark' },
  ]) {
    const page = await signedIn(user, look);
    for (const path of paths) {
      await visit(page, path);
      await settled(page);
      faults.push(...(await seriousFaults(page)), ...(await page.getByRole('alert').allTextContents()));
      if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) faults.push(`${path} spills`);
    }
    await page.button('Change').click();
    faults.push(...(await seriousFaults(page)));
    await page.close();
  }
  expect(faults).toEqual([]);
});
