import { describe, expect, test } from 'vitest';
import { toTicks } from '../../domain/time.ts';
import { colourName } from '../support/media.ts';
import { clip, curve } from '../support/timelines.ts';
import { counting, furthest, isLit, openCuttingRoom } from './cutting-room.ts';

const room = openCuttingRoom();
const { keep, render, frames, frameAt, numbersIn } = room;
const is = (name) => (colour) => colourName(colour) === name;
const middles = async (path) => (await frames(path)).map((frame) => frame.at(0.5, 0.5));
const close = (value) => expect.closeTo(value, 1.5);
const box = (left, right, top, bottom) => ({
  left: close(left),
  right: close(right),
  top: close(top),
  bottom: close(bottom),
});

const thirds = 'drawbox=0:0:iw/3:ih:red:fill,drawbox=2*iw/3:0:iw/3:ih:blue:fill';
const [counter, red, blue, flag, dot] = await Promise.all([
  keep(room.numbered('counter.mp4', { seconds: 30, sound: false })),
  keep(room.video('red.mp4', { colour: 'red', sound: false })),
  keep(room.image('blue.png', { colour: 'blue' })),
  keep(room.video('flag.mp4', { colour: 'lime', filter: thirds, sound: false })),
  keep(room.image('dot.png', { size: '640x360', colour: 'black', filter: 'drawbox=440:160:40:40:white:fill' })),
]);

describe('cuts', () => {
  test('every frame is the one the timeline names, in any order and across segments', async () => {
    const items = [
      clip(counter, 0, 23, { from: 1 }),
      clip(counter, 23, 1 / 30, { from: 5 }),
      clip(counter, 23 + 1 / 30, 1, { from: 2 }),
    ];
    expect(await numbersIn(await render([items]))).toEqual([...counting(30, 690), 150, ...counting(60, 30)]);
  });

  test('a last segment of one frame is kept', async () => {
    const path = await render([[clip(counter, 0, 2), clip(counter, 2, 1 / 30, { from: 20 })]]);
    expect(await numbersIn(path)).toEqual([...counting(0, 60), 600]);
  });

  test('speed skips or repeats frames', async () => {
    const seen = await numbersIn(
      await render([[clip(counter, 0, 1, { from: 1, speed: 2 }), clip(counter, 1, 1, { from: 10, speed: 0.5 })]]),
    );
    expect(seen.slice(0, 30)).toEqual(counting(30, 30, 2));
    expect(seen.slice(30)).toEqual(counting(300, 60, 0.5).slice(0, 30).map(Math.floor));
  });

  test('a gap is black, and a still lasts as long as its item', async () => {
    const seen = (await middles(await render([[clip(red, 0.1, 0.1), clip(blue, 0.3, 0.1)]]))).map(colourName);
    expect(seen).toEqual(['black', 'red', 'black', 'blue'].flatMap((name) => [name, name, name]));
  });
});

test('a still at 120 frames a second has exactly its frames', async () => {
  expect(await room.frameCount(await render([[clip(blue, 0, 0.5)]], { canvas: { fps: { num: 120, den: 1 } } }))).toBe(
    60,
  );
});

describe('framing', () => {
  const canvas = { width: 90, height: 160 };

  test('contain shows the whole picture between bars, and cover crops to the focus', async () => {
    const focus = { fit: 'cover', keyframes: { focusX: curve([[0, 1]]) } };
    const path = await render(
      [[clip(flag, 0, 0.1), clip(flag, 0.1, 0.1, { fit: 'cover' }), clip(flag, 0.2, 0.1, focus)]],
      { canvas },
    );
    const seen = await frames(path, 90, 160);
    expect(seen[0].boxOf(isLit)).toEqual(box(0, 1, 0.342, 0.658));
    expect(seen[3].boxOf(is('green'))).toEqual(box(0, 1, 0, 1));
    expect(seen[6].boxOf(is('blue'))).toEqual(box(0, 1, 0, 1));
  });

  test('a moving focus pans across the source', async () => {
    const keyframes = {
      focusX: curve([
        [0, 0],
        [1, 2 / 3],
        [1.5, 1],
      ]),
    };
    const seen = await frames(await render([[clip(flag, 0, 2, { fit: 'cover', keyframes })]], { canvas }), 90, 160);
    expect(seen[0].boxOf(is('red'))).toEqual(box(0, 1, 0, 1));
    expect(seen[30].boxOf(is('green'))).toEqual(box(0, 0.5, 0, 1));
    expect(seen[59].boxOf(is('blue'))).toEqual(box(0, 1, 0, 1));
  });

  test('an upper track is scaled, placed and blended over the one below, for its own frames only', async () => {
    const keyframes = {
      scale: curve([[0, 0.5]]),
      x: curve([[0, 0.25]]),
      y: curve([[0, -0.25]]),
      opacity: curve([
        [0.2, 1],
        [0.4, 0.5],
      ]),
    };
    const seen = await frames(await render([[clip(red, 0, 1)], [clip(blue, 0.1, 0.8, { keyframes })]]), 160, 90);
    expect(seen[3].boxOf(is('blue'))).toEqual(box(0.5, 1, 0, 0.5));
    expect(furthest(seen[20].at(0.75, 0.25), [127, 0, 127])).toBeLessThan(8);
    expect([2, 27].map((frame) => colourName(seen[frame].at(0.75, 0.25)))).toEqual(['red', 'red']);
    expect(furthest(seen[20].at(0.2, 0.8), [255, 0, 0])).toBeLessThan(8);
  });

  test('a transparent picture lets the track below through', async () => {
    const hole = "format=rgba,geq=r=0:g=255:b=0:a='255*lt(X,W/2)'";
    const logo = await keep(room.image('logo.png', { filter: hole }));
    const seen = await frames(await render([[clip(red, 0, 0.1)], [clip(logo, 0, 0.2)]]));
    expect([seen[0].at(0.2, 0.5), seen[0].at(0.8, 0.5), seen[5].at(0.8, 0.5)].map(colourName)).toEqual([
      'green',
      'red',
      'black',
    ]);
  });

  test('a picture slides in from off the canvas, and pops from nothing', async () => {
    const slide = clip(blue, 0, 1, {
      keyframes: {
        x: curve([
          [0, -1],
          [0.4, 0],
        ]),
      },
    });
    const pop = clip(blue, 1, 1, {
      keyframes: {
        scale: curve([
          [0, 0],
          [0.4, 0.5],
        ]),
      },
    });
    const seen = await frames(await render([[clip(red, 0, 2)], [slide, pop]]), 160, 90);
    const blueIn = (frame) => seen[frame].boxOf(is('blue'));
    expect([0, 6, 20].map(blueIn)).toEqual([undefined, box(0, 0.5, 0, 1), box(0, 1, 0, 1)]);
    expect([30, 36, 59].map(blueIn)).toEqual([undefined, box(0.375, 0.625, 0.375, 0.625), box(0.25, 0.75, 0.25, 0.75)]);
  });

  test('a slow zoom moves by fractions of a pixel, without shaking', async () => {
    const path = await render([
      [
        clip(dot, 0, 2, {
          fit: 'cover',
          keyframes: {
            scale: curve([
              [0, 1],
              [2, 1.1],
            ]),
          },
        }),
      ],
    ]);
    const strays = (await frames(path, 320, 180)).map(({ rgb }, frame) => {
      const row = counting(0, 320)
        .map((x) => rgb[(90 * 320 + x) * 3 + 1])
        .map((level) => (level > 8 ? level : 0));
      const centre =
        row.reduce((sum, level, x) => sum + level * (x + 0.5), 0) / row.reduce((sum, level) => sum + level);
      return Math.abs(centre - (160 + 70 * (1 + frame / 600)));
    });
    expect(Math.max(...strays)).toBeLessThan(0.3);
  });
});

