import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { max, min, sum } from 'd3-array';
import { execa } from 'execa';
import { openTemporal } from '../adapters/temporal/client.ts';
import { connect } from '../client/sdk.ts';
import { renderIdPrefix } from '../domain/projects/renders.ts';
import { ensureStack } from '../stack/index.ts';
import { builtFile } from '../stack/paths.ts';
import { openDatabase } from '../store/db.ts';
import { createWorkspace } from '../store/workspaces/workspaces.ts';
import { openMediaKit } from '../test/support/media.ts';
import { startS3Double } from '../test/support/s3-double.ts';
import { openHome } from '../test/support/stack.ts';
import { watchedFfmpeg } from '../test/support/watched-ffmpeg.ts';
import { longRecording, pieceOptions, putCutProject } from './support/long-piece.ts';
import { machine, timed } from './support/studio.ts';

// A long render on workers that are each pinned to one core, and share only Temporal, Postgres and a bucket. `speed` times
// one worker and two. `kill` kills one of two at 80%, with its disk. Linux only.
const [LEAST_GAIN, MOST_REPEATED] = [1.8, 0.15];
const { values } = parseArgs({
  options: { ...pieceOptions(10, '1280x720'), cases: { type: 'string', default: 'speed,kill' } },
});

const s3 = await startS3Double();
const shared = {
  GREENLIGHT_WORKER: 'external',
  GREENLIGHT_STORAGE_URL: `s3://a:s@bucket/media?endpoint=${s3.bucket.endpoint}&region=${s3.bucket.region}`,
  GREENLIGHT_SECRET_KEY: crypto.randomUUID().repeat(2),
};
const home = await openHome(shared);
const settings = await ensureStack(home.env);
const [db, temporal, kit] = [
  openDatabase(settings.databaseUrl),
  openTemporal(settings),
  openMediaKit(settings.programs),
];
const workers = new Set();
let names = 0;

/** A machine with an empty disk. Only the first runs workflows. */
async function startWorker(core: number) {
  const folder = kit.pathOf(`worker-${names++}`);
  mkdirSync(folder);
  symlinkSync(settings.programs.ffprobe, join(folder, 'ffprobe'));
  const { programs, encoded } = watchedFfmpeg(settings.programs, join(folder, 'ffmpeg'));
  const env = {
    ...shared,
    GREENLIGHT_HOME: join(folder, 'disk'),
    GREENLIGHT_FFMPEG: programs.ffmpeg,
    GREENLIGHT_DATABASE_URL: settings.databaseUrl,
    TEMPORAL_ADDRESS: settings.temporal.address,
  };
  const command = [process.execPath, builtFile('cli.js'), 'worker', ...(core > 0 ? ['--media-only'] : [])];
  const child = execa('taskset', ['-c', String(core), ...command], { env, detached: true, reject: false, ipc: true });
  const failed = child.then(({ stderr }) => Promise.reject(new Error(stderr)));
  await Promise.race([once(child, 'message'), failed]);
  const worker = {
    encoded,
    async end(signal = 'SIGTERM') {
      if (!workers.delete(worker)) return;
      // Its ffmpegs are in its process group.
      process.kill(-child.pid, signal);
      await child;
      rmSync(env.GREENLIGHT_HOME, { recursive: true, force: true });
    },
  };
  workers.add(worker);
  return worker;
}

const endWorkers = () => Promise.all([...workers].map((worker) => worker.end()));

// Ctrl-C does not reach workers in process groups of their own, and a crash would leave them and the servers running.
process.once('SIGINT', () => process.exit(130));
process.once('exit', (status) => {
  endWorkers();
  if (status) spawnSync(process.execPath, [builtFile('cli.js'), 'down'], { env: home.env });
});

/** In a new workspace, so that nothing of it is in the shared cache. */
async function withPiece(source: string, count: number, work) {
  const workspace = `bench-${names++}`;
  await createWorkspace(db, workspace, 0);
  const greenlight = await connect({ settings, workspace });
  try {
    const started = [];
    for (let core = 0; core < count; core++) started.push(await startWorker(core));
    const [{ id }] = await greenlight.importFiles({ paths: [source] });
    await putCutProject(greenlight, 'long', id);
    const render = async (format = 'mp4') =>
      (await timed(() => greenlight.renderProject({ project: 'long', format }))) / 1000;
    return await work({ workspace, render, started });
  } finally {
    await Promise.all([greenlight.close(), endWorkers()]);
  }
}

