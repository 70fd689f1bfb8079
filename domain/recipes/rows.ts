import { parse } from 'csv-parse/sync';
import { greatest } from 'd3-array';
import { messageOf, Refusal, refuse } from '../errors.ts';
import { LIMITS, requireWithin } from '../limits.ts';
import { cleanText } from '../runs/signals.ts';
import { quoted } from '../words.ts';
import { jsonLines, type Line, NESTED } from './json-rows.ts';
import { columnsFor, MAX_ROWS, type Recipe, type SlotValues, slotKey } from './recipe.ts';
import { findTotals } from './totals.ts';

export interface Row {
  /** From the `id` column, if there is one. */
  id?: string;
  line: number;
  slots: SlotValues;
  /** The start of every cell, by column, to name files with. */
  cells: Record<string, string>;
  /** Why this one row cannot be used. */
  problem?: string;
}

const DELIMITERS = [',', ';', '\t', '|'];
const NO_DELIMITER = '\u001f';
const HEADER_WITHIN_LINES = 50;
/** Reading stops here. It leaves room for a line of subtotals, or a rule, under every row. */
const MAX_LINES = 2 * (MAX_ROWS + HEADER_WITHIN_LINES);
const FENCE = /^(`{3,}|~{3,})\w*$/;
const RULE = /^:?[-=_+─]+:?$/;
const WEB_PAGE = /^\s*<(!doctype html|html[\s>])/i;
const SHEET_ERROR = /^#(N\/A|(REF|VALUE|DIV\/0|NUM|NULL|SPILL|CALC|ERROR)!|NAME\?)$/;
const NAME_CHARACTERS = 160;
const OPTIONS = {
  bom: true,
  relax_column_count: true,
  relax_quotes: true,
  info: true,
  record_delimiter: ['\r\n', '\n', '\r'],
};

const linesOf = (text: string, delimiter: string, more = {}) =>
  parse(text, { ...OPTIONS, delimiter, ...more }) as unknown as Line[];

/** What is known of a table's columns before it is read. */
export interface ColumnRules {
  /** Slots that have a value from elsewhere, and columns that name files: neither is a misspelling. */
  meant?: string[];
  /** For a feed that is read again: the columns that it must still have. Any others are ignored. */
  required?: string[];
}

/** The header is the line, under whichever separator, that names the most slots. */
function findHeader(readings: { delimiter: string; lines: Line[] }[], names: Set<string>) {
  const candidates = readings.flatMap(({ delimiter, lines }) =>
    lines.map(({ record, info }) => ({
      delimiter,
      line: info.lines,
      columns: record.map(slotKey),
      named: new Set(record.map(slotKey).filter((column) => names.has(column))).size,
    })),
  );
  const best = greatest(candidates, ({ named }) => named);
  return best?.named ? best : undefined;
}

function readTable(text: string, recipe: Pick<Recipe, 'slots'>) {
  const names = Object.keys(recipe.slots);
  if (!text.trim()) refuse('There are no rows: the table is empty.');
  if (WEB_PAGE.test(text))
    refuse('It is a web page, and not a table. A sheet has to be shared with anyone who has its link.');
  const json = jsonLines(text);
  const start = { to: HEADER_WITHIN_LINES, skip_records_with_error: true };
  const readings = json
    ? [{ delimiter: ',', lines: json.slice(0, json[0]?.info.lines ? HEADER_WITHIN_LINES : 1) }]
    : DELIMITERS.map((delimiter) => ({ delimiter, lines: linesOf(text, delimiter, start) }));
  const header = findHeader(readings, new Set([...names.flatMap((name) => columnsFor(recipe, name)), 'id']));
  if (!header)
    refuse(
      `No line of the rows names a slot. The header should have: ${[...new Set(['id', ...names])].join(', ')}. A recipe can give a slot other \`columns\`.`,
    );
  requireWithin(header.columns.findLastIndex(Boolean) + 1, LIMITS.tableColumns, 'Columns');
  // With one column, a comma is part of the value.
  const all = json ?? readLines(text, header.columns.length === 1 ? NO_DELIMITER : header.delimiter);
  const filled = all.filter(({ record }) => record.some((cell) => cell.trim()));
  if (filled.length > MAX_LINES) {
    const [lines, rows] = [MAX_LINES, MAX_ROWS].map((most) => most.toLocaleString('en'));
    throw new Refusal('too_large', `The table has more than ${lines} lines, and the limit is ${rows} rows.`);
  }
  const below = filled.filter(({ info }) => info.lines > header.line);
  return { header, below, isJson: Boolean(json) };
}

/**
 * The rows of a CSV or JSON table as people and programs save it: one for each line under the header that is not empty.
 * Secrets are scrubbed from all but its media cells, whose addresses need theirs.
 */
