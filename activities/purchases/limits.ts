import { z } from 'zod';
import type { Services } from '../services.ts';

const positive = (fallback: number) => z.coerce.number().positive().default(fallback);

const settings = z.object({
  GREENLIGHT_SEND_SECONDS: positive(30),
  GREENLIGHT_SEARCH_SECONDS: positive(60),
  GREENLIGHT_JOB_SECONDS: positive(6 * 3600),
  GREENLIGHT_PROVIDER_LIMIT: z.coerce.number().int().positive().default(10),
});

/** The deadlines and limits of the purchase protocol. */
export function purchaseLimits({ env }: Pick<Services, 'env'>) {
  const set = settings.parse(env);
  return {
    /** How long the owner of a purchase has to get its request out and answered. */
    sendMs: set.GREENLIGHT_SEND_SECONDS * 1000,
    /** How long after that the provider's history is searched before a person is asked. */
    searchMs: set.GREENLIGHT_SEARCH_SECONDS * 1000,
    jobMs: set.GREENLIGHT_JOB_SECONDS * 1000,
    /** Jobs in flight at one provider, across all workers. */
    maxConcurrentJobs: set.GREENLIGHT_PROVIDER_LIMIT,
  };
}
