import { useLocalStorage } from '../data/local-storage.ts';
import type { Plan } from '../data/types.ts';
import { describe, type Ticks, untickedIn } from './unticked.ts';

/** A card expires sooner, unless the workspace says otherwise. */
const KEPT_FOR_MS = 90 * 24 * 3600_000;

/** The steps that this person has unticked on a run's card: in any tab, after a reload, and once the plan is revised. */
export function useUnticked(run: string, plan: Plan) {
  const [byRun, stored] = useLocalStorage<Record<string, { at: number; ticks: Ticks }>>('ticks');
  const steps = plan.steps.map(describe);
  const skipped = untickedIn(plan.hash, steps, byRun?.[run]?.ticks ?? []);
  function toggle(toggled: number) {
    const ticks = steps.map((step) => {
      const ticked = skipped.includes(step.number) === (step.number === toggled);
      return { ...step, plan: plan.hash, ticked };
    });
    const recent = Object.entries(stored.get() ?? {}).filter(([, { at }]) => Date.now() - at < KEPT_FOR_MS);
    stored.set({ ...Object.fromEntries(recent), [run]: { at: Date.now(), ticks } });
  }
  return [skipped, plan.steps.length > 1 || skipped.length > 0 ? toggle : undefined] as const;
}
