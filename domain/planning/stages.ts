import type { Stage } from '../runs/run.ts';
import type { Step } from './plan.ts';

/** Consecutive edits become one batch; every other step stands alone. */
export function stagesOf(steps: readonly Step[]): Stage[] {
  const stages: Stage[] = [];
  for (const { number, effect, needs } of steps) {
    const last = stages.at(-1);
    if (effect.kind === 'buy') stages.push({ kind: 'buy', step: number, needs });
    else if (effect.kind !== 'edit') stages.push({ kind: effect.kind, step: number });
    else if (last?.kind === 'edit') last.steps.push(number);
    else stages.push({ kind: 'edit', steps: [number] });
  }
  return stages;
}

/** The steps that use any of these steps' results, however indirectly. */
export function dependentsOf(steps: readonly Step[], roots: readonly number[]): number[] {
  const lost = new Set(roots);
  for (const step of steps) if (step.needs.some((need) => lost.has(need))) lost.add(step.number);
  return [...lost].filter((number) => !roots.includes(number));
}
