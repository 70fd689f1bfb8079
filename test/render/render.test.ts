import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { readFile, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { checkMedia } from '../../activities/render/check-media.ts';
import { encodeAhead } from '../../activities/render/render.ts';
import { probe } from '../../adapters/ffmpeg/probe.ts';
import { toSeconds, toTicks } from '../../domain/time.ts';
import { parseEnv } from '../../stack/env.ts';
import { colourName, levelOf } from '../support/media.ts';
import { clip, curve, timelineOf, words } from '../support/timelines.ts';
import { watchedFfmpeg } from '../support/watched-ffmpeg.ts';
import { counting, openCuttingRoom } from './cutting-room.ts';

const room = openCuttingRoom();
const { keep, render, video, pathOf } = room;
const [counter, red, blue] = await Promise.all([
  keep(room.numbered('counter.mp4', { seconds: 30 })),
  keep(video('red.mp4', { colour: 'red', seconds: 6 })),
  keep(video('blue.mp4', { colour: 'blue', seconds: 6 })),
]);

let caches = 0;
function withOwnCache(env = {}) {
  const cacheFolder = pathOf(`cache-${caches++}`);
  const shelf = join(cacheFolder, 'render');
  const entries = () => (existsSync(shelf) ? readdirSync(shelf).map((name) => join(shelf, name)) : []);
  const services = { ...room.services, env: parseEnv(env), storage: { ...room.services.storage, cacheFolder } };
  return { services, entries, segments: () => entries().filter((path) => path.endsWith('.mp4')) };
}

/** An ffmpeg whose graphs are altered by a sed command stands in for a broken build. */
function withBrokenFfmpeg(command) {
  const { services } = withOwnCache();
  const ffmpeg = pathOf(`broken-ffmpeg-${caches}`);
  const script = `#!/bin/sh\n[ -f graph ] && sed '${command}' graph > dark && mv dark graph\nexec '${services.programs.ffmpeg}' "$@"\n`;
  writeFileSync(ffmpeg, script, { mode: 0o755 });
  return { ...services, programs: { ...services.programs, ffmpeg } };
}

/** x264 writes its settings into what it encodes. */
const settingOf = async (name, path) => new RegExp(` ${name}=(\\w+)`).exec(await readFile(path, 'latin1'))[1];

async function headersAmong(paths) {
  const entries = ['-show_data_hash', 'crc32', '-show_entries', 'stream=extradata_hash', '-of', 'csv'];
  const headers = await Promise.all(paths.map((path) => execa(room.services.programs.ffprobe, [...entries, path])));
  return new Set(headers.map(({ stdout }) => stdout)).size;
}

test('stills and graphics, which are encoded more simply, join footage under one set of headers and lose no frame', async () => {
  const { services, segments } = withOwnCache();
  const slide = await keep(room.image('slide.png', { colour: 'red' }));
  const { asset: _, ...place } = clip(slide, 12, 7);
  const filled = { template: { name: 'card', html: '<p>Open</p>' }, values: {}, media: {}, length: place.duration };
  const card = { ...place, ...filled, kind: 'template' };
  const path = await render([[clip(slide, 0, 6), clip(counter, 6, 6), card]], { services });
  const encoders = await Promise.all(segments().map((each) => settingOf('rc', each)));
  expect(encoders.sort()).toEqual(['cqp', 'cqp', 'crf']);
  expect(await headersAmong(segments())).toBe(1);
  expect((await room.numbersIn(path)).slice(180, 360)).toEqual(counting(0, 180));
});

test('a screen recording is encoded more simply than camera footage, under the same headers, and loses no frame', async () => {
  const { services, segments } = withOwnCache();
  const recipe = { seconds: 12, fps: 10, sound: false, args: ['-preset', 'superfast', '-crf', '33', '-g', '20'] };
  const [screen, camera] = await Promise.all([
    keep(
      room.numbered('screen.mp4', { ...recipe, filter: 'scale=640:40:flags=neighbor,pad=640:360:color=gray,setsar=1' }),
    ),
    keep(video('camera.mp4', { ...recipe, size: '16x10', filter: 'scale=640:360,setsar=1' })),
  ]);
  const tracks = [[clip(camera, 0, 6), clip(screen, 6, 6, { from: 2 })]];
  const path = await render(tracks, { services, canvas: { fps: { num: 10, den: 1 } } });
  const searches = await Promise.all(segments().map((each) => settingOf('subme', each)));
  expect(searches.sort()).toEqual(['0', '2']);
  expect(await headersAmong(segments())).toBe(1);
  const counted = await room.make('counted.mp4', [
    '-i',
    path,
    '-vf',
    'crop=iw:8:0:0,trim=start_frame=60,setpts=N/10/TB',
  ]);
  expect(await room.numbersIn(counted)).toEqual(counting(20, 60));
});

describe('the cache', () => {
  test('a ripple edit encodes only the clip that it touched, and a new title only what lies under it', async () => {
    const { services, segments } = withOwnCache();
    const piece = (first, title) => [
      [clip(red, 0, first), clip(counter, first, 20), clip(blue, first + 20, 3)],
      [words(title, first + 21, 1)],
    ];
    await render(piece(6, 'One'), { services });
    expect(segments()).toHaveLength(4);
    const shifted = await render(piece(5.1, 'One'), { services });
    expect(segments()).toHaveLength(5);
    expect((await room.numbersIn(shifted)).slice(153, 753)).toEqual(counting(0, 600));
    await render(piece(5.1, 'Two'), { services });
    expect(segments()).toHaveLength(6);
  });

  test('shots encoded as they land are not encoded again', async () => {
    const { services, segments } = withOwnCache();
    const tracks = [
      [
        clip(red, 0, 5),
        clip(counter, 5, 5),
        clip(blue, 10, 5, { transition: { kind: 'dissolve', duration: toTicks(0.5) } }),
      ],
    ];
    const landed = (...assets) =>
      encodeAhead(services, {
        timeline: timelineOf(tracks),
        assets: new Map(assets.map((asset) => [asset.id, asset])),
      });
    expect([await landed(blue), await landed(blue, red), await landed(blue, red, counter)]).toEqual([0, 1, 3]);
    await render(tracks, { services });
    expect(segments()).toHaveLength(3);
  });

  test('stays under its limit, while renders that share it evict each other', async () => {
    const { services, entries } = withOwnCache({ GREENLIGHT_RENDER_CACHE_MB: '0.02' });
    const paths = await Promise.all([0, 0, 1].map((from) => render([[clip(counter, 0, 13, { from })]], { services })));
    expect(await Promise.all(paths.map(room.numbersIn))).toEqual([0, 0, 30].map((first) => counting(first, 390)));
    expect(entries().reduce((sum, path) => sum + statSync(path).size, 0)).toBeLessThanOrEqual(20_000);
  });

  test('a damaged entry fails the check, keeps the old file, and is gone for the next attempt', async () => {
    const { services, segments } = withOwnCache();
    const tracks = [[clip(counter, 0, 13)]];
    const output = await render(tracks, { services });
    const before = await readFile(output);
    await truncate(segments()[0], 500);
    await expect(render(tracks, { services, output })).rejects.toThrow(/^(The rendered file|ffmpeg failed)/);
    expect((await readFile(output)).equals(before)).toBe(true);
    expect(await room.frameCount(await render(tracks, { services }))).toBe(390);
  });
});

describe('shapes that are rendered in turn', () => {
  const [wide, tall, square] = [{}, { width: 108, height: 192 }, { width: 180, height: 180 }];

  test('come from one decoding, and look as each would alone', async () => {
    const watched = watchedFfmpeg(room.services.programs, pathOf('watched-ffmpeg'));
    // What the encoder loses depends on its thread count.
    const nearlyLossless = () => withOwnCache({ GREENLIGHT_X264_CRF: '1' }).services;
    const services = { ...nearlyLossless(), programs: watched.programs };
    const transition = { kind: 'dissolve', duration: toTicks(0.2) };
    const main = [clip(counter, 0, 0.5, { from: 3 }), clip(counter, 0.5, 0.5, { from: 1, fit: 'cover', transition })];
    const tracks = [main, [words('A title that wraps', 0, 1)]];
    await render(tracks, { services, nextShapes: [tall, square].map((canvas) => timelineOf(tracks, canvas)) });
    const together = await render(tracks, { services, canvas: tall });
    await render(tracks, { services, canvas: square });
    expect(watched.encoded()).toHaveLength(1);
    const alone = await render(tracks, { canvas: tall, services: nearlyLossless() });
    const [seen, wanted] = await Promise.all(
      [together, alone].map(async (path) => (await room.frames(path, 9, 16)).flatMap(({ rgb }) => [...rgb])),
    );
    expect(seen).toHaveLength(wanted.length);
    expect(Math.max(...seen.map((level, at) => Math.abs(level - wanted[at])))).toBeLessThan(4);
  });

  test('are each checked against the part of the source that they show', async () => {
    const halfDark = await keep(video('half.mp4', { filter: 'drawbox=0:0:iw/2:ih:black:fill', sound: false }));
    const tracks = [[clip(halfDark, 0, 2, { fit: 'cover', keyframes: { focusX: curve([[0, 0]]) } })]];
    const job = { canvas: wide, nextShapes: [timelineOf(tracks, tall)] };
    await render(tracks, { ...job, services: withOwnCache().services });

    const lit = [[clip(red, 0, 2, { fit: 'cover' })]];
    const services = withBrokenFfmpeg('s/scale=108:192/&,lutyuv=y=16/');
    await expect(render(lit, { services, nextShapes: [timelineOf(lit, tall)] })).rejects.toThrow(
      'The picture is black',
    );
  });
});

describe('a render', () => {
  test('reports progress that only rises, up to 1', async () => {
    const reports = [];
    await render([[clip(counter, 0, 25, { from: 1 })]], { onProgress: (fraction) => reports.push(fraction) });
    expect(reports).toEqual(reports.toSorted((a, b) => a - b));
    expect(new Set(reports).size).toBeGreaterThan(3);
    expect(reports.at(-1)).toBe(1);
  });

  test('that is cancelled leaves no ffmpeg running and no file behind', async () => {
    const stop = new AbortController();
    const running = async () =>
      (await execa('ps', ['-Aww', '-o', 'args'])).stdout.includes(join(room.folder, 'storage'));
    const canvas = { width: 1920, height: 1080 };
    const outcome = render([[clip(counter, 0, 30)]], {
      canvas,
      signal: stop.signal,
      output: pathOf('cancelled.mp4'),
    }).catch((error) => error);
    await expect.poll(running).toBe(true);
    stop.abort(new Error('Stopped'));
    expect((await outcome).message).toBe('Stopped');
    expect(await running()).toBe(false);
    expect(readdirSync(room.folder).filter((name) => /cancelled|\.part$/.test(name))).toEqual([]);
    expect(readdirSync(pathOf('storage/scratch'))).toEqual([]);
  });

  test.each(['mp4', 'mov', 'mkv', 'webm', 'mp3', 'wav', 'm4a'])(
    'to %s plays for as long as the timeline',
    async (format) => {
      const path = await render([[clip(red, 0, 2), clip(blue, 2, 0.5)]], { format });
      const facts = await probe(room.services.programs, path, format);
      expect(facts.extension).toBe(format);
      expect(Math.abs(toSeconds(facts.duration) - 2.5)).toBeLessThan(0.06);
      expect(levelOf(await room.samples(path))).toBeCloseTo(0.177, 1.5);
      const seen = facts.picture && (await room.frames(path)).map((frame) => colourName(frame.at(0.5, 0.5)));
      expect(seen).toEqual(
        /mp3|wav|m4a/.test(format) ? undefined : [...Array(60).fill('red'), ...Array(15).fill('blue')],
      );
    },
  );

  test('of nothing, of missing media or with a bad setting is refused', async () => {
    await expect(render([[]])).rejects.toThrow('The timeline is empty');
    await expect(render([[words('Hi', 0, 1)]], { format: 'mp3' })).rejects.toThrow('There is no sound');
    await expect(render([[clip({ ...red, id: 'gone' }, 0, 1)]])).rejects.toThrow('"red.mp4" is not in the library');
  });
});

/** Overwrites the later part of a file's media data, and leaves its index whole. */
async function damaged(made) {
  const path = await made;
  const bytes = await readFile(path);
  const [start, end] = [bytes.indexOf('mdat'), bytes.lastIndexOf('moov') - 4];
  await writeFile(
    path,
    bytes.fill(0xff, Math.floor(start + (end - start) * 0.3), end - Math.floor((end - start) * 0.1)),
  );
  return path;
}

describe('the output checks', () => {
  test('raise no alarm for a source that is itself black, still or silent, nor for what the timeline hides', async () => {
    const [black, busy] = await Promise.all([
      keep(video('black.mp4', { colour: 'black', sound: 'anullsrc', seconds: 3 })),
      keep(video('busy.mp4', { filter: 'drawbox=0:0:iw/2:ih:gray:fill', seconds: 3 })),
    ]);
    const stillHalf = { fit: 'cover', keyframes: { focusX: curve([[0, 0]]) } };
    const main = [
      clip(black, 0, 3),
      clip(busy, 3, 3, stillHalf),
      clip(busy, 6, 3, { keyframes: { opacity: curve([[0, 0.01]]) } }),
      clip(busy, 9, 3),
    ];
    const path = await render([main, [clip(black, 9, 3, { fit: 'cover' })]], { canvas: { width: 90, height: 160 } });
    expect(await room.frameCount(path)).toBe(360);
  });

  test('fail a picture that freezes, or sound that drops out, because its source is damaged', async () => {
    const picture = await keep(damaged(video('scratched.mp4', { seconds: 6, sound: false })));
    await expect(render([[clip(red, 0, 1), clip(picture, 1, 6)]])).rejects.toThrow(
      /^The picture is frozen at [23].* s, where scratched.mp4 is damaged\.$/,
    );
    const sound = await keep(damaged(room.audio('scratched.m4a', { seconds: 6 })));
    await expect(render([[clip(sound, 0, 6)]])).rejects.toThrow(
      /^The sound is silent at 1.* s, where scratched.m4a is damaged\.$/,
    );
  });

  test('fail a picture that comes out black when its source is not', async () => {
    const broken = withBrokenFfmpeg('s/setsar=1/lutyuv=y=16/');
    await expect(render([[clip(red, 0, 2)]], { services: broken })).rejects.toThrow(
      'The picture is black at 0 s, where red.mp4 is not.',
    );
  });

  test('fail a segment that lacks a frame', async () => {
    const services = withBrokenFfmpeg('s/eof_action=pass/&,trim=end_frame=5/');
    await expect(render([[clip(red, 0, 0.2)]], { services })).rejects.toThrow(
      '5 frames came from red.mp4 where the timeline has 6.',
    );
  });
});

describe('a generated take', () => {
  const asked = { kind: 'video', duration: toTicks(2), sound: true };

  test.each([
    [[], () => video('good.mp4'), asked],
    [[], () => video('card.mp4', { colour: 'red' }), { ...asked, moving: false }],
    [[], () => room.image('good.png'), { kind: 'image' }],
    [['The picture is frozen.'], () => video('frozen.mp4', { colour: 'red' }), asked],
    [['The picture is black.'], () => room.image('dark.png', { colour: 'black' }), { kind: 'image' }],
    [['The picture is black.', 'The picture is frozen.'], () => video('dark.mp4', { colour: 'black' }), asked],
    [['The sound is silent.'], () => room.audio('hush.wav', { sound: 'anullsrc' }), { kind: 'audio' }],
    [
      ['The file has no sound.', 'The file lasts 1 s, not 2 s.'],
      () => video('short.mp4', { seconds: 1, sound: false }),
      asked,
    ],
    [['The file is audio, not video.'], () => room.audio('wrong.wav'), asked],
    [['The file does not decode.'], () => damaged(video('broken.mp4')), asked],
  ])('has the problems %j', async (problems, make, expected) => {
    const path = await make();
    expect(await checkMedia(room.services, { ...(await room.asset(path)), path }, expected)).toEqual(problems);
  });
});
