import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { phrase } from '../../offline-planner/phrase.ts';
import { ADD } from '../../offline-planner/vocabulary.ts';
import { during } from '../../planning/during.ts';
import { source } from '../../planning/references.ts';
import type { Asset } from '../../projects/asset.ts';
import { formatSeconds, type Range, toSeconds } from '../../time.ts';
import { itemFor } from '../../timeline/insert.ts';
import { lengthOf, spanOf } from '../../timeline/ranges.ts';
import { type MediaItem, mainItems, rangeOf } from '../../timeline/timeline.ts';
import { quoted } from '../../words.ts';
import { layOver } from '../editing/layers.ts';
import { describeRanges } from '../editing/selection.ts';
import { overlayRanges, readTimingOrWords, TIMING_OR_WORDS, timing } from '../editing/timing.ts';
import { point, toPosition } from '../inputs.ts';
import { defineTool, type ToolContext } from '../tool.ts';

const USUAL_SECONDS = 3;

export const skipSeconds = point.optional().describe("How far into a video's own footage to start");

/** A picture over each range, with no sound of its own. A video plays on from one to the next, and ends early if it runs out. An animated picture never does. */
export function picturesOver(
  ranges: Range[],
  asset: Asset,
  skip: number | undefined,
  context: ToolContext,
): [MediaItem, ...MediaItem[]] {
  const { timeline } = context;
  if (!asset.picture || asset.kind === 'audio') refuse(`${quoted(asset.name)} has no picture to show.`);
  const first = toPosition(timeline, skip ?? 0);
  let next = first;
  const items = ranges.map((range): MediaItem => {
    const whole = itemFor(asset, timeline, context.newId('item'), range.start);
    if (asset.kind === 'image') return { ...whole, duration: lengthOf(range) };
    if (asset.plays !== undefined) return { ...whole, sourceStart: first, duration: lengthOf(range), muted: true };
    if (first >= whole.duration) refuse(`${quoted(asset.name)} is only ${formatSeconds(whole.duration)} long.`);
    const sourceStart = next + lengthOf(range) <= whole.duration ? next : first;
    const duration = Math.min(lengthOf(range), whole.duration - sourceStart);
    next = sourceStart + duration;
    return { ...whole, sourceStart, duration, muted: true };
  });
  return items as [MediaItem, ...MediaItem[]];
}

export const cutaway = defineTool({
  name: 'timeline.cutaway',
  description:
    'Cut away to B-roll: a video or picture fills the frame, in any shape, while the sound under it goes on.',
  input: z.object({ source, ...timing, during, skipSeconds }),
  risk: 'edits',
  examples: ['cut away to logo.png from 2 to 4 seconds'],
  phrases: [
    phrase(
      `((cut away|cutaway) to {source:source}|(${ADD}|show) {source:source} [${TIMING_OR_WORDS}]* (as [a] (b roll|broll|cutaway)|full screen|fullscreen))
        [${TIMING_OR_WORDS}]*`,
      (fields) => ({ source: fields.source, ...readTimingOrWords(fields) }),
    ),
  ],
  effect({ source: from, skipSeconds: skip, ...when }, context) {
    const { timeline } = context;
    if (mainItems(timeline).length === 0) refuse('There is no picture to cut away from. Add it as a clip instead.');
    if (when.at === undefined && !when.during && !when.target && !when.throughout)
      refuse('Say when to cut away, such as "from 0:05 to 0:08".');
    const asset = context.asset(from);
    const ranges = overlayRanges(
      when,
      context,
      asset.kind === 'image' || when.during ? USUAL_SECONDS : toSeconds(asset.duration) - (skip ?? 0),
    );
    const [first, ...rest] = picturesOver(ranges, asset, skip, context);
    const filling = (item: MediaItem): MediaItem => ({ ...item, fit: 'cover' });
    const shown = [first, ...rest].map(rangeOf);
    const short = shown.some((range, index) => range.end < (ranges[index] as Range).end) ? ', where it runs out' : '';
    const change = `Cut away to ${quoted(asset.name)} ${describeRanges(shown)}${short}`;
    const commands = layOver(context, [filling(first), ...rest.map(filling)], 'Cutaways');
    return { kind: 'edit', change, commands, range: spanOf(shown) };
  },
});
