import { clamp } from '../numbers.ts';
import { valueAt } from '../timeline/keyframes.ts';
import { type AudioClip, TICKS_PER_SAMPLE } from './sound.ts';

const fade = (distance: number, length: number) =>
  distance >= length ? 1 : Math.sin((Math.max(0, distance) / length) * (Math.PI / 2));

/** A clip's own gain at a sample of the timeline: its volume, gain keyframes and equal-power fades. */
export function gainAt({ item, start, end, fadeIn, fadeOut }: AudioClip, sample: number): number {
  const level = (item.volume ?? 1) * clamp(valueAt(item, 'gain', (sample - start) * TICKS_PER_SAMPLE), 0, 8);
  return level * fade(sample - start, fadeIn) * fade(end - sample, fadeOut);
}

/** Ducking is worked out in windows of 20 ms. */
export const DUCK_WINDOW = 960;

const DUCK = { threshold: 10 ** (-42 / 20), level: 10 ** (-14 / 20), attack: 8, hold: 20, release: 25 };

/** The gain for ducked clips, given the others' level in each window. It dips early, and holds between words. */
export function duckingFor(levels: readonly number[]): (sample: number) => number {
  const depths = new Float32Array(levels.length + 2);
  for (let window = 0, quiet = Infinity; window < levels.length; window++) {
    quiet = (levels[window] ?? 0) > DUCK.threshold ? 0 : quiet + 1;
    depths[window] = clamp(1 - (quiet - DUCK.hold) / DUCK.release, 0, 1);
  }
  for (let window = levels.length - 1; window >= 0; window--) {
    depths[window] = Math.max(depths[window] ?? 0, (depths[window + 1] ?? 0) - 1 / DUCK.attack);
  }
  return (sample) => {
    const window = Math.floor(sample / DUCK_WINDOW);
    const [here = 0, next = 0] = [depths[window], depths[window + 1]];
    return DUCK.level ** (here + (next - here) * (sample / DUCK_WINDOW - window));
  };
}
