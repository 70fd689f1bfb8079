import type { Db } from '../../store/db.ts';
import { recordChange } from '../../store/workspaces/reports.ts';
import type { Caller } from '../operation.ts';

type Entry = Record<string, unknown>;

/** Adds an entry to the workspace's audit, in the transaction that makes the change. An entry never holds a secret. */
export const audit = (tx: Db, { workspace, actor }: Caller, type: string, entry: Entry) =>
  recordChange(tx, workspace, type, { ...entry, by: actor });

/** Makes a change to a workspace and its entry in the audit: both, or neither. */
export const audited = <Result>(
  caller: Caller,
  type: string,
  change: (tx: Db) => Promise<Result>,
  entry: Entry,
): Promise<Result> =>
  caller.db.transaction(async (tx) => {
    const result = await change(tx);
    await audit(tx, caller, type, entry);
    return result;
  });
