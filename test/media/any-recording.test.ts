import { expect, test } from 'vitest';
import { framesPerSecond } from '../../domain/time.ts';
import { furthest } from '../render/cutting-room.ts';
import { onsets, openLibrary } from './library.ts';
import { drawRecording, FLASH_AT, makeRecording, PART_SECONDS, PATCH } from './recordings.ts';

// RECORDINGS=1-500 tries those seeds, and RECORDINGS=7,12 just those two.
const seeds = (process.env.RECORDINGS ?? '4,7,19').split(',').flatMap((part) => {
  const [first, last = first] = part.split('-').map(Number);
  return Array.from({ length: last - first + 1 }, (_, at) => first + at);
});
const library = openLibrary();

async function eventsIn(path, fps) {
  const [frames, samples] = await Promise.all([library.frames(path, 12, 8), library.samples(path, 1)]);
  return {
    frames,
    flashes: onsets(frames, fps, (frame) => frame.at(0.2, 0.5)[1] > 128),
    beeps: onsets(samples, 48_000, (sample) => Math.abs(sample) > 0.1),
  };
}

test.each(seeds.map((seed) => [seed, Object.values(drawRecording(seed)).join(', ')]))(
  'a recording keeps its length, rate, sync and colour: %i (%s)',
  async (seed) => {
    const recording = drawRecording(seed);
    const asset = await library.imported(makeRecording(library, `seed-${seed}`, recording));
    const [num, den = 1] = recording.rate.split('/').map(Number);
    expect(asset.picture.fps).toEqual({ num, den });
    expect(Boolean(asset.cutOff)).toBe(recording.clock === 'cut off' && recording.container !== 'vob');

    const fps = framesPerSecond(asset.picture.fps);
    const { frames, flashes, beeps } = await eventsIn(await library.played(asset), fps);
    const extra = frames.length / fps - 2 * PART_SECONDS;
    // An encoder pads the sound at each end of a part. Of a cut-off file, most of a fifth second is there.
    expect(extra).toBeGreaterThan(recording.clock === 'cut off' ? -0.7 : -1 / fps);
    expect(extra).toBeLessThan(recording.clock === 'cut off' ? 1 : 0.15);
    expect([flashes.length, beeps.length]).toEqual([2, 2]);
    expect(Math.abs(flashes[0] - FLASH_AT)).toBeLessThan(0.1);
    for (const part of [0, 1]) expect(Math.abs(flashes[part] - beeps[part])).toBeLessThanOrEqual(1 / fps + 0.002);
    for (const frame of [frames[5], frames.at(-10)]) expect(furthest(frame.at(0.8, 0.5), PATCH)).toBeLessThanOrEqual(4);

    // A cut that starts inside the second part finds it where the whole had it.
    const from = Math.round((PART_SECONDS + 0.6) * fps) / fps;
    const cut = await eventsIn(await library.played(asset, from), fps);
    expect(from + cut.flashes[0]).toBeCloseTo(flashes[1], 2);
    expect(Math.abs(cut.beeps[0] - cut.flashes[0])).toBeLessThanOrEqual(1 / fps + 0.002);
  },
);
