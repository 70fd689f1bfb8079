import { bisector, group, max } from 'd3-array';
import { hashOf } from '../hash.ts';
import { splitAfter, withoutUndefined } from '../lists.ts';
import type { Asset } from '../projects/asset.ts';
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
import { clipSpeed } from './layout.ts';
import { AMBIENCE_FADE, looped, MUSIC_FADE } from './soundtrack.ts';

/** The three timelines of a merge. The assembled ones give an item the same id. */
interface Merge {
  /** The earlier version as it was assembled, and its project as it is now. */
  before: Timeline;
  edited: Timeline;
  /** The new version as it is assembled, and its media. */
  after: Timeline;
  assets: Map<string, Asset>;
  /** The new version is in another language, so all its captions are its own. */
  translated?: boolean;
}

/** An item of the main track, where it was and where it goes. */
interface Move {
  from: Item;
  start: Ticks;
  duration: Ticks;
}

const isSame = (one: unknown, other: unknown) => hashOf([one]) === hashOf([other]);

/** Field by field: what the person set, and otherwise what the new version has. */
function merged<Fields extends object>(before: Fields, edited: Fields, after: Fields): Fields {
  const keys = new Set([before, edited, after].flatMap((each) => Object.keys(each) as (keyof Fields)[]));
  const entries = [...keys].map((key) => [key, isSame(before[key], edited[key]) ? after[key] : edited[key]]);
  return withoutUndefined(Object.fromEntries(entries));
}

/** An item in a new place, with its animation stretched to fit. */
function retimed<Each extends Item>(item: Each, start: Ticks, duration: Ticks): Each {
  const curves = Object.entries(item.keyframes ?? {}).map(([property, curve]) => [
    property,
    curve.map((keyframe) => ({ ...keyframe, at: Math.round((keyframe.at * duration) / item.duration) })),
  ]);
  return { ...item, start, duration, ...(item.keyframes && { keyframes: Object.fromEntries(curves) }) };
}

/** An edited item with the new version's media and look, at the times that it has. A trim moves keyframes, so only their values are compared. */
function refreshed(before: Item, edited: Item, after: Item): Item {
  const valuesOf = ({ keyframes }: Item, property: string) => keyframes?.[property as 'x']?.map(({ value }) => value);
  const properties = new Set([edited, after].flatMap(({ keyframes = {} }) => Object.keys(keyframes)));
  const stretched = retimed(after, edited.start, edited.duration);
  const curves = [...properties].flatMap((property) => {
    const [was, is, will] = [before, edited, after].map((each) => valuesOf(each, property));
    const curve = (isSame(was, is) && !isSame(was, will) ? stretched : edited).keyframes?.[property as 'x'];
    return curve ? [[property, curve]] : [];
  });
  const { id, start, duration } = edited;
  const keyframes = curves.length ? Object.fromEntries(curves) : undefined;
  const item = withoutUndefined({ ...merged(before, edited, after), id, start, duration, keyframes });
  if (item.kind !== 'text' || before.kind !== 'text' || edited.kind !== 'text' || after.kind !== 'text') return item;
  return { ...item, style: merged(before.style, edited.style, after.style) };
}

/** A new clip or line may be shorter than the part of the old one that was used. */
function withinSource(item: Item, old: Item, assets: Merge['assets']): Item {
  const asset = isMedia(item) && assets.get(item.asset);
  if (!asset || !isMedia(item) || !isMedia(old) || item.kind !== 'video' || old.asset === item.asset) return item;
  // A still has no source time. Its camera move tells how much was trimmed from its start.
  const sourceStart = old.kind === 'image' ? Math.max(0, -(old.keyframes?.scale?.[0]?.at ?? 0)) : item.sourceStart;
  if (sourceStart + item.duration * (item.speed ?? 1) <= asset.duration) return { ...item, sourceStart };
  const speed = clipSpeed(asset, item.duration);
  return withoutUndefined({ ...item, sourceStart: 0, speed: speed === 1 ? undefined : speed });
}

/** A shot's lines, its captions and its sound effects are each timed as a set. The key is the set's kind and its shot's id. */
function setOf({ id }: Item): string | undefined {
  const [, kind, shot] = /^(narration|line|caption|sound)-(\d+)(?:-\d+)?$/.exec(id) ?? [];
  return kind && `${kind === 'narration' ? 'line' : kind} shot-${shot}`;
}

