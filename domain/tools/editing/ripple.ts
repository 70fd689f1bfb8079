import { bisector } from 'd3-array';
import { withoutUndefined } from '../../lists.ts';
import { frameLength, type Range, snap, type Ticks } from '../../time.ts';
import type { Command } from '../../timeline/commands.ts';
import { slice } from '../../timeline/cut.ts';
import { mapKeyframes } from '../../timeline/keyframes.ts';
import { withDuration } from '../../timeline/templates.ts';
import { endOf, type Item, isAudible, itemsOf, type Keyframe, type Timeline } from '../../timeline/timeline.ts';
import type { ToolContext } from '../tool.ts';
import { leadTrack, replaceItems } from './items.ts';

/** `byEnd.right(clips, time)` is the index of the clip playing at that time, or else of the next one. */
export const byEnd = bisector(endOf);

/** Replaces each item with the given ranges of itself. The first piece keeps the item's id. */
export function splitIntoPieces(context: ToolContext, kept: Map<Item, Range[]>): Command[] {
  const emptied = [...kept].flatMap(([item, ranges]) => (ranges.length ? [] : item.id));
  const firsts = [...kept].flatMap(([item, [range]]) => (range ? slice(item, range) : []));
  const added = context.timeline.tracks.flatMap((track): Command[] => {
    const items = track.items.flatMap((item) =>
      (kept.get(item) ?? []).slice(1).map((range) => ({ ...slice(item, range), id: context.newId('item') })),
    );
    return items.length ? [{ type: 'addItems', track: track.id, items }] : [];
  });
  return [{ type: 'removeItems', ids: emptied }, ...replaceItems(firsts), ...added];
}

function remainder(item: Item, removed: Range[]): Range[] {
  const starts = [item.start, ...removed.map(({ end }) => end)];
  return starts
    .map((start, index) => ({ start, end: removed[index]?.start ?? endOf(item) }))
    .filter(({ start, end }) => end > start);
}

/** Removes sorted ranges from items. On the lead track it is a ripple delete, unless `leaveGap`. */
export function removeParts(context: ToolContext, parts: Map<Item, Range[]>, leaveGap: boolean): Command[] {
  const closing = new Set(leaveGap ? [] : leadTrack(context.timeline).items);
  const ranges = [...parts].flatMap(([item, removed]) => (closing.has(item) ? removed : []));
  const lifted = [...parts].filter(([item]) => !closing.has(item));
  return [
    ...splitIntoPieces(context, new Map(lifted.map(([item, removed]) => [item, remainder(item, removed)]))),
    { type: 'cut', ranges, seed: context.newId('cut') },
  ];
}

/** Gives an item a new duration, and scales its keyframes to match. */
export function stretched<Kind extends Item>(item: Kind, duration: Ticks): Kind {
  const scale = (keyframe: Keyframe) => ({ ...keyframe, at: Math.round(keyframe.at * (duration / item.duration)) });
  return withoutUndefined(
    withDuration(
      mapKeyframes(item, (curve) => curve.map(scale)),
      duration,
    ),
  );
}

/** Where each moment of the timeline goes when items of the lead track change length. */
function timeMapFor(timeline: Timeline, resized: Map<string, Item>): (time: Ticks) => Ticks {
  let gained = 0;
  const clips = leadTrack(timeline).items;
  const spans = clips.map((item) => {
    const duration = resized.get(item.id)?.duration ?? item.duration;
    const span = { item, start: item.start + gained, duration };
    gained += duration - item.duration;
    return span;
  });
  return (time) => {
    const span = spans[byEnd.right(clips, time)];
    if (!span) return time + gained;
    const into = time - span.item.start;
    return span.start + (into < 0 ? into : snap(into * (span.duration / span.item.duration), timeline.fps));
  };
}

/** Gives items new lengths. Titles, captions, sound and markers stay with the pictures that they were over. */
export function retime(timeline: Timeline, items: Item[]): Command[] {
  const resized = new Map(items.map((item) => [item.id, item]));
  const mapTime = timeMapFor(timeline, resized);

  const follow = (item: Item): Item => {
    const [start, end] = [mapTime(item.start), mapTime(endOf(item))];
    const given = resized.get(item.id);
    if (given) return { ...given, start };
    if (!isAudible(item)) return { ...stretched(item, end - start), start };
    return { ...item, start, duration: Math.min(item.duration, end - start) };
  };

  let moved = 0;
  const markerShifts = timeline.markers.flatMap(({ at }): Command[] => {
    const [from, by] = [at + moved, mapTime(at) - at - moved];
    moved += by;
    return by ? [{ type: 'shift', from, by }] : [];
  });
  const frame = frameLength(timeline.fps);
  const placed = timeline.tracks.flatMap((track) => {
    // Rounding may squeeze neighbours together, so each keeps a frame of its own.
    let free = 0;
    return track.items.map(follow).map((item) => {
      const start = Math.max(free, item.start);
      free = start + Math.max(frame, resized.has(item.id) ? item.duration : endOf(item) - start);
      return { ...item, start, duration: free - start };
    });
  });
  const before = itemsOf(timeline);
  const differs = (item: Item, index: number) =>
    resized.has(item.id) || item.start !== before[index]?.start || item.duration !== before[index]?.duration;
  return [...markerShifts, ...replaceItems(markerShifts.length ? placed : placed.filter(differs))];
}
