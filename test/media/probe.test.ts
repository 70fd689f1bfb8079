import { copyFile, readFile, truncate, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { afterAll, describe, expect, inject, test } from 'vitest';
import { runFfmpeg, safeInput } from '../../adapters/ffmpeg/ffmpeg.ts';
import { probe } from '../../adapters/ffmpeg/probe.ts';
import { LIMITS } from '../../domain/limits.ts';
import { toSeconds } from '../../domain/time.ts';
import { openMediaKit, tone } from '../support/media.ts';

const { programs } = inject('settings');
const kit = openMediaKit(programs);
afterAll(kit.close);
const refusalOf = (path) =>
  probe(programs, path, 'Mine').then(JSON.stringify, (error) => `${error.name}: ${error.message}`);
const FONT = createRequire(import.meta.url).resolve('@expo-google-fonts/noto-sans/700Bold/NotoSans_700Bold.ttf');

async function written(name, content) {
  await writeFile(kit.pathOf(name), content);
  return kit.pathOf(name);
}

describe('what a file holds', () => {
  test('is judged by its content, whatever it is called', async () => {
    const misnamed = async (path, name) => probe(programs, await written(name, await readFile(path)), name);
    expect(await misnamed(await kit.video('a.mkv', { fps: '30000/1001' }), 'a.txt')).toMatchObject({
      kind: 'video',
      extension: 'mkv',
      picture: { width: 320, height: 180, fps: { num: 30_000, den: 1001 } },
      sound: { channels: 1, sampleRate: 48_000 },
    });
    expect(await misnamed(await kit.image('a.png'), 'a.jpg')).toMatchObject({
      kind: 'image',
      extension: 'png',
      duration: 0,
    });
    expect(await misnamed(FONT, 'font.mp4')).toMatchObject({ kind: 'font', extension: 'ttf' });
  });

  test('cover art is not a picture', async () => {
    const inputs = ['-f', 'lavfi', '-i', `${tone()}:d=1`, '-i', await kit.image('cover.jpg'), '-map', '0', '-map', '1'];
    for (const name of ['song.mp3', 'song.m4a']) {
      const facts = await probe(
        programs,
        await kit.make(name, [...inputs, '-c:v', 'copy', '-disposition:v', 'attached_pic']),
        name,
      );
      expect([facts.kind, facts.picture]).toEqual(['audio', undefined]);
    }
  });

  test("a browser's recording, which states no length, is measured", async () => {
    const path = await kit.video('live.mkv', { args: ['-live', '1'] });
    expect(toSeconds((await probe(programs, path, 'it')).duration)).toBeCloseTo(2, 1);
  });
});

test.each([
  ['index-first.mp4', (name) => kit.video(name, { seconds: 4, args: ['-movflags', 'faststart'] })],
  [
    'fragments.mp4',
    (name) => kit.video(name, { seconds: 4, args: ['-movflags', 'empty_moov', '-frag_duration', '500000'] }),
  ],
  ...['cut.mkv', 'cut.ts', 'cut.m2ts'].map((each) => [each, (name) => kit.video(name, { seconds: 4 })]),
  [
    'tagged.aac',
    (name) =>
      kit.audio(name, { seconds: 4, args: ['-write_id3v2', '1', '-write_apetag', '1', '-metadata', 'title=A'] }),
  ],
  ...['cut.wav', 'cut.mp3', 'cut.flac', 'cut.ogg', 'cut.aac'].map((each) => [
    each,
    (name) => kit.audio(name, { seconds: 4 }),
  ]),
])('a recording that is cut off is as long as the part that plays: %s', async (name, make) => {
  const path = await make(name);
  expect((await probe(programs, path, name)).cutOff).toBeUndefined();
  await truncate(path, Math.floor((await readFile(path)).length * 0.6) | 1);
  const { cutOff, duration } = await probe(programs, path, name);
  const decoded = /mp4|mkv|ts/.test(name)
    ? (await kit.frameCount(path)) / 30
    : (await kit.samples(path)).length / 48_000;
  expect(cutOff).toBe(true);
  expect(decoded).toBeGreaterThan(0.9);
  expect(Math.abs(toSeconds(duration) - decoded)).toBeLessThan(0.11);
});

describe('a file that cannot be used is refused by name', () => {
  test('when missing, a folder, empty, not media or too large', async () => {
    expect(await refusalOf(kit.pathOf('nowhere.mp4'))).toBe('Refusal: Mine does not exist.');
    expect(await refusalOf(kit.folder)).toBe('Refusal: Mine is a folder, not a file.');
    expect(await refusalOf(await written('empty.mp4', ''))).toBe('Refusal: Mine is empty.');
    for (const name of ['notes.mp4', 'notes.mp3', 'notes.jpg', 'notes.txt']) {
      expect(await refusalOf(await written(name, 'Buy flour.\n'.repeat(99)))).toMatch(/^Refusal: Mine is not a video/);
    }
    await truncate(await written('huge.mp4', 'x'), LIMITS.mediaBytes + 1);
    expect(await refusalOf(kit.pathOf('huge.mp4'))).toMatch(/^Refusal: Bytes in Mine: .* over the limit/);
    const wide = await kit.image('wide.png', { colour: 'red', size: `${LIMITS.sourcePixels + 2}x2` });
    expect(await refusalOf(wide)).toMatch(/^Refusal: Pixels .* Mine: .* over the limit/);
  });

  test.each([
    ['index-last.mp4', (name) => kit.video(name)],
    ['cut.gif', (name) => kit.video(name, { seconds: 0.5, sound: false })],
    ...['cut.png', 'cut.jpg'].map((each) => [each, (name) => kit.image(name)]),
    ['cut.ttf', (name) => copyFile(FONT, kit.pathOf(name)).then(() => kit.pathOf(name))],
  ])('when truncated: %s', async (name, make) => {
    const path = await make(name);
    await probe(programs, path, name);
    await truncate(path, Math.floor((await readFile(path)).length * 0.6) | 1);
    expect(await refusalOf(path)).toMatch(/^Refusal: Mine is truncated/);
  });

  test('when it is a playlist, which reads no other file or address', async () => {
    const neighbour = await kit.video('neighbour.ts');
    let requests = 0;
    const server = createServer((_, response) => response.end(String(requests++)));
    await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
    const hls = (entry) => `#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n${entry}\n#EXT-X-ENDLIST\n`;
    const lists = [
      'ffconcat version 1.0\nfile neighbour.ts\n',
      hls(neighbour),
      hls(`http://127.0.0.1:${server.address().port}/a.ts`),
    ];

    for (const [index, list] of lists.entries()) {
      for (const extension of ['mp4', 'm3u8']) {
        const path = await written(`list-${index}.${extension}`, list);
        expect(await refusalOf(path)).toMatch(/^Refusal: Mine is a playlist/);
        await expect(runFfmpeg(programs, [...safeInput(path), '-f', 'null', '-'])).rejects.toThrow(/ffmpeg failed/);
      }
    }
    server.close();
    expect(requests).toBe(0);
  });
});
