import { refuse } from '../../errors.ts';
import { clamp } from '../../numbers.ts';
import type { Pauses, Transcript, Word } from '../../projects/analysis.ts';
import { tracksPlayed } from '../../projects/sound-tracks.ts';
import { alignWords, needsAligning } from '../../projects/transcript.ts';
import { frameLength, type Range, type Ticks, toSeconds } from '../../time.ts';
import { centredIn, lengthOf, playedAt, sourceRange, spanOf } from '../../timeline/ranges.ts';
import {
  effectOf,
  endOf,
  type Item,
  isAudible,
  isDucked,
  isMedia,
  isSilenced,
  itemsOf,
  type MediaItem,
  type Timeline,
  type Track,
} from '../../timeline/timeline.ts';
import { textPlayed } from '../../transcripts/bleeps.ts';
import { withCorrections } from '../../transcripts/corrections.ts';
import { quoted } from '../../words.ts';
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

function soundsLikeSpeech({ sound, words }: SoundAnalysis): boolean {
  return words.length > 0 || (sound.length - 1) * MAX_UNBROKEN_SPEECH_SECONDS > toSeconds(lengthOf(spanOf(sound)));
}

/** Aligning hours of speech is slow, and every edit of a captioned project needs it. */
const alignments = new WeakMap<Transcript, { pauses: Pauses; words: Word[] }>();

function alignOnce(transcript: Transcript, pauses: Pauses): Word[] {
  const last = alignments.get(transcript);
  const words = last?.pauses === pauses ? last.words : alignWords(transcript, pauses);
  alignments.set(transcript, { pauses, words });
  return words;
}

/** The words of those assets that have a transcript, by asset id. It requests no analysis. */
export function storedWords(assets: string[], context: ToolContext): Map<string, Word[]> {
  const transcripts = context.known('transcript', assets);
  const measured = context.known('pauses', [...transcripts.keys()]);
  const aligned = context.known(
    'alignment',
    [...transcripts].flatMap(([asset, each]) => (needsAligning(each) ? asset : [])),
  );
  return new Map(
    [...transcripts].map(([asset, transcript]) => {
      const pauses = measured.get(asset);
      const words = aligned.get(asset)?.words ?? (pauses ? alignOnce(transcript, pauses) : transcript.words);
      return [asset, withCorrections(words, asset, context.timeline.corrections)];
    }),
  );
}

/** The analysis of each item's asset, by asset id. Uses stored transcripts, and requests none. */
export function analyseSound(items: readonly MediaItem[], context: ToolContext): Map<string, SoundAnalysis> {
  const measured = context.analyses('pauses', assetsOf(items));
  const words = storedWords(assetsOf(items), context);
  return new Map([...measured].map(([asset, pauses]) => [asset, { ...pauses, words: words.get(asset) ?? [] }]));
}

/** A file's pauses are those of its usual tracks, and cutting them would cut into the speech of another language. */
export function requireUsualTracks(items: readonly MediaItem[], context: ToolContext): void {
  for (const item of items) {
    const { sound } = context.asset({ asset: item.asset });
    const other =
      sound && tracksPlayed(sound, effectOf(item, 'tracks')?.numbers).find(({ use }) => use === 'alternative');
    if (other)
      refuse(
        `${quoted(item.name)} plays audio track ${other.number}, and pauses are found only in a file's usual tracks.`,
      );
  }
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
  const transcripts = context.known('transcript', assetsOf(items));
  const missing = analyses.filter(([asset, { sound }]) => sound.length > 0 && !transcripts.has(asset));
  const speech = missing.filter(([asset, sound]) => soundsLikeSpeech(sound) && !context.asset({ asset }).origin);
  const nothingElse = speech.length === 0 && analyses.every(([, { words }]) => words.length === 0);
  const wanted = (chosen || nothingElse ? missing : speech).map(([asset]) => asset);
  context.analyses('transcript', wanted);
  return new Map(analyses);
}

/** Says so if the speech model left the times of these assets' words to be estimated. */
export function estimatedTimes(analyses: Map<string, SoundAnalysis>, context: ToolContext): string | undefined {
  const transcripts = [...context.known('transcript', [...analyses.keys()]).values()];
  return transcripts.some(({ untimed }) => untimed)
    ? 'word times are estimated, since the speech model gave none'
    : undefined;
}

/** The part of its asset in which a clip says the words: each belongs to the clip that plays its middle. */
export type SpokenRange = Range & { clip: MediaItem };

/** Whole frames leave a sliver out, or play it twice, where a split clip changes pace. That neither cuts a word nor repeats it. */
export function spokenRanges({ items }: Track, { fps }: Timeline): SpokenRange[] {
  return items.filter(isAudible).map((clip, index, clips) => {
    const [range, next] = [sourceRange(clip), clips[index + 1]];
    const playsOn =
      next?.asset === clip.asset &&
      next.start === endOf(clip) &&
      Math.abs(next.sourceStart - range.end) < frameLength(fps) * (clip.speed ?? 1);
    return { start: range.start, end: playsOn ? next.sourceStart : range.end, clip };
  });
}

/** A word where a clip plays it. `source` is where it lies in the clip's asset. */
export interface HeardWord extends Word {
  clip: MediaItem;
  source: Range;
}

export function wordsHeardIn({ clip, ...range }: SpokenRange, words: readonly Word[] = []): HeardWord[] {
  const played = sourceRange(clip);
  const at = (time: Ticks) => playedAt(clip, clamp(time, played.start, played.end));
  return centredIn(words, range)
    .filter(({ start }) => start < played.end)
    .map((word) =>
      Object.assign({}, word, {
        text: textPlayed(clip, word),
        start: at(word.start),
        end: at(word.end),
        clip,
        source: word,
      }),
    );
}

/** The words that the items say, in timeline time: one list for each track, since tracks can talk over each other. */
export function wordsByTrack(
  timeline: Timeline,
  items: readonly MediaItem[],
  analyses: Map<string, SoundAnalysis>,
): Word[][] {
  const ids = new Set(items.map((item) => item.id));
  const said = (range: SpokenRange) =>
    ids.has(range.clip.id) ? wordsHeardIn(range, analyses.get(range.clip.asset)?.words) : [];
  return timeline.tracks.map((track) => spokenRanges(track, timeline).flatMap(said));
}

/** The ids of the assets that sound like speech. */
export const speechAssets = (analyses: Map<string, SoundAnalysis>): Set<string> =>
  new Set([...analyses].filter(([, analysis]) => soundsLikeSpeech(analysis)).map(([asset]) => asset));

/** The audio items that are music, which plays on through cuts in the speech and ends sooner. */
export function musicIds(context: ToolContext, analyses: Map<string, SoundAnalysis>): string[] {
  const isMusic = (sound?: SoundAnalysis) => sound?.sound.length && !soundsLikeSpeech(sound);
  return audible(itemsOf(context.timeline), context)
    .filter((item) => item.kind === 'audio' && (isDucked(item) || isMusic(analyses.get(item.asset))))
    .map(({ id }) => id);
}
