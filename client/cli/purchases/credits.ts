import type { Command } from 'commander';
import { signedAmount } from '../../../domain/purchases/funds.ts';
import type { Credits } from '../../../domain/workspaces/workspace.ts';
import type { ResultOf } from '../../sdk.ts';
import { parseNumber, subcommand } from '../options.ts';
import { EXIT, formatTime, table } from '../output.ts';
import { printOperation, printResult } from '../session.ts';

const balanceLines = ({ available, held, spent }: Credits) => [
  `${available} ${available === 1 ? 'credit' : 'credits'} available, ${held} held, ${spent} spent.`,
];

function ledgerTable(entries: ResultOf<'listLedger'>): string[] {
  const rows = entries.map((entry) => [
    ...[
      formatTime(entry.at),
      entry.kind + (entry.confirmed === false ? ' (unconfirmed)' : ''),
      signedAmount(entry),
      entry.available,
    ],
    entry.providerMicros === null ? '' : `$${(entry.providerMicros / 1e6).toFixed(4)}`,
    [entry.run, entry.model, entry.job, entry.confirmed === false && entry.purchase, entry.note]
      .filter(Boolean)
      .join(' '),
  ]);
  return table(['AT', 'KIND', 'CREDITS', 'AVAILABLE', 'COST', 'FOR'], rows, 'The ledger is empty.');
}

function brakeLines({ brakes }: ResultOf<'setBrake'>): string[] {
  if (brakes.length === 0) return ['Spending is on.'];
  return brakes.map(
    ({ scope, by, since }) =>
      `New spending is paused in ${scope === '*' ? 'every workspace (--all)' : 'this workspace'}, by ${by} since ${formatTime(since)}.`,
  );
}

export function addCreditCommands(program: Command): void {
  const credits = subcommand(program, 'credits', 'show the balance, add to it, or list the ledger').action(() =>
    printOperation('getCredits', {}, balanceLines),
  );

  subcommand(credits, 'grant', 'add credits, and resume the runs that were paused for them')
    .argument('<credits>', '1 credit is $0.01', parseNumber)
    .option('--id <key>', 'a grant with a key happens once')
    .action((amount, { id }) => printOperation('grantCredits', { credits: amount, key: id }, balanceLines));

  subcommand(credits, 'ledger', 'list grants, holds, charges and releases, newest first')
    .option('--limit <count>', 'how many', parseNumber)
    .action((page) => printOperation('listLedger', page, ledgerTable));

  subcommand(credits, 'reconcile', "set unconfirmed charges against the providers' own records now").action(() =>
    printOperation('reconcileCredits', {}, ({ billed, refunded, unclear }) => [
      `Unconfirmed charges: ${billed} billed, ${refunded} never billed and refunded, ${unclear} that the records do not settle.`,
    ]),
  );

  subcommand(credits, 'refund', 'refund an unconfirmed charge, on the record')
    .argument('<purchase>', 'its id, from `credits ledger`')
    .requiredOption('--reason <text>', 'why')
    .action((purchase, { reason }) => printOperation('refundPurchase', { purchase, reason }, balanceLines));

  const spend = subcommand(program, 'spend', 'pause or resume all new spending');
  for (const [name, description] of Object.entries({
    pause: 'buy nothing new; jobs already bought finish',
    resume: 'let paused runs go on',
  })) {
    subcommand(spend, name, description)
      .option('--all', 'in every workspace')
      .action(({ all }) =>
        printResult(
          (greenlight) => greenlight[all ? 'setInstallationBrake' : 'setBrake']({ paused: name === 'pause' }),
          brakeLines,
        ),
      );
  }

  subcommand(program, 'verify', 'check the ledger, and replay every project').action(() =>
    printResult(
      async (greenlight) => {
        const result = await greenlight.verify();
        if (!result.ok) process.exitCode = EXIT.failed;
        return result;
      },
      ({ ok, problems }) => (ok ? ['The ledger balances, and every project replays to its hash.'] : problems),
    ),
  );
}
