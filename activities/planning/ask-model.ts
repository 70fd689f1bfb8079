import { Context } from '@temporalio/activity';
import { hasLanguageModel, languageModel } from '../../adapters/llm/ask.ts';
import { proposeWithModel } from '../../adapters/llm/planner.ts';
import { MODEL_TOPIC } from '../../domain/offline-planner/planner.ts';
import { briefIn } from '../../domain/planning/brief.ts';
import type { Proposal } from '../../domain/planning/plan.ts';
import { numbered } from '../../domain/planning/proposed-steps.ts';
import { LostDependency, NotAnalysed } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import type { ProposedStep } from '../../domain/planning/step.ts';
import { withLoading } from '../../store/planning/rehearsal-state.ts';
import { movable, type Rehearser } from '../../store/planning/threads.ts';
import { decideOnce, findDecision, recordEvent } from '../../store/runs/record.ts';
import { getRun, type Run } from '../../store/runs/runs.ts';
import { listTemplates } from '../../store/templates/templates.ts';
import { relevantPassages } from '../../store/workspaces/knowledge.ts';
import { memoryFor } from '../conversations/memory.ts';
import type { Services } from '../services.ts';
import { offLoopIfLong } from './off-loop.ts';
import { loadPlanningState } from './steering.ts';

/** A run whose `model` input has this value uses the offline planner, even if a model is configured. */
const OFFLINE = 'offline';

const keyOf = (run: Run) => `proposal ${run.round}`;

/** Once the offline planner has asked a question, it keeps the run: the answer refers to its own steps. */
export function shouldAskModel({ env }: Rehearser, { remarks, inputs }: Run): boolean {
  return (
    inputs.model !== OFFLINE &&
    hasLanguageModel(env) &&
    remarks.every((remark) => remark.kind === 'notes' || remark.question.topic === MODEL_TOPIC)
  );
}

/** What the model proposed in this round of planning, if it has been asked. */
export const storedProposal = ({ db }: Rehearser, run: Run) => findDecision<Proposal>(db, run.id, keyOf(run));

/** What is wrong with the steps that a model proposes, for it to put right. */
async function problemsIn(services: Rehearser, { run: id, steps }: { run: string; steps: ProposedStep[] }) {
  const run = await getRun(services.db, id);
  const state = await loadPlanningState(services, run);
  try {
    const { problems } = await withLoading(services, run, state, () => rehearse(numbered(steps), state));
    // The model cannot fix a missing setting. The card names it.
    const fixable = problems.filter(
      ({ refusal }) => refusal.code !== 'configuration' && !(refusal instanceof LostDependency),
    );
    return fixable.map(({ step, refusal }) => `Step ${step.number} (${step.tool}): ${refusal.message}`);
  } catch (error) {
    // The card is rehearsed in full once the footage has been analysed.
    if (error instanceof NotAnalysed) return [];
    throw error;
  }
}

export const proposalCheck = movable('planning', 'proposal', problemsIn);

/** Asks the model once a round and stores its proposal, so that a retry or a reset finds the same plan. */
export async function askModelForPlan(services: Services, input: { run: string }): Promise<void> {
  const { db, env } = services;
  const run = await getRun(db, input.run);
  const model = languageModel(env, run.inputs);
  if (run.status !== 'planning' || !model) return;

  await decideOnce(db, run.id, keyOf(run), async () => {
    const state = await loadPlanningState(services, run);
    const brief = briefIn(run.request);
    const request = brief?.outcome ?? run.request;

    const query = [request, ...run.remarks.map(({ text }) => text)].join('\n');
    const signal = Context.current().cancellationSignal;
    const { proposal, usage } = await proposeWithModel(model, {
      context: {
        ...state,
        request,
        workspace: { ...state.workspace, templates: await listTemplates(db, run.workspace) },
      },
      brief: brief && run.request,
      knowledge: await relevantPassages(db, run.workspace, query),
      memory: await memoryFor(db, run, model, signal),
      problemsIn: (steps) => offLoopIfLong(services, proposalCheck, { run: run.id, steps }),
      signal,
    });
    await recordEvent(db, run.id, 'model_called', { role: 'planner', ...usage, used: proposal.planner === 'model' });
    return proposal;
  });
}
