import { availableParallelism } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { sum } from 'd3-array';
import { capabilitiesOf, FfmpegError } from '../../adapters/ffmpeg/ffmpeg.ts';
import { builtInFonts, readTypeface } from '../../adapters/files/fonts.ts';
import type { MediaServices } from '../../adapters/media-services.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { compileSegment, type SegmentWork } from '../../domain/render/compile.ts';
import { BT709_TAGS, type Content, isLarge } from '../../domain/render/formats.ts';
import type { Frames } from '../../domain/render/frames.ts';
import { rateOf } from '../../domain/render/graph.ts';
import type { RenderInput } from '../../domain/render/input.ts';
import type { Typeface } from '../../domain/render/typefaces.ts';
import { framesPerSecond } from '../../domain/time.ts';
import { assetIdsOf, type Timeline } from '../../domain/timeline/timeline.ts';
import type { Cache } from './cache.ts';
import { inParallel, OutputCheckError, type RenderContext } from './context.ts';
import { encode } from './encode.ts';
import { megabytesFor, withMemory } from './memory.ts';
import { checkPictures } from './picture-check.ts';
import { screensIn } from './screens.ts';

/** The most that an encode's canvases may add up to, for a second one to run beside it. Three shapes of 720p fit. */
const MAX_PAIRED_PIXELS = 2.5e6;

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

/**
 * Threads are capped, since each holds frames of its own, and passing frames between them costs work. So an encode
 * keeps to its share of the cores, unless it may finish last and would then leave cores idle.
 */
function threadsFor(concurrency: number, mayFinishLast: boolean) {
  const share = Math.ceil(availableParallelism() / concurrency);
  const encoding = Math.floor(1.5 * (mayFinishLast ? availableParallelism() : share));
  return { reading: Math.min(4, share), encoding: Math.min(12, encoding) };
}

/** Two encodes at once keep the cores busy while one starts or drains. Large frames leave memory for just one. */
function encodeConcurrency({ timeline, assets }: RenderInput, alongside: Rendition[]): number {
  const used = assetIdsOf(timeline).map((id) => assets.get(id));
  const sizes = used.flatMap((asset) => (asset?.kind === 'video' && asset.picture) || []);
  const pixels = sum([timeline, ...alongside.map(({ input }) => input.timeline)], (each) => each.width * each.height);
  return pixels > MAX_PAIRED_PIXELS || [timeline, ...sizes].some(isLarge) ? 1 : Math.min(2, availableParallelism());
}

/** Workers with the same encoder make the same segments. It is part of each segment's name, so no render mixes two. */
export async function encoderOf({ programs, env }: MediaServices): Promise<string> {
  const { build } = await capabilitiesOf(programs);
  // The folder is named for the fonts that it holds, wherever it is.
  const fonts = basename(dirname(programs.env?.FONTCONFIG_FILE ?? ''));
  return hashOf({ build, fonts, preset: env.GREENLIGHT_X264_PRESET, crf: env.GREENLIGHT_X264_CRF }).slice(0, 16);
}

/** A timeline's picture, and how it is to be encoded. */
export interface Rendition {
  input: RenderInput;
  segments: Frames[];
  /** The arguments that choose the codec and its quality. */
  encoding(content: Content): string[];
}

export interface PictureJob extends Rendition {
  /** Other shapes, to be rendered next. They are encoded into the cache from the frames that this one decodes. */
  alongside?: Rendition[];
  /** Set where this job has only its share of the cores, among so many like it. */
  oneOf?: number;
  onProgress?: (fraction: number) => void;
}

/** One segment of one rendition. */
interface Target {
  input: RenderInput;
  segment: Frames;
  /** In the cache. */
  name: string;
  args: string[];
  /** Quicker arguments, for if these recordings prove to be of screens. Their bytes decide that, so the name holds. */
  forScreens?: { recordings: Asset[]; args: string[] };
  /** Whether any of it comes from the template engine, whose frames no other shape can share. */
  isDrawn: boolean;
}

function targetOf({ input, encoding }: Rendition, segment: Frames, encoder: string): Target {
  const { fps } = input.timeline;
  const { work, pictures } = compileSegment([input], segment);
  const [{ content, recordings }] = pictures;
  const argsFor = (shown: Content) => [
    ...encoding(shown),
    ...['-r', rateOf(fps), '-fps_mode', 'cfr', '-map_metadata', '-1', '-map_chapters', '-1'],
    ...BT709_TAGS,
    ...['-video_track_timescale', String(fps.num * (fps.den === 1 ? 1000 : 1)), '-f', 'mp4'],
  ];
  const [args, quicker] = [argsFor(content), argsFor('screen')];
  const forScreens = recordings && !isDeepStrictEqual(args, quicker) ? { recordings, args: quicker } : undefined;
  const isDrawn = work.inputs.some(({ drawn }) => drawn);
  return { input, segment, name: `${hashOf({ work, args, encoder })}.mp4`, args, forScreens, isDrawn };
}

