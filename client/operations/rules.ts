import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { derivedId } from '../../domain/hash.ts';
import { type Rule, spendingKind } from '../../domain/rules.ts';
import { count } from '../../domain/words.ts';
import * as store from '../../store/rules.ts';
import { pricingOf } from '../../store/workspaces.ts';
import { decide } from './decisions.ts';
import { type Caller, defineOperation } from './operation.ts';
import { ownRun } from './run-view.ts';
import { credits, nothing, runId } from './shapes.ts';

const ruleView = z.object({
  ...{ id: z.string(), kind: z.enum(['skill', 'amount', 'schedule']), skill: spendingKind.nullable() },
  ...{ mostCredits: z.int(), monthly: z.int(), used: z.int(), confirmed: z.boolean() },
  ...{ by: z.string(), givenAt: z.date(), revokedAt: z.date().nullable() },
});

export const monthly = credits.min(1, 'A standing approval needs a monthly cap of at least 1');

/** A rule that could pass a plan over a confirmation line has to be confirmed when it is given. */
export async function newRule(
  { db, workspace, actor }: Caller,
  terms: Omit<Rule, 'id'>,
): Promise<Rule & { by: string }> {
  const reach = Math.min(terms.mostCredits, terms.monthly);
  if (!terms.confirmed && reach >= (await pricingOf(db, workspace)).settings.confirmFromCredits) {
    throw new Refusal(
      'refused',
      `This lets a run spend up to ${count(reach, 'credit')} unasked, so it needs confirming (--confirm).`,
    );
  }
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
      monthly,
      confirm: z.boolean().default(false),
    })
    .refine(({ skill, upTo }) => skill || upTo, 'Name a skill, or an amount to go up to'),
  output: ruleView,
  async handle({ skill = null, upTo, monthly, confirm }, caller) {
    const rule = await newRule(caller, {
      kind: skill ? 'skill' : 'amount',
      skill,
      mostCredits: upTo ?? monthly,
      monthly,
      confirmed: confirm,
    });
    await store.insertRule(caller.db, caller.workspace, rule);
    return viewRule(caller, rule.id);
  },
});

export const approveAlways = defineOperation({
  summary:
    'Approve a plan, and those like it from now on: its one skill always, or else anything up to its worst case.',
  role: 'approver',
  rate: 'approvals',
  input: z.strictObject({ run: runId, planHash: z.string().max(200), monthly, confirm: z.boolean().default(false) }),
  output: decide.output.extend({ rule: ruleView.nullable() }),
  async handle({ monthly, ...approval }, caller) {
    const plan = (await ownRun(caller, approval.run)).plans.find(({ hash }) => hash === approval.planHash);
    const [skill = null, another] = plan?.reach.spendsOn ?? [];
    if (plan && (!skill || plan.reach.needsPerson)) {
      throw new Refusal(
        'refused',
        `A standing approval cannot cover this plan: it ${skill ? 'deletes, cuts or publishes' : 'spends nothing'}.`,
      );
    }
    const bySkill = !another && !plan?.reach.editsBeyond;
    const scope = bySkill
      ? { kind: 'skill' as const, skill, mostCredits: monthly }
      : { kind: 'amount' as const, skill: null, mostCredits: plan?.cost.high ?? 0 };
    const rule = await newRule(caller, { ...scope, monthly, confirmed: approval.confirm });

    const verdict = await decide.handle({ ...approval, decision: 'approve' }, caller);
    if (!verdict.accepted || !plan) return { ...verdict, rule: null };
    await store.insertRule(caller.db, caller.workspace, rule);
    return { ...verdict, rule: await viewRule(caller, rule.id) };
  },
});

export const listRules = defineOperation({
  summary: 'Standing approvals, revoked ones too, with what each has used this month.',
  role: 'viewer',
  route: 'GET /rules',
  input: nothing,
  output: z.array(ruleView),
  handle: (_, { db, workspace }) => store.rulesOf(db, workspace),
});

export const revokeRule = defineOperation({
  summary: 'End a standing approval. Runs that it has already approved go on.',
  role: 'approver',
  route: 'DELETE /rules/{rule}',
  input: z.strictObject({ rule: runId }),
  output: ruleView,
  async handle({ rule }, caller) {
    await store.revokeRule(caller.db, caller.workspace, rule, caller.actor);
    return viewRule(caller, rule);
  },
});
