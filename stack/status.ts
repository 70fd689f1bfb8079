import type { Env } from '../config/env.ts';
import { isAlive } from './liveness.ts';
import { homeOf, loopbackUrl } from './paths.ts';
import { embeddedParts, temporalOf } from './settings.ts';
import { type Part, readState, type StackState } from './state.ts';

interface PartStatus {
  /** False for a part that the user runs. */
  embedded: boolean;
  /** Null unless it is embedded and running. */
  pid: number | null;
}

export interface StackStatus {
  home: string;
  temporal: PartStatus & { address: string | null; namespace: string; ui: string | null };
  postgres: PartStatus;
  worker: PartStatus;
  supervisor: { pid: number | null };
  /** Null until `up` starts the API. */
  http: { url: string | null; pid: number | null };
  programs: { temporal: string | null; ffmpeg: string | null };
}

/** The address is the key to the UI, so it is for operators alone. */
export const temporalUiOf = (env: Env, { temporal, uiPort }: StackState): string | undefined =>
  embeddedParts(env).includes('temporal') && temporal?.ui && uiPort && isAlive(temporal)
    ? loopbackUrl(uiPort) + temporal.ui.path
    : undefined;

/** What is running, and where. It starts nothing. */
export async function statusOf(env: Env): Promise<StackStatus> {
  const home = homeOf(env);
  const state = readState(home);
  const { api, supervisor } = state;
  const partStatus = (part: Part): PartStatus => {
    const embedded = embeddedParts(env).includes(part);
    const running = state[part];
    return { embedded, pid: embedded && running && isAlive(running) ? running.pid : null };
  };
  const temporal = partStatus('temporal');
  const { address, namespace } = await temporalOf(env, state);
  return {
    home,
    temporal: {
      ...temporal,
      address: temporal.embedded && !state.temporal ? null : address,
      namespace,
      ui: temporalUiOf(env, state) ?? null,
    },
    postgres: partStatus('postgres'),
    worker: partStatus('worker'),
    supervisor: { pid: supervisor && isAlive(supervisor) ? supervisor.pid : null },
    http: api && isAlive(api) ? { url: loopbackUrl(api.port), pid: api.pid } : { url: null, pid: null },
    programs: { temporal: state.temporal?.program ?? null, ffmpeg: state.programs?.ffmpeg ?? null },
  };
}
