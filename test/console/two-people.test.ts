import { readFile } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { image } from '../support/steps.ts';
import { seriousFaults, visit } from './browser.ts';
import { openConsole } from './stage.ts';

// The console with a second person at work, a second tab, or a bad line.

const { api, clips, signedIn, withClips } = await openConsole();
const trimDusk = {
  tool: 'timeline.trim',
  input: { target: { by: 'position', kind: 'clip', from: 2, to: 2 }, how: 'dropEnd', seconds: 0.5 },
};

async function inProject(options) {
  const user = await withClips();
  const page = await signedIn(user, options);
  await visit(page, '/project?name=day');
  const lengths = async (project = 'day') => (await user.getProject({ project })).items.map(({ seconds }) => seconds);
  return { user, page, lengths };
}

/** The server does the work, and the page hears nothing back, this many times. */
const loseReplies = (page, operation, times) =>
  page.route(`**/operations/${operation}`, (route) => route.fetch().then(() => route.abort()), { times });

test('an edit that conflicts with another person’s save is shown, and can be kept in a copy', async () => {
  const { user, page, lengths } = await inProject();
  await page.drag(/^dusk/, 'end', -0.5);
  await page.shows('1 unsaved edit');
  await user.editProject({ project: 'day', steps: [trimDusk] });

  await page.getByRole('list', { name: 'Conflicts' }).getByText('Trim 1 s off the end of "dusk.mp4"').waitFor();
  expect([await page.button(/^(Save|Move onto.*)$/).count(), await seriousFaults(page)]).toEqual([0, []]);
  await page.button('Save mine as a copy').click();
  await page.getByRole('heading', { name: 'day copy' }).waitFor();
  expect([await lengths(), await lengths('day copy')]).toEqual([
    [2, 1.5],
    [2, 1],
  ]);
});

test('a save whose reply is lost is applied once, though the page is reloaded meanwhile', async () => {
  const { user, page, lengths } = await inProject();
  await page.drag(/^dusk/, 'end', -0.25);
  await page.route('**/operations/getProjectHead', (route) => route.abort());
  await loseReplies(page, 'saveEdits');
  await page.button('Save').click();
  await expect.poll(lengths).toEqual([2, 1.5]);
  await page.unroute('**/operations/getProjectHead');
  await page.reload();

  await page.getByText('Revision 2', { exact: true }).waitFor();
  expect(await page.getByText('unsaved edit').count()).toBe(0);
  expect(await user.getHistory({ project: 'day' })).toHaveLength(3);
});

test('unsaved edits outlast their tab, take added footage, and go into a copy', async () => {
  const { user, page } = await inProject();
  for (const clip of [/^dawn/, /^dusk/]) {
    await page.button(clip).click();
    await page.keyboard.press('Delete');
    await page.button(clip).waitFor({ state: 'detached' });
  }
  await page.evaluate(() => sessionStorage.clear());
  await page.reload();
  await page.choose('Add footage', { name: 'noon.mp4', mimeType: 'video/mp4', buffer: await readFile(clips[0]) });
  await page.shows('3 unsaved edits');
  await page.submit('Work on a copy', { Name: 'night' });

  expect([await user.names(), await user.names('night')]).toEqual([['dawn.mp4', 'dusk.mp4'], ['noon.mp4']]);
});

test('erasing another project takes from unsaved edits only the one that added its file', async () => {
  const { user, page, lengths } = await inProject();
  const { body } = await (await api.member(user, 'editor'))(
    'POST /v1/assets?name=theirs.mp4',
    await readFile(clips[0]),
  );
  await user.putProject({ project: 'other', media: [body.id] });
  await page.drag(/^dusk/, 'end', -0.5);
  await page.shows('1 unsaved edit');
  await page.button('Library').click();
  await page.button('Add theirs.mp4 to the timeline').click();
  await page.shows('2 unsaved edits');
  await user.deleteProject({ project: 'other' });

  await page.button('Save').click();
  await page.getByRole('list', { name: 'Conflicts' }).getByText('theirs.mp4').waitFor();
  await page.button('Keep the other edit').click();
  await page.button('Save').click();
  await expect.poll(lengths).toEqual([2, 1]);
});

test('a lost reply makes one schedule, and a double click one restore and one approval', async () => {
  const { user, page } = await inProject();
  await page.button('History').click();
  await page.button('Restore revision 0').dblclick();
  await page.getByText('Revision 2', { exact: true }).waitFor();

  const run = await user.plan([image('a kite')]);
  await visit(page, `/runs/${run.id}`);
  await page.button('Approve').dblclick();
  await page.locator('header').getByText('Completed').waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);

  await user.saveRecipe({ run: run.id, name: 'kite' });
  await visit(page, '/schedules');
  await loseReplies(page, 'createSchedule', 1);
  await page.submit('New schedule', { When: '0 0 29 2 *', 'Credits a run': '5', 'Credits a month': '50' });
  const schedules = await user.listSchedules();
  onTestFinished(() => Promise.all(schedules.map(({ id }) => user.deleteSchedule({ schedule: id }))));
  expect([schedules.length, (await user.getProject({ project: 'day' })).revision]).toEqual([1, 2]);

  await page.button('Change').click();
  await user.updateSchedule({ schedule: schedules[0].id, cron: '0 1 29 2 *' });
  await page.getByLabel('Credits a month').fill('60');
  await page.keyboard.press('Enter');
  await expect.poll(() => user.listSchedules()).toMatchObject([{ monthly: 60, timing: { cron: '0 1 29 2 *' } }]);
});

