import type { Command } from 'commander';
import type { ResultOf } from '../../sdk.ts';
import { parseNumber, subcommand } from '../options.ts';
import { formatTime, table } from '../output.ts';
import { printOperation } from '../session.ts';

export function ruleTable(rules: ResultOf<'listRules'>): string[] {
  const rows = rules.map(({ id, kind, skill, mostCredits, used, monthly, by, revokedAt, pausedAt }) => [
    ...[id, skill ?? (kind === 'schedule' ? 'a schedule' : 'anything'), mostCredits, `${used} of ${monthly}`, by],
    revokedAt ? `revoked ${formatTime(revokedAt)}` : pausedAt && `paused ${formatTime(pausedAt)}`,
  ]);
  return table(
    ['RULE', 'COVERS', 'UP TO', 'THIS MONTH', 'GIVEN BY', ''],
    rows,
    'No standing approvals: all spending waits for a person.',
  );
}

export function addRuleCommands(program: Command): void {
  const rules = subcommand(program, 'rules', 'list, give or revoke standing approvals').action(() =>
    printOperation('listRules', {}, ruleTable),
  );

  subcommand(rules, 'add', 'approve in advance: one skill always, or any plan up to an amount')
    .option('--skill <skill>', 'such as image, voice or film')
    .option('--up-to <credits>', "a plan's worst case; 200 is $2", parseNumber)
    .requiredOption('--monthly <credits>', 'the most that it may let through in a month', parseNumber)
    .option('--confirm', 'confirm a rule that reaches a confirmation line')
    .action((terms) => printOperation('addRule', terms, (rule) => ruleTable([rule])));

  subcommand(rules, 'take-over <rule>', 'make a standing approval yours, which ends its pause').action((rule) =>
    printOperation('takeOverRule', { rule }, (taken) => ruleTable([taken])),
  );

  subcommand(rules, 'revoke <rule>', 'end a standing approval').action((rule) =>
    printOperation('revokeRule', { rule }, (revoked) => ruleTable([revoked])),
  );
}
