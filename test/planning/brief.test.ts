import { expect, test } from 'vitest';
import { briefIn } from '../../domain/planning/brief.ts';
import { briefAdditions } from '../../domain/planning/brief-card.ts';
import { ask, contextOf } from '../support/rehearsal.ts';

const MARKDOWN = `# Spring launch

## Outcome
Make it vertical.

## Inputs
- loaf.png
- "shop front.jpg"

## Limits
- Budget: $1.50
- Under 30 seconds

## Save to
spring

## Done when
- [ ] It is 9:16
- [ ] It has captions

## Ask me before
- deleting anything`;

const EXPECTED = {
  outcome: 'Make it vertical.',
  inputs: ['loaf.png', 'shop front.jpg'],
  saveTo: 'spring',
  budget: 150,
  conditions: ['Under 30 seconds', 'It is 9:16', 'It has captions'],
  askBefore: ['deleting anything'],
};

test.each([
  ['headings', MARKDOWN],
  ['a byte-order mark and CRLF', `\uFEFF${MARKDOWN.replaceAll('\n', '\r\n')}`],
  ['bold labels', MARKDOWN.replace(/^## (.*)$/gm, '**$1:**')],
  [
    'one line a section',
    'Outcome: Make it vertical.\nInputs: loaf.png, shop front.jpg\nLimits: at most 150 credits, Under 30 seconds\nSave to: project spring\nDone when: It is 9:16; It has captions\nASK ME BEFORE: deleting anything.',
  ],
])('a brief written with %s reads the same', (_, text) => {
  expect(briefIn(text)).toEqual(EXPECTED);
});

test('a plain request is no brief', () => {
  expect(briefIn("add the title 'Outcome: good'")).toBeUndefined();
  expect(briefIn('make a video from this script:\nLimits: we have none.')).toBeUndefined();
});

test.each([
  ['Inputs: /home/sam/loaf.png', /never a path/],
  ['Inputs: https://example.com/loaf.png', /never a path/],
  ['Save to: ../spring', /never a path/],
  ['Limits: keep the budget low', /gives no amount/],
  ['Limits: €5', /gives no amount/],
  ['Limits: $1,50', /two ways/],
])('"%s" is refused', (line, reason) => {
  expect(() => briefIn(`Outcome: mute it\n${line}`)).toThrow(reason);
});

const termsFor = (outcome, rest) =>
  briefAdditions(briefIn(`Outcome: ${outcome}\n${rest}`), ask(outcome), contextOf(outcome));

test('a plan that is sure to fall short is blocked', () => {
  const rest = 'Done when: it is under 30 seconds and vertical; has music; the title says "Welcome"';

  expect(termsFor('make it vertical', rest).blockers).toEqual([
    { code: 'brief_unmet', text: expect.stringContaining('but it is 33 s long') },
  ]);
  expect(termsFor('make it vertical and delete the last clip', rest)).toMatchObject({
    blockers: [],
    confirmations: [],
  });
});

test('a condition that code cannot judge is put to the person', () => {
  expect(termsFor('make it vertical', 'Done when: it is vertical and feels premium').confirmations).toEqual([
    expect.stringContaining('Only you can judge'),
  ]);
});

test.each([
  ['deleting anything', 'trim the intro to 2 seconds', true],
  ['deleting anything', 'add calm music', false],
  ['spending or publishing', 'add calm music', true],
  ['spending more than 5 credits', 'add calm music', false],
  ['spending more than $0.01', 'add calm music', true],
  ['touching the interview', 'mute the intro', true],
])('"ask me before %s" on "%s": %s', (gate, outcome, asked) => {
  expect(termsFor(outcome, `Ask me before: ${gate}`).confirmations).toHaveLength(asked ? 1 : 0);
});
