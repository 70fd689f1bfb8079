import { sum } from 'd3-array';

/** Splits a whole number in proportion to weights, into whole numbers that add up to it. */
function apportion(total: number, weights: readonly number[]): number[] {
  const whole = sum(weights);
  let [passed, given] = [0, 0];
  return weights.map((weight) => {
    passed += weight;
    const share = (whole ? Math.round((total * passed) / whole) : 0) - given;
    given += share;
    return share;
  });
}

/** Splits `total` in proportion to `wanted`. No part is below its minimum, even if the sum must then be more. */
export function distribute(total: number, wanted: readonly number[], minimums: readonly number[]): number[] {
  return enforceMinimums(total, apportion(total, wanted), minimums);
}

/**
 * Raises each length to its minimum, and takes the excess from the others so that the sum stays `total`. It takes from
 * as few as it can, those with the most to spare, since a shot that keeps its length is already encoded.
 */
export function enforceMinimums(total: number, wanted: readonly number[], minimums: readonly number[]): number[] {
  const shares = wanted.map((length, index) => {
    const floor = minimums[index] ?? 0;
    return { length: Math.max(length, floor), floor };
  });
  let excess = sum(shares.map(({ length }) => length)) - total;
  const roomiest = shares.toSorted((a, b) => b.length - b.floor - (a.length - a.floor));
  // The first pass takes only a third of what each can spare, so that no one shot is cut to a flash.
  for (const part of [1 / 3, 1]) {
    for (const share of roomiest) {
      const taken = Math.max(0, Math.min(excess, Math.floor((share.length - share.floor) * part)));
      share.length -= taken;
      excess -= taken;
    }
  }
  return shares.map(({ length }) => length);
}
