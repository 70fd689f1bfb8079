import { refuse } from '../errors.ts';
import { formatClock, type Range, TICKS_PER_SECOND, type Ticks, toTicks } from '../time.ts';
import { lengthOf } from '../timeline/ranges.ts';
import { durationOf, type Timeline } from '../timeline/timeline.ts';

export interface Chapter extends Range {
  title: string;
}

/** A cut may leave a chapter with next to nothing in it. */
const MIN_LENGTH = toTicks(1);
/** What YouTube asks of a description before it shows chapters. */
const YOUTUBE = { least: 3, shortest: toTicks(10) };

/** The timeline's chapters, end to end from its start. Empty if no marker is a chapter. */
export function chaptersOf(timeline: Timeline): Chapter[] {
  const marked = timeline.markers.filter(({ chapter }) => chapter).sort((a, b) => a.at - b.at);
  const end = durationOf(timeline);
  const kept = marked.filter(({ at }, index) => Math.min(end, marked[index + 1]?.at ?? end) - at >= MIN_LENGTH);
  if (!kept[0]) return [];
  const all = kept[0].at < MIN_LENGTH ? kept : [{ at: 0, label: 'Intro' }, ...kept];
  return all.map(({ at, label }, index) => ({
    title: label.replace(/[\s\p{Cc}]+/gu, ' ').trim() || `Chapter ${index + 1}`,
    start: index === 0 ? 0 : at,
    end: all[index + 1]?.at ?? end,
  }));
}

export const chapterLines = (chapters: readonly Chapter[]): string[] =>
  chapters.map(({ start, title }) => `${formatClock(start)} ${title}`);

/** The chapters as the lines of a video's description. */
export function chapterText(timeline: Timeline): string {
  const chapters = chaptersOf(timeline);
  if (chapters.length === 0)
    refuse(`There are no chapters. Add some, such as with "add a chapter at 1:30 called 'Setup'".`);
  return `${chapterLines(chapters).join('\n')}\n`;
}

export const suitsYouTube = (chapters: readonly Chapter[]): boolean =>
  chapters.length >= YOUTUBE.least && chapters.every((chapter) => lengthOf(chapter) >= YOUTUBE.shortest);

/** The chapters in ffmpeg's metadata format, from which it writes them into a file. */
export function chapterMetadata(chapters: readonly Chapter[]): string {
  const milliseconds = (time: Ticks) => Math.round((time * 1000) / TICKS_PER_SECOND);
  const sections = chapters.map(({ start, end, title }) => {
    // ffmpeg joins a line that ends in a backslash to the next, even if the backslash is escaped.
    const escaped = title.replace(/[=;#\\]/g, '\\$&').replace(/\\$/, '$& ');
    return `[CHAPTER]\nTIMEBASE=1/1000\nSTART=${milliseconds(start)}\nEND=${milliseconds(end)}\ntitle=${escaped}\n`;
  });
  return `;FFMETADATA1\n${sections.join('')}`;
}
