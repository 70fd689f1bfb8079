import { splitAfter } from '../lists.ts';
import { endsSentence, joinWords, splitWords } from '../projects/transcript.ts';

/** One shot's worth of a film that the offline director makes up from a description. */
export interface Beat {
  picture: string;
  narration: string;
  title: string;
}

export const sentencesOf = (text: string): string[] => splitAfter(splitWords(text), endsSentence).map(joinWords);

/** Joins the shortest neighbours until at most `most` beats are left. */
export function mergeBeats(beats: readonly Beat[], most: number): Beat[] {
  const merged = [...beats];
  const join = (a: string, b: string) => (a === b ? a : `${a} ${b}`.trim());
  while (merged.length > most) {
    const sizes = merged.slice(1).map((beat, index) => beat.narration.length + (merged[index]?.narration.length ?? 0));
    const at = sizes.indexOf(Math.min(...sizes));
    const pair = merged.splice(at, 2);
    const joined = pair.reduce((a, b) => ({
      picture: join(a.picture, b.picture),
      narration: `${a.narration} ${b.narration}`.trim(),
      title: a.title || b.title,
    }));
    merged.splice(at, 0, joined);
  }
  return merged;
}
