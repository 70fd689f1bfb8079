import { sum } from 'd3-array';

/** H.264 stores a picture at most this many places out of order. */
const REORDERED = 16;
/** A rate is measured over this many frames, which evens out a recorder's jitter. */
const WINDOW = 5;
/** No project is faster, and frames that come faster were stamped in a burst. */
const FASTEST = 250;
/** Below this, what a recorder writes most is its idling: a blinking cursor, or one frame a second. */
const SMOOTH = 12;

/**
 * Finds the rate of the motion in a recording from its frames' times, in flat memory. A screen recorder writes frames
 * only while the picture changes, so the average says nothing.
 */
export function newMotionMeter() {
  let waiting: number[] = [];
  let recent: number[] = [];
  /** By whole frames a second: how many windows ran at that rate, and their seconds in all. */
  const rates = Array.from({ length: FASTEST + 1 }, () => ({ windows: 0, seconds: 0 }));

  function count(time: number): void {
    if (time === recent.at(-1)) return;
    recent = [...recent.slice(-WINDOW), time];
    const seconds = time - (recent[0] ?? time);
    const rate = recent.length > WINDOW && rates[Math.round(WINDOW / seconds)];
    if (rate) [rate.windows, rate.seconds] = [rate.windows + 1, rate.seconds + seconds];
  }

  function restart(): void {
    for (const time of waiting) count(time);
    [waiting, recent] = [[], []];
  }

  /** The fastest rate that this many windows reach. */
  function reachedBy(windows: number): number {
    let seen = 0;
    return rates.findLastIndex((rate) => {
      seen += rate.windows;
      return seen >= windows;
    });
  }

  return {
    add(time: number): void {
      if (time < (recent.at(-1) ?? time)) restart();
      waiting.splice(waiting.findLastIndex((each) => each <= time) + 1, 0, time);
      if (waiting.length > REORDERED) count(waiting.shift() as number);
    },

    /** Undefined if there are too few frames to tell. */
    rate(): number | undefined {
      restart();
      const all = sum(rates, ({ windows }) => windows);
      if (all === 0) return undefined;
      const usual = reachedBy(all / 4);
      const rate = usual >= SMOOTH ? usual : reachedBy(Math.min(all / 10, 15));
      const near = rates.slice(Math.floor(rate * 0.8), Math.ceil(rate * 1.2) + 1);
      return (WINDOW * sum(near, ({ windows }) => windows)) / sum(near, ({ seconds }) => seconds);
    },
  };
}
