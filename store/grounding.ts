import { type Brand, brand } from '../domain/workspace.ts';
import { type Db, json } from './db.ts';

/** In one statement, so that two people changing different parts both get their way. Null clears a part. */
export async function changeBrand(db: Db, workspace: string, changes: object): Promise<Brand> {
  const row = await db.one<{ brand: unknown }>`
    update workspaces
    set settings = jsonb_set(settings, '{brand}', jsonb_strip_nulls(coalesce(settings->'brand', '{}') || ${json(changes)}))
    where id = ${workspace} returning settings->'brand' as brand`;
  return brand.parse(row.brand);
}

/** For each name or id, in order, the id of the newest asset that has it. */
export async function assetsCalled(db: Db, workspace: string, names: string[]): Promise<Map<string, string>> {
  const rows = await db.rows<{ wanted: string; id: string }>`
    select distinct on (place) wanted, id
    from unnest(${names}::text[]) with ordinality as given (wanted, place)
    join assets on workspace_id = ${workspace} and (lower(name) = lower(wanted) or id = wanted)
    order by place, created_at desc`;
  return new Map(rows.map(({ wanted, id }) => [wanted, id]));
}
