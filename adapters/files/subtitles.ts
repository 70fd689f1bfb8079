import { basename } from 'node:path';
import { decodeHTMLStrict } from 'entities';
import { parseText } from 'media-captions';
import { Refusal } from '../../domain/errors.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import type { Transcript } from '../../domain/projects/analysis.ts';
import { type Cue, transcriptOfCues } from '../../domain/projects/transcript.ts';
import { scrub } from '../../domain/secrets.ts';
import { formatSeconds, toTicks } from '../../domain/time.ts';
import { quoted } from '../../domain/words.ts';
import { readText, type TextOptions } from './text-file.ts';

// The package's own types do not resolve under Node's module rules.
declare module 'media-captions' {
  export function parseText(
    text: string,
    options: { type: 'srt' | 'vtt' },
  ): Promise<{ cues: { startTime: number; endTime: number; text: string }[] }>;
}

/** The styling of both formats, and the `{\an8}` that SubRip files borrow from ASS. A plain "a < b" is left alone. */
const MARKUP = /<\/?(?:[biusc]|v|lang|ruby|font|span)(?:[ .][^<>]*)?>|<rt>[^<]*<\/rt>|<[\d:.]+>|\{\\[^{}]*\}/gi;
/** YouTube's automatic captions time each word, and open each cue with the line before. */
const ROLLING = /<[\d:.]+><c>/;

/** The parser takes a cue to be exactly what lies between empty lines, and people's files are looser than that. */
const tidySubRip = (text: string): string =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .filter((line, index, lines) => !(/^\d+$/.test(line) && lines[index + 1]?.includes('-->')))
    .map((line) => (/^[\d:,. ]+-->/.test(line) ? `\n${line.replace('-->', ' --> ')}` : line))
    .join('\n');

/** Reads a SubRip or WebVTT file as the transcript of a recording. */
export async function readSubtitles(path: string, options: TextOptions = {}): Promise<Transcript> {
  const name = quoted(options.name ?? basename(path));
  const refusal = (problem: string) => new Refusal('bad_input', `${name} cannot be read as subtitles: ${problem}.`);
  const text = await readText(path, options);
  const type = text.startsWith('WEBVTT') ? 'vtt' : 'srt';
  const parsed = await parseText(type === 'srt' ? tidySubRip(text) : text, { type });

  // The parser skips what it cannot read, and that would lose words without a sign.
  const timings = text.split('\n').filter((line) => /^\s*-?\d.*-->|-->\s*\d+:/.test(line));
  if (parsed.cues.length < timings.length) {
    for (const timing of timings) {
      const alone = await parseText(tidySubRip(timing), { type: 'srt' });
      if (alone.cues.length === 0) throw refusal(`the times ${quoted(timing)} are not valid`);
    }
    throw refusal('its cues need an empty line between them');
  }

  const rolling = ROLLING.test(text);
  const cues = parsed.cues.map((cue): Cue => {
    const start = toTicks(cue.startTime);
    requireWithin(
      cue.text.length,
      LIMITS.textCharacters,
      `Characters in the cue at ${formatSeconds(start)} of ${name}`,
    );
    const shown = rolling ? cue.text.replace(/^.*\n/, '') : cue.text;
    return { start, end: toTicks(cue.endTime), text: scrub(decodeHTMLStrict(shown.replace(MARKUP, ''))) };
  });
  const transcript = transcriptOfCues(cues);
  if (transcript.words.length === 0) throw refusal('it has no cue with times and text');
  return transcript;
}
