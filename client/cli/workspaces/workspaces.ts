import type { Command } from 'commander';
import { Refusal } from '../../../domain/errors.ts';
import { count } from '../../../domain/words.ts';
import type { Erased } from '../../../store/workspaces/erasure.ts';
import { STARTING_CREDITS } from '../../../store/workspaces/workspaces.ts';
import type { Greenlight, ResultOf } from '../../sdk.ts';
import { number } from '../options.ts';
import { table } from '../output.ts';
import { report } from '../session.ts';

/** There is no undo, so it is never done on the name alone. */
export const erasing = (command: Command, erase: (greenlight: Greenlight, name: string) => Promise<Erased>) =>
  command.option('--confirm', 'it cannot be undone').action((name, { confirm }) => {
    if (!confirm) throw new Refusal('refused', 'This erases media and text for good. To go ahead, add --confirm.');
    return report(
      (greenlight) => erase(greenlight, name),
      ({ runs, assets }) => [
        `Erased it, with ${count(runs, 'run')} and ${count(assets, 'file')}. The ledger's amounts stay.`,
      ],
    );
  });

const workspaceTable = (all: ResultOf<'listWorkspaces'>) =>
  table(
    ['WORKSPACE', 'AVAILABLE', 'HELD', 'SPENT', 'REQUESTS/MIN', 'PLANS/MIN', 'APPROVALS/MIN'],
    all.map(({ name, available, held, spent, rates }) => [
      name,
      available,
      held,
      spent,
      rates.requests,
      rates.plans,
      rates.approvals,
    ]),
    'No workspaces.',
  );

const withRates = (command: Command) =>
  command
    .option('--requests <count>', 'requests a minute, for each key', number)
    .option('--plans <count>', 'plans a minute, for each key', number)
    .option('--approvals <count>', 'approvals a minute, for each key', number);

export function addWorkspaceCommands(program: Command): void {
  const workspaces = program.command('workspace').description('make, list and erase workspaces');
  workspaces
    .command('list')
    .description('list them')
    .option('--limit <count>', 'how many', number, 1000)
    .action((page) => report((greenlight) => greenlight.listWorkspaces(page), workspaceTable));
  withRates(workspaces.command('create <name>').description('make one, if it is new'))
    .option('--credits <credits>', 'what a new one starts with', number, STARTING_CREDITS)
    .action((workspace, { credits, ...rates }) =>
      report(
        (greenlight) => greenlight.putWorkspace({ workspace, credits, rates }),
        (made) => workspaceTable([made]),
      ),
    );
  // Acting in it, so that a mistyped name is refused, and makes nothing.
  withRates(workspaces.command('set <name>').description('change its limits')).action((workspace, rates) =>
    report(
      (greenlight) => greenlight.putWorkspace({ workspace, rates }),
      (made) => workspaceTable([made]),
      { workspace },
    ),
  );
  erasing(
    workspaces.command('erase <name>').description('erase its media, text, members and schedules'),
    (greenlight, workspace) => greenlight.eraseWorkspace({ workspace }),
  );
}
