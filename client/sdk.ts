import { userInfo } from 'node:os';
import type { z } from 'zod';
import { parseInput } from '../domain/input.ts';
import type { Settings } from '../domain/settings.ts';
import { requireWorkspace } from '../store/tenancy.ts';
import { DEFAULT_WORKSPACE } from '../store/workspaces.ts';
import { ensureStack } from '../worker/stack/index.ts';
import { openBackend } from './backend.ts';
import type { Caller, Operation } from './operations/operation.ts';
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

export interface ConnectOptions extends Partial<Pick<Caller, 'workspace' | 'actor' | 'onRenderProgress'>> {
  /** By default they come from the environment, and the embedded stack is started if it is needed. */
  settings?: Settings;
  /** A server to call over HTTP, with a key for it, in place of reaching Postgres and Temporal. */
  url?: string;
  key?: string;
}

export async function connect({ settings: given, url, key, ...options }: ConnectOptions = {}): Promise<Greenlight> {
  if (url) return (await import('./remote.ts')).connectTo({ url, key, workspace: options.workspace });
  const settings = given ?? (await ensureStack());
  const { close, ...backend } = openBackend(settings);
  const caller: Caller = {
    ...backend,
    workspace: options.workspace ?? DEFAULT_WORKSPACE,
    actor: options.actor ?? settings.env.USER ?? userInfo().username,
    role: 'operator',
    onRenderProgress: options.onRenderProgress,
  };
  if (options.workspace)
    await requireWorkspace(caller.db, options.workspace).catch((error) => close().then(() => Promise.reject(error)));

  const methods = Object.entries<Operation>(OPERATIONS).map(([name, { input, handle }]) => [
    name,
    async (given: unknown = {}) => handle(parseInput(input, given), caller),
  ]);
  return { ...Object.fromEntries(methods), close };
}
