import { posix } from 'node:path';
import { unzipSync } from 'fflate';
import { Parser } from 'htmlparser2';
import { format, getFormatDateInfo, parseDate, parseTime } from 'numfmt';
import { Refusal, refuse } from '../../domain/errors.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import { MAX_ROWS } from '../../domain/recipes/recipe.ts';

/** A cell as the sheet shows it, and the number behind that, if it is one. */
export interface Cell {
  text: string;
  number?: number;
}

type Attributes = Record<string, string | undefined>;

const DAYS_FROM_1900_TO_1904 = 1462;
const DAMAGED = 'The workbook is damaged or cut short.';
const ISO_DATE = 'yyyy-mm-dd';
/** Chinese, Japanese and Korean Excel each give these numbers to a date or a time of their own. */
const EAST_ASIAN_FORMATS = [27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58];

/** The formats that a workbook names by number alone (ECMA-376, 18.8.30). Dates that follow the reader's locale are ISO here. */
const BUILT_IN_FORMATS: Record<string, string> = {
  1: '0',
  2: '0.00',
  3: '#,##0',
  4: '#,##0.00',
  9: '0%',
  10: '0.00%',
  11: '0.00E+00',
  12: '# ?/?',
  13: '# ??/??',
  14: ISO_DATE,
  15: 'd-mmm-yy',
  16: 'd-mmm',
  17: 'mmm-yy',
  18: 'h:mm AM/PM',
  19: 'h:mm:ss AM/PM',
  20: 'h:mm',
  21: 'h:mm:ss',
  22: `${ISO_DATE} h:mm`,
  37: '#,##0 ;(#,##0)',
  38: '#,##0 ;(#,##0)',
  39: '#,##0.00;(#,##0.00)',
  40: '#,##0.00;(#,##0.00)',
  45: 'mm:ss',
  46: '[h]:mm:ss',
  47: 'mm:ss.0',
  48: '##0.0E+0',
  ...Object.fromEntries(EAST_ASIAN_FORMATS.map((id) => [id, `[>=1]${ISO_DATE};h:mm:ss`])),
};

/** Calls `closed` at the end of each element, with its parent's name and its own text. Names lose their prefixes. */
function walk(
  xml: string,
  closed: (name: string, attributes: Attributes, text: string, parent?: string) => void,
): void {
  const open: { name: string; attributes: Attributes; text: string }[] = [];
  const handlers = {
    onopentag(name: string, attributes: Attributes) {
      requireWithin(
        open.push({ name: name.replace(/^.*:/, ''), attributes, text: '' }),
        100,
        'Nesting in the workbook',
      );
    },
    ontext(text: string) {
      const element = open.at(-1);
      if (element) element.text += text;
    },
    onclosetag() {
      const element = open.pop();
      if (element) closed(element.name, element.attributes, element.text, open.at(-1)?.name);
    },
  };
  new Parser(handlers, { xmlMode: true }).end(xml);
}

/** A part is measured before it is unpacked, and can never be unpacked past that size. */
function partOf(workbook: Uint8Array, path = ''): string {
  const filter = ({ name, originalSize }: { name: string; originalSize: number }) => {
    // Parts are named in any letter case (ECMA-376, part 2).
    if (name.toLowerCase() !== path.toLowerCase()) return false;
    requireWithin(originalSize, LIMITS.workbookPartBytes, 'Bytes in a part of the workbook, unpacked');
    return true;
  };
  try {
    return new TextDecoder().decode(Object.values(unzipSync(workbook, { filter }))[0]);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    refuse(DAMAGED);
  }
}

function contentsOf(workbook: Uint8Array) {
  const parts: { id?: string; type: string; path: string }[] = [];
  walk(partOf(workbook, 'xl/_rels/workbook.xml.rels'), (name, { Id: id, Type = '', Target = '' }) => {
    if (name === 'Relationship')
      parts.push({ id, type: posix.basename(Type), path: posix.resolve('/xl', Target).slice(1) });
  });
  const sheets = new Map(parts.filter(({ type }) => type === 'worksheet').map(({ id, path }) => [id, path]));
  let [sheet, from1904]: [string | undefined, boolean] = [undefined, false];
  walk(partOf(workbook, 'xl/workbook.xml'), (name, attributes, _, parent) => {
    // Excel adds a second element of this name, as an extension.
    if (name === 'workbookPr' && parent === 'workbook') from1904 = /^(1|true)$/.test(attributes.date1904 ?? '');
    if (name !== 'sheet' || (attributes.state ?? 'visible') !== 'visible') return;
    const [, id] = Object.entries(attributes).find(([key]) => key.endsWith(':id')) ?? [];
    sheet ??= sheets.get(id);
  });
  if (!sheet) refuse('The file is a zip archive, and not an .xlsx workbook with a sheet. Save it as XLSX or CSV.');
  const pathOf = (type: string) => parts.find((part) => part.type === type)?.path;
  return { sheet, from1904, strings: pathOf('sharedStrings'), styles: pathOf('styles') };
}

