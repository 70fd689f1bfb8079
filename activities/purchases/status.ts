import { isDraft } from '../../domain/purchases/models.ts';
import type { PurchaseStatus } from '../../domain/purchases/status.ts';
import type { Purchase } from '../../store/purchases/purchases.ts';
import { backoffMs, MAX_ATTEMPTS } from '../retry-policy.ts';

export function purchaseStatusOf({ id, state, model, asset, fault, failures }: Purchase): PurchaseStatus {
  switch (state) {
    case 'settled':
      return fault ? { state: 'failed', fault } : { state: 'bought', asset: asset as string };
    case 'released':
      if (fault && (fault.cause !== 'transient' || failures >= MAX_ATTEMPTS)) return { state: 'failed', fault };
      return { state: 'reserveAgain', afterMs: fault ? backoffMs(failures) : 0 };
    case 'unknown':
      return { state: 'reserveAgain', afterMs: 0 };
    default:
      return { state: 'open', purchase: id, draft: isDraft(model) };
  }
}
