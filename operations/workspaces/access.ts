import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { nameTaken, Refusal } from '../../domain/errors.ts';
import { quoted } from '../../domain/words.ts';
import { isAtLeast, type Role } from '../../domain/workspaces/access.ts';
import type { Db } from '../../store/db.ts';
import * as store from '../../store/workspaces/access.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { noInput, onlyIfNew, projectName } from '../schemas.ts';
import { audit, audited } from './audited.ts';
import { handOver, handoverView, NOTHING_GIVEN, pauseInTemporal } from './handover.ts';

const { role } = store.memberView.shape;
const memberName = z.string().min(1, 'A member needs a name').pipe(projectName);

/** An admin can neither make an operator nor act as one. */
function requireRank(caller: Caller, ...roles: (Role | undefined)[]): void {
  if (roles.every((each) => !each || isAtLeast(caller.role, each))) return;
  throw new Refusal('forbidden', "Only an operator can give or change an operator's access.");
}

/**
 * A change to a member. Whoever makes it through a server may not lock everyone out, unless they are an operator who
 * keeps their own access.
 */
const changeMember = <Result>(caller: Caller, member: string, change: (tx: Db) => Promise<Result>) =>
  caller.db.transaction(async (tx) => {
    const { workspace, remote, actor } = caller;
    await store.lockMembers(tx, workspace);
    const result = await change(tx);
    if (!remote || (caller.role === 'operator' && member !== actor)) return result;
    if ((await store.listMembers(tx, workspace)).some((each) => isAtLeast(each.role, 'admin'))) return result;
    throw new Refusal('conflict', `${quoted(member)} is the last admin. Make someone else an admin first.`);
  });

export const getMe = defineOperation({
  summary: 'Who is calling, in which workspace, and for an operator, where Temporal’s own UI is.',
  role: 'viewer',
  route: 'GET /me',
  input: noInput,
  output: z.object({
    workspace: z.string(),
    name: z.string(),
    role,
    /** Add a slash and a run's id. */
    temporalUi: z.string().nullable(),
  }),
  async handle(_, { workspace, actor, role, env, temporal }) {
    // That UI shows and changes every workspace's runs.
    const ui = role === 'operator' ? env.GREENLIGHT_TEMPORAL_UI : undefined;
    const namespace = ui && (await temporal()).options.namespace;
    return { workspace, name: actor, role, temporalUi: ui ? `${ui}/namespaces/${namespace}/workflows` : null };
  },
});

export const listMembers = defineOperation({
  summary: "The workspace's members and their roles.",
  role: 'viewer',
  route: 'GET /members',
  input: noInput,
  output: z.array(store.memberView),
  handle: (_, { db, workspace }) => store.listMembers(db, workspace),
});

const aboutMember = z.strictObject({
  member: memberName,
  /** If they can no longer approve, their standing approvals and schedules become yours in place of being paused. */
  takeOver: z.boolean().default(false),
});
const changedMember = store.memberView.extend(handoverView.shape);

export const putMember = defineOperation({
  summary:
    "Add a member, or change one's role. Their keys follow at once. Below approver, what they approved in advance is paused.",
  role: 'admin',
  route: 'PUT /members/{member}',
  input: aboutMember.extend({ role, onlyIfNew }),
  output: changedMember,
  async handle({ member, role, takeOver, onlyIfNew }, caller) {
    const changed = await changeMember(caller, member, async (tx) => {
      const before = await store.findMember(tx, caller.workspace, member);
      if (before && onlyIfNew) throw nameTaken('member', quoted(member));
      requireRank(caller, role, before?.role);
      const saved = await store.putMember(tx, caller.workspace, member, role);
      await audit(tx, caller, 'member_set', { member, role });
      const demoted = before && isAtLeast(before.role, 'approver') && !isAtLeast(role, 'approver');
      return { ...saved, ...(demoted ? await handOver({ ...caller, db: tx }, member, takeOver) : NOTHING_GIVEN) };
    });
    await pauseInTemporal(caller, changed);
    return changed;
  },
});