test('a form keeps what another admin changed meanwhile, and takes over no name', async () => {
  const { user, page } = await inProject();
  await visit(page, '/settings/rules');
  await page.getByLabel('Monthly cap').fill('300');
  await page.getByLabel('Films').check();
  await user.changeSettings({ posture: 'manual', alwaysAsk: ['image'], mostStepsPerPlan: 7 });
  await page.evaluate(() => dispatchEvent(new Event('visibilitychange')));
  await page.button('Save').click();
  await expect.poll(() => page.getByLabel('Most steps in a plan').inputValue()).toBe('7');
  expect(await user.getSettings()).toMatchObject({ posture: 'manual', monthlyCap: 300, alwaysAsk: ['image', 'film'] });

  await visit(page, '/settings/brand');
  await page.getByLabel('Colours').fill('#0b7a45');
  await user.setBrand({ name: 'Acme' });
  await page.button('Save').click();
  await expect.poll(() => user.getBrand()).toMatchObject({ name: 'Acme', colours: ['#0b7a45'] });

  const run = await user.finish([image('a kite')]);
  await user.addRecipe({ yaml: 'name: day\nsteps: [{ tool: timeline.text, input: { text: Hi } }]' });
  await user.putMember({ member: 'day', role: 'admin' });
  for (const [path, opener, field, kind] of [
    ['/projects', 'New project', 'Name', 'project'],
    ['/settings/members', 'Add', 'Member', 'member'],
    [`/runs/${run.id}`, 'Save as recipe', 'Name', 'recipe'],
  ]) {
    await visit(page, path);
    await page.button(opener).click();
    await page.getByRole('dialog').getByLabel(field).fill('day');
    await page.keyboard.press('Enter');
    await page.shows(`There is already a ${kind} called "day"`);
    await page.keyboard.press('Escape');
  }
});

test('an attachment and an unticked step outlast another panel, a reload and Revise', async () => {
  const { user, page } = await inProject();
  async function lookAway() {
    for (const panel of ['History', 'Agent']) await page.button(panel).click();
    await page.reload();
  }
  await page.button('Attach files').click();
  await page.button('Attach dawn.mp4').click();
  await page.keyboard.press('Escape');
  await lookAway();
  await page.button('Detach dawn.mp4').waitFor();
  await page.say('Add the title "Hi", then add this file at the end, then make an image of a kite');
  await page.getByLabel('Run step 3').uncheck();
  await lookAway();
  expect(await page.getByLabel('Run step 3').isChecked()).toBe(false);
  await page.submit('Revise…', { 'What should change?': 'no title' });
  await page.getByLabel('Run step 3').waitFor({ state: 'detached' });
  await page.button('Approve').click();

  await page.getByRole('link', { name: 'Completed' }).waitFor();
  expect([await user.names(), (await user.getCredits()).spent]).toEqual([['dawn.mp4', 'dusk.mp4', 'dawn.mp4'], 0]);
});

test('what is typed in the composer answers an open question, and its card can then be revised', async () => {
  const { user, page } = await inProject();
  await page.say('Make a trailer');
  await page.button('Answer', page.locator('.composer')).waitFor();
  await page.requestBox.fill('our bakery');
  await page.keyboard.press('Enter');
  await page.submit('Revise…', { 'What should change?': 'make it vertical' });

  const [{ id }, another] = await user.listRuns();
  await expect.poll(async () => (await user.getRun({ run: id })).plan?.steps[0].words).toMatch(/our bakery.* vertical/);
  expect(another).toBeUndefined();
});

test('the player seeks only when it is asked to, however far the page lags behind it', async () => {
  const { page } = await inProject();
  await page.evaluate(() => {
    window.seeks = [];
    addEventListener('seeking', ({ target }) => target.currentTime > 0 && seeks.push(target.currentTime), true);
  });
  await page.button('Play').click();
  await page.waitForFunction(() => document.querySelector('video')?.currentTime > 0);
  await (await page.context().newCDPSession(page)).send('Emulation.setCPUThrottlingRate', { rate: 4 });
  await page.waitForFunction(() => document.querySelector('video').ended);
  await page.getByLabel('Playhead', { exact: true }).fill('1');

  await expect.poll(() => page.evaluate(() => seeks)).toEqual([1]);
});

test('with polling stopped, two tabs follow changes over one stream, and share their unsaved edits', async () => {
  const user = await withClips();
  const page = await signedIn(user);
  await page.context().addInitScript(() => {
    window.setInterval = () => 0;
    const streams = [];
    window.openStreams = () => streams.filter(({ readyState }) => readyState === EventSource.OPEN).length;
    window.EventSource = class extends EventSource {
      constructor(url) {
        streams.push(super(url));
      }
    };
  });
  const run = await user.plan('Delete the last clip', { project: 'day' });
  await page.goto(`${api.url}/project?name=day`);
  const [second] = await Promise.all([page.waitForEvent('popup'), page.evaluate(() => void open(location.href))]);
  const tabs = [page, second];
  for (const tab of tabs) await page.button('Approve', tab).waitFor();
  const streams = async () => (await Promise.all(tabs.map((tab) => tab.evaluate(() => openStreams())))).sort();
  await expect.poll(streams).toEqual([0, 1]);
  await user.carryOut(run);
  for (const tab of tabs) await page.button(/^dusk/, tab).waitFor({ state: 'detached' });

  await page.drag(/^dawn/, 'end', -0.5);
  await second.getByText('1 unsaved edit').waitFor();
  await second.close();
  await user.undoRun({ run: run.id });
  await page.shows('Revision 3 was saved meanwhile');
});
