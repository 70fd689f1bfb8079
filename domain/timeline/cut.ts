import { derivedId } from '../hash.ts';
import { firstIndex, splitAfter } from '../lists.ts';
import { mergeRanges, type Range, type Ticks } from '../time.ts';
import { mapKeyframes } from './keyframes.ts';
import { withDuration } from './templates.ts';
import { endOf, type Item, isDucked, type Keyframe, type MediaItem, mainItems, type Timeline } from './timeline.ts';

/** The part of an item inside a range of the timeline, with the same footage and motion that it had there. */
export function slice<T extends Item>(item: T, { start, end }: Range): T {
  const skipped = start - item.start;
  const moved = mapKeyframes<Item>(item, (curve) => {
    // One keyframe beyond each end is enough to keep the curve's shape.
    const from = Math.max(0, firstIndex(curve, ({ at }) => at > skipped) - 1);
    const to = firstIndex(curve, ({ at }) => at >= end - item.start) + 1;
    return curve.slice(from, to).map((keyframe) => ({ ...keyframe, at: keyframe.at - skipped }));
  });
  const piece: Item = { ...moved, start, duration: end - start };
  if (piece.kind !== 'text') {
    if (piece.kind !== 'image') piece.sourceStart += Math.round(skipped * (piece.speed ?? 1));
    if (skipped > 0) delete piece.transition;
  }
  return piece as T;
}

/** Fits back-to-back repeats of one piece of music into a shorter span, keeping their fade-out at its end. */
function refitMusic(repeats: Item[], span: Range): Item[] {
  const [first, last] = [repeats[0] as Item, repeats.at(-1) as Item];
  const [from, to] = last.keyframes?.gain?.slice(-2) ?? [];
  const fade = from && to?.value === 0 && to.at === last.duration ? [from, to] : [];
  const fadeStart = span.end - last.duration + (fade[0]?.at ?? Infinity);
  return repeats.flatMap((item) => {
    const start = span.start + item.start - first.start;
    const duration = Math.min(item.duration, span.end - start);
    if (duration <= 0) return [];
    if (start + duration <= fadeStart) return { ...item, start, duration };
    const before = item.keyframes?.gain?.filter(({ at }) => start + at < fadeStart) ?? [];
    const closing = fade.map((keyframe) => ({ ...keyframe, at: span.end - last.duration + keyframe.at - start }));
    return { ...item, start, duration, keyframes: { ...item.keyframes, gain: [...before, ...closing] } };
  });
}

/**
 * Ripple-deletes ranges from every track, so that all stay in sync. Music is not cut, but ends sooner: that means
 * ducked audio under a picture, and the audio items named in `music`.
 */
export function cutRanges(timeline: Timeline, ranges: readonly Range[], seed: string, music: string[] = []): Timeline {
  const cuts = mergeRanges(ranges);
  const removedBefore = [0];
  for (const cut of cuts) removedBefore.push((removedBefore.at(-1) ?? 0) + cut.end - cut.start);

  const nextCut = (time: Ticks) => firstIndex(cuts, (cut) => cut.end > time);
  const moved = (time: Ticks): Ticks => {
    const index = nextCut(time);
    return Math.min(time, cuts[index]?.start ?? time) - (removedBefore[index] ?? 0);
  };

  /** A title, a still or an overlay has no footage to skip, so it just gets shorter. */
  const shorten = (item: Item): Item[] => {
    const [start, end] = [moved(item.start), moved(endOf(item))];
    const retime = (keyframe: Keyframe) => ({ ...keyframe, at: moved(item.start + keyframe.at) - start });
    return end > start
      ? [
          {
            ...withDuration(
              mapKeyframes(item, (curve) => curve.map(retime)),
              end - start,
            ),
            start,
          },
        ]
      : [];
  };

  const keepPieces = (item: Item): Item[] => {
    const pieces: Item[] = [];
    for (let start = item.start, index = nextCut(start); start < endOf(item); index++) {
      const cut = cuts[index];
      const end = Math.min(endOf(item), cut?.start ?? Infinity);
      if (end > start) {
        const id = pieces.length === 0 ? item.id : derivedId('item', seed, item.id, pieces.length);
        pieces.push({ ...slice(item, { start, end }), id, start: moved(start) });
      }
      start = cut?.end ?? Infinity;
    }
    return pieces;
  };

  const clips = new Set(mainItems(timeline));
  const cutItem = (item: Item): Item[] => {
    const start = moved(item.start);
    const untouched = moved(endOf(item)) - start === item.duration;
    if (untouched) return [start === item.start ? item : { ...item, start }];
    const isOverlay = item.kind === 'template' && !clips.has(item);
    return item.kind === 'text' || item.kind === 'image' || isOverlay ? shorten(item) : keepPieces(item);
  };

  const named = new Set(music);
  // With no picture, the cut may be meant for the ducked sound itself.
  const underPicture = mainItems(timeline).length > 0;
  const isMusic = (item: Item): item is MediaItem =>
    item.kind === 'audio' && (named.has(item.id) || (underPicture && isDucked(item)));
  const continuesMusic = (before: Item, item: Item) =>
    isMusic(before) &&
    isMusic(item) &&
    endOf(before) === item.start &&
    before.asset === item.asset &&
    before.volume === item.volume &&
    before.muted === item.muted;

  const cutTrack = (items: Item[]): Item[] =>
    splitAfter(items, (before, item) => !continuesMusic(before, item)).flatMap((run) => {
      const [first, last] = [run[0] as Item, run.at(-1) as Item];
      const span = { start: moved(first.start), end: moved(endOf(last)) };
      const shortened = span.end - span.start < endOf(last) - first.start;
      return isMusic(first) && shortened ? refitMusic(run, span) : run.flatMap(cutItem);
    });

  return {
    ...timeline,
    tracks: timeline.tracks.map((track) => ({ ...track, items: cutTrack(track.items) })),
    markers: timeline.markers.map((marker) => ({ ...marker, at: moved(marker.at) })),
  };
}
