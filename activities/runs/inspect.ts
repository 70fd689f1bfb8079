import { finishSteps, getRun, remainingStep } from '../../store/runs/runs.ts';
import type { Services } from '../services.ts';

/** An `inspect` step found its reply when it was rehearsed. This puts the reply on the record. */
export async function recordReply({ db }: Services, input: { run: string; step: number }): Promise<void> {
  const run = await getRun(db, input.run);
  const step = remainingStep(run, input.step);
  if (step)
    await finishSteps(db, run, [{ number: step.number, status: 'done', result: { answer: step.effect.change } }]);
}
