import type { Refusal } from '../errors.ts';
import type { Asset } from '../projects/asset.ts';
import type { Cost } from '../purchases/models.ts';
import type { SpendingKind } from '../purchases/order.ts';
import type { PricedRecipe } from '../recipes/order.ts';
import type { Graphic } from '../templates/graphic.ts';
import type { Diff } from '../timeline/diff.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { Effect, Risk } from '../tools/tool.ts';
import type { Step } from './plan.ts';
import type { Question } from './references.ts';
import type { NumberedStep, StepResult } from './step.ts';

export interface RehearsedStep {
  step: Step;
  /** Unlike `step.effect`, it includes an edit's commands. */
  effect: Effect;
  before: Timeline;
  after: Timeline;
  diff: Diff | null;
  /** A hash of what the edit changed. Unlike `step.digest`, it is set for a chained edit too. */
  digest: string | null;
  /** It could not be rehearsed, because it reads media that is not made yet. */
  unrehearsed: boolean;
  nested?: Nested;
  /** In a row: the earlier result that the step takes in place of buying. */
  reused?: StepResult;
}

export interface Rehearsal {
  steps: RehearsedStep[];
  problems: { step: NumberedStep; refusal: Refusal }[];
  /** Rehearsing stops at the first reference that fits several items. */
  question?: Question;
  before: Timeline;
  after: Timeline;
  /** What stands in for the media that its steps will make, by id. */
  pending: ReadonlyMap<string, Asset>;
}

/** The templates of a plan, or of one of its rows, in each shape that they will be seen in. */
export interface RowGraphics {
  /** The row's label. */
  row?: string;
  graphics: Graphic[];
  /** A sentence for each of its titles and labels that another covers. */
  covered: string[];
}

/** The rehearsal of a `recipe.run` step's rows. */
export interface Nested {
  priced: PricedRecipe;
  change: string;
  cost: Cost;
  paid: boolean;
  /** How many orders its rows reuse, nested ones included. */
  reused: number;
  /** Of every step of every row that is still to do, nested ones included, so that the gates count them. */
  inner: Footprint[];
  /** Of the rows that are still to do. */
  graphics: RowGraphics[];
}

/** All that the gates need to know of a step. */
export interface Footprint {
  kind: Effect['kind'];
  risk: Risk;
  spendsOn?: SpendingKind;
  removes: boolean;
  deletedItems: number;
  /** Those that had items. */
  deletedTracks: { name: string; items: number }[];
  makesProjects: boolean;
  /** What it publishes, in words. */
  post?: string;
}
