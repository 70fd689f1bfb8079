import type { Db } from '../../store/db.ts';
import { recordChange } from '../../store/workspaces/reports.ts';
import type { Caller } from '../operation.ts';

/** Makes a change to a workspace and its entry in the audit: both, or neither. An entry never holds a secret. */
export const audited = <Result>(
  { db, workspace, actor }: Caller,
  type: string,
  change: (tx: Db) => Promise<Result>,
  entryFor: (result: Result) => object,
): Promise<Result> =>
  db.transaction(async (tx) => {
    const result = await change(tx);
    await recordChange(tx, workspace, type, { ...entryFor(result), by: actor });
    return result;
  });
