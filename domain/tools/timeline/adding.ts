import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { LIMITS, requireWithin } from '../../limits.ts';
import { type ParseContext, phrase } from '../../offline-planner/phrase.ts';
import { ADD, PLACE, WHEN } from '../../offline-planner/vocabulary.ts';
import { reference, type Source, source } from '../../planning/references.ts';
import type { Asset } from '../../projects/asset.ts';
import { formatSeconds, type Ticks } from '../../time.ts';
import { applyCommands, type Command } from '../../timeline/commands.ts';
import { addOnFreeTrack, adoptFormat, itemFor } from '../../timeline/insert.ts';
import { fadeOut } from '../../timeline/keyframes.ts';
import { extentOf } from '../../timeline/ranges.ts';
import {
  durationOf,
  endOf,
  type Item,
  isMedia,
  MAIN_TRACK,
  type MediaItem,
  mainItems,
  type TemplateItem,
  type Timeline,
} from '../../timeline/timeline.ts';
import { quoted } from '../../words.ts';
import { edit, editItems, nameOf, selectItems, withFields } from '../editing/items.ts';
import { retime, splitIntoPieces, stretched } from '../editing/ripple.ts';
import { readPlacement, startFor } from '../editing/timing.ts';
import { moment, seconds, toLength } from '../inputs.ts';
import { defineTool, type Tool, type ToolContext } from '../tool.ts';

/** Puts a clip on the main track, and pushes what follows along. */
export function insertPicture(context: ToolContext, item: MediaItem | TemplateItem): Command[] {
  const clips = mainItems(context.timeline);
  const divided = clips.filter((clip) => clip.start < item.start && item.start < endOf(clip));
  const halves = (clip: Item) => [
    { start: clip.start, end: item.start },
    { start: item.start, end: endOf(clip) },
  ];
  const fills = clips.length > 0 && clips.every((clip) => isMedia(clip) && clip.fit === 'cover');
  const room: Command[] = clips.some((clip) => endOf(clip) > item.start)
    ? [{ type: 'shift', from: item.start, by: item.duration }]
    : [];
  return [
    ...splitIntoPieces(context, new Map(divided.map((clip) => [clip, halves(clip)]))),
    ...room,
    { type: 'addItems', track: MAIN_TRACK, items: [fills && isMedia(item) ? { ...item, fit: 'cover' } : item] },
  ];
}

/** A music bed: quiet, ducked under speech, looped to fill its span, and faded out at the end. */
function musicBed(context: ToolContext, item: MediaItem, end: Ticks): [Item, ...Item[]] {
  const repeats = Math.max(1, Math.ceil((end - item.start) / item.duration));
  requireWithin(repeats, LIMITS.timelineItems, 'Repeats of the music');
  const fade = Math.min(toLength(context.timeline, 1.5), (end - item.start) / 2);
  const quiet = { volume: 0.4, effects: [{ type: 'duck' as const }] };
  const loops = Array.from({ length: repeats }, (_, index): Item => {
    const start = item.start + index * item.duration;
    const id = index ? context.newId('item') : item.id;
    const loop: Item = { ...item, id, start, duration: Math.min(item.duration, end - start), ...quiet };
    return endOf(loop) > end - fade ? fadeOut(loop, 'gain', { start: Math.round(end - fade), end }) : loop;
  });
  return loops as [Item, ...Item[]];
}

/** Music goes under the piece unless it is given a place of its own. */
function readAdd(
  fields: Parameters<typeof readPlacement>[0] & { source?: Source; seconds?: number; bed?: string },
  { made, known }: ParseContext,
) {
  const { source: from } = fields;
  const name = from && 'asset' in from ? known(from.asset)?.name : undefined;
  const music = name === undefined ? made?.tool === 'generate.music' : /music|song|soundtrack/i.test(name);
  return { source: from, seconds: fields.seconds, background: Boolean(fields.bed) || music, ...readPlacement(fields) };
}

