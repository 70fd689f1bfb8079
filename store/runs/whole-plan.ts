import type { Plan } from '../../domain/planning/plan.ts';
import type { Db } from '../db.ts';
import type { Run } from './runs.ts';

type Steps = Pick<Plan, 'steps' | 'revision'>;

/**
 * A run's plan with the steps that were finished before it was made, and the revision that the first of them began on.
 * The card of a retry, or of a run that was steered or approved again, holds only what was left.
 */
export async function wholePlanOf(db: Db, { chain, outcomes }: Run, plan: Plan): Promise<Steps> {
  const missing = outcomes
    .map(({ number }) => number)
    .filter((number) => !plan.steps.some((step) => step.number === number));
  if (missing.length === 0) return plan;
  const events = await db.rows<{ type: string; data: { plans?: Plan[]; plan?: string; step?: number } }>`
    select type, data from events where run_id in (select id from runs where chain = ${chain})
      and type in ('planned', 'approved', 'step_done') order by id`;

  const earlier: Steps[] = [];
  let offered: Plan[] = [];
  let current: Plan | undefined;
  for (const { type, data } of events) {
    if (type === 'planned') [offered, current] = [data.plans ?? [], data.plans?.[0]];
    else if (type === 'approved') current = offered.find(({ hash }) => hash === data.plan) ?? current;
    else if (current && missing.includes(data.step ?? 0))
      earlier.push({ revision: current.revision, steps: current.steps.filter(({ number }) => number === data.step) });
  }
  const steps = [...earlier, plan].flatMap((each) => each.steps).sort((a, b) => a.number - b.number);
  return { steps, revision: (earlier[0] ?? plan).revision };
}
