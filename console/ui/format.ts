export const { format: number } = new Intl.NumberFormat('en');

export const numberOrDash = (amount?: number | null) => (amount ? number(amount) : '–');

export const { format: dollars } = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });

/** For a provider's prices, which may be a fraction of a cent. */
export const { format: exactDollars } = new Intl.NumberFormat('en', {
  style: 'currency',
  currency: 'USD',
  maximumFractionDigits: 6,
});

/** Puts a no-break space in durations such as "5 s". */
export const keepUnitsTogether = (text: string) => text.replace(/(?<=\d) (?=s\b)/g, '\u00a0');

export const humanize = (word: string) => word.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase());

const DATE_TIME = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short' });

export const dateTime = (at: string) => DATE_TIME.format(new Date(at));

const ZONED = {
  weekday: 'short',
  month: 'short',
  day: 'numeric',
  year: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
  timeZoneName: 'short',
} as const;

/** A time on the clocks of a zone, which it names. */
export const zonedDateTime = (at: string, timeZone = 'UTC') =>
  new Date(at).toLocaleString('en', { ...ZONED, timeZone });

/** A timeline position, such as 1:05.3. */
export function timecode(seconds: number): string {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, '0')}`;
}

export function duration(seconds: number): string {
  if (seconds < 59.95) return `${Number(seconds.toFixed(1))} s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  const hours = Math.floor(whole / 3600);
  return hours < 48 ? `${hours} h ${Math.floor((whole % 3600) / 60)} min` : `${Math.floor(hours / 24)} days`;
}

/** The time between two timestamps, or until now if `to` is null. */
export const elapsed = (from: string, to: string | null) =>
  duration(Math.max(0, (to ? Date.parse(to) : Date.now()) - Date.parse(from)) / 1000);

const RELATIVE = new Intl.RelativeTimeFormat('en', { style: 'narrow' });
const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

export function relative(at: string): string {
  const seconds = (Date.parse(at) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, each]) => Math.abs(seconds) >= each) ?? [];
  if (unit && size) return RELATIVE.format(Math.trunc(seconds / size), unit);
  return seconds > 5 ? 'in under a minute' : 'just now';
}

/** Joins the parts that are present. */
export const joinFacts = (...parts: unknown[]) => parts.filter(Boolean).join(' · ');
