import type { Operation } from '../../operations/operation.ts';
import type { OperationName } from '../http.ts';

/** The build replaces this with one that loads only the operation's own file: see `operationsApart` in scripts/build.mjs. */
export const loadOperation = async (name: OperationName): Promise<Operation> =>
  (await import('../../operations/table.ts')).OPERATIONS[name];
