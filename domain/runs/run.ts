import type { FailureCause } from '../errors.ts';
import type { AnalysisRequest } from '../projects/analysis.ts';

// Workflows import this file, so it imports nothing but types.

export const FINAL_STATUSES = ['completed', 'not_runnable', 'denied', 'expired', 'cancelled', 'failed'] as const;
export type FinalStatus = (typeof FINAL_STATUSES)[number];

/** `paused` is never stored: a running run is paused for as long as it has something to wait for. */
export type StoredStatus = 'planning' | 'asking' | 'awaiting_approval' | 'running' | FinalStatus;
export type RunStatus = StoredStatus | 'paused';

export const hasEnded = (status: RunStatus): status is FinalStatus =>
  FINAL_STATUSES.some((ending) => ending === status);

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

export const firstStep = (stage: Stage): number => (stage.kind === 'edit' ? (stage.steps[0] as number) : stage.step);

/** The step of the purchase at this place, if it is one, and of those behind it that need nothing still to come. */
export function purchasesFrom(stages: Stage[], index: number): number[] {
  const first = stages[index];
  if (first?.kind !== 'buy') return [];
  const ready = (stage: Stage) => stage.kind === 'buy' && stage.needs.every((need) => need < first.step);
  return [first, ...stages.slice(index + 1).filter(ready)].map(firstStep);
}

/** What is left of an approved plan. */
export interface RemainingWork {
  stages: Stage[];
  /** The purchases among them that are reserved already, and have yet to be started. */
  held: ReservedPurchase[];
  steered: boolean;
}

/** How a stage, or all of a run's work, came out. */
export type StageResult =
  | { state: 'done' }
  /** The run is no longer to go on with this plan: it went back for approval, or was stopped. */
  | { state: 'halted' }
  /** It was the last, and the run ended with it. */
  | { state: 'ended'; status: FinalStatus }
  | { state: 'failed'; fault: StepFault };

/** Where a run stands in the record, and so what its workflow does next. */
export type NextAction =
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
  | ({ next: 'run' } & RemainingWork)
  | { next: 'cancel' }
  | { next: 'end'; status: FinalStatus };

export const RUN_WORKFLOW = 'agentRun';
export const WAKE_SIGNAL = 'wake';

export const mediaQueueOf = (taskQueue: string): string => `${taskQueue}-media`;

/** The type of the ApplicationFailure whose first detail is a `Fault`. */
export const FAULT_TYPE = 'Fault';

/** A signal as it arrived. `arrival` counts from 1 within the run. */
export interface ReceivedSignal {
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

/** A purchase whose credits are held. `local` work runs on the media queue. */
export type OpenPurchase = { state: 'open'; purchase: string; local: boolean };
export type ReservedPurchase = OpenPurchase & { step: number };

/** Where a purchase stands, as far as a workflow needs to know. */
export type PurchaseStatus =
  | OpenPurchase
  /** For credits, the brake or a person. The workflow is woken when that changes. */
  | { state: 'waiting' }
  /** It holds nothing and is not finished: reserving again says what comes next. */
  | { state: 'unsettled'; retryInMs: number }
  | PurchaseResult;

export type PurchaseResult =
  { state: 'bought'; asset: string } | { state: 'skipped' } | { state: 'failed'; fault: Fault };
