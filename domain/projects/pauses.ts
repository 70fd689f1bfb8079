import { quantile } from 'd3-array';
import { type Range, TICKS_PER_SECOND } from '../time.ts';
import type { Pauses } from './analysis.ts';

/** A recording is judged by its level, in dBFS, over windows of 20 ms. */
export const WINDOWS_PER_SECOND = 50;

const NO_SIGNAL_DB = -80;
/** A recording whose typical sound is fainter than this is silent throughout. */
const MIN_VOICE_DB = -56;
/** In a clean recording, this far under the voice is a pause: soft consonants stay, and breaths go. */
const PAUSE_UNDER_VOICE_DB = 22;
const VOICE_OVER_NOISE_DB = 8;
const SOUND_OVER_NOISE_DB = 3;
/** Noise holds its level, within this much, for this many windows. Speech never does. */
const STEADY = { db: 9, windows: 15 };
/** Shorter gaps are the stops inside words. */
const MIN_GAP_WINDOWS = 6;
const MAX_CLICK_WINDOWS = 2;

/** A median, so that neither long pauses nor a slammed door can move it. */
function voiceLevel(levels: Float32Array): number {
  const live = levels.filter((level) => level > NO_SIGNAL_DB);
  const background = quantile(live, 0.1) ?? NO_SIGNAL_DB;
  const foreground = live.filter((level) => level > Math.max(background + VOICE_OVER_NOISE_DB, MIN_VOICE_DB));
  // A constant sound, such as a tone, has no foreground but for the odd window.
  return quantile(foreground.length >= STEADY.windows ? foreground : live, 0.5) ?? NO_SIGNAL_DB;
}

/** How loud the hiss or hum gets where nobody speaks. */
function noiseLevel(levels: Float32Array, voice: number): number {
  const peaks: number[] = [];
  for (let from = 0; from + STEADY.windows <= levels.length; from += STEADY.windows) {
    const stretch = levels.subarray(from, from + STEADY.windows);
    const [low, high] = [Math.min(...stretch), Math.max(...stretch)];
    if (low > NO_SIGNAL_DB && high - low <= STEADY.db && high <= voice - VOICE_OVER_NOISE_DB) peaks.push(high);
  }
  return quantile(peaks, 0.5) ?? NO_SIGNAL_DB;
}

function rangesAbove(levels: Float32Array, threshold: number): Range[] {
  const runs: Range[] = [];
  levels.forEach((level, index) => {
    if (level <= threshold) return;
    const last = runs.at(-1);
    if (last && index - last.end < MIN_GAP_WINDOWS) last.end = index + 1;
    else runs.push({ start: index, end: index + 1 });
  });
  const window = TICKS_PER_SECOND / WINDOWS_PER_SECOND;
  return runs
    .filter(({ start, end }) => end - start > MAX_CLICK_WINDOWS)
    .map(({ start, end }) => ({ start: start * window, end: end * window }));
}

/** The threshold comes from the recording's own voice and noise levels, so that its gain and room do not matter. */
export function findPauses(levels: Float32Array): Pauses {
  const voice = voiceLevel(levels);
  const threshold = Math.max(voice - PAUSE_UNDER_VOICE_DB, noiseLevel(levels, voice) + SOUND_OVER_NOISE_DB);
  return {
    sound: voice < MIN_VOICE_DB ? [] : rangesAbove(levels, threshold),
    signal: rangesAbove(levels, NO_SIGNAL_DB),
  };
}
