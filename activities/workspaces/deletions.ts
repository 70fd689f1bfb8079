import { isGrpcServiceError } from '@temporalio/client';
import { expireArrivals } from '../../store/media/arrivals.ts';
import { emptyLocalCache } from '../../store/media/local-cache.ts';
import { removeCachedFile, sweepSharedCache, trimSharedCache } from '../../store/media/shared-cache.ts';
import { expireUnlisted } from '../../store/projects/assets.ts';
import { eraseFromJournal, expireJournal } from '../../store/purchases/journal.ts';
import { journalPlacesOf } from '../../store/purchases/recovery.ts';
import {
  announceErasure,
  deleteFile,
  finishDeletion,
  lastErasure,
  type PendingDeletion,
  pendingDeletions,
  postponeDeletion,
} from '../../store/workspaces/erasure.ts';
import type { Services } from '../services.ts';

const DELETIONS_PER_SWEEP = 200;
const NOT_FOUND = 5;

type Execution = { workflowId: string; runId?: string };

/** Resolves to false if it has to be looked at again later. */
async function remove({ db, storage, temporal }: Services, deletion: PendingDeletion): Promise<boolean> {
  const { kind, name, since } = deletion;
  if (kind === 'file' || kind === 'expired') return deleteFile(db, storage, deletion);
  if (kind === 'cached') return removeCachedFile(storage, name).then(() => true);
  if (kind === 'workflow') await eraseJournalOf({ db, storage }, name);
  // A run has a history for each restart and child, all under ids that begin with its own. The list lags, so the
  // current execution is named as well.
  const executions: Execution[] = kind === 'workflow' ? [{ workflowId: name }] : [];
  const query = `WorkflowId STARTS_WITH '${name}'`;
  for await (const { workflowId, runId, startTime } of temporal.workflow.list({ query })) {
    // A later render is of a new project that has the erased one's name.
    if (kind === 'workflow' || startTime <= since) executions.push({ workflowId, runId });
  }
  await deleteHistories(temporal, executions);
  // Only now, so that those renders add nothing to a cache that has been emptied.
  if (kind === 'renders') await announceErasure(db);
  return true;
}

async function eraseJournalOf({ db, storage }: Pick<Services, 'db' | 'storage'>, run: string): Promise<void> {
  const places = await journalPlacesOf(db, run);
  if (!places) return;
  await eraseFromJournal(storage, places.chain, places.from, places.to);
  for (const entry of places.entries) await storage.removeMarker(entry);
}

/** Histories hold requests and signals. Temporal terminates a workflow that is still running. */
async function deleteHistories(temporal: Services['temporal'], executions: Execution[]): Promise<void> {
  for (const workflowExecution of executions) {
    await temporal.workflowService
      .deleteWorkflowExecution({ namespace: temporal.options.namespace, workflowExecution })
      .catch((error) => {
        if (!isGrpcServiceError(error) || error.code !== NOT_FOUND) throw error;
      });
  }
}

/** This machine's cache names its entries for their content, so those of one project cannot be told from the rest. */
export async function emptyCacheAfterErasure({ db, storage }: Services): Promise<void> {
  await emptyLocalCache(storage, await lastErasure(db));
}

export const trimCache = ({ db, env }: Services) => trimSharedCache(db, env.GREENLIGHT_SHARED_CACHE_MB * 1e6);

/** Finishes erasures and expiries: deletes their files from storage, and their histories from Temporal. */
export async function runPendingDeletions(services: Services): Promise<void> {
  await expireUnlisted(services.db);
  const due = await pendingDeletions(services.db, DELETIONS_PER_SWEEP);
  if (due.some(({ kind }) => kind === 'file')) await announceErasure(services.db);
  for (const deletion of due) {
    // One that fails goes to the back of the queue, so that it holds up no other.
    const done = await remove(services, deletion).catch(async (error) => {
      await postponeDeletion(services.db, deletion);
      throw error;
    });
    await (done ? finishDeletion : postponeDeletion)(services.db, deletion);
  }
  await emptyCacheAfterErasure(services);
}

/** Clears away old journal entries, and what killed processes left: temporary files, and files that they never saved. */
export async function sweepStorage({ db, storage }: Services): Promise<void> {
  await storage.clearOldScratch();
  await expireArrivals(db, storage);
  await expireJournal(storage);
  await sweepSharedCache(db, storage);
}
