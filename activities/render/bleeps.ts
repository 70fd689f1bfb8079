import { open } from 'node:fs/promises';
import { SAMPLE_RATE, type Stem, toSamples } from '../../domain/render/sound.ts';
import { clippedTo } from '../../domain/timeline/ranges.ts';

const TONE_HZ = 1000;
/** Each end fades over 5 ms, so as not to click. */
const FADE_SAMPLES = 240;
const BYTES_PER_SAMPLE = 8;
const BLOCK_SAMPLES = 10 * SAMPLE_RATE;

/** Writes a tone over the bleeped parts of a decoded stem. It has the level of what it replaces, so it never startles. */
export async function writeBleeps({ bleeps, start, end, speed }: Stem, path: string): Promise<void> {
  if (!bleeps) return;
  const file = await open(path, 'r+');
  try {
    for (const range of clippedTo(bleeps, { start, end })) {
      const [from, to] = [range.start, range.end].map((time) => toSamples((time - start) / speed)) as [number, number];
      for (let first = from; first < to; first += BLOCK_SAMPLES) {
        const block = new Float32Array(2 * Math.min(BLOCK_SAMPLES, to - first));
        await file.read(block, 0, block.byteLength, first * BYTES_PER_SAMPLE);
        const level = Math.sqrt(block.reduce((sum, sample) => sum + sample * sample, 0) / block.length);
        const tone = block.map((_, index) => {
          const sample = first + (index >> 1);
          const fade = Math.min(1, (sample - from) / FADE_SAMPLES, (to - sample) / FADE_SAMPLES);
          return level * fade * Math.sin((2 * Math.PI * TONE_HZ * sample) / SAMPLE_RATE);
        });
        await file.write(tone, 0, tone.byteLength, first * BYTES_PER_SAMPLE);
      }
    }
  } finally {
    await file.close();
  }
}
