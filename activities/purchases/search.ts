import { setTimeout as sleep } from 'node:timers/promises';
import type { Job, Ticket } from '../../adapters/providers/provider.ts';
import { DEFAULT_LIMITS } from '../../domain/purchases/provider.ts';
import { type PurchaseIn, unclaimedJobs } from '../../store/purchases/purchases.ts';
import { attachFoundJob, unansweredTwins } from '../../store/purchases/reconciliation.ts';
import { isRecovered } from '../../store/purchases/recovery.ts';
import { retryThroughOutages } from '../retry-policy.ts';
import type { Services } from '../services.ts';
import { findProviderOf, isAccountOf, providerOf } from './clients.ts';
import { chargeUnconfirmed, jobOf, REREAD, waitForAccount } from './job.ts';
import { purchaseLimits } from './limits.ts';

type Unanswered = PurchaseIn<'submitting' | 'unknown'>;

/** Room for the provider's clock to differ. It cannot take in an equal request's job: those are sent a whole search apart. */
const marginFor = (searchMs: number) => searchMs / 4;

/**
 * For a request that may have left, with no reply stored: look for its job, and never send it again. A run that
 * `isStopping` waits neither for a missing key nor for a provider that takes minutes to answer.
 */
export async function searchForJob(services: Services, purchase: Unanswered, isStopping = false) {
  const { sendMs, searchMs } = purchaseLimits(services, purchase);
  const job = await jobOf(services, purchase);
  if ((await adoptJob(services, purchase, job)) === 'adopted') return REREAD;
  if (!isStopping && !isAccountOf(await findProviderOf(services, purchase), purchase))
    return waitForAccount(services, purchase);
  const answeredByMs = isStopping ? Math.min(sendMs, DEFAULT_LIMITS.sendSeconds * 1000) : sendMs;
  if (purchase.state === 'unknown' || purchase.ageMs < answeredByMs + searchMs) return { rereadInMs: searchMs / 30 };
  await chargeUnconfirmed(services, purchase, job, 'unknown');
  return REREAD;
}

/**
 * A worker that was frozen as it sent may have got its request out `lateMs` after the deadline, where no other search
 * looks. Only that worker knows, so it looks there itself.
 */
export async function searchForLateJob(services: Services, purchase: Unanswered, job: Job, lateMs: number) {
  const { searchMs } = purchaseLimits(services, purchase);
  if (lateMs < marginFor(searchMs)) return;
  for (const until = performance.now() + searchMs; performance.now() < until; await sleep(searchMs / 30))
    if ((await retryThroughOutages(() => adoptJob(services, purchase, job, lateMs))) === 'adopted') return;
}

/** Takes the job in the provider's history that matches the request, if there is exactly one that is nobody's. */
export async function adoptJob(
  services: Services,
  purchase: Unanswered,
  job: Job,
  lateMs = 0,
): Promise<'adopted' | 'absent' | 'unclear'> {
  const found = await findOwnJob(services, purchase, job, lateMs);
  if (typeof found === 'string') return found;
  await attachFoundJob(services.db, purchase, found);
  return 'adopted';
}

async function findOwnJob(
  services: Services,
  purchase: Unanswered,
  job: Job,
  lateMs: number,
): Promise<Ticket | 'absent' | 'unclear'> {
  const { db } = services;
  const provider = await providerOf(services, purchase).catch(() => undefined);
  if (!provider) return 'unclear';
  const { sendMs, searchMs } = purchaseLimits(services, purchase);
  const marginMs = marginFor(searchMs);
  const queueMs = (provider.queueSeconds ?? 0) * 1000;
  const sentAt = Date.parse(purchase.sentAt) + lateMs;
  const arrivedBy = sentAt + sendMs + marginMs;
  const listUntil = (to: number) =>
    provider
      .find(job, purchase.request, { from: new Date(sentAt - marginMs), to: new Date(to) })
      .catch(() => undefined);
  const unclaimed = (tickets: Ticket[] = []) => unclaimedJobs(db, purchase.model.provider, tickets);

  const listed = await listUntil(arrivedBy + queueMs);
  if (!listed) return 'unclear';
  // Read before the claims, so that a twin which takes its job meanwhile shows in one or the other.
  const reachMs = lateMs + arrivedBy + queueMs - sentAt;
  const twins = (queueMs || lateMs) && listed.length ? await unansweredTwins(db, purchase.id, reachMs) : [];
  let jobs = await unclaimed(listed);
  if (!jobs[0]) return 'absent';
  if (lateMs && twins.length > 0) return 'unclear';

  if (queueMs && (twins.length > 0 || jobs.length > 1)) {
    const firstTwinAt = twins.length > 0 ? Math.min(...twins.map(Number)) : sentAt;
    // With a job for each of them, the first to be sent was the first to leave the queue.
    if (jobs.length === twins.length + 1 && firstTwinAt > sentAt) return jobs[0];
    // A job that started late may be an equal request's, unless it started before any twin was sent.
    jobs = await unclaimed(await listUntil(Math.max(arrivedBy, firstTwinAt - marginMs)));
  }
  // A restore can forget several equal requests at once, and then any of their jobs will do.
  return jobs[0] && (jobs.length === 1 || (await isRecovered(db, purchase.id))) ? jobs[0] : 'unclear';
}
