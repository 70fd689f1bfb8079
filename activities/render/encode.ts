// Runs one compiled graph, with an encoder for each of its pictures.
import { mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { capabilitiesOf, fedInput, keepInSync, runFfmpeg, safeInput } from '../../adapters/ffmpeg/ffmpeg.ts';
import { withSources } from '../../adapters/ffmpeg/sources.ts';
import { Refusal } from '../../domain/errors.ts';
import { outputsOf, type SegmentWork } from '../../domain/render/compile.ts';
import type { RenderContext } from './context.ts';

interface Encoding {
  /** For each picture: the arguments that choose its codec and format, and the file to write. */
  outputs: { args: string[]; path: string }[];
  threads: { reading: number; encoding: number };
  onProgress?: (seconds: number) => void;
}

interface Encoded {
  frames: number;
  detections: string;
  /** Of the whole run. */
  log: string;
}

/** Only at this level does ffmpeg give the frame count of every output. Levels are tagged for `hasDecodeErrors`. */
const LOG_WITH_COUNTS = ['-v', 'level+verbose'];

const framesWritten = (log: string, output: number) =>
  Number(new RegExp(`Output stream #${output}:0 .* (\\d+) packets muxed`).exec(log)?.[1] ?? 0);

/** libass draws an empty box for a character that no font has, and calls that success. */
function requireGlyphs(log: string): void {
  for (const [, code = ''] of log.matchAll(/failed to find any fallback with glyph 0x(\w+)/g)) {
    const character = String.fromCodePoint(Number.parseInt(code, 16));
    if (/\p{Default_Ignorable_Code_Point}|\p{Cc}/u.test(character)) continue;
    const advice = 'Install one that has it on the worker, or give the text a font of its own';
    throw new Refusal('configuration', `No font can draw "${character}" (U+${code.padStart(4, '0')}). ${advice}.`);
  }
}

export async function encode(
  context: RenderContext,
  work: SegmentWork,
  { outputs, threads, onProgress }: Encoding,
): Promise<Encoded[]> {
  const { programs, storage, signal } = context;
  const cwd = `${outputs[0]?.path}.work`;
  await rm(cwd, { recursive: true, force: true });
  await mkdir(join(cwd, 'fonts'), { recursive: true });
  for (const [name, text] of Object.entries({ ...work.files, graph: work.graph }))
    await writeFile(join(cwd, name), text);
  for (const font of work.fonts) await symlink(await storage.pathOf(font), join(cwd, 'fonts', font));

  const drawn = work.inputs.flatMap((input) => input.drawn ?? []);
  // The engine is slow to load, and most renders do not need it.
  const feeds = await Promise.all(
    drawn.map(async (frames) => (await import('../../adapters/graphics/frames.ts')).drawFrames(context, frames)),
  );
  const { graphFileOption, encodesInParallel } = await capabilitiesOf(programs);
  const threadsEach = Math.ceil(threads.encoding / (encodesInParallel ? outputs.length : 1));
  const stored = work.inputs.flatMap((input) => (input.drawn ? [] : input.file));
  const { log } = await withSources(context, stored, (sourceOf) => {
    const inputs = work.inputs.flatMap(({ file, options, drawn: frames }) => [
      ...['-threads', String(threads.reading)],
      ...options,
      ...(frames ? fedInput(drawn.indexOf(frames)) : safeInput(sourceOf(file))),
    ]);
    const args = [
      ...LOG_WITH_COUNTS,
      ...['-filter_complex_threads', String(threads.reading)],
      ...inputs,
      ...[graphFileOption, 'graph'],
      ...outputs.flatMap(({ args, path }, index) => [
        ...['-map', outputsOf(index).picture, '-threads', String(threadsEach)],
        ...[...args, `file:${path}`],
      ]),
      ...outputs.flatMap((_, index) => ['-map', outputsOf(index).checked, '-f', 'null', '-']),
      ...keepInSync(work.inputs.map(({ file }) => file)),
    ];
    return runFfmpeg(programs, args, { cwd, signal, onProgress, feeds });
  });
  requireGlyphs(log);
  const encoded = await Promise.all(
    outputs.map(async (_, index) => ({
      frames: framesWritten(log, index),
      detections: await readFile(join(cwd, outputsOf(index).detections), 'utf8'),
      log,
    })),
  );
  await rm(cwd, { recursive: true });
  return encoded;
}
