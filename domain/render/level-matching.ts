import { groups, least, sum } from 'd3-array';
import type { AudioClip, Stem } from './sound.ts';

/** The recording nearest this loudness keeps its level, and the others on its track are matched to it. */
const REFERENCE_LUFS = -16;
/** Anything fainter is room tone, and is meant to be faint. */
const MIN_LUFS = -45;
/** In dB. A smaller step between clips is not heard as a jump. */
const MIN_STEP = 3;
/** In dB. Any more brings up a recording's hiss along with it. */
const MAX_BOOST = 15;

/** Clips by track, then by file, for tracks with several files. Music and normalised clips are left out. */
export function recordingsToMatch(clips: readonly AudioClip[]): AudioClip[][][] {
  const plain = clips.filter(({ ducked, lufs }) => !ducked && lufs === undefined);
  return groups(plain, (clip) => clip.track)
    .map(([, onTrack]) => groups(onTrack, (clip) => clip.stem.asset.file).map(([, cuts]) => cuts))
    .filter((recordings) => recordings.length > 1);
}

function loudnessOf(cuts: AudioClip[], measured: ReadonlyMap<Stem, number>): number {
  const lufsOf = ({ stem }: AudioClip) => measured.get(stem) ?? -Infinity;
  const audible = cuts.filter((cut) => lufsOf(cut) > MIN_LUFS);
  const energy = sum(audible, (cut) => (cut.end - cut.start) * 10 ** (lufsOf(cut) / 10));
  return audible.length > 0 ? 10 * Math.log10(energy / sum(audible, ({ start, end }) => end - start)) : -Infinity;
}

/** The gain in dB for each clip that evens out a track's recordings. `measured` holds each stem's LUFS. */
export function matchingGains(recordings: AudioClip[][], measured: ReadonlyMap<Stem, number>): [AudioClip, number][] {
  const audible = recordings
    .map((cuts) => ({ cuts, lufs: loudnessOf(cuts, measured) }))
    .filter(({ lufs }) => Number.isFinite(lufs));
  const target = least(audible, ({ lufs }) => Math.abs(lufs - REFERENCE_LUFS))?.lufs ?? REFERENCE_LUFS;
  return audible
    .filter(({ lufs }) => Math.abs(target - lufs) >= MIN_STEP)
    .flatMap(({ cuts, lufs }) => cuts.map((cut): [AudioClip, number] => [cut, Math.min(MAX_BOOST, target - lufs)]));
}
