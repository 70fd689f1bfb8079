import { pairs } from 'd3-array';
import { type Animation, changedBetween, numberAt, posesAt, valueAt } from './animation.ts';
import { lineageOf, type Scene, type SceneElement, styleOf } from './scene.ts';

/** A movement that takes this long is a drift, through which text is read as if it stood still. */
const DRIFT_SECONDS = 1.5;
const MIN_OPACITY = 0.5;
/** The least time in which a viewer can read any text. */
const MIN_SECONDS = 0.1;
const MAX_MOMENTS = 24;

const RECOLOURS = /color$|shadow$|^background/;
const UNCLIPPED = /^(none|inset\(((0|-[\d.]+)[a-z%]* ?)+(round .*)?\))$/;

/** The times between which an animation goes from one keyframe to the next. One that repeats for ever has only a start. */
function edgesOf({ steps, delay, duration, iterations, direction }: Animation): number[] {
  if (!Number.isFinite(iterations)) return [delay];
  const laps = steps.map(({ offset }) => (direction.endsWith('reverse') ? 1 - offset : offset));
  return [0, ...laps, iterations].map((lap) => delay + lap * duration).sort((a, b) => a - b);
}

function isMoving(animation: Animation, time: number): boolean {
  const [from, to] = pairs(edgesOf(animation)).find(([start, end]) => start <= time && time < end) ?? [0, Infinity];
  return (
    to - from < DRIFT_SECONDS &&
    posesAt(animation, time).some(({ property, share }) => share !== 0 && !RECOLOURS.test(property))
  );
}

function isShown(element: SceneElement, time: number): boolean {
  const { animations } = element;
  const clip = valueAt(animations, 'clip-path', time);
  // A wipe's shape is not worked out, so its element counts only while the wipe is wide open.
  if (clip !== undefined && !UNCLIPPED.test(clip)) return false;
  return (valueAt(animations, 'visibility', time) ?? styleOf(element, 'visibility')) !== 'hidden';
}

function opacityOf(element: SceneElement, time: number): number {
  const own = styleOf(element, 'opacity') ?? '1';
  return numberAt(element.animations, 'opacity', Number.parseFloat(own) / (own.endsWith('%') ? 100 : 1), time);
}

/** A time in seconds, and the elements that are then at rest and not hidden by their style. */
export interface Moment {
  time: number;
  resting: Set<SceneElement>;
}

function momentAt({ elements }: Scene, time: number): Moment {
  const opacities = new Map<SceneElement | undefined, number>([[undefined, 1]]);
  const resting = new Set<SceneElement>();
  for (const element of elements) {
    const settled = isShown(element, time) && !element.animations.some((each) => isMoving(each, time));
    const opacity = settled ? (opacities.get(element.parent) ?? 0) * opacityOf(element, time) : 0;
    opacities.set(element, opacity);
    if (opacity >= MIN_OPACITY) resting.add(element);
  }
  return { time, resting };
}

/** Whether all that rests at one moment rests at another too, in the same place but for a drift. */
function isPartOf(one: Moment, other: Moment): boolean {
  const [earlier, later] = [Math.min(one.time, other.time), Math.max(one.time, other.time)];
  const goesElsewhere = (animation: Animation) =>
    pairs(edgesOf(animation)).some(
      ([from, to]) =>
        from < later &&
        to > earlier &&
        to - from < DRIFT_SECONDS &&
        changedBetween(animation, Math.max(from - MIN_SECONDS / 2, earlier), to).some((each) => !RECOLOURS.test(each)),
    );
  return [...one.resting].every((element) => other.resting.has(element) && !element.animations.some(goesElsewhere));
}

/**
 * The few moments that between them show every arrangement in which a scene comes to rest, in order. `curtains` are the
 * elements that may hide what came before them, so the moment before one comes or after it goes is kept.
 */
export function restingMoments(scene: Scene, curtains: SceneElement[]): Moment[] {
  const isShownBy = (one: Moment, other: Moment) =>
    isPartOf(one, other) && curtains.every((each) => one.resting.has(each) || !other.resting.has(each));
  const { seconds } = scene.graphic;
  const edges = scene.elements.flatMap(({ animations }) => animations.flatMap(edgesOf));
  const times = [0, ...edges.filter((time) => time > 0 && time < seconds), seconds].sort((a, b) => a - b);
  const spans = pairs(times).filter(([from, to]) => to - from >= MIN_SECONDS);
  const kept: Moment[] = [];
  for (const [from, to] of spans.length > 0 ? spans : [[0, seconds] as const]) {
    const moment = momentAt(scene, (from + to) / 2);
    const last = kept.at(-1);
    if (last && isShownBy(last, moment)) kept.pop();
    else if (last && isShownBy(moment, last)) continue;
    kept.push(moment);
  }
  const stride = Math.ceil(kept.length / MAX_MOMENTS);
  return kept.filter((_, index) => (kept.length - 1 - index) % stride === 0);
}

/** Whether the scene is over before an element's entrance is. */
export const entersTooLate = (element: SceneElement, seconds: number): boolean =>
  lineageOf(element).some(({ animations }) =>
    animations.some(({ delay, duration }) => delay + Math.min(duration, DRIFT_SECONDS) + MIN_SECONDS > seconds),
  );
