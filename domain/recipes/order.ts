import type { StepResult } from '../planning/step.ts';
import type { Cost } from '../purchases/models.ts';
import type { SlotValues } from './recipe.ts';

/** What a `recipe.run` step asks for. */
export interface RecipeOrder {
  recipe: string;
  version?: number;
  /** Set for a batch, whose rows are identified by their values. Otherwise the step's one row belongs to its run. */
  batch?: string;
  /** `key` is what stays the same when the row is made again: its id, or else its own values. */
  rows: { label: string; key: string; slots: SlotValues; problem?: string }[];
}

/** A recipe order as it was rehearsed and approved. */
export interface PricedRecipe {
  recipe: string;
  /** The version of this recipe, and of each one nested in it. */
  versions: Record<string, number>;
  /** The version of each template that its rows place, if any do. */
  templates?: Record<string, number>;
  /** The models that its rows may use. */
  models: string[];
  rows: PricedRow[];
}

export interface PricedRow {
  label: string;
  chain: string;
  /** The same in every chain of one row, whatever has changed. Only a batch's rows, and the recipes in them, have one. */
  identity?: string;
  slots: SlotValues;
  /** The steps that take what the row has bought before. */
  reused?: { number: number; result: StepResult }[];
  /** Leaves out the steps that an earlier attempt finished, and those that are reused. */
  cost: Cost;
  problem?: string;
}

/** What a run under a `recipe.run` step may do without a card of its own. */
export interface RowAllowance
  extends Pick<PricedRecipe, 'versions' | 'templates' | 'models'>,
    Pick<PricedRow, 'identity'> {
  mostCredits: number;
}

/** How far the runs of a chain have got. */
export interface ChainProgress {
  completed: boolean;
  /** The steps that are finished. */
  steps: number[];
}
