import { isDraft } from '../../domain/purchases/models.ts';
import type { PurchaseStatus } from '../../domain/purchases/status.ts';
import type { Purchase } from '../../store/purchases/purchases.ts';
import { backoffMs, MAX_ATTEMPTS } from '../retry-policy.ts';

export function purchaseStatusOf(purchase: Purchase): PurchaseStatus {
  switch (purchase.state) {
    case 'settled':
      return purchase.fault ? { state: 'failed', fault: purchase.fault } : { state: 'bought', asset: purchase.asset };
    case 'released': {
      const { fault, failures } = purchase;
      if (fault && (fault.cause !== 'transient' || failures >= MAX_ATTEMPTS)) return { state: 'failed', fault };
      return { state: 'reserveAgain', afterMs: fault ? backoffMs(failures) : 0 };
    }
    case 'unknown':
      return { state: 'reserveAgain', afterMs: 0 };
    default:
      return { state: 'open', purchase: purchase.id, draft: isDraft(purchase.model) };
  }
}
