import { CancellationScope, condition, setHandler } from '@temporalio/workflow';
import type { Delivered, Position } from '../domain/run.ts';
import { books } from './activities.ts';
import { answerSignal, approvalSignal } from './signals.ts';

export type Inbox = ReturnType<typeof openInbox>;

/** Queues approvals and answers, and has each judged in the order that it came. */
export function openInbox(run: string) {
  const queue: Delivered[] = [];
  let arrivals = 0;
  setHandler(approvalSignal, (payload) => void queue.push({ name: 'approval', payload, arrival: ++arrivals }));
  setHandler(answerSignal, (payload) => void queue.push({ name: 'answer', payload, arrival: ++arrivals }));

  const judgeNext = () => books.judgeSignal({ run, ...(queue.shift() as Delivered) });

  return {
    /** Where the run stands after the next signal, or after none came in time. */
    async decision(withinMs: number): Promise<Position> {
      const arrived = await condition(() => queue.length > 0, withinMs);
      return arrived ? judgeNext() : books.expireRun({ run });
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
      return work;
    },

    /** Signals that came too late still get a verdict. */
    async drain(): Promise<void> {
      while (queue.length > 0) await judgeNext();
    },
  };
}
