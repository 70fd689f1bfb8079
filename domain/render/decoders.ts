import { groups } from 'd3-array';
import { splitAfter } from '../lists.ts';
import { even } from '../numbers.ts';
import type { Asset } from '../projects/asset.ts';
import { type FrameRate, frameLength, framesPerSecond, type Ticks, toSeconds, toTicks } from '../time.ts';
import type { MediaItem } from '../timeline/timeline.ts';
import { UNINDEXED, UNINDEXED_PREROLL_SECONDS } from './formats.ts';
import { type Frames, sourceTimeAt } from './frames.ts';
import { narrowGamut } from './gamut.ts';
import { decimal, type Graph, pixelFormat, rateOf, renumber, SCALABLE, TAG_BT709 } from './graph.ts';
import { type GraphicFrames, graphicFrames, isGraphic, rawVideoOptions } from './graphics.ts';
import { toneMapTable } from './hdr.ts';
import type { Size } from './input.ts';
import { MAX_SKIPPED } from './segments.ts';

/** A stored file for ffmpeg to open, and the options that go before it. */
export interface FfmpegInput {
  file: string;
  options: string[];
  /** Set where there is no file: these are drawn, and piped in. */
  drawn?: GraphicFrames;
}

/** One ffmpeg input. Cuts that follow each other closely in a source share it. */
interface Decoder {
  asset: Asset;
  speed: number;
  size: Size;
  /** Whether every frame is taken to have the shape of the first. */
  keepsShape: boolean;
  start: Ticks;
  /** The ranges that cuts take from it, in frames from `start`. */
  taps: (Frames & { label: string })[];
  /** The frames of the timeline at which its first tap starts and its last tap ends. */
  busyFrom: number;
  busyUntil: number;
}

export const pictureOf = (asset: Pick<Asset, 'picture'>): NonNullable<Asset['picture']> =>
  asset.picture ?? { width: 2, height: 2 };

/** The size to decode a source at, given the widest that it is shown. It is never upscaled here. */
export function workingSize(asset: Pick<Asset, 'picture'>, widest: number): Size {
  const { width, height } = pictureOf(asset);
  const shrink = Math.min(1, widest / width);
  return { width: Math.max(2, even(width * shrink)), height: Math.max(2, even(height * shrink)) };
}

/** Where to seek so that the frame showing at a time is among those decoded. */
export function seekFor(asset: Asset, time: Ticks): Ticks {
  const latest = Math.min(time, asset.duration - toTicks(0.2));
  // In Matroska, a seek to before the first keyframe finds nothing.
  if (asset.picture?.start && latest < asset.picture.start + toTicks(0.1)) return 0;
  return Math.max(0, latest - (UNINDEXED.test(asset.file) ? toTicks(UNINDEXED_PREROLL_SECONDS) : 0));
}

/**
 * Scales a source to its working size, in a pixel format. A recording may change shape midway, and those frames are
 * fitted inside the first shape, as a player fits them in its window. That copies every frame, so with `keepsShape`
 * ffmpeg fails at such a frame instead.
 */
function resize({ asset, size, keepsShape }: Decoder, options: string, format: string): string[] {
  const { width, height, alpha } = pictureOf(asset);
  // Quick rounding adds up in a large shrink, and would put a faint box around a clear logo.
  const rounding = alpha || asset.kind === 'image' ? ':flags=bicubic+accurate_rnd' : '';
  if (asset.kind === 'image') return [`scale=${size.width}:${size.height}:${options}${rounding}`, format];
  const side = (pixels: number, share: string) =>
    `'if(gt(${share},0.98),${pixels},${keepsShape ? 'nan' : `2*ceil(${pixels}*${share}/2)`})'`;
  const [wide, high] = [side(size.width, `dar*${height}/${width}`), side(size.height, `${width}/${height}/dar`)];
  const bars = `pad=${size.width}:${size.height}:-1:-1:${alpha ? 'black@0' : 'black'}:eval=frame`;
  return [`scale=${wide}:${high}:eval=frame:${options}${rounding}`, format, ...(keepsShape ? [] : [bars])];
}

