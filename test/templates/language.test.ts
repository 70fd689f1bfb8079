import { describe, expect, test } from 'vitest';
import { layOut } from '../../adapters/graphics/layout.ts';
import { styleOf } from '../../domain/templates/scene.ts';
import { parseTemplate } from '../../domain/templates/template.ts';

const noFiles = { pathOf: (file) => Promise.reject(new Error(`${file} was read.`)) };
const PHOTO = { kind: 'image', file: 'photo.png', duration: 0, picture: { width: 400, height: 200 } };

const laidOut = (html, values = {}, more = {}) =>
  layOut({ html, values, media: {}, seconds: 4, width: 1080, height: 1920, transparent: false, ...more }, noFiles);

async function boxOf(layout, id, seconds?) {
  return [...(await layout.boxesAt(seconds)).values()].find(({ element }) => element.attributes.id === id);
}
const textOf = (box) => box.runs.map(({ text }) => text).join('');

describe('a template runs no script, reaches nothing, and has what it cannot do named by line', () => {
  test.each([
    ['<script>1</script>', 'runs no script'],
    ['<div onclick="x()"></div>', 'runs no script'],
    ['<link rel="stylesheet" href="a.css">', 'no file or address'],
    ['<iframe></iframe>', '<iframe> is not supported'],
    ['<img src="https://example.com/a.png">', 'a src must be a slot'],
    ['<img src="../a.png">', 'a src must be a slot'],
    ['<img src="data:image/svg+xml,a.svg">', 'a src must be a slot'],
    ['<svg><image href="a.png"/></svg>', '<image> is not supported'],
    ['<svg><use href="other.svg#a"/></svg>', 'cannot name a file'],
    ['<style>@import "a.css";</style>', '@import is not supported'],
    ['<style>@font-face { font-family: a }</style>', '@font-face is not supported'],
    ['<style>p { background: URL(a.png) }</style>', 'cannot name a file'],
    ['<style>p { background: u\\72l(a.png) }</style>', 'cannot name a file'],
    ['<style>p { --a: ur; background: var(--a)l(a.png) }</style><p>', 'cannot name a file'],
    ['<style>p { transition: all 1s }</style><p>', '"transition: all 1s" is not supported'],
    ['<p style="width: wide">', '"width: wide" is not supported'],
    ['<style>p { animation: a 1s } @keyframes a { to { transform: rotateY(9deg) } }</style><p>', 'rotateY'],
    ['<style>p { animation: gone 1s }</style><p>', 'no @keyframes "gone"'],
    ['<style>p { color: var(--brand-1) }</style><p>', '--brand-1 has no value'],
    ['<style>p { --a: var(--b); --b: var(--a) }</style><p>', 'defined by itself'],
    ['<style>p { font-family: Papyrus }</style><p>', 'no font of "Papyrus"'],
    ['<style>p:hover { color: red }</style>', 'the selector "p:hover"'],
    ['<style>p::first-letter { color: red }</style>', 'the selector "p::first-letter"'],
    ['<style>@media (prefers-color-scheme: dark) { }</style>', '@media can ask only'],
    ['<style>p { color: red</style>', 'unclosed block'],
    ['<style>p { color: {{ink}} }</style>', 'must be a colour or a number'],
    ['<p class="{{kind}}">', 'a slot cannot go in "class"'],
    ['<p style="box-shadow: 0 0 900px red">', '900 pixels of blur'],
    ['<p style="font-size: 100px; filter: blur(3em)">', '300 pixels of blur'],
    ['<p style="width: 900000px">', 'pixels in one box'],
    ['<div>'.repeat(40), 'levels of nesting'],
  ])('%s', async (html, reason) => {
    const { message } = await laidOut(`<!doctype html>\n\n${html}`).catch((error) => error);
    expect(message).toContain('Line 3 of the template');
    expect(message).toContain(reason);
  });

  test('a template past a limit is refused before it is worked on', async () => {
    const doubling = Array.from({ length: 30 }, (_, at) => `--v${at + 1}: var(--v${at}) var(--v${at});`).join('');
    for (const html of ['x'.repeat(100_001), '<b>'.repeat(30_000), `<p style="--v0: 1px; ${doubling}">`])
      await expect(laidOut(html)).rejects.toMatchObject({ code: 'too_large' });
  });

  test('a slot that is shown many times cannot multiply its value past the limit', async () => {
    const filled = laidOut(`<p>${'{{a}}'.repeat(25)}</p>`, { a: 'word '.repeat(1000) });
    await expect(filled.then(() => 'laid out')).rejects.toThrow(/characters of text once it is filled, over the limit/);
  });
});