/** From the start of a render's first part to the end of its last. */
async function secondsInParts(workspace: string): Promise<number> {
  const query = `WorkflowId STARTS_WITH '${renderIdPrefix(workspace)}'`;
  const { value } = await temporal.workflow.list({ query })[Symbol.asyncIterator]().next();
  const { events } = await temporal.workflow.getHandle(value.workflowId).fetchHistory();
  const times = events
    .filter((event) => event.activityTaskScheduledEventAttributes)
    .slice(1)
    .map(({ eventTime }) => Number(eventTime.seconds) + eventTime.nanos / 1e9);
  if (times.length === 0) throw new Error('The piece is too short to be spread.');
  return max(times) - min(times);
}

/** The frames of each segment, by name. */
async function segmentsOf(workspace: string): Promise<Map<string, number>> {
  const plan = await db.first`select entries, job from render_plans where workspace_id = ${workspace}`;
  return new Map(plan?.job.segments.map(({ from, to }, index) => [plan.entries[index], to - from]));
}

async function speed(source: string): Promise<void> {
  const one = await withPiece(source, 1, async ({ workspace, render }) => {
    const seconds = await render();
    const [parts, { size: segments }] = [await secondsInParts(workspace), await segmentsOf(workspace)];
    return { seconds, serial: seconds - parts, parts, segments, sound: await render('m4a') };
  });
  const two = await withPiece(source, 2, ({ render }) => render());
  const segment = (one.parts - one.sound) / one.segments;
  console.log(`One worker: ${one.seconds.toFixed(1)} s. Two: ${two.toFixed(1)} s.`);
  console.log(`Two are ${(one.seconds / two).toFixed(2)} times as fast, and should be ${LEAST_GAIN}.`);
  console.log(
    `On one: ${one.serial.toFixed(1)} s to plan, join, check and store; ${one.sound.toFixed(1)} s for the sound; ${one.segments} segments of ${segment.toFixed(2)} s.`,
  );
  for (const count of [2, 16, 100]) {
    // The last segment may end alone, and the worker that mixes may also be given two segments.
    const seconds = one.serial + Math.max(one.parts / count + segment, one.sound + 2 * segment, 3 * segment);
    console.log(
      `Reckoned for ${count} workers: ${seconds.toFixed(1)} s, ${(one.seconds / seconds).toFixed(1)} times as fast.`,
    );
  }
  if (one.seconds / two < LEAST_GAIN) process.exitCode = 1;
}

const kill = (source: string) =>
  withPiece(source, 2, async ({ workspace, render, started }) => {
    let hasEnded = false;
    const rendering = render().finally(() => (hasEnded = true));
    async function shareDone(): Promise<number> {
      const frames = await segmentsOf(workspace);
      const done = await db.rows`select name from cache_entries where workspace_id = ${workspace} and stored`;
      return sum(done, ({ name }) => frames.get(name)) / sum(frames.values()) || 0;
    }
    let killedAt = 0;
    while (killedAt < 0.8 && !hasEnded) killedAt = await sleep(50).then(shareDone);
    await started[1].end('SIGKILL');
    // A render that fails its checks rejects.
    const seconds = await rendering;

    const [frames, begun] = [await segmentsOf(workspace), started.map(({ encoded }) => encoded())];
    const repeated = sum(begun.flat(), (name) => frames.get(name)) / sum(frames.values()) - 1;
    console.log(
      `Killed at ${Math.round(100 * killedAt)}%, after it had begun ${begun[1].length} of ${frames.size} segments.`,
    );
    console.log(`${(100 * repeated).toFixed(1)}% was encoded again, and at most ${100 * MOST_REPEATED}% may be.`);
    console.log(`The file passed its checks, after ${seconds.toFixed(1)} s.`);
    if (repeated > MOST_REPEATED) process.exitCode = 1;
  });

try {
  const source = await longRecording(kit, values);
  for (const name of values.cases.split(',')) await { speed, kill }[name](source);
  console.log(machine());
} finally {
  await Promise.all([endWorkers(), db.close(), temporal.connection.close()]);
  await home.close();
  s3.close();
  kit.close();
}
