import { list } from 'postcss';
import { clamp } from '../numbers.ts';

// Takumi jumps between clip paths and between unlike transforms, and takes a moving percentage to be of the whole
// drawing. So these are worked out here.

const NUMBER = /(?<![\w.])(-?\d*\.?\d+)([a-z%]*)/gi;
const OFFSETS = /^(translate|top|right|bottom|left|inset|margin)|-position$/;
const SIZES = /^(clip-path|flex-basis|padding.*|gap)$|(^|max-|min-)(width|height)$|-(size|radius)$/;
const DEGREES: Record<string, number> = { turn: 360, rad: 180 / Math.PI, grad: 0.9 };

function amountsIn(value: string) {
  return Array.from(value.matchAll(NUMBER), ([, amount, unit = '']) =>
    unit in DEGREES ? { amount: Number(amount) * (DEGREES[unit] ?? 1), unit: 'deg' } : { amount: Number(amount), unit },
  );
}

/** Mixes two values that differ only in their numbers. */
function mixNumbers(from: string, to: string, share: number): string | undefined {
  const shapeOf = (value: string) => value.replace(NUMBER, '0').replace(/\s/g, '').toLowerCase();
  if (shapeOf(from) !== shapeOf(to)) return undefined;
  const [starts, ends] = [amountsIn(from), amountsIn(to)];
  const written = (amount: number, unit: string) => `${Number(amount.toFixed(5))}${unit}`;
  const mixed = starts.map((start, index) => {
    const end = ends[index] ?? start;
    const [left, come] = [start.amount * (1 - share), end.amount * share];
    if (start.unit === end.unit || !start.amount || !end.amount)
      return written(left + come, (start.amount && start.unit) || end.unit || start.unit);
    return `calc(${written(left, start.unit)} + ${written(come, end.unit)})`;
  });
  return from.replace(NUMBER, () => mixed.shift() ?? '');
}

/** A transform function that does nothing, in the shape of another. */
function identityOf(step: string): string {
  if (/^matrix/i.test(step)) return 'matrix(1, 0, 0, 1, 0, 0)';
  return step.replace(NUMBER, (_, _amount, unit) => (/^scale/i.test(step) ? (unit ? '100%' : '1') : `0${unit}`));
}

/** Functions that the two lists share are mixed. Of the others, the first list's fade out as the second's fade in. */
function mixTransforms(from: string, to: string, share: number): string {
  const [starts = [], ends = []] = [from, to].map((value) => (value === 'none' ? [] : list.space(value)));
  const shared = starts.map((start, index) => mixNumbers(start, ends[index] ?? '', share));
  const length = shared.includes(undefined) ? shared.indexOf(undefined) : shared.length;
  const steps = [
    ...shared.slice(0, length),
    ...starts.slice(length).map((step) => mixNumbers(step, identityOf(step), share)),
    ...ends.slice(length).map((step) => mixNumbers(identityOf(step), step, share)),
  ];
  return steps.join(' ') || 'none';
}

const withFourSides = (shape: string) =>
  shape.replace(/^inset\(([^()]*?)(?= round|\))/, (_, sides: string) => {
    const [top, right = top, bottom = top, left = right] = list.space(sides);
    return `inset(${top} ${right} ${bottom} ${left}`;
  });

/** What a property is where nothing sets it. */
export const INITIAL: Record<string, string> = {
  transform: 'none',
  translate: '0px',
  rotate: '0deg',
  scale: '1',
  'letter-spacing': '0px',
};

/** A value part of the way between two others. Undefined where that is left to Takumi. */
export function interpolate(property: string, from: string, to: string, share: number): string | undefined {
  if (property === 'transform') return mixTransforms(from, to, share);
  if (OFFSETS.test(property)) return mixNumbers(from, to, share);
  // An easing may overshoot, and a size below zero would not be valid.
  return SIZES.test(property) ? mixNumbers(withFourSides(from), withFourSides(to), clamp(share, 0, 1)) : undefined;
}
