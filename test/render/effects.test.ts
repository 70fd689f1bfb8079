import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { runFfprobe, safeInput } from '../../adapters/ffmpeg/ffmpeg.ts';
import { toTicks } from '../../domain/time.ts';
import { faceAt } from '../footage/cutting-room.ts';
import { colourName, tone } from '../support/media.ts';
import { clip, curve, words } from '../support/timelines.ts';
import { counting, furthest, openCuttingRoom } from './cutting-room.ts';

const room = openCuttingRoom();
const { keep, render } = room;
const fps = { num: 10, den: 1 };
const numbered = keep(room.numbered('numbered.mp4', { seconds: 2, fps: 10, sound: false }));
const isBlack = (colour) => Math.max(...colour) < 50;

test('a blur stays on what it hides through a zoom, a crop and a dissolve', async () => {
  // The secret is the only black in the picture: fine stripes, on a square of their own.
  const stripes = "format=gray,geq='if(between(X,200,259)*between(Y,40,99)*lt(mod(X,8),4),0,255)'";
  const secret = await keep(room.video('secret.mp4', { seconds: 1, fps: 10, filter: stripes, sound: false }));
  const region = { x: 0.6, y: 0.2, width: 0.25, height: 0.4 };
  const look = {
    fit: 'cover',
    keyframes: {
      zoom: curve([
        [0, 0],
        [0.4, 1],
      ]),
      focusX: curve([[0, 0.7]]),
    },
  };
  const zoom = { type: 'zoom', region, factor: 2 };
  const dissolve = { kind: 'dissolve', duration: toTicks(0.4) };
  const open = clip(secret, 0, 0.5, { ...look, effects: [zoom] });
  const hidden = clip(secret, 0.5, 0.5, {
    ...look,
    from: 0.5,
    transition: dissolve,
    effects: [zoom, { type: 'blur', region }],
  });
  const frames = await room.frames(
    await render([[open, hidden]], { canvas: { width: 180, height: 320, fps } }),
    180,
    320,
  );

  expect(frames.map((frame) => frame.boxOf(isBlack) !== undefined)).toEqual([
    ...Array(5).fill(true),
    ...Array(5).fill(false),
  ]);
  const heightOf = (frame) => frame.boxOf(isBlack).bottom - frame.boxOf(isBlack).top;
  expect([frames[0], frames[4]].map(heightOf)).toEqual([expect.closeTo(1 / 3, 1), expect.closeTo(2 / 3, 1)]);
  expect(furthest(frames[9].at(0.5, 0.5), [128, 128, 128])).toBeLessThan(45);
});

test('a freeze frame shows one frame for as long as it lasts, and the clip goes on from it', async () => {
  const source = await numbered;
  const items = [
    clip(source, 0, 0.5),
    clip(source, 0.5, 1.5, { kind: 'image', from: 0.5 }),
    clip(source, 2, 0.3, { from: 0.5 }),
  ];
  expect(await room.numbersIn(await render([items], { canvas: { fps } }))).toEqual([
    ...counting(0, 5),
    ...counting(5, 15, 0),
    5,
    6,
    7,
  ]);
});

test('each style of caption marks the word being said, on its frame', async () => {
  const styles = ['colour', 'box', 'reveal', 'single'];
  const captions = styles.map((style, index) => {
    const look = { role: 'caption', size: 3, highlight: { style, colour: '#ff0000' } };
    return words('one {2} six', index * 0.3, 0.3, look, { wordStarts: [0, 0.1, 0.2].map(toTicks) });
  });
  const frames = await room.frames(await render([[], captions], { canvas: { fps } }), 320, 180);
  const boxOf = (frame, name) => frame.boxOf((colour) => Math.max(...colour) > 180 && colourName(colour) === name);
  const third = (box) => box && Math.sign(Math.round((box.left + box.right - 1) * 5)) + 1;

  expect(frames.map((frame) => third(boxOf(frame, 'red')))).toEqual([0, 1, 2, 0, 1, 2, 0, 1, 2, 1, 1, 1]);
  const [box, letters] = [frames[3], frames[0]].map((frame) => boxOf(frame, 'red'));
  expect([box.left < letters.left, box.right > letters.right, box.top < letters.top]).toEqual([true, true, true]);
  expect([0, 6, 7, 10].map((at) => boxOf(frames[at], 'white') !== undefined)).toEqual([true, false, true, false]);
});

test('a thumbnail is the sharp frame with a face in it, with no caption', async () => {
  // The busy start is the sharpest, and the face is in focus only at the end, where a green corner marks it.
  const busy =
    "noise=alls=90:enable='lt(t,0.2)',drawbox=c=gray:t=fill:enable='lt(t,0.2)',drawgrid=w=8:h=8:enable='lt(t,0.2)'";
  const filter = `${faceAt('160')},${busy},gblur=2:enable='between(t,0.2,0.35)',drawbox=0:0:30:30:lime:fill:enable='gt(t,0.35)'`;
  const talk = await keep(room.video('face.mp4', { seconds: 0.5, fps: 10, filter, sound: false }));
  const caption = words('Hello', 0, 0.5, { role: 'caption', position: 'top', background: '#ff00ff' });
  const frame = await room.frameAt(
    await render([[clip(talk, 0, 0.5)], [caption]], { format: 'jpg', canvas: { fps } }),
    0,
  );

  expect(colourName(frame.at(0.03, 0.05))).toBe('green');
  expect(furthest(frame.at(0.9, 0.9), [90, 130, 170])).toBeLessThan(8);
  expect(frame.boxOf(([red, green, blue]) => red > 200 && green < 80 && blue > 200)).toBeUndefined();
});

test('a thumbnail at a time is that very frame, in a transition too', async () => {
  const source = await numbered;
  const wipe = { kind: 'wipe', duration: toTicks(0.5) };
  const tracks = [[clip(source, 0, 1), clip(source, 1, 1, { from: 1, transition: wipe })]];
  expect(await room.numbersIn(await render(tracks, { format: 'png', at: toTicks(1.3), canvas: { fps } }))).toEqual([
    13,
  ]);
});

test('a file has its chapters as typed, and the loudness of the whole mix', async () => {
  const voice = await keep(room.video('voice.mp4', { seconds: 3, size: '64x36', fps: 10, sound: tone(440, 0.03) }));
  const music = await keep(room.audio('music.wav', { seconds: 3, sound: tone(220, 0.1) }));
  const marker = (at, label, chapter = true) => ({ id: label, at: toTicks(at), label, ...(chapter && { chapter }) });
  const markers = [marker(1, 'a=b; #1 \\n 早'), marker(1.5, 'A note', false), marker(2, 'Two\n[CHAPTER]')];
  const tracks = [[clip(voice, 0, 3)], [clip(music, 0, 3, { volume: 0.4, effects: [{ type: 'duck' }] })]];
  const canvas = { width: 64, height: 36, fps, markers, loudness: -14 };
  const file = await render(tracks, { canvas });

  const { stdout } = await runFfprobe(room.services.programs, ['-show_chapters', '-of', 'json', ...safeInput(file)]);
  const chapters = JSON.parse(stdout.toString()).chapters.map(({ start_time, tags }) => [
    Number(start_time),
    tags.title,
  ]);
  expect(chapters).toEqual([
    [0, 'Intro'],
    [1, 'a=b; #1 \\n 早'],
    [2, 'Two [CHAPTER]'],
  ]);
  expect((await room.loudness(file)).lufs).toBeCloseTo(-14, 0);
  expect(await readFile(await render(tracks, { canvas, format: 'txt' }), 'utf8')).toMatch(/^0:00 Intro\n0:01 a=b/);
});
