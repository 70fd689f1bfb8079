import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isGrpcServiceError } from '@temporalio/client';
import { expireUnlisted } from '../../store/projects/assets.ts';
import {
  finishDeletion,
  type PendingDeletion,
  pendingDeletions,
  postponeDeletion,
} from '../../store/workspaces/erasure.ts';
import type { Services } from '../services.ts';

const DELETIONS_PER_SWEEP = 200;
const NOT_FOUND = 5;

/** Resolves to false if a file was stored again meanwhile, and has to be looked at later. */
async function remove(
  { storage, temporal }: Services,
  { kind, name, since, shared }: PendingDeletion,
): Promise<boolean> {
  if (kind !== 'workflow') return shared || storage.remove(name, since);
  await deleteHistories(temporal, name);
  return true;
}

/** Histories hold requests and signals. A run has one for each restart and child, all under ids that begin with its own. */
async function deleteHistories(temporal: Services['temporal'], run: string): Promise<void> {
  // The list lags, so the current execution is named as well.
  const executions: { workflowId: string; runId?: string }[] = [{ workflowId: run }];
  for await (const { workflowId, runId } of temporal.workflow.list({ query: `WorkflowId STARTS_WITH '${run}'` }))
    executions.push({ workflowId, runId });
  for (const workflowExecution of executions) {
    await temporal.workflowService
      .deleteWorkflowExecution({ namespace: temporal.options.namespace, workflowExecution })
      .catch((error) => {
        if (!isGrpcServiceError(error) || error.code !== NOT_FOUND) throw error;
      });
  }
}

/** Cached segments are named for their content, so those of one project cannot be told from the rest. */
async function emptyCache({ storage }: Services): Promise<void> {
  const entries = await readdir(storage.cacheFolder, { recursive: true, withFileTypes: true }).catch(() => []);
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  // Speech models hold nothing of anyone's, and take long to fetch again.
  const models = join(storage.cacheFolder, 'speech-models');
  for (const path of paths) if (!path.startsWith(models)) await rm(path, { force: true });
}

/** Finishes erasures and expiries: deletes their files from storage, and their histories from Temporal. */
export async function runPendingDeletions(services: Services): Promise<void> {
  await expireUnlisted(services.db);
  const due = await pendingDeletions(services.db, DELETIONS_PER_SWEEP);
  if (due.some(({ kind }) => kind === 'file')) await emptyCache(services);
  for (const deletion of due) {
    // One that fails goes to the back of the queue, so that it holds up no other.
    const done = await remove(services, deletion).catch(async (error) => {
      await postponeDeletion(services.db, deletion);
      throw error;
    });
    await (done ? finishDeletion : postponeDeletion)(services.db, deletion);
  }
}
