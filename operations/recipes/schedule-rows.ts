import { z } from 'zod';
import { feedName, isUrl } from '../../adapters/feeds/feed.ts';
import { refuse } from '../../domain/errors.ts';
import { requireStepsWithinLimit } from '../../domain/planning/work.ts';
import { requireNameable, toBatchRows } from '../../domain/recipes/batch.ts';
import { columnsIn } from '../../domain/recipes/naming.ts';
import type { Recipe, SlotValues } from '../../domain/recipes/recipe.ts';
import type { Row } from '../../domain/recipes/rows.ts';
import * as store from '../../store/recipes/schedules.ts';
import { openVault } from '../../store/vault.ts';
import type { Caller } from '../operation.ts';
import { destinationFor } from './destination.ts';
import { feedIn, readTable, tableInput } from './inputs.ts';

export const scheduleTableInput = tableInput.extend({
  /** What an occurrence makes: the next unused `row`, or `all` that are new or changed. */
  each: z.enum(['row', 'all']).optional(),
});

interface Terms {
  id: string;
  recipe: Recipe;
  slots: SlotValues;
  old?: store.Schedule;
}

interface ScheduleTable extends Pick<store.Schedule, 'options' | 'sealedFeed'> {
  /** Replaces the stored rows. */
  rows?: store.ScheduleRow[];
  /** The rows that it would make as things stand, a feed's too. */
  coming: Pick<Row, 'slots'>[];
}

/** Nobody is watching when a schedule fires, so a stored row that could not run is refused now. */
async function requireFillable({ recipe, slots }: Terms, rows: (Pick<Row, 'slots' | 'problem'> & { where: string })[]) {
  const { withSlotsChecked } = await import('../../adapters/feeds/schedule.ts');
  const bad = rows.map((row) => withSlotsChecked(recipe, slots, row)).find(({ problem }) => problem);
  if (bad) refuse(bad.where + bad.problem);
}

/** A feed's rows come and go, so it is only held to having a column for each slot that needs one. */
function requireColumns({ recipe, slots }: Terms, columns: string[]): void {
  const isUnfilled = (name: string) =>
    recipe.slots[name]?.default === undefined && !(name in slots) && !columns.includes(name);
  const unfilled = Object.keys(recipe.slots).find(isUnfilled);
  if (unfilled) refuse(`The slot ${unfilled} needs a value, and the feed has no column for it.`);
}

/** For a change that brings no new rows: what the schedule has must still fit its recipe and its names. */
async function requireKeptFits(
  terms: Terms,
  { each, feed, out }: store.ScheduleOptions,
  rows: store.ScheduleRow[],
): Promise<void> {
  const { old, recipe } = terms;
  const hasTable = old && (old.rowsLeft !== null || old.options.each === 'all');
  if (out)
    requireNameable(out.names, [...Object.keys(recipe.slots), ...(feed?.columns ?? Object.keys(rows[0]?.cells ?? {}))]);
  if (feed) return requireColumns(terms, feed.columns);
  if (each === 'all' && !hasTable) refuse('To make every new or changed row, a schedule needs rows.');
  await requireFillable(
    terms,
    hasTable ? rows.map((row) => ({ ...row, where: `Row ${row.id}: ` })) : [{ slots: {}, where: '' }],
  );
}

/** A URL is read at each occurrence, and so is a file from which all changed rows are made. Any other table is stored. */
export async function scheduleTable(
  caller: Caller,
  input: z.output<typeof scheduleTableInput>,
  terms: Terms,
): Promise<ScheduleTable> {
  const { id, recipe, slots, old } = terms;
  const was = old?.options ?? {};
  if (old && input.each && input.each !== (was.each ?? 'row'))
    refuse('A schedule keeps its way of taking rows, since that is how it knows which are made. Create another.');
  const each = input.each === 'all' ? input.each : was.each;
  if (input.batch !== undefined && !each)
    refuse('A schedule has a batch name only if it makes all changed rows (--each all).');
  const out = input.out === undefined ? was.out : await destinationFor(caller, input.out);
  const options = { each, out, batch: input.batch ?? was.batch };
  const feed = feedIn(caller, input);
  const source = feed ?? input.rows;
  if (source === undefined) {
    const coming = await store.unusedRows(caller.db, id);
    await requireKeptFits(terms, { ...was, ...options }, coming);
    return { options: { ...was, ...options }, sealedFeed: old?.sealedFeed ?? null, coming };
  }

  const table = await readTable(caller, recipe, source, slots, out?.names);
  if (each) requireStepsWithinLimit(table.rows.length * recipe.steps.length);
  if (feed && (each || isUrl(feed.address))) {
    const used = ['id', ...Object.keys(recipe.slots), ...columnsIn(out?.names ?? '')];
    const columns = table.columns.filter((column) => used.includes(column));
    requireColumns(terms, columns);
    const sealedFeed = openVault(caller.env).seal(id, feed);
    return {
      options: { ...options, feed: { name: feedName(feed.address), columns } },
      sealedFeed,
      rows: [],
      coming: table.rows,
    };
  }
  const { withMedia } = await import('../../adapters/feeds/media.ts');
  const rows = await withMedia(caller, recipe, table.rows, { feed: feed?.address, uploads: input.uploads });
  await requireFillable(
    terms,
    rows.map((row) => ({ ...row, where: `Line ${row.line}: ` })),
  );
  return { options, sealedFeed: null, rows: store.toScheduleRows(toBatchRows(rows)), coming: rows };
}
