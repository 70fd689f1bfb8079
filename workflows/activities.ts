import {
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  ChildWorkflowFailure,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import type { LocalActivities, MediaActivities, RemoteActivities } from '../activities/types.ts';
import { FAULT_TYPE, type Fault, mediaQueueOf, partsQueueOf } from '../domain/runs/run.ts';
import { SUMMARIES } from './summaries.ts';

// Attempts are unlimited, for outages and dead workers. An activity counts any other error itself, and fails for good
// at the third: see activities/retry-policy.ts.
const retry = { initialInterval: '250ms', maximumInterval: '5s' } as const;

type Call = { executeWithOptions(options: { summary: string }, input: unknown[]): Promise<unknown> };

/** Gives each call its summary. */
const summarised = <Group extends object>(activities: object): Group =>
  new Proxy({} as Group, {
    get:
      (_, name: keyof typeof SUMMARIES) =>
      (...input: [never]) => {
        const words = SUMMARIES[name];
        const summary = typeof words === 'string' ? words : words(...input);
        return (activities as Record<typeof name, Call>)[name].executeWithOptions({ summary }, input);
      },
  });

/** Local activities: short, idempotent work on Postgres. */
export const local = summarised<LocalActivities>(
  proxyLocalActivities({
    startToCloseTimeout: '2m',
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    // A backoff past the threshold becomes a timer, so a long outage adds to history only every half minute.
    retry: { ...retry, maximumInterval: '30s', backoffCoefficient: 1.5 },
    localRetryThreshold: '10s',
  }),
);

const longRunning: ActivityOptions = {
  startToCloseTimeout: '7d',
  heartbeatTimeout: '8s',
  // Otherwise a run could report itself cancelled while a purchase was still being sent.
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
  retry,
};

/** Activities that wait on another service: a provider, a language model, a platform. Or on a thread. */
export const remote = summarised<RemoteActivities>(proxyActivities(longRunning));

/** Activities that keep a processor busy. They have their own task queue, so a render never holds up an approval. */
export const media = () =>
  summarised<MediaActivities>(proxyActivities({ ...longRunning, taskQueue: mediaQueueOf(workflowInfo().taskQueue) }));

/** The same, for a worker with a core free. If none has one, this times out unstarted. */
export const onFreeCore = () =>
  summarised<MediaActivities>(
    proxyActivities({
      ...longRunning,
      taskQueue: partsQueueOf(workflowInfo().taskQueue),
      scheduleToStartTimeout: '2s',
    }),
  );

export const neverStarted = (error: unknown): boolean =>
  error instanceof ActivityFailure &&
  error.cause instanceof TimeoutFailure &&
  error.cause.timeoutType === 'SCHEDULE_TO_START';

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
