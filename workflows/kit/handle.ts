import { ApplicationFailure, condition, defineSignal, setHandler, uuid4 } from '@temporalio/workflow';
import type { Answer, Decision, PlanView, RunView, Verdict } from '../../client/kit/types.ts';
import { changeSignalOf, hasEnded, isUnderWay } from '../../domain/runs/run.ts';
import { activities } from './activities.ts';

/** A signal is only lost when Postgres or Temporal is restored from a backup. */
const LOOK_ANYWAY_AFTER = '6h';

/** The run has moved on, which is no fault of the workflow's. Its next wait shows where to. */
const OUTDATED = ['not_waiting', 'wrong_plan', 'wrong_question', 'project_moved'];

export type QuestionView = NonNullable<RunView['question']>;

/** Each is awaited, and called once for each card or question. What it leaves open waits for a person. */
export interface RunHandlers {
  onCard?(plan: PlanView, run: RunView): unknown;
  onQuestion?(question: QuestionView, run: RunView): unknown;
}

/** A refused decision or answer throws an `ApplicationFailure` whose type is the verdict's code, unless the run had moved on. */
export interface RunHandle {
  readonly id: string;
  /** The run, once it has ended or needs a person. At a card, `plan` is what to approve. */
  wait(): Promise<RunView>;
  approve(plan: Pick<PlanView, 'hash'>, options?: Omit<Decision, 'decision' | 'planHash'>): Promise<Verdict>;
  /** To deny or revise a plan. */
  decide(decision: Decision): Promise<Verdict>;
  answer(question: Pick<QuestionView, 'id'>, answer: Omit<Answer, 'questionId'>): Promise<Verdict>;
  /** The completed run. Any other end throws an `ApplicationFailure` of type `RunNotCompleted`, with the run as its detail. */
  result(handlers?: RunHandlers): Promise<RunView>;
  /** The run, once it has ended and its holds are settled. */
  cancel(): Promise<RunView>;
}

function requireNotRefused(verdict: Verdict): Verdict {
  if (verdict.accepted || OUTDATED.includes(verdict.code)) return verdict;
  throw ApplicationFailure.nonRetryable(verdict.reason, verdict.code);
}

function requireCompleted(run: RunView): RunView {
  if (run.status === 'completed') return run;
  const reason = run.failure?.reason ?? run.plan?.blockers[0] ?? '';
  const message = `${run.id} is ${run.status.replace('_', ' ')}. ${reason}`.trim();
  throw ApplicationFailure.nonRetryable(message, 'RunNotCompleted', run);
}

/** Names the question or the card that a run waits at. A plan may be put on a card twice, so the time counts too. */
function idOfWait({ question, status, plan, waiting }: RunView): string | undefined {
  return question?.id ?? (status === 'awaiting_approval' ? `${plan?.hash} ${waiting?.since}` : undefined);
}

/** It goes by the run's record alone, so it is not disturbed when the run's own workflow is restarted. */
export function openRun(id: string): RunHandle {
  // Each handle has a signal of its own, so a workflow with many runs looks only at the one that changed.
  const token = `${id}-${uuid4().slice(0, 8)}`;
  let changes = 0;
  setHandler(defineSignal(changeSignalOf(token)), () => void changes++);

  async function waitUntil(isWanted: (run: RunView) => boolean | Promise<boolean>): Promise<RunView> {
    for (;;) {
      const seen = changes;
      const run = await activities(`Look at ${id}`).greenlightSubscribeToRun({ run: id, token });
      if (await isWanted(run)) return run;
      await condition(() => changes > seen, LOOK_ANYWAY_AFTER, { summary: `Wait for ${id}` });
    }
  }

  // The id is drawn here, so that each try of the activity sends the same one.
  const decide = (decision: Decision) =>
    activities(`Decide on ${id}: ${decision.decision}`)
      .greenlightDecide({ ...decision, run: id, id: uuid4() })
      .then(requireNotRefused);

  return {
    id,
    decide,
    wait: () => waitUntil((run) => !isUnderWay(run)),
    approve: (plan, options) => decide({ ...options, decision: 'approve', planHash: plan?.hash }),
    answer: (question, answer) =>
      activities(`Answer ${id}`)
        .greenlightAnswerQuestion({ ...answer, questionId: question?.id, run: id, id: uuid4() })
        .then(requireNotRefused),

    result({ onCard, onQuestion } = {}) {
      const handled = new Set<string>();
      return waitUntil(async (run) => {
        const wait = idOfWait(run);
        if (hasEnded(run.status) || !wait || handled.has(wait)) return hasEnded(run.status);
        handled.add(wait);
        await (run.question ? onQuestion?.(run.question, run) : onCard?.(run.plan as PlanView, run));
        return false;
      }).then(requireCompleted);
    },

    async cancel() {
      await activities(`Cancel ${id}`).greenlightCancelRun({ run: id });
      return waitUntil(({ status }) => hasEnded(status));
    },
  };
}
