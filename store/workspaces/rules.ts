import { z } from 'zod';
import { spendingKind } from '../../domain/purchases/order.ts';
import type { Rule } from '../../domain/workspaces/rules.ts';
import type { Db } from '../db.ts';
import type { Rows } from '../schemas.ts';
import { recordChange } from './reports.ts';

export const ruleView = z.object({
  id: z.string(),
  kind: z.enum(['skill', 'amount', 'schedule']),
  skill: spendingKind.nullable(),
  mostCredits: z.int(),
  monthly: z.int(),
  /** The credits held and spent under it this month. */
  used: z.int(),
  confirmed: z.boolean(),
  by: z.string(),
  givenAt: z.date(),
  revokedAt: z.date().nullable(),
  /** Set once whoever gave it can no longer approve. It covers nothing until someone takes it over. */
  pausedAt: z.date().nullable(),
});

export const insertRule = (db: Db, workspace: string, rule: Rule & { by: string }) => db.run`
  insert into rules (id, workspace_id, kind, skill, most_credits, monthly, confirmed, given_by)
  values (${rule.id}, ${workspace}, ${rule.kind}, ${rule.skill}, ${rule.mostCredits}, ${rule.monthly}, ${rule.confirmed}, ${rule.by})`;

/** Inserts a rule with its entry in the audit. A schedule's rule is in that schedule's entry instead. */
export async function giveRule(tx: Db, workspace: string, rule: Rule & { by: string }): Promise<void> {
  const { id, ...terms } = rule;
  await insertRule(tx, workspace, rule);
  await recordChange(tx, workspace, 'rule_given', { rule: id, ...terms });
}

/** Oldest first. */
export const rulesOf = (db: Db, workspace: string): Rows<typeof ruleView> => db.rows`
  select id, kind, skill, most_credits as "mostCredits", monthly, confirmed, given_by as by, given_at as "givenAt",
    revoked_at as "revokedAt", paused_at as "pausedAt", used_this_month(month, month_used) as used
  from rules where workspace_id = ${workspace} order by given_at`;

export const revokeRule = (db: Db, workspace: string, id: string, by: string) => db.run`
  update rules set revoked_at = now(), revoked_by = ${by} where id = ${id} and workspace_id = ${workspace} and revoked_at is null`;

/**
 * Puts a run under a rule, if the rule's month has room for its worst case beside what its other open runs may
 * still spend. The ledger checks again at each hold. Call it in the transaction that starts the run.
 */
export async function placeUnderRule(tx: Db, run: string, rule: string, credits: number): Promise<boolean> {
  if (
    !(await tx.first`select from rules where id = ${rule} and revoked_at is null and paused_at is null for no key update`)
  )
    return false;
  const placed = await tx.run`
    update runs set rule_id = ${rule} where id = ${run} and ${credits} <= (
      select monthly - used_this_month(month, month_used) - (
        select coalesce(sum(ceiling - held - spent), 0) from runs where rule_id = ${rule} and ended_at is null)
      from rules where id = ${rule})`;
  return placed > 0;
}

/** New terms keep what the rule has used this month, so changing a budget never resets it. */
export const amendRule = (db: Db, rule: Rule & { by: string }) => db.run`
  update rules set most_credits = ${rule.mostCredits}, monthly = ${rule.monthly}, confirmed = ${rule.confirmed},
    given_by = ${rule.by}, given_at = now(), revoked_at = null, revoked_by = null, paused_at = null
  where id = ${rule.id}`;

export const pauseRules = (db: Db, ids: string[]) =>
  db.run`update rules set paused_at = now() where id = any(${ids}) and paused_at is null`;

/** An approval may wait for a worker, and whoever sent it may have been removed or demoted in the last `waitedMs`. */
export const pauseIfGiverLeft = (db: Db, id: string, waitedMs: number) => db.run`
  update rules u set paused_at = now() where id = ${id} and (
    select type = 'member_removed' or data->>'role' in ('viewer', 'editor') from workspace_events
    where workspace_id = u.workspace_id and at > now() - ${waitedMs}::float8 * interval '1 ms'
      and type in ('member_removed', 'member_set') and data->>'member' = u.given_by
    order by id desc limit 1)`;

/** Their terms stay, as does the time that they were given, which dates an older schedule's pins. */
export const takeOverRules = (db: Db, ids: string[], by: string) => db.run`
  with taken as (update rules set given_by = ${by}, paused_at = null where id = any(${ids}) returning id)
  update schedules set created_by = ${by} where rule_id in (table taken)`;

export const releaseFromRule = (db: Db, run: string) => db.run`update runs set rule_id = null where id = ${run}`;
