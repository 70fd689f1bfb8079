import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { CancellationScope, continueAsNew, executeChild, isCancellation, sleep } from '@temporalio/workflow';
import { type Fault, RUN_WORKFLOW } from '../domain/run.ts';
import { books } from './activities.ts';

const ROWS_AT_ONCE = 8;

export interface RecipeInput {
  run: string;
  step: number;
  from: number;
}

export async function runRecipeStep(run: string, step: number): Promise<Fault | undefined> {
  const options = { workflowId: `${run}/recipe-${step}`, parentClosePolicy: 'REQUEST_CANCEL' } as const;
  for (;;) {
    try {
      return await executeChild(runRecipe, { ...options, args: [{ run, step, from: 0 }] });
    } catch (error) {
      // A reset leaves the earlier child running. Once that ends, a new one finds its work done.
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      await sleep('5s');
    }
  }
}

/** One `recipe.run` step: a child run for each row, a few at a time. Each page of rows has a history of its own. */
export async function runRecipe({ run, step, from }: RecipeInput): Promise<Fault | undefined> {
  const { runs, next } = await books.openRows({ run, step, from });

  const lane = async () => {
    for (let row = runs.shift(); row; row = runs.shift()) await runRow(row);
  };
  // Every lane is waited for, so that a cancelled batch ends only once its rows have settled their holds.
  const lanes = await Promise.allSettled(Array.from({ length: ROWS_AT_ONCE }, lane));
  for (const each of lanes) if (each.status === 'rejected') throw each.reason;
  if (next !== null) return continueAsNew<typeof runRecipe>({ run, step, from: next });

  for (;;) {
    const { busy, fault } = await books.closeRows({ run, step });
    if (!busy) return fault;
    // Another batch is making one of these rows, or a reset left one running with no parent to report to.
    await sleep('10s');
  }
}

/** How a row ended is in the record, so one that fails, or was started before a reset, stops no other. */
async function runRow(run: string): Promise<void> {
  try {
    await executeChild(RUN_WORKFLOW, { workflowId: run, args: [{ run }], parentClosePolicy: 'REQUEST_CANCEL' });
  } catch (error) {
    if (isCancellation(error) && CancellationScope.current().consideredCancelled) throw error;
  }
}
