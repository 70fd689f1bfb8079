import { z } from 'zod';
import { skill } from './generation/order.ts';
import type { Plan } from './plan/plan.ts';

/** What a standing approval, or the always-ask list, can name. */
export const spendingKind = z.enum([...skill.options, 'film']);
export type SpendingKind = z.infer<typeof spendingKind>;

/** What a plan does, through all its steps and nested recipes, as far as a standing approval cares. */
export interface Reach {
  spendsOn: SpendingKind[];
  /** It deletes, cuts or publishes. No rule covers that. */
  needsPerson: boolean;
  /** It edits more than the placing of what it generates. */
  editsBeyond: boolean;
}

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
