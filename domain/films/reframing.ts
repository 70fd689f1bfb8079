import { derivedId } from '../hash.ts';
import { withoutUndefined } from '../lists.ts';
import type { FaceSample } from '../projects/analysis.ts';
import type { Asset } from '../projects/asset.ts';
import type { Size } from '../render/input.ts';
import { toTicks } from '../time.ts';
import {
  endOf,
  type Item,
  type ItemEffect,
  isMedia,
  MAIN_TRACK,
  mainItems,
  type Timeline,
} from '../timeline/timeline.ts';
import { cameraPath, keyframesFor } from '../tools/footage/camera.ts';
import { cropOf } from '../tools/footage/reframe.ts';

/** A photo that is not close to the canvas's shape stands whole on it, with this share of the room. */
export const PHOTO_SHARE = 0.88;

export const fillsFrame = (photo: Size & { alpha?: boolean }, { width, height }: Size): boolean =>
  !photo.alpha && Math.abs(Math.log(photo.width / photo.height / (width / height))) < 0.2;

/** The asset id of a still that is drawn again on another canvas. */
export const redrawnId = (still: string, canvas: Size): string => derivedId('asset', still, canvas);

const toFit = (inner: Size, outer: Size) => Math.min(outer.width / inner.width, outer.height / inner.height);

/**
 * How much larger than its fitted size a clip can be shown with all of the person's own picture in view: the whole
 * clip, or the `photo` in its middle. Undefined if it can then fill the canvas.
 */
export function scaleToKeepWhole(clip: Size, photo: Asset['picture'], canvas: Size): number | undefined {
  const shrunk = photo && !fillsFrame(photo, clip) ? PHOTO_SHARE * toFit(photo, clip) : 0;
  const own = photo && shrunk ? { width: photo.width * shrunk, height: photo.height * shrunk } : clip;
  const fills = toFit(own, canvas) * toFit(canvas, clip) >= 0.98;
  return fills ? undefined : toFit(own, canvas) / toFit(clip, canvas);
}

const withMain = (timeline: Timeline, change: (item: Item) => Item): Timeline => ({
  ...timeline,
  tracks: timeline.tracks.map((track) =>
    track.id === MAIN_TRACK ? { ...track, items: track.items.map(change) } : track,
  ),
});

/** Moves each crop so that it follows the faces in its picture. */
export function followingFaces(
  timeline: Timeline,
  faces: Map<string, { picture: Size; samples: FaceSample[] }>,
): Timeline {
  return withMain(timeline, (item) => {
    const seen = isMedia(item) && faces.get(item.asset);
    if (!seen || !isMedia(item)) return item;
    const crop = cropOf(seen.picture, timeline);
    const [focusX, focusY] = (['x', 'y'] as const).map((axis) =>
      keyframesFor(item, cameraPath(seen.samples, crop, axis)),
    );
    return focusX || focusY ? { ...item, keyframes: withoutUndefined({ ...item.keyframes, focusX, focusY }) } : item;
  });
}

const FADE = toTicks(0.25);
const WHOLE_TRACK = 'whole';
const BACKDROP: ItemEffect = { type: 'blur', region: { x: 0, y: 0, width: 1, height: 1 } };

/** Shows each of these clips whole, at its scale, on a blur of itself. */
export function withClipsWhole(timeline: Timeline, scales: Map<string, number>): Timeline {
  const clips = mainItems(timeline)
    .filter(isMedia)
    .filter(({ asset }) => scales.has(asset));
  if (clips.length === 0) return timeline;
  // A transition on the main track mixes only the blur, so the clip fades out before it.
  const mixedAt = new Set(
    mainItems(timeline).flatMap((item) =>
      isMedia(item) && item.transition && !scales.has(item.asset) ? item.start : [],
    ),
  );
  const fadeOut = ({ duration }: Item) => [
    { at: Math.max(0, duration - FADE), value: 1 },
    { at: duration, value: 0 },
  ];
  const items = clips.map((clip) => ({
    ...clip,
    id: `${clip.id}-whole`,
    fit: 'contain' as const,
    muted: true,
    keyframes: {
      ...(mixedAt.has(endOf(clip)) && { opacity: fadeOut(clip) }),
      ...clip.keyframes,
      scale: [{ at: 0, value: scales.get(clip.asset) ?? 1 }],
    },
  }));
  const { tracks } = withMain(timeline, (item) =>
    isMedia(item) && scales.has(item.asset) ? { ...item, effects: [...(item.effects ?? []), BACKDROP] } : item,
  );
  return {
    ...timeline,
    tracks: tracks.toSpliced(1, 0, { id: WHOLE_TRACK, kind: 'video', name: 'Whole clips', items }),
  };
}

/** Undoes `withClipsWhole`, so that a project can be laid out in yet another shape. */
export function withoutClipsWhole(timeline: Timeline): Timeline {
  const tracks = timeline.tracks.filter(({ id }) => id !== WHOLE_TRACK);
  if (tracks.length === timeline.tracks.length) return timeline;
  return withMain({ ...timeline, tracks }, (item) => {
    if (!isMedia(item)) return item;
    const effects = item.effects?.filter((each) => each.type !== 'blur' || each.region.width * each.region.height < 1);
    return withoutUndefined({ ...item, effects: effects?.length ? effects : undefined });
  });
}
