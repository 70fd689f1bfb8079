import { analysisKey } from '../../domain/planning/rehearsal-state.ts';
import type { Analyses } from '../../domain/projects/analysis.ts';
import { toTicks } from '../../domain/time.ts';
import { type Situation, threeClips, timelineOf } from '../support/rehearsal.ts';

const SENTENCE_SECONDS = 4;
export const PAUSE_SECONDS = 1;

/** Sentences of four words, a word a second, with a pause after each. */
function speech(seconds: number): Analyses {
  const starts = Array.from(
    { length: seconds / (SENTENCE_SECONDS + PAUSE_SECONDS) },
    (_, index) => index * (SENTENCE_SECONDS + PAUSE_SECONDS),
  );
  const sound = starts.map((start, index) => ({
    start: toTicks(start),
    end: toTicks(index + 1 < starts.length ? start + SENTENCE_SECONDS : seconds),
  }));
  const words = starts.flatMap((start) =>
    ['Here', 'is', 'one', 'thought.'].map((text, at) => ({
      text,
      start: toTicks(start + at),
      end: toTicks(start + at + 1),
    })),
  );
  return {
    pauses: { sound, signal: sound },
    transcript: { words },
    faces: { samples: [] },
    highlights: { passages: [] },
  };
}

function ambience(seconds: number): Analyses {
  const sound = [{ start: 0, end: toTicks(seconds) }];
  return { ...speech(0), pauses: { sound, signal: sound } };
}

const analysed = (assets: Record<string, Analyses>) =>
  new Map(
    Object.entries(assets).flatMap(([asset, all]) =>
      Object.entries(all).map(([kind, body]) => [analysisKey({ kind: kind as keyof Analyses, asset }), body]),
    ),
  );

/** The projects that README.md describes. */
export const PROJECTS = {
  promo: {
    timeline: threeClips(),
    analyses: analysed({
      'intro.mp4': ambience(5),
      'interview.mp4': speech(20),
      'beach.mp4': ambience(8),
      'music.mp3': { ...ambience(33), pauses: { sound: [], signal: [] } },
    }),
  },
  talk: { timeline: timelineOf({ 'talk.mp4': 180 }), analyses: analysed({ 'talk.mp4': speech(180) }) },
  empty: { timeline: timelineOf({}) },
} satisfies Record<string, Situation>;
