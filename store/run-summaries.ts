import type { Failure } from '../domain/failure.ts';
import type { Plan } from '../domain/plan/plan.ts';
import type { Question } from '../domain/plan/references.ts';
import type { RunStatus } from '../domain/run.ts';
import type { Db } from './db.ts';
import type { StepOutcome } from './runs.ts';

/** Everything that is shown of a run: a row of the run_summaries view. */
export interface RunSummary {
  id: string;
  project: string;
  request: string;
  status: RunStatus;
  since: Date;
  metadata: Record<string, unknown>;
  plans: Plan[];
  failure: Failure | null;
  ceiling: number;
  held: number;
  spent: number;
  available: number;
  monthLeft: number | null;
  parent: string | null;
  schedule: string | null;
  rule: string | null;
  createdAt: Date;
  endedAt: Date | null;
  retryOf: string | null;
  question: (Question & { id: string; since: string }) | null;
  wait: { reason: 'credits' | 'brake' | 'turn'; key: string; credits: number; since: string } | null;
  /** When its purchases began to queue, if all that are open are queued. */
  queuedSince: Date | null;
  workerSeenAt: Date | null;
  noWorker: boolean;
  progress: string | null;
  outcomes: StepOutcome[];
  spending: { step: number; spent: number; open: boolean }[];
  revisions: number[];
  projects: string[];
  outputs: { asset: string; name: string; file: string }[];
}

export const summaryOf = (db: Db, workspace: string, id: string): Promise<RunSummary | undefined> =>
  db.first`select * from run_summaries where id = ${id} and workspace = ${workspace}`;

/** Much cheaper than the whole summary, for those who poll. */
export const statusOf = async (db: Db, workspace: string, id: string): Promise<RunStatus | undefined> =>
  (
    await db.first<{
      status: RunStatus;
    }>`select status from run_summaries where id = ${id} and workspace = ${workspace}`
  )?.status;

/** Newest first. */
export function listSummaries(
  db: Db,
  workspace: string,
  filter: { status?: RunStatus; project?: string; limit: number },
) {
  const { status, project, limit } = filter;
  const stored = status === 'paused' ? 'running' : status;
  return db.rows<RunSummary>`
    select * from run_summaries
    where workspace = ${workspace} and parent is null and (${project}::text is null or project = ${project})
      and (${status}::text is null or ("storedStatus" = ${stored} and status = ${status}))
    order by "createdAt" desc limit ${limit}`;
}
