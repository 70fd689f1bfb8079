import type { Client } from '@temporalio/client';
import type { z } from 'zod';
import type { Settings } from '../../domain/settings.ts';
import type { Db } from '../../store/db.ts';
import type { Storage } from '../../store/media/storage.ts';

export type Role = 'viewer' | 'editor' | 'approver' | 'admin' | 'operator';

/** Who is calling, and the services to answer them with. */
export interface Caller extends Pick<Settings, 'programs' | 'taskQueue' | 'env'> {
  workspace: string;
  /** The name that the record gives them. */
  actor: string;
  db: Db;
  storage: Storage;
  /** Loaded on first use: most reads never need it. */
  temporal(): Promise<Client>;
  onRenderProgress?(fraction: number): void;
}

export interface Operation<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  summary: string;
  /** The least that a caller must be. Whoever holds the database's address is an operator. */
  role: Role;
  /** It names paths on the caller's own machine, so it is never offered over a network. */
  local?: true;
  input: Input;
  output: Output;
  handle(input: z.output<Input>, caller: Caller): Promise<z.output<Output>>;
}

export const defineOperation = <Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
) => operation;
