import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import sharp from 'sharp';
import { beforeAll, expect, test } from 'vitest';
import { drawStill } from '../../adapters/graphics/draw.ts';
import { drawFrames } from '../../adapters/graphics/frames.ts';
import { layOut } from '../../adapters/graphics/layout.ts';
import { newFrame, paint } from '../../adapters/graphics/planes.ts';
import { fullRect } from '../../domain/render/geometry.ts';
import { graphicFrames } from '../../domain/render/graphics.ts';
import { parseTemplate } from '../../domain/templates/template.ts';
import { toTicks } from '../../domain/time.ts';
import { slice } from '../../domain/timeline/cut.ts';
import { faceAt } from '../footage/cutting-room.ts';
import { counting, furthest, openCuttingRoom } from '../render/cutting-room.ts';
import { clip } from '../support/timelines.ts';

const room = openCuttingRoom();
const CANVAS = { width: 180, height: 320 };
let photo;

beforeAll(async () => {
  const smooth = 'gradients=s=240x160:c0=red:c1=yellow:c2=blue:c3=white:n=4:x0=0:y0=0:x1=200:y1=150:seed=1';
  photo = await room.keep(room.make('photo.png', ['-f', 'lavfi', '-i', smooth, '-frames:v', '1', '-pix_fmt', 'rgb24']));
});

const template = (html, start, seconds, more = {}) => ({
  ...{
    id: `template-${start}`,
    name: 'Card',
    kind: 'template',
    template: { name: 'card', html },
    values: {},
    media: {},
  },
  ...{ start: toTicks(start), duration: toTicks(seconds), length: toTicks(seconds), sourceStart: 0, ...more },
});

const MOTIONS = [
  'from { opacity: 0; transform: translateY(200px) }',
  'to { transform: scale(1.3) rotate(25deg) }',
  'to { transform: scale(1.4) translate(60px) }',
  '0%, 30% { opacity: 1 } 50%, 80% { opacity: .2 }',
  'to { background-color: teal; color: orange }',
  'from { width: 100px; letter-spacing: 30px }',
  'to { box-shadow: 90px 90px 60px yellow }',
  'from { clip-path: inset(0 100% 0 0) } to { clip-path: inset(0 0 0 0) }',
  'from { filter: blur(30px) }',
];
const LOOKS = [
  '',
  'background: #c33; border-radius: 60px; overflow: hidden',
  'background: #3c38; box-shadow: 0 40px 80px black',
  'position: absolute; left: 200px; top: 300px; text-shadow: 40px 40px 10px red; z-index: 2',
  'backdrop-filter: blur(20px); margin-top: -200px',
  'filter: blur(12px); background: #33c',
  'overflow: hidden; transform: rotate(-6deg)',
];
const animation = fc
  .tuple(
    fc.oneof(fc.nat(3), fc.nat(MOTIONS.length - 1)),
    fc.constantFrom('2s', '.75s', '.3s', '1.6s'),
    fc.constantFrom('0s', '.4s', '-.2s'),
    fc.constantFrom('', 'both', 'forwards', '2 alternate', 'infinite reverse', 'steps(2) backwards'),
  )
  .map(([motion, ...timing]) => `animation: m${motion} ${timing.join(' ')}`);
const style = fc
  .tuple(fc.constantFrom(...LOOKS), fc.option(animation, { freq: 3, nil: '' }))
  .map((parts) => parts.join(';'));
const content = fc.oneof(
  fc.constant('Fresh today'),
  style.map((css) => `Only <span style="${css}">$4</span>`),
  style.map((css) => `<p style="margin: 90px; padding: 5%; background: gold; ${css}">New</p>`),
  animation.map((css) => `<img src="{{photo}}" style="${css}">`),
);
const card = fc.tuple(style, content).map(([css, inner]) => `<div style="${css}">${inner}</div>`);

/** What moves is resampled, which softens its edges, so frames are compared blurred. */
const softened = ({ data, width, height }) =>
  sharp(data, { raw: { width, height, channels: 1 } })
    .blur(2)
    .extractChannel(0)
    .raw()
    .toBuffer();

async function expectAsIfWhole(given, frames = [0, 6, 12, 18, 24]) {
  const graphic = { media: { photo }, seconds: 2, transparent: false, ...given };
  const job = graphicFrames({ graphic, start: 0, speed: 1, fps: { num: 20, den: 1 }, frames: frames.at(-1) + 1 });
  let frame = -1;
  for await (const bytes of drawFrames(room.services, job)) {
    if (!frames.includes(++frame)) continue;
    const whole = newFrame(graphic);
    const still = await drawStill(room.services, graphic, frame / 20);
    paint(whole, await sharp(still).ensureAlpha().raw().toBuffer(), fullRect(graphic));
    const moving = newFrame(graphic);
    moving.bytes.set(bytes);
    for (const plane of ['luma', 'blue', 'red']) {
      const [expected, drawn] = await Promise.all([softened(whole[plane]), softened(moving[plane])]);
      const wrong = drawn.filter((level, at) => Math.abs(level - expected[at]) > 30).length;
      expect(wrong, `frame ${frame}, ${plane}`).toBe(0);
    }
  }
}

