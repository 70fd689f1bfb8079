/** In seconds. */
interface Interval {
  start: number;
  end: number;
}

/** What blackdetect, freezedetect or silencedetect logged, or `metadata` printed of them. An interval with no logged end lasts until `end`. */
export function detectedIn(log: string, kind: 'black' | 'freeze' | 'silence', end: number): Interval[] {
  const intervals: Interval[] = [];
  for (const [, edge, time] of log.matchAll(new RegExp(`${kind}_(start|end)[:=] ?(-?[\\d.e-]+)`, 'g'))) {
    const last = intervals.at(-1);
    if (edge === 'start') intervals.push({ start: Number(time), end });
    else if (last) last.end = Number(time);
  }
  return intervals;
}

/** Logs the detectors' findings, and tags each line with its level so that `hasDecodeErrors` can find errors. */
export const LOG_WITH_LEVELS = ['-v', 'level+info'];

/** ffmpeg carries on past data that it cannot decode, and still exits with 0. */
export const hasDecodeErrors = (log: string): boolean => log.includes('[error]');
