import { availableParallelism, totalmem } from 'node:os';
import { clamp } from '../domain/numbers.ts';
import type { Env } from './env.ts';

/** For the worker's own process, and the small programs that decode sound and check files. */
const RESERVED_MB = 600;
/** About what an encode takes at full HD. */
const SLOT_MB = 450;
/** A job spends part of its time on one core or on none, so even a small machine runs a few. */
const FEW_SLOTS = 3;

/** How much media work a worker takes on at once. The figures follow a container's limits. */
export function capacityOf(env: Pick<Env, 'GREENLIGHT_WORKER_MEMORY_MB'>, cores = availableParallelism()) {
  const memory = env.GREENLIGHT_WORKER_MEMORY_MB ?? Math.min(process.constrainedMemory() || Infinity, totalmem()) / 1e6;
  const encodingMegabytes = memory - RESERVED_MB;
  const slots = clamp(Math.floor(encodingMegabytes / SLOT_MB), 1, Math.max(FEW_SLOTS, cores));
  // A part keeps its core busy, so one more would only hold work that an idle worker could do.
  return { encodingMegabytes, slots, partsAtOnce: Math.min(slots, cores) };
}
