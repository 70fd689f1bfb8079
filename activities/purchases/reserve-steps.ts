import { dependentsOf } from '../../domain/planning/stages.ts';
import { awaitedStep } from '../../domain/projects/asset.ts';
import { type NextAction, type PurchaseStatus, purchasesFrom, type ReservedPurchase } from '../../domain/runs/run.ts';
import { finishSteps, getRun, type Run, resultsOf } from '../../store/runs/runs.ts';
import { nextActionOf } from '../runs/next-action.ts';
import type { Services } from '../services.ts';
import { reserveOrder } from './reserve.ts';

const holdsUpOthers = ({ state }: PurchaseStatus) => state === 'waiting' || state === 'failed';

/** Reserves for the purchase whose turn it is, and then for those behind it that can overlap with it. */
export async function reserveSteps(
  services: Services,
  input: { run: string; step: number; behind: number[] },
): Promise<{ standing: PurchaseStatus; held: ReservedPurchase[] }> {
  const run = await getRun(services.db, input.run);
  // A run that is being steered starts nothing more. The step is left as it is, for the next plan to settle.
  if (run.steer) return { standing: { state: 'skipped' }, held: [] };
  const status = await reserveStep(services, run, input.step, false);
  return { standing: status, held: holdsUpOthers(status) ? [] : await holdEarly(services, run, input.behind) };
}

/** Where the run stands. If its work begins with purchases, they are reserved now, which saves the workflow a turn. */
export async function reserveFirstPurchases(services: Services, run: Run): Promise<NextAction> {
  const action = nextActionOf(run);
  if (action.next !== 'run' || action.steered) return action;
  return { ...action, held: await holdEarly(services, run, purchasesFrom(action.stages, 0)) };
}

/** In plan order, as far as the first that has to wait. */
async function holdEarly(services: Services, run: Run, steps: number[]): Promise<ReservedPurchase[]> {
  const held = [];
  for (const step of steps) {
    const status = await reserveStep(services, run, step, true);
    if (holdsUpOthers(status)) break;
    if (status.state === 'open') held.push({ ...status, step });
  }
  return held;
}

async function reserveStep(services: Services, run: Run, number: number, early: boolean): Promise<PurchaseStatus> {
  const { asset } = resultsOf(run).get(number) ?? {};
  if (asset) return { state: 'bought', asset };
  const steps = run.plans[0]?.steps ?? [];
  const step = steps.find((each) => each.number === number);
  if (step?.effect.kind !== 'buy' || run.outcomes.some((each) => each.number === number)) return { state: 'skipped' };

  const files = step.effect.order.files.map((id) => resultsOf(run).get(Number(awaitedStep(id)))?.asset ?? id);
  const order = { ...step.effect.order, files };
  const status = await reserveOrder(services, {
    run,
    step: number,
    path: '',
    order,
    mostCredits: step.cost.high,
    early,
  });
  if (status.state === 'bought')
    await finishSteps(services.db, run, [{ number, status: 'done', result: { asset: status.asset } }]);
  if (status.state === 'skipped') {
    const dropped = dependentsOf(steps, [number]).map((each) => ({
      number: each,
      status: 'dropped' as const,
      result: {},
    }));
    await finishSteps(services.db, run, [{ number, status: 'skipped', result: {} }, ...dropped]);
  }
  return status;
}
