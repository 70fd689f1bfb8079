import { readFile, rm, writeFile } from 'node:fs/promises';
import { afterAll, expect, inject, test } from 'vitest';
import { isScreen, mayBeScreen } from '../../adapters/ffmpeg/screens.ts';
import { openMediaKit } from '../support/media.ts';

const kit = openMediaKit(inject('settings').programs);
afterAll(kit.close);

const recorded = async (name, recipe) => {
  const args = ['-preset', 'superfast', '-crf', '36', '-g', '10'];
  return kit.asset(await kit.video(name, { seconds: 12, fps: 5, size: '640x360', sound: false, args, ...recipe }));
};
const page = { colour: 'white', filter: 'drawgrid=w=80:h=40:t=2' };
const stillLife = 'trim=end_frame=1,scale=8:6,scale=640:360,loop=-1:1,setpts=N/5/TB,setsar=1';

test.each([
  ['a page at rest is a screen', page, true],
  ['flat colour that keeps moving is not', { colour: 'white', filter: 'drawgrid=w=80:h=40:t=20,scroll=h=0.01' }, false],
  ['a shaded picture at rest is not', { filter: stillLife }, false],
  ['nor do black bars make footage one', { filter: 'scale=202:360,pad=640:360:-1:-1,setsar=1' }, false],
])('%s', async (name, recipe, expected) => {
  expect(await isScreen(kit.services, await recorded(`${name}.mp4`, recipe))).toBe(expected);
});

test('a recording that cannot be sampled is taken for footage, and left for its render to judge', async () => {
  const asset = await recorded('damaged.mp4', page);
  const path = await kit.services.storage.pathOf(asset.file);
  await writeFile(path, (await readFile(path)).fill(0));
  expect(await isScreen(kit.services, asset)).toBe(false);
});

test('so is one whose file is missing', async () => {
  const asset = await recorded('missing.mp4', { ...page, colour: 'gray' });
  expect(await mayBeScreen(kit.services, asset)).toBe(true);
  await rm(await kit.services.storage.pathOf(asset.file));
  expect(await mayBeScreen(kit.services, asset)).toBe(false);
});
