import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { phrase } from '../../offline-planner/phrase.ts';
import { withRange } from '../../offline-planner/range-phrases.ts';
import { A, ADD } from '../../offline-planner/vocabulary.ts';
import { during } from '../../planning/during.ts';
import { formatSeconds, frameLength, type Range, type Ticks } from '../../time.ts';
import type { Command } from '../../timeline/commands.ts';
import { freezeFrame } from '../../timeline/freeze.ts';
import { mapKeyframes } from '../../timeline/keyframes.ts';
import { extentOf, sourceAt, spanOf } from '../../timeline/ranges.ts';
import {
  endOf,
  type Item,
  isAudible,
  isDucked,
  isPicture,
  itemsOf,
  MAIN_TRACK,
  type MediaItem,
  mainItems,
} from '../../timeline/timeline.ts';
import { isWordReference } from '../../transcripts/reference.ts';
import { replaceItems } from '../editing/items.ts';
import { fullFramePictures, layOver } from '../editing/layers.ts';
import { splitIntoPieces } from '../editing/ripple.ts';
import { describeRanges, rangesDuring, SEEN_SECONDS } from '../editing/selection.ts';
import { startFor } from '../editing/timing.ts';
import { moment, seconds, toLength } from '../inputs.ts';
import { defineTool, type ToolContext } from '../tool.ts';

const USUAL_SECONDS = 2;

const showsAt = (item: Item, time: Ticks) => item.start <= time && time < endOf(item);
const noPicture = (time: Ticks) => refuse(`There is no picture at ${formatSeconds(time)} to freeze.`);

/** Stops the piece for a while on the frame at `shown`. Speech waits; titles stay up, and music plays on if it is long enough. */
function pause(context: ToolContext, shown: Ticks, hold: Range): Command[] {
  const { timeline } = context;
  const [at, length] = [hold.start, hold.end - hold.start];
  if (!mainItems(timeline).some((item) => isPicture(item) && showsAt(item, shown))) noPicture(shown);
  const under = itemsOf(timeline).filter((item) => showsAt(item, shown) && item.start < at);
  const playsOn = (item: Item) =>
    !isAudible(item) ||
    (item.kind === 'audio' &&
      isDucked(item) &&
      sourceAt(item, endOf(item) + length) <= context.asset({ asset: item.asset }).duration);
  const longer = under.filter(playsOn).map((item) => ({
    ...mapKeyframes(item, (curve) =>
      curve.map((each) => (item.start + each.at > at ? { ...each, at: each.at + length } : each)),
    ),
    duration: item.duration + length,
    ...(item.kind === 'template' && { length: item.length + Math.round(length * (item.speed ?? 1)) }),
  }));
  const halves = under
    .filter((item) => !playsOn(item) && endOf(item) > at)
    .map((item): [Item, Range[]] => [
      item,
      [
        { start: item.start, end: at },
        { start: at, end: endOf(item) },
      ],
    ]);
  const stills = timeline.tracks.flatMap(({ id, items }): Command | [] => {
    const item = items.find((each) => showsAt(each, shown));
    // A still that began earlier just lasts longer.
    if (!item || !isPicture(item) || (item.kind === 'image' && (item.start < at || id !== MAIN_TRACK))) return [];
    return { type: 'addItems', track: id, items: [{ ...freezeFrame(item, shown, hold), id: context.newId('item') }] };
  });
  return [
    ...splitIntoPieces(context, new Map(halves)),
    ...replaceItems(longer),
    { type: 'shift', from: at, by: length },
    ...stills,
  ];
}

/** Covers each range with the frame that it starts on, while the sound goes on. */
function holdPicture(context: ToolContext, ranges: Range[]): Command[] {
  const pictures = fullFramePictures(context.timeline, context);
  const stills = ranges.map((range): MediaItem => {
    const shown = pictures.findLast((item) => showsAt(item, range.start)) ?? noPicture(range.start);
    return { ...freezeFrame(shown, range.start, range), id: context.newId('item') };
  });
  return layOver(context, stills as [MediaItem, ...MediaItem[]], 'Cutaways');
}

const FREEZE =
  `((freeze|freeze frame) [{:whole}|the (frame|picture|image)]|${ADD} ${A} [{seconds:seconds}] freeze [frame])` as const;

export const freeze = defineTool({
  name: 'timeline.freeze',
  description:
    'Freeze a frame. With `at`, the piece pauses there and gets longer. With `during`, the picture holds while the sound goes on.',
  input: z.object({
    at: moment.optional(),
    seconds: seconds.optional().describe(`With at; ${USUAL_SECONDS} when left out`),
    during,
  }),
  risk: 'edits',
  examples: ['freeze the frame at 0:03 for 2 seconds', 'freeze the picture from 2 to 4 seconds'],
  phrases: [
    phrase(
      `(${FREEZE} [for {seconds:seconds}] (at {time:time}|{words:said}|at the end #at=end)|(freeze|hold) [on] the ((last|final) #at=end|first #at=start) frame)
        [for {seconds:seconds}]`,
      ({ time, at, words, seconds: length }) => ({ at: time ?? words ?? at, seconds: length }),
    ),
    phrase(`${FREEZE} {range:range}`, ({ range, seconds: length }, context) =>
      length ||
      range?.target ||
      isWordReference(range?.during) ||
      /\bat\b.*\bfor\b|\bfor\b.*\bat\b/i.test(context.words)
        ? undefined
        : withRange({}, range, context),
    ),
  ],
  effect({ at, seconds: wanted, during: when }, context) {
    const { timeline } = context;
    const span = extentOf(mainItems(timeline));
    if (when && at === undefined && !wanted) {
      const ranges = rangesDuring(when, span, context, SEEN_SECONDS);
      const change = `Freeze the picture ${describeRanges(ranges)}, while the sound goes on`;
      return { kind: 'edit', change, commands: holdPicture(context, ranges), range: spanOf(ranges) };
    }
    if (when || at === undefined)
      refuse('Give a point to pause at and for how long, or else a range to freeze the picture in.');
    const start = startFor(timeline, at, 0);
    const range = { start, end: start + toLength(timeline, wanted ?? USUAL_SECONDS) };
    const commands = pause(context, start === span.end ? start - frameLength(timeline.fps) : start, range);
    const change = `Freeze the frame at ${formatSeconds(start)} for ${formatSeconds(range.end - start)}`;
    return { kind: 'edit', change, commands, range };
  },
});
