import { expect, test } from 'vitest';
import { layoutProblems, tryTemplate } from '../../adapters/graphics/check.ts';
import { templateFrom } from '../../store/templates/shipped.ts';

const BASE = `<style>
  div, p { position: absolute; left: 100px; top: 600px; margin: 0; font-size: 80px }
  @keyframes in { from { opacity: 0; transform: translateY(90px) } }
  @keyframes out { to { opacity: 0 } }
  @keyframes visit { 0%, 100% { transform: translateX(2000px) } 10%, 40% { transform: none } 50% { transform: translateX(2000px) } }
  @keyframes pulse { to { transform: scale(1.1) } }
  @keyframes wipe { from { clip-path: inset(0 100% 0 0) } to { clip-path: inset(0) } }
</style>`.replaceAll('\n', '');
const price = (style = '') => `<p style="${style}">{{price}}</p>`;
const button = (style = '') => `<div style="background: #fff; padding: 20px; ${style}">Order now</div>`;
const panel = (style) => `<div style="inset: 0; ${style}"></div>`;
const COVERED = 'In 9:16, {{price}} is covered by "Order now" on line 1.';

function problemsOf(markup, value = '$4.50', sizes = [{ width: 1080, height: 1920 }]) {
  const graphic = { html: BASE + markup, values: { price: value }, media: {}, seconds: 5, transparent: false };
  return layoutProblems(
    sizes.map((size) => ({ ...graphic, ...size })),
    {},
  );
}

test.each([
  ['a button', price() + button(), COVERED],
  ['a button that comes in late', price() + button('animation: in .5s 4s both'), COVERED],
  ['a button that comes and goes', price() + button('animation: visit 4s both'), COVERED],
  ['a button that never stops pulsing', price() + button('animation: pulse .4s infinite alternate'), COVERED],
  ['a button that is wiped in', price() + button('animation: wipe .5s 1s both'), COVERED],
  ['a button that is earlier in the markup, with a z-index', button('z-index: 1') + price(), COVERED],
  ['a panel throughout', price() + panel('background: red'), 'In 9:16, {{price}} is covered by the box on line 1.'],
  ['other text', `${price()}<p style="left: 200px">Only today</p>`, 'In 9:16, {{price}} overlaps "Only today".'],
  ["an app's buttons", price('top: 1700px'), 'In 9:16, {{price}} is outside the safe area at the bottom.'],
  ['its own box', price('width: 40px; height: 20px; overflow: hidden'), 'In 9:16, {{price}} does not fit its box.'],
  ['the end of the scene', price('animation: in .5s 6s both'), 'In 9:16, {{price}} comes in too late to be seen.'],
])('a price that is lost to %s is named', async (_, markup, problem) => {
  expect(await problemsOf(markup)).toEqual([problem]);
});

test.each([
  ['lies on a button', button('color: transparent').replace('Order now', '&nbsp;') + price()],
  ['has gone before the button comes', price('animation: out .5s 1s both') + button('animation: in .5s 2s both')],
  [
    'is only passed by the button',
    price() + button('top: 500px; padding: 0; line-height: 1; animation: in .5s 1s both'),
  ],
  ['gives way to the next scene', price() + panel('background: red; animation: in .5s 3s both')],
  ['is under a shade', price() + panel('background: linear-gradient(transparent, black)')],
  ['is struck through', `${price()}<div style="top: 652px; width: 220px; height: 6px; background: red"></div>`],
  [
    'is by the corner of a round badge',
    `${price()}<div style="left: 280px; top: 660px; width: 400px; height: 400px; border-radius: 50%; background: red"></div>`,
  ],
  ['has decoration behind it', `<p aria-hidden="true" style="font-size: 900px; top: 0">SALE</p>${price()}`],
  ['fits once it has shrunk', price('width: 150px; white-space: nowrap; overflow: hidden')],
])('a price that %s is not', async (_, markup) => {
  expect(await problemsOf(markup)).toEqual([]);
});

test('a problem depends on the value, and names the shapes that it has', async () => {
  const sizes = [
    { width: 1080, height: 1920 },
    { width: 540, height: 540 },
    { width: 1920, height: 1080 },
  ];
  const markup = price() + button('left: auto; right: 100px');

  expect(await problemsOf(markup, '$4', sizes)).toEqual([]);
  expect(await problemsOf(markup, 'From $4,000.00', sizes)).toEqual([COVERED.replace('9:16', '9:16 and 1:1')]);
});

test.each([
  ['one shape', '<p>{{name}}</p>\n<style>@media (orientation: landscape) { p { colour: red } }</style>'],
  ['an optional slot', '<p>{{name}}</p>\n<b data-if="was" style="colour: red">{{was}}</b>'],
  ['a missing slot', '<p data-if="was">{{was}}</p>\n<b data-unless="was" style="colour: red">New</b>'],
])('CSS that is not supported is found, though only %s has it', async (_, html) => {
  await expect(tryTemplate(await templateFrom({ html, refs: {} }))).rejects.toThrow(
    'Line 2 of the template: "colour: red" is not supported.',
  );
});
