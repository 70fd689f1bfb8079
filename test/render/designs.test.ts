import fc from 'fast-check';
import { expect, test } from 'vitest';
import { builtInFonts } from '../../adapters/files/fonts.ts';
import { layOut } from '../../adapters/graphics/layout.ts';
import { designTemplate } from '../../domain/templates/design.ts';
import { curve, words } from '../support/timelines.ts';
import { furthest, isLit, openCuttingRoom } from './cutting-room.ts';

const room = openCuttingRoom();
const ROW = { size: 0.1, colour: '#ffffff', bold: true, gap: 0 };
const PANEL = { shape: 'box', colour: '#ff0000', opacity: 1, padding: 0.03, radius: 0 };
const BADGE = { align: 'left', rows: [ROW], panel: PANEL };
const isRed = (colour) => furthest(colour, [255, 0, 0]) < 40;

async function drawn(tracks, canvas = { width: 320, height: 180 }) {
  return room.frames(await room.render(tracks, { canvas }), canvas.width, canvas.height);
}

test('a design grows about its own centre and moves with its keyframes, over a backdrop that only fades', async () => {
  const design = { ...BADGE, backdrop: { colour: '#0000ff', opacity: 1 } };
  const keyframes = {
    scale: curve([
      [0, 0.5],
      [0.1, 1],
    ]),
    x: curve([
      [0.6, 0],
      [0.7, 0.25],
    ]),
    opacity: curve([
      [0.7, 1],
      [0.9, 0],
    ]),
  };
  const frames = await drawn([[words('Sale', 0, 1, { design, position: 'bottom' }, { keyframes })]]);
  const [small, resting, moved] = [0, 10, 21].map((frame) => frames[frame].boxOf(isRed));
  expect(resting.left).toBeCloseTo(0.06, 1.7);
  expect(resting.bottom).toBeCloseTo(0.91, 1.7);
  expect(small.left + small.right).toBeCloseTo(resting.left + resting.right, 1.5);
  expect(small.right - small.left).toBeCloseTo((resting.right - resting.left) / 2, 1.5);
  expect(moved.left - resting.left).toBeCloseTo(0.25, 1.7);
  expect([21, 24, 28].map((frame) => Math.round(frames[frame].at(0.01, 0.01)[2] / 128))).toEqual([2, 1, 0]);
});

test('designs and plain text lie in the order of their tracks', async () => {
  const card = { align: 'centre', rows: [{ ...ROW, colour: '#000000' }], backdrop: { colour: '#000000', opacity: 1 } };
  const plain = (position) => [words('Plain', 0, 0.2, { position })];
  const frames = await drawn([plain('top'), [words('Card', 0.1, 0.1, { design: card })], plain('bottom')]);
  expect(frames).toHaveLength(6);
  expect(frames.map((frame) => frame.boxOf(isLit).top < 0.3)).toEqual([true, true, true, false, false, false]);
  expect(frames[4].boxOf(isLit).bottom).toBeGreaterThan(0.8);
});

test("a design's words stay text, fit a narrow canvas, and start from the right in Hebrew", async () => {
  const texts = ['</p><script>{{row1}}', 'We baked every single loaf by hand this morning, long before dawn', 'שלום'];
  const items = texts.map((text, index) => words(text, index / 30, 1 / 30, { design: BADGE }));
  const [markup, long, hebrew] = await drawn([items], { width: 180, height: 320 });
  for (const frame of [markup, long]) {
    const { left, right } = frame.boxOf(([, green]) => green > 128);
    expect([left > 0.06, right < 0.94, right - left > 0.5]).toEqual([true, true, true]);
  }
  expect(hebrew.boxOf(isRed).right).toBeCloseTo(0.94, 1.7);
});

test('a panel is no wider than the lines that its text is broken into', async () => {
  const [frame] = await drawn([[words('Extraordinarily fresh sourdough baguettes', 0, 1 / 30, { design: BADGE })]]);
  const [panel, text] = [frame.boxOf(isRed), frame.boxOf(([, green]) => green > 128)];
  expect(text.bottom - text.top).toBeGreaterThan(0.18);
  expect(panel.right - text.right).toBeLessThan(0.05);
});

test('the engine accepts every design that a pack may hold, however large and however it moves', async () => {
  const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
  const [colour, oneOf] = [fc.constant('#336699'), fc.constantFrom];
  const fill = { colour, opacity: oneOf(0, 0.5, 1) };
  const shape = oneOf('box', 'pill', 'circle');
  const panel = optional(
    fc.record({ ...fill, shape, padding: oneOf(0, 0.15), radius: oneOf(0, 0.2), edge: optional(colour) }),
  );
  const typeface = optional(oneOf('grotesque', 'condensed', 'serif'));
  const row = fc.record({
    size: oneOf(0.015, 0.1, 0.5),
    colour,
    bold: fc.boolean(),
    typeface,
    gap: oneOf(0, 0.2),
    panel,
  });
  const design = fc.record({
    align: oneOf('left', 'centre', 'right'),
    rows: fc.array(row, { minLength: 1, maxLength: 6 }),
    panel,
    backdrop: optional(fc.record({ ...fill, glow: optional(colour) })),
  });
  const text = oneOf('9', 'a\n\nb\tc', 'One more word\n'.repeat(7), 'w'.repeat(200));
  const canvas = oneOf({ width: 1920, height: 1080 }, { width: 1080, height: 1920 });
  const style = fc.record({ position: oneOf('top', 'centre', 'bottom'), size: oneOf(0.25, 1, 4) });
  const poses = [0, 20].map((scale) => ({ opacity: 1, scale, x: -2, y: 2 }));
  const property = fc.asyncProperty(fc.record({ text, style, design }), canvas, async (item, size) => {
    const margins = { top: 0.12, bottom: 0.2 };
    const template = designTemplate({ ...item, fonts: builtInFonts('bold'), poses }, { ...size, margins });
    const layout = await layOut(
      { ...template, ...size, media: {}, seconds: 1, transparent: true },
      room.services.storage,
    );
    expect([...(await layout.boxesAt(0.9)).values()].some(({ runs }) => runs.length > 0)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 40, endOnFailure: true });
});
