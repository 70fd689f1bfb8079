import { Refusal } from '../errors.ts';
import { derivedId } from '../hash.ts';
import type { Plan } from '../planning/plan.ts';
import type { SpendingKind } from '../purchases/order.ts';
import { count } from '../words.ts';

/** An approval given in advance. */
export interface Rule {
  id: string;
  kind: 'skill' | 'amount' | 'schedule';
  skill: SpendingKind | null;
  /** For one plan's worst case. */
  mostCredits: number;
  monthly: number;
  /** It was confirmed when given, so it also satisfies a plan's confirmations of cost or of generation steps. */
  confirmed: boolean;
}

/** Whether a rule covers a plan. The ledger checks the rule's monthly limit separately. */
export function covers(rule: Rule, plan: Plan, alwaysAsk: readonly SpendingKind[]): boolean {
  const { spendsOn, needsPerson, editsBeyond } = plan.reach;
  if (needsPerson || plan.blockers.length + plan.flags.length + plan.asked.length > 0) return false;
  if (spendsOn.some((kind) => alwaysAsk.includes(kind))) return false;
  if (plan.cost.high > rule.mostCredits || (plan.confirmations.length > 0 && !rule.confirmed)) return false;
  if (rule.kind === 'schedule') return true;
  // The other kinds cover only spending. The posture decides on a plan that spends nothing.
  return (
    spendsOn.length > 0 && (rule.kind === 'amount' || (!editsBeyond && spendsOn.every((kind) => kind === rule.skill)))
  );
}

/** A rule that could approve a plan above the confirmation threshold must itself be confirmed. */
export function requireConfirmed(
  { mostCredits, monthly, confirmed }: Omit<Rule, 'id'>,
  confirmFromCredits: number,
): void {
  const reach = Math.min(mostCredits, monthly);
  if (confirmed || reach < confirmFromCredits) return;
  throw new Refusal(
    'refused',
    `This lets a run spend up to ${count(reach, 'credit')} unasked, so it needs confirming (--confirm).`,
  );
}

/** The rule that "always approve" makes of a plan: for its one skill, or else for anything up to its worst case. */
export function ruleScopeFor(
  { reach, cost }: Plan,
  monthly: number,
): Pick<Rule, 'kind' | 'skill' | 'mostCredits' | 'monthly'> {
  const [skill, another] = reach.spendsOn;
  if (!skill || reach.needsPerson) {
    const why = reach.needsPerson ? 'deletes, cuts or publishes' : 'spends nothing';
    throw new Refusal('refused', `A standing approval cannot cover this plan: it ${why}.`);
  }
  return another || reach.editsBeyond
    ? { kind: 'amount', skill: null, mostCredits: cost.high, monthly }
    : { kind: 'skill', skill, mostCredits: monthly, monthly };
}

/** The id of the rule that an "always" approval of a run creates. */
export const ruleIdFor = (run: string, approval: string | number): string => derivedId('rule', run, approval);
