import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import sharp from 'sharp';
import { afterAll, beforeEach, expect, inject, test, vi } from 'vitest';
import { openMediaKit } from '../support/media.ts';
import { startOpenAiDouble } from '../support/openai-double.ts';
import { recognise, startSpeechServer } from '../support/recogniser.ts';
import { openStudio } from '../support/studio.ts';

const { programs } = inject('settings');
const kit = openMediaKit(programs);
let respond;
let listen;
const model = await startOpenAiDouble((request) => respond(request));
const speech = await startSpeechServer(kit.pathOf, (wav) => listen(wav));
const studio = await openStudio({
  ...model.env,
  GREENLIGHT_TRANSCRIBE_URL: speech.url,
  GREENLIGHT_WORKER_MEMORY_MB: '2000',
});
const user = await studio.workspace();
afterAll(() => Promise.all([studio.close(), model.close(), speech.close()]).then(kit.close));
beforeEach(() => {
  model.requests.length = 0;
});

const ffmpeg = (...args) => execa(programs.ffmpeg, ['-y', ...args]);
const results = ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
const eventsOf = async (run, type) =>
  (await studio.db.rows`select data from events where run_id = ${run.id} and type = ${type} order by id`).map(
    ({ data }) => data,
  );

/** Says each line, with a pause after it, and gives each word as a speech model would. */
async function recording(lines) {
  const [wav, video] = [kit.pathOf('said.wav'), kit.pathOf('said.mp4')];
  const parts = lines.map((_, index) => kit.pathOf(`line-${index}.wav`));
  await Promise.all(lines.map((line, at) => execa(programs.flite, ['-voice', 'rms', '-t', line, '-o', parts[at]])));
  const padded = parts.map((_, at) => `[${at}]apad=pad_dur=0.3[p${at}];`).join('');
  const joined = `${padded}${parts.map((_, at) => `[p${at}]`).join('')}concat=n=${parts.length}:v=0:a=1`;
  await ffmpeg(...parts.flatMap((part) => ['-i', part]), '-filter_complex', joined, '-fflags', '+bitexact', wav);
  await ffmpeg('-f', 'lavfi', '-i', 'color=red:s=160x90:r=25', '-i', wav, '-shortest', '-pix_fmt', 'yuv420p', video);
  const heard = await recognise(wav);
  const written = lines.join(' ').split(' ');
  expect(heard).toHaveLength(written.length);
  return { video, words: heard.map((word, index) => ({ ...word, word: written[index] })) };
}

test('a model that knows only what it looks up cuts fillers and a topic, captions the rest and takes a thumbnail', async () => {
  const request =
    'Remove the filler words, cut the part about the supplier, caption it word by word and give me a thumbnail';
  const { video, words } = await recording([
    'People often ask about the bread.',
    'The supplier was very late.',
    'Um, nothing has changed.',
  ]);
  listen = async () => words;
  const step = (words, tool, input = {}) => ({ tool, input, words, why: 'It was asked for.' });
  respond = (sent) => {
    const [search, library, , draft] = results(sent);
    if (!search)
      return {
        calls: [
          ['search_transcript', { query: 'supplier' }],
          ['search_library', { query: 'SAID clips' }],
        ],
      };
    const [, from, says] = /\[([\d.]+)-.*\] (.*)/.exec(search);
    const steps = [
      step('Remove the filler words', 'transcript.fillers'),
      step('cut the part about the supplier', 'transcript.cut', { words: [{ says }] }),
      step('caption it word by word', 'footage.captions', { highlight: 'colour' }),
      step('give me a thumbnail', 'export.thumbnail', { at: 1 }),
    ];
    if (library && draft) return { json: { steps } };
    return {
      calls: [
        ['look_at_frames', { seconds: [Number(from), 999] }],
        ['rehearse_plan', { steps }],
      ],
    };
  };

  const card = await user.plan(request, { project: 'bread', media: await user.imported(video) });
  expect(card.plan).toMatchObject({ planner: 'model', flags: [], blockers: [] });
  expect(card.plan.notes[1]).toMatch(/^It first searched the transcript for "supplier", .* and rehearsed a draft.$/);
  expect((await user.getProject({ project: 'bread' })).revision).toBe(1);

  // The transcript was made after the first reply, for which the activity ended and began again.
  expect(JSON.stringify(model.requests[0].messages)).not.toContain('very late');
  expect([model.requests.length, (await eventsOf(card, 'model_called')).length]).toEqual([3, 3]);
  expect((await eventsOf(card, 'looked_up')).map(({ lines }) => lines.join('\n'))).toEqual(
    [
      /The supplier was very late\.$/,
      /^asset_\w+: video said.mp4/,
      /no frame of footage at 999/,
      /Step 1: .*"Um,"/,
    ].map((text) => expect.stringMatching(text)),
  );
  const frame = model.requests[2].messages.at(-1).content[1].image_url.url.split(',')[1];
  expect((await sharp(Buffer.from(frame, 'base64')).stats()).dominant.r).toBeGreaterThan(240);

  const run = await user.carryOut(card);
  expect(run).toMatchObject({ status: 'completed', spent: 0 });
  expect(await sharp(run.outputs[0].path).metadata()).toMatchObject({ format: 'jpeg', width: 160, height: 90 });

  const [sound, mono, subtitles] = ['bread.wav', 'mono.wav', 'bread.srt'].map(kit.pathOf);
  for (const out of [sound, subtitles]) await user.exportProject({ project: 'bread', out });
  await ffmpeg('-i', sound, '-ar', '16000', '-ac', '1', '-fflags', '+bitexact', mono);
  const heard = await recognise(mono);
  const left = 'People often ask about the bread. nothing has changed.';
  expect(
    readFileSync(subtitles, 'utf8')
      .match(/^[a-z].*/gim)
      .join(' '),
  ).toBe(left);
  expect(heard.map(({ word }) => word).join(' ')).toBe(left.toLowerCase().replaceAll('.', ''));
  const lengthOf = (all, text) =>
    all.filter(({ word }) => word.startsWith(text)).map(({ start, end }) => end - start)[0];
  for (const neighbour of ['bread', 'nothing'])
    expect(Math.abs(lengthOf(heard, neighbour) - lengthOf(words, neighbour)), neighbour).toBeLessThan(0.04);
});

