import { refuse } from '../../errors.ts';
import type { Word } from '../../projects/analysis.ts';
import { needsAligning } from '../../projects/transcript.ts';
import { valueAt } from '../../timeline/keyframes.ts';
import { middleOf } from '../../timeline/ranges.ts';
import type { Timeline } from '../../timeline/timeline.ts';
import { nameOf } from '../editing/items.ts';
import {
  analyseSpeech,
  foreground,
  type HeardWord,
  type SoundAnalysis,
  spokenRanges,
  wordsHeardIn,
} from '../footage/speech.ts';
import type { ToolContext } from '../tool.ts';

/** What is said on a timeline, and what is known of the sound that it is said in, by asset id. */
export interface Speech {
  timeline: Timeline;
  voices: HeardWord[][];
  analyses: Map<string, SoundAnalysis>;
}

const isFadedOut = (word: HeardWord) =>
  word.clip.keyframes?.gain !== undefined && valueAt(word.clip, 'gain', middleOf(word) - word.clip.start) <= 0;

/** The words that can be heard as a timeline plays, given each asset's own: one list for each track that speaks. */
export function voicesOf(timeline: Timeline, wordsOf: (asset: string) => readonly Word[] | undefined): HeardWord[][] {
  const heard = new Set(foreground(timeline));
  return timeline.tracks
    .map((track) =>
      spokenRanges(track, timeline)
        .filter(({ clip }) => heard.has(clip))
        .flatMap((range) => wordsHeardIn(range, wordsOf(range.clip.asset)))
        .filter((word) => !isFadedOut(word)),
    )
    .filter((voice) => voice.length > 0);
}

/** Requests exact times for the transcripts that have only estimates. */
export function alignWordsOf(analyses: Map<string, SoundAnalysis>, context: ToolContext): void {
  const estimated = [...context.known('transcript', [...analyses.keys()])]
    .filter(([asset, transcript]) => needsAligning(transcript) && analyses.get(asset)?.sound.length)
    .map(([asset]) => asset);
  context.analyses('alignment', estimated);
}

/** Requests the transcripts that are missing, and exact times for those that have only estimates. */
export function speechOn(context: ToolContext): Speech {
  const { timeline } = context;
  const clips = foreground(timeline);
  const analyses = analyseSpeech(clips, context, clips.length === 1);
  alignWordsOf(analyses, context);
  return { timeline, analyses, voices: voicesOf(timeline, (asset) => analyses.get(asset)?.words) };
}

/** Like `speechOn`, but refuses a timeline on which nothing is said. */
export function requireSpeech(context: ToolContext): Speech {
  const clips = foreground(context.timeline);
  if (clips.length === 0) refuse('There are no words to find: no clip on the timeline can be heard.');
  const speech = speechOn(context);
  if (speech.voices.length === 0)
    refuse(`No speech was found in ${nameOf(clips)}. If it has some, give its .srt or .vtt file after it.`);
  return speech;
}
