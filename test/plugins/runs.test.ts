import { readFile, writeFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { openMediaKit } from '../support/media.ts';
import { openHome } from '../support/stack.ts';
import { openStudio } from '../support/studio.ts';
import { NEON, signedByNewKey } from './neon.ts';

const kit = openMediaKit(inject('settings').programs);
let studio;
let clip;

beforeAll(async () => {
  [studio, clip] = await Promise.all([openStudio(), kit.video('clip.mp4', { seconds: 5, fps: 10, colour: 'gray' })]);
});
afterAll(async () => {
  await studio.close();
  kit.close();
});

async function opened() {
  const greenlight = await studio.workspace();
  return { greenlight, on: { media: await greenlight.imported(clip), project: 'clip' } };
}

const isAccent = ([red, green, blue]) => red > 230 && Math.abs(green - 197) < 25 && blue < 100;
const isInk = ([red, green, blue]) => Math.max(red, green, blue) < 70;

test('the official call to action is rendered over the last seconds, and an end card after them', async () => {
  const { greenlight, on } = await opened();
  await greenlight.finish("Finish with a 'Book now' call to action", on);
  const { outputs } = await greenlight.finish('add an end card and export it', on);
  const frames = await kit.frames(outputs[0].path, 320, 180);

  expect(frames).toHaveLength(86);
  expect(frames[5].boxOf(isAccent)).toBeUndefined();
  const button = frames[40].boxOf(isAccent);
  expect(button.left + button.right).toBeCloseTo(1, 1);
  expect(button.top).toBeGreaterThan(0.7);
  const words = frames[40].boxOf(isInk);
  expect([words.left > button.left, words.right < button.right, words.right - words.left > 0.1]).toEqual([
    true,
    true,
    true,
  ]);
  expect(isInk(frames[80].at(0.5, 0.9))).toBe(true);
  expect(frames[80].boxOf(([red]) => red > 200).top).toBeGreaterThan(0.4);
});

test('a tampered pack is not installed, and one with its signature taken off fails the signed policy', async () => {
  const { greenlight, on } = await opened();
  const { pack, signer } = signedByNewKey(NEON);
  await greenlight.changeSettings({ pluginPolicy: 'signed', trustedSigners: [signer] });
  await greenlight.installPlugin({ pack });
  expect((await greenlight.plan('give it the midnight look', on)).status).toBe('awaiting_approval');

  await expect(greenlight.installPlugin({ pack: { ...pack, accent: '#000000' } })).rejects.toThrow('does not match');
  await greenlight.installPlugin({ pack: { ...NEON, accent: '#000000' } });
  expect((await greenlight.plan('give it the midnight look', on)).plan.blockers.join()).toContain('is not signed');
  await expect(greenlight.installPlugin({ pack: { ...NEON, name: 'greenlight' } })).rejects.toThrow('official pack');
  expect((await (await studio.workspace()).listPlugins()).plugins.map(({ name }) => name)).toEqual(['greenlight']);
});

test('a policy that is tightened after approval stops the step', async () => {
  const { greenlight, on } = await opened();
  await greenlight.changeSettings({ pluginPolicy: 'any' });
  await greenlight.installPlugin({ pack: NEON });
  const steps = [
    { tool: 'generate.image', input: { prompt: 'A loaf' } },
    { tool: 'plugin.overlay', input: { name: 'neon/sale-badge', text: 'Sale' } },
  ];
  await greenlight.setBrake({ paused: true });
  const run = await greenlight.finish(steps, on);
  expect(run.status).toBe('paused');
  const { hash } = await greenlight.getProject({ project: 'clip' });

  await greenlight.changeSettings({ pluginPolicy: 'official' });
  await greenlight.setBrake({ paused: false });
  const ended = await greenlight.ended(run);
  expect(ended.status).toBe('not_runnable');
  expect(ended.plan.blockers.join()).toContain('policy is "official"');
  expect((await greenlight.getProject({ project: 'clip' })).hash).toBe(hash);
});

test('an author makes a key, signs a pack and verifies it, with no stack', async () => {
  const home = await openHome();
  const [file, key] = [kit.pathOf('neon.json'), kit.pathOf('key.pem')];
  await writeFile(file, `\uFEFF${JSON.stringify(NEON, null, 1).replaceAll('\n', '\r\n')}`);
  const { signer } = await home.json(['plugin', 'keygen', key]);
  expect((await home.cli(['plugin', 'keygen', key])).stderr).toContain('already there');
  await home.json(['plugin', 'sign', file, '--key', key]);
  expect(await home.json(['plugin', 'verify', file])).toMatchObject({ signer });

  await writeFile(file, (await readFile(file, 'utf8')).replace('Bright', 'Dim'));
  expect((await home.cli(['plugin', 'verify', file])).exitCode).toBe(1);
  expect(home.state().ready).toBeUndefined();
  await home.close();
});
