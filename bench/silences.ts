import { readFile, stat, writeFile } from 'node:fs/promises';
import { loadavg } from 'node:os';
import { delimiter, dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { sum } from 'd3-array';
import { execa } from 'execa';
import { capabilitiesOf, runFfmpeg } from '../adapters/ffmpeg/ffmpeg.ts';
import { TAG_BT709 } from '../domain/render/graph.ts';
import { findPrograms } from '../stack/index.ts';
import type { readState } from '../stack/state.ts';
import { openMediaKit } from '../test/support/media.ts';
import { seeded } from '../test/support/seeded.ts';
import { openHome } from '../test/support/stack.ts';
import { medianOf, type Timing, timed } from './support/pieces.ts';

const { values: options } = parseArgs({
  options: {
    minutes: { type: 'string', default: '10' },
    size: { type: 'string', default: '1280x720' },
    rounds: { type: 'string', default: '3' },
    seed: { type: 'string', default: '1' },
    // A video to loop as the picture, at its own size, in place of the generated one.
    footage: { type: 'string' },
    sides: { type: 'string', default: 'auto-editor,same-settings,defaults' },
    'auto-editor': { type: 'string', default: 'auto-editor' },
  },
});
const programs = await findPrograms();
const kit = openMediaKit(programs);
const random = seeded(options.seed);

const WORDS = `we the bread oven morning flour water salt people town every warm slowly rises because after before
  customers always remember morning yeast kitchen recipe simple patient years family market`.split(/\s+/);
const pick = <T>(list: T[]) => list[Math.floor(random() * list.length)];

/** Spoken sentences with pauses of 0.2 to 3 s over room noise, on a drifting, grainy picture with a moving inset. */
async function makeTalk(): Promise<string> {
  const seconds = 60 * Number(options.minutes);
  const lines = ['ffconcat version 1.0'];
  for (let index = 0; index < 40; index++) {
    const text = Array.from({ length: 6 + Math.floor(random() * 20) }, () => pick(WORDS)).join(' ');
    await execa(programs.flite, ['-voice', 'rms', '-t', text, '-o', kit.pathOf('said.wav')]);
    await kit.make(`${index}.wav`, ['-i', kit.pathOf('said.wav'), '-af', `apad=pad_dur=${0.2 + 2.8 * random() ** 2}`]);
  }
  for (let index = 0; index < seconds / 2; index++) lines.push(`file ${Math.floor(random() * 40)}.wav`);
  await writeFile(kit.pathOf('speech.txt'), lines.join('\n'));

  const [width, height] = options.size.split('x').map(Number);
  const picture = `mandelbrot=s=${2 * width}x${2 * height}:r=30,trim=end_frame=1,gblur=sigma=2,tpad=stop=-1:stop_mode=clone,
    crop=${width}:${height}:'ow/2*(1+0.4*sin(2*PI*t/20))':'oh/2*(1+0.2*cos(2*PI*t/10))'[room];
    testsrc2=s=${width / 4}x${height / 2}:r=30[inset];[room][inset]overlay='W/2+W/8*sin(2*PI*t/5)':H/3,noise=alls=3:allf=t,
    ${TAG_BT709}`;
  const encode = ['-pix_fmt', 'yuv420p', '-c:v', 'libx264', '-preset', 'veryfast', '-crf', '20', '-g', '60'];
  const filmed = options.footage
    ? [
        '-i',
        options.footage,
        '-an',
        '-vf',
        `setpts=N/30/TB,scale=out_range=tv:out_color_matrix=bt709,format=yuv420p,${TAG_BT709}`,
        '-r',
        '30',
      ]
    : undefined;
  const loop = await kit.make('loop.mp4', [...(filmed ?? ['-filter_complex', picture, '-t', '20']), ...encode]);
  return kit.make('talk.mp4', [
    ...['-stream_loop', '-1', '-i', loop, '-f', 'concat', '-i', kit.pathOf('speech.txt')],
    ...['-filter_complex', 'anoisesrc=c=pink:a=0.006:r=16000:seed=1[noise];[1][noise]amix=normalize=0[sound]'],
    ...['-map', '0:v', '-map', '[sound]', '-c:v', 'copy', '-ar', '48000', '-ac', '2', '-t', String(seconds)],
  ]);
}

/** Runs of source frames, as the first and how many. */
type Kept = [first: number, frames: number][];
type Side = (talk: string, out: string) => Promise<Timing & { kept(): Promise<Kept> }>;

const autoEditor: Side = async (talk, out) => {
  // Both sides encode with the same ffmpeg.
  const env = { PATH: dirname(programs.ffmpeg) + delimiter + process.env.PATH };
  const run = (...args: string[]) => execa(options['auto-editor'], [talk, '--no-open', ...args], { env });
  return {
    ...(await timed(() => run('--progress', 'none', '-o', out))),
    async kept() {
      await run('--export', 'json', '-o', `${out}.json`);
      const { timeline } = JSON.parse(await readFile(`${out}.json`, 'utf8'));
      return timeline.v[0].map(({ offset, dur }) => [offset, dur]);
    },
  };
};

/** The CPU seconds of the stack's processes and of their finished children. It is known on Linux only. */
async function serversCpu({ worker, temporal, postgres }: ReturnType<typeof readState>): Promise<number> {
  const stats = [worker, temporal, postgres].map((server) => readFile(`/proc/${server?.pid}/stat`, 'utf8'));
  const ticksIn = (line: string) => sum(line.split(') ')[1].split(' ').slice(11, 15), Number);
  return Promise.all(stats).then(
    (lines) => sum(lines, ticksIn) / 100,
    () => Number.NaN,
  );
}

/** A new home each time, so that nothing is cached. Its stack is up before the clock starts. */
const greenlight =
  (settings: Record<string, string>): Side =>
  async (talk, out) => {
    const home = await openHome(settings);
    async function command(...args: string[]) {
      const { failed, stderr } = await home.cli(args);
      if (failed) throw new Error(stderr);
    }
    try {
      await command('run', 'how long is the timeline?');
      const job = ['cut the silences', '--media', talk, '--project', 'talk', '--yes', '--confirm', '--out', out];
      const before = await serversCpu(home.state());
      const { seconds, cpu } = await timed(() => command('run', ...job));
      const served = (await serversCpu(home.state())) - before;
      await command('project', 'export', 'talk', '--out', `${out}.otio`);
      const [video] = JSON.parse(await readFile(`${out}.otio`, 'utf8')).tracks.children;
      const kept = video.children.map(({ source_range: range }) => [range.start_time.value, range.duration.value]);
      return { seconds, cpu: cpu + served, kept: async () => kept };
    } finally {
      await home.close();
    }
  };

/** Against the very frames of the source that this side chose to keep. */
async function ssimOf(out: string, talk: string, kept: Kept): Promise<number> {
  const anyOf = (runs: Kept): string =>
    runs.length === 1
      ? `between(n,${runs[0][0]},${runs[0][0] + runs[0][1] - 1})`
      : `(${anyOf(runs.slice(0, runs.length >> 1))}+${anyOf(runs.slice(runs.length >> 1))})`;
  const inStep = 'settb=1/30,setpts=N';
  const graph = `[0:v]${inStep}[cut];[1:v]select='${anyOf(kept)}',${inStep}[source];[cut][source]ssim`;
  const args = ['-i', out, '-i', talk, '-filter_complex', graph, '-an', '-f', 'null', '-'];
  const { log } = await runFfmpeg(programs, args, { logLevel: 'info' });
  return Number(/All:([\d.]+)/.exec(log)?.[1]);
}

const SIDES: Record<string, Side> = {
  'auto-editor': autoEditor,
  'same-settings': greenlight({ GREENLIGHT_X264_PRESET: 'medium', GREENLIGHT_X264_CRF: '23' }),
  defaults: greenlight({}),
};

try {
  const talk = await makeTalk();
  const results = options.sides.split(',').map((name, index) => {
    return { name, cut: SIDES[name], out: kit.pathOf(`cut-${index}.mp4`), rounds: [] as Awaited<ReturnType<Side>>[] };
  });
  for (let round = 1; round <= Number(options.rounds); round++) {
    for (const { name, cut, out, rounds } of results) {
      rounds.push(await cut(talk, out));
      console.error(`Round ${round}, ${name}: ${rounds.at(-1).seconds.toFixed(1)} s (load ${loadavg()[0].toFixed(1)})`);
    }
  }

  const table = {};
  const secondsOf = ({ rounds }) => medianOf(rounds, 'seconds');
  for (const result of results) {
    const kept = await result.rounds[0].kept();
    table[result.name] = {
      seconds: +secondsOf(result).toFixed(1),
      'times as fast': +(secondsOf(results[0]) / secondsOf(result)).toFixed(2),
      'CPU seconds': +medianOf(result.rounds, 'cpu').toFixed(1),
      pieces: kept.length,
      'seconds kept': +(sum(kept, ([, frames]) => frames) / 30).toFixed(1),
      SSIM: await ssimOf(result.out, talk, kept),
      MB: +((await stat(result.out)).size / 1e6).toFixed(1),
    };
  }
  const [version] = (await capabilitiesOf(programs)).build.split(' Copyright');
  console.log(
    `Cutting the silences of a ${options.minutes}-minute talk (${options.footage ?? options.size}), import to file, with ${version}:`,
  );
  console.table(table);
} finally {
  kit.close();
}
