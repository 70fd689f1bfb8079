import type { Verdict } from '../../domain/runs/run.ts';
import type { Run } from '../../store/runs/runs.ts';

/** A verdict, with the run if the signal moved it. */
export type SignalResult = Verdict & { moved?: Run };

export const accept = (reason: string, moved?: Run): SignalResult => ({
  accepted: true,
  code: 'accepted',
  reason,
  moved,
});

export const refuse = (code: Exclude<Verdict['code'], 'accepted'>, reason: string, moved?: Run): SignalResult => ({
  accepted: false,
  code,
  reason,
  moved,
});
