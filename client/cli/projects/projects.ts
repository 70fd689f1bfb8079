import type { Command } from 'commander';
import { quoted } from '../../../domain/words.ts';
import type { ProjectView } from '../../sdk.ts';
import { readJson } from '../input.ts';
import { parseNumber } from '../options.ts';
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

const EDIT_EXAMPLE = `
Example:
  greenlight project edit talk '[{"tool": "timeline.delete", "input": {"target": {"by": "name", "name": "intro"}}}]'`;

export function addProjectCommands(program: Command): void {
  const projects = program.command('project').description('show, edit, restore and export a project');

  projects
    .command('list')
    .description('list projects, the most recently saved first')
    .option('--limit <count>', 'how many', parseNumber)
    .action((page) =>
      printOperation('listProjects', page, (all) =>
        table(
          ['SAVED', 'REVISION', 'NAME'],
          all.map((each) => [formatTime(each.savedAt), each.revision, each.name]),
          'No projects.',
        ),
      ),
    );

  projects
    .command('show <name>')
    .description('show its timeline')
    .option('--revision <number>', 'as it was then', parseNumber)
    .action((project, { revision }) => printOperation('getProject', { project, revision }, projectLines));

  projects
    .command('history <name>')
    .description('list its revisions')
    .action((project) =>
      printOperation('getHistory', { project }, (all) =>
        table(
          ['REVISION', 'SAVED', 'BY', 'HASH', 'CHANGE'],
          all.map((each) => [
            each.revision,
            formatTime(each.at),
            each.run ?? each.author,
            each.hash.slice(0, 12),
            each.summary,
          ]),
          '',
        ),
      ),
    );

  projects
    .command('restore <name>')
    .description('bring back an earlier revision, as a new one')
    .argument('<revision>', 'from `project history`', parseNumber)
    .action((project, revision) => printOperation('restoreRevision', { project, revision }, projectLines));

  projects
    .command('copy <name> [copy]')
    .description('make a new project with the same timeline')
    .action((project, name) => printOperation('copyProject', { project, name }, projectLines));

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

  projects
    .command('export <name>')
    .description('render it, or write its captions or an OpenTimelineIO file')
    .requiredOption(
      '--out <file>',
      'the extension picks the format: .mp4 .mov .mkv .webm .mp3 .wav .m4a .srt .vtt .otio',
    )
    .option('--revision <number>', 'as it was then', parseNumber)
    .action((project, options) =>
      printResult(
        async (greenlight) => ({ outputs: await greenlight.exportProject({ project, ...options }) }),
        ({ outputs }) => outputs.map(({ path }) => path),
      ),
    );

  withEraseAction(
    projects.command('delete <name>').description('erase it, its runs, and the media that nothing else uses'),
    (greenlight, project) => greenlight.deleteProject({ project }),
  );

  program
    .command('library')
    .description('list the media library, newest first')
    .option('--limit <count>', 'how many', parseNumber)
    .action((page) =>
      printOperation('listAssets', page, (assets) =>
        table(
          ['ASSET', 'KIND', 'SECONDS', 'MADE BY', 'NAME'],
          assets.map(({ id, kind, seconds, origin, name }) => [
            id,
            kind,
            rounded(seconds),
            origin?.model ?? '',
            quoted(name),
          ]),
          'The library is empty.',
        ),
      ),
    );
}