/** Brings any source to square pixels and limited-range BT.709. */
function normalise(decoder: Decoder, files: Record<string, string>): string[] {
  const { colour, primaries, alpha = false, width, height } = pictureOf(decoder.asset);
  const toBt709 = 'out_color_matrix=bt709:out_range=tv';
  const finish = ['setsar=1', TAG_BT709];
  if (isGraphic(decoder.asset))
    return [TAG_BT709, `scale=${decoder.size.width}:${decoder.size.height}`, pixelFormat(alpha), ...finish];
  const fromRgb = [`scale=${toBt709}`, pixelFormat(alpha), ...finish];
  if (colour === 'pq' || colour === 'hlg') {
    files[`${colour}.cube`] = toneMapTable(colour);
    return [...resize(decoder, 'in_color_matrix=bt2020', 'format=gbrp10le'), `lut3d=${colour}.cube`, ...fromRgb];
  }
  // Players take untagged HD for BT.709, where ffmpeg would take it for BT.601.
  const matrix = colour === 'untagged' && Math.max(width, height) > 1024 ? ':colorspace=bt709' : '';
  const assumed = [SCALABLE + matrix];
  if (!primaries) return [...assumed, ...resize(decoder, toBt709, pixelFormat(alpha)), ...finish];
  const rgb = resize(decoder, 'out_range=pc', `format=${alpha ? 'gbrap16le' : 'gbrp16le'}`);
  return [...assumed, ...rgb, ...narrowGamut(primaries), ...fromRgb];
}

/** Where a decoder starts within one play of an animated picture, and how many more plays it reaches into. */
function withinPlay({ asset, start, speed, taps }: Decoder, fps: FrameRate): { start: Ticks; repeats: number } {
  const { plays = 1, duration } = asset;
  if (plays === 1) return { start, repeats: 0 };
  const playAt = (time: Ticks) => Math.min(Math.floor(time / duration), (plays || Infinity) - 1);
  const end = start + (taps.at(-1)?.to ?? 0) * frameLength(fps) * speed;
  return { start: start - playAt(start) * duration, repeats: playAt(end) - playAt(start) };
}

function open(decoder: Decoder, fps: FrameRate): { input: FfmpegInput; filters: string[] } {
  const { asset, speed, taps } = decoder;
  const { start, repeats } = withinPlay(decoder, fps);
  if (asset.kind === 'image') return { input: { file: asset.file, options: [] }, filters: ['trim=end_frame=1'] };
  const stretches = splitAfter(taps, (tap, next) => tap.to < next.from).map(
    (run) => `between(n,${run[0]?.from},${(run.at(-1)?.to ?? 0) - 1})`,
  );
  const select = stretches.length > 1 ? [`select='${stretches.join('+')}'`] : [];
  if (isGraphic(asset)) {
    const { graphic } = asset;
    const drawn = graphicFrames({ graphic, start: toSeconds(start), speed, fps, frames: taps.at(-1)?.to ?? 0 });
    return { input: { file: asset.file, options: rawVideoOptions(drawn), drawn }, filters: select };
  }
  // ffmpeg loses its place in a file that it both seeks in and repeats.
  const seek = repeats ? 0 : seekFor(asset, start);
  const { interlaced, decoder: codec } = pictureOf(asset);
  const options = [
    ...(codec ? ['-c:v', codec] : []),
    ...(repeats ? ['-stream_loop', asset.plays ? String(repeats) : '-1'] : []),
    // A recording may change size midway; the graph must carry on, or its frame counts would start again.
    ...['-reinit_filter', '0'],
    // At a variable rate, the frame on show at the seek point may have started long before it.
    ...(seek > 0 ? ['-noaccurate_seek', '-ss', decimal(toSeconds(seek))] : []),
  ];
  // The tenth of a frame keeps a source at twice the rate from sitting exactly on the rounding point.
  const shift = 0.1 / framesPerSecond(fps) - toSeconds(start - seek) / speed;
  const filters = [
    // yadif needs frames of one size, and the scaler passes those that have it.
    ...(interlaced
      ? [SCALABLE, 'scale=iw:ih:interl=-1', `yadif=deint=${interlaced === 'all' ? 'all' : 'interlaced'}`]
      : []),
    'tpad=stop=-1:stop_mode=clone',
    'settb=AVTB',
    `setpts=PTS/${speed}+(${decimal(shift)})/TB`,
    `fps=${rateOf(fps)}:start_time=0`,
    `trim=end_frame=${taps.at(-1)?.to}`,
    ...select,
  ];
  return { input: { file: asset.file, options }, filters };
}

