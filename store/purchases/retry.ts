import type { PaidFor } from '../../domain/purchases/retry.ts';
import type { Db } from '../db.ts';

export const paidForIn = (db: Db, chain: string): Promise<PaidFor> => db.one`
  with usable as (
    select step, path, digest from purchases where chain = ${chain} and "order" <> '{}'
      and (state = 'submitted' or (state = 'settled' and fault is null))
  )
  select (select coalesce(json_agg(usable), '[]') from usable where path = '') as orders, (
    select coalesce(json_agg(json_build_object('step', step, 'model', "order"#>>'{failover,first}') order by created_at), '[]')
    from purchases where chain = ${chain} and path = '' and "order"->'failover' is not null and state <> 'released'
      and (state <> 'settled' or fault is null)
  ) as begun, (
    select coalesce(json_agg(json_build_object('step', step, 'brief', brief, 'takes', (
      select coalesce(json_agg(t order by t.take), '[]') from (
        select shot, part, take, need, credits, state, asset_id as asset, verdict,
          format('%s shot %s %s take %s', f.id, shot, part, take) in (select path from usable) as paid
        from film_takes where film_id = f.id and state <> 'replaced'
          and shot not in (select number from film_shots where film_id = f.id and state = 'dropped')) t
    )) order by created_at), '[]')
    from films f where chain = ${chain} and approved and finished_at is null
  ) as films`;
