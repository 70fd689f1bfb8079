import { Context } from '@temporalio/activity';
import { WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';
import { describeFailure } from '../../domain/failure.ts';
import { launchOptions } from '../../domain/launch.ts';
import { RUN_WORKFLOW } from '../../domain/run.ts';
import { getPurchase, type Purchase } from '../../store/purchases.ts';
import { withdrawQuestions } from '../../store/questions.ts';
import { endRun, requestCancel } from '../../store/runs.ts';
import { type OpenRun, runsToCheck, staleQuestionTopics, strayPurchases } from '../../store/strays.ts';
import { release } from '../generation/job.ts';
import { advance } from '../generation/purchase.ts';
import { tendPosts } from '../publishing/send.ts';
import { clearLeftovers } from '../service/leftovers.ts';
import type { Services } from '../services.ts';
import { wakeDue } from './wake.ts';

const RUNS_PER_SWEEP = 200;
const PURCHASES_PER_SWEEP = 50;

/** Finishes what a crash, a lost call or an operator left half done. */
export async function sweep(services: Services): Promise<void> {
  const { db } = services;
  for (const run of await runsToCheck(db, RUNS_PER_SWEEP)) await matchWorkflow(services, run);
  const strays = await Promise.allSettled(
    (await strayPurchases(db, PURCHASES_PER_SWEEP)).map((each) => tend(services, each)),
  );
  for (const { topic } of await staleQuestionTopics(db)) await withdrawQuestions(db, topic);
  await wakeDue(services);
  await tendPosts(services);
  await clearLeftovers(services);
  // Raised last, so that one bad purchase holds up nothing else.
  for (const stray of strays) if (stray.status === 'rejected') throw stray.reason;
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
      if (!run.isRow) await temporal.workflow.start(RUN_WORKFLOW, launchOptions(run, taskQueue));
    } else if (status === 'TERMINATED' || run.cancelling) {
      await requestCancel(db, run.id, 'a terminate in Temporal');
      await endRun(db, run.id, 'cancelled');
    } else {
      const reason = `Its Temporal workflow is ${status.toLowerCase().replace('_', ' ')}, with the run unfinished.`;
      await endRun(db, run.id, 'failed', describeFailure(run.id, { step: null, cause: 'transient', reason }, []));
    }
  } catch (error) {
    // The workflow started or closed between the two calls; the next sweep sees which.
    if (!(error instanceof WorkflowExecutionAlreadyStartedError || error instanceof WorkflowNotFoundError)) throw error;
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
