import { requireWithin } from '../../domain/limits.ts';
import { type Installed, MAX_PACKS } from '../../domain/tools/plugins/pack.ts';
import { type Db, json } from '../db.ts';

/** Replaces any pack of the same name. */
export const savePlugin = (db: Db, workspace: string, { pack, signer }: Installed, by: string) =>
  db.transaction(async (tx) => {
    await tx.run`
      insert into plugins (workspace_id, name, pack, signer, installed_by)
      values (${workspace}, ${pack.name}, ${json(pack)}, ${signer}, ${by})
      on conflict (workspace_id, name) do update set pack = excluded.pack, signer = excluded.signer,
        installed_by = excluded.installed_by, installed_at = clock_timestamp()`;
    const { total } = await tx.one<{ total: number }>`
      select count(*) as total from plugins where workspace_id = ${workspace}`;
    requireWithin(total, MAX_PACKS, 'Plugins in a workspace');
  });

export const deletePlugin = async (db: Db, workspace: string, name: string): Promise<boolean> =>
  (await db.run`delete from plugins where workspace_id = ${workspace} and name = ${name}`) > 0;