test.each(readdirSync('templates').filter((name) => name.endsWith('.html')))(
  '%s moves as it would if each frame were drawn whole',
  async (name) => {
    const html = readFileSync(`templates/${name}`, 'utf8');
    const { slots } = parseTemplate(html);
    const values = Object.fromEntries(slots.flatMap((slot) => (slot.sample ? [[slot.name, slot.sample]] : [])));
    const media = Object.fromEntries(slots.flatMap((slot) => (slot.type === 'media' ? [[slot.name, photo]] : [])));
    await expectAsIfWhole({ width: 270, height: 480, html, values, media }, [3, 8, 13, 28, 39]);
  },
);

test('drawing only what changes gives the frames that drawing them whole would', async () => {
  const css = `body { background: linear-gradient(#123, #a86); color: white; font-size: 130px; padding: 100px }
    div { width: 700px; height: 500px } img { display: block; width: 100%; height: 100%; object-fit: cover }
    ${MOTIONS.map((steps, index) => `@keyframes m${index} { ${steps} }`).join('')}`;
  const drawsAlike = (cards) =>
    expectAsIfWhole({ ...CANVAS, html: `<style>${css}</style>${cards.join('')}`, values: {} });
  await fc.assert(fc.asyncProperty(fc.array(card, { minLength: 2, maxLength: 3 }), drawsAlike), {
    seed: 19,
    numRuns: 20,
    endOnFailure: true,
  });
});

test('a template keeps its colours, lies over footage where it is transparent, and goes on across a split', async () => {
  const footage = await room.keep(room.video('blue.mp4', { colour: 'blue', seconds: 1 }));
  const html = `<style>div { height: 50%; background: var(--brand-1); animation: grow var(--duration) linear both }
    p { margin: 0; height: 25%; background: #fff8 } @keyframes grow { from { clip-path: inset(0 100% 0 0) } to { clip-path: inset(0) } }</style><div></div><p>`;
  const whole = template(html, 0, 1, { colours: ['#e8641b'] });
  const halves = [0, 0.5].map((at) => ({
    ...slice(whole, { start: toTicks(at), end: toTicks(at + 0.5) }),
    id: `at-${at}`,
  }));
  const frames = await room.frames(await room.render([[clip(footage, 0, 1)], halves]), 60, 36);
  const isOrange = (colour) => furthest(colour, [232, 100, 27]) <= 6;
  const widths = frames.map((frame) => counting(0.5, 30).filter((x) => isOrange(frame.at(x / 30, 0.25))).length);
  widths.forEach((width, frame) => {
    expect(Math.abs(width - frame)).toBeLessThanOrEqual(1);
  });
  expect(furthest(frames[9].at(0.5, 0.62), [136, 136, 255])).toBeLessThanOrEqual(6);
  expect(furthest(frames[9].at(0.5, 0.9), [0, 0, 255])).toBeLessThanOrEqual(6);
});

test('a video in a box starts when it is told to, frame for frame, and holds or loops at its end', async () => {
  const video = await room.keep(room.numbered('numbered.mp4', { seconds: 0.5 }));
  const shown = async (attributes) => {
    const html = `<video src="{{clip}}" ${attributes} style="display: block; width: 100%; height: 100%"></video>`;
    return room.numbersIn(await room.render([[template(html, 0, 1, { media: { clip: video.id } })]]));
  };
  expect(await shown('data-start="0.2"')).toEqual([...Array(6).fill(0), ...counting(0, 15), ...Array(9).fill(14)]);
  expect(await shown('loop')).toEqual([...counting(0, 15), ...counting(0, 15)]);
});

test('a template that cannot be drawn fails its render with its own reason', async () => {
  const broken = template('<p style="position: sticky">Hello</p>', 0, 1);
  await expect(room.render([[broken]])).rejects.toThrow('Line 1 of the template: "position: sticky" is not supported.');
});

test('a photo that asks for it is cropped about its face', async () => {
  const wide = await room.keep(room.image('wide.png', { size: '320x180', filter: faceAt('260') }));
  const middleOf = async (attribute) => {
    const html = `<img src="{{photo}}" ${attribute} style="display: block; width: 100%; height: 100%; object-fit: cover">`;
    const path = await room.render([[template(html, 0, 0.1, { media: { photo: wide.id } })]], { canvas: CANVAS });
    return (await room.frames(path, 18, 32))[0].at(0.5, 0.9);
  };
  const shirt = [200, 30, 30];
  expect(furthest(await middleOf('data-focus="face"'), shirt)).toBeLessThan(20);
  expect(furthest(await middleOf(''), shirt)).toBeGreaterThan(100);
});

test('a line of Chinese breaks between words', async () => {
  const html = '<p style="width: 520px; font-size: 100px">{{text}}</p>';
  const graphic = { html, values: { text: '我们今天使用本地面粉' }, media: {}, seconds: 1, ...CANVAS };
  const runs = [...(await (await layOut(graphic, {})).boxesAt()).values()].flatMap((box) => box.runs);
  const lines = [...new Set(runs.map(({ y }) => Math.round(y / 10)))].map((line) =>
    runs.flatMap(({ y, text }) => (Math.round(y / 10) === line ? text.replace(/\p{Cf}/gu, '') : [])).join(''),
  );
  expect(lines.filter(Boolean)).toEqual(['我们今天', '使用本地', '面粉']);
});
