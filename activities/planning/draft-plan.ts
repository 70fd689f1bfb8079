import { type Brief, briefIn } from '../../domain/brief.ts';
import type { Transcript } from '../../domain/footage/analysis.ts';
import { MODEL_TOPIC } from '../../domain/offline/planner.ts';
import { makeCard, rehearseWithinLimit, type Terms } from '../../domain/plan/card.ts';
import { termsOf } from '../../domain/plan/conditions.ts';
import type { NumberedStep, Plan, PlanningContext, Proposal, Script } from '../../domain/plan/plan.ts';
import { numbered, withFilmSaved, withModelChoice } from '../../domain/plan/proposing.ts';
import type { Question } from '../../domain/plan/references.ts';
import { NotAnalysed, type World } from '../../domain/plan/scene.ts';
import type { Position } from '../../domain/run.ts';
import { flagsOn } from '../../domain/safety/flags.ts';
import { turnAhead } from '../../store/conversations.ts';
import { projectAt } from '../../store/projects.ts';
import { ask } from '../../store/questions.ts';
import { getRun, moveRun, type Run } from '../../store/runs.ts';
import { startWaiting } from '../../store/waits.ts';
import { loadWorld, withLoading } from '../../store/world.ts';
import type { Services } from '../services.ts';
import { consultation, isForModel } from './consult.ts';
import { steeringOf } from './judge-steer.ts';
import { proposeInConversation } from './memory.ts';
import { positionOf, roundKey } from './position.ts';
import { settleSteering, worldToPlanIn } from './steered.ts';
import { present } from './unattended.ts';

type Options = { label?: string; steps: NumberedStep[] }[];
type Numbered = Omit<Proposal, 'options'> & { options: Options };

/**
 * Takes a run from planning to a question, a card, or straight to work. It changes no project and spends nothing.
 * `blocker` is why an analysis that the plan needs could not be done.
 */
export async function draftPlan(services: Services, input: { run: string; blocker?: string }): Promise<Position> {
  const stored = await getRun(services.db, input.run);
  if (stored.status !== 'planning') return positionOf(stored);
  if (await isQueued(services, stored)) return { next: 'queue' };

  const consulted = !stored.script && isForModel(services, stored) && (await consultation(services, stored));
  if (consulted === undefined) return { next: 'consult' };

  const project = await projectAt(services.db, stored.project);
  const world = await loadWorld(services, stored, project);
  const brief = stored.script ? undefined : briefIn(stored.request);
  const context = {
    ...(steeringOf(stored) ? await worldToPlanIn(services, stored) : world),
    request: brief?.outcome ?? stored.request,
  };
  const proposed = stored.script ? undefined : consulted || (await proposeInConversation(services.db, stored, context));
  const { run, script = stored.script } =
    proposed && !proposed.question ? await settleSteering(services, stored, proposed) : { run: stored };
  if (run.status !== 'planning') return positionOf(run);

  const { question, options, budget, ...proposal } = script
    ? scripted(run, script)
    : asOptions(proposed as Proposal, context, brief);
  const putAsked = (asked: Question) => putQuestion(services, run, askedBy(proposal, asked, Boolean(consulted)));
  if (question) return putAsked(question);

  const budgets = [budget, brief?.budget, run.inputs.budget].filter((limit) => limit !== undefined);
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
      if (rehearsal.question && !terms.blockers.length) return await putAsked(rehearsal.question);
      const added = brief && termsOf(brief, rehearsal, context);
      plans.push(
        makeCard(rehearsal, world, {
          ...terms,
          label: [`Plan ${String.fromCharCode(65 + index)}`, label].filter(Boolean).join(', '),
          flags: [...new Set([...terms.flags, ...flagsOn({ ...world, request: run.request }, transcriptsIn(world))])],
          blockers: [...terms.blockers, ...(added?.blockers ?? [])],
          notes: [...(terms.notes ?? []), ...(added?.notes ?? [])],
          confirmations: [...(terms.confirmations ?? []), ...(added?.confirmations ?? [])],
        }),
      );
    }
    return positionOf(await present(services.db, run, plans, world.workspace.settings));
  } catch (error) {
    if (error instanceof NotAnalysed) return { next: 'analyse', requests: error.requests };
    throw error;
  }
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

const transcriptsIn = ({ analyses }: World) =>
  [...analyses].flatMap(([key, analysis]) =>
    analysis && key.startsWith('transcript ') ? (analysis as Transcript) : [],
  );

function putQuestion({ db }: Services, run: Run, question: Question): Promise<Position> {
  return db.transaction(async (tx) => {
    const moved = await moveRun(tx, run, { status: 'asking' }, { type: 'planned', data: { plans: [] } });
    await ask(tx, run.id, roundKey(run), question);
    return positionOf(moved);
  });
}
