import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { groups } from 'd3-array';
import { undecodableSound } from '../../adapters/ffmpeg/damage.ts';
import {
  capabilitiesOf,
  keepInSync,
  type RunOptions,
  runFfmpeg,
  type Source,
  STEADY_SOUND,
  safeInput,
} from '../../adapters/ffmpeg/ffmpeg.ts';
import { mapSound } from '../../adapters/ffmpeg/sound.ts';
import { withSource } from '../../adapters/ffmpeg/sources.ts';
import { hashOf } from '../../domain/hash.ts';
import { clamp } from '../../domain/numbers.ts';
import type { Container } from '../../domain/render/formats.ts';
import { duckingFor, gainAt } from '../../domain/render/gain.ts';
import { decimal } from '../../domain/render/graph.ts';
import { matchingGains, recordingsToMatch } from '../../domain/render/level-matching.ts';
import type { AudioClip, SoundPlan, Stem } from '../../domain/render/sound.ts';
import { SAMPLE_RATE } from '../../domain/render/sound.ts';
import { formatSeconds, toSeconds, toTicks } from '../../domain/time.ts';
import { writeBleeps } from './bleeps.ts';
import type { Cache } from './cache.ts';
import { inParallel, OutputCheckError, type RenderContext } from './context.ts';
import { hasDecodeErrors, LOG_WITH_LEVELS } from './detections.ts';
import { levelsOf, type MixInput, mixBlocks, RAW_SOUND } from './mixer.ts';

/** Bump this when the same plan would be mixed differently, so that cached sound is not used. */
const MIXER_VERSION = 2;
/** Decoders and the denoiser need some sound to settle. */
const PREROLL_SECONDS = 0.5;
/** afftdn's output lags by this many samples. */
const DENOISE_DELAY = 1200;
/** The peak limit in dBFS, with headroom for a lossy encoder's overshoot. */
const CEILING_DB = -2;
/** Below this there is only hiss to bring up. */
const SILENT_LUFS = -55;

const factorOf = (decibels: number) => 10 ** (decibels / 20);
const LIMITER = `alimiter=limit=${decimal(factorOf(CEILING_DB))}:level=0:latency=1`;
const METER = 'ebur128=peak=sample:framelog=verbose';

function readMeter(log: string): { lufs: number; peak: number } {
  const last = (pattern: RegExp) => Number([...log.matchAll(pattern)].at(-1)?.[1] ?? -Infinity);
  return { lufs: last(/ I: +(-?[\d.]+) LUFS/g), peak: last(/ Peak: +(-?[\d.]+) dBFS/g) };
}

/** atempo keeps the pitch, and sounds best between half and double speed. */
function tempoFilters(speed: number): string[] {
  const stages = Math.ceil(Math.abs(Math.log2(speed)));
  return Array(stages).fill(`atempo=${speed ** (1 / stages)}`);
}

/** Resolves to ffmpeg's log. */
async function decodeStem(
  context: RenderContext,
  stem: Stem,
  source: Source,
  metered: boolean,
  path: string,
): Promise<string> {
  const { asset, speed } = stem;
  const [start, seconds] = [toSeconds(stem.start), toSeconds(stem.end - stem.start)];
  const seek = Math.max(0, start - PREROLL_SECONDS);
  const skipped = Math.round((start - seek) * SAMPLE_RATE) + (stem.denoise ? DENOISE_DELAY : 0);
  // Follows the timestamps, so sound that starts late or drops out stays in step with its picture.
  const sync = `aresample=${SAMPLE_RATE}:async=1:min_hard_comp=0.02:first_pts=0`;
  const filters = [
    ...(stem.mono ? ['pan=stereo|c0<c0+c1|c1<c0+c1'] : []),
    'apad',
    ...(stem.denoise ? ['highpass=70', 'afftdn=nr=18:nf=-35'] : []),
    `atrim=start_sample=${skipped},asetpts=N/SR/TB`,
    ...tempoFilters(speed),
    `atrim=end_sample=${Math.ceil((seconds / speed) * SAMPLE_RATE) + 2}`,
    ...(metered ? [METER] : []),
  ];
  const input = [...(seek > 0 ? ['-ss', decimal(seek)] : []), ...safeInput(source)];
  const output = [
    ...mapSound(stem.tracks, sync, filters, true),
    ...RAW_SOUND,
    `file:${path}`,
    ...keepInSync([asset.file]),
  ];
  return (await runFfmpeg(context.programs, [...LOG_WITH_LEVELS, ...STEADY_SOUND, ...input, ...output], context)).log;
}

