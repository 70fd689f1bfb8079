import { basename } from 'node:path';
import { decodeHTMLStrict } from 'entities';
import type { Transcript } from '../../domain/projects/analysis.ts';
import { isAss, parseAss } from '../../domain/projects/ass-events.ts';
import { fromZero, parseCues, type RawCue, unreadable, withoutRolling } from '../../domain/projects/cues.ts';
import { transcriptOfCues } from '../../domain/projects/transcript.ts';
import { scrub } from '../../domain/secrets.ts';
import { type Ticks, toTicks } from '../../domain/time.ts';
import { quoted } from '../../domain/words.ts';
import { readText, type TextOptions } from './text-file.ts';

const TAGS = '[biuscp]|v|lang|ruby|font|span|div|em|strong|strike|small|big|sub|sup|mark';
/** A plain "a < b", "{x}" or "<inaudible>" is left alone. */
const MARKUP = new RegExp(
  [
    String.raw`<(r[tp])>[^<]*</\1>`,
    String.raw`</?(?:${TAGS})(?:[\s.][^<>]*)?>|</\w+>|<\w+\s+[\w-]+\s*=[^<>]*>`,
    // WebVTT's time for each word.
    String.raw`<[\d:.,]+>`,
    // What SubRip files borrow from ASS, MicroDVD and forums.
    String.raw`\{\\p[1-9]\}[^{]*|\{\\[^{}]*\}|(?<=^|[}|])\{[a-z]:[^{}\s][^{}]*\}|\{/?[biu]\}`,
    // Only in pairs, since "items[i]" is text.
    String.raw`\[b\](?=[^]*\[/b\])|\[i\](?=[^]*\[/i\])|\[u\](?=[^]*\[/u\])|\[/[biu]\]`,
  ].join('|'),
  'gim',
);
const HIGHLIGHT = /<(u|b|font)\b/i;
const MAX_HIGHLIGHT_GAP = toTicks(0.1);
/** ASS writes a line break as \N, which a Windows path may hold too. */
const LINE_BREAK = /<\/?[bB][rR]\s*\/?>|\\N(?<!\b[A-Za-z]:(?:\\\S*)?\\N)/g;

const plainLines = (lines: string[]): string[] =>
  decodeHTMLStrict(lines.join('\n').replace(LINE_BREAK, '\n').replace(MARKUP, ''))
    .split('\n')
    .map((line) => line.replace(/(?:\s|\\h(?!\p{Ll}{2}))+/gu, ' ').trim())
    .filter(Boolean);

/** Drops the markup. A tool that highlights each word in turn writes the whole line again for it, which is one cue. */
function plainCues(cues: RawCue[]): RawCue[] {
  const plain: RawCue[] = [];
  cues.forEach((cue, index) => {
    const [lines, last] = [plainLines(cue.lines), plain.at(-1)];
    const [now, before] = [cue.lines.join(), cues[index - 1]?.lines.join() ?? ''];
    const highlightMoved = now !== before && HIGHLIGHT.test(now + before) && last?.lines.join() === lines.join();
    if (highlightMoved && cue.start - last.end < MAX_HIGHLIGHT_GAP) last.end = cue.end;
    else if (lines.length > 0) plain.push({ ...cue, lines });
  });
  return plain;
}

/** Reads a SubRip, WebVTT or ASS file as the transcript of a recording, which lasts `duration`. */
export async function readSubtitles(
  path: string,
  options: TextOptions & { duration?: Ticks } = {},
): Promise<Transcript> {
  const name = quoted(options.name ?? basename(path));
  const text = await readText(path, options);
  const cues = withoutRolling(plainCues((isAss(text) ? parseAss : parseCues)(text, name)));
  const transcript = transcriptOfCues(
    fromZero(cues, options.duration ?? Infinity).map(({ start, end, lines }) => ({
      start,
      end,
      text: scrub(lines.join('\n')),
    })),
  );
  if (transcript.words.length === 0)
    throw unreadable(name, cues.length ? 'all its cues end before 00:00:00' : 'it has no cue with times and text');
  return transcript;
}
