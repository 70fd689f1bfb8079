import { condition, setHandler, sleep } from '@temporalio/workflow';
import type { Bought, Standing } from '../domain/run.ts';
import { media, outside } from './activities.ts';
import { wakeSignal } from './signals.ts';

export type Shop = ReturnType<typeof openShop>;

/** Lets a workflow buy things and wait to be woken. Open it once, before the workflow's first `await`. */
export function openShop() {
  let wakes = 0;
  let parked = 0;
  const wake = () => void wakes++;
  setHandler(wakeSignal, wake);

  /** Asks until there is a result, sleeping between asks until woken. A wake that comes during an ask counts. */
  async function until<T>(ask: () => Promise<T | undefined>): Promise<T> {
    for (;;) {
      const seen = wakes;
      const result = await ask();
      if (result !== undefined) return result;
      parked++;
      await condition(() => wakes > seen).finally(() => parked--);
    }
  }

  const pursue = ({ local, purchase }: Standing & { state: 'open' }) =>
    (local ? media() : outside).pursuePurchase({ purchase });

  /** Sees one purchase through: pauses for credits, the brake or a person, and tries again what was not billed. */
  async function buy(reserve: () => Promise<Standing>, reserved?: Standing): Promise<Bought> {
    const unlessWaiting = async () => {
      const standing = await reserve();
      return standing.state === 'waiting' ? undefined : standing;
    };
    for (let standing = reserved; ; ) {
      if (!standing || standing.state === 'waiting') {
        standing = await until(unlessWaiting);
      } else if (standing.state === 'open') {
        standing = await pursue(standing);
      } else if (standing.state === 'unsettled') {
        if (standing.retryInMs) await sleep(standing.retryInMs);
        standing = undefined;
      } else {
        return standing;
      }
    }
  }

  return { buy, pursue, until, wake, isPaused: () => parked > 0 };
}
