import type { Command } from 'commander';
import { FEEDBACK_ASPECTS } from '../../../domain/conversations/feedback.ts';
import type { Greenlight } from '../../sdk.ts';
import { collect, parseNumber } from '../options.ts';
import { printOperation, printResult, withGreenlight } from '../session.ts';
import {
  type ConversationView,
  conversationLines,
  conversationTable,
  feedbackFrom,
  feedbackTable,
  searchResultLines,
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
  const addCommand = (
    name: string,
    description: string,
    call: (greenlight: Greenlight, conversation: string, options: never) => Promise<ConversationView>,
  ) =>
    conversations
      .command(`${name} <conversation>`)
      .description(description)
      .action((conversation, options) =>
        printResult((greenlight) => call(greenlight, conversation, options as never), conversationLines),
      );

  conversations
    .command('list')
    .description('the most recently used first')
    .option('--project <name>', 'only those on this project')
    .action((filter) => printOperation('listConversations', filter, conversationTable));
  conversations
    .command('new <project>')
    .description('begin one on a project, which is created if it is new')
    .option('--title <text>', 'its first request by default')
    .action((project, options) => printOperation('startConversation', { project, ...options }, conversationLines));
  conversations
    .command('search <words>')
    .description('find turns in any conversation')
    .action((words) => printOperation('searchConversations', { words }, searchResultLines));

  addCommand('show', 'its turns, and how full its context is', (greenlight, conversation) =>
    greenlight.getConversation({ conversation }),
  );
  addCommand('compact', 'keep only a summary and the decisions of its turns in view', (greenlight, conversation) =>
    greenlight.compactConversation({ conversation }),
  );
  addCommand(
    'fork',
    'go another way, on a copy of the project',
    (greenlight, conversation, options: { turn?: number }) => greenlight.forkConversation({ conversation, ...options }),
  )
    .option('--turn <number>', 'the last by default', parseNumber)
    .option('--project <name>', "the copy's name");
  addCommand(
    'reset',
    'go back to a turn, restoring its revision',
    (greenlight, conversation, { turn }: { turn: number }) => greenlight.resetConversation({ conversation, turn }),
  ).requiredOption('--turn <number>', 'the last turn to keep', parseNumber);
  addCommand(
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
    .action(() => printOperation('listFeedback', {}, feedbackTable));
  feedback
    .command('add <text>')
    .description(`one of ${FEEDBACK_ASPECTS.join(', ')}, or a sentence`)
    .option('--run <run>', 'the run that it is about')
    .action((said, { run }) =>
      printOperation('giveFeedback', { run, ...feedbackFrom(said) }, ({ id }) => [`Kept as ${id}.`]),
    );
  feedback
    .command('delete <feedback>')
    .description('forget it')
    .action((id) => printOperation('deleteFeedback', { feedback: id }, () => ['Forgotten.']));
}
