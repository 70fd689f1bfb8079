import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { derivedId } from '../../domain/hash.ts';
import { spendingKind } from '../../domain/purchases/order.ts';
import { monthlyCap, shortText } from '../../domain/runs/signals.ts';
import { type Rule, requireConfirmed, ruleIdFor } from '../../domain/workspaces/rules.ts';
import * as store from '../../store/workspaces/rules.ts';
import { settingsOf } from '../../store/workspaces/workspaces.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { decide } from '../runs/decisions.ts';
import { credits, identifier, noInput } from '../schemas.ts';
import { audit } from './audited.ts';
import { takeOver } from './handover.ts';

export async function newRule(
  { db, workspace, actor }: Caller,
  terms: Omit<Rule, 'id'>,
): Promise<Rule & { by: string }> {
  requireConfirmed(terms, (await settingsOf(db, workspace)).confirmFromCredits);
  return { ...terms, id: derivedId('rule', randomUUID()), by: actor };
}

async function viewRule({ db, workspace }: Caller, id: string) {
  const rule = (await store.rulesOf(db, workspace)).find((each) => each.id === id);
  if (!rule) throw new Refusal('not_found', `There is no standing approval ${JSON.stringify(id)}.`);
  return rule;
}

export const addRule = defineOperation({
  summary: 'Approve in advance: one skill always, or any plan up to an amount. It never covers deleting or publishing.',
  role: 'approver',
  route: 'POST /rules',
  input: z
    .strictObject({
      skill: spendingKind.optional(),
      upTo: credits.min(1).optional(),
      monthly: monthlyCap,
      confirm: z.boolean().default(false),
    })
    .refine(({ skill, upTo }) => skill || upTo, 'Name a skill, or an amount to go up to'),
  output: store.ruleView,
  async handle({ skill = null, upTo, monthly, confirm }, caller) {
    const rule = await newRule(caller, {
      kind: skill ? 'skill' : 'amount',
      skill,
      mostCredits: upTo ?? monthly,
      monthly,
      confirmed: confirm,
    });
    await caller.db.transaction((tx) => store.giveRule(tx, caller.workspace, rule));
    return viewRule(caller, rule.id);
  },
});

export const approveAlways = defineOperation({
  summary:
    'Approve a plan, and those like it from now on: its one skill always, or else anything up to its worst case.',
  role: 'approver',
  rate: 'approvals',
  keyedBy: 'id',
  input: z.strictObject({
    run: identifier,
    planHash: shortText,
    monthly: monthlyCap,
    confirm: z.boolean().default(false),
    id: shortText.optional(),
  }),
  output: decide.output.extend({ rule: store.ruleView.nullable() }),
  async handle({ monthly, id = randomUUID(), ...approval }, caller) {
    // The run saves the rule in the transaction that approves it, so it is kept even if this call dies.
    const verdict = await decide.handle({ ...approval, id, decision: 'approve', always: { monthly } }, caller);
    return { ...verdict, rule: verdict.accepted ? await viewRule(caller, ruleIdFor(approval.run, id)) : null };
  },
});

export const listRules = defineOperation({
  summary: 'Standing approvals, revoked ones too, with what each has used this month.',
  role: 'viewer',
  route: 'GET /rules',
  input: noInput,
  output: z.array(store.ruleView),
  handle: (_, { db, workspace }) => store.rulesOf(db, workspace),
});

export const revokeRule = defineOperation({
  summary: 'End a standing approval. Runs that it has already approved go on.',
  role: 'approver',
  route: 'DELETE /rules/{rule}',
  input: z.strictObject({ rule: identifier }),
  output: store.ruleView,
  async handle({ rule }, caller) {
    await caller.db.transaction(async (tx) => {
      if (await store.revokeRule(tx, caller.workspace, rule, caller.actor))
        await audit(tx, caller, 'rule_revoked', { rule });
    });
    return viewRule(caller, rule);
  },
});

export const takeOverRule = defineOperation({
  summary: 'Make a standing approval yours, on the same terms. If it was paused, it is in force again.',
  role: 'approver',
  route: 'POST /rules/{rule}/take-over',
  input: z.strictObject({ rule: identifier }),
  output: store.ruleView,
  async handle({ rule }, caller) {
    if ((await viewRule(caller, rule)).revokedAt)
      throw new Refusal('refused', 'That approval was revoked. Give a new one.');
    await caller.db.transaction((tx) => takeOver({ ...caller, db: tx }, [rule]));
    return viewRule(caller, rule);
  },
});