const add = defineTool({
  name: 'timeline.add',
  description:
    'Put media on the timeline. Pictures join the main track, and push later clips along; sound plays over what is there.',
  input: z.object({
    source,
    at: moment.optional().describe('By default pictures go at the end, and sound at the start'),
    target: reference.optional().describe('A clip to place it beside or over, in place of `at`'),
    side: z.enum(['before', 'after', 'over']).default('after'),
    seconds: seconds.optional().describe('How long a still lasts, or how much of other media to use'),
    background: z.boolean().default(false).describe('For music: quiet, ducked under speech and fitted to the length'),
  }),
  risk: 'edits',
  examples: ['add logo.png at the end', 'make an image of a harbour and put it at the start'],
  phrases: [
    phrase(
      `(${ADD}|show #shown=yes|tack|(end|finish|close) (on|with) #at=end|(start|open) (on|with) #at=start|append #at=end|prepend #at=start) {source:source} [in] [${PLACE}|${WHEN}|
        for {seconds:seconds}|as (a|an|the) ((end|closing) (card|slide|shot) #at=end|outro #at=end|(last|final) (clip|shot|still|frame) #at=end|
        (first (clip|shot)|opener|intro|opening [shot]) #at=start|clip|still)|as its own (clip|shot)|(to|on|onto|in|into) the (timeline|video|
        project)|(as [the] [background] music|in the background|(under|underneath|behind) [{:whole}]) #bed=yes]*`,
      // A picture "on the video" is laid over it, which is another tool.
      (fields, context) =>
        (fields.side === 'over' ||
          (fields.shown && !context.made?.unplaced) ||
          /\b(on|onto) the video$/i.test(context.words)) &&
        context.kindOf(fields.source) !== 'audio'
          ? undefined
          : readAdd(fields, context),
    ),
  ],
  effect({ source: from, at, target, side, seconds: wanted, background }, context) {
    const asset = context.asset(from);
    const format = adoptFormat(context.timeline, asset);
    const timeline = format.length ? applyCommands(context.timeline, format) : context.timeline;
    const whole = itemFor(asset, timeline, context.newId('item'), 0);
    const asked = wanted ? toLength(timeline, wanted) : undefined;
    const duration = asset.kind === 'image' ? (asked ?? whole.duration) : Math.min(asked ?? Infinity, whole.duration);
    const anchors = target ? context.items(target) : [];
    const anchorEnd = extentOf(anchors).end;
    const beside = target && (side === 'after' ? anchorEnd : anchors[0]?.start);
    const pictureEnd = extentOf(mainItems(timeline)).end;

    if (asset.kind !== 'audio') {
      if (background || (target && side === 'over'))
        refuse(`${quoted(asset.name)} is a picture; timeline.overlay lays one over others.`);
      const start = beside ?? (at === undefined || at === 'end' ? pictureEnd : startFor(timeline, at, 0));
      const commands = [...format, ...insertPicture({ ...context, timeline }, { ...whole, start, duration })];
      return edit(`Add ${quoted(asset.name)} at ${formatSeconds(start)}`, commands);
    }

    const appended = at === 'end' && pictureEnd === 0;
    const start = beside ?? (appended ? durationOf(timeline) : startFor(timeline, at ?? 'start', duration));
    const item = { ...whole, start, duration };
    const end = Math.min(target && side === 'over' ? anchorEnd : durationOf(timeline), start + (asked ?? Infinity));
    const isBed = background && end > start;
    const items: [Item, ...Item[]] = isBed ? musicBed(context, item, end) : [item];
    const commands = addOnFreeTrack(timeline, items, { id: context.newId('track'), name: isBed ? 'Music' : 'Audio' });
    const where = `${isBed ? 'in the background from' : 'at'} ${formatSeconds(start)}`;
    return edit(`Add ${quoted(asset.name)} ${where}`, commands);
  },
});

/** In whole frames, as an item would have it. */
const lengthOn = (timeline: Timeline, asset: Asset): Ticks => itemFor(asset, timeline, '', 0).duration;

/** A take that was heard whole is heard whole again. Any other keeps its length, as far as the new take goes. */
function withLengthOfTake(item: MediaItem, take: Asset, alone: boolean, context: ToolContext): MediaItem {
  if (take.kind === 'image') return item;
  const lengthOf = (asset: Asset) => lengthOn(context.timeline, asset);
  const whole = alone && item.kind === 'audio' && item.duration >= lengthOf(context.asset({ asset: item.asset }));
  return stretched(item, whole ? lengthOf(take) : Math.min(item.duration, lengthOf(take)));
}

function withAsset(item: MediaItem, asset: Asset, same: boolean, timeline: Timeline): MediaItem {
  if (
    asset.kind === 'transcript' ||
    asset.kind === 'font' ||
    asset.kind === 'script' ||
    (asset.kind === 'audio') !== (item.kind === 'audio')
  ) {
    refuse(`${quoted(asset.name)} cannot stand in for ${nameOf([item])}: it is a different kind of media.`);
  }
  const fresh = same ? {} : { sourceStart: 0, speed: undefined };
  const next = withFields(item, {
    asset: asset.id,
    kind: same ? item.kind : asset.kind,
    name: same ? item.name : asset.name,
    ...fresh,
  });
  if (!same && asset.kind !== 'image' && lengthOn(timeline, asset) < item.duration) {
    refuse(
      `${quoted(asset.name)} is ${formatSeconds(asset.duration)} long, too short to fill the ${formatSeconds(item.duration)} of ${nameOf([item])}.`,
    );
  }
  return next;
}

const replace = defineTool({
  name: 'timeline.replace',
  description: 'Swap the media of clips, keeping their place, length and effects.',
  input: z.object({
    target: reference,
    source,
    sameFootage: z
      .boolean()
      .default(false)
      .describe('The media is an upscaled or re-sounded copy, so the cuts are kept'),
    newTake: z.boolean().optional().describe('The media is another take, so the clips follow its length'),
  }),
  risk: 'removes',
  examples: ['replace the last clip with logo.png'],
  phrases: [phrase('(replace|swap out) {target:items} (with|for) {source:source}')],
  effect({ target, source: from, sameFootage, newTake }, context) {
    const [items, asset] = [selectItems(context, target, isMedia, 'clip'), context.asset(from)];
    if (sameFootage && items.some((item) => item.asset !== items[0].asset))
      refuse(`${nameOf(items)} come from different files; do one file at a time.`);
    const change = `Replace ${nameOf(items)} with ${quoted(asset.name)}`;
    const fitted = newTake ? items.map((item) => withLengthOfTake(item, asset, items.length === 1, context)) : items;
    const replaced = fitted.map((item) => withAsset(item, asset, sameFootage, context.timeline));
    return newTake ? edit(change, retime(context.timeline, replaced)) : editItems(change, replaced);
  },
});

export const ADDING_TOOLS: Tool[] = [add, replace];
