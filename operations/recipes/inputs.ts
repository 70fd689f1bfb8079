import { resolve } from 'node:path';
import { z } from 'zod';
import { type Feed, isUrl } from '../../adapters/feeds/feed.ts';
import { inputRefusal, trueLocation } from '../../adapters/files/out-file.ts';
import { Refusal, refuse } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import type { Script } from '../../domain/planning/plan.ts';
import { requireStepsWithinLimit } from '../../domain/planning/work.ts';
import { type BatchRow, batchScript, cellsOver, requireNameable, toBatchRows } from '../../domain/recipes/batch.ts';
import type { Delivery } from '../../domain/recipes/delivery.ts';
import { columnsIn, fileNames, isBucketUrl, nameRows, type OutPattern } from '../../domain/recipes/naming.ts';
import { type Recipe, recipeName, type SlotValues, slotKey, stepsOf } from '../../domain/recipes/recipe.ts';
import type { Row } from '../../domain/recipes/rows.ts';
import { personText } from '../../domain/runs/signals.ts';
import { count } from '../../domain/words.ts';
import { sourceAmong } from '../../store/projects/assets.ts';
import { getRecipe } from '../../store/recipes/recipes.ts';
import { slotsView } from '../../store/schemas.ts';
import type { Caller } from '../operation.ts';
import { assetId, positiveInt, textEncoding, userJson } from '../schemas.ts';
import { destinationFor, outPattern } from './destination.ts';

/** By slot name. A media slot takes an asset's id, its name in the library, or a URL. */
export const slotValues = userJson(LIMITS.documentBytes).pipe(slotsView);

/** What a batch and a schedule share. */
export const tableInput = z.object({
  /** A table as CSV or JSON text, with a column for each slot and optionally one called `id`. It is scrubbed cell by cell. */
  rows: z
    .string()
    .max(LIMITS.documentBytes, { error: () => `Too long: the limit is ${count(LIMITS.documentBytes, 'character')}` })
    .optional(),
  /** In place of `rows`: the URL of a CSV, XLSX or JSON table. With direct access, it may be a file's path. */
  feed: z.string().min(1).max(4000).optional(),
  encoding: textEncoding,
  /** For `rows`: the asset that each path in its media cells was uploaded as. */
  uploads: z.record(z.string(), assetId).optional(),
  out: outPattern.optional(),
  /** Rows that a batch of the same name has made are not made again, and what they bought is reused. */
  batch: personText(LIMITS.nameCharacters).optional(),
});
export type TableInput = z.output<typeof tableInput>;

export async function resolvedSlots(caller: Caller, recipe: Recipe, slots: SlotValues): Promise<SlotValues> {
  const { withMedia } = await import('../../adapters/feeds/media.ts');
  const [row] = await withMedia<Pick<Row, 'slots' | 'problem'>>(caller, recipe, [{ slots }]);
  if (row?.problem) refuse(row.problem);
  return Object.fromEntries(Object.entries(row?.slots ?? {}).map(([name, value]) => [slotKey(name), value]));
}

export function feedIn({ remote }: Caller, { feed, rows, encoding }: TableInput): Feed | undefined {
  if (feed === undefined) return undefined;
  if (rows !== undefined) refuse('Give either rows or a feed.');
  if (isUrl(feed)) return { address: feed, encoding };
  if (remote) throw new Refusal('forbidden', 'Over HTTP, a feed is a URL. Send the text of a file as rows.');
  return { address: resolve(feed), encoding };
}

/** A table's rows with their media as written, and its columns. `notes` names those that are ignored in favour of a default. */
export async function readTable(caller: Caller, recipe: Recipe, source: Feed | string, slots: SlotValues, names = '') {
  const [{ readRows }, { strayColumns }] = await Promise.all([
    import('../../adapters/feeds/read.ts'),
    import('../../domain/recipes/rows.ts'),
  ]);
  const meant = [...Object.keys(slots), ...columnsIn(names)];
  const rows = await readRows(caller, 'operations', source, recipe, { meant });
  const columns = Object.keys(rows[0]?.cells ?? {});
  requireNameable(names, [...columns, ...Object.keys(recipe.slots)]);
  const { unknown, absent } = strayColumns(columns, recipe, meant);
  const ignored = `No slot takes ${unknown.slice(0, 10).join(', ')}, and no column fills ${absent.join(', ')}.`;
  return { rows, columns, notes: unknown.length && absent.length ? [ignored] : [] };
}

export const recipeChoice = tableInput.extend({
  recipe: recipeName,
  version: positiveInt.optional(),
  slots: slotValues.optional(),
});

/** Refuses names under which a file would replace one that the batch is made from. */
async function requireNoInputReplaced({ db }: Caller, { root }: OutPattern, rows: BatchRow[], slots: SlotValues) {
  if (isBucketUrl(root)) return;
  const folder = await trueLocation(root);
  const paths = rows.flatMap(({ name = '' }) =>
    ['9:16', '1:1', '4:5', '16:9'].flatMap((shape) => fileNames(name, [{ shape }])),
  );
  const values = [slots, ...rows.map((row) => row.slots)].flatMap((each) => Object.values(each).map(String));
  const input = await sourceAmong(
    db,
    values,
    [...new Set(paths)].map((name) => resolve(folder, name)),
  );
  if (input) throw inputRefusal(input);
}

/** What a run starts with. */
export interface Start {
  script?: Script;
  rows?: BatchRow[];
  delivery?: Delivery;
}

/** Without rows, the script is the recipe's steps. With rows, it is one step that starts a child run for each. */
export async function recipeStart(caller: Caller, choice: z.output<typeof recipeChoice>): Promise<Start> {
  const recipe = await getRecipe(caller.db, caller.workspace, choice.recipe, choice.version);
  const slots = await resolvedSlots(caller, recipe, choice.slots ?? {});
  const feed = feedIn(caller, choice);
  const source = feed ?? choice.rows;
  if (source === undefined) {
    if (choice.out) refuse('Only a batch is delivered. Give it rows, even just one.');
    return { script: { planner: 'offline', flags: [], steps: stepsOf(recipe, slots) } };
  }

  const out = choice.out === undefined ? undefined : await destinationFor(caller, choice.out);
  const table = await readTable(caller, recipe, source, slots, out?.names);
  requireStepsWithinLimit(table.rows.length * recipe.steps.length);
  const { withMedia } = await import('../../adapters/feeds/media.ts');
  const resolved = await withMedia(caller, recipe, table.rows, { feed: feed?.address, uploads: choice.uploads });
  const nameable = toBatchRows(resolved).map((row) => ({ ...row, cells: cellsOver(recipe, slots, row.cells) }));
  const names = out ? nameRows(out.names, nameable) : [];
  const rows = nameable.map((row, index) => ({ ...row, name: names[index] }));
  if (out) await requireNoInputReplaced(caller, out, rows, slots);
  const script = batchScript(recipe, slots, rows, choice.batch);
  return {
    script: table.notes.length ? { ...script, notes: table.notes } : script,
    rows,
    delivery: out && { ...out, recipe: recipe.name },
  };
}
