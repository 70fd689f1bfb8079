import { splitAfter, withoutUndefined } from '../lists.ts';
import type { Ticks } from '../time.ts';
import { endOf, type Item, isMedia, type MediaItem, type Timeline } from '../timeline/timeline.ts';
import { lookOf, type Merge, type Move } from './merge-items.ts';
import { AMBIENCE_FADE, looped, MUSIC_FADE } from './soundtrack.ts';

/** A bed is the music or an ambience: one sound, repeated under many shots. */
export const isBed = ({ id }: Item) => /^(music|ambience)-/.test(id);

/** Ambience that the earlier version had none of, under the shots where they now are. */
export function newAmbience({ before, after, assets }: Merge, moves: Move[], shotOf: (item: Item) => Item | undefined) {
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

/** A bed's back-to-back repeats are laid again, unless they still fit. `next` is the new version of the first. */
export function carriedBed(
  run: MediaItem[],
  next: Item | undefined,
  assets: Merge['assets'],
  newTime: (time: Ticks) => Ticks,
): Item[] {
  const [first, last] = [run[0] as MediaItem, run.at(-1) as MediaItem];
  const range = { start: newTime(first.start), end: newTime(endOf(last)) };
  const asset = assets.get(next && isMedia(next) ? next.asset : '');
  if (!asset || (asset.id === first.asset && range.end - range.start === endOf(last) - first.start))
    return run.map((item) => ({ ...item, start: item.start + range.start - first.start }));
  const fade = next?.id.startsWith('music') ? MUSIC_FADE : AMBIENCE_FADE;
  return looped(`${first.id}-again`, first.name, asset, range, fade).map(
    (item, index) => withoutUndefined({ ...item, ...lookOf(first), ...(index === 0 && { id: first.id }) }) as Item,
  );
}
