import { Refusal } from '../../domain/errors.ts';
import { derivedId } from '../../domain/hash.ts';
import { renderIdPrefix } from '../../domain/projects/renders.ts';
import type { EventData } from '../../domain/runs/events.ts';
import { count, listed, quoted } from '../../domain/words.ts';
import { type Db, json } from '../db.ts';
import { lockFile } from '../media/arrivals.ts';
import type { Storage } from '../media/storage.ts';

/** How many of each were erased. */
export interface Erased {
  runs: number;
  assets: number;
}

/** The tables whose rows outlive an erasure, because the ledger refers to them or reports count them. */
const KEPT_TABLES = ['ledger', 'balances', 'purchases', 'provider_jobs', 'runs', 'events', 'model_calls'];

const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => id);

/** The project that erased runs are moved to. It has no revisions, and a name that nobody can type. */
export const erasedProjectOf = (workspace: string): string => derivedId('erased', workspace);

/** Erasing under a run would lose track of what it is buying. */
async function requireEnded(db: Db, runs: string[]): Promise<void> {
  const { busy } = await db.one<{ busy: number }>`
    select count(*) as busy from runs r
    where id = any(${runs}) and (exists (select from runs where root_id = r.root_id and ended_at is null)
      or exists (select from purchases where run_id = r.id and state in ('reserved', 'submitting', 'submitted')))`;
  if (busy === 0) return;
  throw new Refusal('conflict', `It has ${count(busy, 'run')} under way. Cancel them, or let them end, and try again.`);
}

/** The workspace's runs that are still to erase. Refuses if any is under way. */
export async function erasableRuns(db: Db, workspace: string): Promise<string[]> {
  const runs = await db.rows<{
    id: string;
  }>`select id from runs where workspace_id = ${workspace} and erased_at is null`;
  await requireEnded(db, idsOf(runs));
  return idsOf(runs);
}

/** A large erasure may pause between statements for longer than an ordinary transaction is allowed to. */
const beginErasing = (tx: Db) => tx.run`set local idle_in_transaction_session_timeout = '2min'`;

async function eraseRuns(tx: Db, workspace: string, ids: string[], by: string): Promise<number> {
  const nowhere = erasedProjectOf(workspace);
  await tx.run`insert into projects (id, workspace_id, name) values (${nowhere}, ${workspace}, ' erased') on conflict do nothing`;
  await tx.run`
    update runs set erased_at = now(), project_id = ${nowhere}, request = '', inputs = '{}', metadata = '{}', remarks = '[]',
      steer = null, script = null, plans = '[]', failure = null, cancelled_by = null, input_hashes = null
    where id = any(${ids})`;
  await tx.run`delete from decisions where owner = any(${ids})`;
  // An unknown purchase stays unconfirmed, and is no longer searched for.
  await tx.run`
    update purchases set "order" = '{}', request = null, fault = null, asset_id = null,
      ticket = jsonb_build_object('id', ticket->'id'),
      checked_at = case when state = 'unknown' then now() + interval '1 year' else checked_at end
    where run_id = any(${ids})`;
  // Calls to a language model hold only counts of tokens, which the monthly report needs.
  await tx.run`delete from events where run_id = any(${ids}) and type <> 'model_called'`;
  await tx.run`insert into events (run_id, type, data) select unnest(${ids}::text[]), 'erased', ${json({ by } satisfies EventData['erased'])}`;
  // An occurrence stays, so that it is still never bought twice.
  await tx.run`select erase_dependents('runs', format('id = any(%L)', ${ids}::text[]), ${[...KEPT_TABLES, 'occurrences']}::regclass[])`;
  await tx.run`insert into leftovers (kind, name) select 'workflow', unnest(${ids}::text[]) on conflict do nothing`;
  return ids.length;
}

async function eraseAssets(tx: Db, ids: string[]): Promise<number> {
  await tx.run`select erase_dependents('assets', format('id = any(%L)', ${ids}::text[]), ${KEPT_TABLES}::regclass[])`;
  await tx.run`
    with erased as (delete from assets where id = any(${ids}) returning file, copy_file)
    insert into leftovers (kind, name) select distinct 'file', unnest(array_remove(array[file, copy_file], null)) from erased
    on conflict (kind, name) do update set since = excluded.since`;
  return ids.length;
}

const USERS: Record<string, string> = {
  recipe: 'a recipe',
  template: 'a template',
  schedule: 'a schedule',
  brand: 'the brand or the cast',
};

/** Refuses while anything uses the asset. An earlier revision counts, since it can be restored. */
export async function eraseAsset(tx: Db, { id, name }: { id: string; name: string }): Promise<void> {
  await tx.run`select from assets where id = ${id} for update`;
  const uses = await tx.rows<{ kind: string; project: string | null }>`
    select distinct kind, p.name as project from asset_uses left join projects p on p.id = project_id
    where asset_id = ${id} and kind <> 'export' order by project`;
  const users = uses.map(({ kind, project }) => (project ? `the project ${quoted(project)}` : `${USERS[kind]}`));
  if (users.length === 0) return void (await eraseAssets(tx, [id]));
  const wayOut = uses.every(({ project }) => project) ? ' It goes when the last project that used it is erased.' : '';
  throw new Refusal('conflict', `${quoted(name)} is used by ${listed([...new Set(users)])}.${wayOut}`);
}

