import { isDraft } from '../../domain/purchases/models.ts';
import type { PurchaseStatus } from '../../domain/runs/run.ts';
import type { Purchase } from '../../store/purchases/purchases.ts';
import { backoffMs, MAX_ATTEMPTS } from '../retry-policy.ts';

/** The topic of the question about a purchase whose outcome is unknown. */
export const topicOf = (purchase: Purchase): string => `outcome of ${purchase.id}`;

export function purchaseStatusOf({ id, state, model, asset, fault, failures }: Purchase): PurchaseStatus {
  switch (state) {
    case 'settled':
      return fault ? { state: 'failed', fault } : { state: 'bought', asset: asset as string };
    case 'released':
      if (fault && (fault.cause !== 'transient' || failures >= MAX_ATTEMPTS)) return { state: 'failed', fault };
      return { state: 'unsettled', retryInMs: fault ? backoffMs(failures) : 0 };
    case 'unknown':
      return { state: 'unsettled', retryInMs: 0 };
    default:
      return { state: 'open', purchase: id, local: isDraft(model) };
  }
}
