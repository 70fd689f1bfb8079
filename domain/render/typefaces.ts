/** A font, as far as laying out text needs to know it. */
export interface Typeface {
  family: string;
  /** Ascent plus descent, in ems. libass sizes a font by this, so each font needs its own size to look the same. */
  lineHeight: number;
  /** The width of one grapheme in ems, or undefined if the font is not the one to draw it. */
  widthOf(grapheme: string): number | undefined;
}

/** Noto Sans Bold, in hundredths of an em, from the space to the tilde. */
const ASCII_WIDTHS = [
  '26 28 48 65 57 90 75 27 34 34 54 57 29 32 28 42 57 57 57 57 57 57 57 57 57 57 28 29 57 57 57 48',
  '90 69 67 64 73 56 55 72 77 39 33 66 56 94 81 79 62 79 66 55 58 76 65 97 67 63 58 33 42 33 57 41',
  '37 60 63 52 63 60 39 63 65 30 30 62 30 98 65 63 63 63 45 50 43 65 57 86 58 57 49 39 55 39 57',
].flatMap((row) => row.split(' ').map((width) => Number(width) / 100));

const lettersIn = (grapheme: string) => grapheme.match(/[\p{L}\p{Mc}]/gu)?.length ?? 1;

function noto(name: string, lineHeight: number, script: RegExp, width: (grapheme: string) => number): Typeface {
  return { family: `Noto ${name}`, lineHeight, widthOf: (each) => (script.test(each) ? width(each) : undefined) };
}

/** Takes whatever the others leave. For a script that it lacks, libass finds one of the machine's own fonts. */
export const NOTO_SANS = noto('Sans', 1.519, /^/, (grapheme) => {
  const [base = ''] = grapheme.normalize('NFD');
  return ASCII_WIDTHS[base.charCodeAt(0) - 32] ?? (/\p{Ll}/u.test(base) ? 0.68 : 0.82);
});

/** Widths outside ASCII are estimates that err on the wide side. */
const BUILT_IN = [
  noto('Emoji', 1.172, /\p{Emoji_Presentation}|\p{Emoji}\uFE0F|(?![©®™])\p{Extended_Pictographic}/u, () => 1.27),
  noto('Sans Arabic', 2.169, /^[\u0600-\u06FF\p{sc=Arabic}]/u, () => 0.58),
  noto('Sans Devanagari', 1.906, /^[\u0900-\u097F]/u, (grapheme) => 0.25 + 0.45 * lettersIn(grapheme)),
  noto('Sans KR', 1.448, /^\p{sc=Hangul}/u, () => 0.95),
  noto('Sans SC', 1.448, /^[\p{sc=Han}\u3000-\u30FF\uFF00-\uFFEF]/u, () => 1),
  NOTO_SANS,
];

const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });
export const graphemesOf = (text: string): string[] => Array.from(graphemes.segment(text), ({ segment }) => segment);

export interface Run {
  text: string;
  face: Typeface;
  /** In ems. */
  width: number;
}

/** Splits text by the font that draws it: the user's own where it has the glyph, else the one for the script. */
export function runsOf(text: string, own?: Typeface): Run[] {
  const faces = own ? [own, ...BUILT_IN] : BUILT_IN;
  const runs: Run[] = [];
  for (const grapheme of graphemesOf(text)) {
    const face = faces.find((each) => each.widthOf(grapheme) !== undefined) ?? NOTO_SANS;
    const width = face.widthOf(grapheme) ?? 0;
    const last = runs.at(-1);
    if (last?.face === face) Object.assign(last, { text: last.text + grapheme, width: last.width + width });
    else runs.push({ text: grapheme, face, width });
  }
  return runs;
}
