import { type FrameRate, mergeRanges, type Range, snap, type Ticks, toTicks, totalLength } from '../../time.ts';
import { type MediaItem, rangeOf } from '../../timeline/timeline.ts';
import { type Heard, soundsLikeSpeech } from './audible.ts';
import { lengthOf, onTimeline, subtract, touching, widen } from './ranges.ts';

/** A jump in the picture costs more than a shorter cut saves. */
const SHORTEST_CUT = toTicks(0.06);

interface Listening {
  /** The items whose pauses are to go. */
  targets: MediaItem[];
  /** Whatever else can be heard. A cut goes through every track, so their speech must survive it too. */
  others: MediaItem[];
  heard: Map<string, Heard>;
}

interface Tightness {
  shortestPause: Ticks;
  padding: Ticks;
  fps: FrameRate;
}

/** A word protects its time however soft it is, unless the recording is dead there. */
const speechOf = ({ sound, signal, words }: Heard): Range[] =>
  mergeRanges([...sound, ...words.filter((word) => touching(signal, word).length > 0)]);

/** The ranges of the timeline to cut, in whole frames. */
export function pausesToCut(
  { targets, others, heard }: Listening,
  { shortestPause, padding, fps }: Tightness,
): Range[] {
  const speech = new Map([...heard].map(([asset, sound]) => [asset, speechOf(sound)]));
  const voices = new Set([...heard].filter(([, sound]) => soundsLikeSpeech(sound)).map(([asset]) => asset));

  // A recording that is silent throughout is there for its picture.
  const speaking = targets.filter((item) => speech.get(item.asset)?.length);
  const overheard = others.filter((item) => voices.has(item.asset));
  const kept = [...speaking, ...overheard].flatMap((item) => onTimeline(item, speech.get(item.asset) ?? []));

  const whole = speaking.map(rangeOf);
  const pauses = subtract(whole, kept).filter((pause) => lengthOf(pause) >= shortestPause);
  const padded = kept.map((range) => widen(range, padding));
  const cuts = subtract(pauses, padded)
    .map(({ start, end }) => ({ start: snap(start, fps, Math.ceil), end: snap(end, fps, Math.floor) }))
    .filter((cut) => lengthOf(cut) >= SHORTEST_CUT);
  return totalLength(cuts) < totalLength(whole) ? cuts : [];
}
