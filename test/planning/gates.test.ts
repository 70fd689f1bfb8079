import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeCard, rehearseWithinLimit, withoutSteps } from '../../domain/planning/card.ts';
import { contextOf, rehearsalStateOf, timelineOf } from '../support/rehearsal.ts';
import { clip, image, mute, place, remove } from '../support/steps.ts';

const SEEDED = { seed: 20270102, numRuns: 150 };
const clips = (total) =>
  timelineOf(Object.fromEntries(Array.from({ length: total }, (_, index) => [`clip${index}.mp4`, 2])));
const numbered = (calls) => calls.map((call, index) => ({ why: '', words: '', ...call, number: index + 1 }));

function card(calls, { posture = 'guided', timeline = clips(40), ...more } = {}) {
  const state = rehearsalStateOf(contextOf('', { timeline }));
  const terms = {
    planner: 'offline',
    label: '',
    revision: 1,
    blockers: [],
    flags: [],
    budget: null,
    spent: 0,
    alwaysAsk: false,
  };
  return makeCard(rehearseWithinLimit(numbered(calls), state), state, { ...terms, posture, ...more });
}

const postures = fc.constantFrom('manual', 'guided', 'auto');
const harmless = fc.array(fc.integer({ min: 1, max: 5 }).map(mute), { maxLength: 3 });
const render = { tool: 'export.render', input: {} };

test('under every posture, a plan that generates or removes footage waits for a person', () => {
  const guarded = fc.constantFrom(image('a door'), remove(1), remove(-1));
  fc.assert(
    fc.property(postures, harmless, guarded, harmless, (posture, before, step, after) => {
      expect(card([...before, step, ...after], { posture }).needsApproval).toBe(true);
    }),
    SEEDED,
  );
});

test('each posture lets through just what it promises', () => {
  const plans = { render: [render], 'small edit': [mute(1)], 'four clips': [1, 2, 3, 4].map(mute) };
  const unasked = (posture, more) =>
    Object.keys(plans).filter((name) => !card(plans[name], { posture, ...more }).needsApproval);

  expect(unasked('manual')).toEqual([]);
  expect(unasked('guided')).toEqual(['render']);
  expect(unasked('auto')).toEqual(['render', 'small edit']);
  expect(unasked('auto', { timeline: clips(4) })).toEqual(['render']);
  expect(unasked('auto', { flags: ['It tries to command the agent.'] })).toEqual([]);
  expect(unasked('auto', { alwaysAsk: true })).toEqual([]);
});

test('splitting deletions into steps slips past no confirmation', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 1, maxLength: 6 }), (sizes) => {
      const plan = card(sizes.map((to) => ({ tool: 'timeline.delete', input: { target: { ...clip(1), to } } })));
      expect(plan.confirmations.length > 0).toBe(sizes.reduce((sum, size) => sum + size) > 25);
    }),
    SEEDED,
  );
});

test('cost, confirmations and caps count the whole plan', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 60 }), fc.nat(130), (images, budget) => {
      const plan = card(
        Array.from({ length: images }, (_, index) => image(`picture ${index}`)),
        { budget, timeline: clips(1) },
      );
      expect(plan.cost.high).toBe(2 * images);
      expect(plan.confirmations).toHaveLength(Number(images > 8) + Number(2 * images >= 100));
      expect(plan.blockers).toHaveLength(Number(2 * images > budget));
    }),
    SEEDED,
  );
});

test('a plan of more than 200 steps is refused without being rehearsed', () => {
  expect(card(Array(10_000).fill(mute(1)))).toMatchObject({
    steps: [],
    blockers: [{ code: 'too_many_steps', text: expect.stringContaining('limit of 200') }],
  });
});

test("a plan's hash covers the content of what it touches, and nothing else", () => {
  const { hash } = card([mute(1)], { timeline: timelineOf({ 'a.mp4': 2, 'b.mp4': 2 }) });
  expect(card([mute(1)], { timeline: timelineOf({ 'a.mp4': 2, 'b.mp4': 9 }) }).hash).toBe(hash);
  expect(card([mute(1)], { timeline: timelineOf({ 'a.mp4': 3, 'b.mp4': 2 }) }).hash).not.toBe(hash);
  expect(card([image('a door')]).hash).not.toBe(card([image('a gate')]).hash);
});

test('a step cannot use one that comes after it', () => {
  expect(card([place(2), image('a door')]).blockers).toEqual([
    { code: 'step_refused', text: expect.stringContaining('does not come before it') },
  ]);
});

test('declining a step drops a later cut that would then take other footage', () => {
  const timeline = clips(5);
  const cutTimes = { tool: 'timeline.cut', input: { fromSeconds: 0, toSeconds: 1 } };
  const plan = card([remove(1), cutTimes, remove(-1)], { timeline });
  expect(plan.blockers).toEqual([]);
  const kept = withoutSteps(plan.steps, [1], rehearsalStateOf(contextOf('', { timeline })));
  expect(kept.steps.map(({ step }) => step.number)).toEqual([3]);
});
