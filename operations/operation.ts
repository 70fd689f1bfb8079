import type { Client } from '@temporalio/client';
import type { z } from 'zod';
import type { Settings } from '../config/settings.ts';
import type { Rates, Role } from '../domain/workspaces/access.ts';
import type { Db } from '../store/db.ts';
import type { Storage } from '../store/media/storage.ts';

/** Who is calling, and the services to answer them with. */
export interface Caller extends Pick<Settings, 'programs' | 'taskQueue' | 'env'> {
  workspace: string;
  /** The name that the record gives them. */
  actor: string;
  /** Whoever holds the database's address is an operator. */
  role: Role;
  /** Set for a call over HTTP: the key that it came with, and the address that it reached. */
  remote?: { credential: string; origin: string };
  db: Db;
  storage: Storage;
  /** Loaded on first use: most reads never need it. */
  temporal(): Promise<Client>;
  onRenderProgress?(fraction: number): void;
}

export type Route = `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`;

export interface Operation<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  summary: string;
  /** The least that a caller must be. */
  role: Role;
  /** It names paths on the caller's own machine, so it is never offered over a network. */
  local?: true;
  /** An address under /v1, besides the `POST /operations/NAME` that all have. Braces take fields of the input. */
  route?: Route;
  /** A limit that it counts against, besides the one on all requests. */
  rate?: Exclude<keyof Rates, 'requests'>;
  /** The field of the input that makes a repeat harmless. `Idempotency-Key` fills it. */
  keyedBy?: string;
  /** For a list: the field of its last item that `before` takes, to get the next page. */
  pagedBy?: string;
  /** Its result holds a secret that is shown once, so it is never kept for a repeat. */
  showsSecret?: true;
  /** The HTTP status of a result, where that is not 200. */
  statusOf?(output: z.output<Output>): 200 | 201 | 202 | 409;
  input: Input;
  output: Output;
  handle(input: z.output<Input>, caller: Caller): Promise<z.output<Output>>;
}

export const defineOperation = <Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
) => operation;
