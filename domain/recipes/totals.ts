import type { Line } from './json-rows.ts';

const TOTAL =
  '(?:grand |sub[- ]?|sous-)?tota(?:ls?|le|al|ux)(?: g[eé]n[eé]ral)?|sum|summe|gesamt(?:summe|ergebnis)?|suma|итого|всего|合計|合计|总计|小計|小计|합계';
const IS_LABEL = new RegExp(`^(?:${TOTAL}|average)$`, 'iu');
const HAS_LABEL = new RegExp(`(?<!\\p{L})(?:${TOTAL})(?!\\p{L})`, 'iu');
const FIGURE = /^[-+(]?\p{Sc}? ?-?\d[\d.,'’\s]*\)?(?:\p{Sc}|%|[A-Z]{3})?$/u;

/** A separator with three digits after it groups thousands. Any other is a decimal mark. */
const amountOf = (cell: string): number =>
  (FIGURE.test(cell) && Number(cell.replace(/[.,](?=\d{3}(?!\d))|[^-\d.,]/g, '').replace(',', '.'))) || 0;

const isWords = (cell: string) => /\p{L}/u.test(cell) && !FIGURE.test(cell) && !cell.startsWith('=');

/**
 * The lines of a table that sum up others. One is `certain` if it is labelled as a total and its figures add up. It is
 * only `likely` if just one of those holds, since a product may be called Total too.
 */
export function findTotals(lines: Line[], idColumn: number): Map<string[], 'certain' | 'likely'> {
  const totals = new Map<string[], 'certain' | 'likely'>();
  // By column: the sum of all the rows so far, and of those since the last subtotal.
  const [all, recent]: [number[], number[]] = [[], []];
  let allNamed = true;
  let rowsSoFar = 0;
  for (const { record, numbers } of lines) {
    const cells = record.map((cell) => cell.trim().replace(/^\*\*|:?(\*\*)?:?$/g, ''));
    const amounts = cells.map((cell, column) => numbers?.[column] ?? amountOf(cell));
    const addsUp = [all, recent].some((sums) =>
      amounts.some((amount, column) => amount !== 0 && Math.abs(amount - (sums[column] ?? 0)) < 0.011),
    );
    const [label = '', ...otherWords] = cells.filter(isWords);
    const id = cells[idColumn];
    const isBare = (!id || id === label) && otherWords.length === 0;
    const isLastAndUnnamed = !label && allNamed && record === lines.at(-1)?.record;
    // A row with words of its own, whose id is "sum", may well have the same figure as the one row before it.
    const isCertain = addsUp && (isBare || rowsSoFar > 1);

    if (IS_LABEL.test(label) && (isBare || id === label)) totals.set(record, isCertain ? 'certain' : 'likely');
    else if (isBare && addsUp && (isLastAndUnnamed || HAS_LABEL.test(label))) totals.set(record, 'likely');

    if (totals.has(record)) recent.length = 0;
    else {
      rowsSoFar++;
      allNamed &&= label !== '';
      amounts.forEach((amount, column) => {
        for (const sums of [all, recent]) sums[column] = (sums[column] ?? 0) + amount;
      });
    }
  }
  return totals;
}
