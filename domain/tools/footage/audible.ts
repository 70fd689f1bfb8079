import type { Pauses, Word } from '../../projects/analysis.ts';
import { alignWords, spanOf } from '../../projects/transcript.ts';
import { toSeconds } from '../../time.ts';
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
import { centredIn, lengthOf, onTimeline, sourceRange } from './ranges.ts';

/** What is known of one asset's sound. */
export interface Heard extends Pauses {
  /** Empty when it has no transcript. */
  words: Word[];
}

/** Speech breaks off more often than this, to breathe if nothing else. Music seldom does. */
const LONGEST_BREATH_SECONDS = 15;

export const assetsOf = (items: readonly MediaItem[]): string[] => [...new Set(items.map((item) => item.asset))];

export const audible = (items: readonly Item[], context: ToolContext): MediaItem[] =>
  items.filter(isMedia).filter((item) => !isSilenced(item) && context.asset({ asset: item.asset }).sound);

export function soundsLikeSpeech({ sound, words }: Heard): boolean {
  return words.length > 0 || (sound.length - 1) * LONGEST_BREATH_SECONDS > toSeconds(lengthOf(spanOf(sound)));
}

/** By asset. Transcripts that are already known are used, and none is asked for. */
export function hear(items: readonly MediaItem[], context: ToolContext): Map<string, Heard> {
  return new Map(
    [...context.analyses('pauses', assetsOf(items))].map(([asset, pauses]) => {
      const transcript = context.known('transcript', asset);
      return [asset, { ...pauses, words: transcript ? alignWords(transcript, pauses) : [] }];
    }),
  );
}

/** Whatever may be speech that a viewer follows. A clip with no sound counts, since it can still have subtitles. */
export const foreground = (timeline: Timeline): MediaItem[] =>
  itemsOf(timeline)
    .filter(isMedia)
    .filter((item) => item.kind !== 'image' && !isSilenced(item) && !isDucked(item));

/** As `hear`, having asked for the missing transcripts. Music is not sent to a speech model unless it is `chosen`. */
export function transcribe(items: readonly MediaItem[], context: ToolContext, chosen = false): Map<string, Heard> {
  const heard = [...hear(items, context)];
  const missing = heard.filter(([asset, { sound }]) => sound.length > 0 && !context.known('transcript', asset));
  const speech = missing.filter(([asset, sound]) => soundsLikeSpeech(sound) && !context.asset({ asset }).origin);
  const nothingElse = speech.length === 0 && heard.every(([, { words }]) => words.length === 0);
  const wanted = (chosen || nothingElse ? missing : speech).map(([asset]) => asset);
  context.analyses('transcript', wanted);
  return new Map(heard);
}

/** The words that the items say, in timeline time: one list for each track, since tracks can talk over each other. */
export function wordsByTrack(timeline: Timeline, items: readonly MediaItem[], heard: Map<string, Heard>): Word[][] {
  const ids = new Set(items.map((item) => item.id));
  const said = (item: Item) =>
    isMedia(item) && ids.has(item.id)
      ? onTimeline(item, centredIn(heard.get(item.asset)?.words ?? [], sourceRange(item)))
      : [];
  return timeline.tracks.map((track) => track.items.flatMap(said));
}
