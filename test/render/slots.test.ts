import { rm } from 'node:fs/promises';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { capacityOf } from '../../config/capacity.ts';
import { fairSlots, LaneFull } from '../../domain/fair-slots.ts';
import { MAX_WAITING_IN_LANE } from '../../worker/media-slots.ts';
import { openApi } from '../support/api.ts';
import { openMediaKit } from '../support/media.ts';
import { image } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

const MEDIA_SLOTS = capacityOf({}).slots;

describe('the slots', () => {
  /** Jobs that run until they are ended. The first letter of a job's name is its workspace. */
  function openSlots(size, maxWaiting = undefined) {
    const inSlot = fairSlots(size, maxWaiting);
    const [ends, refused] = [new Map(), new Map()];
    const settled = () => new Promise(setImmediate).then(() => [...ends.keys()].join(' '));
    return {
      refused,
      ask(names, claim = {}, signal = undefined) {
        for (const name of names.split(' ')) {
          const work = () => new Promise((end) => ends.set(name, end));
          inSlot({ workspace: name[0], ...claim }, work, signal).catch((error) => refused.set(name, error));
        }
        return settled();
      },
      end(name) {
        ends.get(name)();
        ends.delete(name);
        return settled();
      },
    };
  }

  test('all go to a lone workspace, and another gets its share at once, which the first then pays back', async () => {
    const { ask, end } = openSlots(4);
    expect(await ask('a1 a2 a3 a4 a5')).toBe('a1 a2 a3 a4');
    expect(await ask('b1 b2 b3')).toBe('a1 a2 a3 a4 b1 b2');
    expect(await end('a1')).toBe('a2 a3 a4 b1 b2');
    expect(await end('b1')).toBe('a2 a3 a4 b2 b3');
    await end('b2');
    expect(await end('b3')).toBe('a2 a3 a4 a5');
  });

  test('never run more than twice their number, and the next goes to a workspace that has none', async () => {
    const { ask, end } = openSlots(2);
    expect(await ask('a1 a2 a3 b1 b2 c1 d1')).toBe('a1 a2 b1 c1');
    expect(await end('a1')).toBe('a2 b1 c1 d1');
  });

  test('go by priority and then age, and a full lane turns away the job whose turn is last', async () => {
    const { ask, end, refused } = openSlots(1, 2);
    await ask('a1');
    await ask('aLow', { priority: 4, since: 1 });
    await ask('aNew', { priority: 3, since: 3 });
    await ask('aOld', { priority: 3, since: 2 });
    expect([...refused]).toEqual([['aLow', expect.any(LaneFull)]]);
    expect(await end('a1')).toBe('aOld');
  });

  test('are not given to a job that stopped waiting, nor taken from one that has started', async () => {
    const { ask, end, refused } = openSlots(1);
    const stop = new AbortController();
    await ask('a1 a2', {}, stop.signal);
    stop.abort('stopped');
    expect(await ask('a3')).toBe('a1');
    expect([...refused]).toEqual([['a2', 'stopped']]);
    expect(await end('a1')).toBe('a3');
  });
});

