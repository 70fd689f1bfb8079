import { clamp } from '../numbers.ts';
import { splitWords } from '../projects/transcript.ts';
import { type FrameRate, frameLength } from '../time.ts';
import { valueAt } from '../timeline/keyframes.ts';
import type { TextItem, TextStyle } from '../timeline/timeline.ts';
import { type AssEvent, assAlpha, assColour, assLine, assNumber, roundedPath, type TextMatrix } from './ass.ts';
import { lumaOf, rgbOf } from './colour.ts';
import { type Frames, framesOf, indexesIn, runsOfEqual } from './frames.ts';
import type { RenderInput, Size } from './input.ts';
import { canPlaceWords, type MarkedLine, markWord, placeOfWord, spokenWordIn } from './spoken-word.ts';
import { layoutText } from './text-layout.ts';
import { type FontStack, runsOf, withOwnFont } from './typefaces.ts';

/** ASS counts hundredths of a second, too coarse for frames, so libass is shown each frame as a tenth of a second. */
export const TEXT_FRAMES_PER_SECOND = 10;

/** `wide`, `tall`: font size over the canvas's shorter side. `height`: the most of the canvas that text may fill. */
const ROLES: Record<TextStyle['role'], { wide: number; tall: number; height: number; outline: number }> = {
  title: { wide: 0.095, tall: 0.095, height: 0.6, outline: 0.045 },
  caption: { wide: 0.052, tall: 0.064, height: 0.3, outline: 0.08 },
  label: { wide: 0.04, tall: 0.045, height: 0.3, outline: 0.06 },
};

/** Phone apps lay their own buttons over the top and bottom of a vertical video. */
const MARGINS = { wide: { top: 0.07, bottom: 0.07 }, tall: { top: 0.12, bottom: 0.2 } };
const SHADOW = 0.45;
/** The box behind a spoken word, in ems: the padding on each side, its height, and its corners' radius. */
const WORD_BOX = { padding: 0.14, height: 1.24, radius: 0.22 };
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}]/u;

export interface TextTransform {
  opacity: number;
  scale: number;
  x: number;
  y: number;
}

interface TextCanvas extends Size {
  matrix: TextMatrix;
  fonts: FontStack;
  /** A right-to-left mark to start each line with, or empty. */
  direction: string;
}

export const isRightToLeft = (text: string): boolean => RIGHT_TO_LEFT.test(text);

const shapeOf = (canvas: Size) => (canvas.height > canvas.width * 1.3 ? 'tall' : 'wide');

/** The fractions of the canvas's height that text keeps clear. */
export const marginsOf = (canvas: Size) => MARGINS[shapeOf(canvas)];

function blockOf({ text, style }: TextItem, canvas: Size, fonts: FontStack) {
  const shape = shapeOf(canvas);
  const role = ROLES[style.role];
  const boxed = style.background !== undefined || style.role === 'label';
  const layout = layoutText(text, {
    width: canvas.width * (boxed ? 0.8 : 0.86),
    height: canvas.height * Math.min(0.68, role.height * Math.max(1, style.size ?? 1)),
    size: Math.min(canvas.width, canvas.height) * role[shape] * (style.size ?? 1),
    fonts,
    // Lines that share a box are spaced by libass.
    leading: boxed
      ? Math.max(
          fonts.fallback.lineHeight,
          ...runsOf(text.replace(/\s/g, ''), fonts).map(({ face }) => face.lineHeight),
        )
      : undefined,
  });
  const height = layout.lines.length * layout.pitch;
  const centres = {
    top: canvas.height * MARGINS[shape].top + height / 2,
    centre: canvas.height / 2,
    bottom: canvas.height * (1 - MARGINS[shape].bottom) - height / 2,
  };
  return { ...layout, boxed, height, centre: centres[style.position] };
}

