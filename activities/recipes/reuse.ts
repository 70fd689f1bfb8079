import { rehearse } from '../../domain/planning/rehearse.ts';
import type { PricedRow } from '../../domain/recipes/order.ts';
import { orderKey } from '../../domain/recipes/reuse.ts';
import type { Db } from '../../store/db.ts';
import { loadRehearsalState, withLoading } from '../../store/planning/rehearsal-state.ts';
import type { Rehearser } from '../../store/planning/threads.ts';
import { findAssets } from '../../store/projects/assets.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { boughtByRows, isKept, jobsLeftRunning } from '../../store/recipes/reuse.ts';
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

/**
 * Has a row take what another batch has bought for it since its own card was priced. Resolves to the run as it then is,
 * and to any purchase that it should wait for: a job for one of its orders that was left running.
 */
export async function reuseLatePurchases(services: Rehearser, run: Run): Promise<{ run: Run; awaited?: string }> {
  const { db } = services;
  const identity = identityOf(run);
  if (!identity) return { run };
  // In this order, a job that delivers meanwhile shows in one or the other.
  const jobs = await jobsLeftRunning(db, identity, run.chain);
  const bought = await boughtByRows(db, [identity]);
  const taken = new Set(run.outcomes.map(({ result }) => result?.asset));
  const untaken = (bought.get(identity) ?? []).flatMap(({ result: { asset } }) =>
    asset && !taken.has(asset) ? asset : [],
  );
  if (untaken.length === 0 && jobs.length === 0) return { run };

  const state = { ...(await loadRehearsalState(services, run, await projectAt(db, run.project))), bought };
  for (const [id, asset] of await findAssets(db, run.workspace, untaken)) state.assets.set(id, asset);
  const left = run.script?.steps.filter((step) => !run.outcomes.some(({ number }) => number === step.number)) ?? [];
  const { steps } = await withLoading(services, run, state, () => rehearse(left, state));
  const reused = steps.flatMap(({ step, reused: result }) => (result ? { number: step.number, result } : []));
  const toBuy = steps.flatMap(({ effect, reused }) => (effect.kind === 'buy' && !reused ? orderKey(effect.order) : []));
  // A film's orders are not known until it has a board, so it waits for any film's job.
  const makesFilm = steps.some(({ effect, reused }) => effect.kind === 'film' && !reused);
  const awaited = jobs.find(({ key }) => (key ? toBuy.includes(key) : makesFilm));
  return { run: await finishReused(db, run, reused), awaited: awaited?.id };
}
