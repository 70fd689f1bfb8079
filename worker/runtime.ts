import { setFlagsFromString } from 'node:v8';
import { IllegalStateError } from '@temporalio/common';
import { DefaultLogger, type LogLevel, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import { openLog } from '../adapters/log.ts';
import type { Env } from '../config/env.ts';
import { messageOf, Refusal } from '../domain/errors.ts';

/** On a large machine V8 lets a heap reach four times what is live, and a burst of runs then takes the renders' memory. */
const HEAP_GROWTH = '--heap-growing-percent=40';

/** Temporal's logs as JSON lines, its metrics for Prometheus, and the heap's growth. A process that has a runtime already keeps its own. */
export function installRuntime(env: Env): void {
  const log = openLog('worker', env);
  const logger = new DefaultLogger(log.isLevelEnabled('debug') ? 'DEBUG' : 'WARN', ({ level, message, meta }) => {
    // The media queues are meant to have none.
    if (message.startsWith('No workflows registered')) return;
    const { error, taskToken: _, ...fields } = meta ?? {};
    log[level.toLowerCase() as Lowercase<LogLevel>]({ ...fields, err: error }, message);
  });
  const bindAddress = env.GREENLIGHT_WORKER_METRICS;
  try {
    Runtime.install({
      logger,
      // Whoever starts a worker decides what a signal does to it.
      shutdownSignals: [],
      telemetryOptions: {
        logging: { filter: makeTelemetryFilterString({ core: 'WARN' }), forward: {} },
        metrics: bindAddress ? { prometheus: { bindAddress } } : undefined,
      },
    });
    setFlagsFromString(HEAP_GROWTH);
  } catch (error) {
    if (error instanceof IllegalStateError) return;
    if (!bindAddress) throw error;
    throw new Refusal(
      'configuration',
      `The worker cannot serve its metrics at ${bindAddress}. Give each worker its own GREENLIGHT_WORKER_METRICS. ${messageOf(error)}`,
    );
  }
}

/**
 * The SDK interrupts workflow code after 5 s by the clock, which a paused or starved machine reaches too. Node then
 * aborts the process, since the interrupt skips the async hook that AsyncLocalStorage ends each promise with
 * (nodejs/node#38503). The SDK reads this option but does not list it, and under TEMPORAL_DEBUG sets no limit.
 */
export const workflowTimeLimit = (): object => (process.env.TEMPORAL_DEBUG ? {} : { isolateExecutionTimeout: '1m' });
