import { expect, test } from 'vitest';
import { followUp } from '../../domain/conversations/follow-up.ts';
import { CONTEXT_TOKENS, contextOf, toSummarise } from '../../domain/conversations/memory.ts';
import { EMPTY_TIMELINE } from '../../domain/timeline/timeline.ts';
import { contextOf as planningContext } from '../support/rehearsal.ts';

const turn = (number, request, more = {}) => ({
  number,
  request,
  run: `run ${number}`,
  status: 'completed',
  summary: `Did ${request}`,
  remarks: [],
  steps: null,
  made: [],
  setAside: false,
  ...more,
});

test('a 500-turn conversation stays within its budget, and keeps its decisions', () => {
  const turns = Array.from({ length: 500 }, (_, index) =>
    turn(index + 1, `add a title that says "Chapter ${index}" and fade it in slowly`),
  );
  turns[2] = turn(3, 'from now on keep titles at the bottom');
  turns[40].remarks = [{ kind: 'answer', question: { text: 'Which logo?' }, text: 'the white one' }];
  turns[99] = turn(100, 'add dramatic music', { status: 'denied' });
  turns[150] = turn(151, 'always use red', { setAside: true });

  const { forPrompt, gauge } = contextOf(turns);
  expect(gauge.tokens).toBeLessThanOrEqual(CONTEXT_TOKENS);
  expect(forPrompt.recentTurns.at(-1).turn).toBe(500);
  expect(forPrompt.earlierDecisions).toEqual([
    'Turn 3, said: from now on keep titles at the bottom',
    'Turn 41, asked "Which logo?", answered: the white one',
    'Turn 100, denied the plan for: add dramatic music',
  ]);
});

test('when even the decisions overflow, a rule outlasts newer remarks', () => {
  const noted = (number) =>
    turn(number, 'trim it', { remarks: [{ kind: 'notes', text: `make it ${number} frames shorter than that` }] });
  const { forPrompt, gauge } = contextOf([
    turn(1, 'never use the red logo'),
    ...Array.from({ length: 1999 }, (_, index) => noted(index + 2)),
  ]);
  expect(gauge.tokens).toBeLessThanOrEqual(CONTEXT_TOKENS);
  expect(forPrompt.earlierDecisions[0]).toContain('never use the red logo');
});

test.each([
  ['shorter', { seconds: 20, aspect: '16:9' }],
  ['Make it a bit longer, please.', { seconds: 45 }],
  ['15 seconds', { seconds: 15 }],
])('offline, %j after a film is that film again, changed', (request, expected) => {
  const film = turn(1, 'make a film', {
    steps: [{ tool: 'film.produce', input: { about: 'tea', seconds: 30, aspect: '16:9' } }],
  });
  const { options } = followUp(planningContext(request, { timeline: EMPTY_TIMELINE }), [film]);
  expect(options[0].steps).toMatchObject([{ tool: 'film.produce', input: { about: 'tea', ...expected } }]);
  expect(followUp(planningContext(request), [film])).toBeUndefined();
});

test.each(['film.produce', 'film.remake'])('offline, "now vertical" after %s gives that film another shape', (tool) => {
  const earlier = [turn(1, 'make a film', { steps: [{ tool, input: {} }] })];
  const { options } = followUp(planningContext('now vertical', { timeline: EMPTY_TIMELINE }), earlier);
  expect(options[0].steps).toMatchObject([{ tool: 'film.deliver', input: { shapes: ['9:16'] } }]);
});

test('over 500 turns, each is summarised once, summaries are rare, and the longest still fits the budget', () => {
  const [turns, read] = [[], []];
  let summary;
  for (let number = 1; number <= 500; number++) {
    turns.push(turn(number, number === 3 ? 'never use red' : `add a title that says "Chapter ${number}"`));
    const due = toSummarise(turns, { summary }).map((each) => each.turn);
    if (due.length) {
      read.push(due);
      summary = { through: due.at(-1), text: 'word '.repeat(599) };
    }
    expect(contextOf(turns, { summary }).gauge.tokens).toBeLessThanOrEqual(CONTEXT_TOKENS);
  }
  const { forPrompt } = contextOf(turns, { summary });
  expect([...read.flat(), ...forPrompt.recentTurns.map((each) => each.turn)]).toEqual(
    turns.map(({ number }) => number),
  );
  expect(read.length).toBeLessThan(20);
  expect(forPrompt.earlierDecisions).toEqual(['Turn 3, said: never use red']);
});
