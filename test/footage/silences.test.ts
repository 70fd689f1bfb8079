import fc from 'fast-check';
import { afterAll, expect, inject, test } from 'vitest';
import { transcribeScript } from '../../activities/projects/analysers.ts';
import { measurePauses } from '../../adapters/ffmpeg/pauses.ts';
import { frameLength, mergeRanges, nearestFrameRate, toSeconds, toTicks } from '../../domain/time.ts';
import { valueAt } from '../../domain/timeline/keyframes.ts';
import { clippedTo, onTimeline } from '../../domain/timeline/ranges.ts';
import { durationOf, itemsOf, mainItems } from '../../domain/timeline/timeline.ts';
import { pausesToCut } from '../../domain/tools/footage/silences.ts';
import { openMediaKit, tone, toneDuring } from '../support/media.ts';
import { clip, curve } from '../support/timelines.ts';
import { openCuttingRoom, subtitles, timesOf } from './cutting-room.ts';

const { programs } = inject('settings');
const kit = openMediaKit(programs);
afterAll(kit.close);

const SPEECH = [
  [1, 2],
  [4, 5],
];
const inSeconds = (ranges) => ranges.map(({ start, end }) => [start, end].map((at) => +toSeconds(at).toFixed(1)));
const noisy = (voice, noise) =>
  `aevalsrc='${voice}*sin(2*PI*440*t)*(between(t,1,2)+between(t,4,5))+${noise}*(random(0)-0.5)':s=48000`;

async function roomWith(name, sound, transcript?) {
  const room = openCuttingRoom(kit);
  await room.add(await kit.video(name, { seconds: 6, size: '64x36', sound }), transcript);
  return room;
}
const kept = ({ timeline }) =>
  inSeconds(mainItems(timeline).map((clip) => ({ start: clip.sourceStart, end: clip.sourceStart + clip.duration })));

test.each([
  ['a clean recording', noisy(0.25, 0)],
  ['a faint voice', noisy(0.008, 0.0005)],
  ['hiss louder than that voice', noisy(0.25, 0.2)],
  ['channels out of phase', `${toneDuring(SPEECH)},pan=stereo|c0=c0|c1=-1*c0`],
  ['a click in a pause', toneDuring([...SPEECH, [3, 3.01]])],
])('the same speech is found in %s', async (name, sound) => {
  const pauses = await measurePauses(programs, await kit.audio(`${name}.wav`, { seconds: 6, sound }));
  expect(inSeconds(pauses.sound)).toEqual(SPEECH);
});

test.each(['mkv', 'ts'])('sound that starts after the picture is placed by the clock of the .%s file', async (type) => {
  const late = await kit.video(`late.${type}`, {
    seconds: 4,
    sound: toneDuring([[0, 1]]),
    args: ['-af', 'asetpts=PTS+2/TB'],
  });
  expect(inSeconds((await measurePauses(programs, late)).sound)).toEqual([[2, 3]]);
});

test('pauses go, speech keeps its padding, titles follow, and a second pass finds nothing', async () => {
  const room = await roomWith('talk.mp4', toneDuring(SPEECH));
  const style = { role: 'title', position: 'centre' };
  const title = { id: 't', kind: 'text', name: 'Hi', text: 'Hi', style, start: toTicks(4), duration: toTicks(1) };
  room.edit(
    { type: 'addTrack', track: { id: 'text', kind: 'text', name: 'Text' } },
    { type: 'addItems', track: 'text', items: [title] },
  );

  expect((await room.run('silences')).change).toMatch(/^Cut 3 pauses/);
  expect(kept(room)).toEqual([
    [0.8, 2.2],
    [3.8, 5.2],
  ]);
  expect(timesOf(itemsOf(room.timeline).at(-1))[0]).toBe(1.53);
  expect((await room.run('silences')).change).toBe('Cut no pauses: none is long enough');
});

test.each([
  [0.48, {}],
  [0.3, { minSeconds: 0.2 }],
])('a pause of %s s, just over the shortest to cut, is cut', async (pause, input) => {
  const room = await roomWith(
    `brief-${pause}.mp4`,
    toneDuring([
      [0, 3],
      [3 + pause, 6],
    ]),
  );
  expect((await room.run('silences', input)).change).toMatch(/^Cut 1 pause,/);
});

test('a word too soft to measure is kept when the transcript knows it', async () => {
  const words = [{ text: 'yes', start: toTicks(2.8), end: toTicks(3.2) }];
  const room = await roomWith('soft.mp4', noisy(0.25, 0.01), { words });
  await room.run('silences');
  expect(kept(room)).toEqual([
    [0.8, 2.2],
    [2.6, 3.4],
    [3.8, 5.2],
  ]);
});

test.each([
  ['subtitles that stay up through them', subtitles([0, 4, 'Hello there.'], [4, 6, 'Goodbye now.'])],
  ['a word that a speech model stretched over one', { words: [{ text: 'so', start: toTicks(2), end: toTicks(5) }] }],
])('pauses are cut despite %s', async (name, transcript) => {
  const room = await roomWith(`${name}.mp4`, noisy(0.25, 0.01), transcript);
  await room.run('silences');
  expect(kept(room)).toEqual([
    [0.8, 2.2],
    [3.8, 5.2],
  ]);
});

