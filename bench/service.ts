// The HTTP API at scale, through a real server process: listing with 1,000 and 100,000 runs, a 2 GB upload, and
// refusals. Linux only, since it reads the server's memory from /proc.
import { createReadStream } from 'node:fs';
import { appendFile, readFile, stat, truncate } from 'node:fs/promises';
import { median } from 'd3-array';
import pg from 'pg';
import { findPrograms } from '../stack/index.ts';
import { openMediaKit } from '../test/support/media.ts';
import { forgetUserSettings, openHome, stopSupervising } from '../test/support/stack.ts';

const ROUNDS = 21;
const PAGE = 50;
const UPLOAD_BYTES = 2 * 2 ** 30;

/** Each matches the same number of runs at both sizes: a full page, or the 20 oldest. */
const FILTERS = [
  '',
  'status=completed',
  'status=failed',
  'status=paused',
  'waiting=person',
  'project=rare',
  'member=rare',
  'schedule=rare',
  'metadata={"order":"7"}',
  'metadata={"shop":"north"}',
  'since=2020-01-01&until=2020-01-01T00:00:21Z',
  'minCredits=500',
  'maxCredits=5',
  'before=seed_500',
  'status=failed&member=rare&minCredits=500',
];

/** Copies of a real run's row. The oldest are the rare ones, which is the worst case for a scan from the newest. */
const SEED = `
  with real as (select * from runs where id = $1), rare as (
    insert into projects (id, workspace_id, name) select 'rare', workspace_id, 'rare' from real
  )
  insert into runs (id, chain, root_id, workspace_id, project_id, request, plans, inputs, metadata, status, schedule_id,
    ceiling, spent, created_at, ended_at)
  select 'seed_' || n, 'seed_' || n, 'seed_' || n, workspace_id, case when old then 'rare' else project_id end, request, plans,
    inputs || jsonb_build_object('by', case when old then 'rare' else 'member' || n % 10 end),
    jsonb_build_object('order', n, 'shop', 'north'),
    case when old then 'failed' when waits then 'awaiting_approval' else 'completed' end, case when old then 'rare' end,
    1000, case when old then 900 else n % 50 end, timestamptz '2020-01-01Z' + n * interval '1 s', case when not waits then now() end
  from real, generate_series(1, $2::int) n, lateral (select n <= 20 as old, n between 21 and 40 as waits) kind`;

async function openSide(runs) {
  const home = await openHome();
  const { http } = await home.json(['up']);
  const { key } = await home.json(['key', 'create', '--role', 'editor']);
  const { id } = await home.json(['run', 'generate an image of a fox', '--yes']);
  // With no worker, nothing ends the copies, which have no workflows.
  await stopSupervising(home.folder);
  process.kill(home.state().worker.pid, 'SIGKILL');
  const db = new pg.Client(home.state().postgres.url);
  await db.connect();
  await db.query(SEED, [id, runs]);
  await db.query('vacuum analyze').finally(() => db.end());

  async function timed(path, init = {}) {
    const started = performance.now();
    const response = await fetch(http.url + path, { ...init, headers: { authorization: `Bearer ${key}` } });
    const body = await response.json();
    return { ms: performance.now() - started, status: response.status, body };
  }
  return { home, timed };
}

async function listing(sides) {
  const rows = {};
  for (const filter of FILTERS) {
    const [times, found] = [sides.map(() => []), []];
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, { timed }] of sides.entries()) {
        const { ms, status, body } = await timed(`/v1/runs?limit=${PAGE}&${filter}`);
        if (status !== 200) throw new Error(body.detail);
        times[index].push(ms);
        found[index] = body.length;
      }
    }
    if (found[0] !== found[1]) throw new Error(`${filter} finds ${found.join(' and ')} runs.`);
    const [few, many] = times.map((each) => median(each));
    rows[filter || 'none'] = {
      found: found[0],
      '1,000 (ms)': +few.toFixed(1),
      '100,000 (ms)': +many.toFixed(1),
      ratio: +(many / few).toFixed(2),
    };
    if (many > 2 * few) process.exitCode = 1;
  }
  console.table(rows);
}

async function uploading({ home, timed }) {
  const kit = await openMediaKit(await findPrograms());
  const peak = async () =>
    Math.round((await readFile(`/proc/${home.state().api.pid}/status`, 'utf8')).match(/VmHWM:\s+(\d+)/)[1] / 1024);
  try {
    for (const bytes of [UPLOAD_BYTES / 10, UPLOAD_BYTES].map(Math.round)) {
      // A real clip, padded by an MP4 `free` box.
      const path = await kit.video(`padded-${bytes}.mp4`, { seconds: 1 });
      const box = Buffer.from('....free');
      box.writeUInt32BE(bytes - (await stat(path)).size);
      await appendFile(path, box).then(() => truncate(path, bytes));
      const before = await peak();
      const { ms, status } = await timed('/v1/assets?name=big.mp4', {
        method: 'POST',
        body: createReadStream(path),
        duplex: 'half',
        redirect: 'error',
      });
      console.log(
        `Upload of ${Math.round(bytes / 2 ** 20)} MiB: ${status} in ${(ms / 1000).toFixed(1)} s; peak memory ${before} -> ${await peak()} MiB`,
      );
    }
  } finally {
    await kit.close();
  }
}

async function refusing({ timed }) {
  const post = (body) => timed('/v1/runs', { method: 'POST', body });
  const say = (what, { status, ms }) => console.log(`${what}: ${status} in ${Math.round(ms)} ms`);
  say('A million levels of nesting', await post(`{"metadata":${'['.repeat(1e6)}`));
  say('A request of 10 million characters', await post(JSON.stringify({ request: 'x'.repeat(1e7) })));
  say('A body of 100 MB', await post(Buffer.alloc(1e8)));
  for (let calls = 3; calls < 30; calls++) await post('{}');
  say('The 31st plan in a minute', await post('{}'));
}

forgetUserSettings();
const sides = [];
try {
  for (const runs of [1000, 100_000]) sides.push(await openSide(runs));
  await listing(sides);
  await uploading(sides[0]);
  await refusing(sides[0]);
} finally {
  await Promise.all(sides.map(({ home }) => home.close()));
}
