import { type FrameRate, mergeRanges, type Range, snap, type Ticks, toTicks, totalLength } from '../../time.ts';
import { lengthOf, onTimeline, overlapping, subtract, widen } from '../../timeline/ranges.ts';
import { type MediaItem, rangeOf } from '../../timeline/timeline.ts';
import { type SoundAnalysis, speechAssets } from './speech.ts';

/** A shorter cut saves too little to be worth the jump in the picture. */
const MIN_CUT = toTicks(0.06);

interface PauseSearch {
  /** The items whose pauses are to go. */
  targets: MediaItem[];
  /** Everything else that is audible. A cut goes through every track, so their speech must survive it too. */
  others: MediaItem[];
  analyses: Map<string, SoundAnalysis>;
  minPause: Ticks;
  padding: Ticks;
  fps: FrameRate;
}

/** A transcribed word counts as speech however soft it is, unless there is no signal at all there. */
const speechOf = ({ sound, signal, words }: SoundAnalysis): Range[] =>
  mergeRanges([...sound, ...words.filter((word) => overlapping(signal, word).length > 0)]);

/** The ranges of the timeline to cut, in whole frames. */
export function pausesToCut({ targets, others, analyses, minPause, padding, fps }: PauseSearch): Range[] {
  const speech = new Map([...analyses].map(([asset, sound]) => [asset, speechOf(sound)]));
  const voices = speechAssets(analyses);

  // A recording that is silent throughout is there for its picture.
  const speaking = targets.filter((item) => speech.get(item.asset)?.length);
  const overheard = others.filter((item) => voices.has(item.asset));
  const kept = [...speaking, ...overheard].flatMap((item) => onTimeline(item, speech.get(item.asset) ?? []));

  const whole = speaking.map(rangeOf);
  const pauses = subtract(whole, kept).filter((pause) => lengthOf(pause) >= minPause);
  const padded = kept.map((range) => widen(range, padding));
  const cuts = subtract(pauses, padded)
    .map(({ start, end }) => ({ start: snap(start, fps, Math.ceil), end: snap(end, fps, Math.floor) }))
    .filter((cut) => lengthOf(cut) >= MIN_CUT);
  return totalLength(cuts) < totalLength(whole) ? cuts : [];
}
