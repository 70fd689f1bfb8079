import { readFileSync, statSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { cumsum, median, sum } from 'd3-array';
import { renderTimeline } from '../../activities/render/render.ts';
import { capabilitiesOf, runFfmpeg } from '../../adapters/ffmpeg/ffmpeg.ts';
import { even } from '../../domain/numbers.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { assScript } from '../../domain/render/ass.ts';
import { CONTAINERS, encoderFor } from '../../domain/render/formats.ts';
import { TAG_BT709 } from '../../domain/render/graph.ts';
import { toTicks } from '../../domain/time.ts';
import type { Timeline } from '../../domain/timeline/timeline.ts';
import { parseEnv } from '../../stack/env.ts';
import { findPrograms } from '../../stack/index.ts';
import { openMediaKit, tone } from '../../test/support/media.ts';
import { seeded } from '../../test/support/seeded.ts';
import { clip, timelineOf, words } from '../../test/support/timelines.ts';

/** A run of clips with a title and music, described so that both sides can render it. */
export interface Piece {
  clips: { asset: Asset; from: number; seconds: number }[];
  /** Seconds of dissolve between clips; 0 for hard cuts. */
  dissolve: number;
  title: string;
}

const SOURCE_SECONDS = 16;

/** A page of dense marks that is scrolled now and then, and a pointer that moves for a third of the time. */
function screenRecording(width: number, height: number): string {
  const marks = `geq='if(lt(mod(Y,8),5)*lt(X,W*(0.3+0.5*abs(sin(floor(Y/8)))))*gt(random(1),0.6),220,30)'`;
  const page = `color=s=${width / 2}x${height}:r=30,trim=end_frame=1,format=gray,${marks},scale=iw*2:ih*2,format=yuv420p`;
  const scrolled = `crop=${width}:${height}:0:'2*floor(50*(floor(t/5)+2*clip(mod(t,5)-4.5,0,0.5)))'`;
  const moved = 'min(mod(t,4),1.3)+1.3*floor(t/4)';
  return `${page},tpad=stop=-1:stop_mode=clone,${scrolled}[page];color=white:s=12x18:r=30[pointer];
    [page][pointer]overlay='W/2+W/4*sin(${moved})':'H/2+H/6*cos(${moved})',${TAG_BT709}`;
}

/** Processor time of this process and its finished children, which other work on the machine barely moves. Linux only. */
function cpuSeconds(): number {
  if (process.platform !== 'linux') return Number.NaN;
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1]?.split(' ') ?? [];
  return sum(fields.slice(11, 15), Number) / 100;
}

export interface Timing {
  seconds: number;
  cpu: number;
}

export async function timed(work: () => Promise<unknown>): Promise<Timing> {
  const [start, cpu] = [performance.now(), cpuSeconds()];
  await work();
  return { seconds: (performance.now() - start) / 1000, cpu: cpuSeconds() - cpu };
}

export const medianOf = (timings: Timing[], part: keyof Timing): number =>
  median(timings, (timing) => timing[part]) ?? Number.NaN;

