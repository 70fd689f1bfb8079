import type { FilmBrief } from '../../domain/films/brief.ts';
import type { StepResult } from '../../domain/planning/step.ts';
import type { PlacedOrder } from '../../domain/purchases/failover.ts';
import { type Bought, filmKey, orderKey } from '../../domain/recipes/reuse.ts';
import { type Db, json } from '../db.ts';

/** Ties each chain to its row. One that has no run yet is left out. */
export const noteRowChains = (db: Db, rows: { identity: string; chain: string }[]) => db.run`
  insert into row_chains (identity, chain, project_id)
  select identity, chain, project_id from jsonb_to_recordset(${json(rows)}) as given (identity text, chain text),
    lateral (select project_id from runs where chain = given.chain and erased_at is null limit 1) made
  on conflict do nothing`;

interface BoughtRow extends Omit<Bought, 'key'> {
  identity: string;
  digest: string | null;
  order: PlacedOrder | null;
  brief: FilmBrief | null;
}

/** By identity: what each of these rows has bought and still has, the newest chain's first. */
export async function boughtByRows(db: Db, identities: string[]): Promise<Map<string, Bought[]>> {
  const rows = await db.rows<BoughtRow>`
    select identity, c.chain, step, digest, "order", brief, result from row_chains c, lateral (
      select step, digest, "order", null::json as brief, jsonb_build_object('asset', asset_id) as result from purchases
      where chain = c.chain and path = '' and state = 'settled' and fault is null and asset_id is not null
      union all
      select number, result->>'reused', null, brief, result from step_results s
      left join films f on (f.chain, f.step) = (s.chain, s.number) and f.finished_at is not null
      where s.chain = c.chain and s.status = 'done' and (result ? 'reused' or f.id is not null)
    ) bought
    where identity = any(${identities}) and result_is_kept(result)
    order by c.created_at desc, step`;
  const found = new Map<string, Bought[]>(identities.map((identity) => [identity, []]));
  for (const { identity, digest, order, brief, ...bought } of rows) {
    const key = brief ? filmKey(brief) : order ? orderKey(order, digest ?? undefined) : digest;
    if (key) found.get(identity)?.push({ ...bought, key });
  }
  return found;
}

/** The row's jobs that a stopped run of another chain has paid for, and that have yet to deliver. A film's has no `key`. */
export async function jobsLeftRunning(
  db: Db,
  identity: string,
  chain: string,
): Promise<{ id: string; key?: string }[]> {
  const jobs = await db.rows<{ id: string; path: string; digest: string; order: PlacedOrder }>`
    select id, path, digest, "order" from row_chains join purchases using (chain)
    where identity = ${identity} and chain <> ${chain} and state = 'submitted'`;
  return jobs.map(({ id, path, digest, order }) => ({ id, key: path ? undefined : orderKey(order, digest) }));
}

/** Whether the file and the projects of a result are still there. */
export const isKept = async (db: Db, result: StepResult): Promise<boolean> =>
  (await db.one<{ kept: boolean }>`select result_is_kept(${json(result)}) as kept`).kept;
