import { setTimeout as rest } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { PurchaseStatus } from '../../domain/purchases/status.ts';
import { getPurchase, type Purchase } from '../../store/purchases/purchases.ts';
import type { Services } from '../services.ts';
import type { Next } from './job.ts';
import { pollJob } from './poll.ts';
import { search } from './search.ts';
import { purchaseStatusOf } from './status.ts';
import { submit } from './submit.ts';

/**
 * Moves a purchase on from the state it was read in.
 * Any number of workers may do this at once, and any of them may die at any point: the row decides.
 */
export async function advancePurchase(services: Services, purchase: Purchase, signal: AbortSignal): Promise<Next> {
  switch (purchase.state) {
    case 'reserved':
      return submit(services, purchase, signal);
    case 'submitting':
    case 'unknown':
      return search(services, purchase);
    case 'submitted':
      return pollJob(services, purchase, signal);
    default:
      return 0;
  }
}

export async function advanceUntilClosed(services: Services, id: string, signal: AbortSignal): Promise<PurchaseStatus> {
  for (let next: Next = 0; ; ) {
    if (typeof next === 'number' && next > 0) await rest(next, undefined, { signal });
    const purchase: Purchase = typeof next === 'number' ? await getPurchase(services.db, id) : next;
    const status = purchaseStatusOf(purchase);
    if (status.state !== 'open') return status;
    signal.throwIfAborted();
    next = await advancePurchase(services, purchase, signal);
  }
}

/** The one activity of a paid step. It polls from inside, so an hour's job adds nothing to history. */
export const executePurchase = (services: Services, { purchase }: { purchase: string }): Promise<PurchaseStatus> =>
  advanceUntilClosed(services, purchase, Context.current().cancellationSignal);
