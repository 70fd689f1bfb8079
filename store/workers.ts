import type { WorkerAccount } from '../domain/purchases/accounts.ts';
import type { ProviderFacts } from '../domain/purchases/provider.ts';
import { WORKFLOW_VERSION } from '../domain/runs/run.ts';
import { type Db, json } from './db.ts';

export const recordWorkerHeartbeat = (
  db: Db,
  id: string,
  providers: string[],
  ownDefinitions: ProviderFacts[] = [],
  accounts: Record<string, WorkerAccount> = {},
) => db.run`
  with gone as (delete from workers where seen_at < now() - interval '1 hour' and id <> ${id})
  insert into workers (id, seen_at, providers, definitions, accounts, workflow_version)
  values (${id}, now(), ${providers}, ${json(ownDefinitions)}, ${json(accounts)}, ${WORKFLOW_VERSION})
  on conflict (id) do update set seen_at = now(), providers = excluded.providers, definitions = excluded.definitions,
    accounts = excluded.accounts, workflow_version = excluded.workflow_version`;

/** A live worker sends its heartbeat every 5 s. */
export const hasOutdatedWorkers = async (db: Db): Promise<boolean> =>
  Boolean(
    await db.first`
      select from (
        select workflow_version, seen_at from workers
        union all select workflow_version, seen_at from media_workers where media_only
      ) w where workflow_version < ${WORKFLOW_VERSION} and seen_at > now() - interval '8 s'`,
  );

interface MediaWorker {
  id: string;
  encoder: string;
  partsAtOnce: number;
  mediaOnly: boolean;
}

export const recordMediaWorker = (db: Db, { id, encoder, partsAtOnce, mediaOnly }: MediaWorker) => db.run`
  with gone as (delete from media_workers where seen_at < now() - interval '1 hour' and id <> ${id})
  insert into media_workers (id, encoder, parts_at_once, media_only, workflow_version, seen_at)
  values (${id}, ${encoder}, ${partsAtOnce}, ${mediaOnly}, ${WORKFLOW_VERSION}, now())
  on conflict (id) do update set seen_at = now()`;

export const forgetMediaWorker = (db: Db, id: string) => db.run`delete from media_workers where id = ${id}`;

/** Those with an encoder, or all. */
export const liveMediaWorkers = (db: Db, encoder?: string) => db.one<{ workers: number; room: number }>`
  select count(*) as workers, coalesce(sum(parts_at_once), 0) as room from media_workers
  where seen_at > now() - interval '15 s' and encoder = coalesce(${encoder}, encoder)`;

export const hasLiveWorker = async (db: Db): Promise<boolean> =>
  Boolean(await db.first`select from workers where seen_at > now() - interval '15 s' limit 1`);

export const hasHadWorkers = async (db: Db): Promise<boolean> => Boolean(await db.first`select from workers limit 1`);
