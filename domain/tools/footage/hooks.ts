import { greatest, least, sum } from 'd3-array';
import stringWidth from 'string-width';
import { splitAfter } from '../../lists.ts';
import type { Highlight, Word } from '../../projects/analysis.ts';
import { endsClause, endsSentence, joinWords } from '../../projects/transcript.ts';
import { placementAt } from '../../render/geometry.ts';
import { type Range, snap, toTicks } from '../../time.ts';
import type { Command } from '../../timeline/commands.ts';
import { addOnFreeTrack } from '../../timeline/insert.ts';
import { fadeOut } from '../../timeline/keyframes.ts';
import { clippedTo, lengthOf, overlapping } from '../../timeline/ranges.ts';
import { durationOf, isText, itemsOf, type TextItem, type Timeline } from '../../timeline/timeline.ts';
import { termsOf } from '../../transcripts/search.ts';
import { fullFramePictures, pictureSize } from '../editing/layers.ts';
import type { ToolContext } from '../tool.ts';
import { samplesIn } from './camera.ts';
import { captionName } from './captions.ts';
import { fillersIn, firstRealWord } from './openings.ts';
import { assetsOf } from './speech.ts';

/** In Latin letters. A hook has to be read at a glance. */
export const HOOK_LETTERS = { least: 12, most: 60 };
const SHOWN = toTicks(3.5);
const FADE = toTicks(0.25);

/** What makes a viewer stay: a question, a figure, being spoken to, and a strong claim. */
const HOOKS = [
  /[?？]$/,
  /\d|\b(two|three|four|five|ten|hundred|thousand|million|half)\b/i,
  /\b(you|your)\b/i,
  /\b(why|how|secret|mistake|never|always|nobody|everyone|only|most|best|worst|biggest|wrong|stop)\b/i,
];
/** A sentence that opens like this leans on the one before it. */
const DEPENDENT = /^(and|but|so|or|because|then|it|that|they|he|she|which)\b/i;

/** A model titles the recording as it was transcribed, so its title must not bring back a word that was since cut, bleeped or corrected. */
export function withSafeTitles(
  highlights: Highlight[],
  transcribed: readonly Word[],
  heard: readonly Word[],
): Highlight[] {
  if (!highlights.some(({ title }) => title)) return highlights;
  const termsIn = (words: readonly Word[]) => new Set([...new Set(words.map(({ text }) => text))].flatMap(termsOf));
  const [was, now] = [termsIn(transcribed), termsIn(heard)];
  const isSafe = (title = '') => termsOf(title).every((term) => now.has(term) || !was.has(term));
  return highlights.map((each) => (isSafe(each.title) ? each : { ...each, title: undefined }));
}

/** The title of the model's highlight that most of a passage is made of. */
export function writtenHook(range: Range, highlights: readonly Highlight[]): string | undefined {
  const shared = (highlight: Highlight) => lengthOf(clippedTo([highlight], range)[0] as Range);
  const best = greatest(overlapping(highlights, range), shared);
  return best && 3 * shared(best) >= 2 * lengthOf(best) ? best.title : undefined;
}

/** The most striking sentence of a passage that is short enough to be its title. Failing that, `anyhow` takes a clause or its first words. */
export function quotedHook(voices: readonly Word[][], anyhow: boolean): string | undefined {
  const fillers = fillersIn(voices);
  const titleOf = (words: Word[]) =>
    joinWords(words.slice(firstRealWord(words, 0, fillers)).filter((word) => !fillers.has(word)))
      .replace(/[\s.,;:。、，—–-]+$/u, '')
      .replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
  const fits = (title: string) => stringWidth(title) >= HOOK_LETTERS.least && stringWidth(title) <= HOOK_LETTERS.most;
  const appeal = (title: string) => HOOKS.filter((hook) => hook.test(title)).length - 2 * Number(DEPENDENT.test(title));
  const bestOf = (runs: Word[][]) => greatest(runs.map(titleOf).filter(fits), appeal);

  const sentences = voices.flatMap((words) => splitAfter(words, endsSentence));
  const whole = bestOf(sentences.filter((words) => endsSentence(words.at(-1) as Word)));
  if (!anyhow) return whole && appeal(whole) >= 0 ? whole : undefined;
  const [opening = []] = sentences;
  const firstWords = opening.length > 6 ? `${titleOf(opening.slice(0, 6))}…` : titleOf(opening);
  return whole ?? bestOf(sentences.flatMap((words) => splitAfter(words, endsClause))) ?? (firstWords || undefined);
}

/** Whether a title of the user's own is already up while a hook would be. */
export const opensOnTitle = (short: Timeline): boolean =>
  itemsOf(short).some((item) => isText(item) && item.style.role === 'title' && item.start < SHOWN);

/** Where a hook's middle may go, in shares of the height: under the app's own bar, or just over the captions. */
const PLACES = [0.21, 0.59];
/** How far the eyes and the mouth reach from the middle of the detector's box, in its widths. */
const FEATURES = 0.3;
/** Of the height, for two lines. */
const HOOK_HEIGHT = 0.13;

/** The place that hides the least of any face while the hook shows. */
function placeFor(short: Timeline, shown: Range, context: ToolContext): number {
  const pictures = fullFramePictures(short, context).filter((item) => item.start < shown.end);
  const seen = context.analyses('faces', assetsOf(pictures));
  const faces = pictures.flatMap((item) => {
    const { picture } = placementAt(item, 0, pictureSize(item, context, short), short);
    const opening = { ...item, duration: Math.min(item.duration, shown.end - item.start) };
    return samplesIn(opening, seen.get(item.asset)?.samples)
      .flatMap((sample) => sample.faces)
      .map(({ y, size }) => ({
        middle: (picture.y + y * picture.height) / short.height,
        reach: (FEATURES * size * picture.width) / short.height,
      }));
  });
  const hidden = (place: number) =>
    sum(faces, ({ middle, reach }) => Math.max(0, reach + HOOK_HEIGHT / 2 - Math.abs(middle - place)));
  return least(PLACES, hidden) as number;
}

/** Shows a hook from the very first frame, which is the one that a feed stops on. */
export function hookCommands(short: Timeline, text: string, context: ToolContext): Command[] {
  const { font } = context.workspace.settings.brand;
  const duration = Math.min(durationOf(short), snap(SHOWN, short.fps));
  const panel = { shape: 'box', colour: '#ffffff', opacity: 1, padding: 0.026, radius: 0.028 } as const;
  const design = { align: 'centre' as const, panel, rows: [{ size: 0.066, colour: '#111111', bold: true, gap: 0 }] };
  const title: TextItem = {
    id: context.newId('item'),
    kind: 'text',
    name: captionName(text),
    text,
    style: { role: 'title', position: 'centre', design, ...(font && { font }) },
    start: 0,
    duration,
    keyframes: {
      y: [{ at: 0, value: Number((placeFor(short, { start: 0, end: duration }, context) - 0.5).toFixed(2)) }],
    },
  };
  const shown =
    duration < durationOf(short) ? fadeOut(title, 'opacity', { start: duration - FADE, end: duration }) : title;
  return addOnFreeTrack(short, [shown], { id: context.newId('track'), name: 'Titles' });
}
