import { expect, test } from 'vitest';
import { batchScript, toBatchRows } from '../../domain/recipes/batch.ts';
import { parseRows } from '../../domain/recipes/rows.ts';
import { orderOf, recipeTool } from '../../domain/tools/recipe.ts';

const menu = { name: 'menu', slots: { dish: { type: 'text' } }, steps: [] };

test('a row is known by its id, whatever that is, and one with no id by its values, wherever it stands', () => {
  const keysOf = (table) => {
    const [{ input }] = batchScript(menu, {}, toBatchRows(parseRows(table, menu))).steps;
    return orderOf(recipeTool.input.parse(input)).rows.map(({ key }) => key);
  };
  expect(keysOf('id,dish\nrow 1,Soup')).toEqual(keysOf('id,dish\nrow 1,Tart'));
  expect(keysOf('dish\nSoup\nTart')).toEqual(keysOf('dish\nTart\nSoup').reverse());
  expect(keysOf('dish\nSoup')).not.toEqual(keysOf('dish\nTart'));
});
