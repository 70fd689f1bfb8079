import { defineQuery, defineSignal } from '@temporalio/workflow';
import { type StoredStatus, WAKE_SIGNAL } from '../../domain/runs/run.ts';

// Payloads are `unknown`: anyone can send anything, and a handler that throws would wedge the run.
export const approvalSignal = defineSignal<[unknown]>('approval');
export const answerSignal = defineSignal<[unknown]>('answer');
export const steerSignal = defineSignal<[unknown]>('steer');

/** Something that the workflow was waiting for has changed. It carries nothing: the record says what. */
export const wakeSignal = defineSignal(WAKE_SIGNAL);

export interface RunState {
  id: string;
  status: StoredStatus | 'paused';
  /** While awaiting approval: the hash of each plan on the card, Plan A first. */
  planHashes: string[];
  /** While asking. */
  questionId: string | null;
}
export const stateQuery = defineQuery<RunState>('state');