test('a lookup whose analysis fails tells the model why, and so does the card', async () => {
  listen = vi.fn(async () => [{ word: 1 }]);
  respond = (sent) =>
    results(sent).length === 0
      ? {
          calls: [
            ['read_transcript', {}],
            ['search_transcript', { query: 'supplier' }],
          ],
        }
      : { json: { cannot: [{ words: 'the supplier', reason: 'There is no transcript.' }] } };
  const media = await user.imported(await kit.audio('tone.wav', { seconds: 1 }));

  const run = await user.plan('cut the supplier', { project: 'tone', media });

  const [reason, again] = results(model.requests[1]);
  expect([run.status, model.requests.length, again]).toEqual(['not_runnable', 2, reason]);
  expect(run.plan.notes).toContain(`A lookup failed. ${reason}`);
});

test('a long recording that a lookup needs is analysed in parts, which any worker may take', async () => {
  const path = kit.pathOf('long.mp4');
  await ffmpeg('-f', 'lavfi', '-i', 'color=black:s=32x18:r=1:d=185', '-pix_fmt', 'yuv420p', path);
  respond = (sent) =>
    results(sent).length === 0
      ? { calls: [['list_shots', {}]] }
      : { json: { steps: [{ tool: 'timeline.mute', input: {}, words: 'mute it', why: 'Asked for.' }] } };

  const run = await user.plan('mute it', { project: 'long', media: await user.imported(path) });

  expect(results(model.requests[1])).toEqual([expect.stringContaining('long.mp4')]);
  const { events } = await studio.temporal.workflow.getHandle(`${run.id}-analysis-parts`).fetchHistory();
  const parts = events.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? []);
  expect(parts).toEqual(['findFacesIn', 'findFacesIn']);
});

test('a worker that stops while the model thinks repeats no reply and no lookup', async () => {
  const [media] = await user.imported(await kit.audio('jingle-one.wav', { seconds: 2 }));
  model.queue.push({ calls: [['search_library', { query: 'jingle' }]] }, { hang: true });
  respond = () => ({ json: { steps: [{ tool: 'timeline.mute', input: {}, words: 'mute it', why: 'Asked for.' }] } });
  const run = await user.startRun({ mode: 'plan', request: 'mute it', project: 'jingle', media: [media] });
  await vi.waitUntil(() => model.requests.length === 2, { timeout: 60_000 });

  await studio.stopWorker();
  // A search that was made again would find this too.
  await user.imported(await kit.audio('jingle-two.wav', { seconds: 3 }));
  await studio.startWorker();

  expect((await user.rest(run)).plan.planner).toBe('model');
  const found = [expect.stringMatching(/^asset_\w+: audio jingle-one.wav, 2 s$/)];
  expect(model.requests.map(results)).toEqual([[], found, found]);
  expect([(await eventsOf(run, 'looked_up')).length, (await eventsOf(run, 'model_called')).length]).toEqual([1, 2]);
});

test("the tokens that rank a recording's highlights are in the month's report, once however many plans use them", async () => {
  const own = await studio.workspace();
  const { video, words } = await recording(['People often ask about the bread.', 'The supplier was very late.']);
  listen = async () => words;
  respond = () => ({ json: { passages: [{ firstLine: 1, lastLine: 1, score: 90 }] } });
  const [steps, media] = [[{ tool: 'footage.shorts', input: { count: 1, captions: true } }], await own.imported(video)];

  for (const project of ['one', 'two']) await own.plan(steps, { project, media });

  expect((await own.getReport({})).tokens).toMatchObject([{ role: 'ranker', calls: 1 }]);
});
