import { styleText } from 'node:util';
import { CommanderError } from 'commander';
import { messageOf, Refusal } from '../../domain/errors.ts';

export const EXIT = { done: 0, failed: 1, usage: 2, waiting: 3 } as const;

/** Read from the arguments themselves, since an error in parsing them has to honour it too. */
export const wantsJson = process.argv.includes('--json');

/** Whether a person is there to answer prompts. */
export const onTerminal = Boolean(process.stdin.isTTY && process.stderr.isTTY) && !wantsJson;

const coloured = process.stdout.isTTY && process.stderr.isTTY && process.stdout.hasColors();
const style = (format: Parameters<typeof styleText>[0]) => (text: string) =>
  coloured ? styleText(format, text) : text;
export const [bold, dim] = [style('bold'), style('dim')];
export const [green, yellow, red] = [style('green'), style('yellow'), style('red')];

/** Names and requests are other people's text, so nothing in them may drive the terminal. Our own colours pass. */
const printable = (text: string) =>
  text.replace(/(?![\n\t])(\p{Cc})(\[(?:[0-2]|22|3[1-39])m)?/gu, (all, _, colour) => (colour && coloured ? all : ''));

/** Commentary: it goes to standard error, so that standard output holds only the result. */
export const say = (...lines: string[]): void => void process.stderr.write(`${printable(lines.join('\n'))}\n`);

/** Part of the result for a person to read. With --json it is only commentary. */
export const show = (lines: string[]): void => (wantsJson ? say(...lines) : console.log(printable(lines.join('\n'))));

export function print(value: unknown, lines: () => string[]): void {
  if (wantsJson) console.log(JSON.stringify(value, null, 2));
  else show(lines());
}

/**
 * The columns that text takes on a terminal. Loading string-width costs over 10 ms, so plain text does without it;
 * the bundler turns this `require` into a load on first use.
 */
const widthOf = (text: string): number =>
  /^[ -~…]*$/.test(text) ? text.length : (require('string-width') as typeof import('string-width')).default(text);

export const padded = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - widthOf(text)));

/** A missing value is an empty cell. With no rows, it is the one line `empty`. */
export function table(head: string[], rows: (string | number | null | undefined)[][], empty = ''): string[] {
  if (rows.length === 0) return [empty];
  const cells = [head, ...rows.map((row) => row.map((cell) => String(cell ?? '')))];
  const widths = head.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? '')), 0),
  );
  const lines = cells.map((row) =>
    row
      .map((cell, column) => padded(cell, widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return lines.map((line, index) => (index === 0 ? dim(line) : line));
}

export const rounded = (value: number): number => Number(value.toFixed(2));

/** In this machine's time zone, unless another is named. */
export const formatTime = (time: string | Date, timeZone?: string): string =>
  new Date(time).toLocaleString('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });

function describe(error: unknown): { code: string; message: string; exit: number } {
  if (error instanceof CommanderError) {
    const message = error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '');
    return { code: 'usage', message, exit: EXIT.usage };
  }
  if (!(error instanceof Refusal)) return { code: 'failed', message: messageOf(error), exit: EXIT.failed };
  const badInput = error.code === 'bad_input' || error.code === 'too_large' || error.code === 'not_found';
  return { code: error.code, message: error.message, exit: badInput ? EXIT.usage : EXIT.failed };
}

export function reportError(error: unknown): void {
  const { code, message, exit } = describe(error);
  const line = message.replace(/\s*\n\s*/g, ' ');
  if (wantsJson) console.log(JSON.stringify({ error: { code, message: line } }));
  else say(`${red('Error:')} ${line}`);
  process.exitCode = exit;
}
