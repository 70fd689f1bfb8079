import { quoted } from './words.ts';

/** For filtering in Temporal's UI. Each is a keyword. */
export const SEARCH_ATTRIBUTES = ['GreenlightWorkspace', 'GreenlightMember'] as const;

/** How a run's workflow is started, whether by a client or, if that start was lost, by the reconciler. */
export const launchOptions = (run: { id: string; request: string }, taskQueue: string) => ({
  taskQueue,
  workflowId: run.id,
  args: [{ run: run.id }],
  workflowIdReusePolicy: 'REJECT_DUPLICATE' as const,
  staticSummary: quoted(run.request, 80),
});
