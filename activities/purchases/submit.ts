import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Job, Submission } from '../../adapters/providers/provider.ts';
import { isDraft } from '../../domain/purchases/models.ts';
import { Outage } from '../../store/db.ts';
import { attachJob, claim, type PurchaseIn, unclaim } from '../../store/purchases/purchases.ts';
import { withdrawResolvedPurchaseQuestions } from '../../store/runs/questions.ts';
import { faultOf, isOutage, retryThroughOutages } from '../retry-policy.ts';
import type { Services } from '../services.ts';
import { type Advanced, jobOf, providerOf, REREAD, release } from './job.ts';
import { purchaseLimits } from './limits.ts';

const CLAIM_RETRY_MS = 200;
const BUSY_RETRY_MS = 1000;

/** reserved -> submitting -> submitted. The request is sent only by the one caller whose claim won. */
export async function submit(
  services: Services,
  purchase: PurchaseIn<'reserved'>,
  signal: AbortSignal,
): Promise<Advanced> {
  const job = await jobOf(services, purchase);
  let request: unknown;
  try {
    request = await providerOf(services, purchase).prepare(job);
  } catch (error) {
    if (isOutage(error)) throw error;
    await release(services, purchase, faultOf(error));
    return REREAD;
  }

  const { sendMs, maxConcurrentJobs: places } = purchaseLimits(services);
  const owner = randomUUID();
  for (;;) {
    signal.throwIfAborted();
    // Started before the claim, so it runs out no later than the deadline that others count from the row.
    const deadline = performance.now() + sendMs;
    const outcome = await claim(services.db, purchase, owner, request, isDraft(purchase.model) ? null : places).catch(
      async (error) => {
        // The claim may have landed with its reply lost. Only this process knows that nothing was sent.
        if (error instanceof Outage) await retryThroughOutages(() => unclaim(services.db, purchase.id, owner));
        throw error;
      },
    );
    if (outcome === 'claimed')
      return send(
        services,
        { ...purchase, state: 'submitting', owner, request, sentAt: new Date().toISOString(), ageMs: 0 },
        job,
        deadline,
      );
    if (outcome === 'stopped' || outcome === 'braked') await release(services, purchase);
    if (outcome !== 'full') return REREAD;
    await sleep(CLAIM_RETRY_MS, undefined, { signal });
  }
}

/** Ignores cancellation, because a request that is cut off has an unknown outcome. */
async function send(
  services: Services,
  purchase: PurchaseIn<'submitting'>,
  job: Job,
  deadline: number,
): Promise<Advanced> {
  const { db } = services;
  const leftMs = Math.floor(deadline - performance.now());
  const reply: Submission | undefined =
    leftMs <= 0
      ? { outcome: 'busy', retryAfterMs: 1 }
      : await providerOf(services, purchase)
          .submit(job, purchase.request, AbortSignal.timeout(leftMs))
          .catch(() => undefined);

  switch (reply?.outcome) {
    case 'accepted': {
      const { ticket } = reply;
      const attached = await retryThroughOutages(() => attachJob(db, purchase, ticket));
      if (attached && performance.now() < deadline) return { ...purchase, state: 'submitted', ticket, queued: false };
      // A reply this late may find its purchase marked unknown, and the user asked about it.
      if (performance.now() >= deadline) await withdrawResolvedPurchaseQuestions(db);
      return REREAD;
    }
    case 'busy':
      await retryThroughOutages(() => unclaim(db, purchase.id, purchase.owner));
      return { rereadInMs: reply.retryAfterMs ?? BUSY_RETRY_MS };
    case 'refused':
      await retryThroughOutages(() => release(services, purchase, reply.fault));
      return REREAD;
    default:
      // It may have been accepted. The row stays `submitting`, which is never sent again.
      return REREAD;
  }
}