/** A target, and the same frames of the shapes alongside. */
function withShapes(own: Target, alongside: Rendition[], encoder: string): Target[] {
  const { segment } = own;
  const others = (own.isDrawn ? [] : alongside)
    .filter(({ segments }) => segments.some(({ from, to }) => from === segment.from && to === segment.to))
    .map((rendition) => targetOf(rendition, segment, encoder));
  return [...new Map([own, ...others].map((target) => [target.name, target])).values()];
}

export async function targetsOf(context: RenderContext, rendition: Rendition): Promise<Target[]> {
  const encoder = await encoderOf(context);
  const targets: Target[] = [];
  for (const segment of rendition.segments) {
    // Hours of them take seconds, for which the worker's other tasks must not wait.
    await setImmediate();
    context.signal?.throwIfAborted();
    targets.push(targetOf(rendition, segment, encoder));
  }
  return targets;
}

/** Encodes the targets into the render's folder in one run of ffmpeg, and checks each. */
async function encodeChecked(
  context: RenderContext,
  targets: Target[],
  segment: Frames,
  options: Omit<Parameters<typeof encode>[2], 'outputs'>,
): Promise<void> {
  const inputs = targets.map(({ input }) => input) as [RenderInput, ...RenderInput[]];
  const [{ timeline, assets }] = inputs;
  const outputs = targets.map(({ args, name }) => ({ args, path: join(context.folder, name) }));
  async function encodeWhole(work: SegmentWork) {
    const encoded = await withMemory(context, megabytesFor(inputs, work), () =>
      encode(context, work, { ...options, outputs }),
    );
    const wrong = encoded.find(({ frames }) => frames !== work.frames);
    if (!wrong) return encoded;
    const used = [...assets.values()].filter(({ file }) => work.inputs.some((each) => each.file === file));
    const source = used.map(({ name }) => name).join(', ') || 'the background';
    throw new OutputCheckError(`${wrong.frames} frames came from ${source} where the timeline has ${work.frames}.`);
  }

  // Few recordings change shape midway, so the slower graph that allows for it is the second try.
  const { work, pictures } = compileSegment(inputs, segment, { keepsShape: true });
  const encoded = await encodeWhole(work).catch((error) => {
    if (!(error instanceof FfmpegError || error instanceof OutputCheckError)) throw error;
    return encodeWhole(compileSegment(inputs, segment).work);
  });
  for (const [index, findings] of encoded.entries())
    await checkPictures(context, findings, segment, pictures[index]?.checkable ?? [], timeline.fps);
}

/** Puts each segment in the render's folder, from the cache or freshly encoded and checked. Resolves to their names. */
export async function encodePictures(context: RenderContext, cache: Cache, job: PictureJob): Promise<string[]> {
  const { input, oneOf } = job;
  const [targets, encoder] = [await targetsOf(context, job), await encoderOf(context)];
  const names = targets.map(({ name }) => name);
  const lacking = await cache.restore(names);
  const missing = targets.filter(({ name }) => lacking.delete(name));
  const alongside = missing.every(({ isDrawn }) => isDrawn) ? [] : (job.alongside ?? []);
  const concurrency = Math.min(missing.length, oneOf ? 1 : encodeConcurrency(input, alongside));

  const lengthOf = ({ segment }: Target) => segment.to - segment.from;
  const total = sum(targets, lengthOf);
  let waiting = sum(missing, lengthOf);
  let done = total - waiting;
  job.onProgress?.(done / total);
  // Longest first, so that the encodes which share the cores end together.
  const queue = missing.sort((a, b) => lengthOf(b) - lengthOf(a));
  const areScreens = screensIn(context, cache);
  const suited = async ({ forScreens, ...target }: Target): Promise<Target> =>
    forScreens && (await areScreens(forScreens.recordings)) ? { ...target, args: forScreens.args } : target;
  const tasks = queue.map((target) => async (signal: AbortSignal) => {
    const length = lengthOf(target);
    waiting -= length;
    const threads = oneOf ? threadsFor(oneOf, false) : threadsFor(concurrency, 2 * length > waiting);
    let counted = 0;
    const advance = (frames: number) => {
      const more = Math.max(0, Math.min(frames, length) - counted);
      [counted, done] = [counted + more, done + more];
      job.onProgress?.(done / total);
    };
    const onProgress = (seconds: number) => advance(seconds * framesPerSecond(input.timeline.fps));

    const shapes = withShapes(target, alongside, encoder);
    await cache.ensureAll(
      shapes.map(({ name }) => name),
      async (wanted) => {
        const lacked = await Promise.all(shapes.filter(({ name }) => wanted.has(name)).map(suited));
        await encodeChecked({ ...context, signal }, lacked, target.segment, { threads, onProgress });
      },
    );
    advance(length);
  });
  await inParallel(tasks, concurrency, context.signal);
  return names;
}
