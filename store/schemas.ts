import { z } from 'zod';
import { FINAL_STATUSES } from '../domain/runs/run.ts';

// A row that an operation returns is described once, by a schema beside its query. These are the parts that they share.

export type Rows<Schema extends z.ZodType> = Promise<z.infer<Schema>[]>;

export const runStatus = z.enum(['planning', 'asking', 'awaiting_approval', 'running', 'paused', ...FINAL_STATUSES]);
export const slotsView = z.record(z.string(), z.union([z.string(), z.number()]));

const ids = z.array(z.string());
export const diffView = z.object({ added: ids, removed: ids, trimmed: ids, changed: ids, moved: ids });
