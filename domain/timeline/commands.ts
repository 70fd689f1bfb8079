import { z } from 'zod';
import { refuse } from '../errors.ts';
import { LIMITS, requireWithin } from '../limits.ts';
import { withoutUndefined } from '../lists.ts';
import { type FrameRate, formatSeconds, frameLength, snap, toSeconds } from '../time.ts';
import { quoted } from '../words.ts';
import { cutRanges } from './cut.ts';
import {
  canvasSide,
  correction,
  durationOf,
  endOf,
  frameRate,
  type Item,
  id,
  item,
  lufs,
  MAIN_TRACK,
  marker,
  type Timeline,
  type Track,
  timeline,
  trackHeader,
  trackKindFor,
} from './timeline.ts';

const range = z.object({ start: z.int().min(0), end: z.int().min(0) });

/** The only ways a project changes. A revision stores these, and replaying them gives its hash. */
export const command = z.discriminatedUnion('type', [
  z.object({ type: z.literal('setCanvas'), width: canvasSide, height: canvasSide }),
  z.object({ type: z.literal('setFrameRate'), fps: frameRate }),
  z.object({ type: z.literal('setLoudness'), lufs: lufs.optional() }),
  // On top, or under the track named by `below`.
  z.object({ type: z.literal('addTrack'), track: trackHeader, below: id.optional() }),
  z.object({ type: z.literal('removeTrack'), id }),
  z.object({ type: z.literal('addItems'), track: id, items: z.array(item) }),
  z.object({ type: z.literal('replaceItems'), items: z.array(item) }),
  z.object({ type: z.literal('removeItems'), ids: z.array(id) }),
  // The ids of the pieces that a cut leaves derive from `seed`. The items in `music` are shortened, not cut.
  z.object({ type: z.literal('cut'), ranges: z.array(range), seed: id, music: z.array(id).optional() }),
  // Moves what starts at or after `from`: on one track, or on all of them with the markers.
  z.object({ type: z.literal('shift'), from: z.int().min(0), by: z.int(), track: id.optional() }),
  z.object({ type: z.literal('addMarker'), marker }),
  z.object({ type: z.literal('removeMarkers'), ids: z.array(id) }),
  z.object({ type: z.literal('addCorrections'), corrections: z.array(correction).min(1) }),
  z.object({ type: z.literal('restore'), timeline }),
]);
export type Command = z.infer<typeof command>;

/** What the commands give, though it may not be a valid timeline until more have followed. */
export const applyUnchecked = (before: Timeline, commands: readonly Command[]): Timeline =>
  mapItems(commands.reduce(apply, before), (items) => items.toSorted((a, b) => a.start - b.start));

/** Items that the commands leave alone keep their object identity, which makes diffs cheap. */
export function applyCommands(before: Timeline, commands: readonly Command[]): Timeline {
  const after = applyUnchecked(before, commands);
  requireValid(after);
  return after;
}

function apply(to: Timeline, change: Command): Timeline {
  switch (change.type) {
    case 'setCanvas':
      return { ...to, width: change.width, height: change.height };
    case 'setFrameRate':
      return { ...mapItems(to, (items) => items.flatMap((each) => snapToFrames(each, change.fps))), fps: change.fps };
    case 'setLoudness':
      return withoutUndefined({ ...to, loudness: change.lufs });
    case 'addTrack': {
      if (change.below) requireTrack(to, change.below);
      const place = change.below ? to.tracks.findIndex((track) => track.id === change.below) : to.tracks.length;
      return { ...to, tracks: to.tracks.toSpliced(place, 0, { ...change.track, items: [] }) };
    }
    case 'removeTrack':
      requireTrack(to, change.id);
      return { ...to, tracks: to.tracks.filter((track) => track.id !== change.id) };
    case 'addItems':
      requireTrack(to, change.track);
      return mapItems(to, (items, track) => (track.id === change.track ? [...items, ...change.items] : items));
    case 'replaceItems':
      return swapItems(to, new Map(change.items.map((each) => [each.id, [each]])));
    case 'removeItems':
      return swapItems(to, new Map(change.ids.map((each) => [each, []])));
    case 'cut':
      return cutRanges(to, change.ranges, change.seed, change.music);
    case 'shift':
      return shift(to, change);
    case 'addMarker':
      return { ...to, markers: [...to.markers, change.marker].sort((a, b) => a.at - b.at) };
    case 'removeMarkers': {
      const removed = new Set(change.ids);
      return { ...to, markers: to.markers.filter((each) => !removed.has(each.id)) };
    }
    case 'addCorrections':
      return { ...to, corrections: [...(to.corrections ?? []), ...change.corrections] };
    case 'restore':
      return change.timeline;
  }
}

