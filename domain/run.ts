import type { FailureCause } from './errors.ts';
import type { AnalysisRequest } from './footage/analysis.ts';

// Workflows import this file, so it holds types and plain data only.

export const ENDINGS = ['completed', 'not_runnable', 'denied', 'expired', 'cancelled', 'failed'] as const;
export type Ending = (typeof ENDINGS)[number];

/** `paused` is never stored: a running run is paused for as long as it has something to wait for. */
export type StoredStatus = 'planning' | 'asking' | 'awaiting_approval' | 'running' | Ending;
export type RunStatus = StoredStatus | 'paused';

export const hasEnded = (status: RunStatus): status is Ending => ENDINGS.some((ending) => ending === status);

/** What stopped a step. */
export interface Fault {
  cause: FailureCause;
  reason: string;
}

export interface StepFault extends Fault {
  step: number | null;
}

/** A unit of execution: one step, or consecutive edits that land together. */
export type Stage =
  | { kind: 'edit'; steps: number[] }
  | { kind: 'answer' | 'render' | 'film' | 'publish' | 'recipe'; step: number }
  | { kind: 'buy'; step: number; needs: number[] };

/** Where a run stands in the record, and so what its workflow does next. */
export type Position =
  | { next: 'plan' }
  | { next: 'queue' }
  | { next: 'consult' }
  | { next: 'analyse'; requests: AnalysisRequest[] }
  | {
      next: 'wait';
      status: 'asking' | 'awaiting_approval';
      expiresInMs: number;
      planHashes: string[];
      questionId: string | null;
    }
  | { next: 'run'; stages: Stage[]; steered: boolean }
  | { next: 'cancel' }
  | { next: 'end'; status: Ending };

export const RUN_WORKFLOW = 'agentRun';
export const WAKE_SIGNAL = 'wake';

/** The type of the ApplicationFailure whose first detail is a `Fault`. */
export const FAULT_TYPE = 'Fault';

/** A signal as it arrived. `arrival` counts from 1 within the run. */
export interface Delivered {
  name: 'approval' | 'answer' | 'steer';
  payload: unknown;
  arrival: number;
}

export interface Verdict {
  accepted: boolean;
  code:
    | 'accepted'
    | 'malformed'
    | 'not_waiting'
    | 'refused'
    | 'wrong_plan'
    | 'not_runnable'
    | 'needs_confirmation'
    | 'credits'
    | 'project_moved'
    | 'wrong_question';
  reason: string;
}

/** Where a purchase stands, as far as a workflow needs to know. */
export type Standing =
  /** Its credits are held. `local` work runs on the media queue. */
  | { state: 'open'; purchase: string; local: boolean }
  /** For credits, the brake or a person. The workflow is woken when that changes. */
  | { state: 'waiting' }
  /** It holds nothing and is not finished: reserving again says what comes next. */
  | { state: 'unsettled'; retryInMs: number }
  | Bought;

export type Bought = { state: 'bought'; asset: string } | { state: 'skipped' } | { state: 'failed'; fault: Fault };