/** `draw` gives a text's ASS events, bottom first. `coverage` is the fraction of the canvas that it hides. */
function drawnText(item: TextItem, canvas: TextCanvas) {
  const { style } = item;
  const { fonts, matrix, direction } = canvas;
  const block = blockOf(item, canvas, fonts);
  const isLight = (colour: string) => lumaOf(rgbOf(colour)) > 90;
  const onLight = style.background !== undefined && lumaOf(rgbOf(style.background)) > 150;
  const ink = style.colour ?? (onLight ? '#111111' : '#ffffff');
  const behind = assColour(style.background ?? (isLight(ink) ? '#000000' : '#ffffff'), matrix);
  const write = (part: string) => assLine(part, block.size, fonts);
  const { highlight } = style;
  // libass draws a background along with its text, so no box can go between them.
  const wordBox =
    highlight?.style === 'box' && !block.boxed && canPlaceWords(item.text, fonts) ? highlight.colour : undefined;
  const onWordBox = wordBox && lumaOf(rgbOf(wordBox)) > 150 ? '#111111' : '#ffffff';

  function writeMarked([before, word, after]: MarkedLine, opacity: number): string {
    const lit = wordBox
      ? `\\1c${assColour(onWordBox, matrix)}\\3a&HFF&\\4a&HFF&`
      : `\\1c${assColour(highlight?.colour ?? ink, matrix)}`;
    const plain = `\\1c${assColour(ink, matrix)}${wordBox ? `\\3a${assAlpha(opacity)}\\4a${assAlpha(opacity * SHADOW)}` : ''}`;
    const hidden = `\\1a&HFF&\\3a&HFF&${block.boxed ? '' : '\\4a&HFF&'}`;
    return `${write(direction + before)}${word && `{${lit}}${write(word)}`}${after && `{${highlight?.style === 'reveal' ? hidden : plain}}${write(after)}`}`;
  }

  function draw({ opacity, scale, x, y }: TextTransform, spoken = -1): string[] {
    const marked = highlight ? markWord(item.text, block.lines, spoken) : [];
    const lines = highlight
      ? marked.map((line) => writeMarked(line, opacity))
      : block.lines.map((line) => write(line && direction + line));
    const rows = block.boxed ? [lines.join('\\N')] : lines;
    const ems = (share: number) => assNumber(block.size * scale * share);
    const edge = block.boxed
      ? `\\bord0\\xshad${ems(0.45)}\\yshad${ems(0.1)}\\4a${assAlpha(opacity * (style.background ? 1 : 0.7))}`
      : `\\bord${ems(ROLES[style.role].outline)}\\shad${ems(0.04)}\\blur${ems(0.015)}\\4a${assAlpha(opacity * SHADOW)}`;
    const look = `\\fscx${assNumber(scale * 100)}\\fscy${assNumber(scale * 100)}\\alpha${assAlpha(opacity)}${edge}`;
    const colours = `\\1c${assColour(ink, matrix)}\\3c${behind}\\4c${behind}`;
    const at = (index: number, across = 0, below = 0) => {
      const down = block.centre + y * canvas.height + (index - (rows.length - 1) / 2) * block.pitch * scale;
      return `\\pos(${assNumber((0.5 + x) * canvas.width + across)},${assNumber(down + below)})`;
    };
    const boxes = marked.flatMap((line, index) => {
      if (!wordBox || !line[1]) return [];
      const [em, { offset, width }] = [block.size * scale, placeOfWord(line, fonts)];
      const size = { width: (width + 2 * WORD_BOX.padding) * em, height: WORD_BOX.height * em };
      const paint = `\\1c${assColour(wordBox, matrix)}\\alpha${assAlpha(opacity)}`;
      return `{${at(index, (direction ? -offset : offset) * em, 0.05 * em)}${paint}\\p1}${roundedPath(size, WORD_BOX.radius * em)}`;
    });
    return [...boxes, ...rows.map((row, index) => `{${at(index)}${look}${colours}}${row}`)];
  }
  return { draw, boxed: block.boxed, coverage: (block.width * block.height) / (canvas.width * canvas.height) };
}