function mapItems(of: Timeline, map: (items: Item[], track: Track) => Item[]): Timeline {
  return { ...of, tracks: of.tracks.map((track) => ({ ...track, items: map(track.items, track) })) };
}

function swapItems(of: Timeline, swaps: Map<string, Item[]>): Timeline {
  const missing = new Set(swaps.keys());
  const swapped = mapItems(of, (items) =>
    items.flatMap((each) => (missing.delete(each.id) ? (swaps.get(each.id) ?? []) : each)),
  );
  const [unknown] = missing;
  if (unknown) refuse(`There is no item ${unknown} on the timeline.`);
  return swapped;
}

function shift(of: Timeline, { from, by, track: only }: Extract<Command, { type: 'shift' }>): Timeline {
  const later = (each: Item) => (each.start >= from && by !== 0 ? { ...each, start: each.start + by } : each);
  const shifted = mapItems(of, (items, track) => (only && track.id !== only ? items : items.map(later)));
  if (only) return shifted;
  const markers = of.markers.map((each) => (each.at >= from ? { ...each, at: Math.max(0, each.at + by) } : each));
  return { ...shifted, markers };
}

/** Both ends snap, not the length, so neighbours stay joined and errors never add up. */
function snapToFrames(placed: Item, fps: FrameRate): Item[] {
  const [start, end] = [snap(placed.start, fps), snap(endOf(placed), fps)];
  if (start === placed.start && end === endOf(placed)) return [placed];
  return end > start ? [{ ...placed, start, duration: end - start }] : [];
}

function requireTrack(of: Timeline, trackId: string): void {
  if (!of.tracks.some((track) => track.id === trackId)) refuse(`There is no track ${trackId}.`);
}

function requireValid(edited: Timeline): void {
  const ids = new Set<string>();
  if (edited.tracks[0]?.id !== MAIN_TRACK) refuse('The main video track cannot be deleted; delete its clips instead.');
  if (new Set(edited.tracks.map((track) => track.id)).size < edited.tracks.length) refuse('Two tracks share an id.');

  const frame = frameLength(edited.fps);
  for (const track of edited.tracks) {
    let previous: Item | undefined;
    for (const each of track.items) {
      if (ids.has(each.id)) refuse(`Two items share the id ${each.id}.`);
      if (trackKindFor(each) !== track.kind) refuse(`${quoted(each.name)} cannot go on a ${track.kind} track.`);
      if (each.start < 0) refuse(`${quoted(each.name)} would start before the timeline does.`);
      if (each.duration < frame) refuse(`${quoted(each.name)} would be shorter than one frame.`);
      if (each.start % frame || each.duration % frame) refuse(`${quoted(each.name)} does not start and end on frames.`);
      if (previous && endOf(previous) > each.start) {
        refuse(`${quoted(each.name)} would overlap ${quoted(previous.name)} at ${formatSeconds(each.start)}.`);
      }
      ids.add(each.id);
      previous = each;
    }
  }
  requireWithin(ids.size, LIMITS.timelineItems, 'Items on the timeline');
  requireWithin(edited.tracks.length, LIMITS.timelineTracks, 'Tracks on the timeline');
  requireWithin(Math.ceil(toSeconds(durationOf(edited))), LIMITS.timelineSeconds, 'Seconds on the timeline');
}

/** The commands that build a timeline in a new project. */
export const commandsFor = ({ width, height, fps, tracks, markers, loudness, corrections }: Timeline): Command[] => [
  { type: 'setCanvas', width, height },
  { type: 'setFrameRate', fps },
  ...(loudness === undefined ? [] : [{ type: 'setLoudness' as const, lufs: loudness }]),
  ...tracks.flatMap(({ items, ...track }): Command[] => [
    ...(track.id === MAIN_TRACK ? [] : [{ type: 'addTrack' as const, track }]),
    { type: 'addItems', track: track.id, items },
  ]),
  ...markers.map((marker): Command => ({ type: 'addMarker', marker })),
  ...(corrections ? [{ type: 'addCorrections' as const, corrections }] : []),
];
