import { casual } from 'chrono-node/en';
import { DateTime } from 'luxon';
import { refuse } from '../errors.ts';
import { quoted } from '../words.ts';
import type { PostOrder } from './post.ts';

type Time = NonNullable<PostOrder['time']>;

export const TIME_PATTERN = /^(\d{4}-\d\d-\d\dT)?\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/;

const hasDate = (at: string) => at.includes('T');

/** A time of day with no date means the first one after `approvedAt`, so that a recipe can say "at 18:00". */
export function dueTime({ at, zone }: Time, approvedAt: number): number {
  const today = DateTime.fromMillis(approvedAt, { zone });
  const onDay = (days: number) => DateTime.fromISO(`${today.plus({ days }).toISODate()}T${at}`, { zone }).toMillis();
  const due = hasDate(at)
    ? DateTime.fromISO(at, { zone }).toMillis()
    : [-1, 0, 1, 2].map(onDay).find((time) => time > approvedAt);
  if (!due) refuse(`There is no time ${quoted(at)} in the time zone ${quoted(zone)}.`);
  return due;
}

export const formatTime = (time: number, zone: string): string =>
  `${DateTime.fromMillis(time, { zone, locale: 'en-GB' }).toFormat('ccc d LLL yyyy, HH:mm')} (${zone})`;

export function describeTime(time: Time): string {
  const due = dueTime(time, 0);
  return hasDate(time.at) ? `on ${formatTime(due, time.zone)}` : `at the next ${time.at} (${time.zone})`;
}

/** "tomorrow at 9am" as a tool's `at`, or undefined unless all of the words are one time. */
export function readTime(words: string, now: string, zone: string): string | undefined {
  const instant = new Date(now);
  const timezone = DateTime.fromJSDate(instant, { zone }).offset;
  const [found] = casual.parse(words, { instant, timezone }, { forwardDate: true });
  if (!found || found.end || !/^((at|on|for|this) )*$/i.test(words.replace(found.text, ''))) return undefined;

  const { start } = found;
  const bareHour = /(?<![\d:])\b([1-9]|1[0-2])$/.test(words) && !start.isCertain('meridiem');
  if (!start.isCertain('hour') || bareHour)
    refuse('Give the time of day in full, such as "tomorrow at 9am" or "at 18:00".');
  const [year, month, day, hour, minute] = (['year', 'month', 'day', 'hour', 'minute'] as const).map(
    (part) => start.get(part) ?? 0,
  );
  const clock = DateTime.fromObject({ year, month, day, hour, minute }, { zone });
  const absolute = start.isCertain('timezoneOffset');
  if (!absolute && !start.isCertain('day') && !start.isCertain('weekday')) return clock.toFormat('HH:mm');

  // The zone's own rules place a clock time, since its offset may change before then.
  const due = absolute ? start.date() : clock.toJSDate();
  if (due < instant) refuse(`${formatTime(due.getTime(), zone)} has passed.`);
  return due.toISOString();
}
