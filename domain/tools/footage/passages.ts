import { sum } from 'd3-array';
import type { Highlight, Word } from '../../projects/analysis.ts';
import { endsSentence } from '../../projects/transcript.ts';
import { type FrameRate, mergeRanges, type Range, snap, type Ticks, toSeconds, toTicks } from '../../time.ts';
import { clippedTo, gapsOf, lengthOf, middleOf, overlapping } from '../../timeline/ranges.ts';

/** A place where one passage can end and another start. */
export interface Boundary {
  /** Where a passage that stops here ends. */
  ending: Ticks;
  /** Where one that begins here starts: later than `ending`, in a long pause. */
  opening: Ticks;
  /** How badly a cut here interrupts speech: from 0, between sentences, to 1. */
  penalty: number;
}

export interface Lengths {
  min: Ticks;
  ideal: Ticks;
  max: Ticks;
}

/** What passages are scored on. */
interface Content {
  speech: Range[];
  highlights: Highlight[];
}

const PADDING = toTicks(0.25);
const MIN_PAUSE = toTicks(0.12);

function boundaryIn(gap: Range, penalty: number, fps: FrameRate): Boundary {
  const middle = middleOf(gap);
  const [ending, opening] = [Math.min(middle, gap.start + PADDING), Math.max(middle, gap.end - PADDING)];
  return { ending: snap(ending, fps), opening: snap(opening, fps), penalty };
}

/** The ends of sentences and the pauses, in order, with the two ends of the speech. None lies inside a word. */
export function boundariesOf(sound: Range[], voices: Word[][], duration: Ticks, fps: FrameRate): Boundary[] {
  const words = mergeRanges(voices.flat());
  const speech = mergeRanges([...sound, ...words]);
  const found: Boundary[] = [];

  for (const said of voices) {
    const authored = said.some((word) => word.endsCue);
    gapsOf(said).forEach((gap, index) => {
      const [word, next] = [said[index] as Word, said[index + 1] as Word];
      const sentence = endsSentence(word, next);
      // Inside a cue the words' times are estimates, so only a pause there is sure to be between two of them.
      const sure = !authored || word.endsCue || lengthOf(gap) >= MIN_PAUSE;
      const talkedOver = voices.some((other) => other !== said && overlapping(other, gap).length > 0);
      if (!sure || talkedOver || !(sentence || word.endsCue)) return;
      const [pause] = gapsOf(overlapping(speech, { start: gap.start - 1, end: gap.end + 1 }));
      found.push(boundaryIn(pause ?? gap, (sentence ? 0 : 0.7) + (pause ? 0 : 0.15), fps));
    });
  }
  for (const gap of gapsOf(speech).filter((each) => lengthOf(each) >= MIN_PAUSE)) {
    // With a transcript, a pause that ends no sentence is known to be in the middle of one.
    found.push(boundaryIn(gap, 1 - Math.min(words.length ? 0.3 : 1, toSeconds(lengthOf(gap))), fps));
  }

  const first = Math.max(0, snap((speech[0]?.start ?? 0) - PADDING, fps));
  const last = Math.min(duration, snap((speech.at(-1)?.end ?? duration) + PADDING, fps));
  const edge = (at: Ticks): Boundary => ({ ending: at, opening: at, penalty: 0 });
  const between = found.filter(({ ending }) => ending < last).sort((a, b) => a.ending - b.ending);
  return [edge(first), ...between, edge(last)];
}

/** A picture with nobody speaking can be cut anywhere. */
export function evenBoundaries(duration: Ticks, every: Ticks, fps: FrameRate): Boundary[] {
  const steps = Math.max(1, Math.round(duration / every));
  return Array.from({ length: steps + 1 }, (_, step) => {
    const at = snap((duration * step) / steps, fps);
    return { ending: at, opening: at, penalty: 0 };
  });
}

/** Sorts highlights, and of two that overlap keeps the higher scoring. */
export function withoutOverlaps(highlights: readonly Highlight[]): Highlight[] {
  const kept: Highlight[] = [];
  for (const each of highlights.toSorted((a, b) => a.start - b.start)) {
    const last = kept.at(-1);
    if (!last || each.start >= last.end) kept.push(each);
    else if (each.score > last.score) kept[kept.length - 1] = each;
  }
  return kept;
}

/** Scores a range by how much of it is speech, and far more by how much of it is a model's highlight. */
function interestOf(range: Range, { speech, highlights }: Content): number {
  const marked = sum(clippedTo(highlights, range), (part) => part.score * lengthOf(part));
  return (sum(clippedTo(speech, range), lengthOf) + 4 * marked) / lengthOf(range);
}

interface Choice {
  total: number;
  last?: Range & { interest: number };
  before?: Choice;
}

/** Up to `wanted` passages that do not overlap and together score highest, the most interesting first. */
export function bestPassages(boundaries: Boundary[], wanted: number, lengths: Lengths, content: Content): Range[] {
  // best[b][n] is the best choice of n passages that end by boundary b.
  const best: Choice[][] = [];
  for (const [to, finish] of boundaries.entries()) {
    const row = [...(best.at(-1) ?? [{ total: 0 }])];
    for (let from = to - 1; from >= 0; from--) {
      const begin = boundaries[from] as Boundary;
      const range = { start: begin.opening, end: finish.ending };
      if (lengthOf(range) > lengths.max) break;
      if (lengthOf(range) < lengths.min) continue;
      const last = { ...range, interest: interestOf(range, content) };
      const lengthError = Math.abs(Math.log(lengthOf(range) / lengths.ideal));
      const score = last.interest - lengthError - 2 * (begin.penalty + finish.penalty);
      best[from]?.slice(0, wanted).forEach((before, taken) => {
        const total = before.total + score;
        if (total > (row[taken + 1]?.total ?? -Infinity)) row[taken + 1] = { total, last, before };
      });
    }
    best.push(row);
  }

  const chosen: NonNullable<Choice['last']>[] = [];
  for (let choice = best.at(-1)?.at(-1); choice?.last; choice = choice.before) chosen.unshift(choice.last);
  const ranked = content.highlights.length ? chosen.sort((a, b) => b.interest - a.interest) : chosen;
  return ranked.map(({ start, end }) => ({ start, end }));
}
