import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, expect, inject, test } from 'vitest';
import { startFalDouble } from '../support/fal-double.ts';
import { choiceOf, startOpenAiDouble } from '../support/openai-double.ts';
import { remove } from '../support/steps.ts';
import { visit } from './browser.ts';
import { chromiumTest, openConsole, TINY_FILM } from './stage.ts';

const SPOKEN = 'Delete the last clip';
const speech = createServer(async (request, response) => {
  await buffer(request);
  const heard = { text: SPOKEN, segments: [{ text: SPOKEN, start: 0, end: 0.5 }] };
  response.setHeader('content-type', 'application/json').end(JSON.stringify(heard));
});
await once(speech.listen(0, '127.0.0.1'), 'listening');
const model = await startOpenAiDouble();
const fal = await startFalDouble(inject('settings').programs);
afterAll(() => Promise.all([model.close(), fal.close(), speech.close().closeAllConnections()]));

const { studio, signedIn, withClips } = await openConsole({
  ...model.env,
  ...fal.env,
  GREENLIGHT_PLANNER_MODEL: 'the-default',
  GREENLIGHT_TRANSCRIBE_URL: `http://127.0.0.1:${speech.address().port}`,
});

async function inProject(options = { 'Planner model': 'offline' }) {
  const user = await withClips();
  const page = await signedIn(user);
  await visit(page, '/project?name=day');
  await page.submit('Options', options);
  const turn = (number) => page.getByRole('article').nth(number - 1);
  const reaches = (number, status) => turn(number).getByRole('link', { name: status }).waitFor();
  async function approve(number) {
    await page.button('Approve', turn(number)).click();
    await reaches(number, 'Completed');
  }
  return { user, page, turn, reaches, approve };
}

test('a turn is planned by the model and at the level chosen, revised, and its Plan B is what runs', async () => {
  const { user, page, approve } = await inProject({ 'Planner model': 'double-1', Thinking: { option: 'high' } });
  const losing = (place) => ({
    label: `lose clip ${place}`,
    steps: [{ ...remove(place), words: 'Shorter', why: '<b>Long</b>' }],
  });
  model.queue.push({ json: losing(2) }, choiceOf(losing(2), losing(1)));
  await page.say('Shorter');
  await page.getByTitle('Why this step').click();
  await page.shows('<b>Long</b>');
  await page.submit('Revise…', { 'What should change?': 'Give me a choice' });
  await page.getByRole('article').getByText('Give me a choice').waitFor();
  await page.button(/^Plan B/).click();
  await approve(1);

  expect(await user.names()).toEqual(['dusk.mp4']);
  expect(model.requests.at(-1)).toMatchObject({ model: 'double-1', reasoning_effort: 'high' });
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('Give me a choice');
});

test('a turn is steered, the one queued behind it is stopped and continued, and each picture is bought once', async () => {
  const { user, page, turn, reaches, approve } = await inProject();
  const billed = fal.bill().length;
  await user.setBrake({ paused: true });
  await page.say('Make an image of a pier and put it at the end, then delete the first clip');
  await page.button('Approve').click();
  await page.shows('Held by the brake');
  await page.say('delete the second clip instead', 'Steer');
  await page.shows('will be planned again');
  await page.say('Make an image of a mast and put it at the start', 'Queue');
  await reaches(2, 'Queued');
  await user.setBrake({ paused: false });
  await turn(1).getByRole('region', { name: 'Plan' }).getByText('Delete "dusk.mp4"').first().waitFor();
  await approve(1);

  await user.setBrake({ paused: true });
  await page.button('Approve').click();
  await page.shows('Held by the brake');
  await page.button('Stop').click();
  await reaches(2, 'Cancelled');
  await user.setBrake({ paused: false });
  await page.button('Continue').click();
  await approve(3);

  expect(await user.names()).toEqual(['Image: a mast', 'dawn.mp4', 'Image: a pier']);
  expect(fal.bill().length - billed).toBe(2);
});

