import { Refusal } from '../errors.ts';
import { LIMITS } from '../limits.ts';

/** Work is counted in steps rehearsed on an empty timeline. These take about as long as one. */
const ITEMS_PER_STEP = 20;
const CHARACTERS_PER_STEP = 5000;
const ROWS_PER_STEP = 5;
const STEPS_PER_GRAPHIC = 50;

/** About a tenth of a second. */
const SHORT_WORK = 1000;

export const workOf = ({ steps = 0, items = 0, characters = 0, rows = 0, graphics = 0 }): number =>
  steps +
  items / ITEMS_PER_STEP +
  characters / CHARACTERS_PER_STEP +
  rows / ROWS_PER_STEP +
  graphics * STEPS_PER_GRAPHIC;

/** The plan is past a limit on its size, so none of it is rehearsed. */
export class TooMuchWork extends Refusal {}

/** `amount` is what has been counted so far, and counting stops here, so the whole may be more. */
export function requireWorkWithin(amount: number, limit: number, what: string): void {
  if (amount <= limit) return;
  const [counted, most] = [amount, limit].map((each) => each.toLocaleString('en'));
  throw new TooMuchWork('too_large', `${what}: ${counted} or more, over the limit of ${most}.`);
}

export const requireStepsWithinLimit = (steps: number): void =>
  requireWorkWithin(steps, LIMITS.batchSteps, 'Steps in all its rows');

/** The work would hold up all else on the event loop. The caller starts it again in a thread. */
export class LongRehearsal extends Error {}

/** How much one task may rehearse on an event loop that others share. */
export class Allowance {
  private left = SHORT_WORK;

  /** Call it before the work. `toCome` is what is known to follow. */
  spend(work: number, toCome = 0): void {
    this.left -= work;
    if (toCome > this.left) throw new LongRehearsal('The rehearsal is too long for the event loop.');
  }
}
