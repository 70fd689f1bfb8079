import { messageOf, refuse } from '../errors.ts';
import { LIMITS, requireWithin } from '../limits.ts';
import { MAX_ROWS } from './recipe.ts';

/** One line of a table, in whichever format it came. */
export interface Line {
  record: string[];
  /** `lines` is its number: its line in the text, or its place in a list. */
  info: { lines: number };
  /** By column, the cells that the format itself says are numbers, so that 1.234 is not ambiguous. */
  numbers?: (number | undefined)[];
}

/** Stands for a cell that holds a list or an object. */
export const NESTED = '#NESTED!';

const OPENS_JSON = /^(\[\s*[[{\]]|\{\s*["}])/;
const FENCED = /^(`{3,}|~{3,})\w*[ \t]*\r?\n\s*([[{][\s\S]*?)^\1/m;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** A text file loses these as it is read, but in JSON they are escaped. */
const TERMINAL_COLOUR = /[^\P{Cc}\s]\[[\d;]*m/gu;
/** No cell can start with it, since text is cleaned of NULs. */
const NUMBER_MARK = '\0';

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Numbers come out as marked text, so that 4.50 and a 20-digit id stay as they were written. */
function parseKeepingNumbers(text: string): unknown {
  function parse(json: string): unknown {
    // As written first: a mistake is then reported at its own position, and `TOKEN` meets no unclosed string, which is slow.
    JSON.parse(json);
    return JSON.parse(json.replace(TOKEN, (token) => (token.startsWith('"') ? token : `"\\u0000${token}"`)));
  }
  const isJsonLines = /^\{.*\}[ \t\r]*\n\s*\{/.test(text);
  try {
    return isJsonLines ? text.split('\n').flatMap((line) => (line.trim() ? [parse(line)] : [])) : parse(text);
  } catch (error) {
    refuse(`The rows are not valid JSON: ${messageOf(error)}.`);
  }
}

/** The list itself, or the one list of rows in an object such as `{ "products": [...] }`. */
function listIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  const lists = Object.entries(value as object).filter(([, each]) => Array.isArray(each));
  const filled = lists.filter(([, [first]]) => typeof first === 'object' && first !== null);
  if (filled.length > 1)
    refuse(`The JSON has several lists of rows: ${filled.map(([name]) => name).join(', ')}. Give only one.`);
  return (filled[0] ?? lists.find(([, list]) => list.length === 0))?.[1] ?? refuse('The JSON has no list of rows.');
}

function lineOf(cells: unknown[], lines: number): Line {
  const isNumber = (cell: unknown): cell is string => typeof cell === 'string' && cell.startsWith(NUMBER_MARK);
  const textOf = (cell: unknown) =>
    isNumber(cell) ? cell.slice(1) : typeof cell === 'object' ? NESTED : String(cell).replace(TERMINAL_COLOUR, '');
  return {
    record: cells.map((cell) => (cell == null ? '' : textOf(cell))),
    numbers: cells.map((cell) => (isNumber(cell) ? Number(cell.slice(1)) : undefined)),
    info: { lines },
  };
}

/** The lines of a list of objects, under a header of their keys, or of a list of lists. Undefined if the text is not JSON. */
export function jsonLines(text: string): Line[] | undefined {
  const json = [text.trim(), FENCED.exec(text)?.[2]].find((each) => each && OPENS_JSON.test(each));
  if (!json) return undefined;
  const list = listIn(parseKeepingNumbers(json));
  if (list.length === 0) refuse('There are no rows in the list.');
  if (list.every(Array.isArray)) return list.map((cells, index) => lineOf(cells, index + 1));

  requireWithin(list.length, MAX_ROWS, 'Rows');
  if (!list.every(isRecord))
    refuse(`Item ${list.findIndex((each) => !isRecord(each)) + 1} of the JSON list is not an object.`);
  const keys = [...new Set(list.flatMap(Object.keys))];
  requireWithin(keys.length, LIMITS.tableColumns, 'Columns');
  const cellsOf = (row: Record<string, unknown>) => keys.map((key) => (Object.hasOwn(row, key) ? row[key] : null));
  return [lineOf(keys, 0), ...list.map((row, index) => lineOf(cellsOf(row), index + 1))];
}
