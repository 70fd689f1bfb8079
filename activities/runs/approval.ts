import { makeCard, optionsOf, withoutSteps } from '../../domain/planning/card.ts';
import type { Plan } from '../../domain/planning/plan.ts';
import { NotAnalysed } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import { shortfallOf } from '../../domain/purchases/funds.ts';
import type { RunEvent } from '../../domain/runs/events.ts';
import type { Approval } from '../../domain/runs/signals.ts';
import { requireConfirmed, ruleIdFor, ruleScopeFor } from '../../domain/workspaces/rules.ts';
import { loadRehearsalState, withLoading } from '../../store/planning/rehearsal-state.ts';
import { movable, type Rehearser } from '../../store/planning/threads.ts';
import { newestRevision, projectAt } from '../../store/projects/projects.ts';
import { spendableIn } from '../../store/purchases/ledger.ts';
import { cellsOfRows } from '../../store/recipes/deliveries.ts';
import { finishSteps, getRun, moveRun, type Run } from '../../store/runs/runs.ts';
import { giveRule, pauseIfGiverLeft, releaseFromRule } from '../../store/workspaces/rules.ts';
import { settingsOf } from '../../store/workspaces/workspaces.ts';
import type { Services } from '../services.ts';
import { requireReapproval } from './reapproval.ts';
import { accept, refuse, type SignalResult } from './verdict.ts';

/** What an approval's plan came to when it was rehearsed again, if that took too long to do while the run is locked. */
export type Approving = Services & { rehearsed?: { plan?: Plan } };

export async function applyApproval(
  services: Approving,
  run: Run,
  signal: Approval,
  by: string,
): Promise<SignalResult> {
  if (run.status !== 'awaiting_approval' || run.cancelledBy) {
    return refuse('not_waiting', `The run is ${run.cancelledBy ? 'cancelled' : run.status}, not awaiting approval.`);
  }
  const plan = run.plans.find(({ hash }) => hash === signal.planHash);
  if (!plan) return refuse('wrong_plan', 'That hash is not of the plan that is waiting. Look at the card again.');

  switch (signal.decision) {
    case 'approve':
      return approve(services, run, plan, signal, by);
    case 'revise':
      return revise(services, run, signal.notes ?? '', by);
    case 'deny': {
      const event: RunEvent = { type: 'denied', data: { by, plan: plan.hash, notes: signal.notes } };
      return accept('Denied.', await moveRun(services.db, run, { status: 'denied' }, event));
    }
  }
}

async function revise({ db }: Services, run: Run, notes: string, by: string): Promise<SignalResult> {
  if (run.outcomes.length > 0) {
    return refuse(
      'not_waiting',
      'Part of this request has already run. Deny the rest, and ask for what you want instead.',
    );
  }
  // Another plan's results would be delivered, and counted as made, under the names of these rows.
  if ((run.inputs.delivery || run.inputs.pins) && (await cellsOfRows(db, run.chain)).size > 0)
    return refuse('refused', 'Its plan comes from its rows. Deny it, and change the rows or the recipe.');
  const remarks = [...run.remarks, { kind: 'notes' as const, text: notes }];
  const again = { status: 'planning' as const, round: run.round + 1, remarks, script: null };
  return accept(
    'Revising.',
    await moveRun(db, run, again, { type: 'replanning', data: { because: 'revised', by, notes } }),
  );
}

