import { makeCard, optionsOf, withoutSteps } from '../../domain/planning/card.ts';
import type { Plan } from '../../domain/planning/plan.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import { loadRehearsalState, withLoading } from '../../store/planning/rehearsal-state.ts';
import { movable } from '../../store/planning/threads.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { getRun } from '../../store/runs/runs.ts';
import { offLoopIfLong } from '../off-loop.ts';
import type { Caller } from '../operation.ts';

type Preview = { run: string; plan: Plan; skipped: number[] };

/** `left` is the plan that approving without the skipped steps would run, if any are skipped. */
export const planPreview = movable('operations', 'preview', async (caller, { plan, skipped, ...input }: Preview) => {
  const run = await getRun(caller.db, input.run);
  const state = await loadRehearsalState(caller, run, await projectAt(caller.db, run.project, plan.revision));
  // What follows the last edit, such as a whole batch, cannot change the timeline.
  const edits = plan.steps.slice(0, plan.steps.findLastIndex(({ effect }) => effect.kind === 'edit') + 1);
  return withLoading(caller, run, state, () => {
    const rehearsal = skipped.length ? withoutSteps(plan.steps, skipped, state) : rehearse(edits, state);
    const left = skipped.length ? makeCard(rehearsal, state, optionsOf(plan, plan.revision, run.spent)) : undefined;
    return { before: rehearsal.before, after: rehearsal.after, left };
  });
});

export const rehearsePreview = (caller: Caller, preview: Preview) => offLoopIfLong(caller, planPreview, preview);
