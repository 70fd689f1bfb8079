import { analysisKey } from '../../domain/planning/rehearsal-state.ts';
import type { Analyses } from '../../domain/projects/analysis.ts';
import { toSeconds, toTicks } from '../../domain/time.ts';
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

const BAKERY = `Um, hello and welcome to Marlow Bakery.
Thank you for watching.
Today I'll show you how we bake our sourdough.
First, uh, we mix the flour and the wat—
First, we mix the flour and the water.
Then the dough rests overnight.
Our supplier was late again this week.
The damn truck broke down, you know, twice.
Anyway, the oven runs at 250 degrees.
This is the Country Loaf.
It costs six pounds.
I like the crust, um, a lot.
Call me on 555 0134 to order.
Thank you to Priya for filming.
Try the Country Loaf this weekend.
Goodbye for now.`;

/** A word of 0.3 s every half second, and a pause after each sentence. Sentences count from 1. */
export const BAKERY_WORDS = BAKERY.split('\n')
  .flatMap((line, index) => line.split(' ').map((text) => ({ text, sentence: index + 1 })))
  .map((word, index) => {
    const start = 0.1 + index / 2 + (word.sentence - 1) * PAUSE_SECONDS;
    return { ...word, start: toTicks(start), end: toTicks(start + 0.3) };
  });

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
  bakery: {
    timeline: timelineOf({ 'bakery.mp4': Math.ceil(toSeconds(BAKERY_WORDS.at(-1).end)) }),
    analyses: analysed({
      'bakery.mp4': {
        ...speech(0),
        pauses: { sound: BAKERY_WORDS, signal: BAKERY_WORDS },
        transcript: { words: BAKERY_WORDS },
      },
    }),
  },
  empty: { timeline: timelineOf({}) },
} satisfies Record<string, Situation>;
