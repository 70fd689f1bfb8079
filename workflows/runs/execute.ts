import { firstStep, type RemainingWork, type Stage, type StageResult } from '../../domain/runs/run.ts';
import { faultIn, local, media } from '../activities.ts';
import { runFilm } from '../films/film.ts';
import { publish } from '../publishing/publish.ts';
import { openPurchases } from '../purchases/buy.ts';
import { runRecipeStep } from '../recipes/recipe.ts';
import type { Waiting } from '../waiting.ts';

const DONE = { state: 'done' } as const;

/** Runs an approved plan's stages in order, until one of them does not end in `done` or a person steers the run. */
export async function execute(
  run: string,
  { stages, held }: RemainingWork,
  waiting: Waiting,
  isSteered: () => boolean,
): Promise<StageResult> {
  const purchases = openPurchases(run, stages, waiting);
  purchases.begin(held);

  async function perform(stage: Stage, index: number): Promise<StageResult> {
    if (stage.kind === 'edit') return await edit(run, stage.steps);
    const { step } = stage;
    switch (stage.kind) {
      case 'buy': {
        const bought = await purchases.take(index);
        return bought.state === 'failed' ? { state: 'failed', fault: { ...bought.fault, step } } : DONE;
      }
      case 'film':
        await runFilm({ run, step });
        return DONE;
      case 'render':
        await media().renderStep({ run, step });
        return DONE;
      case 'answer':
        await local.giveAnswer({ run, step });
        return DONE;
      case 'publish':
        return publish(run, step, waiting);
      case 'recipe':
        return runRecipeStep(run, step);
    }
  }

  let outcome: StageResult = DONE;
  let index = 0;
  try {
    for (; index < stages.length && outcome.state === 'done' && !isSteered(); index++) {
      outcome = await perform(stages[index] as Stage, index);
    }
    return outcome;
  } catch (error) {
    return { state: 'failed', fault: { ...faultIn(error), step: firstStep(stages[index] as Stage) } };
  } finally {
    await purchases.close();
  }
}

async function edit(run: string, steps: number[]): Promise<StageResult> {
  for (;;) {
    const batch = await local.applyEdits({ run, steps });
    if (batch.state !== 'unanalysed') return batch;
    await media().analyseMedia({ run, requests: batch.requests });
  }
}
