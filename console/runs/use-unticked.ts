import { useLocalStorage } from '../data/local-storage.ts';
import type { Plan } from '../data/types.ts';
import { describe, type Ticks, untickedIn, withToggled } from './unticked.ts';

/** A card expires sooner, unless the workspace says otherwise. */
const KEPT_FOR_MS = 90 * 24 * 3600_000;

/** The steps that this person has unticked on a run's card: in any tab, after a reload, and once the plan is revised. */
export function useUnticked(run: string, plan: Plan) {
  const [byRun, stored] = useLocalStorage<Record<string, { at: number; ticks: Ticks }>>('ticks');
  const steps = plan.steps.map(describe);
  const earlier = byRun?.[run]?.ticks ?? [];
  const skipped = untickedIn(plan.hash, steps, earlier);
  function toggle(toggled: number) {
    const ticks = withToggled(plan.hash, steps, earlier, toggled);
    const recent = Object.entries(stored.get() ?? {}).filter(([, { at }]) => Date.now() - at < KEPT_FOR_MS);
    stored.set({ ...Object.fromEntries(recent), [run]: { at: Date.now(), ticks } });
  }
  return [skipped, plan.steps.length > 1 || skipped.length > 0 ? toggle : undefined] as const;
}
