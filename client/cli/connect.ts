import type { Settings } from '../../config/settings.ts';
import type { Operation } from '../../operations/operation.ts';
import { getRecord, getRun, listRuns } from '../../operations/runs/runs.ts';
import { type CallerOptions, openCaller } from '../caller.ts';
import type { OperationName } from '../http.ts';
import type { Greenlight } from '../sdk.ts';
import { loadOperation } from './load-operation.ts';

const PRELOADED: Record<string, Operation> = { getRun, getRecord, listRuns };

/** The SDK, loading each operation on first need. Those that read a run come with it, and so start faster. */
export async function connectLazily(settings: Settings, options: CallerOptions): Promise<Greenlight> {
  const { call, ...own } = await openCaller(settings, options);
  const method = (name: OperationName) => async (input: unknown) =>
    call(PRELOADED[name] ?? (await loadOperation(name)), input);
  return new Proxy(own as Greenlight, {
    get: (known, name: OperationName | 'then') => (name === 'then' ? undefined : (known[name] ?? method(name))),
  });
}
