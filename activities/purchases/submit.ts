import { randomUUID } from 'node:crypto';
import type { Fault, Job, Provider, Submission, Ticket } from '../../adapters/providers/provider.ts';
import { isDraft } from '../../domain/purchases/models.ts';
import { webhookPath } from '../../domain/purchases/status.ts';
import { Outage } from '../../store/db.ts';
import { removeJournalEntry, writeJournalEntry } from '../../store/purchases/journal.ts';
import { markProviderFailing, markProviderWorking } from '../../store/purchases/providers.ts';
import {
  attachJob,
  claim,
  getPurchase,
  type Purchase,
  type PurchaseIn,
  unclaim,
} from '../../store/purchases/purchases.ts';
import { takeLostJob } from '../../store/purchases/recovery.ts';
import { withdrawResolvedPurchaseQuestions } from '../../store/runs/questions.ts';
import { markClaimInStorage } from '../../store/runs/restores.ts';
import { faultOf, isOutage, retryThroughOutages } from '../retry-policy.ts';
import type { Services } from '../services.ts';
import { namingKeyOf, providerOf } from './clients.ts';
import { searchAsIfReplyWereLost } from './drop-reply.ts';
import { type Advanced, jobOf, REREAD, release, type Wait } from './job.ts';
import { accountOf, purchaseLimits } from './limits.ts';
import { findJobLostInRestore } from './restored.ts';
import { searchForLateJob } from './search.ts';

const IN_LINE: Wait = { rereadInMs: 200, inLine: true };
const BUSY_RETRY_MS = 1000;

/** reserved -> submitting -> submitted. The request is sent only by the one caller whose claim won. */
export async function submit(
  services: Services,
  purchase: PurchaseIn<'reserved'>,
  signal: AbortSignal,
): Promise<Advanced> {
  const job = await jobOf(services, purchase);
  const { account, isOwn } = accountOf(services, purchase);
  const prepared = await prepare(services, purchase, job);
  if (!prepared) return REREAD;
  const { provider, request } = prepared;

  const { sendMs, maxConcurrentJobs } = purchaseLimits(services, purchase);
  const owner = randomUUID();
  const terms = { owner, request, account, isOwn, sendMs, maxConcurrentJobs };
  let lostJob: { searched: number; ticket?: Ticket } = { searched: 0 };
  for (;;) {
    signal.throwIfAborted();
    // Started before the claim, so it runs out no later than the deadline that others count from the row.
    const deadline = performance.now() + sendMs;
    const { outcome, at } = await claim(services.db, purchase, { ...terms, searched: lostJob.searched }).catch(
      async (error) => {
        // The claim may have landed with its reply lost. Only this process knows that nothing was sent.
        if (error instanceof Outage) await retryThroughOutages(() => unclaim(services.db, purchase.id, owner));
        throw error;
      },
    );
    if (outcome === 'claimed' || outcome === 'probing') {
      const sent = { owner, request, account, stalledOn: null, sentAt: at, ageMs: 0 };
      const claimed = { ...purchase, ...sent, state: 'submitting' as const };
      if (lostJob.ticket) {
        // An equal purchase may have taken the job meanwhile. Nothing was sent, so this one can start over.
        const attached = await retryThroughOutages(() => takeLostJob(services.db, claimed, lostJob.ticket as Ticket));
        if (!attached) await retryThroughOutages(() => unclaim(services.db, purchase.id, owner));
        return REREAD;
      }
      const reply = await send(services, provider, claimed, job, deadline);
      // Whatever goes wrong in a trial, the reply is still stored.
      if (job.order.dropsReply && 'ticket' in reply)
        await searchAsIfReplyWereLost(services, claimed, { job, ticket: reply.ticket, signal }).catch(() => {});
      if (reply.outcome === 'unknown')
        await searchForLateJob(services, claimed, job, Math.floor(performance.now() - deadline));
      const next = await storeReply(services, claimed, reply, deadline);
      await trackProviderHealth(services, claimed, reply, outcome === 'probing');
      if (reply.outcome === 'busy' || reply.outcome === 'refused') await removeJournalEntry(services.storage, claimed);
      // Only the sender knows that no reply is coming. If no search can help either, the deadlines count as passed.
      const isLost = reply.outcome === 'unknown' && provider.untraceable?.includes(job.order.skill);
      return isLost ? { ...claimed, ageMs: Infinity } : next;
    }
    if (outcome === 'restored') {
      const found = await findJobLostInRestore(services, purchase, { job, request });
      if ('rereadInMs' in found) return found;
      lostJob = found;
      continue;
    }
    if (outcome === 'stopped' || outcome === 'braked') await release(services, purchase);
    return outcome === 'full' ? IN_LINE : REREAD;
  }
}

