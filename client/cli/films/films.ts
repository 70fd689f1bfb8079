import type { Command } from 'commander';
import { refuse } from '../../../domain/errors.ts';
import { textsOf } from '../../../domain/films/languages.ts';
import { count, quoted } from '../../../domain/words.ts';
import type { FilmView } from '../../../operations/films/films.ts';
import { parseNumber, subcommand } from '../options.ts';
import { bold, table } from '../output.ts';
import { printOperation, printResult } from '../session.ts';
import { addReviewCommands } from './review.ts';

const DIRECTED = { model: 'directed by the model', offline: 'directed offline', kept: "on an earlier film's board" };

/** The takes of the picture that is seen which can be chosen. The one in the film is starred. */
function takesOf(takes: FilmView['shots'][number]['takes']): string {
  const seen = ['lipsync', 'clip', 'still'].find((part) => takes.some((each) => each.part === part && each.kept));
  const usable = takes.filter(({ part, asset, problems }) => part === seen && asset && problems.length === 0);
  return usable.map(({ take, kept }) => `${take}${kept ? '*' : ''}`).join(' ');
}

function filmLines({ id, board, shots, tier, director, project, stop }: FilmView): string[] {
  const rows = shots.map(({ number: shot, status, takes, spent }, index) => {
    const pictures = takes.filter(({ part }) => part === 'still' || part === 'clip');
    const score = pictures.findLast(({ kept, score }) => kept && score !== null)?.score ?? '';
    const { seconds = 0, prompt = '' } = board.shots[index] ?? {};
    return [shot, status.replace('_', ' '), seconds, takesOf(takes), score, spent, quoted(prompt)];
  });
  const made = shots.filter(({ status }) => status === 'made').length;
  return [
    `${bold(board.title)} (${id}): ${tier} tier, ${DIRECTED[director]}, ${made} of ${count(shots.length, 'shot')} made`,
    ...table(['SHOT', 'STATUS', 'SECONDS', 'TAKES', 'SCORE', 'CREDITS', 'PICTURE'], rows),
    ...(stop ? [`It is waiting at its ${stop.stage} stop.`] : []),
    ...(project ? [`Its project is ${quoted(project, 200)}.`] : []),
  ];
}

const EXAMPLES = `
Examples:
  greenlight film board RUN > board.json && $EDITOR board.json && greenlight answer RUN "$(cat board.json)"
  greenlight run "remake shot 3 with warmer light"
  greenlight run "move the film up a tier, and stop after the keyframes"
  greenlight film redo RUN 2 --notes "from further away"
  greenlight film take RUN 2 1`;

export function addFilmCommands(program: Command): void {
  const films = subcommand(program, 'film', 'list films, review one, and choose its takes');
  films.addHelpText('after', EXAMPLES);
  const about = (name: string, description: string) =>
    subcommand(films, `${name} <run>`, description).option('--step <number>', 'if the run makes several', parseNumber);

  subcommand(films, 'list', "list the workspace's films, with their ids").action(() =>
    printOperation('listFilms', {}, (all) =>
      table(
        ['FILM', 'RUN', 'TIER', 'TITLE', 'PROJECT'],
        all.map(({ id, run, tier, title, project }) => [id, run, tier, quoted(title), project ?? 'unfinished']),
        'No films yet.',
      ),
    ),
  );

  about('show', "list its shots, with each one's progress, takes and score").action((run, options) =>
    printOperation('getFilm', { run, ...options }, filmLines),
  );

  about('board', 'print its board as JSON, to read or to edit').action((run, options) =>
    printResult(
      async (greenlight) => (await greenlight.getFilm({ run, ...options })).board,
      (board) => [JSON.stringify(board, null, 2)],
    ),
  );

  about('lines', 'print its words as JSON, for you to fill in their translations').action((run, options) =>
    printResult(
      async (greenlight) => {
        const { shots } = (await greenlight.getFilm({ run, ...options })).board;
        return Object.fromEntries(shots.flatMap(textsOf).map((text) => [text, '']));
      },
      (words) => [JSON.stringify(words, null, 2)],
    ),
  );

  about('sheet', 'write a contact sheet of its shots so far')
    .requiredOption('--out <file>', 'a .png or .jpg')
    .option('--cast', 'show its reference stills instead')
    .option('--from <shot>', 'the first shot, when one sheet cannot hold them all', parseNumber)
    .action((run, options) =>
      printOperation('exportContactSheet', { run, ...options }, ({ path, from, to, shots }) => [
        `${path}: ${options.cast ? 'references' : 'shots'} ${from} to ${to} of ${shots}`,
      ]),
    );

  about('preview', 'write its first scene, when it has stopped there')
    .requiredOption('--out <file>', 'an .mp4')
    .action((run, { out, step }) =>
      printResult(
        async (greenlight) => {
          const { stop } = await greenlight.getFilm({ run, step });
          if (!stop?.preview) refuse('The film is not waiting at its first scene.');
          return greenlight.exportRun({ run, out });
        },
        (written) => written.map(({ path }) => path),
      ),
    );

  addReviewCommands(films);
}
