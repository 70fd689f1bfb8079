import { type Label, labelOf } from './labels.ts';
import { plainText } from './markup.ts';
import { timecodeIn } from './timecodes.ts';

// An audio/visual script is a table. Each row is rewritten as a numbered shot with labelled lines.

type Column = Label | 'speaker' | undefined;

interface Table {
  columns: Column[];
  cellsOf(line: string): string[] | undefined;
  /** A row runs over several lines, up to a blank one. */
  wraps: boolean;
}

const LABEL_FOR: Partial<Record<Label, string>> = {
  setting: 'Setting',
  picture: 'Visual',
  framing: 'Visual',
  camera: 'Camera',
  narration: 'Dialogue',
  dialogue: 'Dialogue',
  audio: 'Audio',
  text: 'Super',
  title: 'Super',
  sound: 'SFX',
  ambience: 'Ambience',
  music: 'Music',
  transition: 'Transition',
};
const ORDER = Object.keys(LABEL_FOR);
const MAX_COLUMNS = 12;
const EMPTY_CELL = /^(?:[-–—]*|n\/a|\(?none\)?\.?)$/i;
const RULE = /^[\s|:+=-]+$/;

function columnsOf(cells: string[]): Column[] | undefined {
  if (cells.length < 2 || cells.length > MAX_COLUMNS || cells.some((cell) => cell.length > 60)) return undefined;
  const names = cells.map((cell) => plainText(cell).replace(/ ?\(.*|:$/g, ''));
  const columns = names.map((name) => (/^(speaker|character|who)$/i.test(name) ? 'speaker' : labelOf(name)));
  if (!columns.some((column) => column === 'audio' || column === 'narration' || column === 'dialogue'))
    return columns.includes('picture') && columns.includes('text') ? columns : undefined;
  if (columns.includes('picture')) return columns;
  // With no column for the picture, one headed "Shot", "Scene" or "On screen" is that.
  const picture = names.findLastIndex((name) => /^(shot|scene|image|on.screen)$/i.test(name));
  if (picture >= 0) return columns.with(picture, 'picture');
  return columns.includes('speaker') ? columns : undefined;
}

function pipeCells(line: string): string[] | undefined {
  return line.includes('|')
    ? line
        .trim()
        .replace(/^\||\|$/g, '')
        .split(/(?<!\\)\|/)
    : undefined;
}

const tabCells = (line: string) => (line.includes('\t') ? line.split(/\t+/) : undefined);

/** Columns that are lined up with spaces. Text belongs to the last heading that does not start well to its right. */
function alignedCells(header: string): Table['cellsOf'] {
  const piecesOf = (line: string) => [...line.matchAll(/\S+(?: \S+)*/g)];
  const starts = piecesOf(header).map(({ index }) => index);
  return (line) => {
    const cells = starts.map(() => '');
    for (const { 0: text, index } of piecesOf(line)) {
      const column = starts.findLastIndex((start, at) => at === 0 || start - 6 <= index);
      cells[column] = `${cells[column]} ${text}`;
    }
    return cells;
  };
}

function tableHeadedBy(line: string): Table | undefined {
  if (line.length > 400) return undefined;
  for (const [cellsOf, wraps] of [
    [pipeCells, false],
    [tabCells, false],
    [alignedCells(line), true],
  ] as const) {
    const columns = columnsOf(cellsOf(line) ?? []);
    if (columns) return { columns, cellsOf, wraps };
  }
  return undefined;
}

function linesOfRow({ columns }: Table, row: string[]): string[] {
  const cells = columns.map((column, index) => ({ column, text: row[index]?.trim() ?? '' }));
  const filled = cells.filter(({ text }) => !EMPTY_CELL.test(text));
  const speaker = filled.find(({ column }) => column === 'speaker')?.text;
  const seconds = filled.flatMap(({ column, text }) =>
    column === 'length' ? (timecodeIn(plainText(text).replace(/^[\d.–-]+$/, '$& s'))?.seconds ?? []) : [],
  );
  const labelled = filled
    .filter(({ column, text }) => column && ORDER.includes(column) && !/^\d+\.?$/.test(text))
    .sort((a, b) => ORDER.indexOf(a.column ?? '') - ORDER.indexOf(b.column ?? ''))
    .flatMap(({ column, text }) => {
      const label = LABEL_FOR[column as Label];
      const name = speaker && (label === 'Dialogue' || label === 'Audio') ? `${speaker.toUpperCase()}: ` : '';
      // A name on a line of its own belongs with the words under it.
      const parts = text.replace(/(?<=:[*_]{0,2}) ?<br ?\/?>/gi, ' ').split(/<br ?\/?>/i);
      return parts.flatMap((part) => (part.trim() ? `${label}: ${name}${part.trim()}` : []));
    });
  return labelled.length ? ['', `Shot 1${seconds.length ? ` (${seconds[0]} s)` : ''}`, ...labelled, ''] : [];
}

export function withTablesAsLines(lines: readonly string[]): string[] {
  const parts: string[][] = [];
  let table: Table | undefined;
  let row: string[] = [];
  const endRow = () => {
    if (table) parts.push(linesOfRow(table, row));
    row = [];
  };
  for (const line of lines) {
    const headed = tableHeadedBy(line);
    const cells = !headed && !RULE.test(line) && line ? table?.cellsOf(line) : undefined;
    if (!cells || !table?.wraps) endRow();
    table = headed ?? table;
    if (cells) row = cells.map((cell, index) => `${row[index] ?? ''}${cell}`);
    else if (!headed && !(table && RULE.test(line))) parts.push([line]);
  }
  endRow();
  return parts.flat();
}
