import { Context } from '@temporalio/activity';
import { WorkflowNotFoundError } from '@temporalio/client';
import { startRunWorkflow } from '../../adapters/temporal/runs.ts';
import { describeFailure } from '../../domain/runs/failure.ts';
import { getPurchase, type Purchase } from '../../store/purchases/purchases.ts';
import { withdrawQuestions } from '../../store/runs/questions.ts';
import { type OpenRun, orphanedPurchases, runsToCheck, staleQuestionTopics } from '../../store/runs/reconciliation.ts';
import { endRun, requestCancel } from '../../store/runs/runs.ts';
import { finishOrphanedPosts } from '../publishing/send.ts';
import { release } from '../purchases/job.ts';
import { advance } from '../purchases/purchase.ts';
import type { Services } from '../services.ts';
import { runPendingDeletions } from '../workspaces/deletions.ts';
import { wakeDue } from './wake.ts';

const RUNS_PER_SWEEP = 200;
const PURCHASES_PER_SWEEP = 50;

/** Does each job whatever becomes of the others, so that one bad row holds up nothing else. */
async function eachOf(jobs: Promise<unknown>[]): Promise<void> {
  for (const job of await Promise.allSettled(jobs)) if (job.status === 'rejected') throw job.reason;
}

/** Repeats the starts, cancels and wake-ups that were lost, and ends the runs whose workflow has gone. */
export async function sweepRuns(services: Services): Promise<void> {
  const { db } = services;
  const [runs, stale] = await Promise.all([runsToCheck(db, RUNS_PER_SWEEP), staleQuestionTopics(db)]);
  const faults: unknown[] = [];
  // One at a time, to leave Temporal to the runs that are moving.
  for (const run of runs) await matchWorkflow(services, run).catch((error) => faults.push(error));
  for (const { topic } of stale) await withdrawQuestions(db, topic);
  await wakeDue(services);
  if (faults.length > 0) throw faults[0];
}

/** Finishes the purchases, posts and erasures that no run is driving any more. */
export async function tendStrays(services: Services): Promise<void> {
  const purchases = await orphanedPurchases(services.db, PURCHASES_PER_SWEEP);
  await eachOf([
    ...purchases.map((each) => tend(services, each)),
    finishOrphanedPosts(services),
    runPendingDeletions(services),
  ]);
}

async function matchWorkflow({ db, temporal, taskQueue }: Services, run: OpenRun): Promise<void> {
  const handle = temporal.workflow.getHandle(run.id);
  try {
    const status = await handle.describe().then(
      (description) => description.status.name,
      (error) => (error instanceof WorkflowNotFoundError ? 'MISSING' : Promise.reject(error)),
    );
    if (status === 'RUNNING') {
      if (run.cancelling) await handle.cancel();
    } else if (status === 'MISSING' && run.untouched) {
      if (!run.isRow) await startRunWorkflow(temporal, taskQueue, run);
    } else if (status === 'TERMINATED' || run.cancelling) {
      await requestCancel(db, run.id, 'a terminate in Temporal');
      await endRun(db, run.id, 'cancelled');
    } else {
      const reason = `Its Temporal workflow is ${status.toLowerCase().replace('_', ' ')}, with the run unfinished.`;
      await endRun(db, run.id, 'failed', describeFailure(run.id, { step: null, cause: 'transient', reason }, []));
    }
  } catch (error) {
    // The workflow closed between the two calls; the next sweep sees how.
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  }
}

/** Nothing new is bought for a run that has ended, but what it did buy is fetched. */
async function tend(services: Services, purchase: Purchase): Promise<void> {
  if (purchase.state === 'reserved') {
    await release(services, purchase);
  } else if ((await advance(services, purchase, Context.current().cancellationSignal)) === 0) {
    const now = await getPurchase(services.db, purchase.id);
    if (now.state === 'submitted' && purchase.state !== 'submitted') await tend(services, now);
  }
}
