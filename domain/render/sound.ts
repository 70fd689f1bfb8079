import { clamp } from '../numbers.ts';
import type { Asset } from '../projects/asset.ts';
import { type NumberedTrack, tracksPlayed } from '../projects/sound-tracks.ts';
import { type Range, TICKS_PER_SECOND, type Ticks } from '../time.ts';
import { valueAt } from '../timeline/keyframes.ts';
import { effectOf, endOf, isDucked, isMedia, isSilenced, type MediaItem } from '../timeline/timeline.ts';
import { itemBefore } from './frames.ts';
import { assetOf, type RenderInput } from './input.ts';

export const SAMPLE_RATE = 48_000;
export const TICKS_PER_SAMPLE = TICKS_PER_SECOND / SAMPLE_RATE;
export const toSamples = (ticks: Ticks): number => Math.round(ticks / TICKS_PER_SAMPLE);

/** Each side of a cut fades over 15 ms, which is too short to hear and long enough not to click. */
const CUT_FADE = 720;
/** Decoding this much sound to skip it costs less than another process. */
const MAX_SKIPPED = 60 * TICKS_PER_SECOND;

/** A range of one source file, decoded once for all the clips cut from it. */
export interface Stem {
  asset: Asset;
  speed: number;
  tracks: NumberedTrack[];
  denoise: boolean;
  mono: boolean;
  /** The parts of the file that a tone replaces. */
  bleeps?: Range[];
  start: Ticks;
  end: Ticks;
}

/** One item's part in the mix. Positions and lengths are in samples. */
export interface AudioClip {
  item: MediaItem;
  /** The index of its track. */
  track: number;
  stem: Stem;
  /** Where in the stem it starts. */
  offset: number;
  start: number;
  end: number;
  fadeIn: number;
  fadeOut: number;
  ducked: boolean;
  /** The loudness to bring it to, in LUFS. */
  lufs?: number;
}

const sourceEnd = (item: MediaItem, tail = 0) => item.sourceStart + (item.duration + tail) * (item.speed ?? 1);
const transitionOf = (item?: MediaItem) => Math.min(item?.transition?.duration ?? 0, item?.duration ?? 0);

const PICTURE_EFFECTS = new Set(['grade', 'zoom', 'blur']);
const soundEffectsOf = ({ effects = [] }: MediaItem) => effects.filter(({ type }) => !PICTURE_EFFECTS.has(type));

/** A clip that was only split plays straight through, and must not dip. */
function isContinuous(before?: MediaItem, after?: MediaItem): boolean {
  if (!before || !after || isSilenced(before) || isSilenced(after) || after.transition) return false;
  const sound = (item: MediaItem, at: Ticks) =>
    JSON.stringify([item.asset, item.speed, item.volume, soundEffectsOf(item), valueAt(item, 'gain', at).toFixed(3)]);
  const continues = Math.abs(sourceEnd(before) - after.sourceStart) < TICKS_PER_SAMPLE;
  return continues && sound(before, before.duration) === sound(after, 0);
}

/** Clips that lie close together in one source share a stem. Updates the clips in place. */
function shareStems(clips: AudioClip[]): Stem[] {
  const stems: Stem[] = [];
  const latest = new Map<string, Stem>();
  for (const clip of clips.toSorted((a, b) => a.stem.start - b.stem.start)) {
    const own = clip.stem;
    const tracks = own.tracks.map(({ number }) => number);
    const kind = JSON.stringify([own.asset.file, own.speed, own.denoise, own.mono, tracks, own.bleeps]);
    const near = latest.get(kind);
    if (near && own.start <= near.end + MAX_SKIPPED) {
      near.end = Math.max(near.end, own.end);
      Object.assign(clip, { stem: near, offset: toSamples((own.start - near.start) / own.speed) });
    } else {
      stems.push(own);
      latest.set(kind, own);
    }
  }
  return stems;
}

export interface SoundPlan {
  /** Sorted by start. */
  clips: AudioClip[];
  stems: Stem[];
  /** False when no item has sound at all, heard or muted. */
  hasSound: boolean;
}

export function planSound(input: Pick<RenderInput, 'timeline' | 'assets'>): SoundPlan {
  const tracks = input.timeline.tracks.map((track) => track.items.filter(isMedia));
  const clips = tracks.flatMap((items, track) =>
    items.flatMap((item, index): AudioClip[] => {
      const asset = assetOf(input, item);
      if (!asset.sound || item.kind === 'image' || isSilenced(item)) return [];
      const after = itemBefore(items, index + 1) && items[index + 1];
      const speed = item.speed ?? 1;
      // It runs on under the next item's transition, as far as its source lasts.
      const tail = clamp((asset.duration - sourceEnd(item)) / speed, 0, transitionOf(after));
      const denoise = effectOf(item, 'denoise') !== undefined;
      const mono = effectOf(item, 'mono') !== undefined;
      const bleeps = effectOf(item, 'bleep')?.ranges;
      const played = tracksPlayed(asset.sound, effectOf(item, 'tracks')?.numbers);
      const clip = {
        item,
        track,
        stem: {
          asset,
          speed,
          tracks: played,
          denoise,
          mono,
          ...(bleeps && { bleeps }),
          start: item.sourceStart,
          end: Math.round(sourceEnd(item, tail)),
        },
        offset: 0,
        start: toSamples(item.start),
        end: toSamples(endOf(item) + tail),
        fadeIn: isContinuous(itemBefore(items, index), item) ? 0 : Math.max(CUT_FADE, toSamples(transitionOf(item))),
        fadeOut: isContinuous(item, after) ? 0 : Math.max(CUT_FADE, toSamples(tail)),
        ducked: isDucked(item),
        lufs: effectOf(item, 'normalise')?.lufs,
      };
      return [clip];
    }),
  );
  const hasSound = tracks.flat().some((item) => assetOf(input, item).sound);
  return { clips: clips.sort((a, b) => a.start - b.start), stems: shareStems(clips), hasSound };
}

/**
 * Some samples of a plan, as a plan of its own that decodes only what they need. Loudness cannot be measured on an
 * excerpt, so `gains` gives that of each of the plan's clips, as a factor.
 */
export function excerptOf(plan: SoundPlan, { from, to }: { from: number; to: number }, gains: number[]): SoundPlan {
  const clips = plan.clips.flatMap((clip, index): AudioClip[] => {
    const { item, stem, offset, start, end } = clip;
    if (end <= from || start >= to) return [];
    const sourceAt = (sample: number) =>
      stem.start + Math.round((offset + sample - start) * TICKS_PER_SAMPLE * stem.speed);
    const heard = { ...stem, start: sourceAt(Math.max(start, from)), end: sourceAt(Math.min(end, to)) };
    const volume = (item.volume ?? 1) * (gains[index] ?? 1);
    return [
      {
        ...clip,
        item: { ...item, volume },
        stem: heard,
        offset: 0,
        start: start - from,
        end: end - from,
        lufs: undefined,
      },
    ];
  });
  const stems = shareStems(clips);
  // A clip that began earlier keeps its start, for its fades and keyframes, though its stem lacks that part.
  for (const clip of clips) clip.offset += Math.min(0, clip.start);
  return { clips, stems, hasSound: true };
}
