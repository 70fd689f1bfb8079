import { claimOrphanedPurchases, getPurchase, type Purchase } from '../../store/purchases/purchases.ts';
import { withdrawResolvedPurchaseQuestions } from '../../store/runs/questions.ts';
import type { Services } from '../services.ts';
import { advancePurchase } from './execute.ts';
import { release } from './job.ts';

const PURCHASES_PER_SWEEP = 50;

/** Nothing new is bought for a run that has ended, but what it did buy is fetched. */
export async function finishOrphanedPurchases(services: Services, signal: AbortSignal): Promise<void> {
  // A purchase's job can turn up just as the question about it is being asked.
  await withdrawResolvedPurchaseQuestions(services.db);
  const purchases = await claimOrphanedPurchases(services.db, PURCHASES_PER_SWEEP);
  const results = await Promise.allSettled(purchases.map((each) => finish(services, each, signal)));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

async function finish(services: Services, purchase: Purchase, signal: AbortSignal): Promise<void> {
  if (purchase.state === 'reserved') return void (await release(services, purchase));
  await advancePurchase(services, purchase, signal);
  const now = await getPurchase(services.db, purchase.id);
  if (now.state === 'submitted' && purchase.state !== 'submitted') await advancePurchase(services, now, signal);
}
