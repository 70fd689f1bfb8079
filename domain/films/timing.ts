const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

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

/** Whole shares of `total` that follow `wanted`. None is below its least, even if the sum must then be more. */
export function shareOut(total: number, wanted: readonly number[], least: readonly number[]): number[] {
  return squeeze(total, apportion(total, wanted), least);
}

/**
 * Raises each length to its least, then takes that much back from the others so that the sum stays `total`. It takes
 * from those with the most to spare, and from as few as it can, since a shot that keeps its length is already encoded.
 */
export function squeeze(total: number, wanted: readonly number[], least: readonly number[]): number[] {
  const shares = wanted.map((length, index) => {
    const floor = least[index] ?? 0;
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
