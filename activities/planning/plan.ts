import { MODEL_TOPIC } from '../../domain/offline-planner/planner.ts';
import { type Brief, briefIn } from '../../domain/planning/brief.ts';
import type { PlanningContext } from '../../domain/planning/context.ts';
import type { Proposal, Script } from '../../domain/planning/plan.ts';
import { numbered, withFilmSaved, withModelChoice } from '../../domain/planning/proposed-steps.ts';
import type { Question } from '../../domain/planning/references.ts';
import { NotAnalysed } from '../../domain/planning/rehearsal-state.ts';
import type { NextAction } from '../../domain/runs/run.ts';
import { openTurnBefore } from '../../store/conversations/conversations.ts';
import { loadRehearsalState } from '../../store/planning/rehearsal-state.ts';
import { ifShort, movable, type Rehearser } from '../../store/planning/threads.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { askUser } from '../../store/runs/questions.ts';
import { endRun, getRun, moveRun, type Run } from '../../store/runs/runs.ts';
import { startWaiting } from '../../store/runs/waits.ts';
import { proposeInConversation } from '../conversations/memory.ts';
import { otherRunOfRow, reuseLatePurchases } from '../recipes/reuse.ts';
import { nextActionOf, roundKey } from '../runs/next-action.ts';
import { steeringOf } from '../runs/steer.ts';
import { shouldAskModel, storedProposal } from './ask-model.ts';
import { routePlan } from './auto-approval.ts';
import { cardsFor, type NumberedProposal, type PlanningRound } from './cards.ts';
import { repeatQuestion, restoreCard, restoreSteps } from './fallbacks.ts';
import { offLoop } from './off-loop.ts';
import { applySteering, loadPlanningState } from './steering.ts';

/** `blocker` is why an analysis that the plan needs could not be done. */
type PlanInput = { run: string; blocker?: string };

export const planning = movable('planning', 'plan', plan);

/** Takes a run from planning to a question, a card, or straight to work. It changes no project and spends nothing. */
export const planRun = (services: Rehearser, input: PlanInput): Promise<NextAction> =>
  ifShort(
    services,
    (here) => plan(here, input),
    () => ({ next: 'planInThread', blocker: input.blocker }),
  );

/** The same, in a thread. It may wait long for its turn, so it is no local activity, whose places are few. */
export const planRunInThread = (services: Rehearser, input: PlanInput): Promise<NextAction> =>
  offLoop(services, planning, input);

async function plan(services: Rehearser, { run: id, blocker }: PlanInput): Promise<NextAction> {
  const found = await getRun(services.db, id);
  if (found.status !== 'planning' || found.cancelledBy) return nextActionOf(found);
  if (isMadeRow(found)) return { next: 'end', status: await endRun(services.db, id, 'completed') };
  const ahead = await runAheadOf(services, found);
  if (ahead) return queueBehind(services, id, ahead);
  try {
    const { run, awaited } = blocker ? { run: found } : await reuseLatePurchases(services, found);
    if (run.status !== 'planning') return nextActionOf(run);
    return await (awaited ? queueBehind(services, id, awaited) : propose(services, run, blocker));
  } catch (error) {
    if (error instanceof NotAnalysed) return { next: 'analyse', requests: error.requests };
    throw error;
  }
}

async function propose(services: Rehearser, run: Run, blocker?: string): Promise<NextAction> {
  const forModel = !run.script && shouldAskModel(services, run);
  const modelProposal = forModel ? await storedProposal(services, run) : undefined;
  if (forModel && modelProposal === undefined) return { next: 'askModel' };

  const project = await projectAt(services.db, run.project);
  const state = await loadRehearsalState(services, run, project);
  const brief = run.script ? undefined : briefIn(run.request);
  const context = {
    ...(steeringOf(run) ? await loadPlanningState(services, run) : state),
    request: brief?.outcome ?? run.request,
  };
  const round = { services, state, context, brief, revision: project.revision, askedModel: Boolean(modelProposal) };
  if (run.script) return present(round, run, proposalFromScript(run, run.script), blocker);

  const proposal = modelProposal || (await proposeInConversation(services.db, run, context));
  const steered = proposal.question ? { run } : await applySteering(services, run, proposal);
  if (steered.run.status !== 'planning') return nextActionOf(steered.run);
  const steps = steered.script
    ? proposalFromScript(steered.run, steered.script)
    : numberedProposal(proposal, context, brief);
  return present(round, steered.run, steps, blocker);
}

