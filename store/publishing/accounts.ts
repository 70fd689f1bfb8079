import type { Account } from '../../domain/publishing/post.ts';
import { type Db, json } from '../db.ts';

export async function saveAccount(db: Db, workspace: string, account: Account, sealed: string, by: string) {
  const { id, platform, name, visibilities, mostSeconds } = account;
  await db.run`
    insert into accounts (id, workspace_id, platform, name, allowance, sealed, connected_by)
    values (${id}, ${workspace}, ${platform}, ${name}, ${json({ visibilities, mostSeconds })}, ${sealed}, ${by})
    on conflict (id) do update set name = excluded.name, allowance = excluded.allowance, sealed = excluded.sealed,
      problem = null, connected_by = excluded.connected_by, connected_at = clock_timestamp()`;
}

export const accountsOf = (db: Db, workspace: string): Promise<Account[]> => db.rows`
  select id, platform, name, problem, visibilities, "mostSeconds" from account_facts where workspace = ${workspace} order by platform, name`;

export const deleteAccount = (db: Db, id: string) => db.run`delete from accounts where id = ${id}`;

/** Holds off every other refresh of the account until the transaction ends. */
export const lockTokens = (tx: Db, id: string): Promise<{ sealed: string; problem: string | null } | undefined> =>
  tx.first`select sealed, problem from accounts where id = ${id} for no key update`;

export const replaceTokens = (db: Db, id: string, was: string, sealed: string) =>
  db.run`update accounts set sealed = ${sealed}, problem = null where id = ${id} and sealed = ${was}`;

export const setAccountProblem = (db: Db, id: string, problem: string) =>
  db.run`update accounts set problem = ${problem} where id = ${id}`;
