import { hashOf } from '../hash.ts';
import type { BatchRow } from './batch.ts';
import { nameRows } from './naming.ts';

/** What a schedule knows of a row that it has put in a batch. */
export interface FeedRowState {
  name: string | null;
  /** The batch that took it last, and its version then. */
  takenBy: string;
  takenAs: string;
  /** Its version when it was last made and delivered. */
  madeAs: string | null;
  /** That batch, or a retry of it, has not ended. */
  isOpen: boolean;
  /** In that batch, a purchase was charged and gave nothing. */
  wasBilledInVain: boolean;
}

/** `version` is a hash of all that the row is made from. A row with a problem has none, and is not taken. */
export type TakenRow = BatchRow & { version?: string };

/**
 * The rows of a table that are new or changed, with those that cannot be made. `terms` is whatever else goes into every
 * row. One that an open batch has is left to it, so an older file never lands on a newer.
 */
export function changedRows(
  table: BatchRow[],
  states: Map<string, FeedRowState>,
  terms: unknown,
  names?: string,
): TakenRow[] {
  // Lines with no id and the same values are one row.
  const good = [...new Map(table.flatMap((row) => (row.problem ? [] : [[row.key, row] as const]))).values()];
  const given = new Map([...states].flatMap(([key, { name }]) => (name ? [[key, name] as const] : [])));
  const named = names ? nameRows(names, good, given) : [];
  const common = hashOf(terms);
  const changed = good.flatMap((row, index): TakenRow[] => {
    const [state, name] = [states.get(row.key), named[index]];
    const version = hashOf([common, row.slots, name ?? null]);
    // A batch that stopped halfway may have replaced some of the files of the version that was made before it.
    if (state?.isOpen || (state?.madeAs === version && state.takenAs === version)) return [];
    if (!state?.wasBilledInVain || state.takenAs !== version) return [{ ...row, name, version }];
    const problem = `It was billed and then failed, so it is not bought again unasked. Change the row, or use \`greenlight retry ${state.takenBy}\`.`;
    return [{ ...row, problem }];
  });
  return [...changed, ...table.filter(({ problem }) => problem)];
}
