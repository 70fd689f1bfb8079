// Two versions of the workflow code must never share a history.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure } from '@temporalio/common';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import type { Logger } from 'pino';
import { reconcileRuns } from '../activities/runs/reconciliation.ts';
import type { Services } from '../activities/services.ts';
import { unlessClosed } from '../adapters/temporal/runs.ts';
import type { Db } from '../store/db.ts';
import { hasOutdatedRuns } from '../store/runs/reconciliation.ts';
import { noticeRestore } from '../store/runs/restores.ts';
import { hasOutdatedWorkers } from '../store/workers.ts';
import { requeueDeliveries } from '../store/workspaces/webhooks.ts';

/** The old workers go first, and then their workflows. */
export async function takeOverFromEarlierRelease(services: Services, log: Logger, signal: AbortSignal): Promise<void> {
  while (await hasOutdatedWorkers(services.db)) {
    log.info('Waiting for the workers of an earlier release to stop');
    await sleep(1000, undefined, { signal });
  }
  // Workflow version 1 ran its background jobs in this workflow, which never ends by itself.
  await services.temporal.workflow.getHandle(`reconciler-${services.taskQueue}`).terminate().catch(unlessClosed);
  await noticeRestore(services.db, services.storage);
  await requeueDeliveries(services.db);
  try {
    while (!signal.aborted && (await hasOutdatedRuns(services.db)))
      await reconcileRuns(services).then(() => sleep(100));
  } catch (err) {
    // One run that cannot be restarted must not keep the worker from all the others. The background job tries it again.
    log.error({ err }, 'A run of an earlier release could not be restarted');
  }
}

/**
 * A versioned worker has to poll before it can be made current, so it may be handed a history of an earlier version.
 * So may one that only does media work, which restarts nothing itself.
 * Workflows act only through activities, and this has Temporal retry those named until such runs have been restarted.
 */
export function holdUntilTakenOver(db: Db, names: string[]) {
  let held = true;
  const interceptor: ActivityInterceptorsFactory = ({ info }) => ({
    inbound: {
      async execute(input, next) {
        if (held && names.includes(info.activityType)) {
          if ((await hasOutdatedWorkers(db)) || (await hasOutdatedRuns(db)))
            throw ApplicationFailure.create({
              message: 'The runs of an earlier release are restarted first, once this build is current.',
              nextRetryDelay: '2s',
              category: 'BENIGN',
            });
          held = false;
        }
        return next(input);
      },
    },
  });
  const release = () => {
    held = false;
  };
  return { interceptor, release };
}
