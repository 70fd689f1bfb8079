import type { Job, Ticket } from '../../adapters/providers/provider.ts';
import { attachJob, type PurchaseIn, unclaimedJobs } from '../../store/purchases/purchases.ts';
import { withdrawResolvedPurchaseQuestions } from '../../store/runs/questions.ts';
import type { Services } from '../services.ts';
import { chargeUnconfirmed, jobOf, providerOf, REREAD } from './job.ts';
import { purchaseLimits } from './limits.ts';

type Unanswered = PurchaseIn<'submitting' | 'unknown'>;

/** For a request that may have left, with no reply stored: look for its job, and never send it again. */
export async function searchForJob(services: Services, purchase: Unanswered): Promise<{ rereadInMs: number }> {
  const { db } = services;
  const { sendMs, searchMs } = purchaseLimits(services);
  const job = await jobOf(services, purchase);

  // An empty or failed search proves nothing, so the two are treated alike.
  const matches = await matchesFor(services, purchase, job).catch(() => []);
  const [ticket, another] = await unclaimedJobs(db, purchase.model.provider, matches);
  if (ticket && !another) {
    await db.transaction(async (tx) => {
      if (await attachJob(tx, purchase, ticket)) await withdrawResolvedPurchaseQuestions(tx);
    });
    return REREAD;
  }
  if (purchase.state === 'submitting' && purchase.ageMs >= sendMs + searchMs) {
    await chargeUnconfirmed(services, purchase, job, 'unknown');
    return REREAD;
  }
  return { rereadInMs: searchMs / 30 };
}

async function matchesFor(services: Services, purchase: Unanswered, job: Job): Promise<Ticket[]> {
  const { sendMs, searchMs } = purchaseLimits(services);
  // Room for the provider's clock to differ. It cannot take in an equal request's job: those are sent a whole search apart.
  const marginMs = searchMs / 4;
  const sentAt = Date.parse(purchase.sentAt);
  const window = { from: new Date(sentAt - marginMs), to: new Date(sentAt + sendMs + marginMs) };
  return providerOf(services, purchase).find(job, purchase.request, window);
}
