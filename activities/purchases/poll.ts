import type { Job } from '../../adapters/providers/provider.ts';
import { Refusal } from '../../domain/errors.ts';
import { isDraft } from '../../domain/purchases/models.ts';
import type { Fault } from '../../domain/runs/run.ts';
import { noteQueued, overdueForMs, type Purchase, type Ticket } from '../../store/purchases/purchases.ts';
import { recordEvent } from '../../store/runs/record.ts';
import { faultOf, isOutage } from '../retry-policy.ts';
import type { Services } from '../services.ts';
import { deliver, settleUnusable } from './deliver.ts';
import { chargeUnconfirmed, jobOf, type Next, providerOf, release } from './job.ts';
import { purchaseLimits } from './limits.ts';

const GRACE_MS = 3_600_000;

/** Quick at first, then about twenty looks for each doubling of the job's age. */
const pollRestMs = ({ ageMs }: Purchase) => Math.min(10_000, Math.max(100, ageMs / 20));

/** Each look may download the whole result, and only a person can put the set-up right. */
const repairRestMs = ({ ageMs }: Purchase) => Math.min(300_000, Math.max(100, ageMs / 2));

/** submitted -> settled or released. Whatever goes wrong here, the job is never bought again. */
export async function pollJob(services: Services, purchase: Purchase, signal: AbortSignal): Promise<Next> {
  const { jobMs } = purchaseLimits(services);
  const job = await jobOf(services, purchase);
  try {
    const progress = await providerOf(services, purchase).poll(job, purchase.ticket as Ticket);
    if (progress.state === 'done') {
      return await deliver(services, purchase, job, progress, signal).catch(async (error) => {
        // What is wrong with our own set-up can be put right, and the paid result fetched then.
        if (!(error instanceof Refusal) || error.code === 'configuration' || isDraft(purchase.model)) throw error;
        await settleUnusable(services, purchase, job, progress, faultOf(error));
        return 0;
      });
    }
    if (progress.state === 'failed') {
      if (progress.billed === 'no') await release(services, purchase, progress.fault);
      else await chargeUnconfirmed(services, purchase, job, 'settled', progress.fault);
      return 0;
    }
    const queued = progress.state === 'queued';
    if (queued !== purchase.queued) await noteQueued(services.db, purchase.id, queued);
  } catch (error) {
    if (isOutage(error) || signal.aborted) throw error;
    const fault = faultOf(error);
    if (isDraft(purchase.model)) {
      await release(services, purchase, fault);
      return 0;
    }
    const { run, step, id } = purchase;
    await recordEvent(
      services.db,
      run,
      'retrying',
      { step, purchase: id, reason: fault.reason },
      `${id} ${fault.reason.slice(0, 40)}`,
    );
    // After a long downtime the job may well be done, so one failed look past the deadline proves nothing.
    if (purchase.ageMs < jobMs || (await overdueForMs(services.db, purchase)) < Math.min(jobMs, GRACE_MS))
      return fault.cause === 'configuration' ? repairRestMs(purchase) : pollRestMs(purchase);
    await giveUp(services, purchase, job, fault.cause === 'configuration' ? fault : undefined);
    return 0;
  }

  if (purchase.ageMs < jobMs) return pollRestMs(purchase);
  await giveUp(services, purchase, job);
  return 0;
}

/** Resolves to whether the job certainly never ran. */
export async function dequeue(services: Services, purchase: Purchase, job: Job): Promise<boolean> {
  try {
    return (await providerOf(services, purchase).cancel(job, purchase.ticket as Ticket)) === 'dequeued';
  } catch {
    return false;
  }
}

async function giveUp(services: Services, purchase: Purchase, job: Job, known?: Fault): Promise<void> {
  const minutes = Math.ceil(purchaseLimits(services).jobMs / 60_000);
  const fault = known ?? { cause: 'transient', reason: `${purchase.model.id} had not delivered after ${minutes} min.` };
  if (await dequeue(services, purchase, job)) await release(services, purchase, fault);
  else await chargeUnconfirmed(services, purchase, job, 'settled', fault);
}