chromiumTest('a request sent before the page has caught up with the last one is queued behind it', async () => {
  const { user, page, reaches } = await inProject();
  await page.shows('Say what you want');
  const conversations = await page.holdAnswers('listConversations');
  for (const request of ['Delete the first clip', 'Make it square']) {
    await page.requestBox.fill(request);
    await page.keyboard.press('Enter');
    await expect.poll(() => page.requestBox.inputValue()).toBe('');
  }
  conversations.release();

  await reaches(2, 'Queued');
  expect(await user.listRuns({})).toHaveLength(2);
});

chromiumTest('a request sent while a new conversation is being started goes to the new one', async () => {
  const { user, page, approve } = await inProject();
  await page.say('Delete the first clip');
  await approve(1);
  const started = await page.holdAnswers('startConversation');
  await page.button('New conversation').click();
  await started.answered;
  await page.say('Make it square');
  started.release();

  await expect.poll(() => page.requestBox.inputValue()).toBe('');
  const conversations = await user.listConversations({ project: 'day' });
  expect(conversations.map(({ title }) => title).sort()).toEqual(['Delete the first clip', 'Make it square']);
});

chromiumTest('what a turn added is selected even if the timeline has not shown it yet', async () => {
  const { page, approve } = await inProject();
  await page.button(/^dawn/).waitFor();
  const timeline = await page.holdAnswers('getTimeline');
  await page.say('Add the title "Hello"');
  await approve(1);
  await page.button('1 added').click();
  timeline.release();

  await expect.poll(() => page.getByRole('button', { name: /Hello.*0:00\.0/, pressed: true }).count()).toBe(1);
});

test('a film’s board is reviewed and edited, its last shot is steered, and its project is offered', async () => {
  const user = await studio.workspace();
  await user.putProject({ project: 'day' });
  const input = { ...TINY_FILM.input, tier: 'draft', shots: 7, seconds: 7, review: true };
  const { id: conversation } = await user.startConversation({ project: 'day' });
  const { id: run } = await user.finish([{ ...TINY_FILM, input }], { conversation, model: 'offline' });
  const page = await signedIn(user);
  await visit(page, '/project?name=day');
  await page.getByLabel('Your answer').fill('shot 7 shows a red kite');
  expect(await page.button('Steer').count()).toBe(0);
  await page.button('Answer', page.getByRole('region', { name: 'Question' })).click();
  await page.getByRole('listitem').getByText('a red kite').waitFor();

  // Six shots start at once, and the brake keeps them from making way for the seventh.
  await user.setBrake({ paused: true });
  await page.button('Make the film').click();
  await page.shows('Held by the brake');
  await page.say('make the rest of it night-time', 'Steer');
  await page.shows('not yet started, until the change');
  await page.button('Apply it').click();
  await user.setBrake({ paused: false });
  await page.getByRole('link', { name: 'Open it' }).click();
  await page.getByRole('region', { name: 'Timeline' }).waitFor();
  const { shots } = (await user.getFilm({ run })).board;
  expect(shots[6].prompt).toBe('a red kite, night-time');
});

test('a draft film is moved up a tier from its board, once the price is approved', async () => {
  const user = await studio.workspace();
  const draft = await user.finish([{ ...TINY_FILM, input: { ...TINY_FILM.input, tier: 'draft' } }]);
  const billed = fal.bill().length;
  const page = await signedIn(user);
  await visit(page, `/runs/${draft.id}/film`);
  await page.button('Move up a tier').click();
  await page.button('Approve').waitFor();
  expect(fal.bill()).toHaveLength(billed);
  await page.button('Approve').click();
  await page.getByRole('link', { name: 'Board' }).click();
  await page.shows('Stills tier · 1 of 1 shot made');
  await page.locator('header').getByText('Completed').waitFor();
});

