import { group } from 'd3-array';
import { type Item, itemsOf, mainItems } from '../timeline/timeline.ts';
import { byId, isSame, lookOf, type Merge, refreshed } from './merge-items.ts';

const placedIn = (shot: Item) => (item: Item) => ({ ...item, start: item.start - shot.start });

/** A shot's lines, its captions and its sound effects are each timed as a set. The key is the set's kind and its shot's id. */
function setOf({ id }: Item): string | undefined {
  const [, kind, shot] = /^(narration|line|caption|sound)-(\d+)(?:-\d+)?$/.exec(id) ?? [];
  return kind && `${kind === 'narration' ? 'line' : kind} shot-${shot}`;
}

/** The sets that the new version times afresh: those that were left whole, with how far each was slid along its shot. */
export function wholeSets({ before, edited, after, translated }: Merge) {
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
