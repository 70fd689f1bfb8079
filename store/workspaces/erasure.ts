import { Refusal } from '../../domain/errors.ts';
import { derivedId } from '../../domain/hash.ts';
import type { EventData } from '../../domain/runs/events.ts';
import { count } from '../../domain/words.ts';
import { type Db, json } from '../db.ts';

/** How many of each were erased. */
export interface Erased {
  runs: number;
  assets: number;
}

/** The tables that hold amounts. */
const BOOKS = ['ledger', 'balances', 'purchases', 'provider_jobs', 'runs', 'events'];

/** Where erased runs are kept: it has no revisions, and a name that nobody can type. */
export const erasedProjectOf = (workspace: string): string => derivedId('erased', workspace);

/** Erasing under a run would lose track of what it is buying. */
export async function requireQuiet(db: Db, workspace: string, project?: string): Promise<void> {
  const { busy } = await db.one<{ busy: number }>`
    select count(*) as busy from runs r
    where workspace_id = ${workspace} and project_id = coalesce(${project}, project_id) and (
      exists (select from runs where root_id = r.root_id and ended_at is null)
      or exists (select from purchases where run_id = r.id and state in ('reserved', 'submitting', 'submitted')))`;
  if (busy === 0) return;
  throw new Refusal('conflict', `It has ${count(busy, 'run')} under way. Cancel them, or let them end, and try again.`);
}

/** A large erasure may think between statements for longer than an ordinary transaction is allowed to. */
const beginErasing = (tx: Db) => tx.run`set local idle_in_transaction_session_timeout = '2min'`;

async function eraseRuns(tx: Db, workspace: string, by: string, project?: string): Promise<number> {
  const nowhere = erasedProjectOf(workspace);
  await tx.run`insert into projects (id, workspace_id, name) values (${nowhere}, ${workspace}, ' erased') on conflict do nothing`;
  const { ids } = await tx.one<{ ids: string[] }>`
    with erased as (
      update runs set erased_at = now(), project_id = ${nowhere}, request = '', inputs = '{}', metadata = '{}', remarks = '[]',
        steer = null, script = null, plans = '[]', failure = null, cancelled_by = null
      where workspace_id = ${workspace} and project_id = coalesce(${project}, project_id) and erased_at is null returning id
    )
    select array(select id from erased) as ids`;
  await tx.run`delete from decisions where owner = any(${ids})`;
  // An unknown purchase stays unconfirmed, and is no longer searched for.
  await tx.run`
    update purchases set "order" = '{}', request = null, fault = null, asset_id = null,
      ticket = jsonb_build_object('id', ticket->'id'), checked_at = now() + interval '1 year'
    where run_id = any(${ids})`;
  // Calls to a language model hold only counts of tokens, which the monthly report needs.
  await tx.run`delete from events where run_id = any(${ids}) and type <> 'model_called'`;
  await tx.run`insert into events (run_id, type, data) select unnest(${ids}::text[]), 'erased', ${json({ by } satisfies EventData['erased'])}`;
  // An occurrence stays, so that it is still never bought twice.
  await tx.run`select erase_dependents('runs', format('id = any(%L)', ${ids}::text[]), ${[...BOOKS, 'occurrences']}::regclass[])`;
  await tx.run`insert into leftovers (kind, name) select 'workflow', unnest(${ids}::text[]) on conflict do nothing`;
  return ids.length;
}

async function eraseAssets(tx: Db, workspace: string, ids?: string[]): Promise<number> {
  await tx.run`
    select erase_dependents('assets', format('workspace_id = %L and id = any(coalesce(%L, array[id]))', ${workspace}::text, ${ids}::text[]),
      ${BOOKS}::regclass[])`;
  const { assets } = await tx.one<{ assets: number }>`
    with erased as (
      delete from assets where workspace_id = ${workspace} and (${ids}::text[] is null or id = any(${ids})) returning file
    ), left_over as (
      insert into leftovers (kind, name) select distinct 'file', file from erased on conflict (kind, name) do update set since = excluded.since
    )
    select count(*) as assets from erased`;
  return assets;
}

/** Media that only this project names, and the files that it was exported to. */
async function mediaOf(tx: Db, workspace: string, { id, name }: { id: string; name: string }): Promise<string[]> {
  const named = await tx.rows<{ id: string; file: string }>`
    select id, file from assets where workspace_id = ${workspace} and regexp_replace(name, '[.][^.]+$', '') = ${name}`;
  // An import's id is derived from its name too, so one that happens to share the project's is not among these.
  const exported = named
    .filter((asset) => asset.id === derivedId('asset', workspace, asset.file))
    .map((asset) => asset.id);
  const { ids } = await tx.one<{ ids: string[] }>`
    select array(
      select asset from (
        select asset, project_id from asset_mentions where workspace_id = ${workspace}
        union all select unnest(${exported}::text[]), ${id}::text) mentions
      group by asset having bool_and(project_id is not distinct from ${id})) as ids`;
  return ids;
}

export const eraseProject = (db: Db, workspace: string, project: { id: string; name: string }, by: string) =>
  db.transaction(async (tx): Promise<Erased> => {
    await beginErasing(tx);
    // Holds off new runs and saves.
    await tx.run`select from projects where id = ${project.id} for update`;
    await requireQuiet(tx, workspace, project.id);
    const media = await mediaOf(tx, workspace, project);
    const runs = await eraseRuns(tx, workspace, by, project.id);
    await tx.run`select erase_dependents('projects', format('id = %L', ${project.id}::text), ${BOOKS}::regclass[])`;
    await tx.run`delete from projects where id = ${project.id}`;
    return { runs, assets: await eraseAssets(tx, workspace, media) };
  });

export const eraseWorkspace = (db: Db, workspace: string, by: string) =>
  db.transaction(async (tx): Promise<Erased> => {
    await beginErasing(tx);
    await tx.run`select from workspaces where id = ${workspace} for update`;
    await requireQuiet(tx, workspace);
    const erased = { runs: await eraseRuns(tx, workspace, by), assets: await eraseAssets(tx, workspace) };
    await tx.run`update runs set rule_id = null where workspace_id = ${workspace}`;
    await tx.run`
      select erase_dependents('projects', format('workspace_id = %L', ${workspace}::text), ${BOOKS}::regclass[]),
        erase_dependents('workspaces', format('id = %L', ${workspace}::text), ${[...BOOKS, 'projects']}::regclass[])`;
    await tx.run`delete from projects where workspace_id = ${workspace} and id <> ${erasedProjectOf(workspace)}`;
    await tx.run`delete from brakes where scope = ${workspace}`;
    await tx.run`update workspaces set erased_at = now(), settings = '{}' where id = ${workspace}`;
    return erased;
  });

export interface PendingDeletion {
  /** An `expired` file was not erased, so what is cached of it may stay. */
  kind: 'file' | 'expired' | 'workflow';
  name: string;
  since: Date;
  /** Another asset has the same bytes. */
  shared: boolean;
}

export const pendingDeletions = (db: Db, most: number): Promise<PendingDeletion[]> => db.rows`
  select kind, name, since, exists (select from assets where file = l.name) as shared from leftovers l order by since limit ${most}`;

export const finishDeletion = (db: Db, { kind, name }: PendingDeletion) =>
  db.run`delete from leftovers where kind = ${kind} and name = ${name}`;

export const postponeDeletion = (db: Db, { kind, name }: PendingDeletion) =>
  db.run`update leftovers set since = clock_timestamp() where kind = ${kind} and name = ${name}`;
