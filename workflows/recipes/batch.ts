import { CancellationScope, continueAsNew, executeChild, isCancellation, sleep } from '@temporalio/workflow';
import { RUN_WORKFLOW, type StageResult } from '../../domain/runs/run.ts';
import { local } from '../activities.ts';
import { forEachConcurrently, startWhenIdIsFree } from '../children.ts';

const ROWS_AT_ONCE = 8;
const CHECKS_PER_HISTORY = 200;

interface BatchInput {
  run: string;
  step: number;
  /** The first row of the next page, or null once every row has been started. */
  nextRow: number | null;
}

// Restarting a batch must not cancel its rows, so the batch is terminated with its parent, and its rows are left running.
export const executeRecipeStep = (run: string, step: number): Promise<StageResult> =>
  startWhenIdIsFree(() =>
    executeChild(runRecipe, {
      workflowId: `${run}/recipe-${step}`,
      args: [{ run, step, nextRow: 0 }],
      parentClosePolicy: 'TERMINATE',
    }),
  );

/** A batch: one child `agentRun` for each row of a recipe, a few at a time. Each page of rows has its own history. */
export async function runRecipe({ run, step, nextRow }: BatchInput): Promise<StageResult> {
  const nextPage = nextRow === null ? null : await runPage(run, step, nextRow);
  if (nextPage !== null) return continueAsNew<typeof runRecipe>({ run, step, nextRow: nextPage });

  for (let checks = 1; checks <= CHECKS_PER_HISTORY; checks++) {
    const result = await local.finishBatchIfDone({ run, step });
    if (result.state !== 'rowsRunning') return result;
    // A row that is not this workflow's child is still running: another batch started it, or this one before a restart.
    await sleep(Math.min(checks, 60) * 1000);
  }
  return continueAsNew<typeof runRecipe>({ run, step, nextRow: null });
}

/** Resolves to the first row of the following page, if there is one. */
async function runPage(run: string, step: number, firstRow: number): Promise<number | null> {
  const { rowRuns, nextRow } = await local.createRowRuns({ run, step, firstRow });
  await forEachConcurrently(Array.from({ length: ROWS_AT_ONCE }), async () => {
    for (let rowRun = rowRuns.shift(); rowRun; rowRun = rowRuns.shift()) await runRow(rowRun);
  });
  return nextRow;
}

/** How a row ended is in the record, so one that fails stops no other. */
async function runRow(run: string): Promise<void> {
  try {
    await executeChild(RUN_WORKFLOW, { workflowId: run, args: [{ run }], parentClosePolicy: 'ABANDON' });
  } catch (error) {
    if (isCancellation(error) && CancellationScope.current().consideredCancelled) throw error;
    if ((error as Error).name === 'WorkflowExecutionAlreadyStartedError') await waitForRow(run);
  }
}

/** A row that began before a restart still counts toward `ROWS_AT_ONCE`, for as long as this history has room. */
async function waitForRow(run: string): Promise<void> {
  for (let checks = 1; checks <= CHECKS_PER_HISTORY; checks++) {
    if ((await local.getNextAction({ run })).next === 'end') return;
    await sleep(Math.min(checks, 60) * 1000);
  }
}
