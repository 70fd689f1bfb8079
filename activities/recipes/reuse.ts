import { rehearse } from '../../domain/planning/rehearse.ts';
import type { PricedRow } from '../../domain/recipes/order.ts';
import type { Db } from '../../store/db.ts';
import { loadRehearsalState, withLoading } from '../../store/planning/rehearsal-state.ts';
import type { Rehearser } from '../../store/planning/threads.ts';
import { findAssets } from '../../store/projects/assets.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { boughtByRows, isKept } from '../../store/recipes/reuse.ts';
import { takeLock } from '../../store/runs/locks.ts';
import { endRun, finishSteps, getRun, type Run } from '../../store/runs/runs.ts';

/** Set for a batch's row that may buy something, and has yet to be planned. */
const identityOf = ({ inputs: { mandate }, plans }: Run): string | undefined =>
  mandate?.models.length && plans.length === 0 ? mandate.identity : undefined;

/** The run that is making this row for another batch. Waiting for it lets this one reuse what it buys. */
export async function otherRunOfRow(db: Db, run: Run): Promise<string | undefined> {
  const identity = identityOf(run);
  return identity && takeLock(db, identity, run.id);
}

/** Finishes steps with what their row has bought before. With every step reused there is nothing to plan, so the run ends. */
export function finishReused(db: Db, run: Pick<Run, 'id' | 'chain'>, reused: NonNullable<PricedRow['reused']>) {
  return db.transaction(async (tx): Promise<Run> => {
    for (const { number, result } of reused) {
      if (await isKept(tx, result)) await finishSteps(tx, run, [{ number, status: 'done', result }]);
    }
    const now = await getRun(tx, run.id);
    if (now.outcomes.length !== now.script?.steps.length) return now;
    return { ...now, status: await endRun(tx, run.id, 'completed') };
  });
}

/** Has a row take what another batch has bought for it since its own card was priced. Resolves to the run as it then is. */
export async function reuseLatePurchases(services: Rehearser, run: Run): Promise<Run> {
  const { db } = services;
  const identity = identityOf(run);
  if (!identity) return run;
  const bought = await boughtByRows(db, [identity]);
  const taken = new Set(run.outcomes.map(({ result }) => result?.asset));
  const untaken = bought.get(identity)?.flatMap(({ result: { asset } }) => (asset && !taken.has(asset) ? asset : []));
  if (!untaken?.length) return run;

  const state = { ...(await loadRehearsalState(services, run, await projectAt(db, run.project))), bought };
  for (const [id, asset] of await findAssets(db, run.workspace, untaken)) state.assets.set(id, asset);
  const left = run.script?.steps.filter((step) => !run.outcomes.some(({ number }) => number === step.number)) ?? [];
  const { steps } = await withLoading(services, run, state, () => rehearse(left, state));
  const reused = steps.flatMap(({ step, reused: result }) => (result ? { number: step.number, result } : []));
  return finishReused(db, run, reused);
}
