import { writeFile } from 'node:fs/promises';
import { expect, test, vi } from 'vitest';
import { openCuttingRoom } from '../render/cutting-room.ts';
import { levelOf, tone } from '../support/media.ts';
import { openConsole } from './stage.ts';

const { studio, api, signedIn } = await openConsole();
const room = openCuttingRoom();
const EVERY_CLIP = { by: 'all', kind: 'clip' };

test('a long project plays from wherever the playhead is put, and an edit encodes only the pieces that it changed', async () => {
  const user = await studio.workspace();
  const media = await user.imported(await room.numbered('long.mp4', { seconds: 300, fps: 10, sound: 'sine=r=8000' }));
  await user.putProject({ project: 'long', media });
  const page = await signedIn(user);
  await page.goto(`${api.url}/project?name=long`);
  const video = page.locator('.player video');
  const encoded = async () =>
    (await studio.db.rows`select from cache_entries where workspace_id = ${user.workspace} and name like '%.mp4'`)
      .length;
  /** The number that the frame on show has in its stripes. */
  const frameShown = () =>
    video.evaluate((video) => {
      const canvas = new OffscreenCanvas(12, 1).getContext('2d');
      canvas.drawImage(video, 0, 0, 12, 1);
      const reds = canvas.getImageData(0, 0, 12, 1).data.filter((_, at) => at % 4 === 0);
      return video.seeking || video.readyState < 2
        ? null
        : [...reds].reduce((sum, red, bit) => sum + (red > 128) * 2 ** bit, 0);
    });
  const heldUntil = (time) =>
    page.waitForFunction((time) => {
      const { buffered } = document.querySelector('.player video');
      return buffered.length > 0 && buffered.end(buffered.length - 1) >= time;
    }, time);

  await page.getByLabel('Playhead', { exact: true }).fill('201');
  await expect.poll(frameShown).toBe(2010);
  await heldUntil(203);
  expect(await encoded()).toBe(2);

  const old = await video.elementHandle();
  await user.editProject({
    project: 'long',
    steps: [{ tool: 'timeline.cut', input: { fromSeconds: 0, toSeconds: 10 } }],
  });
  await page.waitForFunction((video) => !video.isConnected, old);
  await expect.poll(frameShown).toBe(2110);
  await heldUntil(203);
  await page.getByLabel('Playhead', { exact: true }).fill('191');
  await expect.poll(frameShown).toBe(2010);
  expect(await encoded()).toBe(4);

  await page.getByLabel('Playhead', { exact: true }).fill('285');
  await page.button('Play').click();
  await page.waitForFunction(() => document.querySelector('.player video').ended);
  const lastRange = await video.evaluate(({ buffered }) => [
    buffered.start(buffered.length - 1),
    buffered.end(buffered.length - 1),
  ]);
  expect([await frameShown(), lastRange]).toEqual([2999, [expect.closeTo(284, 1), expect.closeTo(290, 1)]]);

  await page.button('Play').click();
  await expect.poll(frameShown).toBeLessThan(200);
});

test('the sound of a preview is that of an export, across its pieces, once a long project’s levels are measured', async () => {
  const user = await studio.workspace();
  const recording = (name, seconds, level) =>
    room.video(name, { seconds, size: '32x18', fps: 10, colour: 'gray', sound: tone(173, level) });
  const media = await user.imported(await recording('faint.mp4', 8, 0.05), await recording('loud.mp4', 54, 0.2));
  await user.putProject({ project: 'talk', media });
  await user.editProject({
    project: 'talk',
    steps: [{ tool: 'timeline.transition', input: { target: EVERY_CLIP, kind: 'dissolve' } }],
  });
  const preview = () => user.previewProject({ project: 'talk', track: 'sound', from: 4, seconds: 6 });
  expect((await preview()).final).toBe(false);
  await vi.waitUntil(async () => (await preview()).final, { timeout: 60_000, interval: 500 });

  const [{ path }] = await user.exportProject({ project: 'talk', out: room.pathOf('talk.wav') });
  const [exported, { pieces }] = [await room.samples(path), await preview()];
  expect(pieces.map(({ start, end }) => [start, end])).toEqual([
    [0, 5.12],
    [5.12, 10.24],
  ]);
  for (const { start, end, offset, mp4 } of pieces) {
    await writeFile(room.pathOf('piece.m4a'), mp4, 'base64');
    const between = (samples, from, to) => samples.subarray(Math.round(from * 48_000), Math.round(to * 48_000));
    const [heard, meant] = [
      between(await room.samples(room.pathOf('piece.m4a')), start - offset, end - offset),
      between(exported, start, end),
    ];
    expect(levelOf(heard.map((sample, at) => sample - meant[at]))).toBeLessThan(levelOf(meant) / 20);
  }
  expect(await user.listRenders()).toEqual([]);
});