/** Moves the run to its question or its card, or back to what the user had if their last remark blocked the plan. */
async function present(
  round: PlanningRound,
  run: Run,
  proposal: NumberedProposal,
  blocker?: string,
): Promise<NextAction> {
  const { services, state, askedModel } = round;
  let prepared = proposal.question ?? (await cardsFor(round, run, proposal, blocker));
  let presented = run;
  const blockers = (Array.isArray(prepared) && prepared[0]?.blockers) || [];
  const again = proposal.planner === 'offline' && repeatQuestion(run, blockers);
  if (again) return moveToAsking(services, again.run, again.question);
  const earlier = blockers.length > 0 && restoreCard(run, blockers);
  if (earlier) {
    [presented, prepared] = [earlier.run, earlier.plans];
  } else if (blockers.length > 0 && steeringOf(run) && !run.script) {
    const fallback = restoreSteps(run, blockers);
    // The script already carries what the brief added to the card.
    const script = proposalFromScript(run, fallback.script);
    [presented, prepared] = [fallback.run, await cardsFor({ ...round, brief: undefined }, fallback.run, script)];
  }
  if (!Array.isArray(prepared)) return moveToAsking(services, presented, forPlanner(proposal, prepared, askedModel));
  return nextActionOf(await routePlan(services.db, presented, prepared, state.workspace.settings));
}

/** A row's earlier run can be cancelled after its last step, which leaves this one nothing to plan. */
const isMadeRow = ({ parent, script, outcomes }: Run): boolean =>
  parent !== null && outcomes.length === script?.steps.length;

const runAheadOf = ({ db }: Rehearser, run: Run): Promise<string | undefined> =>
  run.inputs.queued && run.round === 1 ? openTurnBefore(db, run.id) : otherRunOfRow(db, run);

/** `ahead` is a run or a purchase. */
async function queueBehind({ db }: Rehearser, run: string, ahead: string): Promise<NextAction> {
  await startWaiting(db, { run, key: ahead, workflow: run, reason: 'turn', credits: 0 });
  return { next: 'waitForEarlierRun' };
}

function proposalFromScript({ outcomes }: Run, { steps, ...terms }: Script): NumberedProposal {
  const remaining = steps.filter((step) => !outcomes.some(({ number }) => number === step.number));
  return { blockers: [], ...terms, options: [{ steps: remaining }] };
}

function numberedProposal(proposal: Proposal, { catalogue }: PlanningContext, brief?: Brief): NumberedProposal {
  const options = withModelChoice(proposal.options, catalogue).map(({ label, steps }) => ({
    label,
    steps: numbered(brief?.saveTo ? withFilmSaved(steps, brief.saveTo) : steps),
  }));
  return { ...proposal, options };
}

/**
 * Marks a question about a model's plan, so that its answer goes back to the model. If the offline planner stood in for
 * the model, the question says why, since there is no card to carry that note.
 */
function forPlanner(
  { planner, notes }: Pick<Proposal, 'planner' | 'notes'>,
  question: Question,
  askedModel: boolean,
): Question {
  if (planner === 'model') return { ...question, topic: MODEL_TOPIC };
  return askedModel ? { ...question, text: `${question.text} (${notes?.[0]})` } : question;
}

function moveToAsking({ db }: Rehearser, run: Run, question: Question): Promise<NextAction> {
  return db.transaction(async (tx) => {
    const moved = await moveRun(tx, run, { status: 'asking' }, { type: 'planned', data: { plans: [] } });
    await askUser(tx, { run: run.id, key: roundKey(run) }, question);
    return nextActionOf(moved);
  });
}
