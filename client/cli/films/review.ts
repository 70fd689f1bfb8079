import type { Command } from 'commander';
import { refuse } from '../../../domain/errors.ts';
import { quoted } from '../../../domain/words.ts';
import type { Greenlight, RunView } from '../../sdk.ts';
import { parseNumber, subcommand, withApproval } from '../options.ts';
import { onTerminal } from '../output.ts';
import { actAndDrive, type DriveOptions } from '../runs/drive.ts';

/** A shot's number, or the name of a character or place. */
async function pieceCalled(greenlight: Greenlight, film: { run: string; step?: number }, name: string, part?: string) {
  const [, shot] = /^(?:shot[ -])?(\d+)$/i.exec(name) ?? [];
  if (shot) return { ...film, shot: Number(shot), part };
  const { references } = await greenlight.getFilm(film);
  const found = references.find((each) => [each.part, each.name.toLowerCase()].includes(name.toLowerCase()));
  if (!found) refuse(`The film has no shot, and no reference still, called ${quoted(name)}.`);
  return { ...film, shot: 0, part: found.part };
}

/** The commands that change a film: at a stop, or by making a new version of it. */
export function addReviewCommands(films: Command): void {
  const changing = (name: string, description: string) =>
    withApproval(subcommand(films, name, description)).option(
      '--step <number>',
      'if the run makes several',
      parseNumber,
    );
  const drive = (options: DriveOptions, act: (greenlight: Greenlight) => Promise<RunView>) =>
    actAndDrive({ ...options, prompts: onTerminal && !options.detach, planOnly: true }, [], act);

  changing('continue <run>', 'go on from the stop that it is waiting at').action((run, { step, ...options }) =>
    drive(options, async (greenlight) => {
      const { stop } = await greenlight.getFilm({ run, step });
      if (!stop) refuse('The film is not waiting at a stop for review.');
      return greenlight.continueFilm({ run, step, stage: stop.stage });
    }),
  );

  changing('redo <run> <shot>', 'buy another take of a shot, or at a stop, of a character or place')
    .option('--notes <words>', 'what to do differently')
    .option('--part <part>', 'at a stop: end, clip or lipsync, to keep what comes before it')
    .action((run, name, { step, part, notes, ...options }) =>
      drive(options, async (greenlight) =>
        greenlight.redoTake({ ...(await pieceCalled(greenlight, { run, step }, name, part)), notes }),
      ),
    );

  changing('take <run> <shot> <take>', 'put another of its takes in the film, for free')
    .option('--part <part>', 'still, end, clip or lipsync, if not the one that is seen')
    .action((run, name, take, { step, part, ...options }) =>
      drive(options, async (greenlight) =>
        greenlight.chooseTake({ ...(await pieceCalled(greenlight, { run, step }, name, part)), take: Number(take) }),
      ),
    );
}
