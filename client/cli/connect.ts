import type { Settings } from '../../config/settings.ts';
import type { Operation } from '../../operations/operation.ts';
import { getRecord, getRun, listRuns } from '../../operations/runs/runs.ts';
import { type CallerOptions, openCaller } from '../caller.ts';
import type { Greenlight } from '../sdk.ts';

const AT_HAND: Record<string, Operation> = { getRun, getRecord, listRuns };

/** The SDK, but a look at a run does not wait for every other operation's schemas to be built. */
export async function connectLazily(settings: Settings, options: CallerOptions): Promise<Greenlight> {
  const { call, close } = await openCaller(settings, options);
  const method = (name: keyof Omit<Greenlight, 'close'>) => async (input: unknown) =>
    call(AT_HAND[name] ?? (await import('../../operations/table.ts')).OPERATIONS[name], input);
  return new Proxy({} as Greenlight, {
    get: (_, name: keyof Greenlight | 'then') =>
      name === 'then' ? undefined : name === 'close' ? close : method(name),
  });
}
