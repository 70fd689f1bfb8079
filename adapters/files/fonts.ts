import type { Typeface } from '../../domain/render/typefaces.ts';

/** A user's font file, measured for layout. Throws if it is damaged. */
export async function readTypeface(path: string): Promise<Typeface> {
  const { open } = await import('fontkit');
  const opened = await open(path);
  const font = 'fonts' in opened ? opened.fonts[0] : opened;
  if (!font?.familyName || font.numGlyphs === 0) throw new Error('The font has no name or no glyphs.');
  const { winAscent = font.ascent, winDescent = -font.descent } = font['OS/2'] ?? {};
  return {
    family: font.familyName,
    lineHeight: (winAscent + winDescent) / font.unitsPerEm,
    widthOf: (grapheme) =>
      font.hasGlyphForCodePoint(grapheme.codePointAt(0) ?? 0)
        ? font.glyphsForString(grapheme).reduce((sum, glyph) => sum + glyph.advanceWidth, 0) / font.unitsPerEm
        : undefined,
  };
}

/** The name by which a subtitle style asks for the font in this file. */
export const fontFamilyOf = async (path: string): Promise<string> => (await readTypeface(path)).family;
