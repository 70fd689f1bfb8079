import { expect, test } from 'vitest';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import { contextOf } from '../support/rehearsal.ts';

function planOf(request) {
  const { blockers, question, options } = proposeOffline(contextOf(request));
  return { blockers, question, steps: options[0].steps.map(({ tool, input }) => ({ tool, input })) };
}

test.each([
  ['make a trailer for our bakery\nwith 4 shots', 'make a trailer for our bakery with 4 shots'],
  ['Make a trailer for our bakery.\r\n\r\nWith 4 shots.', 'Make a trailer for our bakery with 4 shots'],
  ['make a 20-second trailer\nfor our bakery,\nwith 4 shots', 'make a 20-second trailer for our bakery with 4 shots'],
  ['make a trailer for our bakery in\n16:9 and\n9:16', 'make a trailer for our bakery in 16:9 and 9:16'],
  ['Make an ad for our bakery. I need it in 16:9 and 1:1.', 'Make an ad for our bakery in 16:9 and 1:1'],
  ['make a film\nabout solar power\nin 16:9, 9:16 and 1:1', 'make a film about solar power in 16:9, 9:16 and 1:1'],
  [
    'make an ad for our bakery\ncalled "Fresh"\nand stop after the cast',
    'make an ad for our bakery called "Fresh" and stop after the cast',
  ],
  [
    'Make an ad for our bakery:\n- 4 shots\n- 20 seconds\n- vertical\n- no music\n- in English and French',
    'Make an ad for our bakery with 4 shots lasting 20 seconds in 9:16 with no music in English and French',
  ],
  [
    'Can you make an ad for our bakery?\n1. called "Fresh. Daily."\n2. with 4 shots',
    'Make an ad for our bakery called "Fresh. Daily." with 4 shots',
  ],
  [
    'Make a trailer for our bakery. Make it square. Use a female voice.',
    'Make a square trailer for our bakery with a female voice',
  ],
])('%j plans as it does on one line', (lines, line) => {
  expect(planOf(line)).toMatchObject({ blockers: [], steps: [{ tool: 'film.produce' }] });
  expect(planOf(lines)).toEqual(planOf(line));
});

test.each(['make it pop', 'the sourdough matters most', 'with 4 shots\nsurprise me'])(
  'a line that is no setting, such as %j, is named, and never joins the subject',
  (line) => {
    expect(planOf(`make a trailer for our bakery\n${line}`).blockers).toMatchObject([{ code: 'not_understood' }]);
  },
);

test('edits on lines of their own stay apart, though the first names a video', () => {
  const { steps } = planOf('make the video square\nmute the intro');
  expect(steps.map(({ tool }) => tool)).toEqual(['timeline.resize', 'timeline.mute']);
});
