import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { exportAddress, tableText } from '../../adapters/feeds/feed.ts';
import { fileBeside } from '../../adapters/feeds/media.ts';
import { toBatchRows } from '../../domain/recipes/batch.ts';
import { changedRows } from '../../domain/recipes/changes.ts';
import { fileNames, foldName, nameRows, parsePattern } from '../../domain/recipes/naming.ts';
import { fillSlots } from '../../domain/recipes/recipe.ts';
import { parseRows } from '../../domain/recipes/rows.ts';
import { workbookOf } from '../support/workbook.ts';

const SEEDED = { seed: 20270104, numRuns: 200 };
const slots = { dish: { type: 'text' }, seconds: { type: 'number', default: 4 }, note: { type: 'text', default: '' } };
const menu = { name: 'menu', slots, steps: [] };

async function valuesIn(table, rules?) {
  const text = await tableText(typeof table === 'string' ? Buffer.from(table) : table, menu, { address: 'rows' });
  return parseRows(text, menu, rules).map(({ id, slots, problem }) => problem ?? { id, ...fillSlots(menu, slots) });
}

const TART = '{"id": 1, "Dish": "Tart", "seconds": 1.234}';
const LOAF = '{"id": 2, "note": null, "Dish": "Loaf", "seconds": 3}';
const SHEET = [['Menu'], [], ['ID', 'Dish', 'Seconds'], [1, 'Tart', [1.234, '0.0" s"']], [2, 'Loaf', 3]];

test.each([
  ['a JSON list', `[${TART}, ${LOAF}]`],
  ['a JSON object', `{"count": 2, "tags": ["x"], "products": [${TART}, ${LOAF}]}`],
  ['JSON lines', `${TART}\r\n${LOAF}\n`],
  ['JSON in a chat', `Here it is:\n\`\`\`json\n[${TART}, ${LOAF}]\n\`\`\`\nAnything else?`],
  ['JSON with a total', `[${TART}, ${LOAF}, {"id": "Total", "seconds": 4.234}]`],
  ['a list of lists', '{"values": [["id", "dish", "seconds"], ["1", "Tart", 1.234], ["2", "Loaf", "3"]]}'],
  ['a workbook', workbookOf(SHEET)],
  ['a workbook with a total', workbookOf([...SHEET, ['Total', null, { xml: '><f>SUM(C4:C5)</f><v>4.234</v>' }]])],
  ['a workbook with pasted fences', workbookOf([['```'], ...SHEET, ['```'], ['Anything else?']])],
])('%s gives its real rows', async (_, table) => {
  expect(await valuesIn(table)).toEqual([
    { id: '1', dish: 'Tart', seconds: 1.234, note: '' },
    { id: '2', dish: 'Loaf', seconds: 3, note: '' },
  ]);
});

