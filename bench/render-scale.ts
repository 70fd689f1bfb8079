import { rm } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { renderTimeline } from '../activities/media/render.ts';
import { runFfmpeg } from '../store/media/ffmpeg.ts';
import { openMediaKit } from '../test/support/media.ts';
import { seeded } from '../test/support/seeded.ts';
import { clip, timelineOf } from '../test/support/timelines.ts';
import { findPrograms } from '../worker/stack/index.ts';
import { timed } from './support/pieces.ts';

// Time and memory as a timeline grows. Each case is MINUTES:ITEMS cut in order from a one-hour source; add :shuffled.
const MOST_MEGABYTES = 2000;
const { values } = parseArgs({
  options: {
    size: { type: 'string', default: '320x180' },
    cases: { type: 'string', default: '6:1,60:1,5:200,50:2000,5:200:shuffled,50:2000:shuffled' },
  },
});
const [width, height] = values.size.split('x').map(Number);
const programs = await findPrograms();
const kit = openMediaKit(programs);

const args = ['-preset', 'veryfast', '-g', '60', '-ac', '2', '-colorspace', 'bt709'];
const sample = await kit.video('sample.mp4', {
  seconds: 4,
  size: values.size,
  filter: 'setparams=colorspace=bt709',
  args,
});
await runFfmpeg(programs, ['-stream_loop', '-1', '-i', sample, '-t', '3601', '-c', 'copy', kit.pathOf('hour.mp4')]);
const source = await kit.asset(kit.pathOf('hour.mp4'));

/** The resident memory of this process and its children. */
async function megabytesInUse(): Promise<number> {
  const { stdout } = await execa('ps', ['-A', '-o', 'pid=,ppid=,rss=']);
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  return rows.reduce((sum, [pid, parent, rss = 0]) => sum + ([pid, parent].includes(process.pid) ? rss / 1000 : 0), 0);
}

for (const [minutes, items, order] of values.cases.split(',').map((each) => each.split(':'))) {
  const seconds = (Number(minutes) * 60) / Number(items);
  const random = seeded(1);
  const cuts = Array.from({ length: Number(items) }, (_, index) => {
    const from = order ? Math.floor(random() * (3600 - seconds)) : index * (seconds + 0.3);
    return clip(source, index * seconds, seconds, { from });
  });
  const job = { timeline: timelineOf([cuts], { width, height }), assets: new Map([[source.id, source]]) };
  await rm(kit.services.storage.cacheFolder, { recursive: true, force: true });

  let peak = 0;
  const watch = setInterval(() => megabytesInUse().then((now) => (peak = Math.max(peak, now))), 500);
  const took = await timed(() =>
    renderTimeline(kit.services, { ...job, format: 'mp4', output: kit.pathOf('out.mp4') }),
  );
  clearInterval(watch);
  if (peak > MOST_MEGABYTES) process.exitCode = 1;
  console.log({
    minutes,
    items: `${items} ${order ?? 'in order'}`,
    seconds: took.seconds.toFixed(1),
    'seconds a minute': (took.seconds / Number(minutes)).toFixed(2),
    'CPU a minute': (took.cpu / Number(minutes)).toFixed(2),
    [`peak MB, at most ${MOST_MEGABYTES}`]: Math.round(peak),
  });
}

kit.close();
