import type { Asset } from '../projects/asset.ts';
import type { Catalogue } from '../purchases/models.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { WorkspaceFacts } from '../workspaces/facts.ts';
import type { Focus, Question } from './references.ts';
import type { NumberedStep } from './step.ts';

/** A run's progress when it was steered. Its request is planned afresh on `revision`, as if nothing had run. */
export interface Steered {
  revision: number;
  /** The steps that are finished, from every plan that the run has had. */
  done: NumberedStep[];
  /** The hash of the plan that was running, if one was. No other may go on without a new approval. */
  approved: string | null;
}

/** What a person said after the request: the answer to a question, or notes on a card. */
export type Remark =
  | { kind: 'answer'; question: Question; text: string /** Set when they picked an option. */; value?: string }
  | { kind: 'notes'; text: string; steered?: Steered };

/** What a planner reads. */
export interface PlanningContext {
  request: string;
  /** A script that was pasted into the request, and has been taken out of it. */
  script?: string;
  remarks: Remark[];
  timeline: Timeline;
  focus: Focus;
  refs: Asset[];
  workspace: WorkspaceFacts;
  catalogue: Catalogue;
}
