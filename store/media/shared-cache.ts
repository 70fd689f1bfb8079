// The part of the render cache that all workers share. Postgres lists it, and storage holds its files.
import { rm, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Db } from '../db.ts';
import type { Storage } from './storage.ts';

const SHARED_FOLDER = 'cache/shared';
const fileOf = (id: string) => `${SHARED_FOLDER}/${id}`;

/** What an entry is made for, and so is erased with. Workspaces share nothing. */
export interface CacheOwner {
  workspace: string;
  project?: string;
  asset?: string;
}

export interface SharedEntry {
  id: string;
  name: string;
  bytes: number;
}

export function openSharedCache({ db, storage }: { db: Db; storage: Storage }, owner: CacheOwner) {
  const { workspace, project, asset } = owner;
  return {
    /** By name. Those that are found count as just used. */
    async find(names: string[]): Promise<Map<string, SharedEntry>> {
      const entries = await db.rows<SharedEntry>`
        with found as (
          select id, name, bytes from cache_entries where workspace_id = ${workspace} and name = any(${names}) and stored
        ), used as (
          update cache_entries set used_at = now()
          where id in (select id from cache_entries where id in (select id from found) for update skip locked)
        )
        select id, name, bytes from found`;
      return new Map(entries.map((entry) => [entry.name, entry]));
    },

    /** False if its file has gone or is cut short, and it is then forgotten. */
    async fetch({ id, bytes }: SharedEntry, path: string): Promise<boolean> {
      if ((await storage.fetchNamed(fileOf(id), path)) && (await stat(path)).size === bytes) return true;
      await rm(path, { force: true });
      await db.run`delete from cache_entries where id = ${id}`;
      return false;
    },

    async add(name: string, path: string): Promise<void> {
      const { id } = await db.one<{ id: string }>`
        insert into cache_entries (workspace_id, project_id, asset_id, name, bytes)
        values (${workspace}, ${project}, ${asset}, ${name}, ${(await stat(path)).size}) returning id`;
      await storage.putNamed(fileOf(id), path);
      const wasErased = (await db.run`update cache_entries set stored = true where id = ${id}`) === 0;
      if (wasErased) await removeCachedFile(storage, id);
    },

    async discard(names: string[]): Promise<void> {
      await db.run`delete from cache_entries where workspace_id = ${workspace} and name = any(${names})`;
    },
  };
}

export type SharedCache = ReturnType<typeof openSharedCache>;

export const removeCachedFile = (storage: Storage, id: string): Promise<void> => storage.removeMarker(fileOf(id));

/**
 * Evicts the least recently used entries, down to a size. Those of a render under way stay, and so do those of the last
 * minute, which a player may be about to read.
 */
export const trimSharedCache = (db: Db, maxBytes: number) => db.run`
  with ranked as (select id, sum(bytes) over (order by used_at desc, id) as total from cache_entries),
    needed as (select unnest(entries) as name from render_plans where used_at > now() - interval '15 minutes')
  delete from cache_entries where id in (
    select id from cache_entries e join ranked using (id)
    where total > ${maxBytes}::float8 and used_at < now() - interval '1 minute'
      and not exists (select from needed where name = e.name)
    for update of e skip locked)`;

/** Clears away what a crash or a restore left: rows whose file never came, and files that have no row. */
export async function sweepSharedCache(db: Db, storage: Storage): Promise<void> {
  await db.run`delete from cache_entries where not stored and used_at < now() - interval '1 hour'`;
  await db.run`delete from render_plans where used_at < now() - interval '1 day'`;
  const ids: string[] = [];
  for await (const file of storage.markersUnder(SHARED_FOLDER)) ids.push(basename(file));
  await db.run`
    insert into leftovers (kind, name) select 'cached', file from unnest(${ids}::text[]) file
    where not exists (select from cache_entries where id = file) on conflict do nothing`;
}
