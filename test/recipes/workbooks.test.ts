import { expect, test } from 'vitest';
import { readSheet } from '../../adapters/feeds/xlsx.ts';
import { workbookOf } from '../support/workbook.ts';

const shown = (cell, options) => readSheet(workbookOf([[cell]], options))[0][0].text;

test.each([
  [['2027-01-04T18:00:00.000Z', 'mmm d, h:mm AM/PM'], 'Jan 4, 6:00 PM'],
  [['2027-01-04', 14], '2027-01-04'],
  [['18:30:00', 20], '18:30'],
  [[46391, 31], '2027-01-04'],
  [[0.75, 33], '18:00:00'],
  [[75.5 / 86400, 47], '01:15.5'],
])('the date or time %j reads as %j', (cell, text) => {
  expect(shown(cell)).toBe(text);
});

test.each([
  [[44929, 14], '2027-01-04'],
  [[44929, 31], '2027-01-04'],
  [[1.5, 46], '36:00:00'],
  [[0.75, 33], '18:00:00'],
])('where dates count from 1904, %j reads as %j', (cell, text) => {
  expect(shown(cell, { from1904: true })).toBe(text);
});

test('a cell whose shared text is missing is not taken for an empty one', () => {
  expect(() => shown({ xml: 't="s"><v>9</v>' })).toThrow(/damaged/);
});
