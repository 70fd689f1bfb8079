import { type Db, json } from '../db.ts';
import type { CacheOwner } from '../media/shared-cache.ts';

/** `entries` are the names, in the shared cache, of everything that the render will join. */
export const saveRenderPlan = (db: Db, id: string, owner: CacheOwner, entries: string[], job: unknown) => db.run`
  insert into render_plans (id, workspace_id, project_id, asset_id, entries, job)
  values (${id}, ${owner.workspace}, ${owner.project}, ${owner.asset}, ${entries}, ${json(job)})
  on conflict (id) do update set used_at = now()`;

/** Also marks it as in use. Undefined once it has been erased, or has expired. */
export async function openRenderPlan(db: Db, id: string): Promise<unknown> {
  const row = await db.first<{ job: unknown }>`update render_plans set used_at = now() where id = ${id} returning job`;
  return row?.job;
}
