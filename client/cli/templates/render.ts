import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { isUrl } from '../../../adapters/feeds/feed.ts';
import { extensionOf, formatCalled, replaceFile, requireWritable } from '../../../adapters/files/out-file.ts';
import { layoutProblems } from '../../../adapters/graphics/check.ts';
import { describeLocal, localPathOf } from '../../../adapters/graphics/local-media.ts';
import { drawPreview, encodePreview } from '../../../adapters/graphics/preview.ts';
import type { Env } from '../../../config/env.ts';
import type { Programs } from '../../../config/settings.ts';
import { messageOf, refuse } from '../../../domain/errors.ts';
import { LIMITS, requireWithin } from '../../../domain/limits.ts';
import { CONTAINERS, isMediaFormat, isPictureFormat } from '../../../domain/render/formats.ts';
import type { Size } from '../../../domain/render/input.ts';
import { fillingFor, PLACEHOLDER, requireFilled, slotNamed, withSamples } from '../../../domain/templates/filling.ts';
import { TEMPLATE_LIMITS } from '../../../domain/templates/limits.ts';
import { previewGraphic } from '../../../domain/templates/preview.ts';
import { framesPerSecond, nearestFrameRate } from '../../../domain/time.ts';
import { canvasSide } from '../../../domain/timeline/timeline.ts';
import { parseEnv } from '../../../stack/env.ts';
import { findOrInstall } from '../../../stack/install.ts';
import { FFMPEG, siblingProgram } from '../../../stack/programs.ts';
import { openFolderStorage } from '../../../store/media/storage.ts';
import { globalOptions } from '../options.ts';
import { print, red, say, yellow } from '../output.ts';
import { openSource, type TemplateSource } from './source.ts';

interface RenderOptions {
  out: string;
  set?: Record<string, string>;
  ref?: string[];
  size?: Size;
  seconds?: number;
  fps?: number;
  at?: number;
  brand?: boolean;
  watch?: boolean;
}

const NO_PROGRAMS: Programs = { ffmpeg: '', ffprobe: '', flite: '' };

/** What to write, checked before anything is read or drawn. */
function outputOf({ out, size = { width: 1080, height: 1920 }, seconds, fps: rate = 30, at }: RenderOptions) {
  const format = formatCalled(extensionOf(out));
  if (!format || !(isPictureFormat(format) || (isMediaFormat(format) && CONTAINERS[format].video)))
    refuse(`${out} must end in .mp4, .mov, .mkv, .webm, .png or .jpg.`);
  if (![size.width, size.height].every((side) => canvasSide.safeParse(side).success))
    refuse(`Each side of --size must be an even number from 16 to ${LIMITS.canvasPixels}.`);
  const fps = nearestFrameRate(rate);
  const nearest = Number(framesPerSecond(fps).toFixed(3));
  if (Math.abs(nearest - rate) > 0.01)
    refuse(`${rate} is not a frame rate that a video can have; the nearest is ${nearest}.`);
  if (seconds === 0) refuse('--seconds must be more than 0.');
  requireWithin(seconds ?? 0, TEMPLATE_LIMITS.seconds, 'Seconds of one template');
  if (at !== undefined && !isPictureFormat(format))
    refuse('--at picks the moment of a still, so --out must be a .png or a .jpg.');
  return { format, size, fps };
}

/** What one command shares between its drawings. */
interface RenderSession {
  env: Env;
  folder: string;
  signal: AbortSignal;
  programs(): Promise<Programs>;
  /** A URL is downloaded once. */
  pathOf(source: string): Promise<string>;
}

function openSession(folder: string, signal: AbortSignal): RenderSession {
  const env = parseEnv();
  const paths = new Map<string, Promise<string>>();
  const server = globalOptions.server && new URL(globalOptions.server).origin;
  let found: Promise<Programs> | undefined;
  return {
    env,
    folder,
    signal,
    programs: () =>
      (found ??= findOrInstall(FFMPEG, env).then((ffmpeg) => ({
        ...NO_PROGRAMS,
        ffmpeg,
        ffprobe: siblingProgram(ffmpeg, 'ffprobe'),
      }))),
    pathOf(source) {
      const trustedOrigin = server && source.startsWith(`${server}/`) ? server : env.GREENLIGHT_MEDIA_ORIGIN;
      const path = paths.get(source) ?? localPathOf(source, folder, { trustedOrigin, signal });
      paths.set(source, path);
      return path;
    },
  };
}

