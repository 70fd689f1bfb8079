import { MODEL_TOPIC } from '../../domain/offline-planner/planner.ts';
import { type Brief, briefIn } from '../../domain/planning/brief.ts';
import { makeCard, rehearseWithinLimit } from '../../domain/planning/card.ts';
import { termsOfBrief } from '../../domain/planning/conditions.ts';
import type { PlanningContext } from '../../domain/planning/context.ts';
import { flagsOn } from '../../domain/planning/flags.ts';
import type { Plan, Proposal, Script } from '../../domain/planning/plan.ts';
import { numbered, withFilmSaved, withModelChoice } from '../../domain/planning/proposing.ts';
import type { Question } from '../../domain/planning/references.ts';
import { NotAnalysed, type RehearsalState } from '../../domain/planning/rehearsal-state.ts';
import type { NumberedStep } from '../../domain/planning/step.ts';
import type { Transcript } from '../../domain/projects/analysis.ts';
import type { NextAction } from '../../domain/runs/run.ts';
import { turnAhead } from '../../store/conversations/conversations.ts';
import { loadRehearsalState, withLoading } from '../../store/planning/rehearsal-state.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { askUser } from '../../store/runs/questions.ts';
import { getRun, moveRun, type Run } from '../../store/runs/runs.ts';
import { startWaiting } from '../../store/runs/waits.ts';
import { proposeInConversation } from '../conversations/memory.ts';
import { nextActionOf, roundKey } from '../runs/next-action.ts';
import { steeringOf } from '../runs/steer.ts';
import type { Services } from '../services.ts';
import { consultation, isForModel } from './consult.ts';
import { repeatQuestion, restoreCard, restoreSteps } from './misunderstood.ts';
import { loadPlanningState, settleSteering } from './steered.ts';
import { routePlan } from './unattended.ts';

type Options = { label?: string; steps: NumberedStep[] }[];
type Numbered = Omit<Proposal, 'options'> & { options: Options };

/**
 * Takes a run from planning to a question, a card, or straight to work. It changes no project and spends nothing.
 * `blocker` is why an analysis that the plan needs could not be done.
 */
export async function planRun(services: Services, input: { run: string; blocker?: string }): Promise<NextAction> {
  const run = await getRun(services.db, input.run);
  if (run.status !== 'planning' || run.cancelledBy) return nextActionOf(run);
  if (await isQueued(services, run)) return { next: 'waitForEarlierRun' };

  const forModel = !run.script && isForModel(services, run);
  const consulted = forModel ? await consultation(services, run) : undefined;
  if (forModel && consulted === undefined) return { next: 'askModel' };

  const project = await projectAt(services.db, run.project);
  const state = await loadRehearsalState(services, run, project);
  const brief = run.script ? undefined : briefIn(run.request);
  const context = {
    ...(steeringOf(run) ? await loadPlanningState(services, run) : state),
    request: brief?.outcome ?? run.request,
  };
  const round = { services, world: state, context, brief, revision: project.revision, consulted: Boolean(consulted) };
  try {
    if (run.script) return await offer(round, run, scripted(run, run.script), input.blocker);

    const proposal = consulted || (await proposeInConversation(services.db, run, context));
    const settled = proposal.question ? { run } : await settleSteering(services, run, proposal);
    if (settled.run.status !== 'planning') return nextActionOf(settled.run);
    const steps = settled.script ? scripted(settled.run, settled.script) : asOptions(proposal, context, brief);
    return await offer(round, settled.run, steps, input.blocker);
  } catch (error) {
    if (error instanceof NotAnalysed) return { next: 'analyse', requests: error.requests };
    throw error;
  }
}

/** What one round of planning works from. */
interface Round {
  services: Services;
  world: RehearsalState;
  context: PlanningContext;
  brief?: Brief;
  revision: number;
  consulted: boolean;
}

