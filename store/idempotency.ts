import { type Db, json } from './db.ts';

export interface KeyedCall {
  workspace: string;
  key: string;
}

/** Resolves to the earlier call that has this key, if there was one. */
export async function claimKey<Reply>(db: Db, { workspace, key }: KeyedCall, digest: string) {
  const { first, ...earlier } = await db.one<{ first: boolean; digest: string; reply: Reply | null }>`
    insert into idempotency_keys as k (workspace_id, key, digest) values (${workspace}, ${key}, ${digest})
    on conflict (workspace_id, key) do update set digest = k.digest returning xmax = 0 as first, digest, reply`;
  return first ? undefined : earlier;
}

export const keepReply = (db: Db, { workspace, key }: KeyedCall, reply: object) =>
  db.run`update idempotency_keys set reply = ${json(reply)} where workspace_id = ${workspace} and key = ${key}`;

export const releaseKey = (db: Db, { workspace, key }: KeyedCall) =>
  db.run`delete from idempotency_keys where workspace_id = ${workspace} and key = ${key}`;
