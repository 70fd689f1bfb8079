import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { count } from '../../domain/words.ts';
import type { Credits } from '../../domain/workspaces/workspace.ts';
import type { Db } from '../db.ts';
import type { Rows } from '../schemas.ts';

// Holds, charges and releases are posted by the database as purchases move: see migrations/003_money.sql.

export const WHOLE_INSTALLATION = '*';

export const creditsOf = (db: Db, workspace: string): Promise<Credits> =>
  db.one`select available, held, spent from balances where workspace_id = ${workspace}`;

/** Adds credits to a balance. With a key, it does so once however often it is called: a repeat resolves to false. */
export function grant(
  db: Db,
  workspace: string,
  { credits, key, note }: { credits: number; key?: string; note?: string },
) {
  return db.transaction(async (tx) => {
    await tx.run`select from balances where workspace_id = ${workspace} for no key update`;
    const earlier = await tx.first<{ credits: number }>`
      select credits from ledger where workspace_id = ${workspace} and key = ${key}`;
    if (earlier && earlier.credits !== credits) {
      throw new Refusal('conflict', `The key ${key} was already used to grant ${count(earlier.credits, 'credit')}.`);
    }
    if (earlier) return false;
    await tx.run`
      insert into ledger (workspace_id, kind, credits, key, note) values (${workspace}, 'grant', ${credits}, ${key}, ${note})`;
    return true;
  });
}

export const ledgerEntry = z.object({
  id: z.int(),
  kind: z.enum(['grant', 'hold', 'charge', 'release', 'adjustment']),
  credits: z.int(),
  available: z.int(),
  at: z.date(),
  run: z.string().nullable(),
  note: z.string().nullable(),
  purchase: z.string().nullable(),
  provider: z.string().nullable(),
  model: z.string().nullable(),
  job: z.string().nullable(),
  /** For a charge: the provider's own cost in millionths of a dollar, and whether it is known to have billed. */
  providerMicros: z.int().nullable(),
  confirmed: z.boolean().nullable(),
});

/** Newest first. */
export const ledgerEntriesOf = (
  db: Db,
  workspace: string,
  limit: number,
  before?: number,
): Rows<typeof ledgerEntry> => db.rows`
  select l.id, l.kind, l.credits, l.available_after as available, l.at, l.run_id as run, l.note, l.purchase_id as purchase,
    p.provider, p.model->>'id' as model, c.ticket->>'id' as job, c.provider_micros as "providerMicros", c.confirmed
  from ledger l
  left join purchases p on p.id = l.purchase_id
  left join purchases c on c.id = l.purchase_id and l.kind = 'charge'
  where l.workspace_id = ${workspace} and l.id < ${before ?? Number.MAX_SAFE_INTEGER}
  order by l.id desc limit ${limit}`;

/** An operator's brake takes the place of an admin's. */
export const pullBrake = (db: Db, scope: string, by: string, byOperator: boolean) => db.run`
  insert into brakes (scope, pulled_by, by_operator) values (${scope}, ${by}, ${byOperator})
  on conflict (scope) do update set pulled_by = excluded.pulled_by, by_operator = true
  where excluded.by_operator and not brakes.by_operator`;

export async function releaseBrake(tx: Db, scope: string, byOperator: boolean): Promise<void> {
  await tx.run`delete from brakes where scope = ${scope} and (${byOperator} or not by_operator)`;
  if (byOperator || !(await tx.first`select from brakes where scope = ${scope} and by_operator`)) return;
  throw new Refusal('forbidden', 'An operator paused this spending, so only an operator can resume it.');
}

export const brakesOn = (
  db: Db,
  workspace: string,
): Promise<{ scope: string; by: string; byOperator: boolean; since: Date }[]> =>
  db.rows`select scope, pulled_by as by, by_operator as "byOperator", since from brakes where scope in ('*', ${workspace})`;

/** `monthLeft` is null with no monthly cap. `spendable` is the lesser of the other two. */
export const spendableIn = (
  db: Db,
  workspace: string,
): Promise<{ available: number; monthLeft: number | null; spendable: number }> =>
  db.one`select available, month_left as "monthLeft", spendable from spendable_credits where workspace_id = ${workspace}`;

/** `used` is what the cap counts: this UTC month's holds and charges. */
export const monthlyUse = z.object({ used: z.int(), cap: z.int().nullable() });

export const monthlyUseOf = (db: Db, workspace: string): Promise<z.infer<typeof monthlyUse>> => db.one`
  select used_this_month(month, month_used) as used, (settings->>'monthlyCap')::bigint as cap
  from balances join workspaces on id = workspace_id where id = ${workspace}`;
