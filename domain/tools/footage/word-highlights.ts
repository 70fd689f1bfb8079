import { greatest } from 'd3-array';
import { z } from 'zod';
import { blend, luminance } from '../../films/palette.ts';
import { splitAfter } from '../../lists.ts';
import { clamp } from '../../numbers.ts';
import { awaitedStep } from '../../projects/asset.ts';
import { spreadEvenly } from '../../projects/transcript.ts';
import { rgbOf } from '../../render/colour.ts';
import { snap, type Ticks } from '../../time.ts';
import { applyUnchecked, type Command } from '../../timeline/commands.ts';
import {
  colour,
  highlightStyle,
  type Item,
  isAudible,
  isCaption,
  itemsOf,
  type TextItem,
  type TextStyle,
  type Timeline,
} from '../../timeline/timeline.ts';
import type { Brand } from '../../workspaces/workspace.ts';
import { replaceItems } from '../editing/items.ts';
import type { ToolContext } from '../tool.ts';
import { assetsOf, storedWords } from './speech.ts';
import { type SpokenCaption, spokenCaptions } from './spoken-captions.ts';

export const highlightInputs = {
  highlight: z
    .enum([...highlightStyle.options, 'none'])
    .optional()
    .describe('Word by word: the word being said takes a colour, sits on a box, is revealed in turn, or shows alone'),
  highlightColour: colour.optional().describe("The brand's when left out"),
};
export type HighlightOrder = z.infer<z.ZodObject<typeof highlightInputs>>;

const USUAL_COLOURS = { text: '#ffe14d', box: '#7c3aed' };
/** Multiples of a caption's usual size. Fewer words show at once, so each can be larger. */
const SIZES = { colour: 1.3, box: 1.3, reveal: 1.3, single: 1.9 };
/** In levels out of 255. A colour with less is a grey, which would not stand out from white words. */
const MIN_CHROMA = 40;
/** Darker letters are lost in their own black outline. */
const MIN_LUMINANCE = 0.25;

const chromaOf = (of: string) => Math.max(...rgbOf(of)) - Math.min(...rgbOf(of));

function brandColour({ colours = [] }: Brand, behindText: boolean): string {
  const colourful = colours.filter((each) => chromaOf(each) >= MIN_CHROMA);
  if (behindText) return colourful[0] ?? USUAL_COLOURS.box;
  const lightest = greatest(colourful, luminance) ?? USUAL_COLOURS.text;
  const tints = Array.from({ length: 10 }, (_, step) => blend(lightest, '#ffffff', step / 10));
  return tints.find((tint) => luminance(tint) >= MIN_LUMINANCE) ?? lightest;
}

/** A caption's style with the highlight that was asked for. A size that it already has is kept. */
export function withHighlight(
  style: TextStyle,
  { highlight, highlightColour }: HighlightOrder,
  brand: Brand,
): TextStyle {
  const { highlight: was, ...plain } = style;
  const wanted = highlight ?? was?.style ?? (highlightColour && 'colour');
  if (!wanted || wanted === 'none') return plain;
  const kept = was?.style === wanted ? was.colour : undefined;
  const marked = { style: wanted, colour: highlightColour ?? kept ?? brandColour(brand, wanted === 'box') };
  return { size: SIZES[wanted], ...plain, highlight: marked };
}

const isHighlighted = (item: Item): item is TextItem => isCaption(item) && item.style.highlight !== undefined;

function wordStartsOf({ caption, words }: SpokenCaption, { fps }: Timeline): Ticks[] {
  let latest = 0;
  // Words that a person added share the time of the spoken word that they go with.
  return splitAfter(words, (word, next) => word.heard !== next.heard)
    .flatMap((run) => spreadEvenly(run, run[0]?.heard ?? { start: 0, end: 0 }))
    .map(({ start }) => {
      latest = clamp(snap(start - caption.start, fps), latest, caption.duration);
      return latest;
    });
}

/** Completes an edit, so that each highlighted caption that it made or changed has the times of its words. */
export function withWordsTimed(before: Timeline, commands: Command[], context: ToolContext): Command[] {
  const brings = (command: Command) => 'items' in command && command.items.some(isHighlighted);
  if (!commands.some(brings) && !itemsOf(before).some(isHighlighted)) return commands;
  const after = applyUnchecked(before, commands);
  const old = new Map(
    itemsOf(before)
      .filter(isHighlighted)
      .map((caption) => [caption.id, caption]),
  );
  const isStale = (item: Item) => {
    const was = old.get(item.id);
    return isHighlighted(item) && (was?.text !== item.text || was.duration !== item.duration);
  };
  if (!itemsOf(after).some(isStale)) return commands;

  const assets = assetsOf(itemsOf(after).filter(isAudible)).filter((asset) => !awaitedStep(asset));
  const spoken = [...spokenCaptions(after, storedWords(assets, context)).values()].flat();
  const timed = spoken
    .filter(({ caption }) => isStale(caption))
    .map((each) => ({ ...each.caption, wordStarts: wordStartsOf(each, after) }));
  return [...commands, ...replaceItems(timed)];
}
