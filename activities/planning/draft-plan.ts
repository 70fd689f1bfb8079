import { proposeOffline } from '../../domain/offline/planner.ts';
import { makeCard, rehearseWithinLimit, type Terms } from '../../domain/plan/card.ts';
import type { NumberedStep, Plan, Proposal } from '../../domain/plan/plan.ts';
import type { Question } from '../../domain/plan/references.ts';
import { NotAnalysed, type World } from '../../domain/plan/scene.ts';
import type { Position } from '../../domain/run.ts';
import { projectAt } from '../../store/projects.ts';
import { ask } from '../../store/questions.ts';
import { getRun, moveRun, type Run } from '../../store/runs.ts';
import { loadWorld, withLoading } from '../../store/world.ts';
import type { Services } from '../services.ts';
import { positionOf, roundKey } from './position.ts';

type Options = { label?: string; steps: NumberedStep[] }[];

/**
 * Takes a run from planning to a question, a card, or straight to work. It changes no project and spends nothing.
 * `blocker` is why an analysis that the plan needs could not be done.
 */
export async function draftPlan(services: Services, input: { run: string; blocker?: string }): Promise<Position> {
  const run = await getRun(services.db, input.run);
  if (run.status !== 'planning') return positionOf(run);

  const project = await projectAt(services.db, run.project);
  const world = await loadWorld(services, run, project);
  const { question, options, budget, ...proposal } = propose(run, world);
  if (question) return putQuestion(services, run, question);

  const budgets = [budget, run.inputs.budget].filter((limit) => limit !== undefined);
  const terms: Omit<Terms, 'label'> = {
    ...proposal,
    blockers: [...proposal.blockers, ...(input.blocker ? [input.blocker] : [])],
    revision: project.revision,
    posture: run.inputs.posture ?? world.workspace.settings.posture,
    budget: budgets.length ? Math.min(...budgets) : null,
    spent: run.spent,
    alwaysAsk: run.inputs.mode === 'plan' || options.length > 1 || run.plans.length > 0,
  };
  const candidates: Options = input.blocker || options.length === 0 ? [{ steps: [] }] : options;
  try {
    const plans: Plan[] = [];
    for (const [index, { label, steps }] of candidates.entries()) {
      const rehearsal = await withLoading(services, run, world, () => rehearseWithinLimit(steps, world));
      if (rehearsal.question && !terms.blockers.length) return await putQuestion(services, run, rehearsal.question);
      plans.push(makeCard(rehearsal, world, { ...terms, label: label ?? `Plan ${String.fromCharCode(65 + index)}` }));
    }
    return await present(services, run, plans);
  } catch (error) {
    if (error instanceof NotAnalysed) return { next: 'analyse', requests: error.requests };
    throw error;
  }
}

function propose(run: Run, world: World): Omit<Proposal, 'options'> & { options: Options } {
  if (run.script) {
    const { steps, ...terms } = run.script;
    const remaining = steps.filter((step) => !run.outcomes.some(({ number }) => number === step.number));
    return { ...terms, blockers: [], options: [{ steps: remaining }] };
  }
  const proposal = proposeOffline({ ...world, request: run.request });
  const options = proposal.options.map(({ label, steps }) => ({
    label,
    steps: steps.map((step, index) => ({ ...step, number: index + 1 })),
  }));
  return { ...proposal, options };
}

function putQuestion({ db }: Services, run: Run, question: Question): Promise<Position> {
  return db.transaction(async (tx) => {
    const moved = await moveRun(tx, run, { status: 'asking' }, { type: 'planned', data: { plans: [] } });
    await ask(tx, run.id, roundKey(run), question);
    return positionOf(moved);
  });
}

async function present({ db }: Services, run: Run, drafted: Plan[]): Promise<Position> {
  // An alternative that cannot run is no choice, but a blocked Plan A is never quietly swapped for Plan B.
  const plans = drafted.filter((plan, index) => index === 0 || plan.blockers.length === 0);
  const [first] = plans as [Plan];
  const waits = first.needsApproval ? 'awaiting_approval' : 'running';
  const status = plans.some(({ blockers }) => blockers.length === 0) ? waits : 'not_runnable';
  const unasked = status === 'running' && { approvedBy: 'posture' };
  return positionOf(await moveRun(db, run, { status, plans }, { type: 'planned', data: { plans, ...unasked } }));
}