export function parseRows(text: string, recipe: Pick<Recipe, 'slots'>, rules: ColumnRules = {}): Row[] {
  const names = Object.keys(recipe.slots);
  const { header, below, isJson } = readTable(text, recipe);
  const { columns } = header;
  requireClearColumns(columns, recipe, rules, header.line ? `Line ${header.line}: the` : 'The');

  const places = new Map(columns.flatMap((name, index) => (name ? [[name, index] as const] : [])).reverse());
  const placeOf = (name: string) => places.get(columnsFor(recipe, name).find((each) => places.has(each)) ?? '') ?? -1;
  const slotPlaces = new Map([...places, ...names.map((name) => [name, placeOf(name)] as const)]);
  const table = withinTable(below, columns);
  const totals = findTotals(table, placeOf('id'));
  const lines = table.filter(({ record }) => totals.get(record) !== 'certain');
  if (lines.length === 0) refuse('There are no rows under the header.');
  requireWithin(lines.length, MAX_ROWS, 'Rows');

  const width = columns.findLastIndex(Boolean) + 1;
  const seen = new Map<string, number>();
  const named = [...slotPlaces].flatMap(([name, place]) => (place < 0 ? [] : name));
  return lines.map(({ record, numbers, info: { lines: line } }) => {
    const written = (name: string) => record[slotPlaces.get(name) ?? -1]?.trim() ?? '';
    const value = (name: string) => {
      const type = recipe.slots[name]?.type;
      if (type === 'media') return written(name).replaceAll('\0', '').toWellFormed();
      return (type === 'number' ? numbers?.[slotPlaces.get(name) ?? -1] : undefined) ?? cleanText(written(name));
    };
    const id = cleanText(written('id')) || undefined;
    const earlierLine = id === undefined ? undefined : seen.get(id);
    if (id !== undefined && !earlierLine) seen.set(id, line);
    const spilled = !isJson && record.slice(width).some((extra) => extra.trim());
    const broken = ['id', ...names].find((name) => SHEET_ERROR.test(written(name)) || written(name) === NESTED);
    const problems = [
      totals.has(record) &&
        'It looks like a line of totals. Remove it, or give it an id of its own if it is a real row.',
      earlierLine && `Its id is also on line ${earlierLine}.`,
      spilled && `It has more cells than the header. Quote any value that holds ${quoted(header.delimiter)}.`,
      broken &&
        `${broken}: it holds ${written(broken) === NESTED ? 'a list or an object, and not one value' : `the spreadsheet's error ${written(broken)}`}.`,
    ];
    return {
      id,
      line,
      slots: Object.fromEntries(names.flatMap((name) => (written(name) ? [[name, value(name)]] : []))),
      cells: Object.fromEntries(named.map((name) => [cleanText(name), nameIn(written(name))])),
      problem: problems.find((problem) => typeof problem === 'string'),
    };
  });
}

/** As much of a cell as could go in a file's name. Of a URL, that is its last part. */
const nameIn = (cell: string) =>
  cleanText(
    (/^https?:/i.test(cell) ? (URL.parse(cell)?.pathname.split('/').at(-1) ?? '') : cell).slice(0, NAME_CHARACTERS),
  );

/**
 * Leaves out what comes with a table that is copied or joined: rules, its header again, and the chat after its closing
 * fence. A later fenced part goes on with the table if its lines are as wide.
 */
function withinTable(lines: Line[], columns: string[]): Line[] {
  let place: 'table' | 'chat' | 'fenced' = 'table';
  return lines.filter(({ record }) => {
    const cells = record.map((cell) => cell.trim()).filter(Boolean);
    const isHeader = cells.map(slotKey).join() === columns.filter(Boolean).join();
    const isFence = cells.length === 1 && FENCE.test(cells.join());
    if (isHeader) place = 'table';
    else if (isFence) place = place === 'chat' ? 'fenced' : 'chat';
    const isRow = place === 'table' || (place === 'fenced' && record.length === columns.length);
    return isRow && !isHeader && !isFence && !cells.every((cell) => RULE.test(cell));
  });
}

function readLines(text: string, delimiter: string): Line[] {
  try {
    const filled = { skip_empty_lines: true, skip_records_with_empty_values: true };
    return linesOf(text, delimiter, { ...filled, to: MAX_LINES + 1 });
  } catch (error) {
    refuse(`The rows are not valid CSV: ${messageOf(error)}.`);
  }
}

/** The columns that are no slot, and the slots that have no column. Either may be the other, misspelt. */
export function strayColumns(columns: string[], recipe: Pick<Recipe, 'slots'>, meant: string[] = []) {
  const isStray = (name: string) => name !== '' && name !== 'id' && !meant.includes(name);
  const names = Object.keys(recipe.slots);
  const taken = new Set(names.flatMap((name) => columnsFor(recipe, name)));
  return {
    unknown: columns.filter((column) => isStray(column) && !taken.has(column)),
    absent: names.filter((name) => isStray(name) && !hasColumn(columns, recipe, name)),
  };
}

const hasColumn = (columns: string[], recipe: Pick<Recipe, 'slots'>, name: string) =>
  columnsFor(recipe, name).some((each) => columns.includes(each));

/** An extra column is harmless, unless it may be a misspelt slot, whose default would then be shown in every row. */
function requireClearColumns(columns: string[], recipe: Pick<Recipe, 'slots'>, rules: ColumnRules, the: string): void {
  const twice = Object.keys(recipe.slots).find((name) => columns.indexOf(name) !== columns.lastIndexOf(name));
  if (twice) refuse(`${the} column ${twice} is there twice.`);
  if (rules.required) {
    const gone = rules.required.filter((column) => !hasColumn(columns, recipe, column));
    if (gone.length) refuse(`Its columns have changed: it no longer has ${gone.join(', ')}.`);
    return;
  }
  const { unknown, absent } = strayColumns(columns, recipe, rules.meant);
  const needed = absent.filter((name) => recipe.slots[name]?.default !== '');
  if (unknown[0] && needed.length)
    refuse(
      `${the} column ${quoted(cleanText(unknown[0]))} is not a slot. Remove it, or rename it to one of: ${absent.join(', ')}. ` +
        `To have it ignored, give ${needed.join(', ')} a value for every row (--set).`,
    );
}
