// Advanced SubStation Alpha (.ass) and SubStation Alpha (.ssa) files.
import { LIMITS, requireWithin } from '../limits.ts';
import { formatSeconds } from '../time.ts';
import { quoted } from '../words.ts';
import { type RawCue, timeIn, unreadable } from './cues.ts';

const USUAL_FIELDS = 'layer,start,end,style,name,marginl,marginr,marginv,effect,text'.split(',');
const ENTRY = /^\s*(format|dialogue|comment)\s*:\s*(.*)$/is;
/** What Aegisub marks the lines that its karaoke templates make, a syllable at a time. */
const GENERATED = 'fx';

export const isAss = (text: string): boolean =>
  /^[^\S\n]*(\[(script info|events)\][^\S\n]*$|dialogue:[^,\n]{0,20}, ?\d+:\d\d:\d\d)/im.test(text);

/** Braces hold styling or a comment. From `\p1` to `\p0`, what stands between them is a shape's outline. */
function shownText(text: string): string {
  let isDrawing = false;
  const shown = text.split(/((?<!\\)\{[^{}]*\})/).map((part, index) => {
    if (index % 2 === 0) return isDrawing ? '' : part;
    for (const [, scale] of part.matchAll(/\\p(\d+)/g)) isDrawing = Number(scale) > 0;
    return '';
  });
  return shown
    .join('')
    .replace(/\\[nh]/g, ' ')
    .replace(/\\([{}])/g, '$1');
}

/** An outline, a glow and each step of a highlight are the same words again, at the same time or straight after. */
function withoutLayers(cues: (RawCue & { styled: string })[]): RawCue[] {
  const latest = new Map<string, (typeof cues)[number]>();
  const once = cues.filter((cue) => {
    const words = cue.lines.join('\n');
    const same = latest.get(words);
    const isLayer = same && (cue.start < same.end || (cue.start === same.end && cue.styled !== same.styled));
    if (isLayer) Object.assign(same, { end: Math.max(same.end, cue.end), styled: cue.styled });
    else latest.set(words, cue);
    return !isLayer;
  });
  return once.map(({ start, end, lines }) => ({ start, end, lines }));
}

/** The lines that are shown, in the order of their times. */
export function parseAss(text: string, name: string): RawCue[] {
  let fields = USUAL_FIELDS;
  const cues = text.split('\n').flatMap((line, at) => {
    const [, entry = '', rest = ''] = ENTRY.exec(line) ?? [];
    const [kind, values] = [entry.toLowerCase(), rest.split(',')];
    if (kind === 'format') {
      const named = values.slice(0, 50).map((field) => field.trim().toLowerCase());
      // Styles have a Format line too.
      if (named.includes('start')) fields = named;
    }
    if (kind !== 'dialogue' && kind !== 'comment') return [];
    const field = (called: string) => values[fields.indexOf(called)]?.trim() ?? '';
    // The line that a karaoke template was applied to is kept as a comment.
    if (kind === 'comment' ? field('effect') !== 'karaoke' : field('effect') === GENERATED) return [];

    const [start, end] = [timeIn(field('start')), timeIn(field('end'))];
    if (start === undefined || end === undefined)
      throw unreadable(
        name,
        `the times ${quoted(`${field('start')},${field('end')}`)} on line ${at + 1} are not valid`,
      );
    if (values.length < fields.length)
      throw unreadable(name, `line ${at + 1} has ${values.length} fields, where its Format has ${fields.length}`);
    const styled = values.slice(fields.length - 1).join(',');
    const shown = shownText(styled);
    requireWithin(shown.length, LIMITS.textCharacters, `Characters in the cue at ${formatSeconds(start)} of ${name}`);
    return { start, end, styled, lines: shown.split('\\N') };
  });
  return withoutLayers(cues.sort((a, b) => a.start - b.start));
}
