import type { Job } from '../../adapters/providers/provider.ts';
import { Refusal } from '../../domain/errors.ts';
import { isDraft } from '../../domain/purchases/models.ts';
import type { Fault } from '../../domain/runs/run.ts';
import { overdueForMs, type PurchaseIn, setQueued } from '../../store/purchases/purchases.ts';
import { recordEvent } from '../../store/runs/record.ts';
import { faultOf, isOutage } from '../retry-policy.ts';
import type { Services } from '../services.ts';
import { deliver, settleUnusable } from './deliver.ts';
import { type Advanced, chargeUnconfirmed, jobOf, providerOf, REREAD, release } from './job.ts';
import { purchaseLimits } from './limits.ts';

type Submitted = PurchaseIn<'submitted'>;

const GRACE_MS = 3_600_000;

/** Quick at first, then about twenty polls for each doubling of the job's age. */
const pollAgain = ({ ageMs }: Submitted) => ({ rereadInMs: Math.min(10_000, Math.max(100, ageMs / 20)) });

/** For a fault in our own set-up, which only a person can mend, while each poll may download the whole result. */
const pollAgainSlowly = ({ ageMs }: Submitted) => ({ rereadInMs: Math.min(300_000, Math.max(100, ageMs / 2)) });

/** submitted -> settled or released. Whatever goes wrong here, the job is never bought again. */
export async function pollJob(services: Services, purchase: Submitted, signal: AbortSignal): Promise<Advanced> {
  const { jobMs } = purchaseLimits(services);
  const job = await jobOf(services, purchase);
  try {
    const progress = await providerOf(services, purchase).poll(job, purchase.ticket);
    if (progress.state === 'done') {
      return await deliver(services, purchase, job, progress, signal).catch(async (error) => {
        // What is wrong with our own set-up can be put right, and the paid result fetched then.
        if (!(error instanceof Refusal) || error.code === 'configuration' || isDraft(purchase.model)) throw error;
        await settleUnusable(services, purchase, job, progress, faultOf(error));
        return REREAD;
      });
    }
    if (progress.state === 'failed') {
      if (progress.billed === 'no') await release(services, purchase, progress.fault);
      else await chargeUnconfirmed(services, purchase, job, 'settled', progress.fault);
      return REREAD;
    }
    const queued = progress.state === 'queued';
    if (queued !== purchase.queued) await setQueued(services.db, purchase.id, queued);
  } catch (error) {
    if (isOutage(error) || signal.aborted) throw error;
    const fault = faultOf(error);
    if (isDraft(purchase.model)) {
      await release(services, purchase, fault);
      return REREAD;
    }
    const { run, step, id } = purchase;
    await recordEvent(
      services.db,
      run,
      'retrying',
      { step, purchase: id, reason: fault.reason },
      `${id} ${fault.reason.slice(0, 40)}`,
    );
    // After a long downtime the job may well be done, so one failed poll past the deadline proves nothing.
    if (purchase.ageMs < jobMs || (await overdueForMs(services.db, purchase)) < Math.min(jobMs, GRACE_MS))
      return fault.cause === 'configuration' ? pollAgainSlowly(purchase) : pollAgain(purchase);
    await giveUp(services, purchase, job, fault.cause === 'configuration' ? fault : undefined);
    return REREAD;
  }

  if (purchase.ageMs < jobMs) return pollAgain(purchase);
  await giveUp(services, purchase, job);
  return REREAD;
}

/** Resolves to whether the job certainly never ran. */
export async function dequeue(services: Services, purchase: Submitted, job: Job): Promise<boolean> {
  try {
    return (await providerOf(services, purchase).cancel(job, purchase.ticket)) === 'dequeued';
  } catch {
    return false;
  }
}

async function giveUp(services: Services, purchase: Submitted, job: Job, known?: Fault): Promise<void> {
  const minutes = Math.ceil(purchaseLimits(services).jobMs / 60_000);
  const fault = known ?? { cause: 'transient', reason: `${purchase.model.id} had not delivered after ${minutes} min.` };
  if (await dequeue(services, purchase, job)) await release(services, purchase, fault);
  else await chargeUnconfirmed(services, purchase, job, 'settled', fault);
}
