import { groups, least, sum } from 'd3-array';
import type { Stem, Voice } from './sound.ts';

/** Of the recordings on a track, the one nearest this keeps its level. */
const GOOD_LUFS = -16;
/** Anything fainter is room tone, and is meant to be faint. */
const FAINTEST_LUFS = -45;
/** In dB. A smaller step between clips is not heard as a jump. */
const LEAST_STEP = 3;
/** In dB. Any more brings up a recording's hiss along with it. */
const MOST_BOOST = 15;

/** For each track that plays several recordings, their voices. Music and normalised clips have levels of their own. */
export function recordingsToMatch(voices: readonly Voice[]): Voice[][][] {
  const plain = voices.filter(({ ducked, lufs }) => !ducked && lufs === undefined);
  return groups(
    plain,
    ({ track }) => track,
    ({ stem }) => stem.asset.file,
  )
    .map(([, recordings]) => recordings.map(([, cuts]) => cuts))
    .filter((recordings) => recordings.length > 1);
}

function loudnessOf(cuts: Voice[], measured: ReadonlyMap<Stem, number>): number {
  const lufsOf = ({ stem }: Voice) => measured.get(stem) ?? -Infinity;
  const heard = cuts.filter((cut) => lufsOf(cut) > FAINTEST_LUFS);
  const energy = sum(heard, (cut) => (cut.end - cut.start) * 10 ** (lufsOf(cut) / 10));
  return heard.length > 0 ? 10 * Math.log10(energy / sum(heard, ({ start, end }) => end - start)) : -Infinity;
}

/** The gains in dB that bring one track's recordings level, from the loudness of their stems in LUFS. */
export function matchingGains(recordings: Voice[][], measured: ReadonlyMap<Stem, number>): [Voice, number][] {
  const heard = recordings
    .map((cuts) => ({ cuts, lufs: loudnessOf(cuts, measured) }))
    .filter(({ lufs }) => Number.isFinite(lufs));
  const target = least(heard, ({ lufs }) => Math.abs(lufs - GOOD_LUFS))?.lufs ?? GOOD_LUFS;
  return heard
    .filter(({ lufs }) => Math.abs(target - lufs) >= LEAST_STEP)
    .flatMap(({ cuts, lufs }) => cuts.map((cut): [Voice, number] => [cut, Math.min(MOST_BOOST, target - lufs)]));
}
