import {
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  ChildWorkflowFailure,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  workflowInfo,
} from '@temporalio/workflow';
import type { BookActivities, MediaActivities, OutsideActivities } from '../activities/types.ts';
import { FAULT_TYPE, type Fault, mediaQueueOf } from '../domain/runs/run.ts';

// No limit on attempts: what reaches Temporal's retries is an outage or a dead worker. See activities/retry-policy.ts.
const retry = { initialInterval: '250ms', maximumInterval: '5s' } as const;

export const local = proxyLocalActivities<BookActivities>({
  startToCloseTimeout: '2m',
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
  // A longer rest becomes a timer, so a long outage costs history only every half minute.
  retry: { ...retry, maximumInterval: '30s', backoffCoefficient: 1.5 },
  localRetryThreshold: '10s',
});

const long: ActivityOptions = {
  startToCloseTimeout: '7d',
  heartbeatTimeout: '8s',
  // Otherwise a run could call itself cancelled while a purchase was still going out.
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
  retry,
};

export const remote = proxyActivities<OutsideActivities>(long);

/** These have a queue of their own, so they never hold up an approval. */
export const media = () =>
  proxyActivities<MediaActivities>({ ...long, taskQueue: mediaQueueOf(workflowInfo().taskQueue) });

/** Why an activity or a child failed. Cancellation, and bugs in workflow code, are thrown on. */
export function faultIn(error: unknown): Fault {
  if (
    isCancellation(error) ||
    !(error instanceof ActivityFailure || error instanceof ChildWorkflowFailure || error instanceof ApplicationFailure)
  ) {
    throw error;
  }
  let cause: Error = error;
  while (cause.cause instanceof Error) cause = cause.cause;
  if (cause instanceof ApplicationFailure && cause.type === FAULT_TYPE) return cause.details?.[0] as Fault;
  return { cause: 'transient', reason: cause.message };
}
