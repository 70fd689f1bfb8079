import { sleep } from '@temporalio/workflow';
import {
  type Bought,
  firstStep,
  type Held,
  type Open,
  purchasesFrom,
  type Stage,
  type Standing,
} from '../../domain/runs/run.ts';
import { books, media, outside } from '../activities.ts';
import type { Waiting } from '../waiting.ts';

const pursue = ({ local, purchase }: Open) => (local ? media() : outside).pursuePurchase({ purchase });

/** Sees one purchase through: pauses for credits, the brake or a person, and tries again what was not billed. */
export async function buy(
  waiting: Waiting,
  reserve: () => Promise<Standing>,
  begun?: Promise<Standing>,
): Promise<Bought> {
  let standing: Standing = begun ? await begun : { state: 'waiting' };
  for (;;) {
    switch (standing.state) {
      case 'waiting':
        standing = await waiting.askWhile(reserve, ({ state }) => state === 'waiting');
        break;
      case 'open':
        standing = await pursue(standing);
        break;
      case 'unsettled':
        if (standing.retryInMs) await sleep(standing.retryInMs);
        standing = { state: 'waiting' };
        break;
      default:
        return standing;
    }
  }
}

/** A plan's own purchases. Each starts as soon as the steps that it needs are done, so they overlap. */
export function openPurchases(run: string, stages: Stage[], waiting: Waiting) {
  /** By step: the first attempt at each purchase that was started ahead of its turn. */
  const begun = new Map<number, Promise<Standing>>();
  const underWay = new Set<Promise<Standing>>();

  function begin(held: Held[]): void {
    for (const { step, ...standing } of held) {
      const attempt = pursue(standing);
      // A failure is dealt with when its turn comes.
      const end = () => underWay.delete(attempt);
      attempt.then(end, end);
      underWay.add(attempt);
      begun.set(step, attempt);
    }
  }

  async function reserveFrom(index: number): Promise<Standing> {
    const [step, ...behind] = purchasesFrom(stages, index) as [number, ...number[]];
    const { standing, held } = await books.reserveSteps({
      run,
      step,
      behind: behind.filter((each) => !begun.has(each)),
    });
    begin(held);
    return standing;
  }

  return {
    begin,
    take: (index: number) => buy(waiting, () => reserveFrom(index), begun.get(firstStep(stages[index] as Stage))),
    /** Whatever has been paid for is seen to its end, so that a retry finds it. */
    close: () => Promise.allSettled(underWay),
  };
}
