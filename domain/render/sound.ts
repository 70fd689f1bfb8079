import type { Asset } from '../projects/asset.ts';
import { TICKS_PER_SECOND, type Ticks } from '../time.ts';
import { endOf, type ItemEffect, isMedia, type MediaItem } from '../timeline/timeline.ts';
import { clamp, valueAt } from './curves.ts';
import { assetOf, itemBefore, type RenderInput } from './input.ts';

export const SAMPLE_RATE = 48_000;
const TICKS_PER_SAMPLE = TICKS_PER_SECOND / SAMPLE_RATE;
export const toSamples = (ticks: Ticks): number => Math.round(ticks / TICKS_PER_SAMPLE);

/** Each side of a cut fades over 15 ms, which is too short to hear and long enough not to click. */
const CUT_FADE = 720;
/** Decoding this much sound to skip it costs less than another process. */
const MOST_SKIPPED = 60 * TICKS_PER_SECOND;

/** A stretch of one source, decoded once for all the cuts taken from it. */
export interface Stem {
  asset: Asset;
  speed: number;
  denoise: boolean;
  start: Ticks;
  end: Ticks;
}

/** One item's part in the mix. Positions and lengths are in samples. */
export interface Voice {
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

const effectOf = <T extends ItemEffect['type']>(item: MediaItem, type: T) =>
  item.effects?.find((effect): effect is Extract<ItemEffect, { type: T }> => effect.type === type);

const isHeard = (item: MediaItem) => !item.muted && item.volume !== 0;
const sourceEnd = (item: MediaItem, runOn = 0) => item.sourceStart + (item.duration + runOn) * (item.speed ?? 1);
const transitionOf = (item?: MediaItem) => Math.min(item?.transition?.duration ?? 0, item?.duration ?? 0);

/** A clip that was only split plays straight through, and must not dip. */
function seamless(before?: MediaItem, after?: MediaItem): boolean {
  if (!before || !after || !isHeard(before) || !isHeard(after) || after.transition) return false;
  const sound = (item: MediaItem, at: Ticks) =>
    JSON.stringify([item.asset, item.speed, item.volume, item.effects, valueAt(item, 'gain', at).toFixed(3)]);
  const continues = Math.abs(sourceEnd(before) - after.sourceStart) < TICKS_PER_SAMPLE;
  return continues && sound(before, before.duration) === sound(after, 0);
}

/** Gives voices that lie near each other in one source the same stem. */
function shareStems(voices: Voice[]): Stem[] {
  const stems: Stem[] = [];
  const latest = new Map<string, Stem>();
  for (const voice of voices.toSorted((a, b) => a.stem.start - b.stem.start)) {
    const own = voice.stem;
    const kind = `${own.asset.file} ${own.speed} ${own.denoise}`;
    const near = latest.get(kind);
    if (near && own.start <= near.end + MOST_SKIPPED) {
      near.end = Math.max(near.end, own.end);
      Object.assign(voice, { stem: near, offset: toSamples((own.start - near.start) / own.speed) });
    } else {
      stems.push(own);
      latest.set(kind, own);
    }
  }
  return stems;
}

export interface SoundPlan {
  /** Sorted by start. */
  voices: Voice[];
  stems: Stem[];
  /** False when no item has sound at all, heard or muted. */
  hasSound: boolean;
}

export function planSound(input: Pick<RenderInput, 'timeline' | 'assets'>): SoundPlan {
  const lanes = input.timeline.tracks.map((track) => track.items.filter(isMedia));
  const voices = lanes.flatMap((items, track) =>
    items.flatMap((item, index): Voice[] => {
      const asset = assetOf(input, item);
      if (!asset.sound || !isHeard(item)) return [];
      const after = itemBefore(items, index + 1) && items[index + 1];
      const speed = item.speed ?? 1;
      // It runs on under the next item's transition, as far as its source lasts.
      const runOn = clamp((asset.duration - sourceEnd(item)) / speed, 0, transitionOf(after));
      const denoise = effectOf(item, 'denoise') !== undefined;
      const voice = {
        item,
        track,
        stem: { asset, speed, denoise, start: item.sourceStart, end: Math.round(sourceEnd(item, runOn)) },
        offset: 0,
        start: toSamples(item.start),
        end: toSamples(endOf(item) + runOn),
        fadeIn: seamless(itemBefore(items, index), item) ? 0 : Math.max(CUT_FADE, toSamples(transitionOf(item))),
        fadeOut: seamless(item, after) ? 0 : Math.max(CUT_FADE, toSamples(runOn)),
        ducked: effectOf(item, 'duck') !== undefined,
        lufs: effectOf(item, 'normalise')?.lufs,
      };
      return [voice];
    }),
  );
  const hasSound = lanes.flat().some((item) => assetOf(input, item).sound);
  return { voices: voices.sort((a, b) => a.start - b.start), stems: shareStems(voices), hasSound };
}

/** A voice's own level at a sample of the timeline: volume, gain keyframes and equal-power fades. */
export function gainAt({ item, start, end, fadeIn, fadeOut }: Voice, sample: number): number {
  const fade = (distance: number, length: number) =>
    distance >= length ? 1 : Math.sin((Math.max(0, distance) / length) * (Math.PI / 2));
  const level = (item.volume ?? 1) * clamp(valueAt(item, 'gain', (sample - start) * TICKS_PER_SAMPLE), 0, 8);
  return level * fade(sample - start, fadeIn) * fade(end - sample, fadeOut);
}

/** Ducking is worked out in windows of 20 ms. */
export const DUCK_WINDOW = 960;
const DUCK = { heardAbove: 10 ** (-42 / 20), level: 10 ** (-14 / 20), attack: 8, hold: 20, release: 25 };

/** The gain for ducked items in each window. It dips before the voice starts, and stays down between words. */
export function duckingFor(levels: readonly number[]): (sample: number) => number {
  const depths = new Float32Array(levels.length + 2);
  for (let window = 0, quiet = Infinity; window < levels.length; window++) {
    quiet = (levels[window] ?? 0) > DUCK.heardAbove ? 0 : quiet + 1;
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
