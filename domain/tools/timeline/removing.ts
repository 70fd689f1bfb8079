import { refuse } from '../../errors.ts';
import { REMOVE } from '../../offline-planner/vocabulary.ts';
import type { Reference } from '../../planning/references.ts';
import { formatSeconds, type Range } from '../../time.ts';
import { durationOf, type Item, itemsOf, rangeOf } from '../../timeline/timeline.ts';
import { nameOf } from '../editing/items.ts';
import { removeParts } from '../editing/ripple.ts';
import type { Effect, ToolContext } from '../tool.ts';

export const GAP = `[[and|but] (leave|leaving|keep|keeping) (a|an|the|its) [empty|blank|black] (gap|space|hole)
  [there|open|behind|where it (was|is)|in its place] #gap=yes|(without closing|[and|but] (dont|do not) close) the gap
  #gap=yes|[and] (close|closing) [up] the (gap|gaps)]`;
export const KEEP =
  '([only] (keep|(hang|hold) on to) [only]|use (only|just)|(only|just) use|leave only|(just|only) give me|(i|we) (only|just) (want|need) [to keep]|(i|we) (want|need) only)';
/** Matches, and ignores, a description of a range whose ends are already given. */
export const DESCRIBED = "[where (i|im|we|were|nothing|there 's|he|she|they|the) {:words}]";
export const REST = `[and ${REMOVE} (the rest|everything else)]` as const;
export const withGap = <Fields extends { gap?: string }>({ gap, ...fields }: Fields) => ({
  ...fields,
  leaveGap: Boolean(gap),
});

/** Removes from each target, or from the whole timeline, the ranges that `pick` chooses out of its span. */
export function removeRanges(
  context: ToolContext,
  target: Reference | undefined,
  gap: boolean,
  describe: (name: string) => string,
  pick: (span: Range, name: string) => Range[],
): Effect {
  const within = (span: Range, ranges: Range[]) =>
    ranges
      .map(({ start, end }) => ({ start: Math.max(start, span.start), end: Math.min(end, span.end) }))
      .filter(({ start, end }) => end > start);
  const whole = { start: 0, end: durationOf(context.timeline) };
  if (whole.end === 0) refuse('The timeline is empty.');
  const items = target ? context.items(target) : itemsOf(context.timeline);
  const ranges = target ? [] : within(whole, pick(whole, 'The timeline'));
  const picked = (item: Item) => within(rangeOf(item), target ? pick(rangeOf(item), nameOf([item])) : ranges);
  const parts = new Map(items.map((item) => [item, picked(item)] as const).filter(([, some]) => some.length));
  const name = target ? nameOf(items) : 'the timeline';
  if (parts.size + ranges.length === 0) refuse(`That would take nothing out of ${name}, which is no longer than that.`);
  const closing = [{ type: 'cut' as const, ranges, seed: context.newId('cut') }];
  const commands = target || gap ? removeParts(context, parts, gap) : closing;
  const range = (target ? [...parts.values()].flat() : ranges).reduce((all, { start, end }) => ({
    start: Math.min(all.start, start),
    end: Math.max(all.end, end),
  }));
  return { kind: 'edit', change: `${describe(name)}${gap ? ', leaving a gap' : ''}`, commands, range };
}

export const refuseTooShort = (name: string, { start, end }: Range) =>
  refuse(`${name} is only ${formatSeconds(end - start)} long.`);
