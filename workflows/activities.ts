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
import type { LocalActivities, MediaActivities, RemoteActivities } from '../activities/types.ts';
import { FAULT_TYPE, type Fault, mediaQueueOf } from '../domain/runs/run.ts';

// Attempts are unlimited, because only an outage or a dead worker reaches Temporal's retries. An activity tries any
// other error three times itself, and then fails for good: see activities/retry-policy.ts.
const retry = { initialInterval: '250ms', maximumInterval: '5s' } as const;

/** Local activities: short, idempotent work on Postgres. */
export const local = proxyLocalActivities<LocalActivities>({
  startToCloseTimeout: '2m',
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
  // A backoff past the threshold becomes a timer, so a long outage adds to history only every half minute.
  retry: { ...retry, maximumInterval: '30s', backoffCoefficient: 1.5 },
  localRetryThreshold: '10s',
});

const longRunning: ActivityOptions = {
  startToCloseTimeout: '7d',
  heartbeatTimeout: '8s',
  // Otherwise a run could report itself cancelled while a purchase was still being sent.
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
  retry,
};

/** Activities that wait on another service: a provider, a language model, a platform. */
export const remote = proxyActivities<RemoteActivities>(longRunning);

/** Activities that keep a processor busy. They have their own task queue, so a render never holds up an approval. */
export const media = () =>
  proxyActivities<MediaActivities>({ ...longRunning, taskQueue: mediaQueueOf(workflowInfo().taskQueue) });

/** Why an activity or a child workflow failed. A cancellation, or a bug in workflow code, is rethrown. */
export function faultOrRethrow(error: unknown): Fault {
  const isFailure = [ActivityFailure, ChildWorkflowFailure, ApplicationFailure].some((type) => error instanceof type);
  if (!isFailure || isCancellation(error)) throw error;
  let cause = error as Error;
  while (cause.cause instanceof Error) cause = cause.cause;
  if (cause instanceof ApplicationFailure && cause.type === FAULT_TYPE) return cause.details?.[0] as Fault;
  // `transient` means that trying again later may work.
  return { cause: 'transient', reason: cause.message };
}
