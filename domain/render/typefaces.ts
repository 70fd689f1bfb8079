/** A font, as far as laying out text needs to know it. */
export interface Typeface {
  family: string;
  /** Whether to ask libass for the family's bold weight. */
  bold: boolean;
  /** Ascent plus descent, in ems. libass sizes a font by this, so each font needs its own size to look the same. */
  lineHeight: number;
  /** The characters for which it is chosen over the fonts before it. */
  preferredFor?: RegExp;
  hasGlyph(grapheme: string): boolean;
  /** In ems. */
  widthOf(text: string): number;
}

/** The fonts that a text may be drawn in, in the order that they are tried. */
export interface FontStack {
  faces: readonly Typeface[];
  /** Named for a character that no face has, so that libass looks among the machine's own fonts. */
  fallback: Typeface;
}

export const DEFAULT_FAMILY = 'Noto Sans';
export const EMOJI_FAMILY = 'Noto Emoji';

/** In the order that they are tried for a character. */
export const BUILT_IN_FAMILIES: Pick<Typeface, 'family' | 'preferredFor'>[] = [
  { family: DEFAULT_FAMILY },
  { family: 'Noto Sans Arabic', preferredFor: /^[\u0600-\u06FF\p{sc=Arabic}]/u },
  { family: 'Noto Sans Hebrew', preferredFor: /^\p{sc=Hebrew}/u },
  { family: 'Noto Sans Devanagari', preferredFor: /^[\u0900-\u097F]/u },
  { family: 'Noto Sans Thai', preferredFor: /^[\u0E00-\u0E7F]/u },
  { family: EMOJI_FAMILY, preferredFor: /\p{Emoji_Presentation}|\p{Emoji}\uFE0F|(?![©®™])\p{Extended_Pictographic}/u },
  { family: 'Noto Sans SC', preferredFor: /^[\p{sc=Han}\u3000-\u30FF\uFF00-\uFFEF]/u },
  { family: 'Noto Sans KR', preferredFor: /^\p{sc=Hangul}/u },
  ...['Bengali', 'Gujarati', 'Gurmukhi', 'Kannada', 'Malayalam', 'Tamil', 'Telugu', 'Armenian', 'Georgian'].map(
    (script) => ({ family: `Noto Sans ${script}`, preferredFor: new RegExp(`^\\p{sc=${script}}`, 'u') }),
  ),
];

/** A user's own font draws every character that it has. */
export const withOwnFont = (fonts: FontStack, own?: Typeface): FontStack =>
  own ? { ...fonts, faces: [{ ...own, preferredFor: /^/ }, ...fonts.faces] } : fonts;

let segmenter: Intl.Segmenter | undefined;

export function graphemesOf(text: string): string[] {
  if (/^[ -~]*$/.test(text)) return [...text];
  // Made on first use: it is slow to make, and commands that lay out no text load this file too.
  segmenter ??= new Intl.Segmenter('en', { granularity: 'grapheme' });
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** Splits text by the font that draws it. */
export function runsOf(text: string, { faces, fallback }: FontStack): { text: string; face: Typeface }[] {
  const runs: ReturnType<typeof runsOf> = [];
  for (const grapheme of graphemesOf(text)) {
    const preferred = faces.filter(({ preferredFor }) => preferredFor?.test(grapheme));
    const face = [...preferred, ...faces].find((each) => each.hasGlyph(grapheme)) ?? fallback;
    const last = runs.at(-1);
    if (last?.face === face) last.text += grapheme;
    else runs.push({ text: grapheme, face });
  }
  return runs;
}
