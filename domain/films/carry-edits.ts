import { bisector, group, max } from 'd3-array';
import { splitAfter } from '../lists.ts';
import { frameLength, snap, type Ticks } from '../time.ts';
import { applyUnchecked } from '../timeline/commands.ts';
import {
  durationOf,
  endOf,
  type Item,
  isCaption,
  isMedia,
  itemsOf,
  MAIN_TRACK,
  type MediaItem,
  mainItems,
  type Timeline,
} from '../timeline/timeline.ts';
import { carriedBed, isBed, newAmbience } from './carry-beds.ts';
import { wholeSets } from './carry-sets.ts';
import { byId, type Merge, type Move, refreshed, retimed, withinSource } from './merge-items.ts';

/** A time keeps its distance from the start of its shot, and a cut stays a cut. */
function timeMap(moves: Move[], frame: Ticks): (time: Ticks) => Ticks {
  const { right } = bisector(({ from }: Move) => from.start);
  return (time) => {
    const move = moves[right(moves, time) - 1];
    if (!move) return time;
    const { from, start, duration } = move;
    if (time >= endOf(from)) return start + duration + time - endOf(from);
    return start + Math.min(time - from.start, duration - frame);
  };
}

/** Sound waits for the sound before it, so that no line is cut off. Anything else gives way to what follows. */
function withoutOverlaps(items: Item[]): Item[] {
  const sorted = items.map((item) => ({ ...item, start: Math.max(0, item.start) })).sort((a, b) => a.start - b.start);
  for (const [index, item] of sorted.entries()) {
    const next = sorted[index + 1];
    if (!next || next.start >= endOf(item)) continue;
    if (item.kind === 'audio') next.start = endOf(item);
    else item.duration = next.start - item.start;
  }
  return sorted.filter(({ duration }) => duration > 0);
}

/**
 * A new version of a film, with the edits that were made to the one before. The edited project gives the order, the
 * cuts and whatever was added or changed. The new version gives the media, and the length of each shot that was left whole.
 */
export function carryEdits(given: Merge): Timeline {
  const { edited, assets, translated } = given;
  const atRate = (timeline: Timeline) => applyUnchecked(timeline, [{ type: 'setFrameRate', fps: edited.fps }]);
  const merge = { ...given, before: atRate(given.before), after: atRate(given.after) };
  const { before, after } = merge;
  const [was, will] = [byId(itemsOf(before)), byId(itemsOf(after))];
  const byAsset = new Map(
    itemsOf(before)
      .filter(isMedia)
      .reverse()
      .map((item) => [item.asset, item as Item]),
  );
  /** The assembled item that an edited one is, or was cut from, and its new version. */
  function versionsOf(item: Item): [Item, Item] | undefined {
    const same = was.get(item.id);
    const old =
      isMedia(item) && !(same && isMedia(same) && same.asset === item.asset && !isBed(same))
        ? byAsset.get(item.asset)
        : same;
    const next = old && will.get(old.id);
    return old && next ? [old, next] : undefined;
  }

  const sets = wholeSets(merge);
  const speechEnds = new Map(
    sets.flatMap(({ kind, shot, items }) => (kind === 'line' ? [[shot, max(items, endOf)]] : [])),
  );
  let shift = 0;
  const moves = mainItems(edited).map((from): Move => {
    const [old, next] = versionsOf(from) ?? [];
    const isWhole = next && from.duration === old?.duration;
    const duration = Math.max(isWhole ? next.duration : from.duration, speechEnds.get(from.id) ?? 0);
    const start = from.start + shift;
    shift += duration - from.duration;
    return { from, start, duration };
  });
  const frame = frameLength(edited.fps);
  const newTime = timeMap(moves, frame);
  const moveOf = new Map(moves.map((move) => [move.from.id, move]));

  function carried(item: Item): Item {
    const versions = versionsOf(item);
    const fresh = versions ? refreshed(versions[0], item, versions[1]) : item;
    const { start = newTime(item.start), duration } = moveOf.get(item.id) ?? {};
    const span = Math.max(frame, newTime(endOf(item)) - start);
    if (duration || (item.kind !== 'audio' && item.kind !== 'video'))
      return withinSource(retimed(fresh, start, duration ?? span), item, assets);
    if (item.kind === 'video' || !versions) {
      const room = Math.max(frame, newTime(durationOf(edited)) - start);
      return withinSource(retimed(fresh, start, Math.min(item.duration, room)), item, assets);
    }
    // A line or a sound that was cut keeps the same share of its new recording.
    const [old, next] = versions;
    const share = (time: Ticks) => snap((time * next.duration) / old.duration, edited.fps, Math.floor);
    const sourceStart = old.duration === next.duration ? item.sourceStart : share(item.sourceStart);
    return { ...retimed(fresh, start, Math.max(frame, share(item.duration))), sourceStart } as Item;
  }

  const replaced = new Set(sets.flatMap(({ replaces }) => replaces));
  const isInBed = (item: Item): item is MediaItem =>
    isMedia(item) && isBed(byAsset.get(item.asset) ?? { ...item, id: '' });
  const trackOf = new Map(after.tracks.flatMap(({ id, items }) => items.map((item) => [item.id, id])));
  const added = group(
    [
      ...sets.flatMap(({ shot, items }) =>
        items.map((item) => ({ ...item, start: item.start + (moveOf.get(shot)?.start ?? 0) })),
      ),
      ...newAmbience(merge, moves, (item) => versionsOf(item)?.[1]),
    ],
    ({ id }) => trackOf.get(id) ?? 'ambience',
  );
  const newTracks = after.tracks.filter(({ id }) => added.has(id) && !edited.tracks.some((track) => track.id === id));
  const tracks = [...edited.tracks, ...newTracks.map((track) => ({ ...track, items: [] }))].map((track) => {
    const kept = track.items.filter((item) => !replaced.has(item) && !(translated && isCaption(item)));
    const beds = splitAfter(kept.filter(isInBed), (one, next) => one.asset !== next.asset || endOf(one) !== next.start);
    const items = [
      ...kept.filter((item) => !isInBed(item)).map(carried),
      ...beds.flatMap((run) => carriedBed(run, versionsOf(run[0] as Item)?.[1], assets, newTime)),
      ...(added.get(track.id) ?? []),
    ];
    return { ...track, items: track.id === MAIN_TRACK ? items : withoutOverlaps(items) };
  });
  const { width, height } = before.width === after.width && before.height === after.height ? edited : after;
  const markers = edited.markers.map((marker) => ({ ...marker, at: newTime(marker.at) }));
  // Repeats are laid on the film's own frames, which the project may no longer have.
  return atRate({ ...edited, width, height, tracks, markers });
}
