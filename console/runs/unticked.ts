import { fingerprintOf } from '../data/repeatable-writes.ts';
import type { Step } from '../data/types.ts';

/** It holds none of the step's text, so that an erased run leaves none in a browser. */
export const describe = ({ number, tool, words, change }: Pick<Step, 'number' | 'tool' | 'words' | 'change'>) => ({
  number,
  tool,
  words: words ? fingerprintOf(words) : null,
  change: fingerprintOf(change),
});
type Described = ReturnType<typeof describe>;

/** A person's ticks on the plan that they last ticked, and the steps of the run's other plans that they unticked. */
export type Ticks = (Described & { plan: string; ticked: boolean })[];

const isSame = (one: Described, other: Described) => one.tool === other.tool && one.change === other.change;

/**
 * The numbers of the steps that are unticked. A revised plan renumbers and rewords its steps, so they are known by what
 * they do. One that may be an unticked step in new words is unticked: it is better to ask again than to buy.
 */
export function untickedIn(hash: string, steps: Described[], ticks: Ticks): number[] {
  if (ticks[0]?.plan === hash)
    return ticks.filter(({ plan }) => plan === hash).flatMap(({ number, ticked }) => (ticked ? [] : number));
  return steps.flatMap((step) => {
    const same = ticks.filter((tick) => isSame(tick, step));
    const reworded = ticks.filter((tick) => tick.tool === step.tool && !steps.some((each) => isSame(each, tick)));
    const sameWords = reworded.filter(({ words }) => words && words === step.words);
    const candidates = [same, sameWords, reworded].find(({ length }) => length > 0) ?? [];
    return candidates.some(({ ticked }) => !ticked) ? step.number : [];
  });
}

export function withToggled(hash: string, steps: Described[], ticks: Ticks, toggled: number): Ticks {
  const unticked = untickedIn(hash, steps, ticks);
  return [
    ...steps.map((step) => ({
      ...step,
      plan: hash,
      ticked: unticked.includes(step.number) === (step.number === toggled),
    })),
    ...ticks.filter((tick) => !tick.ticked && !steps.some((step) => isSame(step, tick))),
  ];
}
