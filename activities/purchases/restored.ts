import { setTimeout as sleep } from 'node:timers/promises';
import type { Job, Ticket } from '../../adapters/providers/provider.ts';
import { type PurchaseIn, setStall, unclaimedJobs } from '../../store/purchases/purchases.ts';
import { lostPeriodOf, noticeRestore } from '../../store/runs/restores.ts';
import { faultOf, MAX_ATTEMPTS } from '../retry-policy.ts';
import type { Services } from '../services.ts';
import { providerOf } from './job.ts';
import { purchaseLimits } from './limits.ts';

/**
 * A restored database does not know what was bought after its backup, so this looks for the request in the provider's
 * history. Not finding it proves little: a job shows there only once it has ended, and a film's board may have been
 * written in other words. So it then waits for an operator, or, outside a film, until any job would have ended.
 */
export async function findJobLostInRestore(
  services: Services,
  purchase: PurchaseIn<'reserved'>,
  { job, request }: { job: Job; request: unknown },
  signal: AbortSignal,
): Promise<{ searched: number; ticket?: Ticket }> {
  const { db, storage } = services;
  const provider = providerOf(services, purchase);
  await noticeRestore(db, storage);
  for (let failures = 0; ; ) {
    const lost = await lostPeriodOf(db, purchase.run);
    if (!lost) return { searched: 0 };
    const found = await provider.find(job, request, { ...lost, uploadedAgain: true }).catch(faultOf);
    if (Array.isArray(found)) {
      const [ticket] = await unclaimedJobs(db, purchase.model.provider, found);
      const isAbsent = provider.hasHistory && !purchase.path && lost.ageMs > purchaseLimits(services).jobMs;
      if (ticket || isAbsent || lost.cleared) return { searched: lost.id, ticket };
    } else if (lost.cleared && ++failures === MAX_ATTEMPTS) return { searched: lost.id };
    await setStall(db, purchase, 'restore', Array.isArray(found) ? undefined : found.reason);
    await sleep(Math.min(30_000, 1000 + lost.ageMs / 20), undefined, { signal });
  }
}
