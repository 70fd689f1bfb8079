import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeCard } from '../../domain/planning/card.ts';
import { recipeKey } from '../../domain/planning/rehearsal-state.ts';
import { covers } from '../../domain/workspaces/rules.ts';
import { contextOf, play, rehearsalStateOf } from '../support/rehearsal.ts';
import { image, mute, place, remove } from '../support/steps.ts';

const SEEDED = { seed: 20270102, numRuns: 100 };
const TERMS = {
  planner: 'offline',
  label: '',
  revision: 1,
  blockers: [],
  flags: [],
  budget: null,
  spent: 0,
  posture: 'auto',
  alwaysAsk: false,
};
const GENEROUS = { mostCredits: 5000, monthly: 5000, confirmed: true, skill: 'image' };

const ACCOUNT = {
  id: 'tiktok',
  platform: 'tiktok',
  name: 'bakery',
  problem: null,
  visibilities: ['private'],
  mostSeconds: 600,
};

/** The card for steps in which each inner list is a recipe of its own, however deep. */
function card(tree, recipes = new Map()) {
  const flatten = (steps) =>
    steps.map((step) => {
      if (!Array.isArray(step)) return step;
      const inner = flatten(step);
      const name = `recipe ${recipes.size}`;
      recipes.set(recipeKey({ name }), { name, version: 1, slots: {}, steps: inner });
      return { tool: 'recipe.run', input: { recipe: name } };
    });
  const context = { ...contextOf(''), recipes };
  context.workspace.accounts = [ACCOUNT];
  return makeCard(play(flatten(tree), context), rehearsalStateOf(context), TERMS);
}

const { list: nestings } = fc.letrec((tie) => ({
  list: fc.array(fc.oneof({ maxDepth: 3 }, fc.constant(image('a door')), tie('list')), { minLength: 1, maxLength: 4 }),
}));
const buried = (steps, depth) => (depth ? [buried(steps, depth - 1)] : steps);
const kinds = fc.constantFrom('skill', 'amount', 'schedule');

test('splitting a plan into nested recipes slips past no threshold', () => {
  fc.assert(
    fc.property(nestings, fc.integer({ min: 1, max: 60 }), (tree, mostCredits) => {
      const images = tree.flat(Infinity).length;
      const plan = card(tree);
      expect(plan).toMatchObject({ needsApproval: true, cost: { high: 2 * images } });
      expect(plan.confirmations.length > 0).toBe(images > 8);
      const rule = { ...GENEROUS, kind: 'amount', mostCredits, confirmed: false };
      expect(covers(rule, plan, [])).toBe(images <= 8 && 2 * images <= mostCredits);
      expect(covers({ ...rule, ...GENEROUS }, plan, ['image'])).toBe(false);
    }),
    SEEDED,
  );
});

test('no rule lets a deletion or a post through, however deep it is buried', () => {
  fc.assert(
    fc.property(
      kinds,
      fc.nat(3),
      fc.constantFrom(remove(-1), { tool: 'publish.post', input: { text: 'Hello' } }),
      (kind, depth, guarded) => {
        const harmless = [image('a door'), place(1)];
        expect(covers({ ...GENEROUS, kind }, card(buried(harmless, depth)), [])).toBe(true);
        const plan = card(buried([...harmless, guarded], depth));
        expect(plan.blockers).toEqual([]);
        expect(covers({ ...GENEROUS, kind }, plan, [])).toBe(false);
      },
    ),
    SEEDED,
  );
});

test('"always" for one skill covers placing what it makes, and nothing else', () => {
  const covered = (steps) => covers({ ...GENEROUS, kind: 'skill' }, card(steps), []);
  expect(covered([image('a door'), place(1)])).toBe(true);
  expect(covered([image('a door'), mute(1)])).toBe(false);
  expect(covered([image('a door'), { tool: 'generate.voice', input: { text: 'Hello' } }])).toBe(false);
});

test('a recipe that runs itself, or multiplies past the limit on steps, is refused at once', () => {
  const call = (recipe) => ({ tool: 'recipe.run', input: { recipe } });
  const shelf = (entries) =>
    new Map(entries.map(([name, steps]) => [recipeKey({ name }), { name, version: 1, slots: {}, steps }]));
  expect(
    card(
      [call('a')],
      shelf([
        ['a', [call('b')]],
        ['b', [call('a')]],
      ]),
    ).blockers[0].text,
  ).toContain('a runs b runs a');

  const levels = Array.from({ length: 8 }, (_, level) => [
    `level ${level}`,
    Array(20).fill(level ? call(`level ${level - 1}`) : image('a door')),
  ]);
  expect(card([call('level 7')], shelf(levels)).blockers[0].text).toContain('over the limit of 200');
});
