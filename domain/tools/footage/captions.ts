import { cumsum, minIndex } from 'd3-array';
import stringWidth from 'string-width';
import { splitAfter } from '../../lists.ts';
import type { Word } from '../../projects/analysis.ts';
import type { Asset } from '../../projects/asset.ts';
import { type Cue, endsClause, endsSentence, joinWords, splitWords, spreadEvenly } from '../../projects/transcript.ts';
import { formatSeconds, frameLength, type Range, snap, toSeconds, toTicks } from '../../time.ts';
import { applyCommands, type Command } from '../../timeline/commands.ts';
import { slice } from '../../timeline/cut.ts';
import { addOnFreeTrack } from '../../timeline/insert.ts';
import { centredIn, lengthOf, spanOf } from '../../timeline/ranges.ts';
import {
  durationOf,
  type Item,
  isCaption,
  rangeOf,
  type TextItem,
  type TextStyle,
  type Timeline,
} from '../../timeline/timeline.ts';
import { count, quoted } from '../../words.ts';
import { replaceItems } from '../editing/items.ts';

type NewId = (prefix: string) => string;

export const CAPTION_STYLE: TextStyle = { role: 'caption', position: 'bottom' };

const MAX_LENGTH = toTicks(7);
const MIN_LENGTH = toTicks(0.5);
/** A caption never waits on screen through a longer pause. */
export const MAX_PAUSE = toTicks(1);
const LINGER = toTicks(0.3);
/** As a fraction of a caption's capacity. */
const MAX_LINE = 0.6;

/** A highlight is easier to follow through a few words at a time. */
const HIGHLIGHTED_LETTERS = 44;

/** How many Latin letters fit in two lines; a Chinese character counts as two. The renderer breaks the lines. */
function capacityOf({ width, height }: Timeline, { size = 1, highlight }: TextStyle): number {
  const letters = width > 1.2 * height ? 76 : width > 0.7 * height ? 52 : 40;
  if (highlight?.style === 'single') return letters;
  return (highlight ? Math.min(letters, HIGHLIGHTED_LETTERS) : letters) / size;
}

/** Halves a run of words until each part fits, at punctuation or a pause if there is one near the middle. */
function splitToFit(words: Word[], capacity: number): Word[][] {
  const widths = cumsum(words, (word) => stringWidth(word.text) + (word.joined ? 0 : 1));
  const total = widths.at(-1) ?? 0;
  if (words.length < 2 || (total <= capacity + 1 && lengthOf(spanOf(words)) <= MAX_LENGTH)) return [words];

  const parts = Math.max(2, Math.ceil(total / capacity));
  const aim = Math.floor(parts / 2) / parts;
  const place =
    1 +
    minIndex(words.slice(1), (next, index) => {
      const word = words[index] as Word;
      const bonus = endsSentence(word, next) ? 0.4 : endsClause(word) ? 0.3 : 0;
      return (
        Math.abs((widths[index] as number) / total - aim) - bonus - Math.min(0.25, toSeconds(next.start - word.end) / 2)
      );
    });
  return [...splitToFit(words.slice(0, place), capacity), ...splitToFit(words.slice(place), capacity)];
}

/** A subtitle file's line break may separate two speakers, so it stays if it makes two lines that fit. */
function textOf(words: Word[], capacity: number): string {
  const lines = splitAfter(words, (word) => word.endsLine === true).map(joinWords);
  const fits = lines.length === 2 && lines.every((line) => stringWidth(line) <= capacity * MAX_LINE);
  return fits ? lines.join('\n') : joinWords(words);
}

/** A subtitle file's cues are kept as its author timed them. Anything else is captioned a sentence at a time. */
function cuesOf(words: readonly Word[], capacity: number): Cue[] {
  const authored = words.some((word) => word.endsCue);
  const breaks = (word: Word, next: Word) =>
    word.endsCue === true || next.start - word.end > MAX_PAUSE || (!authored && endsSentence(word, next));
  return splitAfter(words, breaks)
    .flatMap((run) => splitToFit(run, capacity))
    .map((run) => {
      const { start, end } = spanOf(run);
      return {
        text: textOf(run, capacity),
        start,
        end: Math.max(start + MIN_LENGTH, run.at(-1)?.endsCue ? end : end + LINGER),
      };
    });
}

