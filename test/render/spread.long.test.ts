import { readdirSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, inject, test, vi } from 'vitest';
import { withMemory } from '../../activities/render/memory.ts';
import { findFaces } from '../../adapters/ffmpeg/faces.ts';
import { capacityOf } from '../../config/capacity.ts';
import { inGroups, MAX_PARTS } from '../../domain/parts.ts';
import { renderIdPrefix } from '../../domain/projects/renders.ts';
import { toSeconds } from '../../domain/time.ts';
import { builtFile } from '../../stack/paths.ts';
import { Outage } from '../../store/db.ts';
import { openBucketStorage } from '../../store/media/bucket.ts';
import { openSharedCache, sweepSharedCache, trimSharedCache } from '../../store/media/shared-cache.ts';
import { openFolderStorage } from '../../store/media/storage.ts';
import { findAnalyses } from '../../store/projects/assets.ts';
import { saveRenderPlan } from '../../store/projects/render-plans.ts';
import { startWorker } from '../../worker/worker.ts';
import { tinyFilm } from '../films/films.ts';
import { startS3Double } from '../support/s3-double.ts';
import { openStudio } from '../support/studio.ts';
import { clip } from '../support/timelines.ts';
import { watchedFfmpeg } from '../support/watched-ffmpeg.ts';
import { counting, openCuttingRoom } from './cutting-room.ts';

const room = openCuttingRoom();
const s3 = await startS3Double();
afterAll(s3.close);
const patiently = { timeout: 60_000, interval: 100 };

test('parts hold every segment once and in order, are few, and end with single segments', () => {
  const holds = (length, slots) => {
    const groups = inGroups(counting(0, length), slots);
    expect(groups.flat()).toEqual(counting(0, length));
    expect(groups.length).toBeLessThanOrEqual(MAX_PARTS);
    if (length <= MAX_PARTS) expect(groups.slice(-slots).every((group) => group.length === 1)).toBe(true);
  };
  fc.assert(fc.property(fc.integer({ min: 1, max: 3000 }), fc.integer({ min: 1, max: 300 }), holds), { seed: 1 });
});

test('many long videos together make few enough parts for one history', () => {
  const videos = Array.from({ length: 400 }, () => counting(0, 120));
  expect(videos.flatMap((segments) => inGroups(segments, 16, 400 * 120)).length).toBeLessThanOrEqual(2 * MAX_PARTS);
});

test('a worker has a slot for each core, and fewer if its memory would not hold them', () => {
  const slots = (megabytes, cores) => capacityOf({ GREENLIGHT_WORKER_MEMORY_MB: megabytes }, cores).slots;
  expect([slots(64_000, 16), slots(4000, 16), slots(2000, 1), slots(1000, 16)]).toEqual([16, 7, 3, 1]);
});

test('a worker runs a part on each core, and fewer if it has fewer slots', () => {
  const parts = (megabytes, cores) => capacityOf({ GREENLIGHT_WORKER_MEMORY_MB: megabytes }, cores).partsAtOnce;
  expect([parts(64_000, 16), parts(4000, 16), parts(2000, 1)]).toEqual([16, 7, 1]);
});

test('encodes wait their turn for memory, one that is too large runs alone, and a cancel ends a wait', async () => {
  const [ends, stop] = [new Map(), new AbortController()];
  const ask = (name, megabytes, signal = undefined) =>
    withMemory({ env: { GREENLIGHT_WORKER_MEMORY_MB: 1600 }, signal }, megabytes, () => {
      return new Promise((end) => ends.set(name, end));
    }).catch((reason) => reason);
  const runningAfter = async (...names) => {
    for (const name of names) ends.get(name)(ends.delete(name));
    await new Promise(setImmediate);
    return [...ends.keys()].join(' ');
  };
  const [, , cancelled] = [ask('a', 500), ask('b', 500), ask('c', 1, stop.signal), ask('huge', 5000), ask('d', 1)];
  stop.abort('stopped');
  expect([await cancelled, await runningAfter()]).toEqual(['stopped', 'a b']);
  expect([await runningAfter('a'), await runningAfter('b'), await runningAfter('huge')]).toEqual(['b', 'huge', 'd']);
  await runningAfter('d');
});

