import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { layoutProblems } from '../../adapters/graphics/check.ts';
import { drawStill } from '../../adapters/graphics/draw.ts';
import { layOut } from '../../adapters/graphics/layout.ts';
import { luminance } from '../../domain/films/palette.ts';
import { colourVariables } from '../../domain/templates/brand-colours.ts';
import { parseTemplate } from '../../domain/templates/template.ts';
import { faceAt } from '../footage/cutting-room.ts';
import { openCuttingRoom } from '../render/cutting-room.ts';

const room = openCuttingRoom();
const SHAPES = [
  { width: 1080, height: 1920 },
  { width: 1080, height: 1080 },
  { width: 1920, height: 1080 },
];
const PICTURE = { file: '', kind: 'image', duration: 0, picture: { width: 900, height: 600 } };
const WORDINGS = {
  long: {
    text: 'Ultralight Waterproof Merino Trail Running Jacket with Detachable Hood, Midnight Blue',
    brief: 'Discover the whole range',
    price: 'CHF 1,299.00',
  },
  arabic: { text: 'سترة قطنية مريحة لكل يوم', brief: 'تسوق الآن', price: '١٩٩ ر.س' },
  chinese: { text: '轻量防水越野跑步夹克 🔥', brief: '立即购买', price: '¥399' },
};

function valuesIn({ text, brief, price }, slots) {
  const wordsFor = (name) => (/price|was/.test(name) ? price : /cta|date|address|headline/.test(name) ? brief : text);
  return Object.fromEntries(slots.map(({ name, type }) => [name, type === 'number' ? '4.5' : wordsFor(name)]));
}

test.each(readdirSync('templates').filter((file) => file.endsWith('.html')))(
  '%s keeps its text readable in every shape, whatever fills it',
  async (file) => {
    const html = readFileSync(`templates/${file}`, 'utf8');
    const { slots, seconds, overlay } = parseTemplate(html);
    const samples = (some) => Object.fromEntries(some.flatMap(({ name, sample }) => (sample ? [[name, sample]] : [])));
    const media = { photo: PICTURE, logo: PICTURE };
    const fillings = {
      ...Object.fromEntries(
        Object.entries(WORDINGS).map(([name, each]) => [name, { values: valuesIn(each, slots), media }]),
      ),
      'no photo': { values: valuesIn(WORDINGS.long, slots), media: { logo: PICTURE } },
      'one second': { values: samples(slots), media, seconds: 1 },
      'no photo, short': { values: samples(slots), media: { logo: PICTURE } },
      least: { values: samples(slots.filter(({ required }) => required)), media: {} },
    };
    const problems = [];
    for (const [name, filling] of Object.entries(fillings)) {
      const graphics = SHAPES.map((size) => ({ html, seconds, transparent: overlay, ...size, ...filling }));
      problems.push(...(await layoutProblems(graphics, room.services.storage)).map((each) => `${name}: ${each}`));
    }
    expect(problems).toEqual([]);
  },
);

const graphic = (html, more = {}) => ({
  ...{ html, values: {}, media: {}, seconds: 1, transparent: false, width: 108, height: 108 },
  ...more,
});
const pixelsOf = async (drawn) =>
  sharp(await drawStill(room.services, drawn, 0))
    .removeAlpha()
    .raw()
    .toBuffer();

test('a product that is worn keeps the head of whoever wears it, in every shape', async () => {
  const hat = 'drawbox=x=85:y=36:w=30:h=12:c=magenta:t=fill';
  const photo = await room.keep(room.image('worn.png', { size: '200x480', filter: `${faceAt('100')},${hat}` }));
  const headless = [];
  for (const name of ['product-promo', 'price-drop', 'listicle'])
    for (const { width, height } of SHAPES) {
      const html = readFileSync(`templates/${name}.html`, 'utf8');
      const samples = parseTemplate(html).slots.flatMap(({ name, sample }) => (sample ? [[name, sample]] : []));
      const filling = { values: Object.fromEntries(samples), media: { photo }, width: width / 6, height: height / 6 };
      const pixels = await pixelsOf(graphic(html, filling));
      if (!pixels.some((red, at) => at % 3 === 0 && red > 200 && pixels[at + 1] < 60 && pixels[at + 2] > 200))
        headless.push(`${name} at ${width}x${height}`);
    }
  expect(headless).toEqual([]);
});

