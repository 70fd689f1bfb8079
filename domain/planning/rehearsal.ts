import type { Refusal } from '../errors.ts';
import type { Cost } from '../purchases/models.ts';
import type { PricedRecipe } from '../recipes/order.ts';
import type { Diff } from '../timeline/diff.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { Effect } from '../tools/tool.ts';
import type { Step } from './plan.ts';
import type { Question } from './references.ts';
import type { NumberedStep } from './step.ts';

export interface Rehearsed {
  step: Step;
  /** With its commands, which the step itself does not keep. */
  effect: Effect;
  before: Timeline;
  after: Timeline;
  diff: Diff | null;
  /** Of the edit as rehearsed here, chained or not. */
  digest: string | null;
  /** It could not be rehearsed, because it reads media that is not made yet. */
  opaque: boolean;
  nested?: Nested;
}

export interface Rehearsal {
  steps: Rehearsed[];
  problems: { step: NumberedStep; refusal: Refusal }[];
  /** Rehearsing stops at the first reference that fits several items. */
  question?: Question;
  before: Timeline;
  after: Timeline;
}

export interface Nested {
  priced: PricedRecipe;
  change: string;
  cost: Cost;
  paid: boolean;
  /** Every step of every row that is still to do, nested ones included, so that the gates count them. */
  inner: Rehearsed[];
  /** The most steps that one row has. */
  size: number;
}

/** Steps with those nested in them. */
export const everyStep = (steps: Rehearsed[]): Rehearsed[] =>
  steps.flatMap((each) => [each, ...(each.nested?.inner ?? [])]);

export const sizeOf = (steps: Rehearsed[]): number =>
  steps.reduce((sum, each) => sum + 1 + (each.nested?.size ?? 0), 0);
