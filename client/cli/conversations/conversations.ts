import type { Command } from 'commander';
import { FEEDBACK_ASPECTS } from '../../../domain/conversations/feedback.ts';
import type { Greenlight } from '../../sdk.ts';
import { collect, number } from '../options.ts';
import { report, withGreenlight } from '../session.ts';
import {
  type ConversationView,
  conversationLines,
  conversationTable,
  feedbackFrom,
  feedbackTable,
  foundLines,
} from './lines.ts';

export function addConversationCommands(program: Command): void {
  program
    .command('chat')
    .description('talk to the agent about a project, turn by turn')
    .option('--project <name>', 'carry on its latest conversation; it is created if it is new')
    .option('--conversation <id>', 'carry on this one')
    .option('--new', 'begin a new conversation')
    .option('--media <file>', 'append a file to the timeline with the first request', collect)
    .option('--ref <file>', 'give the first request a file to use', collect)
    .action(async (options) => {
      const { chat } = await import('./chat.ts');
      await withGreenlight((greenlight) => chat(greenlight, options), { startsWork: true });
    });

  const conversations = program
    .command('conversation')
    .description('list, search, fork, reset and hand off conversations');
  const shows = (
    name: string,
    description: string,
    call: (greenlight: Greenlight, conversation: string, options: never) => Promise<ConversationView>,
  ) =>
    conversations
      .command(`${name} <conversation>`)
      .description(description)
      .action((conversation, options) =>
        report((greenlight) => call(greenlight, conversation, options as never), conversationLines),
      );

  conversations
    .command('list')
    .description('the most recently used first')
    .option('--project <name>', 'only those on this project')
    .action((filter) => report((greenlight) => greenlight.listConversations(filter), conversationTable));
  conversations
    .command('new <project>')
    .description('begin one on a project, which is created if it is new')
    .option('--title <text>', 'its first request by default')
    .action((project, options) =>
      report((greenlight) => greenlight.startConversation({ project, ...options }), conversationLines),
    );
  conversations
    .command('search <words>')
    .description('find turns in any conversation')
    .action((words) => report((greenlight) => greenlight.searchConversations({ words }), foundLines));

  shows('show', 'its turns, and how full its context is', (greenlight, conversation) =>
    greenlight.getConversation({ conversation }),
  );
  shows('compact', 'keep only a summary and the decisions of its turns in view', (greenlight, conversation) =>
    greenlight.compactConversation({ conversation }),
  );
  shows('fork', 'go another way, on a copy of the project', (greenlight, conversation, options: { turn?: number }) =>
    greenlight.forkConversation({ conversation, ...options }),
  )
    .option('--turn <number>', 'the last by default', number)
    .option('--project <name>', "the copy's name");
  shows('reset', 'go back to a turn, restoring its revision', (greenlight, conversation, { turn }: { turn: number }) =>
    greenlight.resetConversation({ conversation, turn }),
  ).requiredOption('--turn <number>', 'the last turn to keep', number);
  shows(
    'handoff',
    'carry on in a new conversation, from a note',
    (
      greenlight,
      conversation,
      { decision: decisions, ...note }: { goal?: string; decision?: string[]; left?: string[] },
    ) => greenlight.handOffConversation({ conversation, decisions, ...note }),
  )
    .option('--goal <text>', 'the first request by default')
    .option('--decision <text>', 'one that stands; by default, those of its turns', collect)
    .option('--left <text>', "something still to do; by default, the last turn's unfinished steps", collect);

  const feedback = program
    .command('feedback')
    .description('list, give or delete the feedback that the planner reads')
    .action(() => report((greenlight) => greenlight.listFeedback(), feedbackTable));
  feedback
    .command('add <text>')
    .description(`one of ${FEEDBACK_ASPECTS.join(', ')}, or a sentence`)
    .option('--run <run>', 'the run that it is about')
    .action((said, { run }) =>
      report(
        (greenlight) => greenlight.giveFeedback({ run, ...feedbackFrom(said) }),
        ({ id }) => [`Kept as ${id}.`],
      ),
    );
  feedback
    .command('delete <feedback>')
    .description('forget it')
    .action((id) =>
      report(
        (greenlight) => greenlight.deleteFeedback({ feedback: id }),
        () => ['Forgotten.'],
      ),
    );
}
