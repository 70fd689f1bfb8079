import { Context } from '@temporalio/activity';
import { type LanguageModel, languageModel } from '../../adapters/llm/ask.ts';
import type { Once } from '../../adapters/llm/lookups.ts';
import { proposeWithModel } from '../../adapters/llm/planner.ts';
import { hasLanguageModel } from '../../config/env.ts';
import { MODEL_TOPIC } from '../../domain/offline-planner/planner.ts';
import { briefIn } from '../../domain/planning/brief.ts';
import { givenTranscript } from '../../domain/planning/lookups/findings.ts';
import { type Finding, failedFinding } from '../../domain/planning/lookups/table.ts';
import type { Proposal } from '../../domain/planning/plan.ts';
import { numbered } from '../../domain/planning/proposed-steps.ts';
import { analysisKey, LostDependency, NotAnalysed } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import type { ProposedStep } from '../../domain/planning/step.ts';
import type { AnalysisRequest, FailedAnalysis } from '../../domain/projects/analysis.ts';
import type { RunEvent } from '../../domain/runs/events.ts';
import type { Db } from '../../store/db.ts';
import { withLoading } from '../../store/planning/rehearsal-state.ts';
import { movable, type Rehearser } from '../../store/planning/threads.ts';
import { decideOnce, findDecision, recordEvent } from '../../store/runs/record.ts';
import { getRun, type Run } from '../../store/runs/runs.ts';
import { listTemplates } from '../../store/templates/templates.ts';
import { relevantPassages } from '../../store/workspaces/knowledge.ts';
import { memoryFor } from '../conversations/memory.ts';
import { retryThroughOutages } from '../retry-policy.ts';
import type { Services } from '../services.ts';
import { lookUp } from './lookups.ts';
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

/** Stores each result with its event. A reply has been paid for, so storing it outlasts an outage. */
function onceFor(db: Db, run: Run): Once {
  return async <Value>(name: string, work: () => Promise<Value>, eventOf?: (value: Value) => RunEvent | undefined) => {
    const key = `${keyOf(run)} ${name}`;
    const earlier = await findDecision<Value>(db, run.id, key);
    if (earlier !== undefined) return earlier;
    const value = await work();
    return retryThroughOutages(() =>
      db.transaction(async (tx) => {
        const stored = await decideOnce(tx, run.id, key, () => value);
        const event = eventOf?.(stored);
        if (event) await recordEvent(tx, run.id, event.type, event.data, key);
        return stored;
      }),
    );
  };
}

/** A lookup that needs an analysis which has failed gets the reason, and the model plans without it. */
function findingAfter(failures: FailedAnalysis[], error: unknown): Finding {
  const needed = new Set(error instanceof NotAnalysed ? error.requests.map(analysisKey) : []);
  const failure = failures.find(({ requests }) => requests.some((request) => needed.has(analysisKey(request))));
  if (!failure) throw error;
  return failedFinding(failure.reason);
}

async function propose(services: Services, run: Run, model: LanguageModel, failures: FailedAnalysis[]) {
  const { db } = services;
  const state = await loadPlanningState(services, run);
  const brief = briefIn(run.request);
  const request = brief?.outcome ?? run.request;
  const query = [request, ...run.remarks.map(({ text }) => text)].join('\n');
  const signal = Context.current().cancellationSignal;
  const once = onceFor(db, run);
  const background = await once('background', async () => ({
    knowledge: await relevantPassages(db, run.workspace, query),
    memory: await memoryFor(db, run, model, signal),
    transcript: await withLoading(services, run, state, () => givenTranscript(state)),
  }));
  const templates = await listTemplates(db, run.workspace);
  const scope = { run, timeline: state.timeline, signal };
  const { proposal } = await proposeWithModel(model, {
    ...background,
    context: { ...state, request, workspace: { ...state.workspace, templates } },
    brief: brief && run.request,
    problemsIn: (steps) => offLoopIfLong(services, proposalCheck, { run: run.id, steps }),
    lookUp: (lookup, tokens) => lookUp(services, scope, lookup, tokens).catch((error) => findingAfter(failures, error)),
    once,
    signal,
  });
  return proposal;
}

/**
 * Has the model propose a plan for this round of planning. Every reply and lookup is stored, and so is the proposal, so
 * a retry or a reset repeats none. It resolves to any analyses that a lookup needs, after which it is called again.
 */
export async function askModelForPlan(
  services: Services,
  input: { run: string; failures?: FailedAnalysis[] },
): Promise<AnalysisRequest[] | undefined> {
  const { db, env } = services;
  const run = await getRun(db, input.run);
  const model = languageModel(env, run.inputs);
  if (run.status !== 'planning' || !model) return undefined;
  try {
    await decideOnce(db, run.id, keyOf(run), () => propose(services, run, model, input.failures ?? []));
    return undefined;
  } catch (error) {
    if (error instanceof NotAnalysed) return error.requests;
    throw error;
  }
}
