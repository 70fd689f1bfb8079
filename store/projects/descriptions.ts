// An asset's bytes never change. What is known of them does, when they are read again or repaired.
import { Refusal } from '../../domain/errors.ts';
import type { Asset, MediaFacts, NormalisedCopy, Repair } from '../../domain/projects/asset.ts';
import { type Db, json } from '../db.ts';
import { type AssetRow, toAsset } from './assets.ts';

export async function currentAsset(db: Db, id: string): Promise<Asset> {
  const row = await db.first<AssetRow>`select id, name, file, facts, origin from assets where id = ${id}`;
  if (!row) throw new Refusal('not_found', `The library has no asset ${id}.`);
  return toAsset(row);
}

/**
 * Replaces the description of an asset that is `unread`. Where more is heard than was analysed, or at other times, the
 * pauses go, and so does a transcript that found no words.
 */
export async function saveFacts(db: Db, id: string, facts: MediaFacts): Promise<Asset> {
  const isRepaired = facts.repairs !== undefined;
  await db.run`
    with described as (
      update assets set facts = ${json(facts)}::jsonb || jsonb_strip_nulls(jsonb_build_object('holdsGenerated', facts->'holdsGenerated'))
      where id = ${id} and facts->'unread' is not null returning id
    )
    delete from analyses where asset_id in (select id from described) and (
      (${isRepaired} and kind = 'faces') or (${isRepaired || facts.sound?.tracks !== undefined}
        and (kind in ('pauses', 'alignment') or kind like 'chunk %'
          or (kind = 'transcript' and json_array_length(body->'words') = 0))))`;
  return currentAsset(db, id);
}

/** An `unread` asset keeps the description that it has. */
export async function keepFacts(db: Db, id: string): Promise<Asset> {
  await db.run`update assets set facts = facts - 'unread' where id = ${id}`;
  return currentAsset(db, id);
}

/** A copy that was made without this repair is let go. */
export async function noteRepair(db: Db, id: string, repair: Repair): Promise<Asset> {
  const added = json([repair]);
  await db.run`
    with lacking as (
      select id, copy_file from assets where id = ${id} and not coalesce(facts->'repairs', '[]') @> ${added}::jsonb for update
    ), noted as (
      update assets set facts = jsonb_set(facts - 'copy', '{repairs}', coalesce(facts->'repairs', '[]') || ${added}::jsonb)
      where id in (select id from lacking)
    )
    insert into leftovers (kind, name) select 'expired', copy_file from lacking where copy_file is not null
    on conflict (kind, name) do update set since = excluded.since`;
  return currentAsset(db, id);
}

/**
 * Ends the copy's arrival. If another worker's copy came first, or the asset has been erased, this one is let go.
 * Resolves to the asset with a copy that has these repairs.
 */
export async function saveCopy(db: Db, asset: Asset, copy: NormalisedCopy): Promise<Asset> {
  await db.run`
    with arrived as (
      delete from arrivals where id = (select id from arrivals where file = ${copy.file} order by id limit 1 for update skip locked)
    ), saved as (
      update assets set facts = jsonb_set(facts, '{copy}', ${json(copy)}::jsonb)
      where id = ${asset.id} and copy_file is null and facts->'repairs' = ${json(asset.repairs)}::jsonb returning id
    )
    insert into leftovers (kind, name) select 'expired', ${copy.file}::text where not exists (select from saved)
    on conflict (kind, name) do update set since = excluded.since`;
  const current = await currentAsset(db, asset.id);
  if (!current.copy) throw new Error(`${asset.name} turned out to need another repair.`);
  return current;
}