export const removeMember = defineOperation({
  summary:
    'Remove a member, with their keys and sessions, and pause what they approved in advance. The record keeps their name.',
  role: 'admin',
  route: 'DELETE /members/{member}',
  input: aboutMember,
  output: changedMember,
  async handle({ member, takeOver }, caller) {
    const removed = await changeMember(caller, member, async (tx) => {
      const found = await store.findMember(tx, caller.workspace, member);
      if (!found) throw new Refusal('not_found', `There is no member ${quoted(member)}.`);
      requireRank(caller, found.role);
      await store.removeMember(tx, caller.workspace, member);
      await audit(tx, caller, 'member_removed', { member, role: found.role });
      return { ...found, ...(await handOver({ ...caller, db: tx }, member, takeOver)) };
    });
    await pauseInTemporal(caller, removed);
    return removed;
  },
});

export const createKey = defineOperation({
  summary: 'Make an API key, for a member who is added if new. The key is shown this once.',
  role: 'admin',
  route: 'POST /keys',
  showsSecret: true,
  statusOf: () => 201,
  input: z.strictObject({ role, member: memberName.optional() }),
  output: z.object({ key: z.string(), id: z.string(), member: z.string(), role, workspace: z.string() }),
  handle: ({ role, member = `${role}-${randomBytes(3).toString('hex')}` }, caller) =>
    caller.db.transaction(async (tx) => {
      const { workspace, actor: by } = caller;
      requireRank(caller, role);
      const known = await store.findMember(tx, workspace, member);
      if (known && known.role !== role) {
        throw new Refusal('conflict', `${quoted(member)} has the role ${known.role}, and a key has its member's role.`);
      }
      await store.putMember(tx, workspace, member, role);
      const { id, secret } = await store.issueCredential(tx, 'key', { workspace, member, by });
      await audit(tx, caller, 'key_created', { id, member, role });
      return { key: secret, id, member, role, workspace };
    }),
});

export const listKeys = defineOperation({
  summary: "The workspace's keys, without their secrets.",
  role: 'admin',
  route: 'GET /keys',
  input: noInput,
  output: z.array(store.keyView),
  handle: (_, { db, workspace }) => store.listKeys(db, workspace),
});

export const revokeKey = defineOperation({
  summary: 'End a key, and the sessions that were opened with it.',
  role: 'admin',
  route: 'DELETE /keys/{keyId}',
  input: z.strictObject({ keyId: z.string().max(100) }),
  output: store.keyView,
  async handle({ keyId }, caller) {
    const key = (await store.listKeys(caller.db, caller.workspace)).find(({ id }) => id === keyId);
    if (!key) throw new Refusal('not_found', `There is no key ${quoted(keyId)}.`);
    requireRank(caller, key.role);
    await audited(caller, 'key_revoked', (tx) => store.revokeKey(tx, keyId), { id: keyId, member: key.member });
    return key;
  },
});

export const createSignInLink = defineOperation({
  summary: 'A link that signs a browser in to the console, once, within 15 minutes. An admin may name a member.',
  role: 'viewer',
  route: 'POST /sign-in-links',
  showsSecret: true,
  input: z.strictObject({ member: memberName.optional() }),
  output: z.object({
    /** Relative, if the server's address is not known here. */
    url: z.string(),
  }),
  handle: (input, caller) =>
    caller.db.transaction(async (tx) => {
      const { workspace, actor: by, remote } = caller;
      const member = input.member ?? by;
      if (member !== by && !isAtLeast(caller.role, 'admin'))
        throw new Refusal('forbidden', 'Only an admin can make a link for someone else.');
      const known = await store.findMember(tx, workspace, member);
      if (!known && member !== by) throw new Refusal('not_found', `There is no member ${quoted(member)}.`);
      if (!known) await store.putMember(tx, workspace, member, caller.role);
      requireRank(caller, known?.role);
      const { secret } = await store.issueCredential(tx, 'link', { workspace, member, by, parent: remote?.credential });
      await audit(tx, caller, 'sign_in_link_created', { member });
      const origin = remote?.origin ?? caller.env.GREENLIGHT_PUBLIC_URL?.replace(/\/$/, '') ?? '';
      return { url: `${origin}/sign-in/${secret}` };
    }),
});