/** Snaps cues to frames inside a range, with no overlaps. A cue left with no frame joins the one before. */
export function sequence<T extends Cue>(cues: readonly T[], within: Range, { fps }: Timeline): T[] {
  const frame = frameLength(fps);
  const placed: T[] = [];
  for (const cue of cues.toSorted((a, b) => a.start - b.start)) {
    const start = Math.max(within.start, Math.min(snap(cue.start, fps), within.end - frame));
    const end = Math.max(start + frame, Math.min(snap(cue.end, fps), within.end));
    const last = placed.at(-1);
    if (last?.start === start) {
      Object.assign(last, { text: `${last.text} ${cue.text}`, end: Math.max(last.end, end) });
      continue;
    }
    // A gap of a frame or two would flicker.
    if (last && start - last.end <= 2 * frame) last.end = start;
    placed.push({ ...cue, start, end });
  }
  return placed;
}

const unbroken = (text: string): string => text.replaceAll('\n', ' ');
export const captionName = (text: string): string => [...unbroken(text)].slice(0, 40).join('');

/** Captions for words in timeline time, given as one list for each voice, sized for the timeline's canvas. */
export function captionItems(
  voices: readonly Word[][],
  timeline: Timeline,
  newId: NewId,
  style = CAPTION_STYLE,
): TextItem[] {
  const cues = voices.flatMap((words) => cuesOf(words, capacityOf(timeline, style)));
  return sequence(cues, { start: 0, end: durationOf(timeline) }, timeline).map(({ text, start, end }) => {
    return { id: newId('item'), kind: 'text', name: captionName(text), text, style, start, duration: end - start };
  });
}

/** Says so if subtitles go on after their recording has ended, which is a sign that they belong to another. */
export function cuesPastEnd({ name, duration }: Asset, words: readonly Word[]): string | undefined {
  const cues = splitAfter(words, (word) => word.endsCue === true).filter((cue) => cue.at(-1)?.endsCue);
  const late = cues.map(spanOf).filter(({ start }) => start >= duration);
  if (!late[0]) return undefined;
  const where = `past the end of ${quoted(name)}, which is ${formatSeconds(duration)} long`;
  return `its subtitles have ${count(late.length, 'cue')} from ${formatSeconds(late[0].start)} on, ${where}`;
}

/** Lays captions on the timeline in place of others. */
export function replaceCaptions(timeline: Timeline, old: readonly Item[], fresh: TextItem[], newId: NewId): Command[] {
  const clear: Command[] = old.length ? [{ type: 'removeItems', ids: old.map((item) => item.id) }] : [];
  const [first, ...rest] = fresh;
  if (!first) return clear;
  const track = { id: newId('track'), name: 'Captions' };
  return [...clear, ...addOnFreeTrack(applyCommands(timeline, clear), [first, ...rest], track)];
}

/** Splits the captions that are too long for the canvas. Their wording stays, since a person may have corrected it. */
export function refitCaptions(timeline: Timeline, voices: readonly Word[][], newId: NewId): Command[] {
  function piecesOf(caption: TextItem): TextItem[] {
    const capacity = capacityOf(timeline, caption.style);
    if (stringWidth(caption.text) <= capacity) return [];
    const range = rangeOf(caption);
    const spoken = voices
      .map((words) => centredIn(words, range))
      .find((words) => joinWords(words) === unbroken(caption.text));
    const runs = splitToFit(spoken ?? spreadEvenly(splitWords(caption.text), range), capacity);
    const cues = runs.map((run, index) => {
      return { text: textOf(run, capacity), start: index === 0 ? range.start : spanOf(run).start, end: range.end };
    });
    return sequence(cues, range, timeline).map(({ text, ...part }, index) => {
      return { ...slice(caption, part), id: index === 0 ? caption.id : newId('item'), name: captionName(text), text };
    });
  }

  return timeline.tracks.flatMap((track): Command[] => {
    const split = track.items.filter(isCaption).map(piecesOf);
    const firsts = split.flatMap((pieces) => pieces.slice(0, 1));
    const others = split.flatMap((pieces) => pieces.slice(1));
    if (others.length === 0) return [];
    return [...replaceItems(firsts), { type: 'addItems', track: track.id, items: others }];
  });
}
