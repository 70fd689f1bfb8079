import { mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { sum } from 'd3-array';
import {
  capabilitiesOf,
  fedInput,
  keepInSync,
  type RunResult,
  runFfmpeg,
  safeInput,
} from '../../adapters/ffmpeg/ffmpeg.ts';
import { withSources } from '../../adapters/ffmpeg/sources.ts';
import { builtInFonts, readTypeface } from '../../adapters/files/fonts.ts';
import type { MediaServices } from '../../adapters/media-services.ts';
import { Refusal } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { compileSegment, type SegmentWork } from '../../domain/render/compile.ts';
import { BT709_TAGS, isLarge } from '../../domain/render/formats.ts';
import type { Frames } from '../../domain/render/frames.ts';
import { rateOf } from '../../domain/render/graph.ts';
import type { RenderInput } from '../../domain/render/input.ts';
import type { Typeface } from '../../domain/render/typefaces.ts';
import { framesPerSecond } from '../../domain/time.ts';
import { assetIdsOf, type Timeline } from '../../domain/timeline/timeline.ts';
import type { Cache } from './cache.ts';
import { inParallel, OutputCheckError, type RenderContext } from './context.ts';
import { LOG_WITH_LEVELS } from './detections.ts';
import { megabytesFor, withMemory } from './memory.ts';
import { checkPictures } from './picture-check.ts';

export async function renderInputFor(
  context: RenderContext,
  timeline: Timeline,
  assets: Map<string, Asset>,
): Promise<RenderInput> {
  const fonts = new Map<string, Typeface>();
  for (const asset of assetIdsOf(timeline).map((id) => assets.get(id))) {
    if (asset?.kind === 'font') fonts.set(asset.id, await readTypeface(await context.storage.pathOf(asset.file)));
  }
  const { textMatrix } = await capabilitiesOf(context.programs);
  return { timeline, assets, fonts, builtInFonts: builtInFonts('bold'), textMatrix };
}

/** libass draws an empty box for a character that no font has, and calls that success. */
export function requireGlyphs(log: string): void {
  for (const [, code = ''] of log.matchAll(/failed to find any fallback with glyph 0x(\w+)/g)) {
    const character = String.fromCodePoint(Number.parseInt(code, 16));
    if (/\p{Default_Ignorable_Code_Point}|\p{Cc}/u.test(character)) continue;
    const advice = 'Install one that has it on the worker, or give the text a font of its own';
    throw new Refusal('configuration', `No font can draw "${character}" (U+${code.padStart(4, '0')}). ${advice}.`);
  }
}

/**
 * Threads are capped, since each holds frames of its own, and passing frames between them costs work. So an encode
 * keeps to its share of the cores, unless it may finish last and would then leave cores idle.
 */
function threadsFor(concurrency: number, mayFinishLast: boolean) {
  const share = Math.ceil(availableParallelism() / concurrency);
  const encoding = Math.floor(1.5 * (mayFinishLast ? availableParallelism() : share));
  return { reading: String(Math.min(4, share)), encoding: String(Math.min(12, encoding)) };
}

export async function encode(
  context: RenderContext,
  work: SegmentWork,
  { output, threads }: { output: string[]; threads: ReturnType<typeof threadsFor> },
  path: string,
  onProgress: (seconds: number) => void,
): Promise<RunResult> {
  const { programs, storage, signal } = context;
  const cwd = `${path}.work`;
  await mkdir(join(cwd, 'fonts'), { recursive: true });
  for (const [name, text] of Object.entries({ ...work.files, graph: work.graph }))
    await writeFile(join(cwd, name), text);
  for (const font of work.fonts) await symlink(await storage.pathOf(font), join(cwd, 'fonts', font));

  const drawn = work.inputs.flatMap((input) => input.drawn ?? []);
  // The engine is slow to load, and most renders do not need it.
  const feeds = await Promise.all(
    drawn.map(async (frames) => (await import('../../adapters/graphics/frames.ts')).drawFrames(context, frames)),
  );
  const { graphFileOption } = await capabilitiesOf(programs);
  const stored = work.inputs.flatMap((input) => (input.drawn ? [] : input.file));
  const finished = await withSources(context, stored, (sourceOf) => {
    const inputs = work.inputs.flatMap(({ file, options, drawn: frames }) => [
      ...['-threads', threads.reading],
      ...options,
      ...(frames ? fedInput(drawn.indexOf(frames)) : safeInput(sourceOf(file))),
    ]);
    const args = [
      ...LOG_WITH_LEVELS,
      ...['-filter_complex_threads', threads.reading],
      ...inputs,
      ...[graphFileOption, 'graph'],
      ...['-map', '[picture]', '-threads', threads.encoding, ...output, `file:${path}`],
      ...['-map', '[checked]', '-f', 'null', '-'],
      ...keepInSync(work.inputs.map(({ file }) => file)),
    ];
    return runFfmpeg(programs, args, { cwd, signal, onProgress, feeds });
  });
  await rm(cwd, { recursive: true });
  return finished;
}

/** Two encodes at once keep the cores busy while one starts or drains. Large frames leave memory for just one. */
function encodeConcurrency({ timeline, assets }: RenderInput): number {
  const used = assetIdsOf(timeline).map((id) => assets.get(id));
  const sizes = used.flatMap((asset) => (asset?.kind === 'video' && asset.picture) || []);
  return [timeline, ...sizes].some(isLarge) ? 1 : Math.min(2, availableParallelism());
}

/** Workers with the same encoder make the same segments. It is part of each segment's name, so no render mixes two. */
export async function encoderOf({ programs, env }: MediaServices): Promise<string> {
  const { build } = await capabilitiesOf(programs);
  // The folder is named for the fonts that it holds, wherever it is.
  const fonts = basename(dirname(programs.env?.FONTCONFIG_FILE ?? ''));
  return hashOf({ build, fonts, preset: env.GREENLIGHT_X264_PRESET, crf: env.GREENLIGHT_X264_CRF }).slice(0, 16);
}

export interface PictureJob {
  input: RenderInput;
  segments: Frames[];
  /** The arguments that choose the codec and its quality. */
  encoding(work: SegmentWork): string[];
  /** Set where this job has only its share of the cores, among so many like it. */
  oneOf?: number;
  onProgress?: (fraction: number) => void;
}

const outputOf = ({ input: { timeline }, encoding }: PictureJob, work: SegmentWork) => [
  ...encoding(work),
  ...['-r', rateOf(timeline.fps), '-fps_mode', 'cfr', '-map_metadata', '-1', '-map_chapters', '-1'],
  ...BT709_TAGS,
  ...['-video_track_timescale', String(timeline.fps.num * (timeline.fps.den === 1 ? 1000 : 1)), '-f', 'mp4'],
];

/** Each segment's name in the cache. */
export async function namesOfSegments(context: RenderContext, job: PictureJob): Promise<string[]> {
  const encoder = await encoderOf(context);
  const names: string[] = [];
  for (const segment of job.segments) {
    // Hours of them take seconds, for which the worker's other tasks must not wait.
    await setImmediate();
    context.signal?.throwIfAborted();
    const { work } = compileSegment(job.input, segment);
    names.push(`${hashOf({ work, output: outputOf(job, work), encoder })}.mp4`);
  }
  return names;
}

/** Puts each segment in the render's folder, from the cache or freshly encoded and checked. Resolves to their names. */
export async function encodePictures(context: RenderContext, cache: Cache, job: PictureJob): Promise<string[]> {
  const { input, segments, oneOf } = job;
  const { fps } = input.timeline;
  const names = await namesOfSegments(context, job);
  const lacking = await cache.restore(names);
  const missing = new Map(names.flatMap((name, at) => (lacking.delete(name) ? [[name, segments[at] as Frames]] : [])));

  const lengthOf = ({ from, to }: Frames) => to - from;
  const [total, concurrency] = [sum(segments, lengthOf), Math.min(missing.size, oneOf ? 1 : encodeConcurrency(input))];
  let waiting = sum(missing.values(), lengthOf);
  let done = total - waiting;
  job.onProgress?.(done / total);
  // Longest first, so that the encodes which share the cores end together.
  const queue = [...missing].sort(([, a], [, b]) => lengthOf(b) - lengthOf(a));
  const tasks = queue.map(([name, segment]) => async (signal: AbortSignal) => {
    const { work, checkable } = compileSegment(input, segment);
    waiting -= work.frames;
    const threads = oneOf ? threadsFor(oneOf, false) : threadsFor(concurrency, 2 * work.frames > waiting);
    let counted = 0;
    const advance = (frames: number) => {
      const more = Math.max(0, Math.min(frames, work.frames) - counted);
      [counted, done] = [counted + more, done + more];
      job.onProgress?.(done / total);
    };

    await cache.ensure(name, async (path) => {
      const [own, output] = [{ ...context, signal }, outputOf(job, work)];
      const { log, frames } = await withMemory(own, megabytesFor(input, work), () =>
        encode(own, work, { output, threads }, path, (seconds) => advance(seconds * framesPerSecond(fps))),
      );
      requireGlyphs(log);
      if (frames !== work.frames) {
        const names = [...input.assets.values()].filter(({ file }) => work.inputs.some((each) => each.file === file));
        const source = names.map(({ name }) => name).join(', ') || 'the background';
        throw new OutputCheckError(`${frames} frames came from ${source} where the timeline has ${work.frames}.`);
      }
      await checkPictures(own, log, segment, checkable, fps);
    });
    advance(work.frames);
  });
  await inParallel(tasks, concurrency, context.signal);
  return names;
}