describe('slots', () => {
  test('their types and needs come from where they are used, and from what is declared', () => {
    const { slots, seconds } = parseTemplate(`<meta name="seconds" content="7">
      <meta name="slot" content="ink" type="colour" default="red">
      <img src="{{photo}}"><img src="badge.png"><p style="color: {{ink}}">{{ name }}</p><p data-if="price">{{price}}`);
    expect(seconds).toBe(7);
    expect(slots.map(({ name, type, required }) => `${name} ${type} ${required}`)).toEqual([
      'ink colour false',
      'photo media true',
      'badge.png media true',
      'name text true',
      'price text false',
    ]);
  });

  test('a value stays text, in markup and in CSS', async () => {
    const html = '<meta name="slot" content="ink" type="colour"><p id="a" style="color: {{ink}}">{{name}}</p>{{other}}';
    const name = '</p><b>&amp;{{other}}$&';
    expect(textOf(await boxOf(await laidOut(html, { name, other: 'x', ink: 'red' }), 'a'))).toBe(name);
    for (const ink of ['red; display: none', 'red}p{color:blue', 'var(--safe-top)', 'url(a)'])
      await expect(laidOut(html, { name, other: 'x', ink })).rejects.toThrow('"ink" must be a colour');
  });

  test('an empty slot is named, unless the template allows for it and closes the gap', async () => {
    const html = `<style>p { margin: 0; height: 100px } body:not(:has(img)) p { height: 200px }</style>
      <img data-if="photo" src="{{photo}}"><p data-if="price">{{price}}</p><p id="a">{{name}}</p>`;
    await expect(laidOut(html, { name: ' ' })).rejects.toThrow('needs a value for "name"');
    expect((await boxOf(await laidOut(html, { name: 'Tea' }), 'a')).bounds).toMatchObject({ y: 0, height: 200 });
    const full = await laidOut(html, { name: 'Tea', price: '2' }, { media: { photo: PHOTO } });
    expect((await boxOf(full, 'a')).bounds.height).toBe(100);
  });

  test('a character that no font has is named, and any other script is laid out', async () => {
    await expect(laidOut('{{name}}', { name: 'a 𓀀' })).rejects.toThrow('U+13000');
    const box = await boxOf(await laidOut('<p id="a">{{name}} !</p>', { name: 'قهوة 咖啡\nनमस्ते' }), 'a');
    expect(
      new Set(box.runs.map(({ y, height }) => Math.floor((y + height / 2 - box.bounds.y) / (box.height / 2)))).size,
    ).toBe(2);
  });
});

test('the cascade is that of CSS, on a canvas whose shorter side is 1080 pixels at any resolution', async () => {
  const html = `<style>
    #a { width: min(50vw, 600px) } .a { width: 1px; height: 10px !important; padding: var(--pad, 1px) }
    div { --pad: calc(var(--safe-left) * 0 + 20px) } .a { height: 99px; animation: go 1s calc(var(--duration) - 2s) both }
    @media (min-aspect-ratio: 16/9) { .a::before { content: "\\201C" } }
    @keyframes go { to { translate: var(--pad) 0 } }</style><div id="a" class="a"></div>`;
  expect((await boxOf(await laidOut(html), 'a', 2)).bounds).toEqual({ x: 0, y: 0, width: 580, height: 50 });
  const wide = await boxOf(await laidOut(html, {}, { width: 960, height: 540 }), 'a', 3);
  expect(wide.bounds).toEqual({ x: 10, y: 0, width: 320, height: 25 });
  expect(wide.runs).toMatchObject([{ text: '“', x: 20 }]);
});