/** A `t` inside `rPh` is a guide to pronunciation, which the cell does not show. */
const isShownText = (name: string, parent?: string) => name === 't' && parent !== 'rPh';
const unescaped = (text: string) =>
  text.replace(/_x([0-9a-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

function sharedStrings(xml: string): string[] {
  const strings: string[] = [];
  let pieces = '';
  walk(xml, (name, _, text, parent) => {
    if (isShownText(name, parent)) pieces += text;
    if (name !== 'si') return;
    strings.push(unescaped(pieces));
    pieces = '';
  });
  return strings;
}

/** The number format of each cell style. */
function formatsOf(xml: string): (string | undefined)[] {
  const [codes, styles] = [{ ...BUILT_IN_FORMATS }, [] as string[]];
  walk(xml, (name, { numFmtId = '0', formatCode = '' }, _, parent) => {
    if (name === 'numFmt' && parent === 'numFmts') codes[numFmtId] = formatCode;
    if (name === 'xf' && parent === 'cellXfs') styles.push(numFmtId);
  });
  return styles.map((id) => codes[id]);
}

/** A time or a length of time, such as `[h]:mm`, does not depend on the day that dates count from. */
function showsDay(code: string): boolean {
  const { year, month, day } = getFormatDateInfo(code);
  return year || month || day;
}

/** Strict workbooks, and some libraries', store a date or a time as ISO 8601 text. */
function shownDate(iso: string, code = ISO_DATE): string {
  const text = iso.replace('T', ' ').replace(/Z$/, '').trim();
  const serial = (parseDate(text) ?? parseTime(text))?.value;
  return serial === undefined ? iso : shown(serial, code, false);
}

function shown(number: number, code: string | undefined, from1904: boolean): string {
  // The general format would show a barcode as 4.00638E+12.
  if (!code || /^(general|@)$/i.test(code)) return String(Number(number.toPrecision(15)));
  const days = from1904 && number >= 1 && showsDay(code) ? DAYS_FROM_1900_TO_1904 : 0;
  return format(code, number + days, { throws: false, invalid: '#VALUE!', nbsp: false }).trim();
}

function columnOf(reference: string): number {
  const [letters] = /^[A-Z]{1,3}(?=\d)/.exec(reference.toUpperCase()) ?? refuse(DAMAGED);
  return [...letters].reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

/** The first visible sheet, by row and column. Empty rows and cells are holes. */
export function readSheet(workbook: Uint8Array): Cell[][] {
  const { sheet, from1904, ...paths } = contentsOf(workbook);
  const [strings, formats] = [
    sharedStrings(partOf(workbook, paths.strings)),
    formatsOf(partOf(workbook, paths.styles)),
  ];

  function cellOf({ t: type = 'n', s: style = '0' }: Attributes, value: string): Cell {
    if (type === 's') return { text: value && (strings[Number(value)] ?? refuse(DAMAGED)) };
    if (type === 'd') return { text: shownDate(value, formats[Number(style)]) };
    if (type === 'b') return { text: value === '1' ? 'TRUE' : 'FALSE' };
    if (type !== 'n' || value === '') return { text: unescaped(value) };
    return { text: shown(Number(value), formats[Number(style)], from1904), number: Number(value) };
  }

  const rows: Cell[][] = [];
  let [cells, column, row, value, isFormula, characters] = [[] as Cell[], -1, -1, '', false, 0];
  walk(partOf(workbook, sheet), (name, attributes, text, parent) => {
    if (name === 'v' || isShownText(name, parent)) value += text;
    else if (name === 'f') isFormula = true;
    else if (name === 'c') {
      column = attributes.r ? columnOf(attributes.r) : column + 1;
      // A program that writes formulas may leave their values for a spreadsheet to work out.
      const cell = isFormula && !value && attributes.t !== 'str' ? { text: '#CALC!' } : cellOf(attributes, value);
      [value, isFormula] = ['', false];
      if (!cell.text) return;
      requireWithin(column + 1, LIMITS.tableColumns, 'Columns');
      // One shared string can stand in any number of cells.
      characters += cell.text.length;
      requireWithin(characters, LIMITS.documentBytes, 'Characters in the sheet');
      cells[column] = cell;
    } else if (name === 'row') {
      row = attributes.r ? Number(attributes.r) - 1 : row + 1;
      if (cells.length) {
        requireWithin(row + 1, 2 * MAX_ROWS, 'The number of a row in the sheet');
        rows[row] = cells;
      }
      [cells, column] = [[], -1];
    }
  });
  return rows;
}
