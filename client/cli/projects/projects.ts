import type { Command } from 'commander';
import { quoted } from '../../../domain/words.ts';
import type { ProjectView, ResultOf } from '../../sdk.ts';
import { readJson } from '../input.ts';
import { parseNumber, subcommand } from '../options.ts';
import { bold, formatTime, rounded, table } from '../output.ts';
import { printOperation, printResult } from '../session.ts';
import { withEraseAction } from '../workspaces/workspaces.ts';

export function projectLines({ name, revision, hash, width, height, fps, seconds, items }: ProjectView): string[] {
  const rows = items.map((item) => [item.id, item.kind, rounded(item.start), rounded(item.seconds), item.name]);
  return [
    `${bold(name)}, revision ${revision} (${hash.slice(0, 12)}): ${width}×${height}, ${rounded(fps)} fps, ${rounded(seconds)} s`,
    ...table(['ITEM', 'KIND', 'START', 'SECONDS', 'NAME'], rows, 'The timeline is empty.'),
  ];
}

function editedLines(edited: ProjectView & { reworked: string | null }): string[] {
  const ask = [
    "You reworked a run's edit. What was off: timing, audio, pacing, content, preference, or in a sentence?",
    `  greenlight feedback add --run ${edited.reworked} "TEXT"`,
  ];
  return [...projectLines(edited), ...(edited.reworked ? ask : [])];
}

function projectTable(all: ResultOf<'listProjects'>): string[] {
  const rows = all.map(({ savedAt, revision, name }) => [formatTime(savedAt), revision, name]);
  return table(['SAVED', 'REVISION', 'NAME'], rows, 'No projects.');
}

function historyTable(all: ResultOf<'getHistory'>): string[] {
  const rows = all.map((each) => [
    each.revision,
    formatTime(each.at),
    each.run ?? each.author,
    each.hash.slice(0, 12),
    each.summary,
  ]);
  return table(['REVISION', 'SAVED', 'BY', 'HASH', 'CHANGE'], rows);
}

function assetTable(all: ResultOf<'listAssets'>): string[] {
  const rows = all.map((each) => [each.id, each.kind, rounded(each.seconds), each.origin?.model, quoted(each.name)]);
  return table(['ASSET', 'KIND', 'SECONDS', 'MADE BY', 'NAME'], rows, 'The library is empty.');
}

const EDIT_EXAMPLE = `
Example:
  greenlight project edit talk '[{"tool": "timeline.delete", "input": {"target": {"by": "name", "name": "intro"}}}]'`;

export function addProjectCommands(program: Command): void {
  const projects = subcommand(program, 'project', 'show, edit, restore and export a project');

  subcommand(projects, 'list', 'list projects, the most recently saved first')
    .option('--limit <count>', 'how many', parseNumber)
    .action((page) => printOperation('listProjects', page, projectTable));

  subcommand(projects, 'show <name>', 'show its timeline')
    .option('--revision <number>', 'as it was then', parseNumber)
    .action((project, { revision }) => printOperation('getProject', { project, revision }, projectLines));

  subcommand(projects, 'history <name>', 'list its revisions').action((project) =>
    printOperation('getHistory', { project }, historyTable),
  );

  subcommand(projects, 'restore <name>', 'bring back an earlier revision, as a new one')
    .argument('<revision>', 'from `project history`', parseNumber)
    .action((project, revision) => printOperation('restoreRevision', { project, revision }, projectLines));

  subcommand(projects, 'copy <name> [copy]', 'make a new project with the same timeline').action((project, name) =>
    printOperation('copyProject', { project, name }, projectLines),
  );

  projects
    .command('edit <name> <steps>')
    .description('apply your own tool calls as one revision: JSON, a file of it, or - for standard input')
    .option('--base <revision>', 'refuse if the project has moved on from this revision', parseNumber)
    .addHelpText('after', EDIT_EXAMPLE)
    .action((project, steps, { base }) =>
      printResult(
        async (greenlight) => greenlight.editProject({ project, base, steps: await readJson(steps) }),
        editedLines,
      ),
    );

  subcommand(projects, 'export <name>', 'render it, or write its captions or an OpenTimelineIO file')
    .requiredOption(
      '--out <file>',
      'the extension picks the format: .mp4 .mov .mkv .webm .mp3 .wav .m4a .srt .vtt .otio .otioz, .jpg or .png for a thumbnail, .txt for the chapters',
    )
    .option('--revision <number>', 'as it was then', parseNumber)
    .action((project, options) =>
      printResult(
        async (greenlight) => ({ outputs: await greenlight.exportProject({ project, ...options }) }),
        ({ outputs }) => outputs.map(({ path }) => path),
      ),
    );

  withEraseAction(
    subcommand(projects, 'delete <name>', 'erase it, its runs, and the media that nothing else uses'),
    (greenlight, project) => greenlight.deleteProject({ project }),
  );

  const library = subcommand(program, 'library', 'list the media library, newest first')
    .option('--search <words>', 'only files with these words in their name or prompt')
    .option('--limit <count>', 'how many', parseNumber)
    .action((page) => printOperation('listAssets', page, assetTable));

  withEraseAction(subcommand(library, 'delete <asset>', 'erase a file that nothing uses'), (greenlight, asset) =>
    greenlight.deleteAsset({ asset }),
  );
}