test.each([
  ['to { translate: 100px }', 'linear both', [0, 25, 50, 100, 100]],
  ['from { translate: 100px }', '.25s linear', [0, 100, 75, 25, 0]],
  ['0% { translate: 0 } 50% { opacity: 0 } to { translate: 100px }', 'linear forwards', [0, 25, 50, 100, 100]],
  [
    '0% { translate: 0; animation-timing-function: step-end } 50% { translate: 40px } to { translate: 100px }',
    'linear both',
    [0, 0, 40, 100, 100],
  ],
  ['from { transform: translateX(100px) } to { transform: scaleY(2) }', 'linear both', [100, 75, 50, 0, 0]],
  ['from { transform: rotate(0) } to { transform: rotate(1turn) }', 'linear', [0, 0, -10, 0, 0]],
  ['to { margin-left: 100px }', 'cubic-bezier(0, 2, 1, 2) 2 alternate', [0, 135, 163, 100, 163]],
])('animations keep time as in CSS: %s', async (steps, timing, xs) => {
  const css = `div { width: 10px; height: 0; transform-origin: 0 0; animation: a 1s ${timing} } @keyframes a { ${steps} }`;
  const layout = await laidOut(`<style>${css}</style><div id="a"></div>`);
  const boxes = await Promise.all([0, 0.25, 0.5, 1, 1.5].map((seconds) => boxOf(layout, 'a', seconds)));
  expect(boxes.map(({ bounds }) => Math.round(bounds.x) || 0)).toEqual(xs);
});

describe('long text', () => {
  const LONG = 'Hand-roasted single-origin Ethiopian Yirgacheffe cold brew, in a reusable glass bottle';
  const sized = (css, inner = '<p id="a">{{name}}</p>') =>
    `<style>p { margin: 0; font-size: 100px } div { width: 800px } ${css}</style><div>${inner}</div>`;

  test.each([
    ['a height', sized('p { height: 300px; padding: 20px }'), LONG],
    ['a line clamp', sized('p { line-clamp: 3; text-overflow: ellipsis }'), LONG],
    [
      'a column',
      sized('div { display: flex; flex-direction: column; height: 440px }', '<p id="a">{{name}}</p><p>Buy</p>'),
      LONG,
    ],
    ['one long word', sized('', '<p id="a"><b>{{name}}</b></p>'), 'Donaudampfschifffahrtsgesellschaft'],
  ])('shrinks to fit %s, and short text keeps its size', async (_, html, name) => {
    const layout = await laidOut(html, { name });
    const box = await boxOf(layout, 'a');
    expect(layout.overflowing).toEqual([]);
    expect(textOf(box).replace(/\s/g, '')).toBe(name.replace(/\s/g, ''));
    expect(Math.max(...box.runs.map(({ y, height }) => y + height))).toBeLessThan(360);
    expect(Math.max(...box.runs.filter(({ text }) => text.trim()).map(({ x, width }) => x + width))).toBeLessThan(845);
    expect(styleOf((await boxOf(await laidOut(html, { name: 'Tea' }), 'a')).element, 'font-size')).toBe('100px');
  });

  test('that cannot fit is reported, and what is meant to stick out is left alone', async () => {
    const { overflowing } = await laidOut(sized('p { height: 120px }'), { name: LONG.repeat(4) });
    expect(overflowing.map(({ slots }) => slots)).toEqual([['name']]);
    const hanging = await laidOut(sized('div { margin: 100px } p { margin-left: -40px }'), { name: 'Tea' }, {});
    expect(styleOf((await boxOf(hanging, 'a')).element, 'font-size')).toMatch(/^100/);
  });
});