describe('a large source in a bucket', async () => {
  const path = await room.numbered('large.mov', { seconds: 130, args: ['-c:v', 'rawvideo', '-pix_fmt', 'rgb24'] });
  const [asset, body] = [await room.keep(path), await readFile(path)];
  s3.objects.set(`media/${asset.file}`, { body, modified: new Date() });
  const machine = (name) => {
    const folder = room.pathOf(name);
    return { ...room.services, storage: openBucketStorage(s3.bucket, openFolderStorage(folder), folder) };
  };
  const tracks = [[clip(asset, 0, 2, { from: 60 })]];

  test('is fetched only where it is used', async () => {
    expect(await room.numbersIn(await room.render(tracks, { services: machine('frugal') }))).toEqual(
      counting(1800, 60),
    );
    expect(s3.downloaded.get(`media/${asset.file}`)).toBeLessThan(body.length / 4);
  });

  test('that cannot be read midway is an outage, and leaves no frozen segment in the cache', async () => {
    const services = machine('unlucky');
    const middle = (start) => start > body.length * 0.465 && start < body.length * 0.9;
    const readRange = (file, start, length) =>
      middle(start) ? Promise.reject(new Outage('Down')) : services.storage.readRange(file, start, length);
    const failing = { ...services, storage: { ...services.storage, readRange } };
    await expect(room.render(tracks, { services: failing })).rejects.toThrow(Outage);
    expect(await room.numbersIn(await room.render(tracks, { services }))).toEqual(counting(1800, 60));
  });
});

