import { writeCues } from '../projects/subtitles.ts';
import { joinWords } from '../projects/transcript.ts';
import { toSeconds } from '../time.ts';
import type { Timeline } from '../timeline/timeline.ts';
import { captionItems } from '../tools/footage/captions.ts';
import { type Passage, readTranscript, textOf, type Voice, wordsIn } from './passages.ts';

export const TRANSCRIPT_FORMATS = ['txt', 'srt', 'vtt', 'json'] as const;
export type TranscriptFormat = (typeof TRANSCRIPT_FORMATS)[number];

export const timesOf = ({ start, end }: Pick<Passage, 'start' | 'end'>) => ({
  start: Number(toSeconds(start).toFixed(3)),
  end: Number(toSeconds(end).toFixed(3)),
});

/** Sentences as programs read them, with times in seconds. */
export function transcriptView(sentences: readonly Passage[]) {
  const words = sentences.flatMap(wordsIn);
  return {
    text: joinWords(words),
    words: words.map((word) => ({ text: word.text, ...timesOf(word) })),
    sentences: sentences.map((sentence) => ({ text: textOf(sentence), ...timesOf(sentence) })),
  };
}

/** All that a timeline says, as a file. Its subtitles are those that captioning it would give. */
export function transcriptDocument(timeline: Timeline, voices: readonly Voice[], format: TranscriptFormat): string {
  if (format === 'json') return `${JSON.stringify(transcriptView(readTranscript(voices)), null, 2)}\n`;
  if (format === 'txt')
    return readTranscript(voices)
      .map((sentence) => `${textOf(sentence)}\n`)
      .join('');
  const captions = captionItems(
    voices.map((voice) => [...voice]),
    timeline,
    (prefix) => prefix,
  );
  return writeCues(captions, format);
}
