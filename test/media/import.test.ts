import { readFile, writeFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { measurePauses } from '../../adapters/ffmpeg/pauses.ts';
import { prepare, withOnePrepared } from '../../adapters/import/prepare.ts';
import { toSeconds } from '../../domain/time.ts';
import { lockFile } from '../../store/media/arrivals.ts';
import { currentAsset } from '../../store/projects/descriptions.ts';
import { furthest, isLit } from '../render/cutting-room.ts';
import { colourName, levelOf, toneDuring } from '../support/media.ts';
import { onsets, openLibrary } from './library.ts';

const library = openLibrary();
const { imported, played, make, video, frames, pathOf, services } = library;
const lavfi = (source) => ['-f', 'lavfi', '-i', source];
const words = (text) => text.split(' ');
const beepsIn = async (path) => onsets(await library.samples(path), 48_000, (sample) => Math.abs(sample) > 0.05);
const near = (...times) => times.map((time) => expect.closeTo(time, 0.7));
const small = { size: '64x36' };

async function joined(name, ...parts) {
  await writeFile(pathOf(name), Buffer.concat(await Promise.all(parts.map(async (part) => readFile(await part)))));
  return pathOf(name);
}

describe('rate and length', () => {
  test('a screen recording has the rate of its motion, not of its average', async () => {
    const moving = {
      ...small,
      seconds: 6,
      filter: "trim=end=6,select='eq(n,0)+between(n,60,90)+eq(n,179)'",
      args: ['-fps_mode', 'vfr'],
    };
    for (const name of ['screen.mp4', 'screen.mkv']) {
      const { picture, duration, repairs } = await imported(video(name, moving));
      expect([picture.fps, toSeconds(duration), repairs]).toEqual([{ num: 30, den: 1 }, ...near(6), undefined]);
    }
  });

  test('joined pieces play one after the other, from a copy that is made once', async () => {
    const piece = (colour, seconds) =>
      video(`${colour}.ts`, { ...small, colour, seconds, sound: toneDuring([[0.5, 0.7]]) });
    const asset = await imported(joined('joined.ts', piece('red', 1), piece('blue', 2)));
    expect([toSeconds(asset.duration), asset.repairs]).toEqual([...near(3), ['clock']]);

    const progress = [];
    const options = { onRepair: (_, fraction) => progress.push(fraction) };
    const [one, other] = await Promise.all([prepare(services, asset, options), prepare(services, asset, options)]);
    expect(progress).toEqual(progress.toSorted((a, b) => a - b));
    expect([progress[0], progress.at(-1), other.file]).toEqual([0, 1, one.file]);
    expect(await currentAsset(services.db, asset.id)).toMatchObject({ file: asset.file, copy: { file: one.file } });
    expect(await lockFile(services.db, one.file)).toMatchObject({ saved: true });

    const path = await played(asset);
    const seen = await frames(path);
    expect([25, 35, 85].map((frame) => colourName(seen[frame].at(0.5, 0.5)))).toEqual(['red', 'blue', 'blue']);
    expect(await beepsIn(path)).toEqual(near(0.5, 1.58));
  });

  test('the parts of a chained Ogg play one after the other', async () => {
    const part = (quality) =>
      library.audio(`${quality}.ogg`, { sound: toneDuring([[1, 1.2]]), args: ['-c:a', 'libvorbis', '-q:a', quality] });
    expect(await beepsIn(await played(await imported(joined('chained.ogg', part('2'), part('8')))))).toEqual(
      near(1, 3),
    );
  });

  test('pieces whose streams differ are refused, since only the first would play', async () => {
    const other = video('other.ts', { ...small, args: ['-mpegts_start_pid', '600'] });
    await expect(imported(joined('mixed.ts', video('one.ts', small), other))).rejects.toThrow(
      'mixed.ts is joined from recordings whose streams differ.',
    );
  });

  test('a picture that starts after its sound can be cut before it does', async () => {
    const whole = await video('late-whole.mkv', { ...small, colour: 'blue', seconds: 1.5 });
    const asset = await imported(
      make('late.mkv', ['-itsoffset', '1', '-i', whole, '-i', whole, ...words('-map 0:v -map 1:a -c copy')]),
    );
    const seen = await frames(await played(asset, 0.5));
    expect([seen.length, colourName(seen[0].at(0.5, 0.5))]).toEqual([60, 'blue']);
  });

  test('a transport stream with rare keyframes can be cut anywhere', async () => {
    const filter = "drawbox=c=blue:t=fill:enable='gte(t,14)'";
    const asset = await imported(
      video('sparse.ts', { ...small, seconds: 15, fps: 10, colour: 'red', filter, args: ['-g', '999'] }),
    );
    const seen = await frames(await played(asset, 13.5));
    expect([2, 8].map((frame) => colourName(seen[frame].at(0.5, 0.5)))).toEqual(['red', 'blue']);
  });
});

describe('sound that changes format midway', () => {
  test.each([
    ['from stereo to 5.1', 'ac3', '-ac 2', '-ac 6'],
    ['to another sample rate', 'aac', '-ar 48000', '-ar 32000'],
  ])('%s stays in place', async (_, codec, ...formats) => {
    const part = (at) =>
      video(`${codec}-${at}.ts`, {
        ...small,
        seconds: 1.5,
        sound: toneDuring([[0.5, 1]]),
        args: words(`-c:a ${codec} ${formats[at]} -output_ts_offset ${10 + at * 1.55}`),
      });
    const asset = await imported(joined(`${codec}.ts`, part(0), part(1)));
    const measure = async ({ file, sound }) =>
      measurePauses(services.programs, await services.storage.pathOf(file), undefined, sound);
    const starts = async () =>
      (await withOnePrepared(services, asset, {}, measure)).sound.map(({ start }) => toSeconds(start));
    if (codec === 'aac') expect(await starts()).toEqual(near(0.5, 2.05));
    expect(await beepsIn(await played(asset))).toEqual(near(0.5, 2.05));
    expect((await currentAsset(services.db, asset.id)).repairs).toEqual(['sound']);
  });
});

describe('the picture', () => {
  test.each([
    ['camcorder.mp4', '64x48', '-c:v libx264 -qp 4 -flags +ildct -pix_fmt yuv420p'],
    ['capture.mov', '64x48', '-c:v v210 -field_order tt'],
    ['tape.dv', '720x576', '-pix_fmt yuv420p'],
  ])('is deinterlaced in %s', async (name, size, codec) => {
    const bar = `color=s=${size}:r=50:d=0.4[a];color=white:s=16x576:r=50:d=0.4[b];[a][b]overlay=x=n*4,interlace=lowpass=0`;
    const { width, height, rgb } = await library.frameAt(
      await played(await imported(make(name, [...lavfi(bar), ...words(codec)]))),
      0.15,
    );
    const row = (y) => rgb.subarray(3 * width * y, 3 * width * (y + 1));
    expect(Math.max(...row(height / 2))).toBeGreaterThan(200);
    expect(furthest([...row(height / 2)], row(height / 2 + 1))).toBeLessThan(60);
  });

  test.each([
    ['logo.webm', '-c:v libvpx -auto-alt-ref 0'],
    ['logo.mkv', '-c:v libvpx-vp9 -deadline realtime'],
  ])('keeps its transparency in %s', async (name, codec) => {
    const logo = "color=white:s=64x36:d=0.2,format=yuva420p,geq=lum=235:cb=128:cr=128:a='255*lt(X,32)'";
    const [frame] = await frames(await played(await imported(make(name, [...lavfi(logo), ...words(codec)]))));
    expect([frame.at(0.2, 0.5), frame.at(0.8, 0.5)].map(colourName)).toEqual(['white', 'black']);
  });

  test.each(['ts', 'mkv'])('is fitted, not stretched, where it changes shape in a .%s', async (extension) => {
    const part = (size, at) =>
      video(`${extension}-${at}.ts`, {
        size,
        colour: 'white',
        seconds: 0.5,
        sound: false,
        args: ['-output_ts_offset', `${at / 2}`],
      });
    const stream = await joined(`turned-${extension}.ts`, part('128x72', 0), part('90x90', 1), part('256x144', 2));
    const asset = await imported(make(`turned.${extension}`, ['-i', stream, '-c', 'copy']));
    const seen = await frames(await played(asset), 128, 72);
    const widths = [5, 22, 40]
      .map((frame) => seen[frame].boxOf(isLit))
      .map(({ left, right }) => [left * 128, right * 128]);
    expect(widths).toEqual([
      [0, 128],
      [28, 100],
      [0, 128],
    ]);
  });

  test.each(['mp4', 'mkv'])('is the largest film in a .%s, though a poster is the default', async (extension) => {
    const inputs = ['color=red:s=128x72:d=0.04', 'color=green:s=32x18:d=1', 'color=blue:s=64x36:d=1'].flatMap(lavfi);
    const streams = words('-map 0 -map 1 -map 2 -c:v mpeg4 -c:v:0 mjpeg -disposition:0 default');
    const asset = await imported(make(`poster.${extension}`, [...inputs, ...streams]));
    expect([asset.picture.width, toSeconds(asset.duration)]).toEqual([64, 1]);
    expect(colourName((await frames(await played(asset)))[10].at(0.5, 0.5))).toBe('blue');
  });

  test('of a call that begins small has the size that it grows to', async () => {
    const part = (size, seconds, at) =>
      video(`call-${at}.ts`, { size, seconds, sound: false, args: ['-output_ts_offset', at] });
    const stream = await joined('call.ts', part('64x36', 0.5, '0'), part('128x72', 1.5, '0.5'));
    expect((await imported(make('call.mkv', ['-i', stream, '-c', 'copy']))).picture).toMatchObject({
      width: 128,
      height: 72,
    });
  });

  test('keeps its colour under tags that mean nothing', async () => {
    const tags = words('-bsf:v h264_metadata=colour_primaries=3:transfer_characteristics=9:matrix_coefficients=3');
    const asset = await imported(
      video('tags.mp4', { ...small, colour: '0xc8503c', seconds: 0.2, sound: false, args: tags }),
    );
    expect(furthest((await frames(await played(asset)))[0].at(0.5, 0.5), [0xc8, 0x50, 0x3c])).toBeLessThanOrEqual(4);
  });
});

test('a capture that starts long before a keyframe, with real silence in it, is not called damaged', async () => {
  const sound = toneDuring([
    [0, 3],
    [4, 5],
  ]);
  const bytes = await readFile(await video('whole.ts', { ...small, seconds: 5, sound, args: ['-g', '90'] }));
  await writeFile(pathOf('capture.ts'), bytes.subarray(188 * Math.floor(bytes.length / 188 / 8)));
  const samples = await library.samples(await played(await imported(pathOf('capture.ts'))));
  const seconds = samples.length / 48_000;
  expect(seconds).toBeGreaterThan(4);
  expect([2.5, 1.5, 0.5].map((before) => levelOf(samples, seconds - before - 0.2, seconds - before) > 0.1)).toEqual([
    true,
    false,
    true,
  ]);
});
