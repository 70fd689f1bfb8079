import type { Board, Shot } from '../films/board.ts';
import type { Piece, TakeRef } from '../films/progress.ts';
import type { TakeVerdict } from '../films/takes.ts';
import type { PublicPlan } from '../planning/plan.ts';
import type { Question } from '../planning/references.ts';
import type { StepResult } from '../planning/step.ts';
import type { PostOrder, PostState } from '../publishing/post.ts';
import type { Failure } from './failure.ts';
import type { RunInputs } from './inputs.ts';
import type { Fault, FinalStatus, ReceivedSignal, Verdict } from './run.ts';

type SignalData = { id: string; name: ReceivedSignal['name']; by: string };

/** `path` tells the purchases of a film apart, and is empty for a step's only one. */
type PurchaseData = { step: number; path: string; purchase: string };

/** Where a purchase moves to, with its money. */
export interface PurchaseTransition {
  state: 'submitted' | 'settled' | 'released' | 'unknown';
  money: 'held' | 'charged' | 'released' | 'refunded';
  asset?: string;
  fault?: Fault;
  /** The provider is known to have billed. */
  confirmed?: boolean;
  providerMicros?: number;
  /** It uses up one of the purchase's attempts. */
  failed?: boolean;
  /** Who refunded it by hand, and why. */
  by?: string;
  note?: string;
}

type PurchaseOutcomeData = PurchaseData & PurchaseTransition & { credits: number; attempt: number; job?: string };

type PostData = Pick<PostOrder, 'account'> &
  Record<'step' | 'place' | 'take', number> & {
    post: string;
    remoteId: string | null;
    link: string | null;
    fault: Fault | null;
  };

/** The data of each type of event. Events are stored and never rewritten, so a field that is added must be optional. */
export interface EventData
  extends Record<`purchase_${PurchaseOutcomeData['state']}`, PurchaseOutcomeData>,
    Record<`post_${PostState}`, PostData>,
    Record<`step_${'done' | 'skipped' | 'dropped'}`, { step: number; result: Omit<StepResult, 'items'> }> {
  requested: RunInputs & { request: string; retryOf?: string };
  /** `approvedBy` names what let the plan through, when no person was asked. */
  planned: { plans: PublicPlan[]; approvedBy?: string };
  replanning: { because: 'answered' | 'revised' | 'steered' | 'the project moved'; by?: string; notes?: string };
  approved: { by: string; plan: string; confirmed: boolean; skipped: number[]; ceiling: number };
  denied: { by: string; plan: string; notes?: string | null };
  asked: Omit<Question, 'topic'> & {
    id: string;
    strict?: boolean;
    stop?: { step: number; rest: number; spare: number };
  };
  answered: { id: string; text: string; value?: string; by: string };
  withdrawn: { id: string };
  steered: { by: string; text: string };
  resumed: { because: 'the plan is the same' | 'nothing is left' };
  verdict: SignalData & Verdict & { arrival?: number };
  signal_repeated: SignalData;
  paused: { reason: 'credits' | 'brake' | 'turn'; needs: number };
  progress: { step: number; text: string };
  /** A failed poll of a provider's job has a `purchase` and no `attempt`. */
  retrying: { reason: string; step?: number; attempt?: number; purchase?: string };
  /** The run's workflow was started again from the record. */
  restarted: { because: 'outdated' | 'missing' | 'failed' | 'behind' | 'restored' };
  cancel_requested: { by: string };
  ended: { status: FinalStatus; spent: number; failure: Failure | null };
  erased: { by: string };
  /** `before` and `after` are hashes of the timeline. */
  edited: { steps: number[]; revision: number; before: string; after: string; summary: string };
  undone: { by: string; revision: number; before: string; after: string };
  submitted: PurchaseData & { model: string; job: string };
  /** A trial job's. `found` is the job that turned up without the reply. `expected`: its provider claims that one would. */
  reply_dropped: { step: number; purchase: string; job: string; found?: string; expected: boolean };
  /** The purchase is reserved with a fallback. `insteadOf` is the first model of its list. */
  failed_over: PurchaseData & { model: string; insteadOf: string; reason: string };
  overdue: { step: number; purchase: string };
  model_called: Record<'calls' | 'inputTokens' | 'outputTokens', number> & {
    role: 'planner' | 'summariser' | 'director' | 'critic' | 'translator';
    model: string;
    step?: number;
    used?: boolean;
  };
  /** One of the planner's lookups: its call as the model wrote it, that in words, and the lines that the model got. */
  looked_up: { round: number; name: string; arguments: string; summary: string; lines: string[]; failed?: true };
  /** A film's first board has a `director`. A revision has `by`, and no `board` if it could not be made. */
  board: { step: number; board?: Board; director?: 'model' | 'offline' | 'kept'; by?: string; remark?: string | null };
  take: Piece & TakeVerdict & { step: number; take: number; asset: string | null };
  take_kept: TakeRef;
  film_steered: { step: number; direction: string; by: string; shots: number[]; rewritten?: Partial<Shot>[] };
}

export type EventType = keyof EventData;

export type RunEvent<Type extends EventType = EventType> = {
  [Each in Type]: { type: Each; data: EventData[Each] };
}[Type];

export type RecordedEvent = RunEvent & { id: number; at: Date };
