import { extname, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Duplex, Readable } from 'node:stream';
import { execa } from 'execa';
import type { Programs } from '../../config/settings.ts';
import { Refusal } from '../../domain/errors.ts';
import type { TextMatrix } from '../../domain/render/ass.ts';
import { UNINDEXED } from '../../domain/render/formats.ts';

/** Containers that hold their own media. Playlists (concat, HLS, DASH) name other files and addresses, and stay out. */
const CONTAINERS = 'mov,matroska,avi,mpegts,mpeg,flv,asf,mxf,dv,gif,wav,w64,aiff,caf,mp3,flac,ogg,aac,ac3,amr';

/** Left to itself, ffmpeg may read a picture's name as a pattern for a numbered series of files. */
export const IMAGE_DEMUXERS: Record<string, string> = {
  png: 'png_pipe',
  apng: 'apng',
  jpg: 'jpeg_pipe',
  webp: 'webp_pipe',
  bmp: 'bmp_pipe',
  tif: 'tiff_pipe',
  avif: 'mov',
};

/** A file's path, or the address on this machine at which `withSources` serves it. Text is never taken for an address. */
export type Source = string | URL;

/** The arguments that open a user's file and nothing else, for ffmpeg or ffprobe. Put `-ss` and the like before them. */
export function safeInput(path: Source, extension = extname(String(path)).slice(1)): string[] {
  const reader = IMAGE_DEMUXERS[extension];
  const format = reader ? ['-f', reader] : ['-format_whitelist', CONTAINERS];
  if (path instanceof URL) return ['-protocol_whitelist', 'http,tcp', '-http_proxy', '', ...format, '-i', path.href];
  return ['-protocol_whitelist', 'file', ...format, '-i', `file:${resolve(path)}`];
}

/**
 * In a transport or program stream, ffmpeg counts time from the first stream in use, so picture and sound read
 * separately would lose their offset. Append these arguments, a null output that uses every stream, to keep it.
 */
export function keepInSync(paths: Source[]): string[] {
  const maps = paths.flatMap((path, index) =>
    UNINDEXED.test(String(path)) ? ['-map', `${index}:v?`, '-map', `${index}:a?`] : [],
  );
  return maps.length > 0 ? [...maps, '-c', 'copy', '-t', '0', '-f', 'null', '-'] : [];
}

const FIRST_FEED = 3;

/** The arguments that open one of a run's `feeds`. Put its format before them. */
export const fedInput = (index: number): string[] => ['-i', `pipe:${FIRST_FEED + index}`];

export interface RunOptions {
  /** Run in the job's folder with plain file names, and no path needs escaping inside a filter. */
  cwd?: string;
  signal?: AbortSignal;
  /** Called with the seconds of output written so far. */
  onProgress?: (seconds: number) => void;
  /** Filters that measure, such as silencedetect, report at `info`. The default is `error`. */
  logLevel?: 'error' | 'warning' | 'info';
  stdin?: Uint8Array | Readable;
  /** Further inputs. Each chunk is written out before the next is asked for, so its bytes may be used again. */
  feeds?: AsyncIterable<Uint8Array>[];
  /** Takes standard output as it comes, in place of collecting it. */
  onOutput?: (chunk: Buffer) => void | Promise<void>;
}

export interface RunResult {
  stdout: Buffer;
  log: string;
}

/** As when memory runs out. That says nothing of the file, so it is no FfmpegError. */
export class FfmpegKilled extends Error {
  override readonly name = 'FfmpegKilled';
  override readonly message = 'ffmpeg was killed.';
}

export class FfmpegError extends Error {
  override readonly name: string = 'FfmpegError';
  readonly log: string;

  constructor(log: string, ending: string) {
    const lines = log.split('\n').map((line) => line.trim());
    const reason =
      lines.find((line) => /\[(error|fatal)\]/.test(line)) ??
      lines.find((line) => /error|invalid|no such|not found|no space|failed|cannot/i.test(line));
    super(`ffmpeg failed (${ending})${reason ? `: ${reason.replace(/^(\[[^\]]+\] )+/, '').slice(0, 300)}` : '.'}`);
    this.log = log;
  }
}

/**
 * Put this before an input whose sound is filtered. Where the sound's format changes, ffmpeg would start its filters
 * again, and lose its place. With this it stops, and the run rejects with a SoundChanged.
 */
export const STEADY_SOUND = ['-reinit_filter:a', '0'];

export class SoundChanged extends FfmpegError {
  override readonly name = 'SoundChanged';
  readonly #args: string[];

  constructor(log: string, ending: string, args: string[]) {
    super(log, ending);
    this.#args = args;
  }

  /** Whether it was this stored file that was being read. */
  isIn(file: string): boolean {
    return this.#args.some((arg) => arg.endsWith(file));
  }
}

