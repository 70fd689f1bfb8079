import type { Pauses, Word } from '../../projects/analysis.ts';
import { alignWords } from '../../projects/transcript.ts';
import { toSeconds } from '../../time.ts';
import { centredIn, lengthOf, onTimeline, sourceRange, spanOf } from '../../timeline/ranges.ts';
import {
  type Item,
  isDucked,
  isMedia,
  isSilenced,
  itemsOf,
  type MediaItem,
  type Timeline,
} from '../../timeline/timeline.ts';
import type { ToolContext } from '../tool.ts';

/** What is known of one asset's sound. */
export interface SoundAnalysis extends Pauses {
  /** Empty when it has no transcript. */
  words: Word[];
}

/** Speech pauses more often than this, if only to breathe. Music seldom does. */
const MAX_UNBROKEN_SPEECH_SECONDS = 15;

export const assetsOf = (items: readonly MediaItem[]): string[] => [...new Set(items.map((item) => item.asset))];

export const audible = (items: readonly Item[], context: ToolContext): MediaItem[] =>
  items.filter(isMedia).filter((item) => !isSilenced(item) && context.asset({ asset: item.asset }).sound);

export function soundsLikeSpeech({ sound, words }: SoundAnalysis): boolean {
  return words.length > 0 || (sound.length - 1) * MAX_UNBROKEN_SPEECH_SECONDS > toSeconds(lengthOf(spanOf(sound)));
}

/** The analysis of each item's asset, by asset id. Uses stored transcripts, and requests none. */
export function analyseSound(items: readonly MediaItem[], context: ToolContext): Map<string, SoundAnalysis> {
  return new Map(
    [...context.analyses('pauses', assetsOf(items))].map(([asset, pauses]) => {
      const transcript = context.known('transcript', asset);
      return [asset, { ...pauses, words: transcript ? alignWords(transcript, pauses) : [] }];
    }),
  );
}

/** The items that may carry speech. A clip with no sound counts, since it can still have a subtitle file. */
export const foreground = (timeline: Timeline): MediaItem[] =>
  itemsOf(timeline)
    .filter(isMedia)
    .filter((item) => item.kind !== 'image' && !isSilenced(item) && !isDucked(item));

/** Like `analyseSound`, but requests missing transcripts. What sounds like music is skipped unless `chosen`. */
export function analyseSpeech(
  items: readonly MediaItem[],
  context: ToolContext,
  chosen = false,
): Map<string, SoundAnalysis> {
  const analyses = [...analyseSound(items, context)];
  const missing = analyses.filter(([asset, { sound }]) => sound.length > 0 && !context.known('transcript', asset));
  const speech = missing.filter(([asset, sound]) => soundsLikeSpeech(sound) && !context.asset({ asset }).origin);
  const nothingElse = speech.length === 0 && analyses.every(([, { words }]) => words.length === 0);
  const wanted = (chosen || nothingElse ? missing : speech).map(([asset]) => asset);
  context.analyses('transcript', wanted);
  return new Map(analyses);
}

/** The words that the items say, in timeline time: one list for each track, since tracks can talk over each other. */
export function wordsByTrack(
  timeline: Timeline,
  items: readonly MediaItem[],
  analyses: Map<string, SoundAnalysis>,
): Word[][] {
  const ids = new Set(items.map((item) => item.id));
  const said = (item: Item) =>
    isMedia(item) && ids.has(item.id)
      ? onTimeline(item, centredIn(analyses.get(item.asset)?.words ?? [], sourceRange(item)))
      : [];
  return timeline.tracks.map((track) => track.items.flatMap(said));
}

/** The ids of the assets that sound like speech. */
export const speechAssets = (analyses: Map<string, SoundAnalysis>): Set<string> =>
  new Set([...analyses].filter(([, analysis]) => soundsLikeSpeech(analysis)).map(([asset]) => asset));
