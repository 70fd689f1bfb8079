import { max, sum } from 'd3-array';
import { Refusal } from '../../domain/errors.ts';
import { NotAnalysed } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import type { Pins } from '../../domain/recipes/pins.ts';
import { type Recipe, type SlotValues, stepsOf } from '../../domain/recipes/recipe.ts';
import { EMPTY_TIMELINE } from '../../domain/timeline/timeline.ts';
import { loadRehearsalState, withLoading } from '../../store/planning/rehearsal-state.ts';
import { movable } from '../../store/planning/threads.ts';
import { offLoopIfLong } from '../off-loop.ts';
import type { Caller } from '../operation.ts';

interface Pricing {
  workspace: string;
  schedule: string;
  recipe: Recipe;
  pins: Pins;
  rows: SlotValues[];
}

/** A step that cannot be rehearsed yet, as when its photo is still to be fetched, counts as free. */
export const schedulePricing = movable('operations', 'price', async (services, input: Pricing) => {
  const { workspace, schedule, recipe, pins, rows } = input;
  const run = {
    workspace,
    chain: schedule,
    remarks: [],
    outcomes: [],
    inputs: { refs: [], focus: { selection: [] }, pins },
  };
  const state = await loadRehearsalState(services, run, { id: schedule, timeline: EMPTY_TIMELINE });
  function priceOf(slots: SlotValues): number {
    try {
      return sum(rehearse(stepsOf(recipe, slots), state).steps, ({ step }) => step.cost.high);
    } catch (error) {
      if (error instanceof Refusal || error instanceof NotAnalysed) return 0;
      throw error;
    }
  }
  return withLoading(services, run, state, () => max(rows, priceOf) ?? 0);
});

/** The worst case of the dearest of these rows. */
export const priceOfRun = (caller: Caller, pricing: Pricing) => offLoopIfLong(caller, schedulePricing, pricing);
