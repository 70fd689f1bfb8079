// Tells screen recordings and flat graphics from camera footage, by a few samples of their pixels.
import { statSync } from 'node:fs';
import { mean, range, sum } from 'd3-array';
import type { Asset } from '../../domain/projects/asset.ts';
import { decimal, SCALABLE } from '../../domain/render/graph.ts';
import { framesPerSecond, toSeconds } from '../../domain/time.ts';
import type { MediaServices } from '../media-services.ts';
import { FfmpegError, runFfmpeg, safeInput } from './ffmpeg.ts';
import { withSource } from './sources.ts';

/** Looking costs a tenth of a second, which a smaller or shorter recording would not win back. */
const WORTH_LOOKING = { pixels: 640 * 360, seconds: 12 };
/** Cameras write more than this, and screen recorders less, even at a constant bit rate. */
const MAX_BITS_A_PIXEL = 0.1;
/** At each of these shares of its length, two frames are compared. */
export const SAMPLED_PLACES = [0.2, 0.5, 0.8];
const FRAMES_APART = 5;
const SAMPLE = { width: 160, height: 90 };
/** The least share of the pixels that have one of the four commonest levels, and that do not change. */
const [FLAT, AT_REST] = [0.3, 0.98];

function flatShare(levels: Uint8Array): number {
  const counts = new Uint32Array(256);
  for (const level of levels) counts[level] = (counts[level] ?? 0) + 1;
  return sum(counts.sort().subarray(-4)) / levels.length;
}

const restingShare = (first: Uint8Array, later: Uint8Array) =>
  mean(first, (level, at) => Number(Math.abs(level - (later[at] ?? 0)) <= 2));

type Reader = Pick<MediaServices, 'programs' | 'storage' | 'env'> & { signal?: AbortSignal };

/** Pairs of grey frames from the middle of the picture, since its edges may be black bars. */
async function samplePairs(reader: Reader, { file, duration }: Asset): Promise<[Buffer, Buffer][]> {
  const two = `trim=end_frame=${FRAMES_APART + 1},framestep=${FRAMES_APART}`;
  const picked = `${SCALABLE},crop=iw/2:ih/2,scale=${SAMPLE.width}:${SAMPLE.height}:flags=neighbor,setsar=1,format=gray`;
  const chains = SAMPLED_PLACES.map((_, at) => `[${at}:V:0]${two},${picked},setpts=N[pair${at}];`);
  const graph = `${chains.join('')}${SAMPLED_PLACES.map((_, at) => `[pair${at}]`).join('')}concat=n=${SAMPLED_PLACES.length},setpts=N`;
  const { stdout } = await withSource(reader, file, (source) => {
    const inputs = SAMPLED_PLACES.flatMap((place) => [
      ...['-threads', '1', '-noaccurate_seek', '-ss', decimal(place * toSeconds(duration))],
      ...safeInput(source),
    ]);
    const output = ['-filter_complex', graph, '-fps_mode', 'passthrough', '-f', 'rawvideo', '-'];
    return runFfmpeg(reader.programs, [...inputs, ...output], { signal: reader.signal });
  });
  const size = SAMPLE.width * SAMPLE.height;
  const frame = (index: number) => stdout.subarray(index * size, (index + 1) * size);
  return stdout.length === 2 * SAMPLED_PLACES.length * size
    ? range(SAMPLED_PLACES.length).map((at) => [frame(2 * at), frame(2 * at + 1)])
    : [];
}

/** What can be told without decoding. A file that is missing is left for its render to report. */
export async function mayBeScreen({ storage }: Reader, asset: Asset): Promise<boolean> {
  const { width = 0, height = 0, fps } = asset.picture ?? {};
  const seconds = toSeconds(asset.duration);
  if (!fps || width * height < WORTH_LOOKING.pixels || seconds < WORTH_LOOKING.seconds) return false;
  const bytes =
    (await storage.bytesToFetch(asset.file)) ||
    statSync(await storage.pathOf(asset.file), { throwIfNoEntry: false })?.size;
  return bytes !== undefined && 8 * bytes <= MAX_BITS_A_PIXEL * width * height * framesPerSecond(fps) * seconds;
}

/** Whether a recording is mostly of flat colour, and mostly at rest. */
export async function isScreen(reader: Reader, asset: Asset): Promise<boolean> {
  const pairs = await samplePairs(reader, asset).catch((error) => {
    // Damage that matters to a render is reported by its encode, which can say where it is.
    if (error instanceof FfmpegError) return [];
    throw error;
  });
  const alike = pairs.filter(
    ([first, later]) => flatShare(first) >= FLAT && (restingShare(first, later) ?? 0) >= AT_REST,
  );
  return alike.length > SAMPLED_PLACES.length / 2;
}
