import type { FrameRate } from '../time.ts';

/** An ffmpeg filter graph in the making. Streams are known by their labels. */
export interface Graph {
  label(): string;
  /** Runs streams through filters, and returns what comes out. */
  pipe(inputs: string[], filters: string[], output?: string): string;
  split(input: string, outputs: string[]): void;
  text(): string;
}

export function newGraph(): Graph {
  const chains: string[] = [];
  let labels = 0;
  const label = () => `[s${labels++}]`;
  return {
    label,
    pipe(inputs, filters, output = label()) {
      chains.push(`${inputs.join('')}${filters.join(',') || 'null'}${output}`);
      return output;
    },
    split: (input, outputs) => void chains.push(`${input}split=${outputs.length}${outputs.join('')}`),
    text: () => chains.join(';\n'),
  };
}

export const rateOf = ({ num, den }: FrameRate): string => `${num}/${den}`;

/** Numbers frames from zero. Counting them, and never adding up seconds, is what keeps 200 cuts in step. */
export const renumber = ({ num, den }: FrameRate): string[] => [`settb=${den}/${num}`, 'setpts=N'];

/** States the rate, and makes each frame last one tick of it. A still's frames otherwise keep a 25th of a second. */
export const evenly = (fps: FrameRate): string => `fps=${rateOf(fps)}:eof_action=pass`;

export const TAG_BT709 = 'setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709';
export const pixelFormat = (alpha: boolean): string => `format=${alpha ? 'yuva420p' : 'yuv420p'}`;
export const even = (value: number): number => 2 * Math.round(value / 2);
