import type { Command } from 'commander';
import { Refusal } from '../../../domain/errors.ts';
import { count, quoted } from '../../../domain/words.ts';
import type { Brand } from '../../../domain/workspaces/workspace.ts';
import type { Greenlight } from '../../sdk.ts';
import { bold, table, yellow } from '../output.ts';
import { report, target } from '../session.ts';

const PARTS = ['name', 'voice', 'colours', 'logo', 'font'] as const;
type BrandOptions = Partial<Record<(typeof PARTS)[number], string>>;

const brandTable = (brand: Brand) =>
  table(
    ['PART', 'VALUE'],
    PARTS.flatMap((part) => (brand[part] ? [[part, [brand[part]].flat().join(' ')]] : [])),
    'No brand is set. Try `greenlight brand set --name NAME`.',
  );

async function changeBrand(greenlight: Greenlight, options: BrandOptions): Promise<Brand> {
  const { name, voice, colours, logo, font } = options;
  if (PARTS.every((part) => options[part] === undefined))
    throw new Refusal('bad_input', `Give at least one of ${PARTS.map((part) => `--${part}`).join(', ')}.`);
  const imported = async (path?: string) => path && (await greenlight.importFiles({ paths: [path] }))[0]?.id;
  const orCleared = <Value>(value: Value | '') => (value === '' ? null : value);
  return greenlight.setBrand({
    name: orCleared(name),
    voice: orCleared(voice),
    // A shell reads a bare # as a comment, so it may be left off.
    colours: colours === '' ? null : colours?.match(/[^\s,]+/g)?.map((colour) => colour.replace(/^#?/, '#')),
    logo: orCleared(await imported(logo)),
    font: orCleared(await imported(font)),
  });
}

export function addGroundingCommands(program: Command): void {
  program
    .command('brand')
    .description('show or change the name, voice, colours, logo and font that plans and films use')
    .action(() => report((greenlight) => greenlight.getBrand(), brandTable))
    .command('set')
    .description('change the parts that are given; an empty value clears one')
    .option('--name <text>', 'what the brand is called')
    .option('--voice <text>', 'how it speaks, such as "warm, plain, never salesy"')
    .option('--colours <list>', 'up to six, the main one first, such as "#7a3e1d,#f6e7cb"')
    .option('--logo <file>', 'a picture')
    .option('--font <file>', 'a .ttf or .otf file')
    .action((options) => report((greenlight) => changeBrand(greenlight, options), brandTable));

  const knowledge = program
    .command('knowledge')
    .description('list, add, search or remove the documents that the model planner draws on')
    .action(() =>
      report(
        (greenlight) => greenlight.listDocuments(),
        (documents) =>
          table(
            ['DOCUMENT', 'CHARACTERS', 'PASSAGES'],
            documents.map(({ name, characters, passages }) => [name, characters, passages]),
            'There are no documents. Try `greenlight knowledge add FILE.md`.',
          ),
      ),
    );

  knowledge
    .command('add <file...>')
    .description('add Markdown or text files; one with the name of an earlier one replaces it')
    .action((paths) =>
      report(
        (greenlight) => greenlight.importDocuments({ paths, encoding: target.encoding }),
        (saved) =>
          saved.flatMap(({ name, passages, warning }) => [
            `Saved ${quoted(name)}: ${count(passages, 'passage')}.`,
            ...(warning ? [`${yellow('Warning:')} ${warning}`] : []),
          ]),
      ),
    );

  knowledge
    .command('search <words>')
    .description('show the passages that a request with these words would be planned with')
    .action((words) =>
      report(
        (greenlight) => greenlight.searchKnowledge({ words }),
        (found) =>
          found.length
            ? found.flatMap(({ document, heading, text }) => [
                bold([document, heading].filter(Boolean).join(': ')),
                text,
                '',
              ])
            : ['No passage matches.'],
      ),
    );

  knowledge
    .command('remove <name>')
    .description('delete a document')
    .action((name) =>
      report(
        (greenlight) => greenlight.deleteDocument({ name }),
        () => [`Deleted ${quoted(name)}.`],
      ),
    );
}
