import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { replaceFile } from '../../../adapters/files/out-file.ts';
import { Refusal } from '../../../domain/errors.ts';
import { isBucketUrl, isPattern } from '../../../domain/recipes/naming.ts';
import { parseEnv } from '../../../stack/env.ts';
import type { Greenlight, ResultOf } from '../../sdk.ts';
import { importFiles, readText } from '../input.ts';
import { collect, collectPairs, globalOptions, parseNumber, subcommand, withApproval } from '../options.ts';
import { onTerminal, table } from '../output.ts';
import { rowTable } from '../runs/card.ts';
import { actAndDrive } from '../runs/drive.ts';
import { printOperation, printResult } from '../session.ts';

type Slots = Record<string, string>;
type RecipeView = ResultOf<'addRecipe'>;

export const withValues = (command: Command) =>
  command
    .option(
      '--set <slot=value>',
      'give a slot its value; a media slot takes a file, a URL or a name in the library',
      collectPairs,
    )
    .option('--rows <file-or-url>', 'CSV, XLSX or JSON, with a column for each slot, and optionally an id')
    .option('--ref <file>', 'put a file in the library, so that rows can name it', collect)
    .option('--version <number>', 'an earlier version of the recipe', parseNumber);

/** A recipe's file stands for the recipe in it, which is a new version only if it has changed. */
async function recipeNamed(greenlight: Greenlight, given: string): Promise<string> {
  if (!/\.ya?ml$/i.test(given) || !existsSync(given)) return given;
  return (await greenlight.addRecipe({ yaml: await readText(given) })).name;
}

/** Reads and imports the files that the options name. */
export async function valuesFrom(
  greenlight: Greenlight,
  recipe: string,
  options: { set?: Slots; rows?: string; ref?: string[]; version?: number },
) {
  const { set = {}, ref = [], version } = options;
  const { slotKey } = await import('../../../domain/recipes/recipe.ts');
  const declared = (await greenlight.getRecipe({ recipe, version })).slots;
  const isFile = ([name, value]: [string, string]) =>
    existsSync(value) && declared.some((slot) => slot.name === slotKey(name) && slot.type === 'media');
  const files = Object.entries(set).filter(isFile);
  const ids = await importFiles(greenlight, [...files.map(([, path]) => path), ...ref]);
  const slots = { ...set, ...Object.fromEntries(files.map(([name], index) => [name, ids[index]])) };
  const table =
    options.rows === '-' ? { rows: await readText('-') } : { feed: options.rows, encoding: globalOptions.encoding };
  return { version, slots, ...table };
}

/**
 * The worker delivers to a bucket, and to a folder if it is sure to be on this machine. It then goes on without the
 * command, row by row. Otherwise the command writes the files itself, once the batch has ended.
 */
function workerDelivers({ out, rows }: { out?: string; rows?: string }): boolean {
  if (!out || !rows || !isPattern(out)) return false;
  const env = parseEnv();
  return (
    isBucketUrl(out) || !(globalOptions.server || env.GREENLIGHT_DATABASE_URL || env.GREENLIGHT_WORKER === 'external')
  );
}

function recipeLines({ name, version, slots, tools, skipped = [] }: RecipeView & { skipped?: string[] }): string[] {
  const rows = slots.map((slot) => [slot.name, slot.type, slot.default ?? '(required)']);
  return [
    `Saved "${name}", version ${version}: ${tools.join(', ')}.`,
    ...table(['SLOT', 'TYPE', 'DEFAULT'], rows, 'It has no slots.'),
    ...skipped.map((line) => `Skipped: ${line}`),
  ];
}

async function writeCsv(path: string, rows: object[]): Promise<void> {
  const { csvText } = await import('../../../adapters/files/csv.ts');
  await replaceFile(path, (temporary) => writeFile(temporary, csvText(rows)));
}

export function addRecipeCommands(program: Command): void {
  const recipes = subcommand(program, 'recipe', 'save, write and run recipes');

  subcommand(recipes, 'save <run>', 'turn an approved plan into a recipe')
    .requiredOption('--name <name>', 'under a name that exists, it is a new version')
    .action((run, { name }) => printOperation('saveRecipe', { run, name }, recipeLines));

  subcommand(recipes, 'add <file.yaml>', 'save a recipe that you wrote')
    .option('--name <name>', "in place of the file's own")
    .action((path, { name }) =>
      printResult(async (greenlight) => greenlight.addRecipe({ yaml: await readText(path), name }), recipeLines),
    );

  subcommand(recipes, 'list', 'list recipes').action(() =>
    printOperation('listRecipes', {}, (all) =>
      table(
        ['NAME', 'VERSION', 'SLOTS'],
        all.map((each) => [each.name, each.version, each.slots.map(({ name }) => name).join(', ')]),
        'No recipes.',
      ),
    ),
  );

  subcommand(recipes, 'show <name>', 'print a recipe as YAML')
    .option('--version <number>', 'an earlier version', parseNumber)
    .action((recipe, { version }) => printOperation('getRecipe', { recipe, version }, ({ yaml }) => [yaml.trimEnd()]));

  withApproval(
    withValues(
      subcommand(recipes, 'run <name>', 'run a recipe once, or once for each row; a .yaml file is saved first'),
    ),
  )
    .option('--batch <name>', 'make and buy every row afresh: nothing is reused between batches with other names')
    .option('--project <name>', 'the project to work on, created if it is new')
    .option('--media <file>', 'append a file to the timeline first', collect)
    .option('--budget <credits>', 'the most that it may spend', parseNumber)
    .option('--id <key>', 'the same key gives the same run')
    .addHelpText(
      'after',
      '\nExample:\n  greenlight recipe run promo --rows week.csv --yes --confirm --out "ads/{id}.mp4"',
    )
    .action((given, options) => {
      const { batch, project, budget, id: key, media: paths = [], ref = [] } = options;
      const inputs = [...paths, ...ref, ...Object.values<string>(options.set ?? {})];
      const [out, ownOut] = workerDelivers(options) ? [options.out, undefined] : [undefined, options.out];
      return actAndDrive(
        { ...options, out: ownOut, prompts: onTerminal && !options.detach },
        inputs,
        async (greenlight) => {
          const recipe = await recipeNamed(greenlight, given);
          const media = await importFiles(greenlight, paths);
          const values = await valuesFrom(greenlight, recipe, options);
          return greenlight.startRun({ recipe, batch, project, budget, key, media, out, ...values });
        },
      );
    });

  subcommand(recipes, 'results <run>', 'show how each row of a batch stands')
    .option('--out <file.csv>', 'write the table too')
    .action((run, { out }) =>
      printResult(async (greenlight) => {
        if (out && !/\.csv$/i.test(out)) throw new Refusal('bad_input', `${out} must end in .csv.`);
        const rows = await greenlight.getRowResults({ run });
        if (out) await writeCsv(out, rows);
        return rows;
      }, rowTable),
    );
}
