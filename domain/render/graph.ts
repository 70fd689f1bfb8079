import type { FrameRate } from '../time.ts';

/** Builds an ffmpeg filter graph. Each stream is a label, such as `[s3]`. */
export interface Graph {
  label(): string;
  /** Adds a filter chain, and returns the label of its output. */
  pipe(inputs: string[], filters: string[], output?: string): string;
  split(input: string, outputs: string[]): void;
  /** Pairs each reader with a copy of a stream. */
  branches<T>(input: string, readers: T[]): [T, string][];
  text(): string;
}

export function newGraph(): Graph {
  const chains: string[] = [];
  let labels = 0;
  const label = () => `[s${labels++}]`;
  const split = (input: string, outputs: string[]) =>
    void chains.push(`${input}split=${outputs.length}${outputs.join('')}`);
  return {
    label,
    pipe(inputs, filters, output = label()) {
      chains.push(`${inputs.join('')}${filters.join(',') || 'null'}${output}`);
      return output;
    },
    split,
    branches(input, readers) {
      const outputs = readers.length > 1 ? readers.map(label) : [input];
      if (readers.length > 1) split(input, outputs);
      return readers.map((reader, index) => [reader, outputs[index] as string]);
    },
    text: () => chains.join(';\n'),
  };
}

export const rateOf = ({ num, den }: FrameRate): string => `${num}/${den}`;

/** Restamps frames by their index. Adding up seconds instead would drift over many cuts. */
export const renumber = ({ num, den }: FrameRate): string[] => [`settb=${den}/${num}`, 'setpts=N'];

/** Without this, the frames of a still keep ffmpeg's default duration of 1/25 s. */
export const constantRate = (fps: FrameRate): string => `fps=${rateOf(fps)}:eof_action=pass`;

export const TAG_BT709 = 'setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709';
/** Goes before a source is scaled. ffmpeg 9 refuses some transfers and primaries, though it is not asked to convert them. */
export const SCALABLE = 'setparams=color_primaries=bt709:color_trc=bt709';
export const pixelFormat = (alpha: boolean): string => `format=${alpha ? 'yuva420p' : 'yuv420p'}`;

export const decimal = (value: number): string => String(Number(value.toFixed(6)));

/**
 * An ffmpeg expression for per-frame values, as a binary tree of linear pieces. Easing is computed here and not by
 * ffmpeg, so that picture, text and sound all follow the same curves.
 */
export function expressionFor(values: readonly number[], frame: string, tolerance: number): string {
  const between = (first: number, last: number): string => {
    const start = values[first] ?? 0;
    const slope = ((values[last] ?? 0) - start) / (last - first || 1);
    const onLine = (value: number, step: number) => Math.abs(start + slope * step - value) <= tolerance;
    if (values.slice(first, last + 1).every(onLine)) return `${decimal(start)}+(${frame}-${first})*(${decimal(slope)})`;
    const middle = (first + last + 1) >> 1;
    return `if(lt(${frame},${middle}),${between(first, middle - 1)},${between(middle, last)})`;
  };
  return between(0, values.length - 1);
}
