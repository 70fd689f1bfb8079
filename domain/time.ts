/** Time is a whole number of ticks. Every common frame rate and sample rate divides a second of them evenly. */
export type Ticks = number;
export const TICKS_PER_SECOND = 705_600_000;

export interface FrameRate {
  num: number;
  den: number;
}

/** From `start` up to, but not including, `end`. */
export interface Range {
  start: Ticks;
  end: Ticks;
}

const FRAME_RATES: FrameRate[] = [
  ...[1, 2, 5, 6, 8, 10, 12, 15, 16, 18, 20, 24, 25, 30, 48, 50, 60, 90, 100, 120].map((num) => ({ num, den: 1 })),
  ...[24_000, 30_000, 60_000].map((num) => ({ num, den: 1001 })),
];

export const toTicks = (seconds: number): Ticks => Math.round(seconds * TICKS_PER_SECOND);
export const toSeconds = (ticks: Ticks): number => ticks / TICKS_PER_SECOND;
export const framesPerSecond = (rate: FrameRate): number => rate.num / rate.den;
export const frameLength = (rate: FrameRate): Ticks => (TICKS_PER_SECOND * rate.den) / rate.num;
export const toFrames = (ticks: Ticks, rate: FrameRate): number => Math.round(ticks / frameLength(rate));

export function snap(ticks: Ticks, rate: FrameRate, round: (frames: number) => number = Math.round): Ticks {
  return round(ticks / frameLength(rate)) * frameLength(rate);
}

/** Cameras report rates such as 29.88; a project runs at the closest rate whose frames are whole ticks. */
export function nearestFrameRate(fps: number): FrameRate {
  const distance = (rate: FrameRate) => Math.abs(framesPerSecond(rate) - fps);
  return FRAME_RATES.reduce((best, rate) => (distance(rate) < distance(best) ? rate : best));
}

/** Sorted, with empty ranges dropped and touching ones joined. */
export function mergeRanges(ranges: readonly Range[]): Range[] {
  const merged: Range[] = [];
  for (const { start, end } of ranges.filter((range) => range.end > range.start).sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

export const totalLength = (ranges: readonly Range[]): Ticks =>
  mergeRanges(ranges).reduce((total, range) => total + range.end - range.start, 0);

/** Of a time on a clock, such as "1:05.3" or "1:02:05". */
export const secondsOnClock = (clock: string): number =>
  clock.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0);

/** "1:05", or "1:02:05" past an hour. */
export function formatClock(ticks: Ticks): string {
  const seconds = Math.floor(toSeconds(ticks));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (value: number) => String(value).padStart(2, '0');
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

/** "1:05.3", or "1:02:05.3" past an hour. */
export const clockTime = (time: Ticks): string =>
  `${formatClock(time)}.${Math.floor((10 * time) / TICKS_PER_SECOND) % 10}`;

/** "17.6 s", to the hundredth, which tells any two frames apart at up to 100 a second. */
export const formatSeconds = (ticks: Ticks): string => `${Number(toSeconds(ticks).toFixed(2))} s`;
