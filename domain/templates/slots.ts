import { refuse } from '../errors.ts';
import { quoted } from '../words.ts';

export const SLOT_TYPES = ['text', 'number', 'colour', 'media'] as const;

/** A blank in a template. */
export interface TemplateSlot {
  name: string;
  /** `media` is a picture or a video. Only a `number` or a `colour` can be used in CSS. */
  type: (typeof SLOT_TYPES)[number];
  /** It has no default, and nothing in the template allows for its absence. */
  required: boolean;
  default?: string;
  /** What a preview shows in it. */
  sample?: string;
  description?: string;
}

const SLOT = /\{\{\s*([\p{L}_][\p{L}\p{N}_-]*)\s*\}\}/gu;
/** Braces would open a block in CSS, so there a slot is written between two private-use characters. */
const MARKED_SLOT = /\uE000([^\uE001]*)\uE001/g;

export const markSlots = (css: string): string => css.replace(SLOT, '\uE000$1\uE001');

const namesIn = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), ([, name = '']) => name);
export const slotsInText = (text: string): string[] => namesIn(text, SLOT);
export const slotsInCss = (css: string): string[] => namesIn(css, MARKED_SLOT);

/** Each is one pass, so a value that looks like a slot stays as it is. */
export const fillText = (text: string, lookUp: (name: string) => string): string =>
  text.replace(SLOT, (_, name) => lookUp(name));
export const fillCss = (css: string, lookUp: (name: string) => string): string =>
  css.replace(MARKED_SLOT, (_, name) => lookUp(name));

/** The slot that a `src` names. A file name stands for a picture that is kept with the template. */
export function slotOfSource(source: string): string | undefined {
  const [slot] = slotsInText(source);
  if (slot) return fillText(source, () => '').trim() === '' ? slot : undefined;
  return /^(?:\.\/)?([^/\\:{}]+\.\w+)$/.exec(source.trim())?.[1];
}

/** None of these can hold a character that ends a value or opens another. */
const FORMS = {
  number: { pattern: /^-?\d{1,9}(\.\d{1,9})?$/, example: 'a number such as 25 or 0.5' },
  colour: {
    pattern: /^(#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})|[a-z]{3,20}|(rgba?|hsla?|oklch)\([\d.,%/ ]{5,40}\))$/i,
    example: 'a colour such as #ff8800',
  },
};

/** The value of each slot but the media, with defaults put in. An optional slot that has none is empty. */
export function slotValues(slots: TemplateSlot[], given: Record<string, string>): Map<string, string> {
  const values = new Map<string, string>();
  for (const { name, type, required, default: fallback = '' } of slots) {
    if (type === 'media') continue;
    const typed = Object.hasOwn(given, name) ? given[name] : undefined;
    const value = typed?.toWellFormed().replace(/\r\n?/g, '\n').trim() || fallback;
    if (!value && required) refuse(`The template needs a value for ${quoted(name)}.`);
    if (value && type !== 'text' && !FORMS[type].pattern.test(value))
      refuse(`${quoted(name)} must be ${FORMS[type].example}, not ${quoted(value)}.`);
    values.set(name, value);
  }
  return values;
}
