import type { Sound } from '../../domain/projects/asset.ts';
import { type NumberedTrack, tracksPlayed } from '../../domain/projects/sound-tracks.ts';

/** A single microphone, or several with no speakers named, is heard at full level from both sides. */
export function toStereo({ channels, discrete }: Pick<NumberedTrack, 'channels' | 'discrete'>): string {
  if (channels > 1 && !discrete) return 'aformat=sample_fmts=fltp:channel_layouts=stereo';
  // Six may be a 5.1 mix that lost its labels, so they keep its sides. The fourth may as well be a microphone, so it stays.
  if (channels === 6)
    return 'aformat=sample_fmts=fltp,pan=stereo|c0=c0+0.707*c2+0.5*c3+0.707*c4|c1=c1+0.707*c2+0.5*c3+0.707*c5';
  const all = Array.from({ length: channels }, (_, channel) => `c${channel}`).join('+');
  return `aformat=sample_fmts=fltp,pan=stereo|c0=${all}|c1=${all}`;
}

/**
 * The output arguments that read tracks of the first input as one sound. `sync` is a filter that puts each track's
 * samples on the file's clock, and `filters` follow. The sound is stereo, unless it is one plain track and not `stereo`.
 */
export function mapSound(tracks: NumberedTrack[], sync: string, filters: string[], stereo = false): string[] {
  const streamOf = ({ number }: NumberedTrack) => `0:a:${number - 1}`;
  const [only, other] = tracks;
  if (only && !other) {
    const chain = only.discrete ? [toStereo(only), sync] : [sync, ...(stereo ? [toStereo(only)] : [])];
    return ['-map', streamOf(only), '-af', [...chain, ...filters].join()];
  }
  const reads = tracks.map((track) => `[${streamOf(track)}]${toStereo(track)},${sync}[t${track.number}]`);
  const mix = [`amix=inputs=${tracks.length}:normalize=0`, ...filters].join();
  const graph = [...reads, `${tracks.map(({ number }) => `[t${number}]`).join('')}${mix}[sound]`];
  return ['-filter_complex', graph.join(';'), '-map', '[sound]'];
}

/** A file's usual sound. Samples count from the start of the file, even where its sound starts late or has holes. */
export const soundFromStart = (sound: Sound | undefined, sampleRate: number, ...filters: string[]): string[] =>
  mapSound(tracksPlayed(sound ?? { channels: 2, sampleRate }), `aresample=${sampleRate}:async=1:first_pts=0`, filters);
