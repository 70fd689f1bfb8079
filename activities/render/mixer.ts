import { open } from 'node:fs/promises';
import { DUCK_WINDOW, SAMPLE_RATE, type Voice } from '../../domain/render/sound.ts';

/** A voice, ready to mix: its decoded stem, and its gain at any sample of the timeline. */
export interface Part extends Pick<Voice, 'offset' | 'start' | 'end'> {
  path: string;
  gainAt(sample: number): number;
}

/** Stems and the mix are raw stereo floats. */
export const RAW_SOUND = ['-f', 'f32le', '-ar', String(SAMPLE_RATE), '-ac', '2'];
const BYTES_PER_SAMPLE = 8;
const BLOCK = 2 * SAMPLE_RATE;
/** Gain is worked out each millisecond, and slides in between. */
const GAIN_STEP = 48;

async function addPart(block: Float32Array, blockStart: number, part: Part): Promise<void> {
  const [from, to] = [Math.max(part.start, blockStart), Math.min(part.end, blockStart + block.length / 2)];
  const source = new Float32Array(Math.max(0, to - from) * 2);
  const file = await open(part.path);
  const action = (part.offset + from - part.start) * BYTES_PER_SAMPLE;
  await file.read(source, 0, source.byteLength, action).finally(() => file.close());

  for (let step = from, gain = part.gainAt(from); step < to; step += GAIN_STEP) {
    const end = Math.min(to, step + GAIN_STEP);
    const slope = (part.gainAt(end) - gain) / (end - step);
    for (let sample = step; sample < end; sample++, gain += slope) {
      const read = (sample - from) * 2;
      const write = (sample - blockStart) * 2;
      block[write] = (block[write] ?? 0) + (source[read] ?? 0) * gain;
      block[write + 1] = (block[write + 1] ?? 0) + (source[read + 1] ?? 0) * gain;
    }
  }
}

/**
 * The sum of some parts, sorted by start, a block at a time. Mixing here and not in a filter graph puts every cut on
 * its exact sample, and takes the same memory for two cuts as for twenty thousand.
 */
export async function* mix(parts: readonly Part[], length: number): AsyncGenerator<Float32Array> {
  let playing: Part[] = [];
  for (let start = 0, next = 0; start < length; start += BLOCK) {
    const block = new Float32Array(Math.min(BLOCK, length - start) * 2);
    playing = playing.filter((part) => part.end > start);
    for (let part = parts[next]; part && part.start < start + BLOCK; part = parts[++next]) playing.push(part);
    for (const part of playing) await addPart(block, start, part);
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
