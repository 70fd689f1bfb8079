import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { PurchaseStatus } from '../../domain/purchases/status.ts';
import { getPurchase, type Purchase } from '../../store/purchases/purchases.ts';
import type { Services } from '../services.ts';
import { type Advanced, REREAD } from './job.ts';
import { pollJob } from './poll.ts';
import { searchForJob } from './search.ts';
import { purchaseStatusOf } from './status.ts';
import { submit } from './submit.ts';

/**
 * Makes one move from the state that the purchase was read in.
 * Any number of workers may do this at once, and any of them may die at any point: the row decides.
 */
export async function advancePurchase(services: Services, purchase: Purchase, signal: AbortSignal): Promise<Advanced> {
  switch (purchase.state) {
    case 'reserved':
      return submit(services, purchase, signal);
    case 'submitting':
    case 'unknown':
      return searchForJob(services, purchase);
    case 'submitted':
      return pollJob(services, purchase, signal);
    default:
      return REREAD;
  }
}

export async function advanceUntilClosed(services: Services, id: string, signal: AbortSignal): Promise<PurchaseStatus> {
  for (let purchase = await getPurchase(services.db, id); ; ) {
    const status = purchaseStatusOf(purchase);
    if (status.state !== 'open') return status;
    signal.throwIfAborted();
    const next = await advancePurchase(services, purchase, signal);
    if ('rereadInMs' in next && next.rereadInMs > 0) await sleep(next.rereadInMs, undefined, { signal });
    purchase = 'rereadInMs' in next ? await getPurchase(services.db, id) : next;
  }
}

/** The one activity of a paid step. It polls from inside, so an hour's job adds nothing to history. */
export const executePurchase = (services: Services, { purchase }: { purchase: string }): Promise<PurchaseStatus> =>
  advanceUntilClosed(services, purchase, Context.current().cancellationSignal);
