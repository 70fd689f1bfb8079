import { CancellationScope, isCancellation, setCurrentDetails, setHandler } from '@temporalio/workflow';
import type { AnalysisRequest } from '../../domain/projects/analysis.ts';
import type { Ending, Position, StepFault, Work } from '../../domain/runs/run.ts';
import { books, faultIn, media, outside } from '../activities.ts';
import { openWaiting, type Waiting } from '../waiting.ts';
import { execute } from './execute.ts';
import { type Inbox, openInbox } from './inbox.ts';
import { type RunState, stateQuery } from './signals.ts';

/** One request, from its words to its end. Every way of ending is a status, not a workflow failure. */
export async function agentRun({ run }: { run: string }): Promise<{ status: Ending }> {
  const inbox = openInbox(run);
  const waiting = openWaiting();
  let position: Position = { next: 'plan' };
  setHandler(stateQuery, () => stateOf(run, position, waiting));

  while (position.next !== 'end') {
    setCurrentDetails(`The run is ${stateOf(run, position, waiting).status}. More: \`greenlight show ${run}\``);
    try {
      position = await advance(run, position, inbox, waiting);
    } catch (error) {
      position = await stop(run, isCancellation(error) ? undefined : { ...faultIn(error), step: null });
    }
  }
  if (inbox.hasMail()) await CancellationScope.nonCancellable(inbox.drain);
  return { status: position.status };
}

/** Does what the record says comes next, and resolves to where that leaves the run. */
function advance(
  run: string,
  position: Exclude<Position, { next: 'end' }>,
  inbox: Inbox,
  waiting: Waiting,
): Promise<Position> {
  const plan = () => books.draftPlan({ run });
  switch (position.next) {
    case 'plan':
      return plan();
    case 'queue':
      return inbox.attendWhile(waiting.askWhile(plan, ({ next }) => next === 'queue'));
    case 'consult':
      return outside.consultModel({ run }).then(plan);
    case 'analyse':
      return analyseAndPlan(run, position.requests);
    case 'wait':
      return inbox.decision(position.expiresInMs);
    case 'run':
      return carryOut(run, position, inbox, waiting);
    case 'cancel':
      return stop(run);
  }
}

/** An analysis that cannot be done does not fail the run: it blocks the plan, with the reason on the card. */
async function analyseAndPlan(run: string, requests: AnalysisRequest[]): Promise<Position> {
  const blocker = await media()
    .analyseMedia({ run, requests })
    .then(
      () => undefined,
      (error) => faultIn(error).reason,
    );
  return books.draftPlan({ run, blocker });
}

async function carryOut(run: string, work: Work, inbox: Inbox, waiting: Waiting): Promise<Position> {
  if (work.steered) return books.completeRun({ run });
  const outcome = await inbox.attendWhile(execute(run, work, waiting, inbox.isSteered));
  if (outcome.state === 'ended') return { next: 'end', status: outcome.status };
  return outcome.state === 'failed' ? stop(run, outcome.fault) : books.completeRun({ run });
}

/** Settles every hold and ends the run, even though it was cancelled. */
const stop = (run: string, fault?: StepFault): Promise<Position> =>
  CancellationScope.nonCancellable(() => outside.stopRun({ run, fault }));

function stateOf(id: string, position: Position, waiting: Waiting): RunState {
  if (position.next === 'wait') {
    return { id, status: position.status, planHashes: position.planHashes, questionId: position.questionId };
  }
  const idle = { id, planHashes: [], questionId: null };
  if (position.next === 'end') return { ...idle, status: position.status };
  if (position.next === 'run' || position.next === 'cancel')
    return { ...idle, status: waiting.isPaused() ? 'paused' : 'running' };
  return { ...idle, status: 'planning' };
}
