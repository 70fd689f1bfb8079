import { CancellationScope, condition, log, setHandler } from '@temporalio/workflow';
import type { NextAction, ReceivedSignal } from '../../domain/runs/run.ts';
import { faultIn, local } from '../activities.ts';
import { answerSignal, approvalSignal, steerSignal } from './signals.ts';

export type Inbox = ReturnType<typeof openInbox>;

/** Queues approvals, answers and steering, and has each judged in the order that it came. */
export function openInbox(run: string) {
  const queue: ReceivedSignal[] = [];
  let arrivals = 0;
  setHandler(approvalSignal, (payload) => void queue.push({ name: 'approval', payload, arrival: ++arrivals }));
  setHandler(answerSignal, (payload) => void queue.push({ name: 'answer', payload, arrival: ++arrivals }));
  setHandler(steerSignal, (payload) => void queue.push({ name: 'steer', payload, arrival: ++arrivals }));

  let steered = false;
  async function judgeNext(idle = false): Promise<NextAction> {
    let action: NextAction;
    try {
      action = await local.judgeSignal({ run, idle, ...(queue.shift() as ReceivedSignal) });
    } catch (error) {
      // No signal may end a run by being impossible to judge.
      log.error('A signal could not be judged', { ...faultIn(error) });
      action = await local.whereIs({ run });
    }
    steered = action.next === 'run' && action.steered;
    return action;
  }

  return {
    /** A person has steered the run since its work began. */
    isSteered: () => steered,
    hasMail: () => queue.length > 0,

    /** Where the run stands after the next signal, or after none came in time. */
    async decision(withinMs: number): Promise<NextAction> {
      const arrived = queue.length > 0 || (await condition(() => queue.length > 0, withinMs));
      return arrived ? judgeNext(true) : local.expireRun({ run });
    },

    /** Keeps judging, for questions in mid-run, until the work ends either way. */
    async attendWhile<T>(work: Promise<T>): Promise<T> {
      let ended = false;
      const end = () => {
        ended = true;
      };
      work.then(end, end);
      // The work sees a cancellation for itself, and must be waited for as it winds up.
      await CancellationScope.nonCancellable(async () => {
        while (!ended) {
          await condition(() => ended || queue.length > 0);
          if (queue.length > 0) await judgeNext();
        }
      });
      steered = false;
      return work;
    },

    /** Signals that came too late still get a verdict. */
    async drain(): Promise<void> {
      while (queue.length > 0) await judgeNext();
    },
  };
}
