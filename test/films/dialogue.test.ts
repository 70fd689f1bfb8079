import { readFile, writeFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { startFalDouble } from '../support/fal-double.ts';
import { levelOf, openMediaKit } from '../support/media.ts';
import { openStudio } from '../support/studio.ts';
import { answer, expectSoundBooks, statusesOf, tinyFilm } from './films.ts';

const { programs } = inject('settings');
const kit = openMediaKit(programs);
let fal;
let studio;
beforeAll(async () => {
  fal = await startFalDouble(programs, { longSide: 128 });
  // Each job's sound has a pitch of its own, by which it is found in the mix.
  fal.behaviour.onAccept = () =>
    Object.assign(fal.jobs().at(-1).product, { hertz: 300 + 100 * (fal.jobs().length % 40) });
  studio = await openStudio(fal.env);
});
afterAll(async () => {
  await studio.close();
  await fal.close();
  kit.close();
});

const shot = (scene, prompt, characters, lines, more) => ({ scene, prompt, characters, lines, seconds: 1, ...more });
const [FLORENCE, TALIA, JADE] = ['22N9cF8z0o7y23njdyaY', 'OZ0L6eISlOejga3XjDFt', 'g7LVvkPWALzPxOQbF6OE'];
const HEAD = {
  title: 'The fast way',
  characters: [
    { name: 'Narrator', look: '', voice: TALIA },
    { name: 'Ines', look: 'Grey braid', voice: FLORENCE },
    { name: 'Tom', look: 'Yellow helmet', voice: JADE },
  ],
  scenes: [
    { name: 'Shop', setting: 'A cramped bike shop', ambience: 'A ticking freewheel' },
    { name: 'Canal', setting: 'A misty towpath' },
  ],
};

/** Makes a film on a board that is given at its review. */
async function make(greenlight, shots, input) {
  const sent = fal.jobs().length;
  let run = await greenlight.finish(
    tinyFilm({ genre: 'story', narration: true, review: true, seconds: 9, shots: 3, ...input }),
  );
  await answer(greenlight, run, { text: JSON.stringify({ ...HEAD, shots }) });
  run = await greenlight.rest(run);
  expect(run.question.text).toMatch(/^Is the board for "The fast way"/);
  await answer(greenlight, run, { option: 1 });
  const billed = (endpoint = '') =>
    fal.bill().filter((job) => fal.jobs().indexOf(job) >= sent && job.endpoint.includes(endpoint));
  return { run, billed };
}

const WINDOW = 2400;

/** The strength of a pitch in each twentieth of a second. */
const strengthsOf = (samples, hertz) =>
  Array.from({ length: Math.floor(samples.length / WINDOW) }, (_, window) => {
    let [across, up] = [0, 0];
    for (let at = 0; at < WINDOW; at++) {
      const value = samples[window * WINDOW + at] * Math.sin((Math.PI * at) / WINDOW) ** 2;
      across += value * Math.cos((2 * Math.PI * hertz * at) / 48_000);
      up += value * Math.sin((2 * Math.PI * hertz * at) / 48_000);
    }
    return (4 * Math.hypot(across, up)) / WINDOW;
  });

/** Checks that each second of sound that was billed is in the film, and resolves to where and how loud each job is. */
async function expectAllHeard(greenlight, run, jobs) {
  const [{ path }] = await greenlight.exportRun({ run: run.id, out: kit.pathOf(`${run.id}.mp4`) });
  const samples = await kit.samples(path);
  const sounding = jobs.filter(
    ({ product, endpoint }) => product.kind !== 'image' && !product.silent && !/lipsync/.test(endpoint),
  );
  return new Map(
    sounding.map((job) => {
      const strengths = strengthsOf(samples, job.product.hertz);
      const heard = strengths.flatMap((strength, window) => (strength > 0.004 ? window / 20 : []));
      expect(heard.length / 20, JSON.stringify(job.input)).toBeGreaterThan(job.product.seconds - 0.2);
      return [job, { from: heard[0], to: heard.at(-1), at: (seconds) => strengths[Math.round(seconds * 20)] }];
    }),
  );
}

const uploaded = async (url, name) => {
  await writeFile(kit.pathOf(name), fal.uploads.get(url).bytes);
  return kit.pathOf(name);
};

test("each request carries its shot's cast, place and voice, and every billed second of sound is in the mix", async () => {
  const greenlight = await studio.workspace();
  const shots = [
    shot('Shop', 'A flat tyre', ['Ines'], [{ text: 'Monday.' }, { speaker: 'Ines', text: 'Glass again?' }]),
    shot('Shop', 'The doorway', ['Tom'], [{ speaker: 'Tom', text: 'It is faster', voiceOver: true }], {
      continues: true,
      motion: 'He leans in',
      seconds: 3,
    }),
    shot('Canal', 'A bicycle', ['Tom'], [{ speaker: 'Tom', text: 'Ha!', delivery: 'shouting' }], {
      sounds: [{ prompt: 'Crunching glass' }, { prompt: 'A bell', at: 1 }],
      endFrame: { prompt: 'An empty path' },
      onScreenText: 'Order today',
      seconds: 3,
    }),
  ];
  const { run: card, billed } = await make(greenlight, shots, { music: true });
  const run = await greenlight.ended(card);
  expect(run.status).toBe('completed');
  expect(run.plan.changes[0]).toMatch(/lip-synced to each speaker's voice.*image-to-video:silent.*sync-lipsync/);
  await expectSoundBooks(greenlight, run);

  const jobFor = (words) => billed().find(({ input }) => (input.prompt ?? input.text ?? '').startsWith(words));
  expect(
    billed('tts')
      .map(({ input }) => `${input.voice} ${input.text}`)
      .sort(),
  ).toEqual([`${FLORENCE} Glass again?`, `${TALIA} Monday.`, `${JADE} It is faster`, `${JADE} [shouting] Ha!`]);
  const clips = ['A flat tyre. Camera', 'He leans in', 'A bicycle. Camera'].map((words) => jobFor(words).input);
  expect(clips).toMatchObject([
    { generate_audio: false, prompt: expect.stringMatching(/bike shop.*Ines: Grey braid.*Ines is talking/) },
    { generate_audio: false, prompt: expect.stringMatching(/bike shop.*Tom: Yellow helmet\.$/) },
    { generate_audio: false, prompt: expect.stringMatching(/towpath.*Tom: Yellow/), end_image_url: expect.any(String) },
  ]);
  // Two characters, two places and the style; two first frames, since one shot starts on another's last; an end frame.
  expect([billed('banana').length, billed('/edit').map(({ input }) => input.image_urls.length)]).toEqual([
    8,
    [3, 3, 3],
  ]);

  // The double's clips of one length all show the same moving pattern.
  const frames = await kit.frames(
    await kit.video('first.mp4', { seconds: Number(clips[0].duration), size: '128x72', fps: 24 }),
  );
  const [start] = await kit.frames(await uploaded(clips[1].start_image_url, 'start.png'));
  const distances = frames.map(({ rgb }) => rgb.reduce((sum, value, at) => sum + Math.abs(value - start.rgb[at]), 0));
  expect(distances.indexOf(Math.min(...distances))).toBe(frames.length - 1);

  const heard = await expectAllHeard(greenlight, run, billed());
  const lines = ['Monday.', 'Glass again?', 'It is faster', '[shouting] Ha!'].map((words) => heard.get(jobFor(words)));
  for (const [index, line] of lines.slice(1).entries()) expect(line.from).toBeGreaterThan(lines[index].to);
  for (const [job, bed] of heard) {
    if (/tts/.test(job.endpoint)) continue;
    for (const line of lines) expect(bed.at(line.from + 0.2)).toBeLessThan(line.at(line.from + 0.2) / 4);
  }

  // The lips move for Ines where the film has her line, and not for the narrator.
  const syncs = await Promise.all(
    billed('lipsync').map(async ({ input }, index) => kit.samples(await uploaded(input.audio_url, `${index}.wav`))),
  );
  expect(syncs).toHaveLength(2);
  const hers = syncs.find((samples) => levelOf(samples, 0, lines[1].from - 0.1) === 0);
  expect(levelOf(hers, lines[1].from + 0.1, lines[1].to - 0.1)).toBeGreaterThan(0.1);

  const [{ path }] = await greenlight.exportProject({ project: run.projects[0], out: kit.pathOf('film.vtt') });
  expect((await readFile(path, 'utf8')).match(/^<v .*/gm)).toEqual([
    '<v Narrator>Monday.',
    '<v Ines>Glass again?',
    '<v Tom>It is faster',
    '<v Tom>Ha!',
  ]);

  // What was made only to be sent to the lip-sync model is erased with the rest.
  for (const project of [...run.projects, run.project]) await greenlight.deleteProject({ project });
  expect((await greenlight.listAssets({})).map(({ name }) => name)).toEqual([]);
});

test("the video model's own speech is bought only where someone is seen to speak, and is heard whole", async () => {
  const greenlight = await studio.workspace();
  const shots = [
    shot('', 'A wave', ['Tom'], [{ speaker: 'Tom', text: 'Hello!', delivery: 'cheerful' }]),
    shot('', 'A forbidden thing', [], []),
    shot('', 'A bridge', [], [{ text: 'And off he went.' }], { continues: true }),
  ];
  fal.failFor('A forbidden thing', 'content-policy');
  const { run: card, billed } = await make(greenlight, shots, { speech: 'model' });
  // Only the shot that starts on the failed one's last frame waits for it. Once that is dropped, it gets a frame of its own.
  await expect.poll(() => statusesOf(greenlight, card)).toEqual(['made', 'asking', 'waiting']);
  await answer(greenlight, await greenlight.rest(card), { text: 'drop' });
  const run = await greenlight.ended(card);
  expect(run.status).toBe('completed');

  expect(billed('image-to-video').map(({ input }) => input)).toMatchObject([
    { generate_audio: true, prompt: expect.stringContaining('Tom (cheerful) says: "Hello!"') },
    { generate_audio: false },
  ]);
  expect(billed('tts').map(({ input }) => input.text)).toEqual(['And off he went.']);
  expect(
    (
      await expectAllHeard(
        greenlight,
        run,
        billed().filter(({ fault }) => !fault),
      )
    ).size,
  ).toBe(2);
  await expectSoundBooks(greenlight, run);
});
