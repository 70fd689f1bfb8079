import type { Bought, Stage, Standing, StepFault } from '../domain/run.ts';
import { books, faultIn, media } from './activities.ts';
import type { Shop } from './buying.ts';
import { runFilm } from './film.ts';
import { publish } from './publish.ts';
import { runRecipeStep } from './recipe.ts';

/** `halted`: the run went back for approval, or was stopped; the record says which. */
type Outcome = 'done' | 'halted' | StepFault;

const firstStep = (stage: Stage): number => (stage.kind === 'edit' ? (stage.steps[0] as number) : stage.step);

/** Runs stages in plan order. A purchase starts as soon as the steps it needs are done, so purchases overlap. */
export async function execute(
  run: string,
  stages: Stage[],
  shop: Shop,
  isSteered: () => boolean,
): Promise<StepFault | undefined> {
  const purchases = openPurchases(run, stages, shop);
  try {
    for (const [index, stage] of stages.entries()) {
      if (isSteered()) return undefined;
      const outcome = await perform(run, stage, shop, () => purchases.take(index)).catch((error) => ({
        ...faultIn(error),
        step: firstStep(stage),
      }));
      if (outcome !== 'done') return outcome === 'halted' ? undefined : outcome;
    }
  } finally {
    await purchases.close();
  }
}

async function perform(run: string, stage: Stage, shop: Shop, bought: () => Promise<Bought>): Promise<Outcome> {
  switch (stage.kind) {
    case 'edit':
      return edit(run, stage.steps);
    case 'buy': {
      const result = await bought();
      return result.state === 'failed' ? { ...result.fault, step: stage.step } : 'done';
    }
    case 'film':
      await runFilm({ run, step: stage.step });
      return 'done';
    case 'publish':
      return publish(run, stage.step, shop);
    case 'recipe': {
      const fault = await runRecipeStep(run, stage.step);
      return fault ? { ...fault, step: stage.step } : 'done';
    }
    case 'render':
      await media().renderStep({ run, step: stage.step });
      return 'done';
    case 'answer':
      await books.giveAnswer({ run, step: stage.step });
      return 'done';
  }
}

async function edit(run: string, steps: number[]): Promise<Outcome> {
  for (;;) {
    const batch = await books.applyEdits({ run, steps });
    if (batch.state !== 'unanalysed') return batch.state === 'failed' ? batch.fault : batch.state;
    await media().analyseMedia({ run, requests: batch.requests });
  }
}

function openPurchases(run: string, stages: Stage[], shop: Shop) {
  /** By step: the first attempt at each purchase that was started ahead of its turn. */
  const started = new Map<number, Promise<Standing>>();

  /** Reserves for the purchase whose turn it is and, behind it, for those that need nothing still to come. */
  async function reserveFrom(index: number): Promise<Standing> {
    const step = firstStep(stages[index] as Stage);
    const behind = stages.slice(index + 1).filter((stage) => stage.kind === 'buy');
    const ready = behind.filter((stage) => !started.has(stage.step) && stage.needs.every((need) => need < step));
    const [own, ...others] = await books.reserveSteps({ run, steps: [step, ...ready.map(firstStep)] });
    for (const [place, standing] of others.entries()) {
      if (standing.state === 'open') started.set(firstStep(ready[place] as Stage), inBackground(shop.pursue(standing)));
    }
    return own as Standing;
  }

  return {
    take: async (index: number) =>
      shop.buy(() => reserveFrom(index), await started.get(firstStep(stages[index] as Stage))),
    /** Whatever has been paid for is seen to its end, so that a retry finds it. */
    close: () => Promise.allSettled(started.values()),
  };
}

/** Its failure is dealt with when its turn comes. */
function inBackground<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}
