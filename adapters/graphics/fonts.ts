import { readFile } from 'node:fs/promises';
import { list } from 'postcss';
import { refuse } from '../../domain/errors.ts';
import { BUILT_IN_FAMILIES, DEFAULT_FAMILY, EMOJI_FAMILY, graphemesOf } from '../../domain/render/typefaces.ts';
import { refuseAt } from '../../domain/templates/limits.ts';
import type { Scene } from '../../domain/templates/scene.ts';
import { familyOf } from '../../domain/templates/variables.ts';
import { builtInFontFile, builtInFonts, readTypeface } from '../files/fonts.ts';
import { vendorFile } from '../files/vendor.ts';

/** Where a graphic's font is. */
export interface GraphicFiles {
  pathOf(file: string): Promise<string>;
}

/** The fonts that one scene may be drawn in, and the order in which they are tried for a character. */
export interface SceneFonts {
  fonts: { name: string; key: string; weight?: number; style?: string; data: () => Promise<Buffer> }[];
  fontFamilies: string[];
}

/** The default font has all of these, so none needs looking up. */
const COMMON = /^[\s\u0020-\u017F\u0391-\u03A1\u03A3-\u03C9\u0400-\u045F\u2010-\u2027€™\p{Cf}]+$/u;
const GENERIC = /^(sans-serif|system-ui|inherit|initial|unset)$/;

interface Face {
  file: string;
  weight: number;
  style?: 'italic';
}

const vendored = (name: string, weight = 400): Face => ({ file: vendorFile(`fonts/${name}`), weight });
const regularAndBold = (family: string): Face[] =>
  [400, 700].map((weight) => ({ file: builtInFontFile(family, weight > 400), weight }));

/** For headlines. They have only Latin letters, so other scripts fall back on the built-in families. */
const DISPLAY_FAMILIES: Record<string, Face[]> = {
  'Bricolage Grotesque': [
    vendored('BricolageGrotesque_500Medium.ttf', 500),
    vendored('BricolageGrotesque_800ExtraBold.ttf', 800),
  ],
  // It is heavy as it is, and must not be thickened for a heading.
  Anton: [vendored('Anton_400Regular.ttf', 700)],
  'DM Serif Display': [
    vendored('DMSerifDisplay_400Regular.ttf'),
    { ...vendored('DMSerifDisplay_400Regular_Italic.ttf'), style: 'italic' },
  ],
};
const COLOUR_EMOJI = 'Twemoji';
const NAMEABLE = [...Object.keys(DISPLAY_FAMILIES), ...BUILT_IN_FAMILIES.map(({ family }) => family)];

function builtIn(name: string): SceneFonts['fonts'] {
  const faces = name === COLOUR_EMOJI ? [vendored('Twemoji.woff2')] : (DISPLAY_FAMILIES[name] ?? regularAndBold(name));
  return faces.map(({ file, ...face }) => ({ ...face, name, key: file, data: () => readFile(file) }));
}

/** The families that the CSS names. A list may name others too, as long as one of it is here. */
function familiesNamed({ declarations, graphic }: Scene): string[] {
  const known = [...NAMEABLE, ...(graphic.font ? [familyOf(graphic.font)] : [])];
  return declarations.flatMap(({ property, value, line }) => {
    if (property !== 'font' && property !== 'font-family') return [];
    const names = list.comma(value.replace(/["']/g, '').toLowerCase());
    const found = known.filter((family) => names.some((name) => ` ${name}`.endsWith(` ${family.toLowerCase()}`)));
    if (found.length > 0 || names.some((name) => GENERIC.test(list.space(name).at(-1) ?? ''))) return found;
    const choice = [...Object.keys(DISPLAY_FAMILIES), DEFAULT_FAMILY].join(', ');
    return refuseAt(line, `no font of "${value}" is here. Use var(--brand-font, sans-serif), or one of ${choice}.`);
  });
}

/** Only the fonts that a scene needs, since some are large. Refuses a character that would be drawn as an empty box. */
export async function fontsFor(scene: Scene, files: GraphicFiles): Promise<SceneFonts> {
  const { font } = scene.graphic;
  const texts = scene.elements.flatMap(({ children }) => children.filter((child) => typeof child === 'string'));
  const unusual = new Set(texts.filter((text) => !COMMON.test(text)).flatMap(graphemesOf));
  const families = new Set([DEFAULT_FAMILY]);
  const { faces } = builtInFonts('regular');
  for (const grapheme of unusual) {
    if (COMMON.test(grapheme)) continue;
    const preferred = faces.filter(({ preferredFor }) => preferredFor?.test(grapheme));
    const face = [...preferred, ...faces].find((each) => each.hasGlyph(grapheme));
    if (face) families.add(face.family);
    else if (!font || !(await readTypeface(await files.pathOf(font))).hasGlyph(grapheme)) {
      const code = grapheme.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
      refuse(`No font can draw "${grapheme}" (U+${code}). Give the brand a font that has it.`);
    }
  }

  // The newest emoji have no colour version, and are drawn in outline.
  const fallbacks = BUILT_IN_FAMILIES.filter(({ family }) => families.has(family)).flatMap(({ family }) =>
    family === EMOJI_FAMILY ? [COLOUR_EMOJI, family] : family,
  );
  const named = familiesNamed(scene).filter((family) => NAMEABLE.includes(family));
  const own = font ? [{ name: familyOf(font), key: font, data: async () => readFile(await files.pathOf(font)) }] : [];
  return {
    fonts: [...own, ...[...new Set([...fallbacks, ...named])].flatMap(builtIn)],
    fontFamilies: [...fallbacks, ...own.map(({ name }) => name)],
  };
}