/** A caption that shows only the word being said, or its first until then. */
function drawnWordByWord(item: TextItem, canvas: TextCanvas): ReturnType<typeof drawnText> {
  const words = splitWords(item.text).map(({ text }) => drawnText({ ...item, text }, canvas));
  const draw = (transform: TextTransform, spoken = 0) => words[Math.max(0, spoken)]?.draw(transform, 0) ?? [];
  return { ...drawnText(item, canvas), draw };
}

/** An item's frames in a segment, and where it is in each. */
export function transformsIn(item: TextItem, segment: Frames, fps: FrameRate) {
  const itemFrames = framesOf(item, fps);
  const [from, to] = [Math.max(itemFrames.from, segment.from), Math.min(itemFrames.to, segment.to)];
  const spokenAt = spokenWordIn(item);
  const transforms = Array.from({ length: to - from }, (_, step) => {
    const at = (from + step) * frameLength(fps) - item.start;
    const [opacity, scale] = [clamp(valueAt(item, 'opacity', at), 0, 1), Math.min(20, valueAt(item, 'scale', at))];
    return { opacity, scale, x: valueAt(item, 'x', at), y: valueAt(item, 'y', at), spoken: spokenAt(at) };
  });
  return { from, to, transforms };
}

export const fontsOf = ({ fonts, builtInFonts }: RenderInput, { style: { font } }: TextItem) =>
  withOwnFont(builtInFonts, font === undefined ? undefined : fonts.get(font));

function eventsOf(input: RenderInput, item: TextItem, segment: Frames, layer: number) {
  const { timeline, textMatrix } = input;
  const canvas: TextCanvas = {
    width: timeline.width,
    height: timeline.height,
    matrix: textMatrix,
    fonts: fontsOf(input, item),
    direction: isRightToLeft(item.text) ? '\u200f' : '',
  };
  const { draw, boxed, coverage } = (item.style.highlight?.style === 'single' ? drawnWordByWord : drawnText)(
    item,
    canvas,
  );
  const { from, to, transforms } = transformsIn(item, segment, timeline.fps);

  const events = runsOfEqual(transforms).flatMap(({ value: transform, ...run }): AssEvent[] => {
    if (transform.opacity <= 0 || transform.scale <= 0) return [];
    // Half a frame early, so that no rounding can move an edge across a frame.
    const start = Math.max(0, from - segment.from + run.from - 0.5) / TEXT_FRAMES_PER_SECOND;
    const end = (from - segment.from + run.to - 0.5) / TEXT_FRAMES_PER_SECOND;
    return draw(transform, transform.spoken).map((text) => ({ layer, boxed, start, end, text }));
  });
  const largest = Math.max(...transforms.map(({ scale }) => scale));
  return { item, events, from, to, coverage: coverage * largest ** 2 };
}

/** Only libass can use the worker's own fonts, so text in a script that needs them is drawn without its design. */
function isDesigned(input: RenderInput, item: TextItem): boolean {
  if (!item.style.design) return false;
  const fonts = fontsOf(input, item);
  return runsOf(item.text.replace(/\s/g, ''), fonts).every(({ face }) => face !== fonts.fallback);
}

/**
 * The text of each track in a segment, bottom first. Designed items are left to the template engine. Each of the others
 * comes with its ASS events and the fraction of the canvas that it may hide.
 */
export function textIn(input: RenderInput, segment: Frames) {
  const { tracks, fps } = input.timeline;
  return tracks
    .filter((track) => track.kind === 'text')
    .map(({ items }) => indexesIn(items, segment, fps).map((index) => items[index] as TextItem))
    .filter((items) => items.length > 0)
    .map((items, layer) => {
      const designed = items.filter((item) => isDesigned(input, item));
      const plain = items.filter((item) => !designed.includes(item));
      return { designed, plain: plain.map((item) => eventsOf(input, item, segment, layer)) };
    });
}
