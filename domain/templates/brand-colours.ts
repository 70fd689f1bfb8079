import { greatest } from 'd3-array';
import { blend, blendUntil, luminance } from '../films/palette.ts';
import { lumaOf, rgbOf } from '../render/colour.ts';

const [BLACK, WHITE] = ['#111111', '#ffffff'];
/** WCAG contrast ratios: enough for a shape or large text, and for any text. */
const [STANDS_OUT, READABLE] = [3, 4.5];

function contrast(one: string, other: string): number {
  const lights = [one, other].map((colour) => luminance(colour) + 0.05);
  return Math.max(...lights) / Math.min(...lights);
}

/** White, unless it would not stand out. On a vivid colour it reads better than its contrast ratio says. */
const textOn = (colour: string) => (contrast(colour, WHITE) < STANDS_OUT ? BLACK : WHITE);
const isGrey = (colour: string) => Math.max(...rgbOf(colour)) - Math.min(...rgbOf(colour)) < 24;

/** The same hue at full brightness. Navy that is only mixed with white turns grey. */
const brightened = (colour: string) => blend('#000000', colour, 255 / Math.max(...rgbOf(colour)));

/** The first of the brand's hues that can be read on a ground. Failing that, the nearest, shaded until it can. */
function readableOn(ground: string, colours: string[]): string {
  const hues = colours.filter((colour) => !isGrey(colour));
  const reads = (colour: string) => contrast(colour, ground) >= READABLE;
  const nearest = greatest(hues, (colour) => contrast(colour, ground));
  // A yellow or a pastel would have to be darkened so far that it turned to mud.
  if (!nearest || (ground === WHITE && contrast(nearest, WHITE) < 2)) return textOn(ground);
  return hues.find(reads) ?? blendUntil(ground === BLACK ? brightened(nearest) : nearest, textOn(ground), reads);
}

/** A shade that just shows on a colour. It is lighter where it can be, since a darkened yellow or pink looks dirty. */
function toneOf(colour: string): string {
  const luma = lumaOf(rgbOf(colour));
  return luma > 238 ? blend(colour, BLACK, 0.06) : blend(colour, WHITE, Math.min(0.5, 24 / (255 - luma)));
}

/** The brand's colours as CSS variables, with those that a design needs to suit a light brand and a dark one alike. */
export function colourVariables(colours: string[]): [string, string][] {
  const [first] = colours;
  if (!first) return [];
  const withText = (name: string, colour: string): [string, string][] => [
    [`--brand-${name}`, colour],
    [`--on-brand-${name}`, textOn(colour)],
  ];
  return [
    ...colours.flatMap((colour, index) => withText(`${index + 1}`, colour)),
    ...withText('accent', colours.find((colour) => contrast(colour, first) >= STANDS_OUT) ?? textOn(first)),
    ['--brand-tone', toneOf(first)],
    ['--brand-dark', readableOn(WHITE, colours)],
    ...withText('light', readableOn(BLACK, colours)),
  ];
}
