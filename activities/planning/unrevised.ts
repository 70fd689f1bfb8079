import type { Plan } from '../../domain/plan/plan.ts';
import type { Run } from '../../store/runs.ts';

const UNAPPLIED = 'Your notes were not applied, so this is the plan as it stood.';

/** The reason is of no use past the card that it is on. */
export const lastingFlags = ({ flags }: Plan): string[] => flags.filter((flag) => !flag.startsWith(UNAPPLIED));

/**
 * Notes that cannot be followed must not cost a person their card. It comes back with the reason, and the notes are
 * forgotten, with any answers that they led to. Nothing, if the run is not being revised.
 */
export function unrevised(run: Run, why: string[]): { run: Run; plans: Plan[] } | undefined {
  const last = run.remarks.findLastIndex(({ kind }) => kind === 'notes');
  const notes = run.remarks[last];
  if (run.script || notes?.kind !== 'notes' || notes.steered) return undefined;
  const plans = run.plans.map((plan) => ({
    ...plan,
    flags: [...lastingFlags(plan), [UNAPPLIED, ...why].join(' ')],
  }));
  return { run: { ...run, remarks: run.remarks.slice(0, last) }, plans };
}
