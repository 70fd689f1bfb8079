import { group, pairs } from 'd3-array';
import { list } from 'postcss';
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

/** Each property's values along an animation. At an end that does not name it, its value is the element's own. */
function curvesOf({ steps }: Animation): Map<string, { offset: number; value?: string }[]> {
  const points = steps.flatMap(({ offset, declarations }) => declarations.map((each) => ({ ...each, offset })));
  const curves = group(points, ({ property }) => property);
  curves.delete('animation-timing-function');
  return new Map(
    Array.from(curves, ([property, curve]) => [
      property,
      [
        ...(curve[0]?.offset === 0 ? [] : [{ offset: 0 }]),
        ...curve,
        ...(curve.at(-1)?.offset === 1 ? [] : [{ offset: 1 }]),
      ],
    ]),
  );
}

const curves = new WeakMap<Animation, ReturnType<typeof curvesOf>>();

function curvesFor(animation: Animation): ReturnType<typeof curvesOf> {
  const found = curves.get(animation) ?? curvesOf(animation);
  curves.set(animation, found);
  return found;
}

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

function stretchAt(curve: { offset: number; value?: string }[], progress: number) {
  const stretches = pairs(curve);
  const [from, to] = stretches.find(([, end]) => progress < end.offset) ?? stretches.at(-1) ?? [];
  return (
    from && to && { from: from.value, to: to.value, share: (progress - from.offset) / (to.offset - from.offset || 1) }
  );
}

/** The engine counts whole milliseconds, so it may see an edge of an animation this much sooner or later. */
const LEEWAY = 0.0015;

/** The properties whose values may differ between two times. A hold between equal keyframes changes none. */
export function changedBetween(animation: Animation, earlier: number, later: number): string[] {
  const times = [earlier - LEEWAY, earlier, later, later + LEEWAY].map((time) => progressAt(animation, time));
  return [...curvesFor(animation)].flatMap(([property, curve]) => {
    const states = times.map((progress) => {
      const stretch = progress === undefined ? undefined : stretchAt(curve, progress);
      if (!stretch || stretch.from === stretch.to) return stretch?.from;
      return `${progress}`;
    });
    return states.every((state) => state === states[0]) ? [] : property;
  });
}

/** An animated number at a time, such as an opacity. It is exact at rest, and leaves easing out while it moves. */
export function numberAt(animations: Animation[], property: string, own: number, time: number): number {
  return animations.reduce((below, animation) => {
    const [curve, progress] = [curvesFor(animation).get(property), progressAt(animation, time)];
    const stretch = curve && progress !== undefined && stretchAt(curve, progress);
    if (!stretch) return below;
    const [from = own, to = own] = [stretch.from, stretch.to].map((value) =>
      value === undefined ? undefined : Number.parseFloat(value) / (value.endsWith('%') ? 100 : 1),
    );
    return from + (to - from) * stretch.share;
  }, own);
}
