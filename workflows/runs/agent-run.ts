import { CancellationScope, isCancellation, setCurrentDetails, setHandler } from '@temporalio/workflow';
import type { AnalysisRequest } from '../../domain/projects/analysis.ts';
import type { FinalStatus, NextAction, RemainingWork, StepFault } from '../../domain/runs/run.ts';
import { faultIn, local, media, remote } from '../activities.ts';
import { openWaiting, type Waiting } from '../waiting.ts';
import { execute } from './execute.ts';
import { type Inbox, openInbox } from './inbox.ts';
import { type RunState, stateQuery } from './signals.ts';

/** One request, from its words to its end. Every way of ending is a status, not a workflow failure. */
export async function agentRun({ run }: { run: string }): Promise<{ status: FinalStatus }> {
  const inbox = openInbox(run);
  const waiting = openWaiting();
  let action: NextAction = { next: 'plan' };
  setHandler(stateQuery, () => stateOf(run, action, waiting));

  while (action.next !== 'end') {
    setCurrentDetails(`The run is ${stateOf(run, action, waiting).status}. More: \`greenlight show ${run}\``);
    try {
      action = await advance(run, action, inbox, waiting);
    } catch (error) {
      action = await stop(run, isCancellation(error) ? undefined : { ...faultIn(error), step: null });
    }
  }
  if (inbox.hasMail()) await CancellationScope.nonCancellable(inbox.drain);
  return { status: action.status };
}

/** Does what the record says comes next, and resolves to where that leaves the run. */
function advance(
  run: string,
  action: Exclude<NextAction, { next: 'end' }>,
  inbox: Inbox,
  waiting: Waiting,
): Promise<NextAction> {
  const plan = () => local.draftPlan({ run });
  switch (action.next) {
    case 'plan':
      return plan();
    case 'queue':
      return inbox.attendWhile(waiting.askWhile(plan, ({ next }) => next === 'queue'));
    case 'consult':
      return remote.consultModel({ run }).then(plan);
    case 'analyse':
      return analyseAndPlan(run, action.requests);
    case 'wait':
      return inbox.decision(action.expiresInMs);
    case 'run':
      return carryOut(run, action, inbox, waiting);
    case 'cancel':
      return stop(run);
  }
}

/** An analysis that cannot be done does not fail the run: it blocks the plan, with the reason on the card. */
async function analyseAndPlan(run: string, requests: AnalysisRequest[]): Promise<NextAction> {
  const blocker = await media()
    .analyseMedia({ run, requests })
    .then(
      () => undefined,
      (error) => faultIn(error).reason,
    );
  return local.draftPlan({ run, blocker });
}

async function carryOut(run: string, work: RemainingWork, inbox: Inbox, waiting: Waiting): Promise<NextAction> {
  if (work.steered) return local.completeRun({ run });
  const outcome = await inbox.attendWhile(execute(run, work, waiting, inbox.isSteered));
  if (outcome.state === 'ended') return { next: 'end', status: outcome.status };
  return outcome.state === 'failed' ? stop(run, outcome.fault) : local.completeRun({ run });
}

/** Settles every hold and ends the run, even though it was cancelled. */
const stop = (run: string, fault?: StepFault): Promise<NextAction> =>
  CancellationScope.nonCancellable(() => remote.stopRun({ run, fault }));

function stateOf(id: string, action: NextAction, waiting: Waiting): RunState {
  if (action.next === 'wait') {
    return { id, status: action.status, planHashes: action.planHashes, questionId: action.questionId };
  }
  const idle = { id, planHashes: [], questionId: null };
  if (action.next === 'end') return { ...idle, status: action.status };
  if (action.next === 'run' || action.next === 'cancel')
    return { ...idle, status: waiting.isPaused() ? 'paused' : 'running' };
  return { ...idle, status: 'planning' };
}
