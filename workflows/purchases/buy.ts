import { sleep } from '@temporalio/workflow';
import {
  firstStep,
  type OpenPurchase,
  type PurchaseResult,
  type PurchaseStatus,
  purchasesFrom,
  type ReservedPurchase,
  type Stage,
} from '../../domain/runs/run.ts';
import { local, media, remote } from '../activities.ts';
import type { Waiting } from '../waiting.ts';

const pursue = ({ local, purchase }: OpenPurchase) => (local ? media() : remote).pursuePurchase({ purchase });

/** Sees one purchase through: pauses for credits, the brake or a person, and tries again what was not billed. */
export async function buy(
  waiting: Waiting,
  reserve: () => Promise<PurchaseStatus>,
  begun?: Promise<PurchaseStatus>,
): Promise<PurchaseResult> {
  let status: PurchaseStatus = begun ? await begun : { state: 'waiting' };
  for (;;) {
    switch (status.state) {
      case 'waiting':
        status = await waiting.askWhile(reserve, ({ state }) => state === 'waiting');
        break;
      case 'open':
        status = await pursue(status);
        break;
      case 'unsettled':
        if (status.retryInMs) await sleep(status.retryInMs);
        status = { state: 'waiting' };
        break;
      default:
        return status;
    }
  }
}

/** A plan's own purchases. Each starts as soon as the steps that it needs are done, so they overlap. */
export function openPurchases(run: string, stages: Stage[], waiting: Waiting) {
  /** By step: the first attempt at each purchase that was started ahead of its turn. */
  const begun = new Map<number, Promise<PurchaseStatus>>();
  const underWay = new Set<Promise<PurchaseStatus>>();

  function begin(held: ReservedPurchase[]): void {
    for (const { step, ...status } of held) {
      const attempt = pursue(status);
      // A failure is dealt with when its turn comes.
      const end = () => underWay.delete(attempt);
      attempt.then(end, end);
      underWay.add(attempt);
      begun.set(step, attempt);
    }
  }

  async function reserveFrom(index: number): Promise<PurchaseStatus> {
    const [step, ...behind] = purchasesFrom(stages, index) as [number, ...number[]];
    const { standing: status, held } = await local.reserveSteps({
      run,
      step,
      behind: behind.filter((each) => !begun.has(each)),
    });
    begin(held);
    return status;
  }

  return {
    begin,
    take: (index: number) => buy(waiting, () => reserveFrom(index), begun.get(firstStep(stages[index] as Stage))),
    /** Whatever has been paid for is seen to its end, so that a retry finds it. */
    close: () => Promise.allSettled(underWay),
  };
}
