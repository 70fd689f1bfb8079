import { type Plan, publicPlan } from '../../domain/planning/plan.ts';
import { modelsOf } from '../../domain/planning/rehearse-recipe.ts';
import type { RowAllowance } from '../../domain/recipes/order.ts';
import { count } from '../../domain/words.ts';
import { covers } from '../../domain/workspaces/rules.ts';
import { postureFor, type WorkspaceSettings } from '../../domain/workspaces/workspace.ts';
import type { Db } from '../../store/db.ts';
import { spendableIn } from '../../store/purchases/ledger.ts';
import { lockRun, moveRun, type Run } from '../../store/runs/runs.ts';
import { placeUnderRule, rulesOf } from '../../store/workspaces/rules.ts';

/**
 * Starts a planned run if its posture, its parent's approval or a standing approval allows. Otherwise it waits for
 * approval, or ends as not runnable.
 */
export async function routePlan(db: Db, run: Run, prepared: Plan[], settings: WorkspaceSettings): Promise<Run> {
  // An alternative that cannot run is no choice, but a blocked Plan A is never quietly swapped for Plan B.
  const plans = prepared.filter((plan, index) => index === 0 || plan.blockers.length === 0);
  const [plan] = plans as [Plan];
  const planned = (shown: Plan[], approvedBy?: string) =>
    ({ type: 'planned', data: { plans: shown.map(publicPlan), approvedBy } }) as const;
  const moveTo = (status: Run['status'], shown = plans) => moveRun(db, run, { status, plans: shown }, planned(shown));
  const start = (tx: Db, approvedBy: string) =>
    moveRun(tx, run, { status: 'running', plans, ceiling: plan.cost.high }, planned(plans, approvedBy));

  if (plans.every(({ blockers }) => blockers.length > 0)) return moveTo('not_runnable');
  if (run.inputs.mandate) {
    const excess = excessOver(run.inputs.mandate, run, plan);
    return excess
      ? moveTo('not_runnable', [{ ...plan, blockers: [{ code: 'exceeds_approval', text: excess }] }])
      : start(db, `the approval of ${run.parent}`);
  }
  if (!plan.needsApproval) return start(db, 'posture');

  for (const rule of await rulesFor(db, run, plans, settings)) {
    const started = await db.transaction(async (tx) => {
      const { status } = await lockRun(tx, run.id);
      const placed = status === 'planning' && (await placeUnderRule(tx, run.id, rule.id, plan.cost.high));
      return placed && start(tx, `the standing approval ${rule.id}`);
    });
    if (started) return started;
  }
  return moveTo('awaiting_approval');
}

/** Why a batch's row exceeds what its parent's card priced, if it does. */
function excessOver({ mostCredits, models }: RowAllowance, run: Run, plan: Plan): string | undefined {
  if (run.plans.length > 0) return 'Someone changed its project while it ran.';
  if (plan.cost.high > mostCredits)
    return `It may now spend ${count(plan.cost.high, 'credit')}, and ${mostCredits} were approved.`;
  const other = plan.steps.flatMap(modelsOf).find((model) => !models.includes(model));
  return other && `It would now use ${other}, which was not on the approved card.`;
}

async function rulesFor(db: Db, { workspace, inputs, ...run }: Run, plans: Plan[], settings: WorkspaceSettings) {
  const [plan] = plans as [Plan];
  const manual = postureFor(settings.posture, inputs.posture) === 'manual' && !inputs.rule;
  if (manual || inputs.mode === 'plan' || plans.length > 1 || run.plans.length > 0) return [];

  // A schedule's run has its own rule and no other, so revoking that one stops it.
  const rules = (await rulesOf(db, workspace)).filter(
    (rule) =>
      !rule.revokedAt &&
      (inputs.rule ? rule.id === inputs.rule : rule.kind !== 'schedule') &&
      covers(rule, plan, settings.alwaysAsk),
  );
  return rules.length && plan.cost.high <= (await spendableIn(db, workspace)).spendable ? rules : [];
}