/** The sets that the new version times afresh: those that were left whole, with how far each was slid along its shot. */
function wholeSets({ before, edited, after, translated }: Merge) {
  const [was, is, will] = [before, edited, after].map((each) => group(itemsOf(each), setOf));
  const [oldShots, shots, newShots] = [before, edited, after].map((each) => byId(mainItems(each)));
  const keys = new Set([...(was?.keys() ?? []), ...(will?.keys() ?? [])]);
  return [...keys].flatMap((key) => {
    const [kind, shot = ''] = key?.split(' ') ?? [];
    const [oldShot, anchor, newShot] = [oldShots?.get(shot), shots?.get(shot), newShots?.get(shot)];
    if (!oldShot || !anchor || !newShot) return [];
    const [old = [], now = [], next = []] = [was?.get(key), is?.get(key), will?.get(key)];
    const [first, model] = [old.find(({ id }) => id === now[0]?.id), now[0]];
    const slid = first && model ? model.start - anchor.start - (first.start - oldShot.start) : 0;
    const timingOf = (items: Item[]) =>
      items.map((item) => [
        item.id,
        item.start - (items[0]?.start ?? 0),
        item.kind === 'text' ? item.text : item.duration,
      ]);
    const isUnchanged = isSame(old.map(placedIn(oldShot)), next.map(placedIn(newShot)));
    const isWhole = !isUnchanged && isSame(timingOf(old), timingOf(now));
    if (!isWhole && !(translated && kind === 'caption')) return [];
    const items = next.map((item) => {
      const start = item.start - newShot.start + slid;
      const { keyframes: _, ...look } =
        first && model ? refreshed(first, { ...first, ...lookOf(model) } as Item, item) : item;
      return { ...look, id: item.id, start, duration: item.duration } as Item;
    });
    return { kind, shot, replaces: now, items };
  });
}

const byId = (items: Item[]) => new Map(items.map((item) => [item.id, item]));
const placedIn = (shot: Item) => (item: Item) => ({ ...item, start: item.start - shot.start });

/** How an item looks and sounds, apart from what it is and when. */
function lookOf(item: Item): Partial<Item> {
  if (!isMedia(item)) return item.kind === 'text' ? { style: item.style } : {};
  return { volume: item.volume, muted: item.muted, effects: item.effects };
}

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

const isBed = ({ id }: Item) => /^(music|ambience)-/.test(id);

/** Ambience that the earlier version had none of, under the shots where they now are. */
function newAmbience({ before, after, assets }: Merge, moves: Move[], shotOf: (item: Item) => Item | undefined) {
  const bedsOf = ({ tracks }: Timeline) => (tracks.find(({ id }) => id === 'ambience')?.items ?? []).filter(isMedia);
  const beds = bedsOf(before).length ? [] : bedsOf(after);
  const under = moves.map((move) => {
    const { start = -1 } = shotOf(move.from) ?? {};
    return { ...move, bed: beds.find((bed) => bed.start <= start && start < endOf(bed)) };
  });
  return splitAfter(under, (one, next) => one.bed?.asset !== next.bed?.asset).flatMap((run, index) => {
    const [{ bed, start } = { start: 0 }, last] = [run[0] as (typeof run)[number] | undefined, run.at(-1)];
    const asset = bed && assets.get(bed.asset);
    if (!asset || !last) return [];
    const repeats = looped(
      `ambience-${index + 1}`,
      bed.name,
      asset,
      { start, end: last.start + last.duration },
      AMBIENCE_FADE,
    );
    return repeats.map((item) => withoutUndefined({ ...item, ...lookOf(bed) }) as Item);
  });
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

  /** Back-to-back repeats of the music or of an ambience are laid again, unless they still fit. */
  function carriedBed(run: MediaItem[]): Item[] {
    const [first, last] = [run[0] as MediaItem, run.at(-1) as MediaItem];
    const range = { start: newTime(first.start), end: newTime(endOf(last)) };
    const next = versionsOf(first)?.[1];
    const asset = assets.get(next && isMedia(next) ? next.asset : '');
    if (!asset || (asset.id === first.asset && range.end - range.start === endOf(last) - first.start))
      return run.map((item) => ({ ...item, start: item.start + range.start - first.start }));
    const repeats = looped(
      `${first.id}-again`,
      first.name,
      asset,
      range,
      next?.id.startsWith('music') ? MUSIC_FADE : AMBIENCE_FADE,
    );
    return repeats.map(
      (item, index) => withoutUndefined({ ...item, ...lookOf(first), ...(index === 0 && { id: first.id }) }) as Item,
    );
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
      ...beds.flatMap(carriedBed),
      ...(added.get(track.id) ?? []),
    ];
    return { ...track, items: track.id === MAIN_TRACK ? items : withoutOverlaps(items) };
  });
  const { width, height } = before.width === after.width && before.height === after.height ? edited : after;
  const markers = edited.markers.map((marker) => ({ ...marker, at: newTime(marker.at) }));
  // Repeats are laid on the film's own frames, which the project may no longer have.
  return atRate({ ...edited, width, height, tracks, markers });
}
