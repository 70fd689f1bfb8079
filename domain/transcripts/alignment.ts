import { quantile, sum } from 'd3-array';
import { splitAfter } from '../lists.ts';
import { clamp } from '../numbers.ts';
import type { Pauses, Transcript, Word } from '../projects/analysis.ts';
import { alignWords } from '../projects/transcript.ts';
import { type Range, TICKS_PER_SECOND, type Ticks, toSeconds, toTicks, totalLength } from '../time.ts';
import { clippedTo, middleOf, spanOf, widen } from '../timeline/ranges.ts';
import { type Phone, soundsOf } from './phones.ts';

/** Speech is judged in steps of 10 ms, by its level in these bands, in Hz: the voice, two formants, and hiss. */
export const STEPS_PER_SECOND = 100;
export const BANDS = [
  [100, 400],
  [500, 1000],
  [1300, 2800],
  [4000, 7500],
] as const;
/** One list of levels in dB for each band. */
export type BandLevels = Float32Array[];

const STEP = TICKS_PER_SECOND / STEPS_PER_SECOND;

/** Each kind of sound's usual level in each band, from 0 at the noise floor to 1 at the band's peaks, and its spread. */
const PROFILES: Record<Phone | 'pause', { levels: number[]; spread: number }> = {
  vowel: { levels: [0.9, 0.85, 0.82, 0.55], spread: 0.16 },
  glide: { levels: [0.88, 0.75, 0.62, 0.35], spread: 0.18 },
  nasal: { levels: [0.88, 0.55, 0.5, 0.25], spread: 0.17 },
  hiss: { levels: [0.4, 0.35, 0.6, 0.92], spread: 0.2 },
  breath: { levels: [0.4, 0.38, 0.45, 0.45], spread: 0.22 },
  stop: { levels: [0.35, 0.22, 0.22, 0.25], spread: 0.22 },
  burst: { levels: [0.45, 0.45, 0.6, 0.65], spread: 0.22 },
  voiced: { levels: [0.65, 0.4, 0.38, 0.32], spread: 0.2 },
  any: { levels: [0.7, 0.6, 0.6, 0.55], spread: 0.28 },
  pause: { levels: [0.08, 0.08, 0.08, 0.08], spread: 0.16 },
};
const RANGE_DB = 42;
/** Neighbouring steps say much the same, so each counts for less than its likelihood. */
const STEP_WEIGHT = 0.3;
/** No band counts for more than this against a sound, since the guess at a word's sounds may be wrong. */
const MOST_BAND_COST = 4;
/** Of the logarithm of a sound's length. */
const LENGTH_SPREAD = 0.42;
const LONGEST_STRETCH = 4;
const PAUSE_COST = 3;
/** How far a word may lie from its estimate, and outside its cue. */
const LEEWAY = toTicks(1.5);
const CUE_LEEWAY = toTicks(0.3);
/** Words are aligned in runs that end at a pause this long, or after this many words. */
const RUN_PAUSE = toTicks(0.8);
const MOST_RUN_WORDS = 200;

/** A word's estimate, and the range that it must lie in. */
type Placed = { word: Word; within: Range };

/** For each kind of sound, the running total of how badly the steps of a range fit it. */
function misfitsIn(bands: BandLevels, from: number, to: number): Record<keyof typeof PROFILES, Float64Array> {
  const scaled = bands.map((band) => {
    const levels = band.subarray(from, to);
    const peak = quantile(levels, 0.95) ?? 0;
    const floor = clamp(quantile(levels, 0.03) ?? 0, peak - RANGE_DB, peak - 10);
    return levels.map((level) => clamp((level - floor) / (peak - floor), 0, 1.1));
  });
  const totals = Object.entries(PROFILES).map(([phone, { levels, spread }]) => {
    const total = new Float64Array(to - from + 1);
    for (let step = 0; step < to - from; step++) {
      let cost = BANDS.length * Math.log(spread);
      for (let band = 0; band < BANDS.length; band++) {
        const error = ((scaled[band]?.[step] as number) - (levels[band] as number)) / spread;
        cost += Math.min(MOST_BAND_COST, (error * error) / 2);
      }
      total[step + 1] = (total[step] as number) + STEP_WEIGHT * cost;
    }
    return [phone, total];
  });
  return Object.fromEntries(totals);
}

/** The least cost of all that is said up to a sound, for each step from `first` at which it could end, and its length then. */
interface Endings {
  first: number;
  costs: Float64Array;
  lengths: Int32Array;
}

const endingsIn = (first: number, last: number): Endings => ({
  first,
  costs: new Float64Array(Math.max(0, last - first + 1)).fill(Infinity),
  lengths: new Int32Array(Math.max(0, last - first + 1)),
});

function afterSound(before: Endings, after: Endings, misfit: Float64Array, usual: number): Endings {
  for (let length = 1; length <= Math.ceil(usual * LONGEST_STRETCH); length++) {
    const unusual = (Math.log(length / usual) / LENGTH_SPREAD) ** 2 / 2;
    const last = Math.min(after.first + after.costs.length, before.first + before.costs.length + length);
    for (let end = Math.max(after.first, before.first + length); end < last; end++) {
      const fit = (misfit[end] as number) - (misfit[end - length] as number);
      const cost = (before.costs[end - length - before.first] as number) + fit + unusual;
      if (cost >= (after.costs[end - after.first] as number)) continue;
      after.costs[end - after.first] = cost;
      after.lengths[end - after.first] = length;
    }
  }
  return after;
}

