import type { Plan } from '../../domain/planning/plan.ts';
import type { Failure } from '../../domain/runs/failure.ts';
import type { RunStatus } from '../../domain/runs/run.ts';
import { type Db, json } from '../db.ts';
import type { Purchase } from '../purchases/purchases.ts';
import type { RunQuestion } from './questions.ts';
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
  question: (RunQuestion & { id: string; since: string }) | null;
  wait: {
    reason: 'credits' | 'brake' | 'turn';
    key: string;
    everywhere: boolean;
    credits: number;
    since: string;
  } | null;
  /** What a running run waits for at a provider. */
  jobWait: {
    reason: 'provider' | 'provider_queue' | 'provider_error' | 'provider_account' | 'restore';
    provider: string;
    job: string | null;
    stalledOn: Purchase['stalledOn'];
    detail: string | null;
    since: string;
  } | null;
  /** When it last recorded anything, if it should be working and that was over 8 s ago. */
  quietSince: Date | null;
  workerSeenAt: Date | null;
  noWorker: boolean;
  /** It awaits approval while spending is paused. */
  meetsBrake: boolean;
  /** It was cancelled while it ran, and not at its card. */
  wasInterrupted: boolean;
  progress: string | null;
  /** Its own, and those of the earlier runs of its chain. */
  outcomes: StepOutcome[];
  spending: { step: number; spent: number; open: boolean }[];
  revisions: number[];
  projects: string[];
  outputs: { asset: string; name: string; file: string }[];
}

export const summaryOf = (db: Db, workspace: string, id: string): Promise<RunSummary | undefined> =>
  db.first`
    select *, case when s.status = 'running' then job_wait_of(s.id, s."queuedSince") end as "jobWait",
      quiet_since(s.id, s.status) as "quietSince"
    from run_summaries s where id = ${id} and workspace = ${workspace}
      and not exists (select from runs where id = s.id and erased_at is not null)`;

/** Much cheaper than the whole summary, for those who poll. */
export async function statusOf(db: Db, workspace: string, id: string): Promise<RunStatus | undefined> {
  const run = await db.first<{ status: RunStatus }>`
    select status from run_summaries where id = ${id} and workspace = ${workspace}`;
  return run?.status;
}

export interface RunFilter {
  status?: RunStatus;
  open?: boolean;
  waiting?: string;
  project?: string;
  member?: string;
  schedule?: string;
  metadata?: Record<string, unknown>;
  since?: string;
  until?: string;
  minCredits?: number;
  maxCredits?: number;
  /** Failed or cancelled, with no retry yet. */
  retriable?: true;
}

/** A command line cannot tell 7 from "7", so text that reads as a number or a boolean matches both. */
function shapesOf(metadata: Record<string, unknown>): object[] {
  const readings = (value: unknown) =>
    typeof value === 'string' && /^(true|false|-?(0|[1-9]\d{0,14})(\.\d+)?)$/.test(value)
      ? [value, JSON.parse(value)]
      : [value];
  return Object.entries(metadata).reduce<object[]>(
    (shapes, [name, value]) => shapes.flatMap((shape) => readings(value).map((each) => ({ ...shape, [name]: each }))),
    [{}],
  );
}

/** Newest first, from after the run `before`. The rows of a batch are listed with their run, not here. */
export function listSummaries(db: Db, workspace: string, page: RunFilter & { before?: string; limit: number }) {
  const { limit, metadata = {}, ...rest } = page;
  const filter = { ...rest, metadata: Object.keys(metadata).length ? shapesOf(metadata) : undefined };
  return db.rows<RunSummary>`
    select s.*, case when s.status = 'running' then job_wait_of(s.id, s."queuedSince") end as "jobWait",
      quiet_since(s.id, s.status) as "quietSince"
    from unnest(find_runs(${workspace}, ${json(filter)}, ${limit})) with ordinality found (id, place),
      lateral (select * from run_summaries where id = found.id limit 1) s
    order by place`;
}