async function approve(
  services: Approving,
  run: Run,
  shown: Plan,
  signal: Approval,
  by: string,
): Promise<SignalResult> {
  const { db } = services;
  if (shown.blockers[0]) return refuse('not_runnable', `The plan is not runnable: ${shown.blockers[0].text}`);
  const skipped = [...new Set(signal.skipSteps ?? [])];
  const stray = skipped.find((number) => !shown.steps.some((step) => step.number === number));
  if (stray) return refuse('malformed', `The plan has no step ${stray}.`);

  const [plan, funds] = await Promise.all([
    services.rehearsed ? services.rehearsed.plan : asItStands(services, run, shown, skipped),
    spendableIn(db, run.workspace),
  ]);
  if (!plan) {
    const reason = 'The project has changed under this plan, so it is being rehearsed again for a new approval.';
    return refuse('project_moved', reason, await requireReapproval(db, run, shown));
  }
  if (plan.steps.length === 0) return refuse('not_runnable', 'That leaves no step to run. Deny the plan instead.');
  if (plan.confirmations.length && !signal.confirm) {
    return refuse('needs_confirmation', `The plan needs confirming as well: ${plan.confirmations.join(' ')}`);
  }
  const shortfall = shortfallOf(plan.cost.high, funds);
  if (shortfall) return refuse('credits', shortfall.text);

  if (signal.always) await approveAlways(services, run, plan, { ...signal, ...signal.always }, by);
  const left = shown.steps.filter(({ number }) => !plan.steps.some((step) => step.number === number));
  const outcomes = left.map(
    ({ number }) => ({ number, status: skipped.includes(number) ? 'skipped' : 'dropped', result: {} }) as const,
  );
  if (outcomes.length) await finishSteps(db, run, outcomes);
  // From here a person answers for the spending, not whichever rule let an earlier card through.
  if (run.round > 1) await releaseFromRule(db, run.id);
  const ceiling = run.held + run.spent + plan.cost.high;
  const event: RunEvent = {
    type: 'approved',
    data: { by, plan: shown.hash, confirmed: Boolean(signal.confirm), skipped, ceiling },
  };
  // The record keeps the hash that was approved and every step that it showed; the outcomes say which were left out.
  const steps = [...plan.steps, ...left].sort((a, b) => a.number - b.number);
  const plans = [{ ...plan, hash: shown.hash, steps, notesProblem: undefined }];
  const moved = await moveRun(db, run, { status: 'running', plans, ceiling }, event);
  return accept('Approved.', {
    ...moved,
    outcomes: [...moved.outcomes, ...outcomes.map((each) => ({ ...each, run: run.id }))],
  });
}

async function approveAlways(
  { db }: Services,
  run: Run,
  plan: Plan,
  signal: Approval & { monthly: number },
  by: string,
) {
  const rule = { ...ruleScopeFor(plan, signal.monthly), confirmed: Boolean(signal.confirm) };
  requireConfirmed(rule, (await settingsOf(db, run.workspace)).confirmFromCredits);
  const id = ruleIdFor(run.id, signal.id ?? run.round);
  await giveRule(db, run.workspace, { ...rule, id, by });
  await pauseIfGiverLeft(db, id, run.waitedMs);
}

export const approvalRehearsal = movable(
  'planning',
  'approval',
  async (services, input: Approval & { run: string }) => {
    const run = await getRun(services.db, input.run);
    const shown = run.plans.find(({ hash }) => hash === input.planHash);
    return { plan: shown && (await asItStands(services, run, shown, input.skipSteps ?? [])) };
  },
);

/** The plan on the project as it is now, less the skipped steps; or nothing, if it would no longer do the same. */
async function asItStands(services: Rehearser, run: Run, shown: Plan, skipped: number[]): Promise<Plan | undefined> {
  // A recipe's rows have projects of their own, so it does not matter to them what became of this one.
  const readsProject = shown.steps.some(({ effect }) => effect.kind !== 'recipe');
  const moved = readsProject && (await newestRevision(services.db, run.project)) !== shown.revision;
  if (!moved && skipped.length === 0) return shown;

  const project = await projectAt(services.db, run.project);
  const state = await loadRehearsalState(services, run, project);
  const terms = optionsOf(shown, project.revision, run.spent);
  try {
    return await withLoading(services, run, state, () => {
      const whole = makeCard(rehearse(shown.steps, state), state, terms);
      if (whole.hash !== shown.hash) return undefined;
      return skipped.length ? makeCard(withoutSteps(shown.steps, skipped, state), state, terms) : whole;
    });
  } catch (error) {
    if (error instanceof NotAnalysed) return undefined;
    throw error;
  }
}
