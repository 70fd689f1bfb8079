import { z } from 'zod';
import { type Db, json } from '../db.ts';
import type { Rows } from '../schemas.ts';

/** From `since` up to `until`. With no workspace, the whole installation. */
export interface Period {
  workspace?: string;
  since: string;
  until: string;
}

export const money = { credits: z.int(), dollars: z.number() };

export const modelSpend = z.object({ provider: z.string(), model: z.string(), purchases: z.int(), ...money });

/** A charge counts in the month that it was made, and a refund in the month that it was given. */
export const spendByModel = (db: Db, { workspace, since, until }: Period): Rows<typeof modelSpend> => db.rows`
  select provider, model, count(*) filter (where kind = 'charge') as purchases, sum(credits)::bigint as credits,
    (sum(micros) / 1e6)::float8 as dollars
  from spending where workspace = coalesce(${workspace}, workspace) and at >= ${since} and at < ${until} group by 1, 2 order by 1, 2`;

export const unconfirmedCharge = z.object({
  run: z.string(),
  provider: z.string(),
  model: z.string(),
  job: z.string().nullable(),
  credits: z.int(),
  at: z.date(),
});

export const unconfirmedCharges = (
  db: Db,
  { workspace, since, until }: Period,
): Rows<typeof unconfirmedCharge> => db.rows`
  select run, provider, model, job, credits, at from spending
  where workspace = coalesce(${workspace}, workspace) and at >= ${since} and at < ${until} and unconfirmed order by at`;

export async function creditsGranted(db: Db, { workspace, since, until }: Period): Promise<number> {
  const { credits } = await db.one<{ credits: number }>`
    select coalesce(sum(credits), 0)::bigint as credits from ledger
    where kind = 'grant' and workspace_id = coalesce(${workspace}, workspace_id) and at >= ${since} and at < ${until}`;
  return credits;
}

export const tokenUse = z.object({
  model: z.string(),
  role: z.string(),
  calls: z.int(),
  inputTokens: z.int(),
  outputTokens: z.int(),
});

/** For work that is no run's own: a template that is written, or the highlights that every run on a recording shares. */
export const recordTokens = (db: Db, workspace: string, use: z.infer<typeof tokenUse>) =>
  db.run`insert into model_calls (workspace_id, data) values (${workspace}, ${json(use)})`;

export const tokensUsed = (db: Db, { workspace, since, until }: Period): Rows<typeof tokenUse> => db.rows`
  select data->>'model' as model, data->>'role' as role, coalesce(sum((data->>'calls')::numeric), 0)::bigint as calls,
    coalesce(sum((data->>'inputTokens')::numeric), 0)::bigint as "inputTokens",
    coalesce(sum((data->>'outputTokens')::numeric), 0)::bigint as "outputTokens"
  from (
    select workspace_id, at, data from events join runs r on r.id = run_id where type = 'model_called'
    union all select workspace_id, at, data from model_calls) called
  where workspace_id = coalesce(${workspace}, workspace_id) and at >= ${since} and at < ${until}
  group by 1, 2 order by 1, 2`;

export const spend = z.object({ period: z.string(), name: z.string().nullable(), ...money });

export type SpendGroup = 'project' | 'model' | 'schedule' | `metadata.${string}`;

/** The rows of a batch count toward the project, the schedule and the metadata of the run that was approved. */
export const spendOverTime = (
  db: Db,
  { workspace, since, until }: Period,
  by: SpendGroup,
  per: string,
): Rows<typeof spend> => db.rows`
  select to_char(at at time zone 'utc', case ${per} when 'day' then 'YYYY-MM-DD' else 'YYYY-MM' end) as period,
    case ${by} when 'model' then model when 'schedule' then (select schedule_id from runs where id = top.chain)
      when 'project' then case when top.erased_at is null then p.name end
      else top.metadata->>substr(${by}, length('metadata.') + 1) end as name,
    sum(credits)::bigint as credits, (sum(micros) / 1e6)::float8 as dollars
  from spending s join runs r on r.id = s.run join runs top on top.id = r.root_id join projects p on p.id = top.project_id
  where workspace = ${workspace} and at >= ${since} and at < ${until} group by 1, 2 order by 1, 3 desc, 2`;

export const auditEntry = z.object({
  id: z.int(),
  at: z.date(),
  /** Null for a change to the workspace itself. */
  run: z.string().nullable(),
  project: z.string().nullable(),
  type: z.string(),
  by: z.string().nullable(),
  data: z.record(z.string(), z.unknown()),
});
export type AuditEntry = z.infer<typeof auditEntry>;

export const auditEntries = (
  db: Db,
  { workspace, since, until }: Period,
  after: number,
  limit: number,
): Promise<AuditEntry[]> =>
  db.rows`
    select *, data->>'by' as by from (
      (select e.id, at, run_id as run, case when r.erased_at is null then p.name end as project, type, data
        from events e join runs r on r.id = e.run_id join projects p on p.id = r.project_id
        where r.workspace_id = ${workspace} and e.id > ${after} and at >= ${since} and at < ${until} order by e.id limit ${limit})
      union all (select id, at, null, null, type, data from workspace_events
        where workspace_id = ${workspace} and id > ${after} and at >= ${since} and at < ${until} order by id limit ${limit})
    ) entries order by id limit ${limit}`;

export const recordChange = (db: Db, workspace: string, type: string, data: object) =>
  db.run`insert into workspace_events (workspace_id, type, data) values (${workspace}, ${type}, ${json(data)})`;
