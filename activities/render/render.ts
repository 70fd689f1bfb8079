import { randomUUID } from 'node:crypto';
import { copyFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { FfmpegError, runFfmpeg } from '../../adapters/ffmpeg/ffmpeg.ts';
import type { MediaServices } from '../../adapters/media-services.ts';
import { capacityOf } from '../../config/capacity.ts';
import { refuse } from '../../domain/errors.ts';
import type { Asset, MediaFacts } from '../../domain/projects/asset.ts';
import { chapterMetadata, chaptersOf, chapterText } from '../../domain/projects/chapters.ts';
import { subtitlesOf } from '../../domain/projects/subtitles.ts';
import {
  CONTAINERS,
  type DocumentFormat,
  encoderFor,
  isLarge,
  isMediaFormat,
  isPictureFormat,
  type MediaFormat,
} from '../../domain/render/formats.ts';
import type { Frames } from '../../domain/render/frames.ts';
import { withGraphics } from '../../domain/render/graphics.ts';
import { withPictureHeld } from '../../domain/render/hold.ts';
import type { Size } from '../../domain/render/input.ts';
import { assetsIn, segmentsOf } from '../../domain/render/segments.ts';
import { planSound, SAMPLE_RATE, type SoundPlan, toSamples } from '../../domain/render/sound.ts';
import { type FrameRate, framesPerSecond, type Ticks } from '../../domain/time.ts';
import { durationOf, type Timeline } from '../../domain/timeline/timeline.ts';
import type { RenderFormat } from '../../domain/tools/tool.ts';
import { type Cache, withRenderContext } from './cache.ts';
import { inParallel, OutputCheckError, type RenderContext, type RenderServices } from './context.ts';
import { checkFile } from './file-check.ts';
import { writeOtio, writeOtioBundle } from './otio.ts';
import { encodePictures, type Rendition, renderInputFor, targetsOf } from './pictures.ts';
import { encodeSound, nameOfSound } from './sound.ts';
import { writeThumbnail } from './thumbnail.ts';

interface RenderJob {
  timeline: Timeline;
  assets: Map<string, Asset>;
  format: RenderFormat;
  /** Replaced whole, and only once the new file has passed its checks. */
  output: string;
  /** Brings the whole piece to this loudness, in LUFS. */
  loudness?: number;
  /** The same piece in the shapes that will be rendered next, with their media in `assets`. They share this one's decoding. */
  nextShapes?: Timeline[];
  /** For a picture: the moment to show. */
  at?: Ticks;
  signal?: AbortSignal;
  /** From 0 to 1, never backwards. */
  onProgress?: (fraction: number) => void;
}

type MediaJob = Pick<RenderJob, 'timeline' | 'assets' | 'loudness' | 'signal' | 'nextShapes'>;

/** Each has an encoder of its own, which holds dozens of frames. */
export const MAX_SHAPES_ALONGSIDE = 2;

/** Each segment starts at its exact place, rounded once, so that no error adds up along the list. */
function concatList(names: string[], segments: Frames[], fps: FrameRate): string {
  const microseconds = (frame: number) => Math.round((frame * 1e6) / framesPerSecond(fps));
  return segments
    .map(({ from, to }, index) => `file ${names[index]}\nduration ${microseconds(to) - microseconds(from)}us\n`)
    .join('');
}

export function soundJobFor(
  { env }: RenderContext,
  job: Pick<RenderJob, 'timeline' | 'assets' | 'loudness'>,
  format: MediaFormat,
) {
  const target = env.GREENLIGHT_LOUDNESS;
  const match = target !== 'off';
  const loudness = job.loudness ?? (match ? target : undefined) ?? job.timeline.loudness;
  return {
    plan: planSound(job),
    length: toSamples(durationOf(job.timeline)),
    audio: CONTAINERS[format].audio,
    loudness,
    match,
  };
}

function encodingFor({ env }: RenderContext, format: MediaFormat, canvas: Size): Rendition['encoding'] {
  const x264 = { preset: env.GREENLIGHT_X264_PRESET, crf: env.GREENLIGHT_X264_CRF };
  return (content) => encoderFor(CONTAINERS[format].video ?? 'h264', { ...x264, content }, canvas);
}

/** The timeline as it is drawn. */
export function drawnInput(context: RenderContext, job: Pick<RenderJob, 'timeline' | 'assets'>, plan = planSound(job)) {
  const drawn = withGraphics(job);
  return renderInputFor(context, withPictureHeld(drawn.timeline, plan), drawn.assets);
}

async function renditionOf(context: RenderContext, job: MediaJob, format: MediaFormat, plan: SoundPlan) {
  const input = await drawnInput(context, job, plan);
  return { input, segments: segmentsOf(input), encoding: encodingFor(context, format, job.timeline) };
}

async function pictureJobFor(context: RenderContext, job: MediaJob, format: MediaFormat, plan = planSound(job)) {
  const { timeline, nextShapes = [] } = job;
  const others = [timeline, ...nextShapes].some(isLarge) ? [] : nextShapes.slice(0, MAX_SHAPES_ALONGSIDE);
  const alongside = await Promise.all(
    others.map((each) => renditionOf(context, { ...job, timeline: each }, format, plan)),
  );
  return { ...(await renditionOf(context, job, format, plan)), alongside };
}

async function writeMedia(
  context: RenderContext,
  cache: Cache,
  job: RenderJob,
  format: MediaFormat,
  path: string,
): Promise<MediaFacts> {
  const { timeline } = job;
  const { width, height, fps } = timeline;
  const { muxer, video: codec } = CONTAINERS[format];
  const soundJob = soundJobFor(context, job, format);
  const { plan } = soundJob;
  if (!codec && !plan.hasSound) refuse(`There is no sound to write to a .${format} file.`);
  const duration = durationOf(timeline);

  const done = { pictures: codec ? 0 : 1, sound: plan.hasSound ? 0 : 1 };
  const weights = { pictures: codec ? 0.9 : 0, sound: codec ? 0.05 : 0.95 };
  const progress = (part: keyof typeof done) => (fraction: number) => {
    done[part] = Math.max(done[part], Math.min(1, fraction));
    job.onProgress?.(done.pictures * weights.pictures + done.sound * weights.sound);
  };

  let sound = '';
  const makeSound = async (signal: AbortSignal) => {
    if (plan.hasSound)
      sound = await encodeSound({ ...context, signal }, cache, { ...soundJob, onProgress: progress('sound') });
  };
  const makePictures = async (signal: AbortSignal) => {
    if (!codec) return;
    const pictureJob = { ...(await pictureJobFor(context, job, format, plan)), onProgress: progress('pictures') };
    const names = await encodePictures({ ...context, signal }, cache, pictureJob);
    await writeFile(join(context.folder, 'segments'), concatList(names, pictureJob.segments, fps));
  };
  await inParallel([makeSound, makePictures], 2, context.signal);

  const facts: MediaFacts = {
    kind: codec ? 'video' : 'audio',
    duration,
    ...(codec && { picture: { width, height, fps } }),
    ...(plan.hasSound && { sound: { channels: 2, sampleRate: SAMPLE_RATE } }),
  };
  try {
    const inputs = ['-f', 'concat', '-auto_convert', '0', '-i', 'segments', ...(sound ? ['-i', sound] : [])];
    await writeFile(join(context.folder, 'chapters'), chapterMetadata(chaptersOf(timeline)));
    // The file's only metadata is its chapters.
    const last = sound ? '2' : '1';
    const chapters = [
      '-f',
      'ffmetadata',
      '-i',
      'chapters',
      '-map_metadata',
      last,
      '-map_chapters',
      last,
      '-map_metadata:s',
      '-1',
    ];
    const copy = [...inputs, ...chapters, '-c', 'copy', ...muxer, `file:${path}`];
    if (codec) await runFfmpeg(context.programs, copy, { cwd: context.folder, signal: context.signal });
    else await copyFile(join(context.folder, sound), path);
    await checkFile(context, path, facts);
  } catch (error) {
    if (error instanceof OutputCheckError || error instanceof FfmpegError) await cache.discard();
    throw error;
  }
  return facts;
}

async function writeDocument(
  { storage }: MediaServices,
  job: RenderJob,
  format: DocumentFormat,
  path: string,
): Promise<MediaFacts> {
  const { timeline } = job;
  if (format === 'otio') await writeOtio(storage, job, path);
  else if (format === 'otioz') await writeOtioBundle(storage, job, path);
  else await writeFile(path, format === 'txt' ? chapterText(timeline) : subtitlesOf(timeline, format));
  return { kind: 'transcript', duration: durationOf(timeline) };
}

/** Renders a timeline to a file, and checks it. A failed check throws an OutputCheckError. */
export async function renderTimeline(services: RenderServices, job: RenderJob): Promise<MediaFacts> {
  const { format, output, signal } = job;
  if (durationOf(job.timeline) === 0) refuse('The timeline is empty: there is nothing to render.');
  const partial = resolve(dirname(output), `.greenlight-${randomUUID()}.part`);
  try {
    const facts = await (isMediaFormat(format)
      ? withRenderContext(services, signal, (context, cache) => writeMedia(context, cache, job, format, partial))
      : isPictureFormat(format)
        ? withRenderContext(services, signal, (context) => writeThumbnail(context, withGraphics(job), format, partial))
        : writeDocument(services, job, format, partial));
    signal?.throwIfAborted();
    await rename(partial, output);
    job.onProgress?.(1);
    return facts;
  } finally {
    await rm(partial, { force: true });
  }
}

/**
 * Warms the cache with every segment whose media is already in `assets`, so that the final render has less to do.
 * Resolves to the number of such segments.
 */
export function encodeAhead(services: RenderServices, job: MediaJob): Promise<number> {
  const { timeline, assets } = withGraphics(job);
  return withRenderContext(services, job.signal, async (context, cache) => {
    const segments = segmentsOf({ timeline, assets }).filter((segment) =>
      assetsIn(timeline, segment).every((id) => assets.get(id)?.file),
    );
    const input = await renderInputFor(context, timeline, assets);
    const encoding = encodingFor(context, 'mp4', timeline);
    return (await encodePictures(context, cache, { input, segments, encoding })).length;
  });
}

/** Warms the cache with a timeline's sound, by default as an MP4 will have it. */
export function mixAhead(services: RenderServices, job: MediaJob & { format?: MediaFormat }): Promise<void> {
  return withRenderContext(services, job.signal, async (context, cache) => {
    const soundJob = soundJobFor(context, job, job.format ?? 'mp4');
    if (soundJob.plan.hasSound) await encodeSound(context, cache, soundJob);
  });
}

/** Warms the cache with some of a render's segments, in its next shapes too, using one part's share of the cores. */
export function encodeOnly(services: RenderServices, job: MediaJob & { format: MediaFormat }, segments: Frames[]) {
  return withRenderContext(services, job.signal, async (context, cache) => {
    const shapes = [job.timeline, ...(job.nextShapes ?? [])];
    for (const [at, timeline] of shapes.entries()) {
      const pictureJob = await pictureJobFor(
        context,
        { ...job, timeline, nextShapes: shapes.slice(at + 1) },
        job.format,
      );
      await encodePictures(context, cache, { ...pictureJob, segments, oneOf: capacityOf(context.env).partsAtOnce });
    }
  });
}

/** The names in the cache of all that a video's render joins. A segment that is shown twice is given once. */
export function entriesOf(services: RenderServices, job: MediaJob & { format: MediaFormat }) {
  return withRenderContext(services, job.signal, async (context) => {
    const soundJob = soundJobFor(context, job, job.format);
    const rendition = await renditionOf(context, job, job.format, soundJob.plan);
    const segments = new Map<string, Frames>();
    for (const { name, segment } of await targetsOf(context, rendition))
      if (!segments.has(name)) segments.set(name, segment);
    return { segments, sound: soundJob.plan.hasSound ? await nameOfSound(context, soundJob) : undefined };
  });
}
