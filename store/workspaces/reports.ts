import { type Db, json } from '../db.ts';

/** From `since` up to `until`. With no workspace, the whole installation. */
export interface Period {
  workspace?: string;
  since: string;
  until: string;
}

interface ModelSpend {
  provider: string;
  model: string;
  purchases: number;
  credits: number;
  dollars: number;
}

/** A charge counts in the month that it was made, and a refund in the month that it was given. */
export const spendByModel = (db: Db, { workspace, since, until }: Period): Promise<ModelSpend[]> => db.rows`
  select provider, model, count(*) filter (where kind = 'charge') as purchases, sum(credits)::bigint as credits,
    (sum(micros) / 1e6)::float8 as dollars
  from spending where workspace = coalesce(${workspace}, workspace) and at >= ${since} and at < ${until} group by 1, 2 order by 1, 2`;

interface UnconfirmedCharge {
  run: string;
  provider: string;
  model: string;
  job: string | null;
  credits: number;
  at: Date;
}

export const unconfirmedCharges = (
  db: Db,
  { workspace, since, until }: Period,
): Promise<UnconfirmedCharge[]> => db.rows`
  select run, provider, model, job, credits, at from spending
  where workspace = coalesce(${workspace}, workspace) and at >= ${since} and at < ${until} and unconfirmed order by at`;

export async function creditsGranted(db: Db, { workspace, since, until }: Period): Promise<number> {
  const { credits } = await db.one<{ credits: number }>`
    select coalesce(sum(credits), 0)::bigint as credits from ledger
    where kind = 'grant' and workspace_id = coalesce(${workspace}, workspace_id) and at >= ${since} and at < ${until}`;
  return credits;
}

interface TokenUse {
  model: string;
  role: string;
  calls: number;
  inputTokens: number;
  outputTokens: number;
}

export const tokensUsed = (db: Db, { workspace, since, until }: Period): Promise<TokenUse[]> => db.rows`
  select data->>'model' as model, data->>'role' as role, coalesce(sum((data->>'calls')::numeric), 0)::bigint as calls,
    coalesce(sum((data->>'inputTokens')::numeric), 0)::bigint as "inputTokens",
    coalesce(sum((data->>'outputTokens')::numeric), 0)::bigint as "outputTokens"
  from events e join runs r on r.id = e.run_id
  where type = 'model_called' and workspace_id = coalesce(${workspace}, workspace_id) and at >= ${since} and at < ${until}
  group by 1, 2 order by 1, 2`;

export interface Spend {
  period: string;
  name: string | null;
  credits: number;
  dollars: number;
}

/** The rows of a batch count toward the project and the schedule of the run that was approved. */
export const spendOverTime = (
  db: Db,
  { workspace, since, until }: Period,
  by: string,
  per: string,
): Promise<Spend[]> => db.rows`
  select to_char(at at time zone 'utc', case ${per} when 'day' then 'YYYY-MM-DD' else 'YYYY-MM' end) as period,
    case ${by} when 'model' then model when 'schedule' then top.schedule_id
      else case when top.erased_at is null then p.name end end as name,
    sum(credits)::bigint as credits, (sum(micros) / 1e6)::float8 as dollars
  from spending s join runs r on r.id = s.run join runs top on top.id = r.root_id join projects p on p.id = top.project_id
  where workspace = ${workspace} and at >= ${since} and at < ${until} group by 1, 2 order by 1, 3 desc`;

export interface AuditEntry {
  id: number;
  at: Date;
  /** Null for a change to the workspace itself. */
  run: string | null;
  project: string | null;
  type: string;
  by: string | null;
  data: Record<string, unknown>;
}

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
