/** The name by which a subtitle style asks for the font in this file. Throws if the font is damaged. */
export async function fontFamilyOf(path: string): Promise<string> {
  const { open } = await import('fontkit');
  const opened = await open(path);
  const font = 'fonts' in opened ? opened.fonts[0] : opened;
  if (!font?.familyName || font.numGlyphs === 0) throw new Error('The font has no name or no glyphs.');
  return font.familyName;
}
