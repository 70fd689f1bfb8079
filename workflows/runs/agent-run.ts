import {
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  isCancellation,
  setCurrentDetails,
  setHandler,
} from '@temporalio/workflow';
import type { AnalysisRequest, FailedAnalysis } from '../../domain/projects/analysis.ts';
import type { FinalStatus, NextAction, RunWorkflowInput, StepFault } from '../../domain/runs/run.ts';
import { PAUSE_REASONS } from '../../domain/runs/search-attributes.ts';
import { faultOrRethrow, local, remote } from '../activities.ts';
import { analyseForRun } from '../projects/analyse.ts';
import { setSearchAttributes } from '../search-attributes.ts';
import { pauseChangedSignal, type RunState, stateQuery } from '../signals.ts';
import { listenForWakeups, type Wakeups } from '../wakeups.ts';
import { executeStages } from './execute.ts';
import { type Inbox, openInbox } from './inbox.ts';

const WAITING: { [Next in NextAction['next']]?: string } = { waitForUser: 'person', waitForEarlierRun: 'turn' };

/**
 * One request, from its words to its end. Activities update the run's record in Postgres, and the record gives the next
 * action. The workflow fails if its run does, is Canceled if that ended the run, and otherwise completes.
 */
export async function agentRun({ run, signalsBeforeRestart = 0 }: RunWorkflowInput): Promise<{ status: FinalStatus }> {
  const inbox = openInbox(run, signalsBeforeRestart);
  const wakeups = listenForWakeups();
  let action: NextAction = { next: 'plan' };
  setHandler(stateQuery, () => stateOf(run, action, wakeups));
  setHandler(pauseChangedSignal, (sent) => {
    const waiting = PAUSE_REASONS.find((reason) => reason === sent) ?? null;
    if (action.next === 'execute') setSearchAttributes({ status: waiting ? 'paused' : 'running', waiting });
  });

  while (action.next !== 'end') {
    const { status } = stateOf(run, action, wakeups);
    setCurrentDetails(`The run is ${status}. More: \`greenlight show ${run}\``);
    setSearchAttributes({ status, waiting: WAITING[action.next] ?? null });
    try {
      action = await perform(run, action, inbox, wakeups);
    } catch (error) {
      action = await endEarly(run, isCancellation(error) ? undefined : { ...faultOrRethrow(error), step: null });
    }
  }
  await inbox.drain();
  const { status, failure = `See: greenlight show ${run}` } = action;
  setSearchAttributes({ status, waiting: null });
  if (status === 'failed') throw ApplicationFailure.nonRetryable(failure, 'RunFailed');
  // A cancel is written to the record first, so the run can end before Temporal's cancel arrives. The workflow then closes as Completed.
  if (status === 'cancelled' && CancellationScope.current().consideredCancelled)
    throw new CancelledFailure('The run was cancelled.');
  return { status };
}

/** Does one action, and resolves to the one that follows. */
async function perform(
  run: string,
  action: Exclude<NextAction, { next: 'end' }>,
  inbox: Inbox,
  wakeups: Wakeups,
): Promise<NextAction> {
  // For a run that is past planning, as after a restart, this only returns its next action.
  const plan = () => local.planRun({ run });
  switch (action.next) {
    case 'plan':
      return plan();
    case 'planInThread':
      // The plan is too large to rehearse on the worker's event loop. `blocker` is a failed analysis, passed on.
      return remote.planRunInThread({ run, blocker: action.blocker });
    case 'waitForEarlierRun':
      return inbox.applySignalsDuring(wakeups.recheckWhile(plan, (each) => each.next === 'waitForEarlierRun'));
    case 'askModel':
      await askModel(run);
      return plan();
    case 'analyse':
      return analyseAndPlan(run, action.requests);
    case 'waitForUser':
      return (await inbox.applyNextSignal(action.expiresInMs)) ?? local.expireRun({ run });
    case 'execute': {
      // A steer that came during planning must be applied before anything is bought.
      if (inbox.hasSignal()) return inbox.applyWaitingSignal();
      const result = await inbox.applySignalsDuring(executeStages(run, action.stages, wakeups, inbox.wasSteered));
      return result.state === 'failed' ? endEarly(run, result.fault) : local.completeRunIfDone({ run });
    }
    case 'replan':
      return local.returnToPlanning({ run });
    case 'cancel':
      return endEarly(run);
  }
}

/** The model stops whenever it looks up media that is not analysed yet, and goes on from its stored rounds. */
async function askModel(run: string): Promise<void> {
  const failures: FailedAnalysis[] = [];
  for (;;) {
    const requests = await remote.askModelForPlan({ run, failures });
    if (!requests) return;
    try {
      await analyseForRun(run, requests);
    } catch (error) {
      failures.push({ requests, reason: faultOrRethrow(error).reason });
    }
  }
}

/** Finds the pauses, faces or words that the plan depends on. If that fails, the card shows why, and the run does not fail. */
async function analyseAndPlan(run: string, requests: AnalysisRequest[]): Promise<NextAction> {
  try {
    await analyseForRun(run, requests);
  } catch (error) {
    return local.planRun({ run, blocker: faultOrRethrow(error).reason });
  }
  return local.planRun({ run });
}

/**
 * Cancels the run's open purchases, and ends it: as failed if there is a fault, and otherwise as cancelled.
 * Should even this fail, the workflow fails, and a background job restarts it.
 */
const endEarly = (run: string, fault?: StepFault): Promise<NextAction> =>
  CancellationScope.nonCancellable(() => remote.abortRun({ run, fault }));

/** It knows only of this workflow's own pauses, not of a film's or a row's. `greenlight show` reads the whole record. */
function stateOf(id: string, action: NextAction, wakeups: Wakeups): RunState {
  const nothingAsked = { id, planHashes: [], questionId: null };
  switch (action.next) {
    case 'waitForUser':
      return { id, status: action.status, planHashes: action.planHashes, questionId: action.questionId };
    case 'end':
      return { ...nothingAsked, status: action.status };
    case 'execute':
    case 'cancel':
      return { ...nothingAsked, status: wakeups.isSleeping() ? 'paused' : 'running' };
    default:
      return { ...nothingAsked, status: 'planning' };
  }
}
