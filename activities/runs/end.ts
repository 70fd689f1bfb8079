import { briefIn } from '../../domain/planning/brief.ts';
import { describeFailure } from '../../domain/runs/failure.ts';
import { hasEnded, type NextAction, type StepFault } from '../../domain/runs/run.ts';
import { holdingPurchases } from '../../store/purchases/purchases.ts';
import { endRun, getRun, type Run, remainingSteps, requestCancel } from '../../store/runs/runs.ts';
import { cancelPurchase } from '../purchases/cancel.ts';
import { release } from '../purchases/job.ts';
import type { Services } from '../services.ts';
import { requireDoneWhen } from './done-when.ts';
import { nextActionOf } from './next-action.ts';
import { replanSteered } from './steer.ts';
import { wakeDue } from './wake.ts';

/** Completes the run only if the record agrees that no step is left. Otherwise it says where the run really is. */
export async function completeRun(services: Services, input: { run: string }): Promise<NextAction> {
  const { db } = services;
  const run = await getRun(db, input.run);
  if (run.status !== 'running') return nextActionOf(run);
  if (run.steer && !run.cancelledBy) {
    // A steer can come between a purchase's hold and its start, and a run at its card holds no credits.
    const unsent = (await holdingPurchases(db, run.id)).filter(({ state }) => state === 'reserved');
    await Promise.all(unsent.map((purchase) => release(services, purchase)));
    return nextActionOf(await replanSteered(db, run));
  }
  if (remainingSteps(run).length > 0) return run.cancelledBy ? { next: 'cancel' } : nextActionOf(run);
  await requireDoneWhen(services, run);
  const status = await endRun(db, run.id, 'completed');
  // The reconciler would get to a turn that is queued behind this one too, but seconds later.
  if (run.followed) await wakeDue(services);
  return { next: 'end', status };
}

/** These steps are all that is left, and completing takes none of the further work above. */
export const endsPlainlyWith = (run: Run, steps: number[]): boolean =>
  remainingSteps(run).every(({ number }) => steps.includes(number)) &&
  !(run.steer || run.followed || briefIn(run.request)?.conditions.length);

export async function expireRun({ db }: Services, input: { run: string }): Promise<NextAction> {
  const action = nextActionOf(await getRun(db, input.run));
  return action.next === 'wait' ? { next: 'end', status: await endRun(db, input.run, 'expired') } : action;
}

/** Ends a run early, with every hold settled: as failed if there is a fault, and otherwise as cancelled. */
export async function stopRun(
  services: Services,
  { run: id, fault }: { run: string; fault?: StepFault },
): Promise<NextAction> {
  const { db } = services;
  if (!fault) await requestCancel(db, id, 'Temporal');
  const run = await getRun(db, id);
  if (hasEnded(run.status)) return nextActionOf(run);

  await Promise.all((await holdingPurchases(db, id)).map((purchase) => cancelPurchase(services, purchase)));
  const failure = fault && !run.cancelledBy ? describeFailure(id, fault, run.plans[0]?.steps ?? []) : undefined;
  return { next: 'end', status: await endRun(db, id, failure ? 'failed' : 'cancelled', failure) };
}
