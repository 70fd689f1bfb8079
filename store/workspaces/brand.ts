import { type Brand, brand } from '../../domain/workspaces/workspace.ts';
import { type Db, json } from '../db.ts';

/** In one statement, so that two people changing different parts both get their way. Null clears a part. */
export async function changeBrand(db: Db, workspace: string, changes: object): Promise<Brand> {
  const row = await db.one<{ brand: unknown }>`
    update workspaces
    set settings = jsonb_set(settings, '{brand}', jsonb_strip_nulls(coalesce(settings->'brand', '{}') || ${json(changes)}))
    where id = ${workspace} returning settings->'brand' as brand`;
  return brand.parse(row.brand);
}
