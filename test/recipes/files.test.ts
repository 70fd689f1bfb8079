import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { withFiring } from '../../domain/recipes/firing.ts';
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
  ['"{{seconds}}"', '"3"', /^Line 10: .*without quotes/],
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

test.each([
  [{ cron: '0 9 1,15 * MON' }, { crons: ['0 9 1,15 * *', '0 9 * * MON'] }],
  [{ cron: '0 9 */2 * 1' }, { crons: ['0 9 */2 * 1'] }],
  [{ cron: '@weekly' }, { crons: ['@weekly'] }],
  [{ every: '24h', timeZone: 'Europe/Paris' }, { crons: ['0 0 * * *'] }],
  [{ every: '1d', timeZone: 'America/Santiago' }, { crons: ['0 1 * * *'] }],
  [{ every: '1w', timeZone: 'Asia/Tokyo' }, { crons: ['0 0 * * 1'] }],
  [
    { every: '1h', timeZone: 'Asia/Kolkata' },
    { seconds: 3600, offsetSeconds: 1800 },
  ],
  [
    { every: '2d', timeZone: 'America/New_York' },
    { seconds: 172_800, offsetSeconds: 5 * 3600 },
  ],
])('the timing %j fires as %j', (timing, firing) => {
  expect(withFiring(timing, undefined, new Date('2024-07-01T12:00:00Z')).firing).toEqual(firing);
});

const MENU = 'id,dish_name,seconds\na,Tart,2\nb,Loaf,3\n';

test.each([
  ['a code fence', `\`\`\`csv\n${MENU}\`\`\`\n`],
  ['a chat around its fence', `Here it is:\n\n~~~\n${MENU}~~~\n\nAnything else, Sam?\n\n\`\`\`sh\nls\n\`\`\``],
  ['a second fenced part', `\`\`\`\n${MENU.replace('b,', '```\nAnd:\n```\nid,dish_name,seconds\nb,')}\`\`\``],
  ['a second fenced part with no header', `\`\`\`\n${MENU.replace('b,', '```\nAnd:\n```\nb,')}\`\`\``],
  [
    'Markdown bars',
    '| id | dish_name | seconds |\n|:--|---|--:|\n| a | Tart | 2 |\n| b | Loaf | 3 |\n| **Total** | | **5** |',
  ],
  ['its header again', MENU.replace('b,', 'ID,Dish name,Seconds\nb,')],
  ['a total', `${MENU}Total,,5\n`],
  ['a total in another column and language', `${MENU},Summe:,"5,00"\n`],
  ['subtotals', `${MENU.replace('b,', 'Subtotal,,2\nb,')}Subtotal,,3\nGRAND TOTAL,2 dishes,5\n`],
])('a table with %s has only its real rows', (_, csv) => {
  expect(valuesIn(csv)).toEqual([
    { id: 'a', dish_name: 'Tart', seconds: 2 },
    { id: 'b', dish_name: 'Loaf', seconds: 3 },
  ]);
});

test.each(['Total,,9', 'Total,,=SUM(C2:C3)', ',Bakery Total,5', ',,5', 'Average,,2.5'])(
  'the line %s may be a total, so it is named and not made',
  (line) => {
    expect(valuesIn(MENU + line).slice(2)).toEqual([expect.stringContaining('line of totals')]);
  },
);

test('a row whose id is "sum" is never dropped in silence for matching the one row before it', () => {
  expect(valuesIn('id,dish_name,seconds\na,Tart,2\nsum,Dim sum,2')[1]).toContain('line of totals');
});

test('a product called Total is a row', () => {
  expect(valuesIn(`${MENU}7,Total,5\n,Total Recall,4`).slice(2)).toEqual([
    { id: '7', dish_name: 'Total', seconds: 5 },
    { id: undefined, dish_name: 'Total Recall', seconds: 4 },
  ]);
  expect(valuesIn('seconds\n2\n3\n5')).toMatchObject([{ seconds: 2 }, { seconds: 3 }, { seconds: 5 }]);
});
