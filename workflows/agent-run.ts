import { CancellationScope, isCancellation, setCurrentDetails, setHandler } from '@temporalio/workflow';
import type { Ending, Position, StepFault } from '../domain/run.ts';
import { books, faultIn, media, outside } from './activities.ts';
import { openShop, type Shop } from './buying.ts';
import { execute } from './execute.ts';
import { type Inbox, openInbox } from './inbox.ts';
import { type RunState, stateQuery } from './signals.ts';

/** One request, from its words to its end. Every way of ending is a status, not a workflow failure. */
export async function agentRun({ run }: { run: string }): Promise<{ status: Ending }> {
  const inbox = openInbox(run);
  const shop = openShop();
  let position: Position = { next: 'plan' };
  setHandler(stateQuery, () => stateOf(run, position, shop));

  while (position.next !== 'end') {
    setCurrentDetails(`The run is ${stateOf(run, position, shop).status}. More: \`greenlight show ${run}\``);
    position = await advance(run, position, inbox, shop).catch((error) =>
      stop(run, isCancellation(error) ? undefined : { ...faultIn(error), step: null }),
    );
  }
  await CancellationScope.nonCancellable(inbox.drain);
  return { status: position.status };
}

async function advance(
  run: string,
  position: Exclude<Position, { next: 'end' }>,
  inbox: Inbox,
  shop: Shop,
): Promise<Position> {
  switch (position.next) {
    case 'plan':
      return books.draftPlan({ run });
    case 'queue':
      return inbox.attendWhile(
        shop.until(async () => {
          const ahead = await books.draftPlan({ run });
          return ahead.next === 'queue' ? undefined : ahead;
        }),
      );
    case 'consult':
      await outside.consultModel({ run });
      return { next: 'plan' };
    case 'analyse':
      return media()
        .analyseMedia({ run, requests: position.requests })
        .then(
          () => undefined,
          (error) => faultIn(error).reason,
        )
        .then((blocker) => books.draftPlan({ run, blocker }));
    case 'wait':
      return inbox.decision(position.expiresInMs);
    case 'run': {
      const fault = await inbox.attendWhile(
        execute(run, position.steered ? [] : position.stages, shop, inbox.isSteered),
      );
      return fault ? stop(run, fault) : books.completeRun({ run });
    }
    case 'cancel':
      return stop(run);
  }
}

/** Settles every hold and ends the run, even though it was cancelled. */
const stop = (run: string, fault?: StepFault): Promise<Position> =>
  CancellationScope.nonCancellable(() => outside.stopRun({ run, fault }));

function stateOf(id: string, position: Position, shop: Shop): RunState {
  if (position.next === 'wait') {
    return { id, status: position.status, planHashes: position.planHashes, questionId: position.questionId };
  }
  const idle = { id, planHashes: [], questionId: null };
  if (position.next === 'end') return { ...idle, status: position.status };
  if (position.next === 'run' || position.next === 'cancel')
    return { ...idle, status: shop.isPaused() ? 'paused' : 'running' };
  return { ...idle, status: 'planning' };
}
