import { hashOf } from '../hash.ts';
import { withoutUndefined } from '../lists.ts';
import type { Asset } from '../projects/asset.ts';
import type { Ticks } from '../time.ts';
import { type Item, isMedia, type Timeline } from '../timeline/timeline.ts';
import { clipSpeed } from './layout.ts';

/** The three timelines of a merge. The assembled ones give an item the same id. */
export interface Merge {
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
export interface Move {
  from: Item;
  start: Ticks;
  duration: Ticks;
}

export const isSame = (one: unknown, other: unknown) => hashOf([one]) === hashOf([other]);

/** Field by field: what the person set, and otherwise what the new version has. */
function merged<Fields extends object>(before: Fields, edited: Fields, after: Fields): Fields {
  const keys = new Set([before, edited, after].flatMap((each) => Object.keys(each) as (keyof Fields)[]));
  const entries = [...keys].map((key) => [key, isSame(before[key], edited[key]) ? after[key] : edited[key]]);
  return withoutUndefined(Object.fromEntries(entries));
}

/** An item in a new place, with its animation stretched to fit. */
export function retimed<Each extends Item>(item: Each, start: Ticks, duration: Ticks): Each {
  const curves = Object.entries(item.keyframes ?? {}).map(([property, curve]) => [
    property,
    curve.map((keyframe) => ({ ...keyframe, at: Math.round((keyframe.at * duration) / item.duration) })),
  ]);
  return { ...item, start, duration, ...(item.keyframes && { keyframes: Object.fromEntries(curves) }) };
}

/** An edited item with the new version's media and look, at the times that it has. A trim moves keyframes, so only their values are compared. */
export function refreshed(before: Item, edited: Item, after: Item): Item {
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
export function withinSource(item: Item, old: Item, assets: Merge['assets']): Item {
  const asset = isMedia(item) && assets.get(item.asset);
  if (!asset || !isMedia(item) || !isMedia(old) || item.kind !== 'video' || old.asset === item.asset) return item;
  // A still has no source time. Its camera move tells how much was trimmed from its start.
  const sourceStart = old.kind === 'image' ? Math.max(0, -(old.keyframes?.scale?.[0]?.at ?? 0)) : item.sourceStart;
  if (sourceStart + item.duration * (item.speed ?? 1) <= asset.duration) return { ...item, sourceStart };
  const speed = clipSpeed(asset, item.duration);
  return withoutUndefined({ ...item, sourceStart: 0, speed: speed === 1 ? undefined : speed });
}

export const byId = (items: Item[]) => new Map(items.map((item) => [item.id, item]));

/** How an item looks and sounds, apart from what it is and when. */
export function lookOf(item: Item): Partial<Item> {
  if (!isMedia(item)) return item.kind === 'text' ? { style: item.style } : {};
  return { volume: item.volume, muted: item.muted, effects: item.effects };
}