describe('looks', () => {
  test.each([
    ['linear', 0.25],
    ['in', 0.0625],
    ['out', 0.4375],
    ['inOut', 0.156],
    ['hold', 0],
  ])('a fade with %s easing is at %f a quarter of the way', async (easing, level) => {
    const seen = await middles(
      await render([
        [
          clip(red, 0, 0.5, {
            keyframes: {
              opacity: curve(
                [
                  [0, 0],
                  [0.4, 1],
                ],
                easing,
              ),
            },
          }),
        ],
      ]),
    );
    expect(Math.abs(seen[3][0] - 255 * level)).toBeLessThan(6);
    expect(seen[12][0]).toBeGreaterThan(248);
  });

  test('a grade changes brightness, saturation and warmth, and leaves the bars black', async () => {
    const grey = await keep(room.image('grey.png', { colour: '0x808080', size: '180x180' }));
    const graded = (asset, start, change) =>
      clip(asset, start, 0.1, {
        effects: [{ type: 'grade', brightness: 0, contrast: 1, saturation: 1, warmth: 0, ...change }],
      });
    const seen = await frames(
      await render([
        [graded(grey, 0, { brightness: 0.2 }), graded(red, 0.1, { saturation: 0 }), graded(grey, 0.2, { warmth: 0.5 })],
      ]),
    );
    expect(furthest(seen[0].at(0.5, 0.5), [179, 179, 179])).toBeLessThan(5);
    expect(furthest(seen[0].at(0.05, 0.5), [0, 0, 0])).toBeLessThan(5);
    expect(furthest(seen[3].at(0.5, 0.5), [54, 54, 54])).toBeLessThan(5);
    expect(seen[6].at(0.5, 0.5)[0] - seen[6].at(0.5, 0.5)[2]).toBeGreaterThan(30);
  });

  test.each([
    ['dissolve', (frames) => expect(furthest(frames[66].at(0.5, 0.5), [127, 0, 127])).toBeLessThan(8)],
    ['black', (frames) => expect(Math.max(...frames[63].at(0.5, 0.5))).toBeLessThan(20)],
    ['white', (frames) => expect(Math.min(...frames[63].at(0.5, 0.5))).toBeGreaterThan(235)],
    ['wipe', (frames) => expect(frames[66].boxOf(is('blue'))).toEqual(box(0, 0.5, 0, 1))],
    ['slide', (frames) => expect(frames[66].boxOf(is('blue'))).toEqual(box(0.5, 1, 0, 1))],
  ])('a %s transition adds no time, even when the clip before has no footage left', async (kind, check) => {
    const seen = await frames(
      await render([[clip(red, 0, 2), clip(blue, 2, 1, { transition: { kind, duration: toTicks(0.4) } })]]),
      160,
      90,
    );
    expect(seen).toHaveLength(90);
    expect([59, 72].map((frame) => colourName(seen[frame].at(0.5, 0.5)))).toEqual(['red', 'blue']);
    check(seen);
  });

  test('a transition on an upper track dissolves in over the track below', async () => {
    const over = clip(blue, 0, 1, { transition: { kind: 'dissolve', duration: toTicks(0.4) } });
    const frame = await frameAt(await render([[clip(red, 0, 1)], [over]]), 0.2);
    expect(furthest(frame.at(0.5, 0.5), [127, 0, 127])).toBeLessThan(8);
  });
});