test('a second voice on another track is not cut, and music does not hold the pauses open', async () => {
  const [duet, scored] = [await roomWith('a.mp4', toneDuring(SPEECH)), await roomWith('b.mp4', toneDuring(SPEECH))];
  await duet.add(
    await kit.audio('guest.wav', {
      seconds: 6,
      sound: toneDuring([
        [2.2, 3],
        [3.3, 3.8],
      ]),
    }),
  );
  await scored.add(await kit.audio('music.wav', { seconds: 6, sound: tone() }));
  await Promise.all([duet.run('silences'), scored.run('silences')]);
  expect(kept(duet)).toEqual([[0.8, 5.2]]);
  expect(kept(scored)).toHaveLength(2);
  expect(scored.timeline.tracks[1].items).toMatchObject([
    {
      start: 0,
      sourceStart: 0,
      duration: scored.timeline.tracks[0].items.reduce((sum, each) => sum + each.duration, 0),
    },
  ]);
});

test('a looped music bed plays on through the cuts, and still fades out at the end', async () => {
  const room = await roomWith('bed.mp4', toneDuring(SPEECH));
  const music = await kit.asset(await kit.audio('loop.wav'));
  room.assets.set(music.id, music);
  const fade = {
    keyframes: {
      gain: curve([
        [1, 1],
        [2, 0],
      ]),
    },
  };
  const loops = [0, 2, 4].map((at) => clip(music, at, 2, { effects: [{ type: 'duck' }], ...(at === 4 && fade) }));
  room.edit(
    { type: 'addTrack', track: { id: 'music', kind: 'audio', name: 'Music' } },
    { type: 'addItems', track: 'music', items: loops },
  );

  await room.run('silences');
  const { items } = room.timeline.tracks[1];
  expect(items.map((item) => [item.sourceStart, ...timesOf(item)])).toEqual([
    [0, 0, 2],
    [0, 2, 2.73],
  ]);
  const gains = [
    valueAt(items[0], 'gain', toTicks(1.6)),
    ...[0, items[1].duration].map((at) => valueAt(items[1], 'gain', at)),
  ];
  expect(gains).toEqual([1, expect.closeTo(0.73), 0]);
});

test.each([
  ['no sound track', false, 'there is no sound'],
  ['dead silence', 'anullsrc', 'silent throughout'],
  ['nothing but hiss', noisy(0, 0.003), 'silent throughout'],
])('a clip with %s is left whole', async (name, sound, reason) => {
  const room = await roomWith(`${name}.mp4`, sound);
  expect((await room.run('silences')).change).toContain(reason);
  expect(durationOf(room.timeline)).toBe(toTicks(6));
});

test('an empty timeline is refused', async () => {
  await expect(openCuttingRoom(kit).run('silences')).rejects.toThrow('The timeline is empty');
});

test('no cut touches padded speech, and every cut is whole frames, at any rate, trim and speed', () => {
  const range = fc.tuple(fc.integer({ min: 0, max: 30_000 }), fc.integer({ min: 1, max: 2000 }));
  const property = fc.property(
    fc.array(range, { minLength: 1, maxLength: 12 }),
    fc.constantFrom(10, 23.976, 29.97, 60),
    fc.constantFrom(0.5, 1, 1.25, 3),
    fc.integer({ min: 0, max: toTicks(5) }),
    (ranges, rate, speed, sourceStart) => {
      const [fps, padding] = [nearestFrameRate(rate), toTicks(0.2)];
      const sound = mergeRanges(
        ranges.map(([at, ms]) => ({ start: toTicks(at / 1000), end: toTicks((at + ms) / 1000) })),
      );
      const clip = { asset: 'a', start: 7 * frameLength(fps), duration: 300 * frameLength(fps), sourceStart, speed };
      const analyses = new Map([['a', { sound, signal: sound, words: [] }]]);
      const cuts = pausesToCut({ targets: [clip], others: [], analyses, minPause: toTicks(0.4), padding, fps });
      for (const { start, end } of cuts) {
        expect([start % frameLength(fps), end % frameLength(fps)]).toEqual([0, 0]);
        expect(clippedTo(onTimeline(clip, sound), { start: start - padding, end: end + padding })).toEqual([]);
        expect(end - start).toBeLessThan(clip.duration);
      }
    },
  );
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test("a voiceover's script breaks where its voice does", async () => {
  const voice = await kit.asset(await kit.audio('voice.wav', { seconds: 6, sound: toneDuring(SPEECH) }));
  const { words } = await transcribeScript(kit.services, voice, 'Fresh warm bread. Every single morning, for you.');
  expect(words).toHaveLength(8);
  expect(
    inSeconds([
      { start: words[0].start, end: words[2].end },
      { start: words[3].start, end: words[7].end },
    ]),
  ).toEqual(SPEECH);
});
