import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { isGrpcServiceError, ServiceError } from '@temporalio/client';
import { causeOf, messageOf, Refusal } from '../domain/errors.ts';
import { FAULT_TYPE, type Fault } from '../domain/runs/run.ts';
import { scrub } from '../domain/secrets.ts';
import { type Db, Outage } from '../store/db.ts';
import { recordEvent } from '../store/runs/record.ts';

const STORE_RETRY_MS = 250;
export const MAX_ATTEMPTS = 3;
export const backoffMs = (failures: number): number => 500 * 4 ** (failures - 1);

/** One short line with no secret, so that it may go into history and the record. */
export const faultOf = (error: unknown): Fault => ({
  cause: causeOf(error),
  reason: scrub(messageOf(error))
    .replace(/[\s\0]+/g, ' ')
    .trim()
    .slice(0, 500)
    .toWellFormed(),
});

export const isOutage = (error: unknown): boolean =>
  error instanceof Outage || error instanceof ServiceError || isGrpcServiceError(error);

/** For storing a reply that only this process knows, and so must not give up on. */
export async function retryThroughOutages<T>(write: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      await sleep(STORE_RETRY_MS);
    }
  }
}

export const currentWorkflow = (): string => Context.current().info.workflowExecution?.workflowId ?? '';

const fractions = new WeakMap<Context, number>();

/** For whoever watches this activity: how far along it is goes out with each heartbeat. */
export function progressReporter(): (fraction: number) => void {
  const context = Context.current();
  return (fraction) => fractions.set(context, fraction);
}

/**
 * The failure policy of every activity. Temporal retries without limit, so outages and dead workers use up no
 * attempts. Any other error is tried twice more here, on the record; a `Refusal` is final at once.
 */
export function withRetries<Input, Output>(db: Db, activity: (input: Input) => Promise<Output>) {
  return async (input: Input): Promise<Output> => {
    const context = Context.current();
    const heartbeats = context.info.isLocal
      ? undefined
      : setInterval(() => context.heartbeat(fractions.get(context)), 500);
    try {
      for (let attempt = 1; ; attempt++) {
        try {
          return await activity(input);
        } catch (error) {
          context.cancellationSignal.throwIfAborted();
          if (isOutage(error)) throw error;
          const fault = faultOf(error);
          if (error instanceof Refusal || attempt === MAX_ATTEMPTS) {
            throw ApplicationFailure.nonRetryable(fault.reason, FAULT_TYPE, fault);
          }
          context.log.warn('Retrying', { reason: fault.reason, stack: scrub((error as Error).stack ?? '') });
          const { run, step } = (input ?? {}) as { run?: string; step?: number };
          if (run) await recordEvent(db, run, 'retrying', { step, attempt: attempt + 1, reason: fault.reason });
          await sleep(backoffMs(attempt));
        }
      }
    } finally {
      clearInterval(heartbeats);
    }
  };
}
