import { secondsOnClock } from '../../time.ts';

const CLOCK = String.raw`\d{0,2}:\d\d(?::\d\d)?`;
const NUMBER = String.raw`\d{1,4}(?:\.\d{1,2})?`;
const UNIT = ' ?(?:seconds?|secs?|s)';
const TO = ' ?(?:-|–|—|to) ?';
const SPAN = `(?:(${CLOCK})${TO}(${CLOCK})|(${NUMBER})(?:${UNIT})?${TO}(${NUMBER})${UNIT})`;
const LENGTH = `(${NUMBER})${UNIT}`;

const BRACKETED = new RegExp(String.raw` ?[([](?:${SPAN}|(?:about |approx\.? |~)?${LENGTH}|${CLOCK})[)\]]`, 'i');
const BARE = new RegExp(
  String.raw`^(?:${SPAN}|${LENGTH}$|${CLOCK}$)(?![\p{L}\p{N}])|(?<=[-–—|,] )${CLOCK}${TO}${CLOCK}$`,
  'iu',
);

export interface Timed {
  /** The text without its timecode. */
  rest: string;
  seconds?: number;
  /** The timecode opens the text. */
  leads: boolean;
}

/** Finds "0:05-0:10", "(5-10 s)" or "[5 seconds]" in a heading. */
export function timecodeIn(text: string): Timed | undefined {
  const found = BARE.exec(text) ?? BRACKETED.exec(text);
  if (!found) return undefined;
  const [all, fromClock, toClock, fromNumber, toNumber, length] = found;
  const [from, to] = [fromClock ?? fromNumber ?? '0', toClock ?? toNumber ?? length ?? '0'];
  const seconds = secondsOnClock(to) - secondsOnClock(from);
  const rest = text.slice(0, found.index) + text.slice(found.index + all.length);
  return {
    rest: rest.replace(/^[ :|–—-]{1,4}| [|–—-] ?$/g, '').trim(),
    seconds: seconds > 0 ? seconds : undefined,
    leads: found.index === 0,
  };
}
