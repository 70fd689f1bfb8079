import { greatest } from 'd3-array';
import { firstIndex } from '../../lists.ts';
import type { Word } from '../../projects/analysis.ts';
import { splitWords, spreadEvenly } from '../../projects/transcript.ts';
import { type Range, toTicks } from '../../time.ts';
import { centredIn, middleOf, sourceAt } from '../../timeline/ranges.ts';
import {
  endOf,
  isAudible,
  isCaption,
  type MediaItem,
  rangeOf,
  type TextItem,
  type Timeline,
} from '../../timeline/timeline.ts';
import { leadTrack } from '../editing/items.ts';
import { byEnd } from '../editing/ripple.ts';
import { foreground, type HeardWord, spokenRanges, wordsHeardIn } from './speech.ts';

/** A word as a caption writes it, which a person may have corrected, and the speech that it stands for. */
export interface CaptionWord extends Omit<Word, keyof Range> {
  line: number;
  heard: HeardWord;
}

export interface SpokenCaption {
  caption: TextItem;
  words: CaptionWord[];
}

type Written = Omit<CaptionWord, 'heard'>;

/** A person may have moved a caption this far from its words, to put it in step. */
const MAX_OFFSET = toTicks(2);

const writtenIn = ({ text }: TextItem): Written[] =>
  text.split('\n').flatMap((words, line) => splitWords(words).map((word) => ({ ...word, line })));

const lettersOf = ({ text }: { text: string }) => text.toLowerCase().replace(/\p{P}/gu, '');

/** The pairs of indexes of a longest common subsequence. */
function commonWords(written: string[], heard: string[]): [number, number][] {
  const width = heard.length + 1;
  const lengths = new Uint16Array((written.length + 1) * width);
  const from = (w: number, h: number) => lengths[w * width + h] as number;
  for (let w = written.length - 1; w >= 0; w--) {
    for (let h = heard.length - 1; h >= 0; h--)
      lengths[w * width + h] =
        written[w] === heard[h] ? from(w + 1, h + 1) + 1 : Math.max(from(w + 1, h), from(w, h + 1));
  }
  const pairs: [number, number][] = [];
  for (let [w, h] = [0, 0]; w < written.length && h < heard.length; ) {
    if (written[w] === heard[h]) pairs.push([w++, h++]);
    else if (from(w + 1, h) >= from(w, h + 1)) w++;
    else h++;
  }
  return pairs;
}

/** A corrected word stands for the word that it replaced, and an added one goes with the word before it. */
function alignCorrected(written: Written[], voices: HeardWord[][]): HeardWord[] | undefined {
  const compared = voices
    .filter((heard) => heard.length > 0)
    .map((heard) => ({ heard, pairs: commonWords(written.map(lettersOf), heard.map(lettersOf)) }));
  const best = greatest(compared, ({ pairs }) => pairs.length);
  if (!best) return undefined;

  const places: number[] = [];
  let next = 0;
  for (const [w, h] of [...best.pairs, [written.length, best.heard.length] as const]) {
    const changed = w - places.length;
    for (let index = 0; index < changed; index++)
      places.push(h > next ? next + Math.floor(((index + 0.5) * (h - next)) / changed) : Math.max(0, next - 1));
    places.push(h);
    next = h + 1;
  }
  return places.map((place) => best.heard[place] as HeardWord);
}

/** The runs of speech near a caption that are just what it says. */
function exactRuns(caption: TextItem, written: Written[], voice: HeardWord[]): HeardWord[][] {
  const runs: HeardWord[][] = [];
  const end = firstIndex(voice, ({ start }) => start > caption.start + MAX_OFFSET);
  for (let at = firstIndex(voice, ({ start }) => start >= caption.start - MAX_OFFSET); at < end; at++) {
    if (written.every(({ text }, index) => voice[at + index]?.text === text))
      runs.push(voice.slice(at, at + written.length));
  }
  return runs;
}

/** With no transcript, a caption's words are taken to be said evenly, by the clips under it. */
function estimate(caption: TextItem, written: Written[], clips: MediaItem[]): HeardWord[] | undefined {
  const heard = spreadEvenly(written, rangeOf(caption)).flatMap((word) => {
    const clip = clips[byEnd.right(clips, middleOf(word))];
    if (!clip || clip.start > middleOf(word)) return [];
    const [start, end] = [Math.max(word.start, clip.start), Math.min(word.end, endOf(clip))];
    return { ...word, start, end, clip, source: { start: sourceAt(clip, start), end: sourceAt(clip, end) } };
  });
  return heard.length === written.length ? heard : undefined;
}

/**
 * Finds the speech that each caption stands for, by the id of its track. A caption stores only its text, so this is
 * read from the transcripts, given by asset id. One with no speech under it is left out.
 */
export function spokenCaptions(
  timeline: Timeline,
  transcripts: ReadonlyMap<string, readonly Word[]>,
): Map<string, SpokenCaption[]> {
  const prominent = new Set(foreground(timeline));
  const isProminent = (voice: HeardWord[]) => Number(voice.some(({ clip }) => prominent.has(clip)));
  // A muted clip keeps its captions, so its words count too, after those that can be heard.
  const voices = timeline.tracks
    .map((track) =>
      spokenRanges(track, timeline).flatMap((each) => wordsHeardIn(each, transcripts.get(each.clip.asset))),
    )
    .filter((voice) => voice.length > 0)
    .sort((a, b) => isProminent(b) - isProminent(a));
  const untranscribed = leadTrack(timeline)
    .items.filter(isAudible)
    .filter((clip) => prominent.has(clip) && !transcripts.has(clip.asset));

  function onTrack(captions: TextItem[]): SpokenCaption[] {
    const texts = captions.map((caption) => ({ caption, written: writtenIn(caption) }));
    const matches = texts.flatMap(({ caption, written }) =>
      voices
        .flatMap((voice) => exactRuns(caption, written, voice))
        .map((run) => ({ caption, run, offset: Math.abs((run[0]?.start ?? 0) - caption.start) })),
    );
    const exact = new Map<TextItem, HeardWord[]>();
    const taken = new Set<HeardWord>();
    for (const { caption, run } of matches.sort((a, b) => a.offset - b.offset)) {
      if (exact.has(caption) || run.some((word) => taken.has(word))) continue;
      exact.set(caption, run);
      for (const word of run) taken.add(word);
    }
    const under = (caption: TextItem) =>
      voices.map((voice) => centredIn(voice, rangeOf(caption)).filter((word) => !taken.has(word)));

    return texts.flatMap(({ caption, written }) => {
      const heard =
        exact.get(caption) ?? alignCorrected(written, under(caption)) ?? estimate(caption, written, untranscribed);
      if (!heard) return [];
      return { caption, words: written.map((word, index) => ({ ...word, heard: heard[index] as HeardWord })) };
    });
  }

  const captionsOn = ({ items }: Timeline['tracks'][number]) =>
    items.filter(isCaption).filter(({ text }) => /\S/.test(text));
  return new Map(timeline.tracks.map((track) => [track.id, onTrack(captionsOn(track))]));
}
