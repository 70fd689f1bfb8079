import { extent } from 'd3-array';
import { Refusal } from '../errors.ts';
import { LIMITS, requireWithin } from '../limits.ts';
import { formatSeconds, type Range, secondsOnClock, type Ticks, toTicks } from '../time.ts';
import { lengthOf } from '../timeline/ranges.ts';
import { quoted } from '../words.ts';

/** A cue as a file has it. */
export interface RawCue extends Range {
  lines: string[];
  /** Its first line is blank, which in rolling captions means that it carries nothing over. */
  opensBlank?: boolean;
}

const TIME = String.raw`-?(?:\d{1,3}: ?)?\d{1,3}: ?\d{1,2}(?:[.,:] ?\d+)?`;
const ARROW = '(?:[-–—]{1,3} ?(?:>|&gt;)|→)';
/** Words such as "10:30 → 11:00 Coffee" have neither the standard arrow nor a time to the second. */
const MAY_BE_TIMING = /-->|\d:\d+[.,:] ?\d/;
/** It may have its cue's number before it, and the cue's position after it. */
const TIMING = new RegExp(String.raw`^(?:\d+\s+)?(${TIME})\s*${ARROW}\s*(${TIME})(?:\s|$)`);
const MEANT_AS_TIMING = new RegExp(String.raw`^-?\d+:\S*\s*${ARROW}|^\S*\s?${ARROW}\s*\d+:\S*[.,]\d`);
const NOT_A_CUE = /^(NOTE|STYLE|REGION)(\s|$)/;

function timeOf(text: string): Ticks {
  const [clock = '', fraction = ''] = text.replace(/[ -]/g, '').split(/[.,]|(?<=:\d+:\d+):/);
  // Some tools round 999.6 milliseconds up without carrying the second.
  const seconds = secondsOnClock(clock) + (fraction === '1000' ? 1 : Number(`0.${fraction}`));
  return toTicks(text.startsWith('-') ? -seconds : seconds);
}

const ONE_TIME = new RegExp(`^${TIME}$`);

export const timeIn = (text: string): Ticks | undefined => (ONE_TIME.test(text) ? timeOf(text) : undefined);

const isNumber = (line = '') => /^\d+\.?$/.test(line.trim());

function withoutComments(lines: string[]): string[] {
  const blocks = lines.join('\n').split(/\n\n+/);
  return blocks.filter((block, index) => index === 0 || !NOT_A_CUE.test(block)).flatMap((block) => block.split('\n'));
}

/**
 * The cues of a SubRip or WebVTT file. They are found by their lines of times, since people's files are loose about
 * numbers and empty lines. Times that cannot be read are refused: skipping them would lose words without a sign.
 */
export function parseCues(text: string, name: string): RawCue[] {
  const lines = text.split('\n');
  const timings = lines.flatMap((raw, at) => {
    const line = raw.trim().slice(0, 200);
    if (!MAY_BE_TIMING.test(line)) return [];
    const [, start, end] = TIMING.exec(line) ?? [];
    if (start && end) return { at, start: timeOf(start), end: timeOf(end) };
    if (MEANT_AS_TIMING.test(line)) throw unreadable(name, `the times ${quoted(line)} on line ${at + 1} are not valid`);
    return [];
  });
  const isVtt = text.startsWith('WEBVTT');
  const numbered = lines.slice(0, timings[0]?.at).some(isNumber);

  return timings.map(({ at, start, end }, index) => {
    const next = timings[index + 1];
    const below = lines.slice(at + 1, next?.at);
    const named = isVtt && next && below.at(-2) === '' && below.at(-1) !== '';
    const own = (isVtt ? withoutComments(named ? below.slice(0, -1) : below) : below).filter((line) => line.trim());
    const said = !named && numbered && next && isNumber(own.at(-1)) ? own.slice(0, -1) : own;
    const what = `Characters in the cue at ${formatSeconds(start)} of ${name}`;
    requireWithin(said.join('\n').length, LIMITS.textCharacters, what);
    return { start, end, lines: said, opensBlank: isVtt && below[0]?.trim() === '' };
  });
}

export const unreadable = (name: string, problem: string): Refusal =>
  new Refusal('bad_input', `${name} cannot be read as subtitles: ${problem}.`);

const MAX_ROLLING_LINES = 4;

/** Rolling captions show a finished line alone for an instant, before it moves up. */
const isFlash = (cue: RawCue) => lengthOf(cue) < toTicks(0.1);

/** What a cue adds to the lines that it carries over from the one before, if it carries any: words on the last, and new lines. */
function addedTo(
  before: RawCue | undefined,
  { lines, opensBlank }: RawCue,
): { words: string; lines: string[] } | undefined {
  if (opensBlank) return undefined;
  for (let count = Math.min(before?.lines.length ?? 0, lines.length, MAX_ROLLING_LINES); count > 0; count--) {
    const carried = before?.lines.slice(-count).join('\n') ?? '';
    const opening = lines.slice(0, count).join('\n');
    if (`${opening} `.startsWith(`${carried} `))
      return { words: opening.slice(carried.length), lines: lines.slice(count) };
  }
  return undefined;
}

/**
 * Automatic and live captions scroll: each cue repeats the end of the one before. This gives each line once. It goes by
 * the whole file, since in any other a line that comes twice was said twice.
 */
export function withoutRolling(cues: RawCue[]): RawCue[] {
  const steps = cues.map((cue, index) => ({ cue, before: cues[index - 1], added: addedTo(cues[index - 1], cue) }));
  const rolled = steps.filter(({ cue, added }) => added && (added.words || added.lines.length > 0 || isFlash(cue)));
  if (rolled.length < Math.max(2, cues.length / 3)) return cues;

  const once: RawCue[] = [];
  for (const { cue, before, added } of steps) {
    const last = once.at(-1);
    const saidAgain = added && !added.words && added.lines.length === 0 && before && isFlash(before) && !isFlash(cue);
    if (!added || !last || saidAgain) {
      once.push({ ...cue });
      continue;
    }
    last.lines = last.lines.with(-1, last.lines.at(-1) + added.words);
    if (added.lines.length > 0) once.push({ ...cue, lines: added.lines });
    else if (!isFlash(cue)) last.end = cue.end;
  }
  return once;
}

const HOUR = toTicks(3600);

/** An editor's timeline starts at 01:00:00 or 10:00:00, and so do the subtitles that it exports. */
export function fromZero<T extends Range>(cues: T[], duration: Ticks): T[] {
  const [first, last] = extent(cues, ({ start }) => start);
  if (first === undefined || last < duration) return cues;
  const offset = Math.floor(first / HOUR) * HOUR;
  return last - offset < duration
    ? cues.map((cue) => ({ ...cue, start: cue.start - offset, end: cue.end - offset }))
    : cues;
}