/** Fails where half a second of a clip's sound is in its file, and does not decode. */
async function requireNoDropouts(
  context: RenderContext,
  stem: Stem,
  source: Source,
  clips: AudioClip[],
): Promise<void> {
  const { asset, speed } = stem;
  const span = {
    path: source,
    seek: toSeconds(stem.start),
    seconds: toSeconds(stem.end - stem.start),
  };
  for (const { number } of stem.tracks) {
    for (const lost of await undecodableSound(context, { ...span, stream: `0:a:${number - 1}` })) {
      for (const clip of clips.filter((each) => each.stem === stem)) {
        const secondsIn = (ticks: number) => toSeconds(ticks) / speed - clip.offset / SAMPLE_RATE;
        const from = Math.max(0, secondsIn(lost.start));
        const to = Math.min((clip.end - clip.start) / SAMPLE_RATE, secondsIn(lost.end));
        const at = formatSeconds(clip.item.start + toTicks(from));
        if (to - from >= 0.5)
          throw new OutputCheckError(`The sound is silent at ${at}, where ${asset.name} is damaged.`);
      }
    }
  }
}

/** Runs ffmpeg with the mix as its input. */
function pipeMix(context: RenderContext, inputs: MixInput[], length: number, args: string[], options: RunOptions = {}) {
  async function* bytes() {
    for await (const block of mixBlocks(inputs, length)) yield new Uint8Array(block.buffer);
  }
  const stdin = Readable.from(bytes(), { objectMode: false });
  return runFfmpeg(context.programs, [...RAW_SOUND, '-i', 'pipe:0', ...args], { ...context, ...options, stdin });
}

/** The gain in dB that brings a mix to a loudness, making up for what the limiter will take off its peaks. */
async function gainToReach(context: RenderContext, inputs: MixInput[], length: number, target: number) {
  const measure = async (before: string) => {
    const args = ['-af', `${before},${METER}`, '-f', 'null', '-'];
    return readMeter((await pipeMix(context, inputs, length, args, { logLevel: 'info' })).log);
  };
  const { lufs, peak } = await measure('anull');
  if (lufs < SILENT_LUFS) return 0;
  let gain = target - lufs;
  for (let round = 0; round < 2 && peak + gain > CEILING_DB; round++) {
    const shortfall = target - (await measure(`volume=${decimal(gain)}dB,${LIMITER}`)).lufs;
    gain += clamp(shortfall, 0, 4);
    if (shortfall < 0.5) break;
  }
  return gain;
}

/** All the cuts from one recording are measured end to end and get one gain, so the level does not jump between them. */
async function normalisingGains(context: RenderContext, clips: AudioClip[], pathOf: (stem: Stem) => string) {
  const normalised = clips.filter(({ lufs }) => lufs !== undefined);
  const gains = new Map<AudioClip, number>();
  for (const [, group] of groups(normalised, ({ stem, lufs }) => `${stem.asset.file} ${lufs}`)) {
    let length = 0;
    const inputs = group.map(({ stem, offset, start, end }) => {
      length += end - start;
      return { path: pathOf(stem), offset, start: length - (end - start), end: length, gainAt: () => 1 };
    });
    const gain = factorOf(await gainToReach(context, inputs, length, group[0]?.lufs ?? 0));
    for (const clip of group) gains.set(clip, gain);
  }
  return gains;
}

interface SoundJob {
  plan: SoundPlan;
  /** In samples. */
  length: number;
  audio: Container['audio'];
  loudness?: number;
  /** Whether the recordings on each track are brought level with each other. */
  match: boolean;
  /** In dB, for a mix that is given no loudness. */
  gain?: number;
  onProgress?(fraction: number): void;
}

/** What measuring all of a mix decides. */
interface Levels {
  /** A factor for each of the plan's clips. */
  clips: number[];
  /** In dB. */
  mix: number;
}

