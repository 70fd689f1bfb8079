import { createHash, createHmac, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { DEFAULT_RATES, type Rates, ROLES, type Role } from '../../domain/workspaces/access.ts';
import { type Db, json } from '../db.ts';
import type { Rows } from '../schemas.ts';

const role = z.enum(ROLES);
export const memberView = z.object({ name: z.string(), role, createdAt: z.date() });
type Member = z.infer<typeof memberView>;

export const listMembers = (db: Db, workspace: string): Promise<Member[]> =>
  db.rows`select name, role, created_at as "createdAt" from members where workspace_id = ${workspace} order by name`;

/** Locks the member until the transaction ends, so that a check of their role holds. */
export const findMember = (db: Db, workspace: string, name: string): Promise<Member | undefined> => db.first`
  select name, role, created_at as "createdAt" from members where workspace_id = ${workspace} and name = ${name} for update`;

export const putMember = (db: Db, workspace: string, name: string, role: Role): Promise<Member> => db.one`
  insert into members (workspace_id, name, role) values (${workspace}, ${name}, ${role})
  on conflict (workspace_id, name) do update set role = excluded.role returning name, role, created_at as "createdAt"`;

/** Makes changes to a workspace's members take turns, until the transaction ends. */
export const lockMembers = (tx: Db, workspace: string) =>
  tx.run`select pg_advisory_xact_lock(hashtextextended(${`members ${workspace}`}, 0))`;

/**
 * A link or a session ends with the credential that made it. This lets other people's outlive these credentials. A
 * visiting operator's session is their own, under another name.
 */
const spareInvited = (db: Db, ending: { id: string }[], kinds: CredentialKind[]) => db.run`
  update credentials invited set parent = null from credentials host
  where host.id = any(${ending.map(({ id }) => id)}) and invited.parent = host.id and invited.kind = any(${kinds})
    and invited.member <> host.member || case when invited.workspace_id = host.workspace_id then '' else ' (operator)' end`;

/** Those whom they invited stay signed in, but a link of theirs that is still unused ends. */
export async function removeMember(tx: Db, workspace: string, name: string): Promise<void> {
  const own = await tx.rows<{
    id: string;
  }>`select id from credentials where workspace_id = ${workspace} and member = ${name}`;
  await spareInvited(tx, own, ['session']);
  await tx.run`delete from members where workspace_id = ${workspace} and name = ${name}`;
}

export const LIFE_SECONDS = { key: null, link: 15 * 60, session: 14 * 24 * 3600 };
export type CredentialKind = keyof typeof LIFE_SECONDS;

// A secret has 192 random bits, so a slow hash would add nothing.
const digest = (secret: string) => createHash('sha256').update(secret).digest();

const STAMP_DIGITS = 16;
const stamped = (body: string, signing: string) =>
  body + createHmac('sha256', signing).update(body).digest('hex').slice(0, STAMP_DIGITS);
const newSecret = async (db: Db, kind: CredentialKind) =>
  stamped(`gl_${kind}_${randomBytes(24).toString('hex')}`, await signingSecret(db));

/** Whether a secret of this kind was ever issued here, going by its stamp alone. It may since have been revoked. */
export const wasIssued = (kind: CredentialKind, secret: string, signing: string): boolean =>
  secret.startsWith(`gl_${kind}_`) && secret === stamped(secret.slice(0, -STAMP_DIGITS), signing);

/** The secret is returned once, and never stored. */
export async function issueCredential(
  db: Db,
  kind: CredentialKind,
  { workspace, member, by, parent }: { workspace: string; member: string; by: string; parent?: string },
): Promise<{ id: string; secret: string }> {
  const [id, secret] = [`${kind}_${randomBytes(8).toString('hex')}`, await newSecret(db, kind)];
  await db.run`
    insert into credentials (id, hash, kind, workspace_id, member, parent, created_by, expires_at)
    values (${id}, ${digest(secret)}, ${kind}, ${workspace}, ${member}, ${parent}, ${by},
      now() + make_interval(secs => ${LIFE_SECONDS[kind]}))`;
  return { id, secret };
}

/** Resolves to the session's secret, or to undefined if the link is unknown, used or too old. */
export async function redeemLink(db: Db, link: string): Promise<string | undefined> {
  const secret = await newSecret(db, 'session');
  const redeemed = await db.run`
    update credentials
    set kind = 'session', hash = ${digest(secret)}, expires_at = now() + make_interval(secs => ${LIFE_SECONDS.session})
    where kind = 'link' and hash = ${digest(link)} and expires_at > now()`;
  return redeemed ? secret : undefined;
}

async function endCredentials(db: Db, ending: { id: string }[]): Promise<void> {
  await spareInvited(db, ending, ['link', 'session']);
  await db.run`delete from credentials where id = any(${ending.map(({ id }) => id)})`;
}

export const endSession = async (db: Db, secret: string) =>
  endCredentials(db, await db.rows`select id from credentials where kind = 'session' and hash = ${digest(secret)}`);

export interface Identity {
  workspace: string;
  name: string;
  role: Role;
  /** The key that the call is counted against. */
  credential: string;
  rates: Rates;
}

export const identify = (db: Db, kind: 'key' | 'session', secret: string): Promise<Identity | undefined> => db.first`
  select m.workspace_id as workspace, m.name, m.role, coalesce(c.parent, c.id) as credential,
    ${json(DEFAULT_RATES)}::jsonb || w.rates as rates
  from credentials c
  join members m on (m.workspace_id, m.name) = (c.workspace_id, c.member)
  join workspaces w on w.id = c.workspace_id
  where c.hash = ${digest(secret)} and c.kind = ${kind} and coalesce(c.expires_at > now(), true)`;

export const keyView = z.object({
  id: z.string(),
  member: z.string(),
  role,
  createdBy: z.string(),
  createdAt: z.date(),
});

export const listKeys = (db: Db, workspace: string): Rows<typeof keyView> => db.rows`
  select c.id, c.member, m.role, c.created_by as "createdBy", c.created_at as "createdAt"
  from credentials c join members m on (m.workspace_id, m.name) = (c.workspace_id, c.member)
  where c.workspace_id = ${workspace} and c.kind = 'key' order by c.created_at`;

export const revokeKey = (db: Db, id: string) => db.run`delete from credentials where id = ${id}`;

/** Counts a call in a one-minute window that all servers share. `left` is the seconds until the window ends. */
export const countCall = (db: Db, credential: string, rate: keyof Rates): Promise<{ calls: number; left: number }> =>
  db.one`
    insert into rate_windows as w (credential, rate, began, calls) values (${credential}, ${rate}, now(), 1)
    on conflict (credential, rate) do update set
      calls = case when w.began > now() - interval '1 minute' then w.calls + 1 else 1 end,
      began = case when w.began > now() - interval '1 minute' then w.began else now() end
    returning calls, ceil(60 - extract(epoch from now() - began))::integer as left`;

export async function signingSecret(db: Db): Promise<string> {
  return (await db.one<{ secret: string }>`select secret from signing_secret`).secret;
}

export async function deleteExpiredRows(db: Db): Promise<void> {
  await endCredentials(db, await db.rows`select id from credentials where expires_at < now()`);
  await db.run`
    with windows as (delete from rate_windows where began < now() - interval '1 hour'),
      messages as (delete from deliveries where created_at < now() - interval '90 days')
    delete from idempotency_keys where created_at < now() - interval '24 hours'`;
}
