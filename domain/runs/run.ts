import type { FailureCause } from '../errors.ts';
import type { AnalysisRequest } from '../projects/analysis.ts';

// Workflows import this file, so it imports nothing but types.

export const FINAL_STATUSES = ['completed', 'not_runnable', 'denied', 'expired', 'cancelled', 'failed'] as const;
export type FinalStatus = (typeof FINAL_STATUSES)[number];

/** `paused` is never stored: a running run is paused for as long as it has something to wait for. */
export type StoredStatus = 'planning' | 'asking' | 'awaiting_approval' | 'running' | FinalStatus;
export type RunStatus = StoredStatus | 'paused';

export const hasEnded = (status: RunStatus): status is FinalStatus => FINAL_STATUSES.some((each) => each === status);

export const isUnderWay = ({ status }: { status: RunStatus }): boolean => status === 'planning' || status === 'running';

export const WAITING_REASONS = [
  'person',
  'credits',
  'brake',
  'turn',
  'time',
  'no_worker',
  'worker',
  'provider',
  'provider_queue',
  'provider_error',
  'provider_account',
  'restore',
] as const;

/** Why a step could not be done. */
export interface Fault {
  cause: FailureCause;
  reason: string;
}

export interface StepFault extends Fault {
  step: number | null;
}

/** A unit of execution: one step, or consecutive edits that are saved together. */
export type Stage =
  | { kind: 'edit'; steps: number[] }
  | { kind: 'answer' | 'render' | 'film' | 'publish' | 'recipe'; step: number }
  | { kind: 'buy'; step: number; needs: number[] };

export const firstStep = (stage: Stage): number => (stage.kind === 'edit' ? (stage.steps[0] as number) : stage.step);

export type StageResult =
  | { state: 'done' }
  /** The plan is not to go on: the run was cancelled, or went back for approval. */
  | { state: 'interrupted' }
  | { state: 'failed'; fault: StepFault };

/** What a run's workflow does next, going by the run's record. */
export type NextAction =
  | { next: 'plan' }
  | { next: 'planInThread'; blocker?: string }
  | { next: 'waitForEarlierRun' }
  | { next: 'askModel' }
  | { next: 'analyse'; requests: AnalysisRequest[] }
  | {
      next: 'waitForUser';
      status: 'asking' | 'awaiting_approval';
      expiresInMs: number;
      planHashes: string[];
      questionId: string | null;
    }
  | { next: 'execute'; stages: Stage[] }
  | { next: 'replan' }
  | { next: 'cancel' }
  | { next: 'end'; status: FinalStatus; failure?: string };

export const RUN_WORKFLOW = 'agentRun';
export const WAKE_SIGNAL = 'wake';
export const USER_SIGNALS = ['approval', 'answer', 'steer'] as const;

/** Raise it with any change that a run's recorded history would not replay. Open runs then restart from their record. */
export const WORKFLOW_VERSION = 4;

export interface RunWorkflowInput {
  run: string;
  /** After a restart: how many signals the run's earlier workflows received. */
  signalsBeforeRestart?: number;
}

/** One row of a batch, as the batch's workflow starts it. */
export interface RowRun {
  run: string;
  /** Counts from 1. */
  number: number;
  recipe: string;
  project: string;
}

/** The signal that tells a team's own workflow that a run has changed. */
export const changeSignalOf = (token: string): string => `greenlight-${token}`;

export const mediaQueueOf = (taskQueue: string): string => `${taskQueue}-media`;

/** A worker polls this only while it has a core with no part on it. */
export const partsQueueOf = (taskQueue: string): string => `${mediaQueueOf(taskQueue)}-parts`;

/** The type of the ApplicationFailure whose first detail is a `Fault`. */
export const FAULT_TYPE = 'Fault';

/** A signal as it arrived, not yet validated. */
export interface ReceivedSignal {
  name: (typeof USER_SIGNALS)[number];
  /** Counts a run's signals from 1, which tells apart two that carry no id. */
  arrival: number;
  payload?: unknown;
  undecodable?: true;
}

/** Whether a signal took effect, and why. */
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
