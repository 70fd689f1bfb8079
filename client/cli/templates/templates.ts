import { parse } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import type { ResultOf } from '../../sdk.ts';
import { importFiles, readText } from '../input.ts';
import { collect, collectPairs, parseNumber, subcommand } from '../options.ts';
import { table, yellow } from '../output.ts';
import { printOperation, printResult } from '../session.ts';

type Slot = ResultOf<'addTemplate'>['slots'][number];

const slotLabel = ({ name, required }: Slot) => (required ? name : `${name}?`);

function savedLines({ name, version, seconds, overlay, slots, warnings }: ResultOf<'addTemplate'>): string[] {
  const rows = slots.map((slot) => [
    slot.name,
    slot.type,
    slot.required ? '(required)' : slot.default,
    slot.description,
  ]);
  return [
    `Saved "${name}", version ${version}: ${overlay ? 'an overlay' : 'a clip'} of ${seconds} s.`,
    ...table(['SLOT', 'TYPE', 'DEFAULT', 'ABOUT'], rows, 'It has no slots.'),
    ...warnings.map((line) => `${yellow('Warning:')} ${line}`),
  ];
}

function parseSize(text: string): { width: number; height: number } {
  const [, width, height] = /^(\d+) ?[x×] ?(\d+)$/i.exec(text) ?? [];
  if (!width) throw new InvalidArgumentError('Expected a width and a height, such as 1080x1920.');
  return { width: Number(width), height: Number(height) };
}

const RENDER_EXAMPLES = `
Examples:
  greenlight template render product-promo --set name="Rye loaf" --set photo=rye.jpg --out ad.mp4
  greenlight template render card.html --size 1080x1080 --out card.png --watch`;

export function addTemplateCommands(program: Command): void {
  const templates = subcommand(program, 'template', 'add, write and preview templates');
  const withRefs = (command: Command) =>
    command.option('--ref <file>', 'a fixed picture, which a src names by its file name', collect);

  withRefs(subcommand(templates, 'add <file.html>', 'check a template, and save it'))
    .option('--name <name>', "in place of the file's own; under a name that exists, it is a new version")
    .action(async (path, { name = parse(path).name, ref }) => {
      const html = await readText(path);
      await printResult(
        async (greenlight) => greenlight.addTemplate({ name, html, refs: await importFiles(greenlight, ref) }),
        savedLines,
      );
    });

  subcommand(templates, 'write <description>', 'have the language model write a template, and save it')
    .requiredOption('--name <name>', 'under a name that exists, it is a new version')
    .option('--from <name>', 'change this template, in place of starting from nothing')
    .action((description, { name, from }) =>
      printOperation('writeTemplate', { name, description, from }, savedLines, { startsWork: true }),
    );

  subcommand(templates, 'list', "list the workspace's templates and the shipped ones").action(() =>
    printOperation('listTemplates', {}, (all) =>
      table(
        ['NAME', 'VERSION', 'SECONDS', 'SLOTS'],
        all.map((each) => [each.name, each.version || 'shipped', each.seconds, each.slots.map(slotLabel).join(', ')]),
        'No templates.',
      ),
    ),
  );

  subcommand(templates, 'show <name>', "print a template's HTML")
    .option('--version <number>', 'an earlier version; 0 is the shipped one', parseNumber)
    .action((template, { version }) =>
      printOperation('getTemplate', { template, version }, ({ html }) => [html.trimEnd()]),
    );

  subcommand(templates, 'remove <name>', 'remove a template; what was made or approved with it keeps it').action(
    (template) => printOperation('removeTemplate', { template }, ({ name }) => [`Removed "${name}".`]),
  );

  withRefs(subcommand(templates, 'render <name-or-file.html>', 'draw a template as a video or a still, with no run'))
    .requiredOption('--out <file>', 'a .mp4, .mov, .mkv or .webm video, or a .png or .jpg still')
    .option('--set <slot=value>', 'a media slot takes a path or a URL; with no text set, samples show', collectPairs)
    .option('--size <WxH>', 'in pixels (default: 1080x1920)', parseSize)
    .option('--seconds <number>', "in place of the template's own length", parseNumber)
    .option('--fps <number>', 'frames a second (default: 30)', parseNumber)
    .option('--at <seconds>', 'the moment of a still (default: when the most text shows)', parseNumber)
    .option('--brand', "use the workspace's brand, and its own template of that name")
    .option('--watch', 'draw it again whenever its files change')
    .addHelpText('after', RENDER_EXAMPLES)
    .action(async (source, options) => (await import('./render.ts')).renderTemplate(source, options));
}
