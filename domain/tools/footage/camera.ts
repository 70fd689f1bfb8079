import { bisector, extent, greatest, least, mean, median } from 'd3-array';
import { firstIndex, splitAfter } from '../../lists.ts';
import { clamp } from '../../numbers.ts';
import type { Face, FaceSample } from '../../projects/analysis.ts';
import { type Ticks, toTicks } from '../../time.ts';
import { valueAt } from '../../timeline/keyframes.ts';
import { playedAt, shownRange } from '../../timeline/ranges.ts';
import type { Keyframe, MediaItem } from '../../timeline/timeline.ts';

/** The fractions of the source's width and height that a crop shows. */
export interface Crop {
  x: number;
  y: number;
}

interface Sighting {
  at: Ticks;
  face?: Face;
}

/** The camera waits this long for a face that has turned away, and then goes back to the centre. */
const LOST_FACE_TIMEOUT = toTicks(4);
/** A face may move this fraction of the crop before the camera follows. */
const DEAD_ZONE = 0.1;
/** Another face must be this many times larger for the camera to switch to it. */
const SWITCH_RATIO = 1.4;
/** A face is framed this fraction of the crop above its middle. */
const HEADROOM = 0.12;

/** The nearest person, with anyone else about as near who fits in the crop beside them. */
function subjectOf(faces: Face[], crop: Crop, previous?: Face): Face | undefined {
  const largest = greatest(faces, (face) => face.size);
  if (!largest) return undefined;
  const rivals = faces.filter((face) => face.size * SWITCH_RATIO >= largest.size);
  const [left = 0, right = 0] = extent(rivals, (face) => face.x);
  if (right - left + largest.size <= crop.x) return { ...largest, x: (left + right) / 2 };
  return previous ? least(rivals, (face) => Math.abs(face.x - previous.x)) : largest;
}

function sightingsIn(shot: FaceSample[], crop: Crop): Sighting[] {
  let previous: Face | undefined;
  const seen = shot.map(({ at, faces }, index): Sighting => {
    // A face seen in only one sample is a false detection.
    const confirmed = shot.length < 3 || shot[index - 1]?.faces.length || shot[index + 1]?.faces.length;
    const face = confirmed ? subjectOf(faces, crop, previous) : undefined;
    previous = face ?? previous;
    return { at, face };
  });
  return splitAfter(seen, (one, next) => !one.face !== !next.face).flatMap((run, index, runs) => {
    const brief = (run.at(-1)?.at ?? 0) - (run[0]?.at ?? 0) <= LOST_FACE_TIMEOUT;
    const held = brief ? (runs[index - 1]?.at(-1) ?? runs[index + 1]?.[0])?.face : undefined;
    return run.map(({ at, face }) => ({ at, face: face ?? held }));
  });
}

/** Follows the values, but moves only once they are more than `slack` away. */
function follow(values: number[], slack: number): number[] {
  let camera = values[0] ?? 0;
  return values.map((value) => {
    camera = clamp(camera, value - slack, value + slack);
    return camera;
  });
}

/** Each value with its two neighbours. The ends have only themselves, so they stay where they are. */
const neighbourhoods = (values: number[]): number[][] =>
  values.map((value, index) => (index > 0 && index < values.length - 1 ? values.slice(index - 1, index + 2) : [value]));

/** Following both forwards and backwards in time cancels the lag that either has alone. */
function stabilise(wanted: number[], slack: number): number[] {
  const filtered = neighbourhoods(wanted).map((near) => median(near) as number);
  const backwards = follow(filtered.toReversed(), slack).reverse();
  const followed = follow(filtered, slack).map((value, index) => (value + (backwards[index] as number)) / 2);
  const soften = (values: number[]) => neighbourhoods(values).map((near) => mean(near) as number);
  return soften(soften(followed));
}

/** Where the crop's centre goes along one axis, in the asset's own time. It glides within a shot and jumps at a cut. */
export function cameraPath(samples: readonly FaceSample[], crop: Crop, axis: keyof Crop): Keyframe[] {
  const shown = crop[axis];
  const wantedBy = ({ face }: Sighting) => (face ? face[axis] + (axis === 'y' ? HEADROOM * shown : 0) : 0.5);
  const reachable = (value: number) => Math.min(1 - shown / 2, Math.max(shown / 2, value));

  return splitAfter(samples, (_, next) => next.cut === true).flatMap((shot) => {
    const path = stabilise(sightingsIn(shot, crop).map(wantedBy).map(reachable), DEAD_ZONE * shown);
    const values = path.map((value) => Number(value.toFixed(3)));
    return shot.flatMap(({ at }, index): Keyframe | [] => {
      const value = values[index] as number;
      if (index === shot.length - 1) return { at, value, easing: 'hold' };
      return values[index - 1] === value && values[index + 1] === value ? [] : { at, value };
    });
  });
}

const byTime = bisector((keyframe: Keyframe) => keyframe.at);

/** The part of a path that an item plays, in the item's time; nothing if it never leaves the centre. */
export function keyframesFor(item: MediaItem, path: Keyframe[]): Keyframe[] | undefined {
  const { start, end } = shownRange(item);
  const part = path.slice(Math.max(0, byTime.right(path, start) - 1), byTime.left(path, end) + 1);
  const value = part.length ? valueAt({ ...item, keyframes: { focusX: part } }, 'focusX', start) : 0.5;
  if (item.kind === 'image' || part.every((keyframe) => keyframe.value === value))
    return value === 0.5 ? undefined : [{ at: 0, value }];
  return part.map((keyframe) => ({ ...keyframe, at: playedAt(item, keyframe.at) - item.start }));
}

/** The samples of what an item shows, from the one in force as it starts. */
export function samplesIn(item: MediaItem, samples: readonly FaceSample[] = []): FaceSample[] {
  const { start, end } = shownRange(item);
  // A shot's first sample is a shade early, which must not count it in the shot before.
  const slack = toTicks(0.03);
  const from = Math.max(0, firstIndex(samples, ({ at }) => at > start + slack) - 1);
  return samples.slice(
    from,
    Math.max(
      from + 1,
      firstIndex(samples, ({ at }) => at >= end - slack),
    ),
  );
}
