import type { Client } from '@temporalio/client';
import { RUN_WORKFLOW, WAKE_SIGNAL } from '../../domain/runs/run.ts';
import { quoted } from '../../domain/words.ts';

/** For filtering in Temporal's UI. Each is a keyword. */
export const SEARCH_ATTRIBUTES = ['GreenlightWorkspace', 'GreenlightMember'] as const;
const INVALID_ARGUMENT = 3;

/** Lets one kind of error pass. By name, since importing its class would load all of Temporal's client. */
export const unless = (name: string) => (error: Error) => {
  if (error.name !== name) throw error;
};

export const unlessClosed = unless('WorkflowNotFoundError');

export interface RunToStart {
  id: string;
  request: string;
  workspace: string;
  by: string;
}

/** Starts a run's workflow, unless it has been started before. */
export async function startRunWorkflow(temporal: Client, taskQueue: string, run: RunToStart): Promise<void> {
  const options = {
    taskQueue,
    workflowId: run.id,
    args: [{ run: run.id }],
    workflowIdReusePolicy: 'REJECT_DUPLICATE' as const,
    staticSummary: quoted(run.request, 80),
  };
  const values = { GreenlightWorkspace: run.workspace, GreenlightMember: run.by };
  const typedSearchAttributes = SEARCH_ATTRIBUTES.map((name) => ({
    key: { name, type: 'KEYWORD' as const },
    value: values[name],
  }));
  await temporal.workflow
    .start(RUN_WORKFLOW, { ...options, typedSearchAttributes })
    // A worker registers them where it may. On Temporal Cloud that takes an admin, and runs must not wait for one.
    .catch((error) =>
      error.cause?.code === INVALID_ARGUMENT ? temporal.workflow.start(RUN_WORKFLOW, options) : Promise.reject(error),
    )
    .catch(unless('WorkflowExecutionAlreadyStartedError'));
}

export const wakeWorkflow = (temporal: Client, workflow: string): Promise<void> =>
  temporal.workflow.getHandle(workflow).signal(WAKE_SIGNAL).catch(unlessClosed);
