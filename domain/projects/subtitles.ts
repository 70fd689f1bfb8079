import { refuse } from '../errors.ts';
import { type Ticks, toSeconds } from '../time.ts';
import { endOf, isCaption, itemsOf, type TextItem, type Timeline } from '../timeline/timeline.ts';

function timestamp(time: Ticks, decimalMark: string): string {
  const milliseconds = Math.round(toSeconds(time) * 1000);
  const hours = String(Math.floor(milliseconds / 3_600_000)).padStart(2, '0');
  return `${hours}${new Date(milliseconds).toISOString().slice(13, 23).replace('.', decimalMark)}`;
}

const ESCAPES = {
  vtt: (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
  // SubRip has no escapes. An invisible word joiner keeps players from reading a tag or a time line.
  srt: (text: string) => text.replace(/<(?=[a-z/])|\{(?=\\)|\\(?=[nh])|--(?=>)/gi, '$&\u2060'),
};

/** WebVTT has a tag for the speaker. In SubRip the name is written out, whenever it changes. */
function speakerMark({ speaker }: TextItem, before: TextItem | undefined, format: 'srt' | 'vtt'): string {
  const name = ESCAPES[format](speaker?.replace(/\s+/g, ' ').trim() ?? '');
  if (!name) return '';
  return format === 'vtt' ? `<v ${name}>` : speaker === before?.speaker ? '' : `${name}: `;
}

/** The timeline's captions as a subtitle file. Titles and labels belong to the picture, and stay out. */
export function subtitlesOf(timeline: Timeline, format: 'srt' | 'vtt'): string {
  const captions = itemsOf(timeline)
    .filter((item): item is TextItem => isCaption(item) && /\S/.test(item.text))
    .sort((a, b) => a.start - b.start);
  if (captions.length === 0) refuse(`There are no captions to write to a .${format} file.`);
  return writeCues(captions, format);
}

export function writeCues(captions: readonly TextItem[], format: 'srt' | 'vtt'): string {
  const mark = format === 'srt' ? ',' : '.';
  const cues = captions.map((item, index) => {
    // A blank line would end the cue.
    const words = ESCAPES[format](item.text.trim().replace(/\s*[\r\n]\s*/g, '\n'));
    const text = speakerMark(item, captions[index - 1], format) + words;
    return `${index + 1}\n${timestamp(item.start, mark)} --> ${timestamp(endOf(item), mark)}\n${text}\n\n`;
  });
  return (format === 'vtt' ? 'WEBVTT\n\n' : '') + cues.join('');
}
