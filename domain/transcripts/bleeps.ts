import type { Word } from '../projects/analysis.ts';
import { covers } from '../timeline/ranges.ts';
import { effectOf, type MediaItem } from '../timeline/timeline.ts';

/** How a bleeped word is written. The punctuation after it stays, since it may end a sentence. */
export const bleeped = (text: string): string => `[bleep]${/\p{Terminal_Punctuation}*$/u.exec(text)?.[0]}`;

/** A word of an asset, as it reads when this clip plays it. */
export function textPlayed(clip: MediaItem, word: Word): string {
  const ranges = clip.effects && effectOf(clip, 'bleep')?.ranges;
  return ranges && covers(ranges, word) ? bleeped(word.text) : word.text;
}