/** An `onOutput` that hands on each whole line. */
export function linesTo(onLine: (line: string) => void): (chunk: Buffer) => void {
  let rest = '';
  return (chunk) => {
    const lines = (rest + chunk.toString()).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) onLine(line);
  };
}

const PROGRESS_LINE = /^(frame|fps|stream_\w+|bitrate|total_size|out_time\w*|dup_frames|drop_frames|speed|progress)=/;
/** A damaged hour of video can log a line for every block of every frame. */
const MAX_LOG_LINES = 500_000;

/** Stops early if the program closes the pipe: its exit status then says why. */
async function feed(pipe: Duplex, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  pipe.on('error', () => {});
  for await (const chunk of chunks) if (await new Promise((written) => pipe.write(chunk, written))) return;
  pipe.end();
}

/** Settles only once the program has exited, so a cancel leaves nothing running. */
async function run(program: string, env: Programs['env'], args: string[], options: RunOptions): Promise<RunResult> {
  const { cwd, signal, onProgress, onOutput, stdin, feeds = [] } = options;
  signal?.throwIfAborted();
  const child = execa(program, args, {
    cwd,
    env: { ...env, AV_LOG_FORCE_NOCOLOR: '1' },
    cancelSignal: signal,
    killSignal: 'SIGKILL',
    buffer: false,
    reject: false,
    input: stdin,
    stdio: [stdin ? 'pipe' : 'ignore', 'pipe', 'pipe', ...feeds.map(() => 'pipe' as const)],
  });

  const lines: string[] = [];
  createInterface({ input: child.stderr }).on('line', (line) => {
    if (line.startsWith('out_time_us=')) onProgress?.(Math.max(0, Number(line.slice(12)) / 1e6 || 0));
    else if (!PROGRESS_LINE.test(line) && lines.length < MAX_LOG_LINES) lines.push(line);
  });

  const chunks: Buffer[] = [];
  async function readOutput(): Promise<void> {
    for await (const chunk of child.stdout) await (onOutput ? onOutput(chunk) : chunks.push(chunk));
  }
  const pipes = [readOutput(), ...feeds.map((each, at) => feed(child.stdio[FIRST_FEED + at] as Duplex, each))];
  try {
    await Promise.all(pipes);
  } catch (error) {
    child.kill();
    await Promise.allSettled([child, ...pipes]);
    signal?.throwIfAborted();
    throw error;
  }

  const result = await child;
  signal?.throwIfAborted();
  if (result.code === 'ENOENT') throw new Refusal('configuration', `${program} is missing. Run: greenlight doctor`);
  if (result.signal === 'SIGKILL') throw new FfmpegKilled();
  const log = lines.join('\n');
  const ending = result.signal ?? `exit status ${result.exitCode}`;
  if (log.includes('Changing audio frame properties')) throw new SoundChanged(log, ending, args);
  if (result.exitCode !== 0) throw new FfmpegError(log, ending);
  return { stdout: Buffer.concat(chunks), log };
}

/** Rejects with the signal's reason when cancelled, and with an FfmpegError when ffmpeg fails. */
export function runFfmpeg(programs: Programs, args: string[], options: RunOptions = {}): Promise<RunResult> {
  const progress = options.onProgress ? ['-progress', 'pipe:2'] : [];
  const quiet = ['-hide_banner', '-nostdin', '-nostats', '-y', '-v', options.logLevel ?? 'error'];
  return run(programs.ffmpeg, programs.env, [...quiet, ...progress, ...args], options);
}

export function runFfprobe(programs: Programs, args: string[], options: RunOptions = {}): Promise<RunResult> {
  return run(programs.ffprobe, programs.env, ['-hide_banner', '-v', options.logLevel ?? 'error', ...args], options);
}

/** Where builds of ffmpeg differ in ways that matter here. */
interface Capabilities {
  /** Names the build, with its libraries and configuration. */
  build: string;
  /** The option that reads a filter graph from a file. */
  graphFileOption: '-filter_complex_script' | '-/filter_complex';
  textMatrix: TextMatrix;
  /** Whether the encoders of one run work at the same time, and not in turn. */
  encodesInParallel: boolean;
}

async function detectCapabilities(programs: Programs): Promise<Capabilities> {
  const build = (await runFfmpeg(programs, ['-version'])).stdout.toString();
  const sinceVersion7 = Number(/^libavfilter +(\d+)/m.exec(build)?.[1]) >= 10;
  return {
    build,
    graphFileOption: sinceVersion7 ? '-/filter_complex' : '-filter_complex_script',
    textMatrix: sinceVersion7 ? 'bt709' : 'bt601',
    encodesInParallel: sinceVersion7,
  };
}

const cache = new Map<string, Capabilities>();

export async function capabilitiesOf(programs: Programs): Promise<Capabilities> {
  const capabilities = cache.get(programs.ffmpeg) ?? (await detectCapabilities(programs));
  cache.set(programs.ffmpeg, capabilities);
  return capabilities;
}