/** The client and the request, or nothing if the purchase has to be read again. */
async function prepare(services: Services, purchase: PurchaseIn<'reserved'>, job: Job) {
  const { account, isOwn } = accountOf(services, purchase);
  try {
    const provider = await providerOf(services, purchase);
    const wasPrepared = purchase.queued || purchase.stalledOn === 'restore';
    // A request may name files that only the account which uploaded them can read.
    const isSameAccount = (purchase.account ?? account) === account;
    return { provider, request: (wasPrepared && isSameAccount && purchase.request) || (await provider.prepare(job)) };
  } catch (error) {
    if (isOutage(error)) throw error;
    // The key may have been disconnected since the purchase was read.
    const isKeyGone = isOwn && (await getPurchase(services.db, purchase.id)).ownAccount?.account !== account;
    if (!isKeyGone) await releaseRefused(services, purchase, faultOf(error));
    return undefined;
  }
}

const releaseRefused = (services: Services, purchase: Purchase, fault: Fault) =>
  release(services, purchase, { ...fault, reason: namingKeyOf(services, purchase, fault.reason) });

type Submitting = PurchaseIn<'submitting'>;
type Reply = Submission | { outcome: 'unknown'; fault: Fault };

/** Ignores cancellation, because a request that is cut off has an unknown outcome. */
async function send(
  services: Services,
  provider: Provider,
  purchase: Submitting,
  job: Job,
  deadline: number,
): Promise<Reply> {
  try {
    if (!isDraft(purchase.model))
      await Promise.all([
        markClaimInStorage(services.storage, purchase.sentAt),
        writeJournalEntry(services.storage, purchase, accountOf(services, purchase).isOwn),
      ]);
  } catch (error) {
    // Storage that cannot take a marker could not take the result either.
    return isOutage(error)
      ? { outcome: 'busy' }
      : { outcome: 'refused', fault: { ...faultOf(error), cause: 'configuration' } };
  }
  const leftMs = Math.floor(deadline - performance.now());
  if (leftMs <= 0) return { outcome: 'busy', retryAfterMs: 1 };
  const publicUrl = services.env.GREENLIGHT_PUBLIC_URL;
  const webhookUrl = publicUrl && new URL(webhookPath(purchase.id, purchase.owner), publicUrl).href;
  return provider
    .submit({ ...job, webhookUrl }, purchase.request, AbortSignal.timeout(leftMs))
    .catch((error) => ({ outcome: 'unknown', fault: faultOf(error) }));
}

/** Each request to a failing provider may be billed unseen, so after one fails the rest wait for a probe to succeed. */
async function trackProviderHealth({ db }: Services, { model, account }: Submitting, reply: Reply, wasProbe: boolean) {
  const failed = 'fault' in reply && (reply.outcome === 'unknown' || reply.fault.cause === 'transient');
  if (failed) await markProviderFailing(db, model.provider, account, reply.fault.reason, wasProbe);
  else if (wasProbe) await markProviderWorking(db, model.provider, account);
}

async function storeReply(services: Services, purchase: Submitting, reply: Reply, deadline: number): Promise<Advanced> {
  const { db } = services;
  switch (reply.outcome) {
    case 'accepted':
    case 'finished': {
      const { ticket } = reply;
      const result = reply.outcome === 'finished' ? reply.reply : undefined;
      const attached = await retryThroughOutages(() => attachJob(db, purchase, ticket, result));
      if (attached && performance.now() < deadline)
        return { ...purchase, state: 'submitted', ticket, queued: false, hasReply: result !== undefined };
      // A reply this late may find its purchase marked unknown, and the user asked about it.
      if (performance.now() >= deadline) await withdrawResolvedPurchaseQuestions(db);
      return REREAD;
    }
    case 'busy':
      await retryThroughOutages(() => unclaim(db, purchase.id, purchase.owner));
      return { rereadInMs: reply.retryAfterMs ?? BUSY_RETRY_MS };
    case 'refused':
      await retryThroughOutages(() => releaseRefused(services, purchase, reply.fault));
      return REREAD;
    case 'unknown':
      // It may have been accepted. The row stays `submitting`, which is never sent again.
      return REREAD;
  }
}
