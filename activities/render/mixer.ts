import { open } from 'node:fs/promises';
import { DUCK_WINDOW } from '../../domain/render/gain.ts';
import { type AudioClip, SAMPLE_RATE } from '../../domain/render/sound.ts';

/** A clip ready to mix: the path of its decoded stem, and its gain at any sample of the timeline. */
export interface MixInput extends Pick<AudioClip, 'offset' | 'start' | 'end'> {
  path: string;
  gainAt(sample: number): number;
}

/** Stems and the mix are raw stereo floats. */
export const RAW_SOUND = ['-f', 'f32le', '-ar', String(SAMPLE_RATE), '-ac', '2'];
const BYTES_PER_SAMPLE = 8;
const BLOCK_SAMPLES = 2 * SAMPLE_RATE;
/** Gain is computed each millisecond, and interpolated in between. */
const GAIN_STEP = 48;

async function addInput(block: Float32Array, blockStart: number, input: MixInput): Promise<void> {
  const [from, to] = [Math.max(input.start, blockStart), Math.min(input.end, blockStart + block.length / 2)];
  const source = new Float32Array(Math.max(0, to - from) * 2);
  const file = await open(input.path);
  const position = (input.offset + from - input.start) * BYTES_PER_SAMPLE;
  await file.read(source, 0, source.byteLength, position).finally(() => file.close());

  for (let step = from, gain = input.gainAt(from); step < to; step += GAIN_STEP) {
    const end = Math.min(to, step + GAIN_STEP);
    const slope = (input.gainAt(end) - gain) / (end - step);
    for (let sample = step; sample < end; sample++, gain += slope) {
      const read = (sample - from) * 2;
      const write = (sample - blockStart) * 2;
      block[write] = (block[write] ?? 0) + (source[read] ?? 0) * gain;
      block[write + 1] = (block[write + 1] ?? 0) + (source[read + 1] ?? 0) * gain;
    }
  }
}

/**
 * Mixes inputs, which must be sorted by start, a block at a time. Doing it here and not in a filter graph puts every
 * cut on its exact sample, and takes the same memory for two cuts as for twenty thousand.
 */
export async function* mixBlocks(inputs: readonly MixInput[], length: number): AsyncGenerator<Float32Array> {
  let playing: MixInput[] = [];
  for (let start = 0, next = 0; start < length; start += BLOCK_SAMPLES) {
    const block = new Float32Array(Math.min(BLOCK_SAMPLES, length - start) * 2);
    playing = playing.filter((input) => input.end > start);
    for (let input = inputs[next]; input && input.start < start + BLOCK_SAMPLES; input = inputs[++next])
      playing.push(input);
    for (const input of playing) await addInput(block, start, input);
    yield block;
  }
}

/** The root mean square of each ducking window. */
export async function levelsOf(blocks: AsyncIterable<Float32Array>): Promise<number[]> {
  const levels: number[] = [];
  for await (const block of blocks) {
    for (let start = 0; start < block.length; start += DUCK_WINDOW * 2) {
      const window = block.subarray(start, start + DUCK_WINDOW * 2);
      levels.push(Math.sqrt(window.reduce((sum, sample) => sum + sample * sample, 0) / window.length));
    }
  }
  return levels;
}