test('the colours derived from any brand can be read where they are meant to go', () => {
  const colour = fc.nat(0xffffff).map((value) => `#${value.toString(16).padStart(6, '0')}`);
  const contrast = (...pair) => {
    const [dark, light] = pair.map(luminance).sort((a, b) => a - b);
    return (light + 0.05) / (dark + 0.05);
  };
  const property = fc.property(fc.array(colour, { minLength: 1, maxLength: 3 }), (colours) => {
    const derived = Object.fromEntries(colourVariables(colours));
    for (const value of Object.values(derived)) expect(value).toMatch(/^#[\da-f]{6}$/);
    expect(contrast(derived['--brand-dark'], '#ffffff')).toBeGreaterThanOrEqual(4.5);
    expect(contrast(derived['--brand-light'], '#111111')).toBeGreaterThanOrEqual(4.5);
    expect(contrast(derived['--brand-accent'], colours[0])).toBeGreaterThanOrEqual(3);
    expect(contrast(derived['--on-brand-light'], derived['--brand-light'])).toBeGreaterThanOrEqual(3);
    expect(contrast(derived['--on-brand-1'], colours[0])).toBeGreaterThanOrEqual(3);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ['white', '#0000', [17, 17, 17]],
  ['navy', '#0000', [255, 255, 255]],
  ['white', '#c81e32', [200, 30, 50]],
])('a %s logo on %s gets a ground that shows it', async (ink, paper, ground) => {
  const path = room.pathOf(`logo-${ink}-${paper.slice(1)}.png`);
  const svg = `<svg width="64" height="64"><path d="M0 0h64v64H0" fill="${paper}"/><circle cx="32" cy="32" r="20" fill="${ink}"/></svg>`;
  await sharp(Buffer.from(svg)).toFile(path);
  const html = '<body style="background: var(--logo-ground, green)"><img src="{{logo}}" style="margin: 300px">';
  const pixels = await pixelsOf(graphic(html, { media: { logo: await room.keep(path) } }));
  expect([...pixels.subarray(0, 3)]).toEqual(ground);
});

test('emoji are drawn in colour, and Hebrew, Thai and Bengali need no font of the machine', async () => {
  const drawn = (text) =>
    pixelsOf(graphic('<body style="font-size: 600px; color: white">{{text}}', { values: { text } }));
  const fire = await drawn('🔥');
  expect(fire.filter((red, at) => at % 3 === 0 && red > 200 && fire[at + 2] < 100).length).toBeGreaterThan(500);
  for (const [one, other] of ['אש', 'กฮ', 'কহ']) expect((await drawn(one)).equals(await drawn(other))).toBe(false);
});

test('loose lines stay inside their box, and huge type shrinks as far as it must', async () => {
  const html = `<h1 style="font-size: 116px; line-height: 1.3; width: 800px; max-height: 260px">{{name}}</h1>
    <p style="font-size: 400px; width: 500px; white-space: nowrap">{{price}}</p>`;
  const values = { name: '轻量防水越野跑步夹克', price: 'CHF 1,299.00' };
  const layout = await layOut(graphic(html, { values, ...SHAPES[1] }), room.services.storage);
  const { bounds, runs } = [...(await layout.boxesAt()).values()].find(({ element }) => element.tag === 'h1');
  expect(runs.at(-1).y + runs.at(-1).height).toBeLessThan(bounds.y + bounds.height + 20);
  expect(layout.overflowing).toEqual([]);
});
