import { hashOf } from '../hash.ts';
import type { Steered } from '../planning/context.ts';
import type { Step } from '../planning/plan.ts';
import type { NumberedStep } from '../planning/step.ts';
import { mapJson } from '../recipes/recipe.ts';
import { TOOLS } from '../tools/table.ts';

/**
 * Equal for steps that do the same. An old step's target is bound to ids and a new one's is not, so their words are
 * compared instead.
 */
function identityOf({ tool, input, words }: NumberedStep): string {
  const { target, ...rest } = (TOOLS.get(tool)?.input.safeParse(input).data ?? input ?? {}) as { target?: unknown };
  return hashOf([tool, rest, target ? words.toLowerCase() : '']);
}

/**
 * A fresh plan for a steered request, less the steps that are done. `unchanged` means that what is left is just what
 * was approved. New steps are numbered after all the old ones, so none can be mistaken for finished.
 */
export function afterSteering(fresh: NumberedStep[], { done }: Steered, remaining: Step[]) {
  const renumbered = (step: NumberedStep, numbers: Map<number, number>) => ({
    ...step,
    input: mapJson(step.input, (value, path) =>
      path.at(-1) === 'step' ? (numbers.get(Number(value)) ?? value) : value,
    ),
  });
  /** Pairs each fresh step with the first unused old one that is the same, once its references are renumbered. */
  const pair = (old: NumberedStep[], next: (step: NumberedStep) => number) => {
    const [unused, numbers, left] = [[...old], new Map<number, number>(), [] as NumberedStep[]];
    for (const step of fresh) {
      const moved = renumbered(step, numbers);
      const place = unused.findIndex((each) => identityOf(each) === identityOf(moved));
      const number = place < 0 ? next(step) : (unused.splice(place, 1)[0] as NumberedStep).number;
      numbers.set(step.number, number);
      if (place < 0) left.push({ ...moved, number });
    }
    return { left, unused };
  };

  let last = Math.max(0, ...[...done, ...remaining].map(({ number }) => number));
  const againstAll = pair([...done, ...remaining], () => -1);
  return { unchanged: againstAll.left.length + againstAll.unused.length === 0, steps: pair(done, () => ++last).left };
}
