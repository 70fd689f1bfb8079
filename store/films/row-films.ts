// What a batch's row has made of its films in its other chains, before its values or its recipe changed.
import type { FilmBrief } from '../../domain/films/brief.ts';
import type { TakeRef } from '../../domain/films/progress.ts';
import type { EarlierTake } from '../../domain/recipes/reuse.ts';
import type { Db } from '../db.ts';
import type { Run } from '../runs/runs.ts';
import { purchasePathOf } from './takes.ts';

/** The films whose board was approved and that were never finished: this step's first, and then the newest. */
export const unfinishedFilmsOfRow = (db: Db, run: Run, step: number) => db.rows<{ id: string; brief: FilmBrief }>`
  select f.id, brief from row_chains own join row_chains other using (identity) join films f on f.chain = other.chain
  where (own.project_id, own.chain) = (${run.project}, ${run.chain}) and other.chain <> own.chain
    and approved and finished_at is null
  order by step = ${step} desc, f.created_at desc`;

/**
 * What was delivered for this prompt and may serve as this take, the best first. That is nothing which a person had
 * redone, or which the row has in one of its present films. A take that is ordered already, or is a redo, gets none.
 */
export const earlierTakesFor = (db: Db, ref: TakeRef, prompt: string) => db.rows<EarlierTake>`
  with row_chain as (
    select other.chain from films f join row_chains own on (own.project_id, own.chain) = (f.asked_in, f.chain)
      join row_chains other using (identity)
    where f.id = ${ref.film}
  )
  select p.digest, p."order", p.asset_id as asset, used.verdict, coalesce(used.state = 'kept', false) as "wasKept"
  from films own join purchases p on p.chain in (table row_chain) and p.chain <> own.chain
  left join lateral (
    select shot, part, state, verdict, f.created_at from film_takes join films f on f.id = film_id
    where asset_id = p.asset_id and f.chain in (table row_chain) order by f.created_at desc limit 1
  ) used on true
  where own.id = ${ref.film} and p.path <> '' and p.state = 'settled' and p.fault is null and p.asset_id is not null
    and p."order"->>'prompt' = ${prompt} and used.state is distinct from 'replaced'
    and not exists (
      select from film_takes join films f on f.id = film_id
      left join step_results made on (made.chain, made.number) = (f.chain, f.step)
      where asset_id = p.asset_id and (f.chain = own.chain
        or made.result->>'asset' in (select result->>'asset' from step_results where chain = own.chain)))
    and not exists (
      select from purchases where (chain, step, path) = (own.chain, own.step, ${purchasePathOf(ref)}) and state <> 'released')
    and not exists (
      select from film_takes where (film_id, shot, part, state) = (own.id, ${ref.shot}, ${ref.part}, 'replaced'))
  order by p.step = own.step desc, "wasKept" desc, (used.shot, used.part) is not distinct from (${ref.shot}, ${ref.part}) desc,
    used.created_at desc nulls last, p.created_at`;