async function graphicFor({ read, brand }: TemplateSource, options: RenderOptions, session: RenderSession) {
  const { pathOf } = session;
  const template = await read();
  const { slots } = template;
  const given = Object.entries(options.set ?? {});
  const filled = fillingFor(template, brand, given);
  // Samples never mix with real words, so a video that someone posts cannot show a made-up price.
  const hasText = given.some(([name]) => slotNamed(slots, name).type === 'text');
  const filling = hasText ? filled : withSamples(filled, slots);
  requireFilled(slots, filling);

  const sources = [...new Set(Object.values(filling.media))].filter((source) => source !== PLACEHOLDER);
  const described = sources.map(async (source) => {
    const name = basename(isUrl(source) ? new URL(source).pathname : source);
    return [source, await describeLocal(await pathOf(source), name, session)] as const;
  });
  const media = new Map(await Promise.all(described));
  const { format, size } = outputOf(options);
  const font = brand.font && (await pathOf(brand.font));
  const transparent = template.overlay && format === 'png';
  return previewGraphic(
    template,
    filling,
    { ...size, seconds: options.seconds, colours: brand.colours, font, transparent },
    media,
  );
}

async function draw(source: TemplateSource, options: RenderOptions, session: RenderSession): Promise<void> {
  const { out, at } = options;
  const { env, folder, signal } = session;
  const { format, fps } = outputOf(options);
  const [graphic] = await Promise.all([
    graphicFor(source, options, session),
    isPictureFormat(format) || session.programs(),
  ]);
  const { width, height, seconds } = graphic;
  if (at !== undefined && at > seconds) refuse(`--at ${at} is past the end: the template lasts ${seconds} s.`);
  const isStill = isPictureFormat(format) && Object.values(graphic.media).every(({ kind }) => kind === 'image');
  const storage = { ...openFolderStorage(folder), pathOf: async (path: string) => path };
  const services = { env, storage, programs: isStill ? NO_PROGRAMS : await session.programs() };

  // It refuses what cannot be drawn, before ffmpeg is started.
  const warnings = await layoutProblems([graphic], storage);
  await replaceFile(out, async (temporary) => {
    if (isPictureFormat(format)) await writeFile(temporary, await drawPreview(services, graphic, format, at));
    else if (isMediaFormat(format)) await encodePreview(services, graphic, { format, fps, signal }, temporary);
  });
  for (const warning of warnings) say(`${yellow('Warning:')} ${warning}`);
  print({ path: resolve(out), width, height, seconds, warnings }, () => [resolve(out)]);
}

/** Draws a template on this machine: no run, no project and no record. */
export async function renderTemplate(given: string, options: RenderOptions): Promise<void> {
  outputOf(options);
  const files = [given, ...Object.values(options.set ?? {}), ...(options.ref ?? [])].filter((path) => existsSync(path));
  await requireWritable(options.out, files);
  const source = await openSource(given, options);
  if (options.watch && files.length === 0) refuse('--watch needs a file to watch: give the template as FILE.html.');

  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stop.abort(new Error('It was stopped.')));
  const folder = await mkdtemp(join(tmpdir(), 'greenlight-'));
  const drawOnce = draw.bind(null, source, options, openSession(folder, stop.signal));
  try {
    if (!options.watch) return await drawOnce();
    const { repeatOnChange } = await import('./watch.ts');
    say('Watching for changes. Ctrl-C stops it.');
    const report = (error: unknown) => void (stop.signal.aborted || say(`${red('Error:')} ${messageOf(error)}`));
    await repeatOnChange(files, stop.signal, () => drawOnce().catch(report));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
