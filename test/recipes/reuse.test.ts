import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NotLoaded, recipeKey } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import { awaitedStep } from '../../domain/projects/asset.ts';
import { orderDigest } from '../../domain/purchases/retry.ts';
import { stepsOf } from '../../domain/recipes/recipe.ts';
import { orderKey, servesOrder } from '../../domain/recipes/reuse.ts';
import { EMPTY_TIMELINE } from '../../domain/timeline/timeline.ts';
import { assetOf, contextOf, rehearsalStateOf } from '../support/rehearsal.ts';

const PRICE = 2;
const slots = { name: { type: 'text' }, price: { type: 'text' } };

/** A recipe whose look changes no order. It has two takes of one picture, and an upscale that waits on the first. */
const recipeOf = (version, { look, greeting, titleFirst }) => {
  const title = { tool: 'timeline.text', input: { text: `${look} {{price}}`, at: 0, seconds: 1 } };
  const picture = { tool: 'generate.image', input: { prompt: '{{name}}' } };
  const buying = [
    picture,
    picture,
    { tool: 'generate.upscale', input: { source: { step: titleFirst ? 2 : 1 } } },
    { tool: 'generate.voice', input: { text: `${greeting} {{name}}` } },
  ];
  return { name: 'ad', version, slots, steps: titleFirst ? [title, ...buying] : [...buying, title] };
};

/** Stands in for the record: it prices a batch by the real rehearsal, and then runs each row as its own run would. */
function openBooks() {
  const [assets, bought, completed] = [new Map(), new Map(), new Set()];
  const stateWith = (more) => ({ ...rehearsalStateOf(contextOf('', { timeline: EMPTY_TIMELINE })), assets, ...more });

  function price(recipe, rows, batch) {
    const state = stateWith({ bought, recipes: new Map([[recipeKey({ name: 'ad' }), recipe]]) });
    const pairs = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
    const input = { recipe: 'ad', batch, rows: rows.map(({ id, ...values }) => ({ label: id, slots: pairs(values) })) };
    for (;;) {
      try {
        return rehearse([{ number: 1, tool: 'recipe.run', input, why: '', words: '' }], state).steps[0].step;
      } catch (error) {
        if (!(error instanceof NotLoaded)) throw error;
        for (const chain of error.wanted.chains)
          state.chains.set(chain, { completed: completed.has(chain), steps: [] });
      }
    }
  }

  function make(recipe, { chain, identity, slots, reused = [] }) {
    if (completed.has(chain)) return { spent: 0, results: [] };
    const results = new Map(reused.map(({ number, result }) => [number, result]));
    const left = stepsOf(recipe, slots).filter(({ number }) => !results.has(number));
    const buying = rehearse(left, stateWith({ chain, results })).steps.filter(({ effect }) => effect.kind === 'buy');
    const keys = new Map(reused.map(({ number, result }) => [number, result.reused]));
    for (const { step, effect } of buying) {
      const files = effect.order.files.map((id) => results.get(Number(awaitedStep(id)))?.asset ?? id);
      // What arrives is not the size that was forecast.
      const asset = { ...assetOf(`${assets.size}.png`), of: { ...effect.order, files } };
      assets.set(asset.id, asset);
      results.set(step.number, { asset: asset.id });
      keys.set(step.number, orderKey(asset.of));
    }
    const inOrder = [...results].sort(([a], [b]) => a - b);
    const own = inOrder.map(([step, result]) => ({ chain, step, key: keys.get(step), result }));
    bought.set(identity, [...own, ...(bought.get(identity) ?? [])]);
    completed.add(chain);
    return { spent: buying.length * PRICE, results: inOrder.map(([, { asset }]) => assets.get(asset)) };
  }
  return { price, make };
}

const row = fc.record({
  id: fc.constantFrom('a', 'b'),
  name: fc.constantFrom('Tart', 'Loaf'),
  price: fc.constantFrom('$4', '$5'),
});
const batch = fc.record({
  look: fc.constantFrom('red', 'blue'),
  greeting: fc.constantFrom('Try', 'Buy'),
  titleFirst: fc.boolean(),
  name: fc.constantFrom('', '', '', 'afresh'),
  rows: fc.uniqueArray(row, { selector: ({ id }) => id, minLength: 1 }),
});

test('over any changes, a row buys each order once, is priced at what it buys, and gets only what it asked for', () => {
  fc.assert(
    fc.property(fc.array(batch, { maxLength: 6 }), (batches) => {
      const [books, owned] = [openBooks(), new Set()];
      const isNew = (...order) => owned.size < owned.add(order.join()).size;
      for (const [index, { rows, name, ...design }] of batches.entries()) {
        const recipe = recipeOf(index + 1, design);
        const { cost, effect } = books.price(recipe, rows, name);
        const due = rows.map((each) => {
          const pictures = isNew(name, each.id, each.name) ? 3 : 0;
          return PRICE * (pictures + (isNew(name, each.id, each.name, design.greeting) ? 1 : 0));
        });
        const total = due.reduce((sum, each) => sum + each);
        expect([cost.high, effect.change.includes('reusing')]).toEqual([total, total < 4 * PRICE * rows.length]);

        for (const [place, priced] of effect.priced.rows.entries()) {
          const { spent, results } = books.make(recipe, priced);
          const [first, second, upscale, voice] = results;
          const wanted = rows[place].name;
          expect([priced.cost.high, spent]).toEqual([due[place], due[place]]);
          expect([first.of.prompt, second.of.prompt, voice.of.prompt]).toEqual([
            wanted,
            wanted,
            `${design.greeting} ${wanted}`,
          ]);
          expect([first === second, upscale.of.files]).toEqual([false, [first.id]]);
        }
      }
    }),
    { seed: 20270104, numRuns: 60 },
  );
});

test("a film's earlier take serves an order for the same thing from the same content, whatever they are called", () => {
  const order = { skill: 'video', model: 'first', prompt: 'A cat', name: 'Shot 1', seconds: 3, files: ['photo'] };
  const earlier = { digest: orderDigest(order), order: { ...order, model: 'fallback', seconds: 4 } };
  const serves = (change) => servesOrder(earlier, { ...order, ...change }, (id) => id.replace(' again', ''));

  expect([{}, { name: 'Shot 2' }, { files: ['photo again'] }].map(serves)).toEqual([true, true, true]);
  expect([{ files: ['other'] }, { files: [] }, { seconds: 4 }, { model: 'other' }].some(serves)).toBe(false);
});