/** A pause may have any length, or none. */
function afterPause(before: Endings, after: Endings, misfit: Float64Array, penalty: number): Endings {
  let [best, since] = [Infinity, 0];
  for (let end = Math.min(before.first, after.first); end < after.first + after.costs.length; end++) {
    const unpaused = before.costs[end - before.first] ?? Infinity;
    const paused = best + (misfit[end] as number) + penalty;
    if (end >= after.first) {
      after.costs[end - after.first] = Math.min(unpaused, paused);
      after.lengths[end - after.first] = paused < unpaused ? end - since : 0;
    }
    if (unpaused - (misfit[end] as number) < best) [best, since] = [unpaused - (misfit[end] as number), end];
  }
  return after;
}

/** The likeliest times for a run of words, by dynamic programming over their sounds. Undefined if they cannot fit. */
function alignRun(run: Placed[], range: Range, bands: BandLevels, { sound }: Pauses): Word[] | undefined {
  const [from, to] = [range.start, range.end].map((time) => clamp(Math.round(time / STEP), 0, bands[0]?.length ?? 0));
  const steps = (to as number) - (from as number);
  const sounds = run.map(({ word }) => soundsOf(word.text));
  const pace = toSeconds(totalLength(clippedTo(sound, range))) / sum(sounds.flat(), ({ seconds }) => seconds);
  // The words are too soft to measure, or are not what is heard.
  if (pace < 0.4 || pace > 4) return undefined;

  const misfits = misfitsIn(bands, from as number, to as number);
  const stepAt = (time: Ticks) => clamp(Math.round(time / STEP) - (from as number), 0, steps);
  let latest: Endings = { first: 0, costs: Float64Array.of(0), lengths: Int32Array.of(0) };
  const stages = run.map(({ within }, index) => {
    const open = () => endingsIn(stepAt(within.start), stepAt(within.end));
    latest = afterPause(latest, open(), misfits.pause, index ? PAUSE_COST : 0);
    const pause = latest;
    const said = (sounds[index] ?? []).map(({ phone, seconds }) => {
      latest = afterSound(latest, open(), misfits[phone], seconds * Math.min(pace, 1.5) * STEPS_PER_SECOND);
      return latest;
    });
    return { pause, said };
  });
  const closing = afterPause(latest, endingsIn(steps, steps), misfits.pause, 0);
  if (closing.costs[0] === Infinity) return undefined;

  let at = steps;
  const rewind = ({ first, lengths }: Endings) => {
    at -= lengths[at - first] as number;
  };
  const timeNow = () => ((from as number) + at) * STEP;
  rewind(closing);
  const backwards = stages.toReversed().map(({ pause, said }) => {
    const end = timeNow();
    said.toReversed().forEach(rewind);
    const start = timeNow();
    rewind(pause);
    return { start, end };
  });
  return backwards.reverse().map((times, index) => ({ ...(run[index] as Placed).word, ...times }));
}

/**
 * Forced alignment: finds when each word of a transcript is said, given only its cue's times. It matches the kinds of
 * sound that the spelling suggests to the recording's, and needs no model. Words that it cannot place keep their estimates.
 * It yields the words a run at a time.
 */
export function* alignToSound(transcript: Transcript, pauses: Pauses, bands: BandLevels): Generator<Word[]> {
  const cues = splitAfter(transcript.words, (word) => word.endsCue === true);
  const bounds = cues.flatMap((cue) => Array<Range>(cue.length).fill(widen(spanOf(cue), CUE_LEEWAY)));
  const placed = alignWords(transcript, pauses).map((word, index): Placed => {
    return { word, within: clippedTo([widen(word, LEEWAY)], bounds[index] as Range)[0] ?? word };
  });
  let length = 0;
  const runs = splitAfter(placed, ({ word }, next) => {
    const isFull = ++length >= (word.endsCue ? MOST_RUN_WORDS / 2 : MOST_RUN_WORDS);
    // Inside a cue, which side of a pause a word is on is only a guess.
    const ends = isFull || (next.word.start - word.end >= RUN_PAUSE && (word.endsCue || !transcript.estimated));
    if (ends) length = 0;
    return ends;
  });
  const spans = runs.map((run) => spanOf(run.map(({ word }) => word)));
  for (const [index, run] of runs.entries()) {
    const [before, own, after] = [spans[index - 1], spans[index] as Range, spans[index + 1]];
    const start = Math.max(own.start - CUE_LEEWAY, before ? middleOf({ start: before.end, end: own.start }) : 0);
    const end = Math.min(own.end + CUE_LEEWAY, after ? middleOf({ start: own.end, end: after.start }) : Infinity);
    yield alignRun(run, { start, end }, bands, pauses) ?? run.map(({ word }) => word);
  }
}
