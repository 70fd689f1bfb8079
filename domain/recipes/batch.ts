import { group } from 'd3-array';
import { refuse } from '../errors.ts';
import { hashOf } from '../hash.ts';
import type { Script } from '../planning/plan.ts';
import { requireStepsWithinLimit } from '../planning/work.ts';
import { quoted } from '../words.ts';
import { columnsIn } from './naming.ts';
import type { Recipe, SavedRecipe, SlotValues } from './recipe.ts';
import type { Row } from './rows.ts';

/** A row of a table, ready for a batch. */
export interface BatchRow extends Pick<Row, 'slots' | 'problem'> {
  /** Its id, or else a hash of its values. */
  key: string;
  /** Its id, or else its place in the table. */
  label: string;
  /** What can name its files. */
  cells: SlotValues;
  /** Of its files, if they are delivered. */
  name?: string;
}

const ID_CHARACTERS = 100;
const startOf = (id: string, length = ID_CHARACTERS) => id.slice(0, length).toWellFormed();

/** A long id is cut. Those that would then be alike, as addresses may, end in a hash. */
export function toBatchRows(rows: Row[]): BatchRow[] {
  const alike = group(new Set(rows.flatMap(({ id }) => id ?? [])), (id) => startOf(id));
  const shortened = (id: string) =>
    alike.get(startOf(id))?.length === 1 ? startOf(id) : `${startOf(id, ID_CHARACTERS - 9)}-${hashOf(id).slice(0, 8)}`;
  return rows.map(({ id, slots, problem, cells }, index) => {
    const own = id && shortened(id);
    return { key: own ?? hashOf(slots).slice(0, 16), label: own ?? `row ${index + 1}`, slots, problem, cells };
  });
}

/** A row's cells, over the values that its text and number slots have without them. */
export function cellsOver({ slots }: Recipe, given: SlotValues, cells: SlotValues): SlotValues {
  const values = Object.entries(slots).map(([name, slot]) => [
    name,
    slot.type === 'media' ? '' : (given[name] ?? slot.default ?? ''),
  ]);
  return Object.fromEntries([...values, ...Object.entries(cells).filter(([, cell]) => cell !== '')]);
}

export function requireNameable(names: string, columns: string[]): void {
  const known = [...new Set(['id', 'shape', ...columns])];
  const unknown = columnsIn(names).find((column) => !known.includes(column));
  if (unknown)
    refuse(
      `Files cannot be named by ${quoted(unknown)}, since the rows have no such column. They have: ${known.join(', ')}.`,
    );
}

const asPairs = (slots: SlotValues) => Object.entries(slots).map(([name, value]) => ({ name, value }));

/** One step that starts a child run for each row. Rows that a batch of the same name has made are not made again. */
export function batchScript(recipe: SavedRecipe, slots: SlotValues, rows: BatchRow[], batch?: string): Script {
  requireStepsWithinLimit(rows.length * recipe.steps.length);
  const given = rows.map(({ label, key, problem, slots: own }) => ({
    label,
    key: key === label ? undefined : key,
    problem,
    slots: asPairs(own),
  }));
  const input = { recipe: recipe.name, version: recipe.version, slots: asPairs(slots), rows: given, batch };
  return {
    planner: 'offline',
    flags: [],
    steps: [{ number: 1, tool: 'recipe.run', input, words: '', why: 'One approval covers every row' }],
  };
}
