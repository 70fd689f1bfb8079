import type { Settings } from '../../config/settings.ts';
import type { Operation } from '../../operations/operation.ts';
import { getRecord, getRun, listRuns } from '../../operations/runs/runs.ts';
import { type CallerOptions, openCaller } from '../caller.ts';
import type { Greenlight } from '../sdk.ts';

const PRELOADED: Record<string, Operation> = { getRun, getRecord, listRuns };

/** The SDK, loading the table of operations on first need. Reading a run does without it, and so starts faster. */
export async function connectLazily(settings: Settings, options: CallerOptions): Promise<Greenlight> {
  const { call, close } = await openCaller(settings, options);
  const method = (name: keyof Omit<Greenlight, 'close'>) => async (input: unknown) =>
    call(PRELOADED[name] ?? (await import('../../operations/table.ts')).OPERATIONS[name], input);
  return new Proxy({} as Greenlight, {
    get: (_, name: keyof Greenlight | 'then') =>
      name === 'then' ? undefined : name === 'close' ? close : method(name),
  });
}
