import type { Steered } from '../conversations/steering.ts';
import type { Asset } from '../projects/asset.ts';
import type { Catalogue, Cost } from '../purchases/models.ts';
import type { PricedRecipe } from '../recipes/order.ts';
import type { Range, Ticks } from '../time.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { Effect, Risk } from '../tools/tool.ts';
import type { Reach } from '../workspaces/rules.ts';
import type { WorkspaceFacts } from '../workspaces/workspace.ts';
import type { Focus, Question } from './references.ts';

/** A step as a planner suggests it. Nothing in it is trusted until it has been rehearsed. */
export interface ProposedStep {
  tool: string;
  input: unknown;
  why: string;
  /** The words of the request that it came from. */
  words: string;
}

export interface Proposal {
  planner: 'model' | 'offline';
  /** Asked in place of showing a card. */
  question?: Question;
  /** Plan A, then any real alternatives. */
  options: { label?: string; steps: ProposedStep[] }[];
  /** Parts of the request that were not understood or cannot be done. They block every option. */
  blockers: string[];
  /** Warnings. A flagged plan never runs without a person. */
  flags: string[];
  /** Remarks that need no action, such as why the offline planner stood in. */
  notes?: string[];
  /** The request's own cap on credits, and its own reasons to confirm. */
  budget?: number;
  confirmations?: string[];
}

/** What a person said after the request: the answer to a question, or notes on a card. */
export type Remark =
  | { kind: 'answer'; question: Question; text: string /** Set when they picked an option. */; value?: string }
  | { kind: 'notes'; text: string; steered?: Steered };

/** What a planner reads. */
export interface PlanningContext {
  request: string;
  remarks: Remark[];
  timeline: Timeline;
  focus: Focus;
  refs: Asset[];
  workspace: WorkspaceFacts;
  catalogue: Catalogue;
}

export interface NumberedStep extends ProposedStep {
  /** Its place in the plan, from 1. It stays the same when the rest of a plan is approved again or retried. */
  number: number;
}

type KeptEffect =
  | Exclude<Effect, { kind: 'edit' | 'recipe' }>
  | { kind: 'edit'; change: string }
  | { kind: 'recipe'; change: string; priced: PricedRecipe };

export interface Step extends NumberedStep {
  risk: Risk;
  /** An edit's commands are not kept: applying it works them out again, and checks them against `digest`. */
  effect: KeptEffect;
  cost: Cost;
  /** It costs money, not only draft credits. */
  paid: boolean;
  range: Range | null;
  /** The earlier steps whose results it uses. */
  needs: number[];
  /** It waits on a generation, so the card shows a forecast. */
  chained: boolean;
  /** Of the edit as rehearsed; null when it is chained or not an edit. */
  digest: string | null;
}

export interface Plan {
  hash: string;
  label: string;
  summary: string;
  planner: Proposal['planner'];
  /** The revision that it was rehearsed on. */
  revision: number;
  /** Only the steps still to do: a retry leaves out what is done. */
  steps: Step[];
  changes: string[];
  duration: { before: Ticks; after: Ticks };
  cost: Cost;
  notes: string[];
  flags: string[];
  confirmations: string[];
  /** Those of the confirmations that the request itself asked for. */
  asked: string[];
  /** The most that it may spend, if the request or the run set that. */
  budget: number | null;
  blockers: string[];
  reach: Reach;
  /** False when the posture lets it run unasked. */
  needsApproval: boolean;
}

/** What a finished step left for the steps after it, and for the person. */
export interface StepResult {
  asset?: string;
  /** Items that it added to the timeline. */
  items?: string[];
  /** Projects that it made. */
  projects?: string[];
  /** Asset ids of the files that it rendered. */
  files?: string[];
  /** Where its posts can be seen. */
  links?: string[];
  /** The runs that made the rows of its recipe. */
  runs?: string[];
  answer?: string;
}

/** Steps that are given rather than planned, with what their card should go on saying. */
export interface Script extends Pick<Proposal, 'planner' | 'flags' | 'notes' | 'budget' | 'confirmations'> {
  steps: NumberedStep[];
}

/** A plan's steps, bound as they were, ready to be rehearsed again. */
export function scriptOf({ planner, flags, notes, asked, budget, steps }: Plan): Script {
  return {
    planner,
    flags,
    notes,
    confirmations: asked,
    budget: budget ?? undefined,
    steps: steps.map(({ number, tool, input, why, words }) => ({ number, tool, input, why, words })),
  };
}