/** Decodes the stems into the render's folder, and measures them. */
async function prepareMix(context: RenderContext, job: SoundJob): Promise<{ inputs: MixInput[]; levels: Levels }> {
  const { plan, length, loudness } = job;
  const { clips, stems } = plan;
  const paths = new Map(stems.map((stem, index) => [stem, join(context.folder, `stem-${index}.raw`)]));
  const pathOf = (stem: Stem) => paths.get(stem) ?? '';
  const tracks = job.match ? recordingsToMatch(clips) : [];
  const metered = new Set(tracks.flat(2).map(({ stem }) => stem));
  const measured = new Map<Stem, number>();
  const decodes = stems.map((stem) => async (signal: AbortSignal) => {
    await withSource(context, stem.asset.file, async (source) => {
      const log = await decodeStem({ ...context, signal }, stem, source, metered.has(stem), pathOf(stem));
      if (hasDecodeErrors(log)) await requireNoDropouts({ ...context, signal }, stem, source, clips);
      measured.set(stem, readMeter(log).lufs);
    });
    await writeBleeps(stem, pathOf(stem));
  });
  await inParallel(decodes, 2, context.signal);

  const gains = await normalisingGains(context, clips, pathOf);
  for (const [clip, gain] of tracks.flatMap((track) => matchingGains(track, measured))) gains.set(clip, factorOf(gain));
  const mixInputOf = (clip: AudioClip, ducking?: (sample: number) => number): MixInput => {
    const gain = gains.get(clip) ?? 1;
    return {
      ...clip,
      path: pathOf(clip.stem),
      gainAt: (sample) => gain * gainAt(clip, sample) * (ducking?.(sample) ?? 1),
    };
  };
  const foreground = clips.filter(({ ducked }) => !ducked).map((clip) => mixInputOf(clip));
  const ducking =
    foreground.length < clips.length ? duckingFor(await levelsOf(mixBlocks(foreground, length))) : undefined;
  const inputs = clips.map((clip) => mixInputOf(clip, clip.ducked ? ducking : undefined));

  const mix = loudness === undefined ? (job.gain ?? 0) : await gainToReach(context, inputs, length, loudness);
  return { inputs, levels: { clips: clips.map((clip) => gains.get(clip) ?? 1), mix } };
}

async function mixDown(context: RenderContext, job: SoundJob, path: string): Promise<void> {
  const { length } = job;
  const { inputs, levels } = await prepareMix(context, job);
  const args = ['-af', `volume=${decimal(levels.mix)}dB,${LIMITER},asetpts=N/SR/TB`, ...job.audio.args, `file:${path}`];
  await pipeMix(context, inputs, length, args, {
    onProgress: (seconds) => job.onProgress?.((seconds * SAMPLE_RATE) / length),
  });
}

/** The mix's name in the cache. */
export async function nameOfSound({ programs }: RenderContext, job: SoundJob): Promise<string> {
  const { plan, length, audio, loudness, match, gain } = job;
  const heard = plan.clips.map(({ item, stem, ...clip }) => ({
    ...clip,
    stem: { ...stem, asset: stem.asset.file },
    volume: item.volume,
    gain: item.keyframes?.gain,
  }));
  const { build } = await capabilitiesOf(programs);
  return `${hashOf({ heard, length, audio, loudness, match, gain, build, MIXER_VERSION })}.${audio.extension}`;
}

/** Puts the mix in the render's folder, and resolves to its name. A single encode leaves no gaps at cuts. */
export async function encodeSound(context: RenderContext, cache: Cache, job: SoundJob): Promise<string> {
  const name = await nameOfSound(context, job);
  await cache.ensure(name, (path) => mixDown(context, job, path));
  job.onProgress?.(1);
  return name;
}

const nameOfLevels = async (context: RenderContext, job: SoundJob) => `${await nameOfSound(context, job)}.levels`;

/** Undefined if they have to be measured, and have not been. */
export async function knownLevels(context: RenderContext, cache: Cache, job: SoundJob): Promise<Levels | undefined> {
  const { clips } = job.plan;
  const matches = job.match && recordingsToMatch(clips).length > 0;
  if (!matches && job.loudness === undefined && clips.every(({ lufs }) => lufs === undefined))
    return { clips: [], mix: 0 };
  const name = await nameOfLevels(context, job);
  if ((await cache.restore([name])).size === 0) return JSON.parse(await readFile(join(context.folder, name), 'utf8'));
}

export async function measureLevels(context: RenderContext, cache: Cache, job: SoundJob): Promise<Levels | undefined> {
  const known = await knownLevels(context, cache, job);
  if (known) return known;
  const measure = async (path: string) => writeFile(path, JSON.stringify((await prepareMix(context, job)).levels));
  await cache.ensure(await nameOfLevels(context, job), measure);
  return knownLevels(context, cache, job);
}
