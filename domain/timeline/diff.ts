import { hashOf } from '../hash.ts';
import type { Ticks } from '../time.ts';
import { durationOf, type Item, type Timeline } from './timeline.ts';

/** What an edit did, by item id. An item is listed once, in the first field that applies. */
export interface Diff {
  added: string[];
  removed: string[];
  trimmed: string[];
  changed: string[];
  moved: string[];
  addedTracks: string[];
  removedTracks: string[];
  /** The size, the frame rate or the loudness changed. */
  canvas: boolean;
  markers: boolean;
  /** The transcript was corrected. */
  corrections?: true;
  durationChange: Ticks;
}

type Placements = Map<string, { item: Item; track: string }>;

export function placementsOf(timeline: Timeline): Placements {
  return new Map(timeline.tracks.flatMap((track) => track.items.map((item) => [item.id, { item, track: track.id }])));
}

const formatOf = ({ width, height, fps, loudness }: Timeline) =>
  [width, height, fps.num, fps.den, loudness ?? []].flat().join();
const spanOf = (item: Item) => `${item.duration} ${item.kind === 'text' ? 0 : item.sourceStart}`;
const tracksOnlyIn = (one: Timeline, other: Timeline) =>
  one.tracks.filter((track) => !other.tracks.some(({ id }) => id === track.id)).map(({ id }) => id);

function equalExceptStart(one: Item, other: Item): boolean {
  const [first, second]: Record<string, unknown>[] = [one, other];
  return Object.keys({ ...one, ...other }).every(
    (key) => key === 'start' || first?.[key] === second?.[key] || hashOf(first?.[key]) === hashOf(second?.[key]),
  );
}

export function diffOf(before: Timeline, after: Timeline): Diff {
  const [was, now] = [placementsOf(before), placementsOf(after)];
  const diff: Diff = {
    added: [],
    removed: [...was.keys()].filter((id) => !now.has(id)),
    trimmed: [],
    changed: [],
    moved: [],
    addedTracks: tracksOnlyIn(after, before),
    removedTracks: tracksOnlyIn(before, after),
    canvas: formatOf(before) !== formatOf(after),
    markers: hashOf(before.markers) !== hashOf(after.markers),
    ...(before.corrections?.length !== after.corrections?.length && { corrections: true }),
    durationChange: durationOf(after) - durationOf(before),
  };
  for (const [id, { item, track }] of now) {
    const old = was.get(id);
    if (!old) diff.added.push(id);
    else if (old.item === item && old.track === track) continue;
    else if (spanOf(old.item) !== spanOf(item)) diff.trimmed.push(id);
    else if (!equalExceptStart(old.item, item)) diff.changed.push(id);
    else if (old.item.start !== item.start || old.track !== track) diff.moved.push(id);
  }
  return diff;
}

export const touchedIds = (diff: Diff): string[] =>
  [diff.added, diff.removed, diff.trimmed, diff.changed, diff.moved].flat();

export const isEmptyDiff = (diff: Diff): boolean =>
  touchedIds(diff).length + diff.addedTracks.length + diff.removedTracks.length === 0 &&
  !diff.canvas &&
  !diff.markers &&
  !diff.corrections;

/** Covers a diff and the content of all it touches, before and after: equal digests mean the very same edit. */
export function digestOf(before: Timeline, after: Timeline, diff: Diff): string {
  const [was, now] = [placementsOf(before), placementsOf(after)];
  return hashOf({
    items: touchedIds(diff).map((id) => [was.get(id) ?? null, now.get(id) ?? null]),
    tracks: [diff.addedTracks, diff.removedTracks],
    canvas: diff.canvas && [formatOf(before), formatOf(after)],
    markers: diff.markers && [before.markers, after.markers],
    ...(diff.corrections && { corrections: after.corrections?.slice(before.corrections?.length) ?? null }),
  });
}
