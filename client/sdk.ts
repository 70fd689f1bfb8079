import type { z } from 'zod';
import type { Settings } from '../domain/settings.ts';
import { ensureStack } from '../worker/stack/index.ts';
import { type CallerOptions, openCaller } from './caller.ts';
import type { Operation } from './operations/operation.ts';
import { OPERATIONS } from './operations/table.ts';

export { Refusal } from '../domain/errors.ts';
export type { PlanView, ProjectView, RunView } from './operations/shapes.ts';

type Method<Op extends Operation> = (
  ...input: Record<never, never> extends z.input<Op['input']> ? [z.input<Op['input']>?] : [z.input<Op['input']>]
) => Promise<z.output<Op['output']>>;

/** One method for each operation. An expected "no" rejects with a `Refusal`. */
export type Greenlight = { [Name in keyof typeof OPERATIONS]: Method<(typeof OPERATIONS)[Name]> } & {
  close(): Promise<void>;
};

export interface ConnectOptions extends CallerOptions {
  /** By default they come from the environment, and the embedded stack is started if it is needed. */
  settings?: Settings;
  /** A server to call over HTTP, with a key for it, in place of reaching Postgres and Temporal. */
  url?: string;
  key?: string;
}

export async function connect({ settings: given, url, key, ...options }: ConnectOptions = {}): Promise<Greenlight> {
  if (url) return (await import('./remote.ts')).connectTo({ url, key, workspace: options.workspace });
  const { call, close } = await openCaller(given ?? (await ensureStack()), options);
  const methods = Object.entries<Operation>(OPERATIONS).map(([name, operation]) => [
    name,
    (input: unknown) => call(operation, input),
  ]);
  return { ...Object.fromEntries(methods), close };
}
