import { mkdtempSync } from 'node:fs';
import { afterAll, expect, inject, test } from 'vitest';
import { draftClient } from '../../adapters/providers/draft/client.ts';
import { luminance, paletteFor } from '../../domain/films/palette.ts';
import { DRAFT_MODELS } from '../../domain/purchases/draft-models.ts';
import { toSeconds } from '../../domain/time.ts';
import { colourName, openMediaKit } from '../support/media.ts';

const kit = openMediaKit(inject('settings').programs);
const provider = draftClient(kit.services);
afterAll(kit.close);

async function jobFor(name, details, paths = []) {
  const model = DRAFT_MODELS.find(({ id }) => id === `draft/${name}`);
  const files = await Promise.all(paths.map(async (path) => ({ asset: await kit.asset(path), path })));
  const order = { skill: model.skill, model: model.id, name, files: [], width: 320, height: 180, ...details };
  return { purchaseId: 'purchase_1', model, order, files };
}

async function make(name, details, paths) {
  const job = await jobFor(name, details, paths);
  await provider.prepare(job);
  const delivery = await provider.fetch(job, null, mkdtempSync(kit.pathOf('job-')), new AbortController().signal);
  return { ...delivery, asset: await kit.asset(delivery.path) };
}

const isWhite = (colour) => colour.every((value) => value > 235);

test('a draft job is found again under the same ticket, and fetching twice gives the same bytes', async () => {
  const job = await jobFor('image', { prompt: 'A bakery at dawn' });
  const { ticket } = await provider.submit(job, {}, AbortSignal.timeout(1000));
  expect(await provider.find(job, {}, { from: new Date(0), to: new Date() })).toEqual([ticket]);
  const [first, second] = [await make('image', job.order), await make('image', job.order)];
  expect(second.asset.file).toBe(first.asset.file);
});

test.each([
  [320, 180],
  [240, 240],
  [180, 320],
])('a card keeps any prompt inside its margins at %ix%i', async (width, height) => {
  const prompt = `100% {\\an1\\fs900} sure: ${'a very long line about 東京の朝 '.repeat(30)}`;
  const { path, asset } = await make('image', { prompt, width, height });
  expect(asset.picture).toMatchObject({ width, height });
  const text = (await kit.frameAt(path, 0)).boxOf(
    (colour) => Math.min(...colour) > 200 && Math.max(...colour) - Math.min(...colour) < 20,
  );
  expect(Math.min(text.left, text.top, 1 - text.right, 1 - text.bottom)).toBeGreaterThan(0.08);
});

test.each([
  [320, 180],
  [240, 240],
  [180, 320],
])('a lowered card leaves its top quarter for on-screen text at %ix%i', async (width, height) => {
  const photo = await kit.image('tall.png', { colour: 'lime', size: '20x400' });
  const { path } = await make('image', { prompt: 'A tower', width, height, hints: { layout: 'lowered' } }, [photo]);
  expect((await kit.frameAt(path, 0)).boxOf(([red, green]) => red < 60 && green > 200).top).toBeGreaterThan(0.25);
});

test('a card shows every photo that came with its order', async () => {
  const photos = await Promise.all(['red', 'lime'].map((colour) => kit.image(`${colour}.png`, { colour })));
  const frame = await kit.frameAt((await make('image', { prompt: 'A blue poster' }, photos)).path, 0);
  expect(frame.boxOf(([red, green]) => red > 240 && green < 20)).toBeDefined();
  expect(frame.boxOf(([red, green]) => red < 20 && green > 240)).toBeDefined();
});

test('any brand colour gives a card that white text can be read on', () => {
  for (const colour of ['#ffffff', '#ffff00', '#000000', '#ff0000', '#00ffcc']) {
    const { mid, accent } = paletteFor('anything', [colour]);
    expect(1.05 / (luminance(mid) + 0.05)).toBeGreaterThan(4.5);
    expect((luminance(accent) + 0.05) / (luminance(mid) + 0.05)).toBeGreaterThan(3);
  }
});

test('a draft clip moves on every frame, and starts on the picture it was given', async () => {
  const { path, asset } = await make('video', { prompt: 'A lighthouse', seconds: 1.5 });
  expect(toSeconds(asset.duration)).toBeCloseTo(1.5, 2);
  const frames = await kit.frames(path, 320, 180);
  expect(frames.filter((frame, index) => index && frame.rgb.equals(frames[index - 1].rgb))).toEqual([]);

  const photo = await kit.image('start.jpg', { colour: 'magenta', size: '90x160' });
  const fromPhoto = await make('image-to-video', { prompt: 'It turns', seconds: 1 }, [photo]);
  expect(colourName((await kit.frameAt(fromPhoto.path, 0)).at(0.5, 0.5))).toBe('magenta');
});

test('an animated title comes in after the first frame', async () => {
  const { path } = await make('graphics', { prompt: 'Q3: 100% done', seconds: 2 });
  expect((await kit.frameAt(path, 0)).boxOf(isWhite)).toBeUndefined();
  expect((await kit.frameAt(path, 1)).boxOf(isWhite)).toBeDefined();
});

test('the voice comes with its words, and refuses a script that it would skip', async () => {
  const { transcript, asset } = await make('voice', { prompt: '-o Café opens at 9, for €5.' });
  expect(transcript.words.map(({ text }) => text)).toEqual(['-o', 'Café', 'opens', 'at', '9,', 'for', '€5.']);
  expect(transcript.words.at(-1).end).toBeLessThanOrEqual(asset.duration);
  expect(toSeconds(asset.duration)).toBeGreaterThan(1.5);
  await expect(make('voice', { prompt: 'Welcome to 東京' })).rejects.toThrow(/cannot say "東京".*paid voice/);
});

test('music has the length asked for, and is heard without clipping', async () => {
  const { path, asset } = await make('music', { prompt: 'An upbeat jingle', seconds: 12 });
  expect(toSeconds(asset.duration)).toBeCloseTo(12, 2);
  const { lufs, peak } = await kit.loudness(path);
  expect(lufs).toBeGreaterThan(-24);
  expect(peak).toBeLessThan(-1);
});

test('an enlarged clip keeps its sound, and an absurd size is refused before anything is made', async () => {
  const clip = await kit.video('small.mp4', { seconds: 0.5, size: '160x90' });
  const { asset } = await make('upscale-video', { prompt: '', factor: 2 }, [clip]);
  expect(asset).toMatchObject({ picture: { width: 320, height: 180 }, sound: expect.anything() });
  await expect(make('upscale-video', { prompt: '', factor: 100 }, [clip])).rejects.toThrow(/over the limit/);
});
