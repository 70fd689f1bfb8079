/** In seconds. */
export interface Spell {
  start: number;
  end: number;
}

/** What blackdetect, freezedetect or silencedetect reported. A spell that is still open lasts until `end`. */
export function spellsIn(log: string, kind: 'black' | 'freeze' | 'silence', end: number): Spell[] {
  const spells: Spell[] = [];
  for (const [, edge, time] of log.matchAll(new RegExp(`${kind}_(start|end): ?(-?[\\d.e-]+)`, 'g'))) {
    const last = spells.at(-1);
    if (edge === 'start') spells.push({ start: Number(time), end });
    else if (last) last.end = Number(time);
  }
  return spells;
}

/** Has ffmpeg log what its detectors find, with each line's level, so that `damageIn` can tell the errors. */
export const LOG_WITH_LEVELS = ['-v', 'level+info'];

/** ffmpeg carries on past data that it cannot decode, and still exits with 0. */
export const damageIn = (log: string): boolean => log.includes('[error]');
