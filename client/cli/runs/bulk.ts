import type { Command } from 'commander';
import type { z } from 'zod';
import { Refusal } from '../../../domain/errors.ts';
import { count, quoted } from '../../../domain/words.ts';
import type { BulkResults } from '../../../operations/runs/bulk.ts';
import type { runFilter } from '../../../operations/runs/filter.ts';
import type { Greenlight } from '../../sdk.ts';
import { collectPairs, parseNumber, subcommand, withPeriod } from '../options.ts';
import { table } from '../output.ts';
import { printResult } from '../session.ts';

type Filter = z.input<typeof runFilter>;

export const withFilter = (command: Command) =>
  withPeriod(command)
    .option('--status <status>', 'only those with this status')
    .option('--open', 'only those that have not ended')
    .option(
      '--waiting <reason>',
      'person, credits, brake, turn, provider, provider_queue, provider_error, provider_account, restore, no_worker or any',
    )
    .option('--project <name>', 'only those on this project')
    .option('--member <name>', 'only those that this member started')
    .option('--schedule <id>', 'only those that this schedule started')
    .option('--metadata <name=value>', 'only those with this in their metadata', collectPairs)
    .option('--min-credits <credits>', 'only those that have spent at least this', parseNumber)
    .option('--max-credits <credits>', 'only those that have spent at most this', parseNumber);

function resultLines(runs: BulkResults['runs']): string[] {
  const rows = runs.map(({ run, outcome, request, detail }) => [run, outcome, quoted(request, 40), detail]);
  const would = runs.filter(({ outcome }) => outcome === 'would').length;
  const ending = would ? [`Nothing was changed. Without --dry-run, this acts on ${count(would, 'run')}.`] : [];
  return [...table(['RUN', 'OUTCOME', 'REQUEST', 'DETAIL'], rows, 'No run matches.'), ...ending];
}

/** `greenlight runs FILTERS cancel`. The filters are those of `runs` itself, wherever they come on the command line. */
export function addBulkCommands(runs: Command): void {
  type Act = (
    greenlight: Greenlight,
    input: { filter: Filter; dryRun?: boolean; before?: string },
    command: Command,
  ) => Promise<BulkResults>;
  const add = (usage: string, description: string, act: Act) => {
    const command = subcommand(runs, usage, description);
    return command
      .option('--dry-run', 'say what would be done, and do nothing')
      .option('--all', 'with no filter')
      .action(() => {
        const [{ limit: _, ...filter }, { dryRun, all }] = [runs.opts(), command.opts()];
        if (runs.getOptionValueSource('limit') === 'cli')
          throw new Refusal('bad_input', '--limit only shortens a list. Narrow the filter instead.');
        if (Object.keys(filter).length === 0 && !all) throw new Refusal('bad_input', 'Give a filter, or --all.');
        return printResult(async (greenlight) => {
          const results = [];
          for (let before: string | undefined | null; before !== null; ) {
            const page: BulkResults = await act(greenlight, { filter, dryRun, before }, command);
            results.push(...page.runs);
            before = page.next;
          }
          return results;
        }, resultLines);
      });
  };

  add('cancel', 'cancel every unfinished run that matches', (greenlight, input) => greenlight.cancelRuns(input));
  add('retry', 'retry every failed or cancelled run that matches', (greenlight, input) => greenlight.retryRuns(input));
  add(
    'answer <answer>',
    'pick the option that starts with these words, in every run that matches',
    (greenlight, input, command) =>
      greenlight.answerRuns({ ...input, answer: command.args[0] ?? '', question: command.opts().question }),
  ).option('--question <words>', 'only questions with these words; the answer may then be free text');
}