test('a failed turn is retried without one step, regenerated, and then approved for always', async () => {
  const { user, page, turn, reaches, approve } = await inProject();
  fal.failNext('locked-account');
  await page.say('Make an image of a gull and put it at the end, then delete the first clip');
  await page.button('Approve').click();
  await page.shows('Step 1 of 3 failed');
  await page.button('Retry').click();
  await page.getByLabel('Run step 3').uncheck();
  await approve(2);
  expect(await user.names()).toEqual(['dawn.mp4', 'dusk.mp4', 'Image: a gull']);

  const picture = async () => (await user.getTimeline({ project: 'day' })).tracks[0].items[2].source.asset;
  const first = await picture();
  await page.button('Regenerate', turn(2)).click();
  await approve(3);
  expect(await picture()).not.toBe(first);

  await page.say('Make an image of a crab');
  await page.submit('Always…', { 'Monthly cap': '50' });
  await reaches(4, 'Completed');
  await page.say('Make an image of a reef');
  await reaches(5, 'Completed');
  expect((await user.listRuns({}))[0].rule).toBe((await user.listRules({}))[0].id);
});

test('a conversation is forked, reset, compacted, handed off and found again, and no revision is lost', async () => {
  const { user, page, turn, approve } = await inProject();
  await page.getByRole('group', { name: 'Suggestions' }).getByRole('button', { name: 'Add crossfades' }).click();
  await page.keyboard.press('Enter');
  await approve(1);
  await page.say('Delete the first clip');
  await approve(2);

  await page.button(/^Fork from here/, turn(1)).click();
  await page.getByRole('heading', { name: 'day fork' }).waitFor();
  await page.shows('in day');
  // It would undo the turn in the original.
  expect(await page.button('Undo').count()).toBe(0);
  expect([await user.names(), await user.names('day fork')]).toEqual([['dusk.mp4'], ['dawn.mp4', 'dusk.mp4']]);

  await page.button('Search conversations').click();
  await page.getByRole('textbox', { name: 'Search' }).fill('delete');
  await page.getByRole('link', { name: /Delete the first clip/ }).waitFor();
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'day', exact: true }).waitFor();

  const fullness = async () => Number.parseInt(await page.button(/^Context/).innerText(), 10);
  const before = await fullness();
  await page.submit(/^Context/);
  await expect.poll(fullness).toBeLessThan(before);

  await page.submit(page.button('Reset to here', turn(1)));
  await page.shows('Set aside');
  await page.button(/^dawn\.mp4/).waitFor();
  expect(await user.getHistory({ project: 'day' })).toHaveLength(5);

  await page.submit('Hand off', { Goal: 'A calm cut' });
  await page.getByRole('region', { name: 'Hand-off note' }).getByText('A calm cut').waitFor();
  await page.say('Make it square');
  await page.button('Approve').waitFor();
  expect(await page.getByRole('article').count()).toBe(1);
  await page.getByLabel('Conversation', { exact: true }).selectOption({ label: 'Add crossfades' });
  await page.shows('Set aside');
});

test('a spoken request stops at its card, is read back, and leaves nothing in the library', async () => {
  const { user, page } = await inProject();
  model.requests.length = 0;
  await page.evaluate(() => {
    const { start } = MediaRecorder.prototype;
    MediaRecorder.prototype.start = function () {
      [window.microphone] = this.stream.getAudioTracks();
      window.startedAt = performance.now();
      start.call(this);
    };
  });
  await page.button('Speak a request').click();
  // Firefox does not count what a microphone has delivered.
  await page.waitForFunction(
    () => (window.microphone?.stats?.deliveredFramesDuration ?? performance.now() - window.startedAt) > 700,
  );
  const played = page.waitForResponse(/files.*\.wav/);
  await page.button('Stop and send').click();
  await page.shows('Nothing runs until you approve');

  expect((await played).ok()).toBe(true);
  expect(await user.listRuns({})).toMatchObject([{ request: SPOKEN, status: 'awaiting_approval' }]);
  expect(await user.listAssets({})).toHaveLength(2);
  expect(model.requests).toEqual([]);
});
