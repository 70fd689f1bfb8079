import { appendFile, readFile, rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { runFfprobe, safeInput } from '../adapters/ffmpeg/ffmpeg.ts';
import { probe } from '../adapters/ffmpeg/probe.ts';
import { normalise } from '../adapters/import/normalise.ts';
import { toSeconds } from '../domain/time.ts';
import { findPrograms } from '../stack/index.ts';
import { openMediaKit } from '../test/support/media.ts';
import { medianOf, type Timing, timed } from './support/pieces.ts';

// Describing an ordinary MP4, against one bare ffprobe and, with --against FOLDER, another checkout's import.
// Then recordings of one-minute pieces joined with `cat`, whose repair must take time in proportion to their length.
const text = (value: string) => ({ type: 'string', default: value }) as const;
const { values } = parseArgs({
  options: { rounds: text('20'), minutes: text('15,60'), size: text('1280x720'), against: text('') },
});
const programs = await findPrograms();
const kit = openMediaKit(programs);

const ordinary = await kit.video('ordinary.mp4', { seconds: 5, size: values.size });
const earlier = values.against && (await import(resolve(values.against, 'adapters/ffmpeg/probe.ts')));
const readers: Record<string, () => Promise<unknown>> = {
  'one ffprobe': () => runFfprobe(programs, ['-show_format', '-show_streams', ...safeInput(ordinary)]),
  import: () => probe(programs, ordinary, 'ordinary.mp4'),
  ...(earlier && { [values.against]: () => earlier.probe(programs, ordinary, 'ordinary.mp4') }),
};
const timings = new Map(Object.keys(readers).map((name) => [name, [] as Timing[]]));
for (let round = 0; round < Number(values.rounds); round++)
  for (const [name, read] of Object.entries(readers)) timings.get(name)?.push(await timed(read));
console.table(
  [...timings].map(([reader, all]) => ({
    'an ordinary MP4': reader,
    ms: Math.round(1000 * medianOf(all, 'seconds')),
    'CPU ms': Math.round((1000 * all.reduce((sum, { cpu }) => sum + cpu, 0)) / all.length),
  })),
);

const piece = await readFile(
  await kit.video('piece.ts', { seconds: 60, size: values.size, args: ['-g', '60', '-crf', '32', '-c:a', 'aac'] }),
);
const rows = [];
for (const minutes of values.minutes.split(',').map(Number)) {
  const path = kit.pathOf(`joined-${minutes}.ts`);
  for (let minute = 0; minute < minutes; minute++) await appendFile(path, piece);
  let [heap, percents] = [0, new Set<number>()];
  const sampling = setInterval(() => {
    heap = Math.max(heap, process.memoryUsage().heapUsed);
  }, 50);
  const importing = kit.asset(path);
  const described = await timed(() => importing);
  const asset = await importing;
  const onProgress = (fraction: number) => percents.add(Math.floor(100 * fraction));
  const repaired = await timed(() => normalise(kit.services, asset, { onProgress }));
  clearInterval(sampling);
  await rm(path);
  if (Math.abs(toSeconds(asset.duration) / minutes - 60) > 0.1) process.exitCode = 1;
  rows.push({
    minutes,
    MB: Math.round((minutes * piece.length) / 1e6),
    'import, s': described.seconds.toFixed(1),
    'repair, s': repaired.seconds.toFixed(1),
    'CPU s a minute': ((described.cpu + repaired.cpu) / minutes).toFixed(2),
    'peak heap, MB': Math.round(heap / 1e6),
    'percentages reported': percents.size,
  });
}
console.table(rows);
kit.close();
