import { z } from 'zod';
import { refuse } from '../errors.ts';
import { LIMITS, requireWithin } from '../limits.ts';
import type { NumberedStep } from '../planning/step.ts';
import { quoted } from '../words.ts';

export const MAX_ROWS = 10_000;

export const recipeName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,79}$/u,
    'A recipe is named with up to 80 letters, digits, spaces, dots and dashes',
  );

const slot = z.strictObject({
  type: z.enum(['text', 'number', 'media']).default('text'),
  default: z.union([z.string(), z.number()]).optional().describe('Without one, every run must give a value'),
  description: z.string().max(LIMITS.textCharacters).optional(),
  columns: z
    .array(z.string().trim().min(1).max(LIMITS.nameCharacters))
    .max(20)
    .optional()
    .describe('Other names of its column in a table. The first that the table has is used'),
});

export const recipe = z.strictObject({
  name: recipeName,
  description: z.string().max(LIMITS.textCharacters).optional(),
  slots: z
    .record(z.string().regex(/^[a-z][a-z0-9_]{0,39}$/, 'A slot is named with letters, digits and _'), slot)
    .default({}),
  steps: z
    .array(
      z.strictObject({
        tool: z.string(),
        input: z
          .record(z.string(), z.unknown())
          .default({})
          .describe("The tool's input. {{slot}} stands for a slot's value"),
      }),
    )
    .min(1)
    .max(200),
});
export type Recipe = z.infer<typeof recipe>;
export type SavedRecipe = Recipe & { version: number };

/** By slot name. A media value is an asset id. */
export type SlotValues = Record<string, string | number>;

/** People write "Post text" or "POST-TEXT" for post_text. */
export const slotKey = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');

/** The columns that can fill a slot, in order of preference. */
export const columnsFor = ({ slots }: Pick<Recipe, 'slots'>, name: string): string[] => [
  name,
  ...(slots[name]?.columns ?? []).map(slotKey),
];

export const PLACEHOLDER = /\{\{\s*([\w -]+?)\s*\}\}/g;

function parseNumber(name: string, value: string | number): number {
  if (typeof value === 'number') return value;
  // A Japanese or Chinese keyboard types full-width digits.
  const text = value.trim().replace(/[＋-９]/g, (wide) => wide.normalize('NFKC'));
  if (/^-?[1-9]\d{0,2}[.,]\d{3}$/.test(text))
    refuse(
      `${name}: ${quoted(text)} could be thousands or a decimal. Write it without the separator, or with other decimals.`,
    );
  if (!/^[-+]?\d*[.,]?\d+(e[-+]?\d\d?)?$/i.test(text)) refuse(`${name}: ${quoted(text)} is not a number.`);
  return Number(text.replace(',', '.'));
}

export const charactersIn = (values: SlotValues): number =>
  Object.entries(values).reduce((sum, [name, value]) => sum + name.length + String(value).length, 0);

/** The length of a recipe's steps, and how often they use each slot. A batch asks for these once a row. */
const measured = new WeakMap<Recipe['steps'], { length: number; uses: Map<string, number> }>();

function measure(steps: Recipe['steps']) {
  const uses = new Map<string, number>();
  mapJson(steps, (value) => {
    for (const [, name = ''] of typeof value === 'string' ? value.matchAll(PLACEHOLDER) : [])
      uses.set(slotKey(name), (uses.get(slotKey(name)) ?? 0) + 1);
  });
  const measures = { length: JSON.stringify(steps).length, uses };
  measured.set(steps, measures);
  return measures;
}

/** About how many characters its steps would have with these values, counted without filling them in. */
export function filledLength({ steps }: Recipe, values: SlotValues): number {
  const { length, uses } = measured.get(steps) ?? measure(steps);
  return [...uses].reduce((sum, [name, times]) => sum + times * String(values[name]).length, length);
}

/** Every slot's value, checked, with defaults for those left out or left empty. */
export function fillSlots(of: Recipe, given: SlotValues): SlotValues {
  const { name: recipeTitle, slots } = of;
  const byKey = new Map(Object.entries(given).map(([name, value]) => [slotKey(name), value]));
  const unknown = [...byKey.keys()].find((name) => !Object.hasOwn(slots, name));
  if (unknown !== undefined)
    refuse(
      `${quoted(recipeTitle)} has no slot ${quoted(unknown)}. Its slots: ${Object.keys(slots).join(', ') || 'none'}.`,
    );
  const filled = Object.entries(slots).map(([name, { type, default: fallback }]) => {
    const value = String(byKey.get(name) ?? '').trim() === '' ? fallback : byKey.get(name);
    if (value === undefined) refuse(`The slot ${name} needs a value.`);
    return [name, type === 'number' ? parseNumber(name, value) : String(value).trim()];
  });
  const values = Object.fromEntries(filled);
  requireWithin(filledLength(of, values), LIMITS.recipeCharacters, 'Characters in the recipe, with its slots filled');
  return values;
}

type Path = (string | number)[];

/** Rebuilds a JSON value from its leaves up. */
export function mapJson(value: unknown, map: (value: unknown, path: Path) => unknown, path: Path = []): unknown {
  const child = (each: unknown, key: string | number) => mapJson(each, map, [...path, key]);
  if (Array.isArray(value)) return map(value.map(child), path);
  if (typeof value !== 'object' || value === null) return map(value, path);
  return map(Object.fromEntries(Object.entries(value).map(([key, each]) => [key, child(each, key)])), path);
}

/** The recipe's steps, or only the `wanted` ones, with its slots filled in. A value is never read as a template itself. */
export function stepsOf(of: Recipe, given: SlotValues, wanted = (_: { tool: string }) => true): NumberedStep[] {
  const values = fillSlots(of, given);
  const substitute = (value: unknown, path: Path) => {
    if (typeof value !== 'string') return value;
    const [only] = [...value.matchAll(PLACEHOLDER)];
    if (only?.[0] !== value) return value.replace(PLACEHOLDER, (_, name) => String(values[slotKey(name)]));
    const name = slotKey(only[1] as string);
    // Most tools take media as a source; a film's `assets` and another recipe's slots take the bare id.
    const asSource = of.slots[name]?.type === 'media' && !path.includes('assets') && !path.includes('slots');
    // An optional picture that is left out is empty text, which a template takes for none.
    return asSource && values[name] ? { asset: values[name] } : values[name];
  };
  return of.steps.flatMap(({ tool, input }, index) => {
    if (!wanted({ tool })) return [];
    const why = `Step ${index + 1} of the recipe ${quoted(of.name)}`;
    return { tool, number: index + 1, words: '', input: mapJson(input, substitute), why };
  });
}
