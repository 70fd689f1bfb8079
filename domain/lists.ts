/** Binary search for the first element that passes. All that pass must come after all that fail. */
export function firstIndex<T>(sorted: readonly T[], passes: (element: T) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(sorted[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Splits a list between each pair of neighbours for which `ends` is true. */
export function splitAfter<T>(list: readonly T[], ends: (element: T, next: T) => boolean): T[][] {
  const groups: T[][] = [];
  list.forEach((element, index) => {
    if (index === 0 || ends(list[index - 1] as T, element)) groups.push([]);
    groups.at(-1)?.push(element);
  });
  return groups;
}

export const withoutUndefined = <T extends object>(fields: T): T =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
