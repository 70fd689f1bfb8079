import type { Item, Timeline, Track } from '../data/types.ts';

/** A hand edit is a call of one of the agent's own tools. */
export interface Edit {
  tool: string;
  input: Record<string, unknown>;
}

const editOf = (tool: string, items: Item[], input = {}): Edit => ({
  tool,
  input: { target: { by: 'ids', ids: items.map(({ id }) => id) }, ...input },
});

export const endOf = ({ start, seconds }: Item) => start + seconds;

export const itemsWithIds = ({ tracks }: Timeline, ids: string[]): Item[] => {
  const wanted = new Set(ids);
  return tracks.flatMap(({ items }) => items.filter(({ id }) => wanted.has(id)));
};

export const remove = (items: Item[]) => editOf('timeline.delete', items);

export const split = (item: Item, atSeconds: number) => editOf('timeline.split', [item], { atSeconds });

export type Edge = 'start' | 'end';

/** Moves an edge outward by some seconds, or inward if they are negative. */
export const resize = (item: Item, edge: Edge, by: number): Edit =>
  by > 0
    ? editOf('timeline.duration', [item], { edge, seconds: item.seconds + by })
    : editOf('timeline.trim', [item], { how: edge === 'start' ? 'dropStart' : 'dropEnd', seconds: -by });

export const add = (asset: string): Edit => ({ tool: 'timeline.add', input: { source: { asset } } });

const move = (item: Item, to: string, amount: number) => editOf('timeline.move', [item], { to, amount });

/** Clips on the main track change their order. Anything else goes to the time that it was dropped at. */
export function moveByDrag(track: Track, item: Item, by: number): Edit | undefined {
  if (track.id !== 'main') return move(item, 'time', Math.max(0, item.start + by));
  const edge = (by > 0 ? endOf(item) : item.start) + by;
  const position = track.items.filter((other) => other !== item && other.start + other.seconds / 2 < edge).length;
  return position === track.items.indexOf(item) ? undefined : move(item, 'position', position + 1);
}

const NUDGE_SECONDS = 0.5;

export function nudge({ tracks }: Timeline, item: Item, by: 1 | -1): Edit | undefined {
  const clips = tracks.find(({ id }) => id === 'main')?.items ?? [];
  const index = clips.indexOf(item);
  if (index < 0) return move(item, 'time', Math.max(0, item.start + by * NUDGE_SECONDS));
  return clips[index + by] && move(item, 'position', index + by + 1);
}
