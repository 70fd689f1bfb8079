import { z } from 'zod';
import { phrase } from '../offline-planner/phrase.ts';
import type { RecipeOrder } from '../recipes/order.ts';
import { MAX_ROWS, recipeName } from '../recipes/recipe.ts';
import { defineTool } from './tool.ts';

const values = z.array(z.object({ name: z.string(), value: z.union([z.string(), z.number()]) })).max(200);
const byName = (given: z.infer<typeof values>) => Object.fromEntries(given.map(({ name, value }) => [name, value]));

const row = z.object({
  label: z.string().max(200),
  /** What stays the same when the row is made again, if that is not its label. */
  key: z.string().max(200).optional(),
  slots: values,
  problem: z.string().max(500).optional(),
});

const input = z.object({
  recipe: recipeName,
  version: z.int().min(1).optional().describe('The newest when left out'),
  slots: values.default([]).describe('Left out, a slot takes its default'),
  rows: z.array(row).max(MAX_ROWS).optional().describe('A row that an earlier batch has made is not made again'),
  batch: z.string().max(200).optional().describe('Rows are only reused between batches with the same name'),
});

export const orderOf = ({ recipe, version, slots, rows, batch }: z.output<typeof input>): RecipeOrder => ({
  recipe,
  version,
  batch: rows && (batch ?? ''),
  rows: (rows ?? [{ label: recipe, slots: [] }]).map((row) => ({
    ...row,
    key: row.key ?? row.label,
    slots: { ...byName(slots), ...byName(row.slots) },
  })),
});

const NAMED = '(run|use) [the|my|our] (recipe {recipe:words}|{recipe:words} recipe)';

export const recipeTool = defineTool({
  name: 'recipe.run',
  description: 'Run a saved recipe, once or once for each row. Each run makes a project of its own.',
  input,
  risk: 'spends',
  examples: [],
  phrases: [
    phrase(`${NAMED} [with [the] {slot:words} [set to|as|of|being|=] {value:text}]`, ({ recipe, slot, value }) => ({
      recipe,
      slots: slot && value ? [{ name: slot, value }] : [],
    })),
  ],
  effect: (given) => ({ kind: 'recipe', change: '', order: orderOf(given) }),
});
