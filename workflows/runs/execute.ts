import { firstStep, type Stage, type StageResult } from '../../domain/runs/run.ts';
import { faultOrRethrow, local, media, remote } from '../activities.ts';
import { executeFilmStep } from '../films/film.ts';
import { inChild, spreading } from '../parts.ts';
import { analyseForRun } from '../projects/analyse.ts';
import { publish } from '../publishing/publish.ts';
import { overlappingPurchases } from '../purchases/buy.ts';
import { executeRecipeStep } from '../recipes/batch.ts';
import type { Wakeups } from '../wakeups.ts';

const DONE = { state: 'done' } as const;

/**
 * Executes what is left of an approved plan, in order, until the user steers the run or a stage is not `done`: it has
 * `failed`, or was `interrupted` because the run was cancelled or sent back for approval. After a steer it is
 * `done` with stages left, and the record then says to plan again.
 */
export async function executeStages(
  run: string,
  stages: Stage[],
  wakeups: Wakeups,
  wasSteered: () => boolean,
): Promise<StageResult> {
  const purchases = overlappingPurchases(run, stages, wakeups);

  async function executeStage(stage: Stage): Promise<StageResult> {
    if (stage.kind === 'edit') return applyEdits(run, stage.steps);
    const { step } = stage;
    switch (stage.kind) {
      case 'buy': {
        const result = await purchases.buyStep(step);
        return result.state === 'failed' ? { state: 'failed', fault: { ...result.fault, step } } : DONE;
      }
      case 'film':
        await executeFilmStep({ run, step });
        return DONE;
      case 'render':
        await spreading((spread) => media().renderStep({ run, step, ...spread }), inChild(`step-${step}`));
        return DONE;
      case 'answer':
        // The request was a question, such as how many credits are left, and planning found the reply.
        await local.recordReply({ run, step });
        return DONE;
      case 'publish':
        return publish(run, step, wakeups);
      case 'recipe':
        return executeRecipeStep(run, step);
    }
  }

  try {
    for (const stage of stages) {
      if (wasSteered()) break;
      const result = await executeStage(stage).catch(
        (error): StageResult => ({ state: 'failed', fault: { ...faultOrRethrow(error), step: firstStep(stage) } }),
      );
      if (result.state !== 'done') return result;
    }
    return DONE;
  } finally {
    await purchases.waitForAll();
  }
}

/** An edit to generated media, such as cutting its pauses, needs an analysis that planning could not make. */
async function applyEdits(run: string, steps: number[]): Promise<StageResult> {
  for (;;) {
    const tried = await local.applyEdits({ run, steps });
    // The edits are too many for a local activity.
    const result = tried === 'needsThread' ? await remote.applyEditsInThread({ run, steps }) : tried;
    if (result.state !== 'needsAnalysis') return result;
    await analyseForRun(run, result.requests);
  }
}
