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
  /** Whoever gave it confirmed it too, so it stands in for a confirmation of cost or of generation steps. */
  confirmed: boolean;
}

/** Whether a rule's terms take in a plan. The room left in its month is the ledger's to judge. */
export function covers(rule: Rule, plan: Plan, alwaysAsk: readonly SpendingKind[]): boolean {
  const { spendsOn, needsPerson, editsBeyond } = plan.reach;
  if (needsPerson || plan.blockers.length + plan.flags.length + plan.asked.length > 0) return false;
  if (spendsOn.some((kind) => alwaysAsk.includes(kind))) return false;
  if (plan.cost.high > rule.mostCredits || (plan.confirmations.length > 0 && !rule.confirmed)) return false;
  if (rule.kind === 'schedule') return true;
  // The others are rules about spending: a plan that spends nothing is the posture's business.
  return (
    spendsOn.length > 0 && (rule.kind === 'amount' || (!editsBeyond && spendsOn.every((kind) => kind === rule.skill)))
  );
}

/** A rule that could pass a plan over a confirmation line has to be confirmed when it is given. */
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

/** What "always" means for a plan: its one skill, or else anything up to its worst case. */
export function scopeLike(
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

/** Of the rule that an approval of a run gave. */
export const ruleIdFor = (run: string, approval: string | number): string => derivedId('rule', run, approval);