/** Gives each of a decoder's taps its frames. */
function feedTaps(graph: Graph, source: string, { asset, taps }: Decoder, fps: FrameRate): void {
  let passed = 0;
  for (const [{ from, to, label }, branch] of graph.branches(source, taps)) {
    const trim = asset.kind === 'image' ? [] : [`trim=start_frame=${passed}:end_frame=${passed + to - from}`];
    graph.pipe([branch], [...trim, ...renumber(fps)], label);
    passed += to - from;
  }
}

/** Serves source frames from as few ffmpeg inputs as it can. Call `finish` once, after the last `read`. */
export function newDecoders(graph: Graph, fps: FrameRate, keepsShape = false) {
  const decoders: Decoder[] = [];

  /** The frame of a decoder's output at which a source time lies, or undefined if that decoder cannot serve it. */
  function offsetIn(decoder: Decoder, time: Ticks, frames: Frames): number | undefined {
    if (decoder.asset.kind === 'image') return 0;
    const step = frameLength(fps) * decoder.speed;
    const exact = (time - decoder.start) / step;
    const skipped = Math.round(exact) - (decoder.taps.at(-1)?.to ?? 0);
    const onGrid = Math.abs(exact - Math.round(exact)) < 0.05;
    const ahead = skipped >= 0 && skipped * step <= MAX_SKIPPED && frames.from >= decoder.busyUntil;
    return onGrid && ahead ? Math.round(exact) : undefined;
  }

  return {
    /** An item's source over some frames of the timeline. A still gives its one frame. */
    read(item: MediaItem, asset: Asset, frames: Frames, size: Size): string {
      const [time, speed] = [
        item.kind === 'image' ? item.sourceStart : sourceTimeAt(item, frames.from, fps),
        item.speed ?? 1,
      ];
      const matches = (each: Decoder) =>
        each.asset === asset &&
        each.speed === speed &&
        each.size.width === size.width &&
        each.size.height === size.height;
      let decoder = decoders.find((each) => matches(each) && offsetIn(each, time, frames) !== undefined);
      if (!decoder) {
        decoder = { asset, speed, size, keepsShape, start: time, taps: [], busyFrom: frames.from, busyUntil: 0 };
        decoders.push(decoder);
      }
      const [from, label] = [offsetIn(decoder, time, frames) ?? 0, graph.label()];
      decoder.taps.push({ from, to: from + frames.to - frames.from, label });
      decoder.busyUntil = frames.to;
      return label;
    },

    /** Decoders that read the same frames at the same time share an input, and at one size, its conversion too. */
    finish(files: Record<string, string>): FfmpegInput[] {
      const reading = (decoder: Decoder) => JSON.stringify([open(decoder, fps), decoder.busyFrom, decoder.busyUntil]);
      return groups(decoders, reading).map(([, sharing], index) => {
        const { input, filters } = open(sharing[0] as Decoder, fps);
        const conversions = groups(sharing, (decoder) => normalise(decoder, files).join(','));
        const decoded = graph.pipe([`[${index}:V:0]`], filters);
        for (const [[conversion, alike], branch] of graph.branches(decoded, conversions)) {
          for (const [decoder, source] of graph.branches(graph.pipe([branch], [conversion]), alike))
            feedTaps(graph, source, decoder, fps);
        }
        return input;
      });
    },
  };
}

export type Decoders = ReturnType<typeof newDecoders>;
