import { group, pairs } from 'd3-array';
import { list } from 'postcss';
import { type Easing, easingOf } from './easing.ts';
import type { Declaration, Keyframes } from './stylesheet.ts';

/** One CSS animation of one element. Times are in seconds. */
export interface Animation {
  steps: Keyframes['steps'];
  duration: number;
  delay: number;
  iterations: number;
  direction: string;
  fill: string;
  easing: string;
}

type Timing = Omit<Animation, 'steps'> & { name: string; line: number };

const LONGHANDS = {
  'animation-name': { initial: 'none', pattern: /^/ },
  'animation-duration': { initial: '0s', pattern: /^-?[\d.]+m?s$/ },
  'animation-delay': { initial: '0s', pattern: /^-?[\d.]+m?s$/ },
  'animation-iteration-count': { initial: '1', pattern: /^([\d.]+|infinite)$/ },
  'animation-direction': { initial: 'normal', pattern: /^(normal|reverse|alternate|alternate-reverse)$/ },
  'animation-fill-mode': { initial: 'none', pattern: /^(none|forwards|backwards|both)$/ },
  'animation-play-state': { initial: 'running', pattern: /^(running|paused)$/ },
  'animation-timing-function': { initial: 'ease', pattern: /^(linear|ease(-in|-out|-in-out)?|step-(start|end))$|\(/ },
};
const EASING = 'animation-timing-function';
type Longhand = keyof typeof LONGHANDS;
const NAMES = Object.keys(LONGHANDS) as Longhand[];

export const isAnimationProperty = (property: string): boolean => property === 'animation' || property in LONGHANDS;

/** A word sets the first longhand that it fits and that is not yet set. What fits no other is the name. */
function longhandsOf(shorthand: string): Partial<Record<Longhand, string>> {
  const found: Partial<Record<Longhand, string>> = {};
  for (const word of list.space(shorthand))
    found[NAMES.slice(1).find((name) => !found[name] && LONGHANDS[name].pattern.test(word)) ?? 'animation-name'] = word;
  return found;
}

const toSeconds = (time: string) => Number.parseFloat(time) / (time.endsWith('ms') ? 1000 : 1);

/** The animations that an element's declarations name, in order. */
export function timingsOf(declarations: Declaration[]): Timing[] {
  const lists: Partial<Record<string, string[]>> = {};
  let line = 0;
  for (const declaration of declarations.filter(({ property }) => isAnimationProperty(property))) {
    const values = list.comma(declaration.value);
    if (/^animation(-name)?$/.test(declaration.property)) line = declaration.line;
    if (declaration.property !== 'animation') lists[declaration.property] = values;
    else
      for (const name of NAMES) lists[name] = values.map((each) => longhandsOf(each)[name] ?? LONGHANDS[name].initial);
  }
  return (lists['animation-name'] ?? []).flatMap((name, index) => {
    const of = (longhand: Longhand) => lists[longhand]?.[index % lists[longhand].length] ?? LONGHANDS[longhand].initial;
    if (name === 'none' || of('animation-play-state') === 'paused') return [];
    return {
      name,
      line,
      duration: toSeconds(of('animation-duration')),
      delay: toSeconds(of('animation-delay')),
      iterations: Number(of('animation-iteration-count').replace('infinite', 'Infinity')),
      direction: of('animation-direction'),
      fill: of('animation-fill-mode'),
      easing: of('animation-timing-function'),
    };
  });
}

/** From one keyframe to the next that names the same property. An end with no value takes the element's own. */
interface Stretch {
  start: number;
  end: number;
  from?: string;
  to?: string;
  easing: Easing;
}

function stretchesOf({ steps, easing }: Animation): Map<string, Stretch[]> {
  const points = steps.flatMap(({ offset, declarations }) => {
    const own = declarations.findLast(({ property }) => property === EASING)?.value;
    return declarations.map(({ property, value }) => ({ property, offset, value, easing: own }));
  });
  const curves = [...group(points, ({ property }) => property)].filter(([property]) => property !== EASING);
  return new Map(
    curves.map(([property, curve]) => {
      const ends: { offset: number; value?: string; easing?: string }[] = [{ offset: 0 }, { offset: 1 }];
      const byOffset = new Map([...ends, ...curve].map((point) => [point.offset, point]));
      const stretches = pairs([...byOffset.values()].sort((a, b) => a.offset - b.offset)).map(([from, to]) => ({
        ...{ start: from.offset, end: to.offset, from: from.value, to: to.value },
        easing: easingOf(from.easing ?? easing),
      }));
      return [property, stretches];
    }),
  );
}

const known = new WeakMap<Animation, Map<string, Stretch[]>>();

/** How far along its keyframes an animation is, from 0 to 1. Undefined while it has no effect. */
function progressAt({ duration, delay, iterations, direction, fill }: Animation, time: number): number | undefined {
  const [before, after] = [time < delay, time >= delay + (duration * iterations || 0)];
  if (before && fill !== 'backwards' && fill !== 'both') return undefined;
  if (after && fill !== 'forwards' && fill !== 'both') return undefined;
  const laps = before ? 0 : after ? Math.min(iterations, 1e6) : (time - delay) / duration;
  const lap = after && laps > 0 ? Math.ceil(laps) - 1 : Math.floor(laps);
  const backwards = direction.endsWith('reverse') !== (direction.startsWith('alternate') && lap % 2 === 1);
  return backwards ? 1 - (laps - lap) : laps - lap;
}

/** Where an animation has one property: at `from` if `share` is 0, and otherwise that far on to `to`. */
export interface Pose {
  property: string;
  from?: string;
  to?: string;
  share: number;
}

export function posesAt(animation: Animation, time: number): Pose[] {
  // To the microsecond, so that a frame on an animation's edge falls on the same side however its time was summed.
  const progress = progressAt(animation, Math.round(time * 1e6) / 1e6 + 1e-9);
  if (progress === undefined) return [];
  const curves = known.get(animation) ?? stretchesOf(animation);
  known.set(animation, curves);
  return Array.from(curves, ([property, stretches]) => {
    const { start, end, from, to, easing } =
      stretches.find((each) => progress < each.end) ?? (stretches.at(-1) as Stretch);
    // A step at the start is not taken while the animation waits.
    const eased = time < animation.delay && progress === 0 ? 0 : easing((progress - start) / (end - start));
    const share = Number(eased.toFixed(5));
    if (from === to || share === 0 || share === 1) return { property, from: share === 1 ? to : from, share: 0 };
    return { property, from, to, share };
  });
}

/** The properties whose values may differ between two times. A hold between equal keyframes changes none. */
export function changedBetween(animation: Animation, earlier: number, later: number): string[] {
  const [before = [], after = []] = [earlier, later].map((time) =>
    posesAt(animation, time).filter(({ from, share }) => from !== undefined || share !== 0),
  );
  const missingFrom = (others: Pose[]) => (pose: Pose) =>
    !others.some((other) => JSON.stringify(other) === JSON.stringify(pose));
  return [...before.filter(missingFrom(after)), ...after.filter(missingFrom(before))].map(({ property }) => property);
}

/** An animated number at a time, such as an opacity. */
export function numberAt(animations: Animation[], property: string, own: number, time: number): number {
  const poses = animations
    .flatMap((animation) => posesAt(animation, time))
    .filter((pose) => pose.property === property);
  return poses.reduce((below, pose) => {
    const [from = below, to = below] = [pose.from, pose.to].map((value) =>
      value === undefined ? undefined : Number.parseFloat(value) / (value.endsWith('%') ? 100 : 1),
    );
    return from + (to - from) * pose.share;
  }, own);
}

/** An animated value at a time, if an animation then sets it. While it moves, it is the one that it is leaving. */
export function valueAt(animations: Animation[], property: string, time: number): string | undefined {
  return animations.flatMap((animation) => posesAt(animation, time)).findLast((pose) => pose.property === property)
    ?.from;
}
