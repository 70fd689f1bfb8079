import type { Services } from '../services.ts';

/** The deadlines and limits of the purchase protocol. */
export function purchaseLimits({ env }: Pick<Services, 'env'>) {
  return {
    /** How long the owner of a purchase has to get its request out and answered. */
    sendMs: env.GREENLIGHT_SEND_SECONDS * 1000,
    /** How long after that the provider's history is searched before a person is asked. */
    searchMs: env.GREENLIGHT_SEARCH_SECONDS * 1000,
    jobMs: env.GREENLIGHT_JOB_SECONDS * 1000,
    /** Jobs in flight at one provider, across all workers. */
    maxConcurrentJobs: env.GREENLIGHT_PROVIDER_LIMIT,
  };
}
