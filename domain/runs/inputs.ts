import type { Focus } from '../planning/references.ts';
import type { Delivery } from '../recipes/delivery.ts';
import type { RowAllowance } from '../recipes/order.ts';
import type { Pins } from '../recipes/pins.ts';
import type { Posture, Thinking } from '../workspaces/workspace.ts';

/** All that a run was asked with, besides the request's own words. */
export interface RunInputs {
  by: string;
  /** `plan` always stops at the card. */
  mode: 'run' | 'plan';
  posture?: Posture;
  budget?: number;
  focus: Focus;
  /** Asset ids. */
  refs: string[];
  /** For a schedule's run: the one standing approval that may let it through. */
  rule?: string;
  /** For a schedule's run, its retries and the runs under it. */
  pins?: Pins;
  /** The recipe that it was started from. */
  recipe?: string;
  /** For a batch whose files the worker delivers. */
  delivery?: Delivery;
  /** For a row of a recipe: what its parent's approval allows it. */
  mandate?: RowAllowance;
  /** It is planned only once the earlier turns of its conversation have ended. */
  queued?: boolean;
  /** For a trial job: each purchase has to find its job without the provider's reply. */
  dropsReplies?: true;
  /** The planner's model and thinking level for this turn. */
  model?: string;
  thinking?: Thinking;
}
