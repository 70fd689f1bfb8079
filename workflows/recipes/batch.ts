import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { CancellationScope, continueAsNew, executeChild, isCancellation, sleep } from '@temporalio/workflow';
import { type RowRun, RUN_WORKFLOW, type StageResult } from '../../domain/runs/run.ts';
import { faultOrRethrow, local, media, remote } from '../activities.ts';
import { startWhenIdIsFree, withTaskGroup } from '../children.ts';
import { inChild, spreading } from '../parts.ts';
import { searchAttributesForChild, withFinalStatus } from '../search-attributes.ts';

const ROWS_AT_ONCE = 8;
const CHECKS_PER_HISTORY = 200;
const STATUSES = { done: 'completed', interrupted: 'cancelled', failed: 'failed', more: 'running' };

const sleepForRow = (checks: number) =>
  sleep(Math.min(checks, 60) * 1000, { summary: 'Wait for a row that is running elsewhere' });

interface BatchInput {
  run: string;
  step: number;
  /** The first row of the next page, or null once every row has been started. */
  nextRow: number | null;
}

// A restart terminates the parent. Cancelling the batch then would cancel its rows too; terminating it leaves them running.
export const executeRecipeStep = (run: string, step: number): Promise<StageResult> =>
  startWhenIdIsFree(() =>
    executeChild(runRecipe, {
      workflowId: `${run}/recipe-${step}`,
      args: [{ run, step, nextRow: 0 }],
      parentClosePolicy: 'TERMINATE',
      staticSummary: `Step ${step}: run the recipe's rows`,
      typedSearchAttributes: searchAttributesForChild(),
    }),
  );

/** A batch: one child `agentRun` for each row of a recipe, a few at a time. Each page of rows has its own history. */
export async function runRecipe(input: BatchInput): Promise<StageResult> {
  const result = await withFinalStatus(runPageOrFinish(input), ({ state }) => STATUSES[state]);
  return result.state === 'more' ? continueAsNew<typeof runRecipe>({ ...input, nextRow: result.nextRow }) : result;
}

/**
 * Runs a page of rows. After the last page, it waits for rows that run elsewhere, and makes those that are abandoned
 * there. It then delivers any that are still undelivered, writes the manifest and finishes the step. `more` asks to
 * continue as new.
 */
async function runPageOrFinish({
  run,
  step,
  nextRow,
}: BatchInput): Promise<StageResult | { state: 'more'; nextRow: number | null }> {
  const nextPage = nextRow === null ? null : await runPage(run, step, nextRow);
  if (nextPage !== null) return { state: 'more', nextRow: nextPage };

  for (let checks = 1; checks <= CHECKS_PER_HISTORY; checks++) {
    let result = await local.finishBatchIfDone({ run, step });
    if (result.state === 'needsManifest') {
      await remote.closeDelivery({ run });
      result = await local.finishBatchIfDone({ run, step, closed: true });
    }
    if (result.state === 'undelivered') {
      await aFewAtOnce(result.rows, (number) => deliverRow(run, number));
      break;
    }
    if (result.state === 'abandoned') {
      await runPage(run, step, result.firstRow, result.only);
      break;
    }
    if (result.state !== 'rowsRunning' && result.state !== 'needsManifest') return result;
    // A row is running that is not this workflow's child. It began before a restart, or in another batch of this recipe that has the same values.
    await sleepForRow(checks);
  }
  return { state: 'more', nextRow: null };
}

/** Resolves to the first row of the following page, if there is one. */
async function runPage(run: string, step: number, firstRow: number, only?: number[]): Promise<number | null> {
  const { rowRuns, nextRow, delivers } = await local.createRowRuns({ run, step, firstRow, only });
  await aFewAtOnce(rowRuns, async (rowRun) => {
    await runRow(rowRun);
    if (delivers) await deliverRow(run, rowRun.number);
  });
  return nextRow;
}

async function aFewAtOnce<Row>(rows: Row[], work: (row: Row) => Promise<void>): Promise<void> {
  const workInTurn = async () => {
    for (let row = rows.shift(); row; row = rows.shift()) await work(row);
  };
  await withTaskGroup(async (spawn) => Array.from({ length: ROWS_AT_ONCE }, () => spawn(workInTurn)));
}

/** A row that cannot be delivered stops no other. A recipe that renders its own files needs no media slot for this. */
async function deliverRow(run: string, number: number): Promise<void> {
  try {
    if ((await remote.deliverRow({ run, number })) === 'needsRender')
      await spreading((spread) => media().renderAndDeliverRow({ run, number, ...spread }), inChild(`row-${number}`));
  } catch (error) {
    await local.recordUndelivered({ run, number, reason: faultOrRethrow(error).reason });
  }
}

/** How a row ended is in the record, where `finishBatchIfDone` reads it, so one that fails stops no other. */
async function runRow({ run, number, recipe, project }: RowRun): Promise<void> {
  try {
    await executeChild(RUN_WORKFLOW, {
      workflowId: run,
      args: [{ run }],
      parentClosePolicy: 'ABANDON',
      staticSummary: `Row ${number}`,
      typedSearchAttributes: searchAttributesForChild({ status: 'planning', recipe, project }),
    });
  } catch (error) {
    if (isCancellation(error) && CancellationScope.current().consideredCancelled) throw error;
    if (error instanceof WorkflowExecutionAlreadyStartedError) await waitForRow(run);
  }
}

/** A row that began before a restart still counts toward `ROWS_AT_ONCE`. The wait ends after about 3 hours, to bound history. */
async function waitForRow(run: string): Promise<void> {
  for (let checks = 1; checks <= CHECKS_PER_HISTORY; checks++) {
    if ((await local.getNextAction({ run })).next === 'end') return;
    await sleepForRow(checks);
  }
}
