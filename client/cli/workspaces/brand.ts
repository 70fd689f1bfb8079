import type { Command } from 'commander';
import { Refusal } from '../../../domain/errors.ts';
import type { Brand } from '../../../domain/workspaces/workspace.ts';
import type { Greenlight } from '../../sdk.ts';
import { table } from '../output.ts';
import { printOperation, printResult } from '../session.ts';

const PARTS = ['name', 'voice', 'narrator', 'colours', 'logo', 'font'] as const;
type BrandOptions = Partial<Record<(typeof PARTS)[number], string>>;

const brandTable = (brand: Brand) =>
  table(
    ['PART', 'VALUE'],
    PARTS.flatMap((part) => (brand[part] ? [[part, [brand[part]].flat().join(' ')]] : [])),
    'No brand is set. Try `greenlight brand set --name NAME`.',
  );

async function changeBrand(greenlight: Greenlight, options: BrandOptions): Promise<Brand> {
  const { name, voice, narrator, colours, logo, font } = options;
  if (PARTS.every((part) => options[part] === undefined))
    throw new Refusal('bad_input', `Give at least one of ${PARTS.map((part) => `--${part}`).join(', ')}.`);
  const importFile = async (path?: string) => path && (await greenlight.importFiles({ paths: [path] }))[0]?.id;
  const orCleared = <Value>(value: Value | '') => (value === '' ? null : value);
  return greenlight.setBrand({
    name: orCleared(name),
    voice: orCleared(voice),
    narrator: orCleared(narrator),
    // A shell reads a bare # as a comment, so it may be left off.
    colours: colours === '' ? null : colours?.match(/[^\s,]+/g)?.map((colour) => colour.replace(/^#?/, '#')),
    logo: orCleared(await importFile(logo)),
    font: orCleared(await importFile(font)),
  });
}

export function addBrandCommands(program: Command): void {
  program
    .command('brand')
    .description('show or change the name, voice, narrator, colours, logo and font that plans and films use')
    .action(() => printOperation('getBrand', {}, brandTable))
    .command('set')
    .description('change the parts that are given; an empty value clears one')
    .option('--name <text>', 'what the brand is called')
    .option('--voice <text>', 'how it speaks, such as "warm, plain, never salesy"')
    .option('--narrator <voice>', 'who reads its films: a name from `voices`, or a description')
    .option('--colours <list>', 'up to six, the main one first, such as "#7a3e1d,#f6e7cb"')
    .option('--logo <file>', 'a picture')
    .option('--font <file>', 'a .ttf or .otf file')
    .action((options) => printResult((greenlight) => changeBrand(greenlight, options), brandTable));
}
