import { z } from 'zod';
import type { Order } from '../../domain/purchases/order.ts';
import type { Db } from '../db.ts';
import { pieceOfPath } from '../films/takes.ts';
import type { AssetRow } from '../projects/assets.ts';
import { type Rows, runStatus } from '../schemas.ts';

const span = { id: z.string(), startedAt: z.date(), endedAt: z.date().nullable() };

export const jobFacts = z.object({
  ...span,
  step: z.int(),
  state: z.string(),
  money: z.string(),
  credits: z.int(),
  failures: z.int(),
  problem: z.string().nullable(),
});
type TracedJob = z.infer<typeof jobFacts> & { path: string; order: Order; asset: AssetRow | null };

/** A run's purchases, in plan order. */
export async function jobsOf(db: Db, run: string, withPieces: boolean) {
  const jobs = await db.rows<TracedJob>`
    select p.id, p.step, p.path, p."order", p.state, p.money, p.credits, p.failures,
      p.fault->>'reason' as problem, p.created_at as "startedAt",
      case when p.state in ('settled', 'released') then (
        select at from ledger where purchase_id = p.id and hold = p.hold and kind in ('charge', 'release')
      ) end as "endedAt",
      (select to_json(a) from (select id, name, file, facts, origin from assets where id = p.asset_id) a) as asset
    from purchases p where p.run_id = ${run} and (${withPieces} or p.path = '') order by p.step, p.created_at`;
  return jobs.map(({ path, ...job }) => ({ ...job, piece: pieceOfPath(path) }));
}

export const relatedRun = z.object({
  ...span,
  relation: z.enum(['row', 'retry']),
  request: z.string(),
  status: runStatus,
  spent: z.int(),
});

export const runsUnder = (db: Db, run: string): Rows<typeof relatedRun> => db.rows`
  select id, case when parent_id = ${run} then 'row' else 'retry' end as relation, request, status, spent,
    created_at as "startedAt", ended_at as "endedAt"
  from runs where parent_id = ${run} or retry_of = ${run} order by created_at`;
