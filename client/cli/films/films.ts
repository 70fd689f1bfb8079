import type { Command } from 'commander';
import { count, quoted } from '../../../domain/words.ts';
import type { FilmView } from '../../../operations/films/films.ts';
import { parseNumber, subcommand } from '../options.ts';
import { bold, table } from '../output.ts';
import { printOperation, printResult } from '../session.ts';

const DIRECTED = { model: 'directed by the model', offline: 'directed offline', kept: "on an earlier film's board" };

function filmLines({ board, shots, tier, director, project }: FilmView): string[] {
  const rows = shots.map(({ number: shot, status, takes, spent }, index) => {
    const pictures = takes.filter(({ part }) => part === 'still' || part === 'clip');
    const score = pictures.findLast(({ kept, score }) => kept && score !== null)?.score ?? '';
    const { seconds = 0, prompt = '' } = board.shots[index] ?? {};
    const lastTake = Math.max(0, ...pictures.map(({ take }) => take));
    return [shot, status.replace('_', ' '), seconds, lastTake, score, spent, quoted(prompt)];
  });
  const made = shots.filter(({ status }) => status === 'made').length;
  return [
    `${bold(board.title)}: ${tier} tier, ${DIRECTED[director]}, ${made} of ${count(shots.length, 'shot')} made`,
    ...table(['SHOT', 'STATUS', 'SECONDS', 'TAKES', 'SCORE', 'CREDITS', 'PICTURE'], rows),
    ...(project ? [`Its project is ${quoted(project, 200)}.`] : []),
  ];
}

const EXAMPLES = `
Examples:
  greenlight film board RUN > board.json && $EDITOR board.json && greenlight answer RUN "$(cat board.json)"
  greenlight run "remake shot 3 with warmer light"
  greenlight run "move the film up a tier"`;

export function addFilmCommands(program: Command): void {
  const films = subcommand(program, 'film', "show a film's shots, board and contact sheet");
  films.addHelpText('after', EXAMPLES);
  const about = (name: string, description: string) =>
    subcommand(films, `${name} <run>`, description).option('--step <number>', 'if the run makes several', parseNumber);

  about('show', "list its shots, with each one's progress, takes and score").action((run, options) =>
    printOperation('getFilm', { run, ...options }, filmLines),
  );

  about('board', 'print its board as JSON, to read or to edit').action((run, options) =>
    printResult(
      async (greenlight) => (await greenlight.getFilm({ run, ...options })).board,
      (board) => [JSON.stringify(board, null, 2)],
    ),
  );

  about('sheet', 'write a contact sheet of its shots so far')
    .requiredOption('--out <file>', 'a .png or .jpg')
    .option('--from <shot>', 'the first shot, when one sheet cannot hold them all', parseNumber)
    .action((run, options) =>
      printOperation('exportContactSheet', { run, ...options }, ({ path, from, to, shots }) => [
        `${path}: shots ${from} to ${to} of ${shots}`,
      ]),
    );
}
