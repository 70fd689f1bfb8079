import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { Refusal } from '../../../domain/errors.ts';
import { count } from '../../../domain/words.ts';
import type { Greenlight, ResultOf } from '../../sdk.ts';
import { subcommand, withPeriod } from '../options.ts';
import { bold, formatTime, table, wantsJson } from '../output.ts';
import { printOperation, withGreenlight } from '../session.ts';

const usd = (dollars: number) => `$${dollars.toFixed(4)}`;

const DIFFERENCES = {
  not_in_books: 'billed, not in our books',
  not_billed: 'in our books, not billed',
  other_amount: 'another amount',
};

function billingLines({ accounts, differences }: NonNullable<ResultOf<'getReport'>['billing']>): string[] {
  const exact = (dollars: number) => `$${dollars.toFixed(6)}`;
  const wasRead = accounts.some(({ noRecords }) => !noRecords);
  return [
    '',
    ...accounts.map(({ provider, keyOf, jobs, noRecords }) => {
      const whose = `${provider}, ${keyOf ? `the key of ${keyOf}` : "the installation's key"}: ${count(jobs, 'job')}`;
      return noRecords ? `${whose} not compared. ${noRecords}` : `${whose} compared with its billing records.`;
    }),
    ...table(
      ['DIFFERENCE', 'AT', 'PROVIDER', 'MODEL', 'JOB', 'BOOKS', 'BILLED', 'RUN'],
      differences.map((each) => [
        ...[DIFFERENCES[each.kind], formatTime(each.at), each.provider, each.model, each.job],
        ...[exact(each.bookedDollars), exact(each.billedDollars), each.run],
      ]),
      wasRead ? 'The records that were read agree with our books.' : 'Nothing could be compared.',
    ),
  ];
}

function reportLines(month: ResultOf<'getReport'>): string[] {
  const { granted, credits, dollars, models, unconfirmed, tokens, billing } = month;
  return [
    `${bold(month.month)}: ${credits} ${credits === 1 ? 'credit' : 'credits'} spent, ${granted} granted; ${usd(dollars)} at providers.`,
    '',
    ...table(
      ['PROVIDER', 'MODEL', 'PURCHASES', 'CREDITS', 'COST'],
      models.map((each) => [each.provider, each.model, each.purchases, each.credits, usd(each.dollars)]),
      'Nothing was bought.',
    ),
    '',
    ...table(
      ['UNCONFIRMED', 'MODEL', 'JOB', 'CREDITS', 'RUN'],
      unconfirmed.map((each) => [formatTime(each.at), each.model, each.job ?? '', each.credits, each.run]),
      'No charge is unconfirmed.',
    ),
    '',
    ...table(
      ['LANGUAGE MODEL', 'ROLE', 'CALLS', 'TOKENS IN', 'TOKENS OUT'],
      tokens.map((each) => [each.model, each.role, each.calls, each.inputTokens, each.outputTokens]),
      'No language model was called.',
    ),
    ...(billing ? billingLines(billing) : []),
  ];
}

const formatOption = () => new Option('--format <format>').choices(['table', 'csv']).default('table');

type CsvWriters = typeof import('../../../operations/workspaces/report-csv.ts');

async function printCsv(text: (greenlight: Greenlight, writers: CsvWriters) => Promise<string>): Promise<void> {
  if (wantsJson) throw new Refusal('bad_input', 'Give either --format csv or --json.');
  const writers = await import('../../../operations/workspaces/report-csv.ts');
  await withGreenlight({}, async (greenlight) =>
    pipeline([await text(greenlight, writers)], process.stdout, { end: false }),
  );
}

const spendingLines = (all: ResultOf<'getSpending'>) =>
  table(
    ['PERIOD', 'CREDITS', 'COST', 'NAME'],
    all.map(({ period, credits, dollars, name }) => [period, credits, usd(dollars), name ?? '-']),
    'Nothing was spent.',
  );

export function addReportCommands(program: Command): void {
  subcommand(program, 'report [month]', "a UTC month, such as 2027-01, in credits, providers' dollars and tokens")
    .option('--all', 'every workspace, as an invoice has it')
    .option('--compare', "list each job on which our books and a provider's billing records differ")
    .addOption(formatOption())
    .action((month, { all, compare, format }) =>
      format === 'csv'
        ? printCsv((greenlight, { reportCsv }) => greenlight.getReport({ month, all, compare }).then(reportCsv))
        : printOperation('getReport', { month, all, compare }, reportLines),
    );

  withPeriod(subcommand(program, 'spending', 'spend over time'))
    .option('--by <what>', 'project, model, schedule, or metadata.KEY such as metadata.customer')
    .option('--per <period>', 'day or month')
    .addOption(formatOption())
    .action(({ format, ...input }) =>
      format === 'csv'
        ? printCsv((greenlight, { spendingCsv }) => greenlight.getSpending(input).then(spendingCsv))
        : printOperation('getSpending', input, spendingLines),
    );

  withPeriod(subcommand(program, 'audit', "write every run's record, and changes to access and settings"))
    .addOption(new Option('--format <format>').choices(['jsonl', 'csv']).default('jsonl'))
    .action(({ format, ...period }) =>
      withGreenlight({}, async (greenlight) => {
        if (wantsJson) throw new Refusal('bad_input', 'An audit is many values, one a line. Leave out --json.');
        const { auditText } = await import('../../../operations/workspaces/audit-export.ts');
        await pipeline(
          auditText(format, (page) => greenlight.listAudit({ ...period, ...page })),
          process.stdout,
          { end: false },
        );
      }),
    );
}
