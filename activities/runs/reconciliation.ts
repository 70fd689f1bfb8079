import { describeWorkflow, unlessClosed } from '../../adapters/temporal/runs.ts';
import { describeFailure } from '../../domain/runs/failure.ts';
import { claimRunsToCheck, markWorkflowCurrent, type OpenRun } from '../../store/runs/reconciliation.ts';
import { endRun, requestCancel } from '../../store/runs/runs.ts';
import type { Services } from '../services.ts';
import { restartRun, wasTerminatedForRestart } from './restart.ts';
import { wakeUnblocked } from './wake.ts';

const RUNS_PER_SWEEP = 200;

/** Makes Temporal agree with the record: restarts lost and outdated workflows, and repeats lost cancels and wake-ups. */
export async function reconcileRuns(services: Services): Promise<void> {
  const errors: unknown[] = [];
  // One at a time, to leave Temporal to the runs that are moving. One that fails holds up no other.
  for (const run of await claimRunsToCheck(services.db, RUNS_PER_SWEEP)) {
    await reconcileRun(services, run).catch((error) => errors.push(error));
  }
  await wakeUnblocked(services);
  if (errors.length > 0) throw errors[0];
}

async function reconcileRun(services: Services, run: OpenRun): Promise<unknown> {
  const { db, temporal } = services;
  const workflow = await describeWorkflow(temporal, run.id);
  if (!workflow) {
    // A row that has not begun is started by its batch, when there is room for it.
    return run.isRow && run.untouched
      ? run.outdated && markWorkflowCurrent(db, run.id)
      : restartRun(services, run, 'missing');
  }
  const status = workflow.status.name;
  if (status === 'RUNNING') {
    if (run.outdated) return restartRun(services, run, 'outdated', workflow);
    return run.cancelling && temporal.workflow.getHandle(run.id).cancel().catch(unlessClosed);
  }
  if (status === 'TERMINATED' && (await wasTerminatedForRestart(temporal, workflow))) {
    return restartRun(services, run, 'outdated', workflow);
  }
  if (status === 'TERMINATED' || run.cancelling) {
    await requestCancel(db, run.id, 'a terminate in Temporal');
    return endRun(db, run.id, 'cancelled');
  }
  const reason = `Its Temporal workflow is ${status.toLowerCase().replace('_', ' ')}, with the run unfinished.`;
  return endRun(db, run.id, 'failed', describeFailure(run.id, { step: null, cause: 'transient', reason }, []));
}