test.each([
  [[1234.5, '"$"#,##0.00'], '$1,234.50'],
  [[4.5, '#,##0.00\\ [$€-407]'], '4,50 €'],
  [[4.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)'], '$4.50'],
  [[42, '00000'], '00042'],
  [[0.25, 9], '25%'],
  [[46391, 14], '2027-01-04'],
  [[46391.75, 'mmm d, h:mm AM/PM'], 'Jan 4, 6:00 PM'],
  [4006381333931, '4006381333931'],
  [0.1 + 0.2, '0.3'],
  ['007 & <b>', '007 & <b>'],
  [{ xml: 't="inlineStr"><is><r><t>東</t></r><r><t>京</t></r><rPh><t>とうきょう</t></rPh></is>' }, '東京'],
])("a workbook's cell %j reads as %j", async (cell, dish) => {
  expect(await valuesIn(workbookOf([['dish'], [cell]]))).toMatchObject([{ dish }]);
});

test('a date counts from 1904 where the workbook does, and a JSON number stays as it is written', async () => {
  expect(await valuesIn(workbookOf([['dish'], [[44929, 14]]], { from1904: true }))).toMatchObject([
    { dish: '2027-01-04' },
  ]);
  expect(await valuesIn('[{"id": 12345678901234567891, "dish": 4.50}]')).toMatchObject([
    { id: '12345678901234567891', dish: '4.50' },
  ]);
});

test('a cell that holds no value to show fails its row alone', async () => {
  const sheet = [['dish'], [{ xml: 't="e"><v>#N/A</v>' }], [{ xml: '><f>A1</f>' }], ['Tart']];
  expect(await valuesIn(workbookOf(sheet))).toMatchObject(
    [/#N\/A/, /#CALC!/].map((error) => expect.stringMatching(error)).concat({ dish: 'Tart' }),
  );
  expect(await valuesIn('[{"dish": ["a"]}, {"dish": "Tart"}]')).toMatchObject([
    expect.stringContaining('a list'),
    { dish: 'Tart' },
  ]);
});

test.each([
  ['', /is empty/],
  ['[]', /no rows/],
  ['{"error": "quota"}', /no list of rows/],
  ['[{"dish": "Tart"}', /not valid JSON/],
  ['<!DOCTYPE html><title>Sign in</title>\ndish', /a web page/],
  [workbookOf([['dish'], ['Tart']]).slice(0, 300), /damaged/],
  [`[{"${'\\"'.repeat(500_000)}`, /not valid JSON/],
  [zipSync({ 'word/document.xml': new Uint8Array(1) }), /not an .xlsx/],
  [Buffer.from('d0cf11e0a1b11ae1', 'hex'), /old .xls/],
])('a table that cannot be used is refused with its cause (%#)', async (table, cause) => {
  await expect(valuesIn(table)).rejects.toThrow(cause);
});

test('a feed may gain columns, and may not lose one that it had', async () => {
  const required = ['dish', 'seconds'];
  expect(await valuesIn('dish,seconds,stock\nTart,2,9', { required })).toHaveLength(1);
  await expect(valuesIn('dish,length\nTart,2', { required })).rejects.toThrow(/no longer has seconds/);
});

test("a media cell reaches no file outside its table's folder, by a path or by a link", async () => {
  const root = mkdtempSync(join(tmpdir(), 'greenlight-beside-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, 'feed'));
  for (const name of ['private.png', 'feed/own.png']) writeFileSync(join(root, name), '');
  const links = { alias: 'feed', 'feed/same.png': 'own.png', 'feed/out.png': '../private.png', 'feed/up': '..' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));

  const reached = (cell) => fileBeside(join(root, 'alias/rows.csv'), cell);
  for (const cell of ['own.png', 'same.png']) expect(await reached(cell)).toBe(join(root, 'alias', cell));
  for (const cell of ['../private.png', '..\\private.png', join(root, 'private.png'), 'out.png', 'up/private.png'])
    expect(await reached(cell)).toBeUndefined();
});

test("a Google sheet's own address is read as its export", () => {
  const sheet = `https://docs.google.com/spreadsheets/d/${'a'.repeat(44)}`;
  expect(exportAddress(`${sheet}/edit?usp=sharing#gid=7`)).toBe(`${sheet}/export?format=csv&gid=7`);
  expect(exportAddress(`${sheet}/export?format=xlsx`)).toBe(`${sheet}/export?format=xlsx`);
});

test.each([
  ['ads/{ID}.mp4', 'ads/', '{id}.mp4'],
  ['ads/new-{Product line}/{id}.webm', 'ads/', 'new-{product_line}/{id}.webm'],
  ['s3://bucket/ads?region=eu-west-1', 's3://bucket/ads/?region=eu-west-1', '{id}.mp4'],
])('%s is delivered under %s', (out, root, names) => {
  expect(parsePattern(out)).toEqual({ root, names });
});

test.each(['ads/all.mp4', '{id}/../../x.mp4', 'ads/{id}{.mp4'])('%s is no pattern', (out) => {
  expect(() => parsePattern(out)).toThrow();
});

const cell = fc.oneof(
  fc.constantFrom(
    'a',
    'A',
    'a-2',
    'a/b',
    'a\\b',
    '..',
    '../x',
    '',
    '.',
    '-rf',
    'é',
    'e\u0301',
    '{shape}',
    '$&',
    '語'.repeat(200),
  ),
  fc.string({ unit: 'binary', maxLength: 4 }),
);

test('whatever its cells hold, each row has files of its own, inside the folder', () => {
  const patterns = fc.constantFrom('{a}.mp4', '{a}/{b}-{shape}.mp4', '{a}{b}.mp4');
  fc.assert(
    fc.property(patterns, fc.array(fc.record({ a: cell, b: cell })), (pattern, table) => {
      const rows = table.map((cells, index) => ({ key: `${index}`, label: `row ${index + 1}`, cells }));
      const names = nameRows(pattern, rows).flatMap((name) => fileNames(name, [{ shape: '9:16' }, { shape: '1:1' }]));
      expect(new Set(names.map(foldName)).size).toBe(2 * rows.length);
      for (const name of names) {
        expect([posix.normalize(name), name.split('/').length]).toEqual([name, pattern.split('/').length]);
        expect(name).not.toMatch(/(^|\/)[.-]|[\\:\p{Cc}]/u);
        expect(Buffer.byteLength(posix.basename(name))).toBeLessThan(256);
      }
    }),
    SEEDED,
  );
});

test("over any changes to a feed, a row is taken just when it differs from what was last made, and keeps its own file's name", () => {
  const row = fc.record({
    key: fc.constantFrom('a', 'b', 'c'),
    dish: fc.constantFrom('Tart', 'tart', 'Loaf'),
    price: fc.nat(1),
  });
  fc.assert(
    fc.property(fc.array(fc.uniqueArray(row, { selector: ({ key }) => key })), (days) => {
      const [states, made] = [new Map(), new Map()];
      for (const day of days) {
        const table = day.map(({ key, ...slots }) => ({ key, label: key, slots, cells: slots }));
        const taken = changedRows(table, states, [], '{dish}.mp4');
        const differing = table.filter(({ key, slots }) => made.get(key) !== JSON.stringify(slots));
        expect(taken.map(({ key }) => key)).toEqual(differing.map(({ key }) => key));
        for (const { key, name, version, slots } of taken) {
          states.set(key, { name, takenAs: version, madeAs: version });
          made.set(key, JSON.stringify(slots));
        }
        expect(new Set([...states.values()].map(({ name }) => foldName(name))).size).toBe(states.size);
      }
    }),
    SEEDED,
  );
});

test('a row that an open batch has is left to it, and one that was billed in vain waits for a person or a change', () => {
  const row = { key: 'a', label: 'a', slots: { dish: 'Tart' }, cells: {} };
  const [{ version }] = changedRows([row], new Map(), []);
  const after = (state, slots = row.slots) =>
    changedRows([{ ...row, slots }], new Map([['a', { takenBy: 'run_1', takenAs: version, ...state }]]), []);
  expect(after({})).toMatchObject([{ version }]);
  expect(after({ isOpen: true }, { dish: 'Loaf' })).toEqual([]);
  expect(after({ wasBilledInVain: true })).toMatchObject([{ problem: expect.stringContaining('retry run_1') }]);
  expect(after({ wasBilledInVain: true }, { dish: 'Loaf' })[0].problem).toBeUndefined();
});

test("full-width digits are numbers, and a terminal's colours are no part of a JSON cell", () => {
  const of = { name: 'menu', steps: [], slots: { dish: { type: 'text' }, seconds: { type: 'number' } } } as never;
  const [{ slots }] = parseRows(JSON.stringify([{ dish: '\x1b[32mTart\x1b[0m', seconds: '２．５' }]), of);
  expect(fillSlots(of, slots)).toEqual({ dish: 'Tart', seconds: 2.5 });
});

test('a table is read only as far as shows it to be too long, and its empty lines do not count', async () => {
  await expect(valuesIn(`dish\n${'Tart\n'.repeat(21_000)}"never closed`)).rejects.toMatchObject({ code: 'too_large' });
  expect(await valuesIn(`id,dish\n${',\n\n'.repeat(21_000)}1,Tart\n1,Loaf`)).toMatchObject([
    { id: '1', dish: 'Tart' },
    'Its id is also on line 42002.',
  ]);
});

test("a film's other files are named after its master, with their shape where the pattern has one", () => {
  const files = [undefined, '.srt', '-9x16.mp4', '-9x16-fr.srt', '-6s.mp4'].map((suffix) => ({
    shape: '16:9',
    suffix,
  }));
  expect(fileNames('a.mp4', files)).toEqual(['a.mp4', 'a.srt', 'a-9x16.mp4', 'a-9x16-fr.srt', 'a-6s.mp4']);
  const placed = ['16x9/a.mp4', '16x9/a.srt', '9x16/a.mp4', '9x16/a-fr.srt', '16x9/a-6s.mp4'];
  expect(fileNames('{shape}/a.mp4', files)).toEqual(placed);
});

test("a slot takes the first of its other columns that a shop's table has, and its own before those", () => {
  const shop = {
    slots: {
      id: { type: 'text', default: '', columns: ['Artikel-Nr.'] },
      dish: { type: 'text', columns: ['Title', 'Größe'] },
    },
  };
  const read = (csv, rules) => parseRows(csv, shop, rules).map(({ id, slots, cells }) => [id, slots.dish, cells.dish]);
  expect(read('Artikel-Nr.;Größe;Title;Stock\n007;big;Tart;3')).toEqual([['007', 'Tart', 'Tart']]);
  expect(read('title,dish\nTart,Loaf')).toEqual([[undefined, 'Loaf', 'Loaf']]);
  expect(read('title\nTart', { required: ['dish'] })).toEqual([[undefined, 'Tart', 'Tart']]);
  expect(() => read('id,stock\n1,3', { required: ['dish'] })).toThrow('no longer has dish');
});

test('rows whose long ids begin alike stay apart, in any order', () => {
  const ids = ['tart', 'loaf'].map((dish) => `https://shop.example/${'products/'.repeat(12)}${dish}`);
  const keysOf = (given) => {
    const table = toBatchRows(parseRows(['id,dish', ...given.map((id) => `${id},Pie`)].join('\n'), menu));
    return changedRows(table, new Map(), null).map(({ key }) => key);
  };
  expect(new Set(keysOf(ids)).size).toBe(2);
  expect(keysOf(ids.toReversed())).toEqual(keysOf(ids).toReversed());
});
