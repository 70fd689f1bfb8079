import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { fillSlots, recipe, stepsOf } from '../../domain/recipes/recipe.ts';
import { parseRows } from '../../domain/recipes/rows.ts';
import { occurrenceKey } from '../../domain/recipes/timing.ts';
import { parseRecipe, recipeToYaml } from '../../domain/recipes/yaml.ts';

const YAML = `name: promo
slots:
  dish_name: { default: Soup }
  seconds: { type: number, default: 4 }
steps:
  - tool: generate.image
    input:
      prompt: "A bowl of {{dish_name}}"
  - tool: timeline.add
    input: { source: { step: 1 }, seconds: "{{seconds}}" }
`;
const promo = parseRecipe(YAML);
const valuesIn = (csv) =>
  parseRows(csv, promo).map(({ id, slots, problem }) => problem ?? { id, ...fillSlots(promo, slots) });

test.each(readdirSync('recipes').filter((name) => name.endsWith('.yaml')))(
  'the example %s reads, and reads the same once printed',
  (name) => {
    const example = parseRecipe(readFileSync(`recipes/${name}`, 'utf8'));
    expect(parseRecipe(recipeToYaml(example))).toEqual(example);
  },
);

test('the published JSON Schema is that of the code', async () => {
  await expect(`${JSON.stringify(z.toJSONSchema(recipe, { io: 'input' }), null, 2)}\n`).toMatchFileSnapshot(
    '../../recipes/recipe.schema.json',
  );
});

test('a recipe typed in other letter case, with a byte-order mark and CRLF, is the same recipe', () => {
  const typed = YAML.replace('name: promo', 'Name: Promo')
    .replace('steps', 'STEPS')
    .replace('type: number', 'Type: Number');
  expect(
    parseRecipe(
      `\ufeff${typed.replace('generate.image', 'Generate.Image').replace('prompt', 'Prompt').replaceAll('\n', '\r\n')}`,
    ),
  ).toEqual(promo);
});

test.each([
  ['generate.image', 'generate.imag', /^Line 6: There is no tool/],
  ['prompt:', 'promt:', /^Line 8: .*no input "promt"/],
  ['{{dish_name}}', '{{dish}}', /^Line 8: \{\{dish\}\} is not one of/],
  ['"{{seconds}}"', '{{seconds}}', /^Line 10: .*must be in quotes/],
  ['default: 4', 'default: four', /^Line 4: .*not a number/],
  ['step: 1', 'step: first', /^Line 10: timeline.add.source/],
  ['slots:', 'slot:', /^Line 2: /],
  ['    input:\n', '\tinput:\n', /^Line 7: Tabs/],
])('writing %j as %j is refused with its line', (right, wrong, message) => {
  expect(() => parseRecipe(YAML.replace(right, wrong))).toThrow(message);
});

test("a slot's value stays text, even if it looks like a slot", () => {
  const [image, placing] = stepsOf(promo, { dish_name: '{{seconds}} $& "x"', seconds: '2,5' });
  expect([image.input.prompt, placing.input.seconds]).toEqual(['A bowl of {{seconds}} $& "x"', 2.5]);
});

test.each([
  ['clean', 'id,dish_name,seconds\na,"Soup, hot",2.5\nb,Café,\n'],
  ['with semicolons and decimal commas', 'id;dish_name;seconds\na;Soup, hot;2,5\nb;Café;\n'],
  ['with an exponent', 'id,dish_name,seconds\na,"Soup, hot",2.5E+00\nb,Café,\n'],
  ['with tabs', 'id\tdish_name\tseconds\na\tSoup, hot\t2.5\nb\tCafé\n'],
  ['with a byte-order mark and CRLF', '\ufeffid,dish_name,seconds\r\na,"Soup, hot",2.5\r\nb,Café,\r\n'],
  ['with other spellings of the header', ' ID ,Dish Name,SECONDS\na,"Soup, hot", 2.5\nb,Café,\n'],
  [
    'with a title and empty rows',
    'sep=,\nMenu, week 3,,\n\nid,dish_name,seconds,,\n,,,,\na,"Soup, hot",2.5,,\n\nb,Café,,,\n,,,,\n',
  ],
  ['with a column of notes, in another order', 'notes,seconds,dish_name,id\nask Sam,2.5,"Soup, hot",a\n,,Café,b'],
])('rows saved %s give the same values', (_, csv) => {
  expect(valuesIn(csv)).toEqual([
    { id: 'a', dish_name: 'Soup, hot', seconds: 2.5 },
    { id: 'b', dish_name: 'Café', seconds: 4 },
  ]);
});

test('rows that are ambiguous are named, not guessed at', () => {
  expect(valuesIn('dish_name\nSoup, hot\n')).toMatchObject([{ dish_name: 'Soup, hot' }]);
  expect(valuesIn('seconds,dish_name\n2,Soup, hot\n')).toEqual([expect.stringContaining('more cells than the header')]);
  expect(valuesIn('id,dish_name\na,Soup\na,Pie\n')[1]).toContain('also on line 2');
  expect(() => valuesIn('dish_name,seconds\nSoup,1.500\n')).toThrow(/thousands or a decimal/);
  expect(() => valuesIn('dish,seconds\nSoup,2\n')).toThrow(/"dish" is not a slot.*dish_name/);
  expect(() => valuesIn('Soup,2\n')).toThrow(/header should have/);
  expect(() => valuesIn('dish_name,seconds\n"Soup,2\n')).toThrow(/not valid CSV/);
});

test('the hour that an autumn clock change repeats is one occurrence of a cron, and two of an interval', () => {
  const firings = [new Date('2026-11-01T05:30:00Z'), new Date('2026-11-01T06:30:00Z')];
  const keys = (timing) =>
    new Set(firings.map((at) => occurrenceKey({ ...timing, timeZone: 'America/New_York' }, at))).size;
  expect([keys({ cron: '30 1 * * *' }), keys({ every: '1h' })]).toEqual([1, 2]);
});

test('the code fence around copied rows is not a row', () => {
  expect(valuesIn('```csv\ndish_name\nStew\n```\n')).toEqual(valuesIn('dish_name\nStew'));
});
