import { refuse } from '../../errors.ts';
import type { During } from '../../planning/during.ts';
import { formatSeconds, mergeRanges, type Range, toTicks } from '../../time.ts';
import { applyUnchecked, type Command } from '../../timeline/commands.ts';
import { clippedTo, extentOf, lengthOf, overlapping, spanOf, subtract } from '../../timeline/ranges.ts';
import { type Item, itemsOf, rangeOf, type Timeline } from '../../timeline/timeline.ts';
import { isWordReference } from '../../transcripts/reference.ts';
import { count, quoted } from '../../words.ts';
import { toLength, toPosition } from '../inputs.ts';
import type { Effect, ToolContext } from '../tool.ts';
import { rangesOfWords } from '../transcript/cut-points.ts';
import { nameOf, replaceItems } from './items.ts';
import { splitIntoPieces } from './ripple.ts';

/** Up to this far past the end is a rounded "end". More suggests that other footage was meant. */
const OVERSHOOT = toTicks(0.5);

/** A word is over before a change to the picture could be taken in, so one that is set by words lasts this long at least. */
export const SEEN_SECONDS = 2;

/**
 * The ranges meant, sorted and on frames. `span` is what "first" and "last" count from, and what the ranges lie in. One that
 * words give runs on until it lasts `leastSeconds`.
 */
export function rangesDuring(given: During, span: Range, context: ToolContext, leastSeconds = 0): Range[] {
  const { timeline } = context;
  const there = `what it applies to runs from ${formatSeconds(span.start)} to ${formatSeconds(span.end)}`;
  if (isWordReference(given)) {
    const least = toPosition(timeline, leastSeconds);
    const said = clippedTo(mergeRanges(rangesOfWords(given, context)), span);
    if (said.length === 0) refuse(`${quoted(given.says)} is not said there: ${there}.`);
    return clippedTo(mergeRanges(said.map(({ start, end }) => ({ start, end: Math.max(end, start + least) }))), span);
  }
  if (given.by !== 'time') {
    const length = toLength(timeline, given.seconds);
    if (length > lengthOf(span) + OVERSHOOT) refuse(`There is no ${given.by} ${formatSeconds(length)}: ${there}.`);
    const edge = given.by === 'first' ? { ...span, end: span.start + length } : { ...span, start: span.end - length };
    return clippedTo([edge], span);
  }
  const start = toPosition(timeline, given.fromSeconds);
  const end = given.toSeconds === undefined ? span.end : toPosition(timeline, given.toSeconds);
  if (start >= span.end || end <= span.start || end > span.end + OVERSHOOT)
    refuse(`That range is outside it: ${there}.`);
  if (end <= start) refuse('The range must end at least a frame after it starts.');
  return clippedTo([{ start, end }], span);
}

const MOST_LISTED = 4;

/** For a card, such as "from 2 s to 4 s". */
export function describeRanges(ranges: readonly Range[]): string {
  const listed = ranges
    .slice(0, MOST_LISTED)
    .map(({ start, end }) => `${formatSeconds(start)} to ${formatSeconds(end)}`);
  const more = ranges.length > MOST_LISTED ? ` and in ${count(ranges.length - MOST_LISTED, 'more place')}` : '';
  return `from ${listed.join(', ')}${more}`;
}

/** Like `nameOf`, but the pieces of one clip go by its name. */
export const nameOfPieces = (items: Item[]): string =>
  nameOf(items.every(({ name }) => name === items[0]?.name) ? items.slice(0, 1) : items);

/** What a tool works on, once the items have been split at the ends of its ranges. */
export interface Selection<Kind extends Item> {
  /** The pieces inside the ranges. */
  items: Kind[];
  /** The commands that split them off, and the timeline that those leave. */
  splits: Command[];
  timeline: Timeline;
  /** Undefined when the items are taken whole. */
  ranges?: Range[];
  /** For a card: the items, and the ranges if there are any. */
  name: string;
}

/** Splits items at the ends of sorted ranges, which may touch. */
export function splitOff<Kind extends Item>(context: ToolContext, items: Kind[], ranges: Range[]): Selection<Kind> {
  const touched = items.filter((item) => overlapping(ranges, rangeOf(item)).length > 0);
  if (touched.length === 0) refuse(`Nothing of ${nameOf(items)} plays ${describeRanges(ranges)}.`);
  const partsOf = (item: Item) => {
    const inside = clippedTo(ranges, rangeOf(item));
    return [...inside, ...subtract([rangeOf(item)], inside)].sort((a, b) => a.start - b.start);
  };
  const divided = touched.map((item) => [item, partsOf(item)] as const).filter(([, parts]) => parts.length > 1);
  const splits = divided.length ? splitIntoPieces(context, new Map(divided)) : [];
  const timeline = applyUnchecked(context.timeline, splits);
  const chosen = new Set<Item>(touched);
  const others = new Set(itemsOf(context.timeline).flatMap((item) => (chosen.has(item) ? [] : item.id)));
  const pieces = itemsOf(timeline).filter((item) => !others.has(item.id) && overlapping(ranges, rangeOf(item)).length);
  return {
    items: pieces as Kind[],
    splits,
    timeline,
    ranges,
    name: `${nameOfPieces(touched)} ${describeRanges(ranges)}`,
  };
}

/** The items whole, or the parts of them that play during a range. */
export function selectDuring<Kind extends Item>(
  context: ToolContext,
  items: Kind[],
  given?: During,
  leastSeconds = 0,
): Selection<Kind> {
  if (!given) return { items, splits: [], timeline: context.timeline, name: nameOf(items) };
  return splitOff(context, items, rangesDuring(given, extentOf(items), context, leastSeconds));
}

/** An edit of a selection. `commands` follow its splits. */
export const editSelection = (
  { splits, ranges }: Selection<Item>,
  change: string,
  commands: Command[],
): Effect & { kind: 'edit' } => ({
  kind: 'edit',
  change,
  commands: [...splits, ...commands],
  ...(ranges && { range: spanOf(ranges) }),
});

/** An edit that gives each item of a selection new fields, and leaves it where it is. */
export const mapSelection = <Kind extends Item>(
  selection: Selection<Kind>,
  change: string,
  map: (item: Kind) => Item,
) => editSelection(selection, change, replaceItems(selection.items.map(map)));
