import type { Asset } from '../projects/asset.ts';
import { type FrameRate, frameLength, framesPerSecond, type Ticks, toSeconds, toTicks } from '../time.ts';
import type { MediaItem } from '../timeline/timeline.ts';
import { decimal, type Frames } from './curves.ts';
import { UNINDEXED } from './formats.ts';
import { even, type Graph, pixelFormat, rateOf, renumber, TAG_BT709 } from './graph.ts';
import { toneMapTable } from './hdr.ts';
import { type Size, sourceTimeAt } from './input.ts';
import { MOST_SKIPPED } from './segments.ts';

/** A stored file for ffmpeg to open, and the options that go before it. */
export interface Input {
  file: string;
  options: string[];
}

/** One decoder, which serves every cut that lies a little further on in its source. */
interface Reader {
  asset: Asset;
  speed: number;
  size: Size;
  start: Ticks;
  /** In frames from `start`. */
  taps: (Frames & { label: string })[];
  /** The frame of the timeline at which its last tap ends. */
  busyUntil: number;
}

/** With no index, a seek may land between keyframes and show nothing until the next. */
const UNINDEXED_RUN_UP = toTicks(12);
const MAYBE_INTERLACED = /\.(ts|mpg|mxf|avi)$/;

export const pictureOf = (asset: Asset): NonNullable<Asset['picture']> => asset.picture ?? { width: 2, height: 2 };

/** The size at which to hold a source that is shown `widest` pixels wide at most. It is never enlarged here. */
export function workingSize(asset: Asset, widest: number): Size {
  const { width, height } = pictureOf(asset);
  const shrink = Math.min(1, widest / width);
  return { width: Math.max(2, even(width * shrink)), height: Math.max(2, even(height * shrink)) };
}

/** Where to seek so that the frame showing at a time is among those decoded. */
export function seekFor(asset: Asset, time: Ticks): Ticks {
  const latest = Math.min(time, asset.duration - toTicks(0.2));
  return Math.max(0, latest - (UNINDEXED.test(asset.file) ? UNINDEXED_RUN_UP : 0));
}

/** Brings any source to square pixels and limited-range BT.709. */
function normalise({ asset, size }: Reader, files: Record<string, string>): string[] {
  const { colour, alpha = false, width, height } = pictureOf(asset);
  const scale = `scale=${size.width}:${size.height}`;
  const toBt709 = 'out_color_matrix=bt709:out_range=tv';
  const finish = [pixelFormat(alpha), 'setsar=1', TAG_BT709];
  if (colour === 'pq' || colour === 'hlg') {
    files[`${colour}.cube`] = toneMapTable(colour);
    return [
      `${scale}:in_color_matrix=bt2020`,
      'format=gbrp10le',
      `lut3d=${colour}.cube`,
      `scale=${toBt709}`,
      ...finish,
    ];
  }
  // Players take untagged HD for BT.709, where ffmpeg would take it for BT.601.
  const assumed = colour === 'untagged' && Math.max(width, height) > 1024 ? ['setparams=colorspace=bt709'] : [];
  return [...assumed, `${scale}:${toBt709}`, ...finish];
}

function open(reader: Reader, fps: FrameRate): { input: Input; filters: string[] } {
  const { asset, speed, start, taps } = reader;
  if (asset.kind === 'image') return { input: { file: asset.file, options: [] }, filters: ['trim=end_frame=1'] };
  const seek = seekFor(asset, start);
  const options = [
    // ffmpeg's own VP9 decoder drops transparency.
    ...(pictureOf(asset).alpha && asset.file.endsWith('.webm') ? ['-c:v', 'libvpx-vp9'] : []),
    // A recording may change size midway; the graph must carry on, or its frame counts would start again.
    ...['-reinit_filter', '0'],
    // At a variable rate, the frame on show at the seek point may have started long before it.
    ...(seek > 0 ? ['-noaccurate_seek', '-ss', decimal(toSeconds(seek))] : []),
  ];
  // The tenth of a frame keeps a source at twice the rate from sitting exactly on the rounding point.
  const shift = 0.1 / framesPerSecond(fps) - toSeconds(start - seek) / speed;
  const filters = [
    ...(MAYBE_INTERLACED.test(asset.file) ? ['yadif=deint=interlaced'] : []),
    'tpad=stop=-1:stop_mode=clone',
    'settb=AVTB',
    `setpts=PTS/${speed}+(${decimal(shift)})/TB`,
    `fps=${rateOf(fps)}:start_time=0`,
    `trim=end_frame=${taps.at(-1)?.to}`,
  ];
  if (taps.length > 1) filters.push(`select='${taps.map(({ from, to }) => `between(n,${from},${to - 1})`).join('+')}'`);
  return { input: { file: asset.file, options }, filters };
}

/** Hands out the frames of sources, opening as few inputs as it can. Call `finish` once, after the last `read`. */
export function newReaders(graph: Graph, fps: FrameRate) {
  const readers: Reader[] = [];

  /** How many frames into a reader a source time lies, if the reader can still serve it. */
  function offsetIn(reader: Reader, time: Ticks, frames: Frames): number | undefined {
    if (reader.asset.kind === 'image') return 0;
    const step = frameLength(fps) * reader.speed;
    const exact = (time - reader.start) / step;
    const skipped = Math.round(exact) - (reader.taps.at(-1)?.to ?? 0);
    const onGrid = Math.abs(exact - Math.round(exact)) < 0.05;
    const ahead = skipped >= 0 && skipped * step <= MOST_SKIPPED && frames.from >= reader.busyUntil;
    return onGrid && ahead ? Math.round(exact) : undefined;
  }

  return {
    /** An item's source over some frames of the timeline. A still gives its one frame. */
    read(item: MediaItem, asset: Asset, frames: Frames, size: Size): string {
      const [time, speed] = [sourceTimeAt(item, frames.from, fps), item.speed ?? 1];
      const suits = (each: Reader) =>
        each.asset === asset &&
        each.speed === speed &&
        each.size.width === size.width &&
        each.size.height === size.height;
      let reader = readers.find((each) => suits(each) && offsetIn(each, time, frames) !== undefined);
      if (!reader) {
        reader = { asset, speed, size, start: time, taps: [], busyUntil: 0 };
        readers.push(reader);
      }
      const [from, label] = [offsetIn(reader, time, frames) ?? 0, graph.label()];
      reader.taps.push({ from, to: from + frames.to - frames.from, label });
      reader.busyUntil = frames.to;
      return label;
    },

    finish(files: Record<string, string>): Input[] {
      return readers.map((reader, index) => {
        const { input, filters } = open(reader, fps);
        const source = graph.pipe([`[${index}:V:0]`], [...filters, ...normalise(reader, files)]);
        const branches = reader.taps.map(() => graph.label());
        graph.split(source, branches);
        let passed = 0;
        reader.taps.forEach(({ from, to, label }, tap) => {
          const trim =
            reader.asset.kind === 'image' ? [] : [`trim=start_frame=${passed}:end_frame=${passed + to - from}`];
          graph.pipe([branches[tap] ?? ''], [...trim, ...renumber(fps)], label);
          passed += to - from;
        });
        return input;
      });
    },
  };
}

export type Readers = ReturnType<typeof newReaders>;
