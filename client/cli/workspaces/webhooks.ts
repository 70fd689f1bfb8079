import type { Command } from 'commander';
import { WEBHOOK_EVENTS } from '../../../domain/workspaces/webhooks.ts';
import { collect, collectNumbers, parseNumber, subcommand } from '../options.ts';
import { formatTime, say, table } from '../output.ts';
import { printOperation } from '../session.ts';

export function addWebhookCommands(program: Command): void {
  const webhooks = subcommand(program, 'webhook', 'have runs and spending announced to your code, or to Slack');
  subcommand(webhooks, 'add <url>', 'add one, and show its signing secret this once')
    .option('--slack', 'send a line for people, with a link to the run')
    .option('--event <type>', `only these, of: ${WEBHOOK_EVENTS.join(', ')}`, collect)
    .option('--threshold <credits>', "announce when a month's spending reaches this", collectNumbers)
    .option('--allow-private', 'the address may be private, or plain HTTP')
    .action((url, { slack, event: events, threshold: thresholds, allowPrivate }) =>
      printOperation(
        'createWebhook',
        { url, format: slack ? 'slack' : 'json', events, thresholds, allowPrivate },
        ({ id, secret }) => {
          say(`Added ${id}. This secret verifies its messages, and cannot be shown again.`);
          return [secret];
        },
      ),
    );
  subcommand(webhooks, 'list', 'list them').action(() =>
    printOperation('listWebhooks', {}, (all) =>
      table(
        ['WEBHOOK', 'FORMAT', 'TO', 'EVENTS'],
        all.map(({ id, format, origin, events, gone }) => [id, format, origin, gone ? 'gone' : events.join(' ')]),
        'No webhooks.',
      ),
    ),
  );
  subcommand(webhooks, 'deliveries <id>', "list a webhook's messages, newest first")
    .option('--limit <count>', 'how many', parseNumber)
    .action((webhook, page) =>
      printOperation('listDeliveries', { webhook, ...page }, (all) =>
        table(
          ['AT', 'EVENT', 'RUN', 'STATE', 'TRIES', 'PROBLEM'],
          all.map((each) => [formatTime(each.at), each.type, each.run, each.state, each.attempts, each.problem ?? '']),
          'Nothing has been sent.',
        ),
      ),
    );
  subcommand(webhooks, 'remove <id>', 'remove one').action((webhook) =>
    printOperation('deleteWebhook', { webhook }, ({ id }) => [`Removed ${id}.`]),
  );
}