/** A render that went on would put the erased media back in the library. */
const eraseRenders = (tx: Db, workspace: string, project?: string) => tx.run`
  insert into leftovers (kind, name) values ('renders', ${renderIdPrefix(workspace, project)})
  on conflict (kind, name) do update set since = excluded.since`;

/** The assets that this project uses and nothing else does. They are locked, so nothing else can start to. */
async function lockAssetsOnlyIn(tx: Db, project: string): Promise<string[]> {
  const lock = () => tx.rows<{ id: string }>`
    select id from assets a where id = any(array(select asset_id from asset_uses where project_id = ${project}))
      and not exists (select from asset_uses where asset_id = a.id and project_id is distinct from ${project} offset 0)
    order by id for update`;
  // The first statement cannot see a use that commits while it waits for a lock.
  await lock();
  return idsOf(await lock());
}

export const eraseProject = (db: Db, workspace: string, project: string, by: string) =>
  db.transaction(async (tx): Promise<Erased> => {
    await beginErasing(tx);
    // Holds off new runs and saves.
    await tx.run`select from projects where id = ${project} for update`;
    const own = await tx.rows<{ id: string }>`select id from runs where project_id = ${project}`;
    await requireEnded(tx, idsOf(own));
    const assets = await lockAssetsOnlyIn(tx, project);
    const runs = await eraseRuns(tx, workspace, idsOf(own), by);
    await tx.run`select erase_dependents('projects', format('id = %L', ${project}::text), ${KEPT_TABLES}::regclass[])`;
    await tx.run`delete from projects where id = ${project}`;
    await eraseRenders(tx, workspace, project);
    return { runs, assets: await eraseAssets(tx, assets) };
  });

export const eraseWorkspace = (db: Db, workspace: string, by: string) =>
  db.transaction(async (tx): Promise<Erased> => {
    await beginErasing(tx);
    await tx.run`select from workspaces where id = ${workspace} for update`;
    const runs = await erasableRuns(tx, workspace);
    // Holds off saves, which lock their project before any asset.
    await tx.run`select from projects where workspace_id = ${workspace} for update`;
    const assets = await tx.rows<{ id: string }>`select id from assets where workspace_id = ${workspace}`;
    const erased = { runs: await eraseRuns(tx, workspace, runs, by), assets: await eraseAssets(tx, idsOf(assets)) };
    await tx.run`update runs set rule_id = null where workspace_id = ${workspace}`;
    await tx.run`
      select erase_dependents('projects', format('workspace_id = %L', ${workspace}::text), ${KEPT_TABLES}::regclass[]),
        erase_dependents('workspaces', format('id = %L', ${workspace}::text), ${[...KEPT_TABLES, 'projects']}::regclass[])`;
    await tx.run`delete from projects where workspace_id = ${workspace} and id <> ${erasedProjectOf(workspace)}`;
    await eraseRenders(tx, workspace);
    await tx.run`delete from brakes where scope = ${workspace}`;
    await tx.run`update workspaces set erased_at = now(), settings = '{}' where id = ${workspace}`;
    return erased;
  });

/** Has every machine empty its own render cache. */
export const announceErasure = (db: Db) => db.run`update last_erasure set token = gen_random_uuid()`;

export const lastErasure = async (db: Db): Promise<string> =>
  (await db.one<{ token: string }>`select token from last_erasure`).token;

/** A backup holds this advisory lock, so that no file which its dump names is deleted before it is copied. */
export const BACKUP_LOCK = 7_100_001;

export interface PendingDeletion {
  /** A `file` was erased, where another merely `expired`. `cached` is a file of the shared render cache. */
  kind: 'file' | 'expired' | 'workflow' | 'renders' | 'cached';
  name: string;
  since: Date;
}

export const pendingDeletions = (db: Db, most: number): Promise<PendingDeletion[]> => db.rows`
  select kind, name, since from leftovers l
  where (select pg_try_advisory_xact_lock_shared(${BACKUP_LOCK})) and not exists (select from arrivals where file = l.name)
  order by since limit ${most}`;

/** Deletes a file from storage, unless something needs it. Resolves to false if it has to be looked at again later. */
export const deleteFile = (db: Db, storage: Storage, { name, since }: PendingDeletion) =>
  db.transaction(async (tx): Promise<boolean> => {
    await beginErasing(tx);
    const { noBackup, restored } = await tx.one<{ noBackup: boolean; restored: boolean }>`
      select pg_try_advisory_xact_lock_shared(${BACKUP_LOCK}) as "noBackup",
        exists (select from restores where lost_until > ${since}) as restored`;
    const { arriving, saved } = await lockFile(tx, name);
    if (saved) return true;
    if (arriving || !noBackup) return false;
    // After a restore, a file that was stored again may belong to an asset that was lost, so it stays.
    return (await storage.remove(name, since)) || restored;
  });

/** One that was asked for again meanwhile stays. A `Date` is less exact than the column. */
export const finishDeletion = (db: Db, { kind, name, since }: PendingDeletion) => db.run`
  delete from leftovers where kind = ${kind} and name = ${name} and since < ${since}::timestamptz + interval '2 ms'`;

export const postponeDeletion = (db: Db, { kind, name }: PendingDeletion) =>
  db.run`update leftovers set since = clock_timestamp() where kind = ${kind} and name = ${name}`;
