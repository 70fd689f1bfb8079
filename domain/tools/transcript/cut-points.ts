import { greatest } from 'd3-array';
import { firstIndex } from '../../lists.ts';
import { clamp } from '../../numbers.ts';
import type { Word } from '../../projects/analysis.ts';
import { frameLength, type Range, snap, type Ticks, toTicks } from '../../time.ts';
import { centredIn, clippedTo, lengthOf, middleOf, playedAt, subtract, widen } from '../../timeline/ranges.ts';
import { endOf, isAudible, type MediaItem, rangeOf, type Timeline } from '../../timeline/timeline.ts';
import type { Passage } from '../../transcripts/passages.ts';
import { resolveWords, type WordReference } from '../../transcripts/reference.ts';
import { byEnd } from '../editing/ripple.ts';
import type { HeardWord, SoundAnalysis } from '../footage/speech.ts';
import type { ToolContext } from '../tool.ts';
import { requireSpeech, type Speech } from './speech.ts';

/** How far from a word quiet is looked for. A cut goes in the middle of it, which leaves a pause of natural length. */
const REACH = toTicks(0.5);
/** With no quiet to be found, as over music, a cut stays this close to its word. */
const MARGIN = toTicks(0.06);
/** How far wrong a word's time may be. */
const TOLERANCE = toTicks(0.08);
/** A shorter piece of a clip would be seen as a flash. */
const SLIVER = toTicks(0.15);

type Side = 'start' | 'end';

/** The moment of a recording, just before or just after a word, at which a cut is least heard. */
function quietBeside(word: Range, side: Side, { words, sound }: Pick<SoundAnalysis, 'words' | 'sound'>): Ticks {
  const index = firstIndex(words, (each) => middleOf(each) >= middleOf(word));
  const neighbour: Word | undefined = words[side === 'start' ? index - 1 : index + 1];
  const upTo = (reach: Ticks): Range =>
    side === 'start'
      ? { start: Math.min(word.start, Math.max(neighbour?.end ?? 0, word.start - reach)), end: word.start }
      : { start: word.end, end: Math.max(word.end, Math.min(neighbour?.start ?? Infinity, word.end + reach)) };
  const [one, other] = [middleOf(word), neighbour ? middleOf(neighbour) : side === 'start' ? 0 : Infinity];
  const nearby = clippedTo([widen(upTo(REACH), TOLERANCE)], { start: Math.min(one, other), end: Math.max(one, other) });
  const quietIn = (range: Range) => greatest(subtract([range], clippedTo(sound, range)), lengthOf);
  return middleOf(quietIn(upTo(REACH)) ?? (nearby[0] && quietIn(nearby[0])) ?? upTo(2 * MARGIN));
}

/** A clip, with the neighbours that only a split parts it from. */
function takeAround({ tracks }: Timeline, clip: MediaItem, frame: Ticks): Range {
  const at = (items: Timeline['tracks'][number]['items']) => byEnd.right(items, clip.start);
  const items = tracks.find((track) => track.items[at(track.items)] === clip)?.items ?? [];
  const [before, after] = [items[at(items) - 1], items[at(items) + 1]].map((other) =>
    other && isAudible(other) && other.asset === clip.asset && other.speed === clip.speed
      ? Math.abs(playedAt(clip, other.sourceStart) - other.start) < frame && rangeOf(other)
      : false,
  );
  return {
    start: before && before.end === clip.start ? before.start : clip.start,
    end: after && after.start === endOf(clip) ? after.end : endOf(clip),
  };
}

/** The frame boundary beside a word that parts it from its neighbour. */
function boundaryBeside({ timeline, analyses, voices }: Speech, word: HeardWord, side: Side, next?: Word): Ticks {
  const { fps } = timeline;
  const take = takeAround(timeline, word.clip, frameLength(fps));
  const quiet = quietBeside(word.source, side, analyses.get(word.clip.asset) as SoundAnalysis);
  const wanted = clamp(snap(playedAt(word.clip, quiet), fps), take.start, take.end);
  const rest = { start: Math.min(wanted, take[side]), end: Math.max(wanted, take[side]) };
  if (lengthOf(rest) < SLIVER && voices.every((voice) => centredIn(voice, rest).length === 0)) return take[side];

  // A word is heard if its middle is, so rounding to a frame must not pass the middle of either.
  const atOrBefore = (each: Range) => snap(middleOf(each), fps, Math.floor);
  const after = (each: Range) => atOrBefore(each) + frameLength(fps);
  return side === 'start'
    ? Math.min(atOrBefore(word), Math.max(wanted, next ? after(next) : 0))
    : Math.max(after(word), Math.min(wanted, next ? atOrBefore(next) : Infinity));
}

/** The whole frames that a passage takes up, from the quiet before it to the quiet after it. */
export function rangeAround(speech: Speech, { voice, from, to, end }: Passage<HeardWord>): Range {
  // A passage that ends in another voice's words ends where they do.
  const closing = voice[to - 1]?.end === end ? voice : speech.voices.find((each) => lastBy(each, end)?.end === end);
  const last = closing && closing !== voice ? firstIndex(closing, (word) => word.end >= end) : to - 1;
  const words = closing ?? voice;
  return {
    start: boundaryBeside(speech, voice[from] as HeardWord, 'start', voice[from - 1]),
    end: boundaryBeside(speech, words[last] as HeardWord, 'end', words[last + 1]),
  };
}

const lastBy = (voice: readonly Word[], time: Ticks) => voice[firstIndex(voice, ({ end }) => end >= time)];

/** The ranges of the timeline in which the words of a reference are said, in order, for a tool to act on. */
export function rangesOfWords(reference: WordReference, context: ToolContext): Range[] {
  const speech = requireSpeech(context);
  return resolveWords(reference, speech.voices).map((passage) => rangeAround(speech, passage));
}
