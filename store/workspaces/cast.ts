import { type KeptEntry, keyOf } from '../../domain/workspaces/cast.ts';
import type { Db } from '../db.ts';

export const castOf = async (db: Db, workspace: string): Promise<KeptEntry[]> =>
  (await db.one<{ entries: KeptEntry[] }>`select cast_of(${workspace}) as entries`).entries;

export const saveCastEntry = (
  db: Db,
  workspace: string,
  { kind, name, look, pictures, voice, ambience }: KeptEntry,
) => db.run`
  insert into cast_entries (workspace_id, kind, key, name, look, pictures, voice, ambience)
  values (${workspace}, ${kind}, ${keyOf(name)}, ${name}, ${look}, ${pictures}::text[], ${voice}, ${ambience})
  on conflict (workspace_id, kind, key) do update
  set name = excluded.name, look = excluded.look, pictures = excluded.pictures, voice = excluded.voice, ambience = excluded.ambience`;

export const deleteCastEntry = (db: Db, workspace: string, kind: KeptEntry['kind'], name: string) =>
  db.run`delete from cast_entries where workspace_id = ${workspace} and kind = ${kind} and key = ${keyOf(name)}`;
