import { writeFileSync } from 'node:fs';
import { afterAll, expect, inject, test } from 'vitest';
import { probe } from '../../adapters/ffmpeg/probe.ts';
import { colourName, levelOf, openMediaKit, toneDuring } from '../support/media.ts';
import { openHome } from '../support/stack.ts';
import { faceAt } from './cutting-room.ts';

const { programs } = inject('settings');
const kit = openMediaKit(programs);
const home = await openHome();
afterAll(() => Promise.all([kit.close(), home.close()]));

const isWhite = (colour) => colour.every((channel) => channel > 235);
const isSkin = ([red, green, blue]) => Math.hypot(red - 225, green - 175, blue - 140) < 20;
const middleOf = ({ left, right }) => (left + right) / 2;

test('a talk and its subtitles become three captioned vertical shorts, each one sentence with no pause', async () => {
  // The speaker stands where a centred crop would miss them, and the corner's colour tells the sentences apart.
  const tint = ['red', 'lime', 'blue'].map(
    (colour, index) => `drawbox=0:0:320:20:${colour}:fill:enable='gte(t,${index * 3})'`,
  );
  const sound = toneDuring([
    [1, 2.2],
    [4, 5.2],
    [7, 8.2],
  ]);
  const filter = `${faceAt('260')},${tint}`;
  const talk = await kit.video('talk.mp4', { seconds: 9, fps: 10, filter, sound });
  const cues = ['We bake at night.', 'Rye takes longest.', 'Come and taste it.'].map(
    (text, index) => `${index + 1}\n00:00:0${index * 3 + 1},000 --> 00:00:0${index * 3 + 2},200\n${text}\n`,
  );
  writeFileSync(kit.pathOf('talk.srt'), cues.join('\n'));

  const run = await home.json([
    ...['run', 'Take out the pauses, caption it and give me 3 vertical shorts'],
    ...['--media', talk, '--media', kit.pathOf('talk.srt'), '--yes', '--out', kit.pathOf('short.mp4')],
  ]);
  expect(run).toMatchObject({ status: 'completed', spent: 0 });
  expect(run.outputs).toMatchObject([1, 2, 3].map((number) => ({ path: kit.pathOf(`short-${number}.mp4`) })));

  const shown = [];
  for (const { path } of run.outputs) {
    expect((await probe(programs, path, path)).picture).toMatchObject({ width: 1080, height: 1920 });
    const frames = await kit.frames(path, 270, 480);
    const frame = frames[7];
    expect(frames.length).toBeGreaterThanOrEqual(14);
    expect(frames.length).toBeLessThanOrEqual(18);
    expect(levelOf(await kit.samples(path), 0.35, 1.3)).toBeGreaterThan(0.1);
    expect(middleOf(frame.boxOf(isSkin))).toBeCloseTo(0.5, 0.7);
    expect(frame.boxOf(isWhite).bottom).toBeGreaterThan(0.7);
    shown.push(colourName(frame.at(0.5, 0.03)));
  }
  expect(shown).toEqual(['red', 'green', 'blue']);

  const { outputs } = await home.json(['project', 'export', run.projects[1], '--out', kit.pathOf('thumb.jpg')]);
  expect(colourName((await kit.frames(outputs[0].path))[0].at(0.5, 0.03))).toBe('green');
});

test('a reframed file keeps a walking speaker in view, without jolts', async () => {
  const walk = await kit.video('walk.mp4', { seconds: 4, fps: 10, filter: faceAt('70+45*t'), sound: false });
  const out = kit.pathOf('followed.mp4');
  const run = await home.json(['run', 'reframe it to 9:16', '--media', walk, '--yes', '--out', out]);
  expect(run.status).toBe('completed');

  const places = (await kit.frames(out, 90, 160)).map((frame) => middleOf(frame.boxOf(isSkin)));
  expect(places).toHaveLength(40);
  expect(Math.max(...places.map((place) => Math.abs(place - 0.5)))).toBeLessThan(0.3);
  expect(Math.max(...places.slice(1).map((place, index) => Math.abs(place - places[index])))).toBeLessThan(0.07);
});

test('with no speech model, the card names the settings and nothing runs', async () => {
  const media = await kit.video('untranscribed.mp4');
  const run = await home.json(['run', 'caption it', '--media', media, '--yes']);
  expect(run.status).toBe('not_runnable');
  expect(run.plan.blockers.join()).toMatch(/untranscribed\.mp4.*GREENLIGHT_WHISPER.*generate\.transcript/);
});
