import { hashOf } from '../hash.ts';
import { rgbOf } from '../render/colour.ts';

/** `deep` and `mid` are dark enough to carry white text, and `accent` is light enough to stand out on both. */
export interface Palette {
  deep: string;
  mid: string;
  accent: string;
}

/** A base colour, a highlight and their keywords. The first keyword names the colour, and counts most. */
const THEMES: [string, string, string][] = [
  ['#8f2430', '#ffc2a8', 'red crimson fire spicy wine christmas race racing pizza sale'],
  ['#9a4a1f', '#ffd08a', 'orange brown warm bakery bread coffee cafe autumn sunset dawn desert kitchen food chocolate'],
  ['#3a4466', '#ffd84d', 'yellow gold golden sun sunny summer honey beer lemon luxury'],
  ['#1f6b4a', '#c5f0a4', 'green forest garden plant tree farm nature spring tea eco solar hiking money'],
  ['#0f6674', '#9ff0e0', 'teal turquoise sea ocean beach island lake river water travel health yoga'],
  [
    '#22519c',
    '#a8dcff',
    'blue winter ice frozen snow sky software app cloud security password online data bank business',
  ],
  ['#4b35a0', '#ffd479', 'purple violet night space star planet moon magic dream game music neon'],
  ['#99306b', '#ffc9de', 'pink rose love wedding flower beauty fashion birthday party cake'],
];

export function blend(from: string, to: string, amount: number): string {
  const target = rgbOf(to);
  const blended = rgbOf(from).map((value, index) => Math.round(value + ((target[index] ?? 0) - value) * amount));
  return `#${blended.map((value) => value.toString(16).padStart(2, '0')).join('')}`;
}

/** WCAG relative luminance. */
export function luminance(colour: string): number {
  const [red = 0, green = 0, blue = 0] = rgbOf(colour)
    .map((value) => value / 255)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

export function blendUntil(colour: string, towards: string, enough: (blended: string) => boolean): string {
  const steps = Array.from({ length: 21 }, (_, step) => blend(colour, towards, step / 20));
  return steps.find(enough) ?? towards;
}

function legible(base: string, highlight: string): Palette {
  const mid = blendUntil(base, '#000000', (each) => luminance(each) <= 0.14);
  // A brand's own colour is changed no more than it must be to stand out.
  const accent = blendUntil(highlight, '#ffffff', (each) => (luminance(each) + 0.05) / (luminance(mid) + 0.05) >= 3.5);
  return { deep: blend(mid, '#07070d', 0.68), mid, accent };
}

/** The brand's colours if it has any; otherwise whatever suits the words. */
export function paletteFor(text: string, brandColours: readonly string[] = []): Palette {
  const [first, second] = brandColours;
  if (first) {
    const [base = first, highlight = first] = [first, second ?? first].sort((a, b) => luminance(a) - luminance(b));
    return legible(base, highlight);
  }
  const words = new Set(text.toLowerCase().match(/\p{L}+/gu));
  const score = (cues: string) =>
    cues.split(' ').reduce((sum, cue, at) => sum + (words.has(cue) || words.has(`${cue}s`) ? (at ? 1 : 3) : 0), 0);
  const scores = THEMES.map(([, , cues]) => score(cues));
  const best = Math.max(...scores);
  const chosen = best ? scores.indexOf(best) : Number.parseInt(hashOf(text).slice(0, 4), 16) % THEMES.length;
  const [base = '#22519c', highlight = '#a8dcff'] = THEMES[chosen] ?? [];
  return legible(base, highlight);
}
