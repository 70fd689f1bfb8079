import type { Cost } from '../purchases/models.ts';
import type { SpendingKind } from '../purchases/order.ts';
import type { PricedRecipe } from '../recipes/order.ts';
import type { Graphic } from '../templates/graphic.ts';
import type { Range, Ticks } from '../time.ts';
import type { Effect, Risk } from '../tools/tool.ts';
import type { Blocker } from './blocker.ts';
import type { Question } from './references.ts';
import type { NumberedStep, ProposedStep } from './step.ts';

export interface Proposal {
  planner: 'model' | 'offline';
  /** Asked in place of showing a card. */
  question?: Question;
  /** Plan A, then any real alternatives. */
  options: { label?: string; steps: ProposedStep[] }[];
  /** Parts of the request that were not understood or cannot be done. They block every option. */
  blockers: Blocker[];
  /** Warnings. A flagged plan never runs without a person. */
  flags: string[];
  /** Information that needs no action, such as why the offline planner stood in. */
  notes?: string[];
  /** The request's own cap on credits, and the confirmations that it asks for. */
  budget?: number;
  confirmations?: string[];
}

type StoredEffect =
  | Exclude<Effect, { kind: 'edit' | 'recipe' }>
  | { kind: 'edit'; change: string }
  | { kind: 'recipe'; change: string; priced: PricedRecipe };

export interface Step extends NumberedStep {
  risk: Risk;
  /** An edit's commands are not kept: applying it works them out again, and checks them against `digest`. */
  effect: StoredEffect;
  cost: Cost;
  /** It costs money, not only draft credits. */
  paid: boolean;
  /** It buys from a provider that costs no money, and is no draft. */
  free?: boolean;
  range: Range | null;
  /** The earlier steps whose results it uses. */
  needs: number[];
  /** It waits on a generation, so the card shows a forecast. */
  chained: boolean;
  /** A hash of what the edit changed in rehearsal. Null when the step is chained or is not an edit. */
  digest: string | null;
}

/** A row's graphic, which its card shows a still of. */
export interface CardStill {
  row: string;
  graphic: Graphic;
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
  /** Why the user's notes on this card were not applied. It is shown as a flag until the card is next decided on. */
  notesProblem?: string;
  confirmations: string[];
  /** Those of the confirmations that the request itself asked for. */
  asked: string[];
  /** The most that it may spend, if the request or the run set that. */
  budget: number | null;
  blockers: Blocker[];
  reach: Reach;
  stills?: CardStill[];
  /** False when the workspace's posture lets it run with no approval. */
  needsApproval: boolean;
}

/** A plan as the API and the run's record give it, with its blockers and flags as text. */
export const publicPlan = ({ blockers, flags, notesProblem, stills: _stills, ...plan }: Plan) => ({
  ...plan,
  blockers: blockers.map(({ text }) => text),
  flags: notesProblem ? [...flags, notesProblem] : flags,
});
export type PublicPlan = ReturnType<typeof publicPlan>;

/** Steps to rehearse in place of asking a planner, with the flags, notes and limits that their card keeps. */
export interface Script extends Pick<Proposal, 'planner' | 'flags' | 'notes' | 'budget' | 'confirmations'> {
  steps: NumberedStep[];
  /** Why there is nothing to rehearse. */
  blockers?: Blocker[];
}

/** A plan's steps, with their targets still bound to item ids, ready to be rehearsed again. */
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

/** What a plan does, through all its steps and nested recipes, as far as a standing approval cares. */
export interface Reach {
  spendsOn: SpendingKind[];
  /** It deletes, cuts or publishes. No rule covers that. */
  needsPerson: boolean;
  /** It makes edits other than placing the media that it generates. */
  editsBeyond: boolean;
}
