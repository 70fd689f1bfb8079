import { CancellationScope, continueAsNew, executeChild, isCancellation, sleep } from '@temporalio/workflow';
import { RUN_WORKFLOW, type StageResult } from '../../domain/runs/run.ts';
import { local } from '../activities.ts';
import { AS_CHILD, whenFree, withTasks } from '../children.ts';

const ROWS_AT_ONCE = 8;
const LOOKS_PER_HISTORY = 200;

export interface RecipeInput {
  run: string;
  step: number;
  /** The first row of the next page, or null once every row has been started. */
  from: number | null;
}

export const runRecipeStep = (run: string, step: number): Promise<StageResult> =>
  whenFree(() =>
    executeChild(runRecipe, { ...AS_CHILD, workflowId: `${run}/recipe-${step}`, args: [{ run, step, from: 0 }] }),
  );

/** One `recipe.run` step: a child run for each row, a few at a time. Each page of rows has a history of its own. */
export async function runRecipe({ run, step, from }: RecipeInput): Promise<StageResult> {
  const next = from === null ? null : await runPage(run, step, from);
  if (next !== null) return continueAsNew<typeof runRecipe>({ run, step, from: next });

  for (let looks = 1; looks <= LOOKS_PER_HISTORY; looks++) {
    const { busy, fault } = await local.closeRows({ run, step });
    if (!busy) return fault ? { state: 'failed', fault: { ...fault, step } } : { state: 'done' };
    // Another batch is making one of these rows, or a reset left one running with no parent to report to.
    await sleep(Math.min(looks, 60) * 1000);
  }
  return continueAsNew<typeof runRecipe>({ run, step, from: null });
}

/** Resolves to where the following page starts, if there is one. */
async function runPage(run: string, step: number, from: number): Promise<number | null> {
  const { runs, next } = await local.openRows({ run, step, from });
  const lane = async () => {
    for (let row = runs.shift(); row; row = runs.shift()) await runRow(row);
  };
  await withTasks(async (spawn) => Array.from({ length: ROWS_AT_ONCE }, () => spawn(lane)));
  return next;
}

/** How a row ended is in the record, so one that fails, or was started before a reset, stops no other. */
async function runRow(run: string): Promise<void> {
  try {
    await executeChild(RUN_WORKFLOW, { ...AS_CHILD, workflowId: run, args: [{ run }] });
  } catch (error) {
    if (isCancellation(error) && CancellationScope.current().consideredCancelled) throw error;
  }
}
