import { sleep } from '@temporalio/workflow';
import { remote } from '../activities.ts';

const LONGEST_REST_MS = 3600 * 1000;
/** Twelve rests that double from a second, then one an hour: three days in all. */
const ATTEMPTS = 84;

/** One message to one receiver, until it is taken. */
export async function deliverWebhook({ delivery }: { delivery: string }): Promise<void> {
  for (let attempt = 1; await remote.sendWebhook({ delivery, last: attempt === ATTEMPTS }); attempt++) {
    await sleep(Math.min(LONGEST_REST_MS, 500 * 2 ** attempt));
  }
}