describe('while one workspace’s renders hold every slot, with a backlog behind them', () => {
  const RENDERS = MEDIA_SLOTS + MAX_WAITING_IN_LANE + 3;
  const DELETED = `p${RENDERS - 1}`;
  let [studio, api, kit, busy, other, viewer, endless, small, replies] = [];

  const readers = async () =>
    (await execa({ lines: true })`ps -axww -o command=`).stdout.filter((line) => line.includes(endless.path)).length;
  const withStatus = async (wanted) =>
    (await busy.listRenders({ limit: 1000 })).filter(({ status }) => status === wanted);

  beforeAll(async () => {
    studio = await openStudio();
    [api, kit] = [await openApi(studio), openMediaKit(studio.settings.programs)];
    [busy, other] = [await studio.workspace(), await studio.workspace()];
    const clip = (colour) => kit.video(`${colour}.mp4`, { seconds: 1, size: '64x36', colour, sound: false });
    [endless] = await busy.importFiles({ paths: [await clip('red')] });
    [small] = await other.importFiles({ paths: [await clip('blue')] });
    await busy.putProject({ project: 'p0', media: [endless.id] });
    await other.putProject({ project: 'small', media: [small.id] });
    // ffmpeg waits for ever on a pipe that nothing writes to, which makes a long render that costs no work.
    await rm(endless.path);
    await execa`mkfifo ${endless.path}`;

    viewer = await api.member(busy, 'viewer', 'vera');
    replies = {};
    for (let number = 0; number < RENDERS; number++) {
      const name = `p${number}`;
      if (number > 0) await busy.copyProject({ project: 'p0', name });
      replies[name] = viewer(`POST /v1/projects/${name}/render`, {});
    }
    const patiently = { timeout: 60_000, interval: 250 };
    await vi.waitUntil(async () => (await busy.listRenders({ limit: 1000 })).length === RENDERS, patiently);
    await vi.waitUntil(async () => (await readers()) === MEDIA_SLOTS, patiently);
    await busy.deleteProject({ project: DELETED });
  });
  afterAll(async () => {
    await Promise.all([api.stop(), kit.close()]);
    await studio.close();
  });

  test('another workspace’s export is made, and so is a draft for a run in the same workspace', async () => {
    const [[exported], run] = await Promise.all([
      other.renderProject({ project: 'small' }),
      busy.finish([image('a fox')]),
    ]);
    expect([exported.name, run.status, await readers()]).toEqual(['small.mp4', 'completed', MEDIA_SLOTS]);
  });

  test('a thumbnail that is slow to draw holds up no other workspace’s', async () => {
    const slow = busy.getThumbnail({ asset: endless.id }).catch(() => {});
    await expect.poll(readers).toBe(MEDIA_SLOTS + 1);
    expect((await other.getThumbnail({ asset: small.id })).image).toMatch(/^data:image\/jpeg/);
    const { stdout } = await execa({ lines: true })`ps -axww -o pid=,command=`;
    const drawing = stdout.find((line) => line.includes(endless.path) && line.includes('mjpeg'));
    process.kill(Number.parseInt(drawing, 10), 'SIGKILL');
    await slow;
  });

  test('deleting a project ends its render', async () => {
    expect((await replies[DELETED]).body.detail).toBe('The render was cancelled.');
  });

  test('they are listed, and whoever asked or an editor cancels them', async () => {
    await expect.poll(async () => (await withStatus('rendering')).length, { interval: 500 }).toBe(MEDIA_SLOTS);
    const [[rendering], [waiting]] = [await withStatus('rendering'), await withStatus('waiting')];
    expect(rendering).toMatchObject({ by: 'vera', format: 'mp4', revision: 1 });
    expect([(await viewer('GET /v1/renders?limit=2')).body.length, await other.listRenders()]).toEqual([2, []]);

    const cancel = (send, { id }) => send(`POST /v1/renders/${id}/cancel`, {});
    expect((await cancel(await api.member(other, 'admin'), rendering)).status).toBe(404);
    expect((await cancel(await api.member(busy, 'viewer', 'victor'), rendering)).status).toBe(403);
    const cancels = await Promise.all([cancel(viewer, rendering), cancel(await api.member(busy, 'editor'), waiting)]);

    expect(cancels.map(({ body }) => body.status)).toEqual(['cancelled', 'cancelled']);
    for (const { name } of [rendering, waiting])
      expect((await replies[name]).body.detail).toBe('The render was cancelled.');
    expect(await busy.listRenders({ limit: 1000 })).toHaveLength(RENDERS - 3);
  });

  test('erasing the workspace ends them all, and no ffmpeg is left', async () => {
    await other.eraseWorkspace({ workspace: busy.workspace });
    const details = (await Promise.all(Object.values(replies))).map(({ body }) => body.detail);
    expect(new Set(details)).toEqual(new Set(['The render was cancelled.']));
    await expect.poll(readers).toBe(0);
  });
});
