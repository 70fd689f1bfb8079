import type { Programs } from '../../config/settings.ts';
import { mergeRanges, type Range, toTicks } from '../../domain/time.ts';
import { FfmpegError, keepInSync, linesTo, runFfmpeg, type Source, safeInput } from './ffmpeg.ts';

/** A range of one stream of a file, in seconds. */
interface Span {
  path: Source;
  /** As ffmpeg names it, such as `0:a:1`. */
  stream: string;
  seek: number;
  seconds: number;
}

interface Reader {
  programs: Programs;
  signal?: AbortSignal;
}

/** Containers round their times, so packets this close are taken to touch. */
const SLACK = toTicks(0.05);

/** Where a stream has something to write with this codec, counted from the seek. */
async function coverage({ programs, signal }: Reader, span: Span, codec: string): Promise<Range[]> {
  const ranges: Range[] = [];
  let unit = 0;
  const onOutput = linesTo((line) => {
    const [, above, below] = /^#tb 0: (\d+)\/(\d+)/.exec(line) ?? [];
    if (above) unit = Number(above) / Number(below);
    if (line.startsWith('#')) return;
    const [, , time = 0, length = 0] = line.split(',').map(Number);
    const [start, end, last] = [toTicks(time * unit), toTicks((time + length) * unit) + SLACK, ranges.at(-1)];
    if (last && start >= last.start && start <= last.end) last.end = Math.max(last.end, end);
    else ranges.push({ start, end });
  });
  const input = [...(span.seek > 0 ? ['-ss', String(span.seek)] : []), ...safeInput(span.path)];
  const output = ['-map', span.stream, '-c', codec, '-t', String(span.seconds), '-f', 'framecrc', '-'];
  await runFfmpeg(programs, [...input, ...output, ...keepInSync([span.path])], { signal, onOutput }).catch((error) => {
    // ffmpeg gives up on a stream that is mostly damaged, and what it wrote until then still counts.
    if (!(error instanceof FfmpegError)) throw error;
  });
  return mergeRanges(ranges);
}

/** Where the file has packets of the stream. Pictures from before the first keyframe do not count: nothing shows them. */
export const storedRanges = (reader: Reader, span: Span): Promise<Range[]> => coverage(reader, span, 'copy');

/** Where the file has sound that does not decode. Silence, and a hole with no packets, are not damage. */
export async function undecodableSound(reader: Reader, span: Span): Promise<Range[]> {
  const [stored, decoded] = [await storedRanges(reader, span), await coverage(reader, span, 'pcm_s16le')];
  const holes = [{ end: 0 }, ...decoded].map(({ end }, at) => ({ start: end, end: decoded[at]?.start ?? Infinity }));
  return holes.flatMap((hole) =>
    mergeRanges(stored.map(({ start, end }) => ({ start: Math.max(start, hole.start), end: Math.min(end, hole.end) }))),
  );
}
