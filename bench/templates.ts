import { readdirSync, readFileSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { loadavg } from 'node:os';
import { basename, delimiter, dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { runFfmpeg } from '../adapters/ffmpeg/ffmpeg.ts';
import { parseTemplate } from '../domain/templates/template.ts';
import { findPrograms } from '../stack/index.ts';
import { builtFile } from '../stack/paths.ts';
import { openMediaKit } from '../test/support/media.ts';
import { writeComposition } from './support/browser-page.ts';
import { medianOf, type Timing, timed } from './support/pieces.ts';

// Templates from command to file, beside HyperFrames on the same markup. docs/performance.md says how to install that.
const { values: options } = parseArgs({
  options: {
    file: { type: 'string', multiple: true },
    photo: { type: 'string' },
    seconds: { type: 'string', default: '8' },
    rounds: { type: 'string', default: '3' },
    sides: { type: 'string', default: 'greenlight,hyperframes,hyperframes-draft' },
    hyperframes: { type: 'string', default: 'hyperframes' },
    // The folder of a Node that HyperFrames runs on, and the browser that it drives.
    node: { type: 'string', default: dirname(process.execPath) },
    browser: { type: 'string', default: '/usr/bin/chromium-headless-shell' },
    keep: { type: 'boolean' },
  },
});
const programs = await findPrograms();
const kit = openMediaKit(programs);
const CANVAS = { width: 1080, height: 1920 };
const shipped = () => readdirSync('templates').flatMap((name) => (name.endsWith('.html') ? `templates/${name}` : []));
const files = options.file ?? [...shipped(), 'bench/support/restless-ad.html'];

const generated = [
  '-f',
  'lavfi',
  '-i',
  'mandelbrot=s=1920x1280',
  '-vf',
  'gblur=sigma=1,noise=alls=4',
  '-frames:v',
  '1',
  '-q:v',
  '3',
];
const photo = options.photo ?? (await kit.make('photo.jpg', generated));
const asset = await kit.asset(photo);

/** It is kept off the network, where it would look for updates. */
function hyperframes(folder: string, out: string, ...quality: string[]) {
  const off = ['NO_TELEMETRY', 'NO_UPDATE_CHECK', 'NO_AUTO_INSTALL', 'SKIP_SKILLS'];
  const env = {
    ...Object.fromEntries(off.map((name) => [`HYPERFRAMES_${name}`, '1'])),
    HYPERFRAMES_BROWSER_PATH: options.browser,
    PRODUCER_HEADLESS_SHELL_PATH: options.browser,
    PATH: [options.node, dirname(programs.ffmpeg), process.env.PATH].join(delimiter),
  };
  const command = [options.hyperframes, 'render', folder, '-o', out, ...quality];
  return execa('unshare', ['-n', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...command], { env });
}

async function ssimOf(a: string, b: string): Promise<number> {
  const graph = '[0:v]setpts=N/30/TB[a];[1:v]setpts=N/30/TB[b];[a][b]ssim';
  const { log } = await runFfmpeg(programs, ['-i', a, '-i', b, '-lavfi', graph, '-f', 'null', '-'], {
    logLevel: 'info',
  });
  return Number(Number(/All:([\d.]+)/.exec(log)?.[1]).toFixed(3));
}

console.log(`Load ${loadavg()[0]?.toFixed(1)}; ${options.seconds} s at 1080x1920 and 30 frames a second`);
const table: Record<string, object> = {};
for (const file of files) {
  const [name, html] = [basename(file, '.html'), readFileSync(file, 'utf8')];
  const { slots } = parseTemplate(html);
  const texts = slots.filter(({ type, sample, required }) => type === 'text' && (sample || required));
  const values = Object.fromEntries(texts.map((slot) => [slot.name, slot.sample ?? '$12']));
  const photos = slots.filter((slot) => slot.type === 'media' && slot.name !== 'logo').map((slot) => slot.name);
  const media = Object.fromEntries(photos.map((slot) => [slot, asset]));
  const graphic = { ...CANVAS, html, values, media, seconds: Number(options.seconds), transparent: false };
  await writeComposition(kit.pathOf(name), graphic, photo);

  const sets = [...Object.entries(values), ...photos.map((slot) => [slot, photo])].flatMap((each) => [
    '--set',
    each.join('='),
  ]);
  const sides: Record<string, (out: string) => Promise<unknown>> = {
    greenlight: (out) =>
      execa(
        process.execPath,
        [
          builtFile('cli.js'),
          'template',
          'render',
          file,
          ...sets,
          '--size',
          '1080x1920',
          '--seconds',
          options.seconds,
          '--out',
          out,
        ],
        {
          // A new home each time, so that nothing comes from a cache.
          env: { GREENLIGHT_HOME: kit.pathOf(`home-${performance.now()}`) },
        },
      ),
    hyperframes: (out) => hyperframes(kit.pathOf(name), out, '--crf', '20'),
    'hyperframes-draft': (out) => hyperframes(kit.pathOf(name), out, '--quality', 'draft'),
  };
  const outOf = (side: string) => kit.pathOf(`${name}-${side}.mp4`);
  const timings = new Map<string, Timing[]>(options.sides.split(',').map((side) => [side, []]));
  for (let round = 0; round < Number(options.rounds); round++)
    for (const [side, taken] of timings) taken.push(await timed(async () => sides[side]?.(outOf(side))));

  const secondsOf = (side: string) => Number(medianOf(timings.get(side) ?? [], 'seconds').toFixed(2));
  const ratioTo = (side: string) => Number((secondsOf(side) / secondsOf('greenlight')).toFixed(1));
  const compared = timings.has('hyperframes') && timings.has('greenlight');
  table[name] = {
    ...Object.fromEntries([...timings.keys()].map((side) => [side, secondsOf(side)])),
    ...(compared && {
      'times as fast': ratioTo('hyperframes'),
      'as its draft': ratioTo('hyperframes-draft'),
      SSIM: await ssimOf(outOf('greenlight'), outOf('hyperframes')),
      'share of its size': Number(
        ((await stat(outOf('greenlight'))).size / (await stat(outOf('hyperframes'))).size).toFixed(2),
      ),
    }),
  };
}
console.table(table);
if (options.keep) console.log(`The videos are in ${kit.folder}`);
else kit.close();
