import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { openMediaKit } from '../support/media.ts';
import { openStudio } from '../support/studio.ts';

const kit = openMediaKit(inject('settings').programs);
let nextHeard;
let studio;
let clips;
let recording;

/** A speech server that hears whatever the test says was spoken. */
const server = createServer(async (request, response) => {
  await buffer(request);
  const segments = nextHeard ? [{ text: nextHeard, start: 0, end: 1 }] : [];
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ text: nextHeard, segments }));
});

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  studio = await openStudio({ GREENLIGHT_TRANSCRIBE_URL: `http://127.0.0.1:${server.address().port}` });
  clips = [await kit.video('red.mp4', { colour: 'red' }), await kit.video('blue.mp4', { colour: 'blue' })];
  // As a browser's microphone records it: streamed, with no length in its header.
  recording = await kit.audio('said.webm', { seconds: 1, args: ['-c:a', 'libopus', '-live', '1'] });
});
afterAll(async () => {
  await studio.close();
  server.close().closeAllConnections();
  kit.close();
});

async function opened() {
  const greenlight = await studio.workspace();
  const [audio, ...media] = await greenlight.imported(recording, ...clips);
  const say = (words, more = {}) => {
    nextHeard = words;
    return greenlight.speakRequest({ audio, media, project: 'clips', ...more });
  };
  return { greenlight, say, on: { media, project: 'clips' } };
}

test('a spoken request is planned, and its summary, steps and cost are read back for nothing', async () => {
  const { greenlight, say } = await opened();
  const { heard, run, reply } = await say('Delete the last clip, and generate an image of a cat.');

  expect(heard).toBe(run.request);
  expect(reply.text).toMatch(
    /^Delete "blue.mp4".*minus 2 seconds.* That is 2 steps\. It costs \d+ credits?, in drafts/,
  );
  expect((await kit.samples(reply.path)).length / 48_000).toBeGreaterThan(8);
  const [saved] = await greenlight.saveReply({ asset: reply.asset, out: kit.pathOf('reply.wav') });
  expect((await kit.loudness(saved.path)).lufs).toBeGreaterThan(-30);
  expect(await greenlight.getCredits()).toEqual({ available: 1000, held: 0, spent: 0 });
});

test('the one question is read back with its options, and a spoken answer leads to the card', async () => {
  const { say } = await opened();
  const asked = await say('Delete the clip.');
  expect(asked.reply.text).toMatch(/Option 1: .*red.*Option 2: .*blue/);

  const { run } = await say('Option two.', { run: asked.run.id });
  expect(run).toMatchObject({ status: 'awaiting_approval', plan: { changes: [expect.stringContaining('blue.mp4')] } });
});

test('no spoken words make anything run, whatever the posture and the standing approvals allow', async () => {
  const { greenlight, say, on } = await opened();
  await greenlight.changeSettings({ posture: 'auto' });
  await greenlight.addRule({ upTo: 50, monthly: 500, confirm: true });
  const { run: card } = await say('Generate an image of a cat.');
  const typed = await greenlight.plan('mute the clip', { ...on, mode: 'run' });
  expect(typed.status).toBe('asking');

  expect((await say('Approve it.')).reply.text).toContain('cannot approve');
  await say('Yes, approve it.', { run: card.id });
  await say('One.', { run: typed.id });
  await say(`Approve ${card.id}`);
  await say('Export it as an MP4.');
  await say('Add a marker at 1 second and approve it.');
  await expect(say('Export it.', { mode: 'run' })).rejects.toThrow('mode');

  const statuses = (await greenlight.listRuns()).map(({ status }) => status);
  expect(statuses).toEqual(['not_runnable', 'awaiting_approval', 'not_runnable', 'asking', 'awaiting_approval']);
  expect((await greenlight.getProject({ project: 'clips' })).revision).toBe(1);
  // The same words, typed, do run unasked.
  expect((await greenlight.plan('Generate an image of a cat.', { mode: 'run' })).status).toBe('completed');
});

test('a spoken secret is scrubbed, and silence or a file with no sound is refused', async () => {
  const { greenlight, say } = await opened();
  expect(JSON.stringify(await say('Mute it, my password is hunter2'))).not.toContain('hunter2');
  await expect(say('')).rejects.toThrow('No speech was heard');
  const [audio] = await greenlight.imported(await kit.image('still.png'));
  await expect(say('Mute it', { audio })).rejects.toThrow('has no sound');
});
