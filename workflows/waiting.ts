import { condition, setHandler } from '@temporalio/workflow';
import { wakeSignal } from './runs/signals.ts';

export type Waiting = ReturnType<typeof openWaiting>;

/** Lets a workflow sleep until something in the record changes. Open it once, before the workflow's first `await`. */
export function openWaiting() {
  let wakes = 0;
  let parked = 0;
  const wake = () => void wakes++;
  setHandler(wakeSignal, wake);

  return {
    wake,
    isPaused: () => parked > 0,

    /** Asks again at each wake, for as long as the answer is to wait. A wake that comes during an ask counts. */
    async askWhile<Answer>(ask: () => Promise<Answer>, mustWait: (answer: Answer) => boolean): Promise<Answer> {
      for (;;) {
        const seen = wakes;
        const answer = await ask();
        if (!mustWait(answer)) return answer;
        parked++;
        await condition(() => wakes > seen).finally(() => parked--);
      }
    },
  };
}
