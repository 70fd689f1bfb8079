import { finishSteps, getRun, remainingStep } from '../../store/runs/runs.ts';
import type { Services } from '../services.ts';

/** A read's answer was worked out when it was rehearsed; this puts it on the record. */
export async function giveAnswer({ db }: Services, input: { run: string; step: number }): Promise<void> {
  const run = await getRun(db, input.run);
  const step = remainingStep(run, input.step);
  if (step)
    await finishSteps(db, run, [{ number: step.number, status: 'done', result: { answer: step.effect.change } }]);
}