describe('workers that share only Temporal, Postgres and a bucket', async () => {
  const [SECONDS, SEGMENTS] = [130, 13];
  const first = watchedFfmpeg(inject('settings').programs, room.pathOf('ffmpeg-first'));
  // Three slots each, on a machine of any size.
  const studio = await openStudio(
    { GREENLIGHT_WORKER_MEMORY_MB: '2000' },
    {},
    { bucket: s3.bucket, programs: first.programs },
  );
  afterAll(studio.close);
  const source = await room.numbered('long.mp4', { seconds: SECONDS, fps: 10 });

  async function mediaWorker(name, build = '') {
    const [ffmpeg, storageFolder] = [
      watchedFfmpeg(inject('settings').programs, room.pathOf(`ffmpeg-${name}`), build),
      room.pathOf(name),
    ];
    const settings = { ...studio.settings, programs: ffmpeg.programs, storageFolder };
    const { stop } = await startWorker(settings, builtFile('workflows.js'), { mediaOnly: true });
    return { ...ffmpeg, storageFolder, [Symbol.asyncDispose]: stop };
  }

  /** A workspace with a long project, of which no machine has encoded anything. */
  async function withProject() {
    await rm(join(studio.settings.storageFolder, 'cache', 'render'), { recursive: true, force: true });
    await rm(`${first.programs.ffmpeg}.log`, { force: true });
    const greenlight = await studio.workspace();
    await greenlight.putProject({ project: 'long', media: await greenlight.imported(source) });
    return greenlight;
  }

  const exported = async (greenlight) =>
    (await greenlight.exportProject({ project: 'long', out: room.pathOf('long-out.mp4') }))[0].path;
  const sharedFiles = () => [...s3.objects.keys()].filter((key) => key.includes('cache/shared/'));
  const entriesOf = ({ workspace }) =>
    studio.db.rows`select id, name from cache_entries where workspace_id = ${workspace} and stored`;

  async function summariesOf(prefix) {
    const query = `WorkflowId STARTS_WITH '${prefix}' AND ExecutionStatus = 'Completed'`;
    const newest = async () => (await studio.temporal.workflow.list({ query })[Symbol.asyncIterator]().next()).value;
    const { workflowId } = await vi.waitUntil(newest, patiently);
    const { events } = await studio.temporal.workflow.getHandle(workflowId).fetchHistory();
    const scheduled = events.filter((event) => event.activityTaskScheduledEventAttributes);
    return scheduled.map(({ userMetadata }) => JSON.parse(Buffer.from(userMetadata.summary.data).toString()));
  }

  test('render a long piece together, each segment once, and an erasure reaches every cache', async () => {
    await using second = await mediaWorker('second');
    const greenlight = await withProject();
    expect(await room.numbersIn(await exported(greenlight))).toEqual(counting(0, SECONDS * 10));
    expect(new Set([...first.encoded(), ...second.encoded()]).size).toBe(SEGMENTS);
    expect(first.encoded().length + second.encoded().length).toBe(SEGMENTS);
    expect(Math.min(first.encoded().length, second.encoded().length)).toBeGreaterThan(0);
    const summaries = await summariesOf(renderIdPrefix(greenlight.workspace));
    expect([...summaries.slice(0, 3), summaries.at(-1)]).toEqual([
      'Render a .mp4 file',
      'Mix the sound',
      'Encode 0:00 to 0:10',
      'Join the parts of a .mp4 file',
    ]);

    const cached = () =>
      [studio.settings, second].flatMap((each) => readdirSync(join(each.storageFolder, 'cache', 'render')));
    expect(sharedFiles()).toHaveLength(SEGMENTS + 1);
    await greenlight.deleteProject({ project: 'long' });
    await expect.poll(() => [...sharedFiles(), ...cached()], patiently).toEqual([]);
  });

  test('take no more parts than they have cores, so a slow one holds up little', async () => {
    const greenlight = await withProject();
    await writeFile(first.hold, '');
    await using _quick = await mediaWorker('quick');
    const rendering = exported(greenlight);
    const { partsAtOnce } = capacityOf(studio.settings.env);
    // No part of this piece has more than two segments.
    const mostlyDone = async () => (await entriesOf(greenlight)).length > SEGMENTS - 2 * partsAtOnce;
    await vi.waitUntil(mostlyDone, patiently);
    expect(first.encoded().length).toBeLessThanOrEqual(partsAtOnce);
    await rm(first.hold);
    expect(await room.numbersIn(await rendering)).toEqual(counting(0, SECONDS * 10));
  });

  test('start another workspace’s long render while one holds every core', async () => {
    const [early, late] = [await withProject(), await withProject()];
    const { partsAtOnce } = capacityOf(studio.settings.env);
    await writeFile(first.hold, '');
    const renders = [early.renderProject({ project: 'long' })];
    await vi.waitUntil(() => first.encoded().length === partsAtOnce, patiently);
    renders.push(late.renderProject({ project: 'long' }));
    await vi.waitUntil(() => first.encoded().length > partsAtOnce, patiently);
    await rm(first.hold);
    await Promise.all(renders);
    expect(await entriesOf(late)).toHaveLength(SEGMENTS + 1);
  });

  test('lose only the segments under way when one goes with its disk, and a cancel keeps the rest', async () => {
    const greenlight = await withProject();
    await writeFile(first.hold, '');
    const doomed = await mediaWorker('doomed');
    const rendering = greenlight.renderProject({ project: 'long' }).catch((error) => error.message);
    // The first worker's slots hold still, and the other does the rest.
    await vi.waitUntil(async () => (await entriesOf(greenlight)).length >= 8, patiently);
    await doomed[Symbol.asyncDispose]();
    await rm(doomed.storageFolder, { recursive: true });
    const [render] = await greenlight.listRenders();
    expect(render).toMatchObject({ status: 'rendering', progress: expect.toSatisfy((done) => done > 0 && done < 1) });
    expect((await greenlight.cancelRender({ render: render.id })).status).toBe('cancelled');
    expect(await rendering).toBe('The render was cancelled.');

    const [kept, before] = [(await entriesOf(greenlight)).map(({ name }) => name), first.encoded().length];
    await rm(first.hold);
    expect(await room.numbersIn(await exported(greenlight))).toEqual(counting(0, SECONDS * 10));
    expect(
      first
        .encoded()
        .slice(before)
        .filter((name) => kept.includes(name)),
    ).toEqual([]);
  });

  test('never mix two builds of ffmpeg in a run’s render, whose parts have a history of their own', async () => {
    await using other = await mediaWorker('other', 'Another build. ');
    const greenlight = await withProject();
    const run = await greenlight.finish('export as mp4', { project: 'long' });
    expect(run.status).toBe('completed');
    expect([first.encoded().length, other.encoded().length].sort()).toEqual([0, SEGMENTS]);
    // A part that finds no core free is scheduled twice, and the number of parts depends on the cores.
    const parts = [...new Set(await summariesOf(`${run.id}-step`))].sort();
    expect(parts.pop()).toBe('Mix the sound');
    const edges = parts.flatMap((part) => part.match(/^Encode (.+) to (.+)$/).slice(1));
    const ends = edges.filter((_, at) => at % 2);
    expect(edges).toEqual(['0:00', ...ends.slice(0, -1).flatMap((end) => [end, end]), '2:10']);
  });

  test('decode a long piece once for two shapes', async () => {
    const greenlight = await withProject();
    const steps = [{ tool: 'export.render', input: { shapes: ['16:9', '1:1'] } }];
    expect((await greenlight.finish(steps, { project: 'long' })).status).toBe('completed');
    expect(first.encoded()).toHaveLength(SEGMENTS);
    expect(await entriesOf(greenlight)).toHaveLength(2 * SEGMENTS + 1);
  });

  test('reuse the shots of a film that another has encoded ahead', async () => {
    await using second = await mediaWorker('projectionist');
    await rm(`${first.programs.ffmpeg}.log`, { force: true });
    const greenlight = await studio.workspace();
    const run = await greenlight.finish(tinyFilm({ about: 'a lighthouse', seconds: 10, shots: 2 }));
    const shots = (await entriesOf(greenlight)).filter(({ name }) => name.endsWith('.mp4')).map(({ name }) => name);
    expect([run.status, shots.length]).toEqual(['completed', 2]);

    // Whichever machine renders the film's project next has none of it.
    for (const { storageFolder } of [studio.settings, second])
      await rm(join(storageFolder, 'cache', 'render'), { recursive: true, force: true });
    await greenlight.renderProject({ project: run.projects[0], format: 'mov' });
    const encoded = [...first.encoded(), ...second.encoded()].filter((name) => name.endsWith('.mp4'));
    expect(encoded.filter((name) => shots.includes(name)).sort()).toEqual(shots.sort());
    expect(encoded.filter((name) => /^\w{64}\.mp4$/.test(name))).toHaveLength(2);
  });

  test('find the faces and shots of a long recording in chunks, as in one pass', async () => {
    const filter = "drawbox=c=white:t=fill:enable='between(t,50,119.9)+gte(t,200)'";
    const path = await room.video('shots.mp4', {
      seconds: 240,
      fps: 2,
      size: '32x18',
      colour: 'black',
      filter,
      sound: false,
    });
    const greenlight = await studio.workspace();
    const requests = [{ asset: (await greenlight.imported(path))[0], kind: 'faces' }];
    const [workflowId, args] = [`faces-${greenlight.workspace}`, [{ workspace: greenlight.workspace, requests }]];
    await studio.temporal.workflow.execute('analyseAssets', { taskQueue: studio.settings.taskQueue, workflowId, args });

    const [{ body }] = await findAnalyses(studio.db, requests);
    expect(body.samples).toEqual(await findFaces(room.services, await room.asset(path)));
    expect(body.samples.filter(({ cut }) => cut).map(({ at }) => Math.round(toSeconds(at)))).toEqual([50, 120, 200]);
    expect(await summariesOf(workflowId)).toContain('Find the faces in 2:00 to 4:00');
  });

  test('finish a render whose encoder has gone, with segments of the new one alone', async () => {
    const greenlight = await withProject();
    const rendering = exported(greenlight);
    await vi.waitUntil(async () => (await entriesOf(greenlight)).some(({ name }) => name.endsWith('.mp4')), patiently);
    await writeFile(first.hold, '');
    await studio.stopWorker();
    const before = first.encoded();
    await rm(first.hold);
    await studio.startWorker({ GREENLIGHT_X264_CRF: 30 });

    expect(await room.numbersIn(await rendering)).toEqual(counting(0, SECONDS * 10));
    expect(first.encoded().filter((name) => !before.includes(name))).toHaveLength(SEGMENTS);
  });

  test('keep the shared cache to its size, but for a render under way, and clear away files that have no row', async () => {
    const { db } = studio;
    const [owner, storage] = [{ workspace: (await studio.workspace()).workspace }, room.services.storage];
    const shared = openSharedCache({ db, storage }, owner);
    await db.run`delete from cache_entries`;
    const names = ['needed', 'old', 'new'];
    for (const name of names) {
      await writeFile(room.pathOf(name), '0123456789');
      await shared.add(name, room.pathOf(name));
    }
    await db.run`update cache_entries set used_at = used_at - interval '1 hour'`;
    await saveRenderPlan(db, 'plan', owner, ['needed'], {});
    await trimSharedCache(db, 15);
    expect([...(await shared.find(names)).keys()].sort()).toEqual(['needed', 'new']);
    expect((await openSharedCache({ db, storage }, { workspace: 'another' }).find(names)).size).toBe(0);

    await storage.putNamed('cache/shared/stray', room.pathOf('old'));
    await studio.stopWorker();
    await sweepSharedCache(db, storage);
    const doomed = (await db.rows`select name from leftovers where kind = 'cached'`).map(({ name }) => name);
    expect(doomed).toContain('stray');
    for (const { id } of await entriesOf(owner)) expect(doomed).not.toContain(id);
  });
});
