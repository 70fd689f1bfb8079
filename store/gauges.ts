import type { Db } from './db.ts';

type Name = 'open_runs' | 'oldest_open_run_seconds' | 'open_purchases' | 'credits' | 'workers';

/** The whole installation at a glance: for each gauge, its value under each label. */
export type Gauges = Record<Name, Record<string, number> | null>;

export const readGauges = (db: Db): Promise<Gauges> => db.one`
  with open as (
    select status, count(*) as runs, extract(epoch from now() - min(since)) as seconds
    from run_summaries where "endedAt" is null group by 1
  )
  select (select json_object_agg(status, runs) from open) as open_runs,
    (select json_object_agg(status, seconds) from open) as oldest_open_run_seconds,
    (select json_object_agg(state, purchases) from (
      select state, count(*) as purchases from purchases
      where state in ('reserved', 'submitting', 'submitted', 'unknown') group by 1) p) as open_purchases,
    (select json_build_object('available', sum(available), 'held', sum(held), 'spent', sum(spent)) from balances) as credits,
    (select json_build_object('all', count(*)) from workers where seen_at > now() - interval '15 s') as workers`;