/** Makes footage from a seed, and renders pieces of it with Greenlight and with one ffmpeg graph. */
export async function openPieces() {
  const text = (value: string) => ({ type: 'string', default: value }) as const;
  const { values } = parseArgs({
    options: {
      seed: text('1'),
      rounds: text('3'),
      size: text('1280x720'),
      // Recordings of your own, in place of the generated ones. They are looped or cut to length, and fitted to the size.
      footage: text(''),
      screen: text(''),
      // Only the pieces whose names hold this.
      only: text(''),
    },
  });
  const [width = 0, height = 0] = values.size.split('x').map(Number);
  const random = seeded(Number(values.seed));
  const between = (low: number, high: number) => Math.round((low + random() * (high - low)) * 10) / 10;
  const programs = await findPrograms();
  const kit = openMediaKit(programs);
  const { storage } = kit.services;
  const [version] = (await capabilitiesOf(programs)).build.split(' Copyright');
  console.log(
    `${version}, ${cpus().length} cores, load ${loadavg()[0]?.toFixed(1)}, ${values.size}, seed ${values.seed}`,
  );

  const footage: Asset[] = [];
  const tags = ['-colorspace', 'bt709', '-color_primaries', 'bt709', '-color_trc', 'bt709', '-color_range', 'tv'];
  const fitted = `fps=30,scale=${width}:${height}:force_original_aspect_ratio=increase:out_color_matrix=bt709:out_range=tv,crop=${width}:${height},setsar=1,format=yuv420p,${TAG_BT709}`;
  const length = ['-t', String(SOURCE_SECONDS)];
  for (const index of [0, 1, 2]) {
    const filter = `hue=h=${between(0, 360)},scroll=h=${between(1, 4) / 1000},setparams=colorspace=bt709`;
    const args = [...tags, '-preset', 'veryfast', '-g', '60', '-ac', '2'];
    const recipe = { seconds: SOURCE_SECONDS, size: values.size, filter, sound: tone(between(200, 900)), args };
    const name = `footage-${index}.mp4`;
    const own = [
      '-stream_loop',
      '-1',
      '-i',
      values.footage,
      '-f',
      'lavfi',
      '-i',
      recipe.sound,
      '-map',
      '0:V',
      '-map',
      '1',
    ];
    const made = values.footage
      ? kit.make(name, [...own, '-ss', String(5 * index), ...length, '-vf', fitted, ...args])
      : kit.video(name, recipe);
    footage.push(await kit.asset(await made));
  }
  const slides: Asset[] = [];
  for (const index of [0, 1, 2, 3, 4, 5]) {
    const picture =
      index % 2 ? `testsrc2=s=${values.size}` : `mandelbrot=s=${values.size}:start_scale=${between(1, 3)}`;
    const made = ['-f', 'lavfi', '-i', `${picture},hue=h=${between(0, 360)},setsar=1`, '-frames:v', '1'];
    slides.push(await kit.asset(await kit.make(`slide-${index}.png`, made)));
  }
  const recorded = values.screen
    ? ['-stream_loop', '-1', '-i', values.screen, '-an', '-vf', fitted]
    : ['-filter_complex', screenRecording(width, height)];
  const screen = [...recorded, ...length, ...tags];
  const screens = [await kit.asset(await kit.make('screen.mp4', [...screen, '-preset', 'veryfast', '-g', '60']))];
  const sources = { footage, slides, screens, phone: [] as Asset[] };
  const music = await kit.asset(
    await kit.audio('music.mp3', { seconds: 135, sound: 'anoisesrc=c=pink:a=0.2', args: ['-ac', '2'] }),
  );
  const assets = new Map([...footage, ...slides, ...screens, music].map((asset) => [asset.id, asset]));

  const startsOf = ({ clips }: Piece) => [0, ...cumsum(clips, ({ seconds }) => seconds)];
  const lengthOf = (piece: Piece) => startsOf(piece).at(-1) ?? 0;

  function timelineFor(piece: Piece): Timeline {
    const starts = startsOf(piece);
    const transition = { kind: 'dissolve', duration: toTicks(piece.dissolve) } as const;
    const main = piece.clips.map(({ asset, from, seconds }, index) =>
      clip(asset, starts[index] ?? 0, seconds, { from, ...(index > 0 && piece.dissolve > 0 && { transition }) }),
    );
    const tracks = [main, [words(piece.title, 0.5, 2)], [clip(music, 0, lengthOf(piece), { volume: 0.3 })]];
    return timelineOf(tracks, { width, height });
  }

  async function render(timeline: Timeline, nextShapes?: Timeline[]): Promise<void> {
    const output = kit.pathOf('greenlight.mp4');
    await renderTimeline(kit.services, { timeline, nextShapes, assets, format: 'mp4', output });
  }

  const usualEncoder = encoderFor('h264', { crf: parseEnv({}).GREENLIGHT_X264_CRF }, { width, height });

  /** What an ffmpeg user would write: each input seeked and bounded, and nothing scaled, converted or checked. */
  async function oneGraph(piece: Piece, file = 'graph.mp4', encoder = usualEncoder): Promise<void> {
    const { clips, dissolve } = piece;
    const starts = startsOf(piece);
    const [inputs, graph]: string[][] = [[], []];
    for (const [index, { asset, from, seconds }] of clips.entries()) {
      const length = seconds + (index < clips.length - 1 ? dissolve : 0);
      const still = asset.kind === 'image';
      const bounds = still ? [] : ['-ss', String(from), '-t', length.toFixed(3)];
      inputs.push(...bounds, '-i', await storage.pathOf(asset.file));
      // A slide is decoded and converted once.
      const repeated = `scale=out_color_matrix=bt709,format=yuv420p,loop=${Math.round(length * 30) - 1}:1,settb=1/30,setpts=N,fps=30`;
      graph.push(`[${index}:v]${still ? repeated : 'null'}[clip${index}]`);
    }
    const last = clips.length - 1;
    const joined = (kind: 'v' | 'a', source: (index: number) => string, mix: (index: number) => string) =>
      dissolve > 0
        ? clips
            .slice(1)
            .map((_, at) => `${at ? `[${kind}${at}]` : source(0)}${source(at + 1)}${mix(at + 1)}[${kind}${at + 1}]`)
        : [
            `${clips.map((_, index) => source(index)).join('')}concat=n=${clips.length}:${kind === 'a' ? 'v=0:a=1' : 'v=1'}[${kind}${last}]`,
          ];
    const xfade = (index: number) => `xfade=duration=${dissolve}:offset=${starts[index]?.toFixed(3)}`;
    graph.push(...joined('v', (index) => `[clip${index}]`, xfade), `[v${last}]format=yuv420p,ass=title.ass[picture]`);
    if (clips[0]?.asset.sound) {
      graph.push(
        ...joined(
          'a',
          (index) => `[${index}:a]`,
          () => `acrossfade=d=${dissolve}`,
        ),
      );
      graph.push(`[a${last}][${clips.length}:a]amix=duration=first:weights=1 0.3:normalize=0[sound]`);
    } else graph.push(`[${clips.length}:a]atrim=0:${lengthOf(piece)},volume=0.3[sound]`);
    await writeFile(
      kit.pathOf('title.ass'),
      assScript({ width, height }, [{ start: 0.5, end: 2.5, text: piece.title }]),
    );
    const output = [
      '-map',
      '[picture]',
      '-map',
      '[sound]',
      ...encoder,
      ...CONTAINERS.mp4.audio.args,
      ...CONTAINERS.mp4.muxer,
    ];
    const args = [
      ...inputs,
      '-i',
      await storage.pathOf(music.file),
      '-filter_complex',
      graph.join(';'),
      ...output,
      file,
    ];
    await runFfmpeg(programs, args, { cwd: kit.folder });
  }

  async function ssimOf(file: string, reference: string, fromSeconds = 0): Promise<number> {
    const inputs = [file, reference].flatMap((each) => ['-ss', String(fromSeconds), '-i', each]);
    const args = [...inputs, '-lavfi', 'ssim', '-an', '-f', 'null', '-'];
    const { log } = await runFfmpeg(programs, args, { cwd: kit.folder, logLevel: 'info' });
    return Number(/All:([\d.]+)/.exec(log)?.[1]);
  }

  return {
    rounds: Number(values.rounds),
    chosen: (kinds: Record<string, Piece>) => Object.entries(kinds).filter(([name]) => name.includes(values.only)),
    random,
    timelineFor,
    render,
    greenlight: (piece: Piece) => render(timelineFor(piece)),
    oneGraph,
    lengthOf,
    close: kit.close,
    emptyCache: () => rm(storage.cacheFolder, { recursive: true, force: true }),

    /** Adds footage as a phone records it: half as large again as the canvas, with grain, and 16 Mbit/s at full HD. */
    async shootOnPhone(): Promise<void> {
      const filter = `hue=h=${between(0, 360)},scroll=h=${between(1, 4) / 1000},noise=c0s=4:c0f=t,setparams=colorspace=bt709`;
      const [wide, high] = [even(1.5 * width), even(1.5 * height)];
      const bits = Math.round((16e6 * wide * high) / (1920 * 1080));
      const args = [...tags, '-preset', 'superfast', '-b:v', String(bits), '-g', '30', '-ac', '2'];
      const recipe = { seconds: SOURCE_SECONDS, size: `${wide}x${high}`, filter, sound: tone(between(200, 900)), args };
      const asset = await kit.asset(await kit.video('phone.mp4', recipe));
      assets.set(asset.id, asset);
      sources.phone.push(asset);
    },

    /** Clips of random lengths, to about a total. */
    draw(
      total: number,
      shortest: number,
      longest: number,
      dissolve: number,
      kind: keyof typeof sources = 'footage',
    ): Piece {
      const piece: Piece = { clips: [], dissolve, title: 'A day at the bakery' };
      while (lengthOf(piece) < total - shortest) {
        const seconds = Math.min(between(shortest, longest), Math.round(total - lengthOf(piece)));
        const asset = sources[kind][piece.clips.length % sources[kind].length] as Asset;
        const from = asset.kind === 'image' ? 0 : between(0, SOURCE_SECONDS - seconds - dissolve - 0.1);
        piece.clips.push({ asset, seconds, from });
      }
      return piece;
    },

    sizeRatio: () => statSync(kit.pathOf('greenlight.mp4')).size / statSync(kit.pathOf('graph.mp4')).size,

    /** Of each side's last render, against the graph encoded without loss. It leaves out the title, which they draw differently. */
    async ssims(piece: Piece): Promise<number[]> {
      await oneGraph(piece, 'lossless.mp4', ['-c:v', 'libx264', '-preset', 'ultrafast', '-qp', '0']);
      return Promise.all(['greenlight.mp4', 'graph.mp4'].map((file) => ssimOf(file, 'lossless.mp4', 3)));
    },

    /** The comparison is void unless both sides made the same pictures. */
    async requireAlike(): Promise<void> {
      const ssim = await ssimOf('greenlight.mp4', 'graph.mp4');
      if (!(ssim > 0.97)) throw new Error(`The two renders differ: their SSIM is ${ssim}.`);
    },
  };
}
