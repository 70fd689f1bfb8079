import { expect, test } from 'vitest';
import { describe, untickedIn, withToggled } from '../../console/runs/unticked.ts';

/** Each is "tool: words: change". */
const stepsOf = (lines) =>
  lines.map((line, index) => {
    const [tool, words, change] = line.split(': ');
    return describe({ number: index + 1, tool, words, change });
  });
const [KITE, GULL, TITLE] = ['image: a kite: Kite', 'image: a gull: Gull', 'text: a title: Title'];
const FIRST = stepsOf([KITE, GULL, TITLE]);
const GULL_UNTICKED = withToggled('first', FIRST, [], 2);

test.each([
  ['it is renumbered', [TITLE, KITE, GULL], [3]],
  ['the note changes what every step does', ['image: a kite: Tall kite', 'image: a gull: Tall gull', TITLE], [2]],
  ['the note rewords it', [KITE, 'image: a grey gull: Grey gull', TITLE], [2]],
  ['the note adds another like it', [KITE, GULL, 'image: a crab: Crab'], [2]],
  ['the note drops it', [KITE, TITLE], []],
])('a step stays unticked, and no other is, when %s', (_, revised, unticked) => {
  expect(untickedIn('second', stepsOf(revised), GULL_UNTICKED)).toEqual(unticked);
});

test('a step stays unticked while the steps of an alternative plan are ticked', () => {
  const ticks = withToggled('other', stepsOf([KITE, 'music: a tune: Tune']), GULL_UNTICKED, 2);

  expect(untickedIn('first', FIRST, ticks)).toEqual([2]);
});