async function offer(round: Round, run: Run, proposal: Numbered, blocker?: string): Promise<NextAction> {
  const { services, world: state, consulted } = round;
  let drafted = proposal.question ?? (await cardsFor(round, run, proposal, blocker));
  let offered = run;
  const blockers = (Array.isArray(drafted) && drafted[0]?.blockers) || [];
  const again = proposal.planner === 'offline' && repeatQuestion(run, blockers);
  if (again) return putQuestion(services, again.run, again.question);
  const earlier = blockers.length > 0 && restoreCard(run, blockers);
  if (earlier) {
    [offered, drafted] = [earlier.run, earlier.plans];
  } else if (blockers.length > 0 && steeringOf(run) && !run.script) {
    const fallback = restoreSteps(run, blockers);
    // The script already carries what the brief added to the card.
    const script = scripted(run, fallback.script);
    [offered, drafted] = [fallback.run, await cardsFor({ ...round, brief: undefined }, fallback.run, script)];
  }
  if (!Array.isArray(drafted)) return putQuestion(services, offered, askedBy(proposal, drafted, consulted));
  return nextActionOf(await routePlan(services.db, offered, drafted, state.workspace.settings));
}

/** A card for each option, or the question that rehearsing one of them raised. */
async function cardsFor(
  round: Round,
  run: Run,
  { options, budget, ...proposal }: Numbered,
  blocker?: string,
): Promise<Plan[] | Question> {
  const { services, world: state, context, brief, revision } = round;
  const budgets = [budget, brief?.budget, run.inputs.budget].filter((limit) => limit !== undefined);
  const blockers = [...proposal.blockers];
  if (blocker) blockers.push({ code: 'analysis_failed', text: blocker });
  const candidates: Options = blocker || options.length === 0 ? [{ steps: [] }] : options;

  const plans: Plan[] = [];
  for (const [index, { label, steps }] of candidates.entries()) {
    const rehearsal = await withLoading(services, run, state, () => rehearseWithinLimit(steps, state));
    if (rehearsal.question && blockers.length === 0) return rehearsal.question;
    const added = brief && termsOfBrief(brief, rehearsal, context);
    plans.push(
      makeCard(rehearsal, state, {
        planner: proposal.planner,
        revision,
        spent: run.spent,
        label: [`Plan ${String.fromCharCode(65 + index)}`, label].filter(Boolean).join(', '),
        posture: run.inputs.posture ?? state.workspace.settings.posture,
        budget: budgets.length ? Math.min(...budgets) : null,
        alwaysAsk: run.inputs.mode === 'plan' || options.length > 1 || run.plans.length > 0,
        flags: [...new Set([...proposal.flags, ...flagsOn({ ...state, request: run.request }, transcriptsIn(state))])],
        blockers: [...blockers, ...(added?.blockers ?? [])],
        notes: [...(proposal.notes ?? []), ...(added?.notes ?? [])],
        confirmations: [...(proposal.confirmations ?? []), ...(added?.confirmations ?? [])],
      }),
    );
  }
  return plans;
}

async function isQueued({ db }: Services, { id, inputs, round }: Run): Promise<boolean> {
  const ahead = inputs.queued && round === 1 ? await turnAhead(db, id) : undefined;
  if (ahead) await startWaiting(db, { run: id, key: ahead, workflow: id, reason: 'turn', credits: 0 });
  return ahead !== undefined;
}

function scripted({ outcomes }: Run, { steps, ...terms }: Script): Numbered {
  const remaining = steps.filter((step) => !outcomes.some(({ number }) => number === step.number));
  return { ...terms, blockers: [], options: [{ steps: remaining }] };
}

function asOptions(proposal: Proposal, { catalogue }: PlanningContext, brief?: Brief): Numbered {
  const options = withModelChoice(proposal.options, catalogue).map(({ label, steps }) => ({
    label,
    steps: numbered(brief?.saveTo ? withFilmSaved(steps, brief.saveTo) : steps),
  }));
  return { ...proposal, options };
}

/** A model numbers its steps afresh each round, so its answers go back to it. A question has no card to carry a note. */
function askedBy(
  { planner, notes }: Pick<Proposal, 'planner' | 'notes'>,
  question: Question,
  consulted: boolean,
): Question {
  if (planner === 'model') return { ...question, topic: MODEL_TOPIC };
  return consulted ? { ...question, text: `${question.text} (${notes?.[0]})` } : question;
}

const transcriptsIn = ({ analyses }: RehearsalState) =>
  [...analyses].flatMap(([key, analysis]) =>
    analysis && key.startsWith('transcript ') ? (analysis as Transcript) : [],
  );

function putQuestion({ db }: Services, run: Run, question: Question): Promise<NextAction> {
  return db.transaction(async (tx) => {
    const moved = await moveRun(tx, run, { status: 'asking' }, { type: 'planned', data: { plans: [] } });
    await askUser(tx, { run: run.id, key: roundKey(run) }, question);
    return nextActionOf(moved);
  });
}
