import fc from 'fast-check';
import { afterAll, expect, inject, onTestFinished, test } from 'vitest';
import { toSeconds, toTicks } from '../../domain/time.ts';
import { durationOf, isCaption, itemsOf, mainItems } from '../../domain/timeline/timeline.ts';
import { bestPassages, boundariesOf } from '../../domain/tools/footage/passages.ts';
import { parseEnv } from '../../stack/env.ts';
import { openMediaKit, toneDuring } from '../support/media.ts';
import { startOpenAiDouble } from '../support/openai-double.ts';
import { openCuttingRoom, subtitles } from './cutting-room.ts';

const kit = openMediaKit(inject('settings').programs);
afterAll(kit.close);

const CUES = [
  [0.5, 2, 'We bake at night,'],
  [2.5, 4, 'while the town sleeps.'],
  [4.5, 6, 'Rye takes longest.'],
  [6.5, 8, 'It needs two days'],
  [8.5, 10, 'and a cold room.'],
  [10.5, 12, 'Come and taste it.'],
];
const talk = kit.video('talk.mp4', { seconds: 12.5, size: '64x36', colour: 'blue', sound: toneDuring(CUES) });
const saidIn = (short) =>
  itemsOf(short)
    .filter(isCaption)
    .map(({ text }) => text)
    .join(' ');

async function roomWith(path, transcript?, services = kit.services) {
  const room = openCuttingRoom({ ...kit, services });
  await room.add(await path, transcript);
  return room;
}

test('shorts are whole sentences, vertical and captioned, and the project is left alone', async () => {
  const room = await roomWith(talk, subtitles(...CUES));
  const before = room.timeline;
  const { shorts } = await room.run('shorts', { count: 2, seconds: 4 });

  expect(shorts.map(saidIn)).toEqual([
    'We bake at night, while the town sleeps.',
    'It needs two days and a cold room.',
  ]);
  expect(shorts.map(({ width, height }) => [width, height])).toEqual(Array(2).fill([1080, 1920]));
  expect(room.timeline).toEqual(before);
});

async function rankedBy(...replies) {
  const model = await startOpenAiDouble();
  onTestFinished(model.close);
  model.queue.push(...replies);
  return { model, room: await roomWith(talk, subtitles(...CUES), { ...kit.services, env: parseEnv(model.env) }) };
}

test('the model picks and orders the shorts, and is asked once however often they are rehearsed', async () => {
  const line = (number, score) => ({ firstLine: number, lastLine: number, score });
  const { model, room } = await rankedBy({
    json: { passages: [line(2, 60), { ...line(4, 95), title: 'Taste real rye' }] },
  });
  await room.run('shorts');
  const { shorts, change } = await room.run('shorts', { count: 2, maxSeconds: 2.5 });

  expect(shorts.map(saidIn)).toEqual(['Come and taste it.', 'Rye takes longest.']);
  expect(change).toMatch(/best first: .* titled "Taste real rye", .* titled "Rye takes longest"/);
  expect(model.requests).toHaveLength(1);
});

test('a ranking that names lines that do not exist is set aside', async () => {
  const wild = { json: { passages: [{ firstLine: 3, lastLine: 99, score: 100 }] } };
  const { shorts, change } = await (await rankedBy(wild, wild)).room.run('shorts');
  expect(shorts).toHaveLength(3);
  expect(change).not.toContain('best first');
});

test('a caption that a person corrected is carried into the short', async () => {
  const room = await roomWith(talk, subtitles(...CUES));
  await room.run('captions');
  const [first] = itemsOf(room.timeline).filter(isCaption);
  room.edit({ type: 'replaceItems', items: [{ ...first, text: 'We bake by night,' }] });
  expect(saidIn((await room.run('shorts', { count: 1 })).shorts[0])).toMatch(/^We bake by night, while/);
  expect(saidIn((await room.run('shorts', { count: 1, captions: false })).shorts[0])).toBe('');
});

test('with no transcript, shorts start and end in pauses', async () => {
  const { shorts, change } = await (await roomWith(talk)).run('shorts');
  expect(change).toMatch(/^Make 3 vertical shorts/);
  const starts = shorts.map((short) => toSeconds(mainItems(short)[0].sourceStart));
  expect(starts).toEqual([0.25, 4.25, 8.25].map((start) => expect.closeTo(start, 1)));
});

test('a video with no speech is shared out evenly, however long its music runs on', async () => {
  const room = await roomWith(kit.video('mute.mp4', { seconds: 6, size: '64x36', colour: 'red', sound: false }));
  await room.add(await kit.audio('music.wav', { seconds: 20 }));
  expect((await room.run('shorts')).shorts.map(durationOf)).toEqual(Array(3).fill(toTicks(2)));
});

test('asking for more shorts than there is room for says how many there could be', async () => {
  const room = await roomWith(talk, subtitles(...CUES));
  await expect(room.run('shorts', { count: 7 })).rejects.toThrow('has room for 6 shorts');
});

test('shorts never overlap, break a word or pass their longest length', () => {
  const fps = { num: 25, den: 1 };
  const frames = (amount) => toTicks(amount / 25);
  const spoken = fc.record({
    gap: fc.nat(30),
    length: fc.integer({ min: 3, max: 15 }),
    text: fc.constantFrom('So', 'End.'),
  });
  const property = fc.property(
    fc.array(spoken, { minLength: 20, maxLength: 80 }),
    fc.integer({ min: 1, max: 5 }),
    (said, wanted) => {
      let at = 0;
      const words = said.map(({ gap, length, text }) => {
        at += gap + length;
        return { text, start: frames(at - length), end: frames(at) };
      });
      const lengths = { min: toTicks(1), ideal: toTicks(4), max: toTicks(8) };
      const boundaries = boundariesOf(words, [words], frames(at), fps);
      const shorts = bestPassages(boundaries, wanted, lengths, { speech: words, highlights: [] });
      expect(shorts.length).toBeGreaterThan(0);
      shorts.forEach(({ start, end }, index) => {
        expect(start).toBeGreaterThanOrEqual(shorts[index - 1]?.end ?? 0);
        expect(end - start).toBeLessThanOrEqual(lengths.max);
        expect(words.filter((word) => [start, end].some((edge) => word.start < edge && edge < word.end))).toEqual([]);
      });
    },
  );
  fc.assert(property, { seed: 4, numRuns: 200 });
});
