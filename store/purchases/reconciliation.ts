import type { Db } from '../db.ts';
import type { Purchase, PurchaseIn } from './purchases.ts';

/** Claims the open purchases that no workflow is executing. One that is stalled is tried less and less often. */
export const claimOrphanedPurchases = (db: Db, limit: number): Promise<Purchase[]> => db.rows`
  with chosen as (
    select p.id from purchases p join runs r on r.id = p.run_id
    where p.state in ('reserved', 'submitting', 'submitted') and (r.ended_at is not null or p.money = 'charged')
      and now() - p.checked_at > case when p.stalled_on is null then '4 s' else greatest('4 s', (now() - p.stalled_since) / 10) end
    order by p.checked_at limit ${limit} for no key update of p skip locked
  ), checked as (
    update purchases set checked_at = clock_timestamp() where id in (table chosen)
  )
  select * from purchase_states where id in (table chosen)`;

export type Unconfirmed = Extract<PurchaseIn<'unknown' | 'settled'>, { sentAt: string }>;

/**
 * Claims the purchases that the provider may or may not have billed: each less and less often, for 30 days. With
 * `uncheckedSince`, it claims all that have not been checked since then.
 */
export const claimUnconfirmedPurchases = (
  db: Db,
  limit: number,
  uncheckedSince?: Date,
): Promise<Unconfirmed[]> => db.rows`
  with chosen as (
    select id from purchases
    where not confirmed and state in ('unknown', 'settled') and sent_at > now() - interval '30 days'
      and checked_at < coalesce(${uncheckedSince}, now() - (now() - sent_at) / 10)
    order by checked_at limit ${limit} for no key update skip locked
  ), checked as (
    update purchases set checked_at = clock_timestamp() where id in (table chosen)
  )
  select * from purchase_states where id in (table chosen)`;

export const databaseTime = async (db: Db): Promise<Date> =>
  (await db.one<{ now: Date }>`select clock_timestamp() as now`).now;
