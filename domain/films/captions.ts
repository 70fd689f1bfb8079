import { splitWords, spreadEvenly } from '../projects/transcript.ts';
import { MAIN_TRACK, type TextItem, type Timeline } from '../timeline/timeline.ts';
import { CAPTION_STYLE, captionItems } from '../tools/footage/captions.ts';
import { type BoardHead, isNarrator, wordsOf } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { cueLines, downToFrame, type LineCue, type TimedShot } from './layout.ts';
import { isSaidInClip } from './speech.ts';

/** Subtitlers' colours for speakers. The narrator keeps the usual white. */
const SPEAKER_COLOURS = ['#ffe45c', '#6fe3ff', '#8dff8a', '#ffa8e2', '#ffb870', '#c9b8ff'];

function colourOf({ characters }: BoardHead, speaker: string): string | undefined {
  const place = characters.filter(({ name }) => !isNarrator(name)).findIndex(({ name }) => name === speaker);
  return SPEAKER_COLOURS[place % SPEAKER_COLOURS.length];
}

const lettersOf = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Lines that nobody says are there to be read, and share the whole shot. */
function stretched(cues: LineCue[], { duration }: TimedShot): LineCue[] {
  const [first, last] = [cues[0], cues.at(-1)];
  if (!first || !last) return cues;
  const factor = (duration - first.start) / (last.start + last.duration - first.start);
  return cues.map((cue) => ({
    ...cue,
    start: first.start + downToFrame((cue.start - first.start) * factor),
    duration: downToFrame(cue.duration * factor),
  }));
}

/** A shot's captions depend on that shot alone, so it can be encoded before the others are made. */
export function captionsOf(brief: FilmBrief, head: BoardHead, canvas: Timeline, timed: TimedShot): TextItem[] {
  const { number, shot } = timed;
  const shown = [shot.title || (brief.tier === 'draft' && !shot.asset ? shot.prompt : ''), shot.onScreenText];
  if (shown.some((text) => text && lettersOf(text) === lettersOf(wordsOf(shot)))) return [];

  const isHeard = ({ line, voice }: LineCue) => Boolean(voice) || isSaidInClip(brief, shot, line);
  const planned = cueLines(timed);
  const cues = planned.some(isHeard) ? planned : stretched(planned, timed);
  const namesSpeakers = head.characters.some(({ name, voice }) => voice && !isNarrator(name));
  let made = 0;
  return cues.flatMap((cue, index) => {
    if (isHeard(cue) && !brief.captions) return [];
    const { line, voice, start, duration } = cue;
    const words = voice?.words ?? spreadEvenly(splitWords(line.text), { start: 0, end: duration });
    const [colour, { font }] = [colourOf(head, line.speaker), brief.brand];
    const style = { ...CAPTION_STYLE, ...(colour && { colour }), ...(font && { font }) };
    // A caption may linger until the next line starts.
    const room = { id: 'room', name: '', start: 0, duration: (cues[index + 1]?.start ?? timed.duration) - start };
    const items = [{ ...room, kind: 'text' as const, text: line.text, style }];
    const alone = { ...canvas, tracks: [{ id: MAIN_TRACK, kind: 'text' as const, name: '', items }] };
    const speaker = (namesSpeakers || !isNarrator(line.speaker)) && { speaker: line.speaker };
    return captionItems([words], alone, () => `caption-${number}-${++made}`, style).map((item) => ({
      ...item,
      ...speaker,
      start: timed.start + start + item.start,
    }));
  });
}
