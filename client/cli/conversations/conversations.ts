import type { Command } from 'commander';
import { FEEDBACK_ASPECTS } from '../../../domain/conversations/feedback.ts';
import { collect, parseNumber, subcommand } from '../options.ts';
import { printOperation, withGreenlight } from '../session.ts';
import { conversationLines, conversationTable, feedbackFrom, feedbackTable, searchResultLines } from './lines.ts';

/** An action that calls the operation with the command's options, and shows the conversation that results. */
const showAfter =
  (name: `${'get' | 'compact' | 'fork' | 'reset' | 'handOff'}Conversation`) =>
  (conversation: string, options: object) =>
    printOperation(name, { conversation, ...options }, conversationLines);

export function addConversationCommands(program: Command): void {
  subcommand(program, 'chat', 'talk to the agent about a project, turn by turn')
    .option('--project <name>', 'carry on its latest conversation; it is created if it is new')
    .option('--conversation <id>', 'carry on this one')
    .option('--new', 'begin a new conversation')
    .option('--media <file>', 'append a file to the timeline with the first request', collect)
    .option('--ref <file>', 'give the first request a file to use', collect)
    .action(async (options) => {
      const { chat } = await import('./chat.ts');
      await withGreenlight({ startsWork: true }, (greenlight) => chat(greenlight, options));
    });

  const conversations = subcommand(program, 'conversation', 'list, search, fork, reset and hand off conversations');

  subcommand(conversations, 'list', 'the most recently used first')
    .option('--project <name>', 'only those on this project')
    .action((filter) => printOperation('listConversations', filter, conversationTable));
  subcommand(conversations, 'new <project>', 'begin one on a project, which is created if it is new')
    .option('--title <text>', 'its first request by default')
    .action((project, options) => printOperation('startConversation', { project, ...options }, conversationLines));
  subcommand(conversations, 'search <words>', 'find turns in any conversation').action((words) =>
    printOperation('searchConversations', { words }, searchResultLines),
  );

  subcommand(conversations, 'show <conversation>', 'its turns, and how full its context is').action(
    showAfter('getConversation'),
  );
  conversations
    .command('compact <conversation>')
    .description('keep only a summary and the decisions of its turns in view')
    .action(showAfter('compactConversation'));
  subcommand(conversations, 'fork <conversation>', 'go another way, on a copy of the project')
    .option('--turn <number>', 'the last by default', parseNumber)
    .option('--project <name>', "the copy's name")
    .action(showAfter('forkConversation'));
  subcommand(conversations, 'reset <conversation>', 'go back to a turn, restoring its revision')
    .requiredOption('--turn <number>', 'the last turn to keep', parseNumber)
    .action(showAfter('resetConversation'));
  subcommand(conversations, 'handoff <conversation>', 'carry on in a new conversation, from a note')
    .option('--goal <text>', 'the first request by default')
    .option('--decision <text>', 'one that stands; by default, those of its turns', collect)
    .option('--left <text>', "something still to do; by default, the last turn's unfinished steps", collect)
    .action((id, { decision: decisions, ...note }) => showAfter('handOffConversation')(id, { decisions, ...note }));

  const feedback = subcommand(program, 'feedback', 'list, give or delete the feedback that the planner reads').action(
    () => printOperation('listFeedback', {}, feedbackTable),
  );
  subcommand(feedback, 'add <text>', `one of ${FEEDBACK_ASPECTS.join(', ')}, or a sentence`)
    .option('--run <run>', 'the run that it is about')
    .action((said, { run }) =>
      printOperation('giveFeedback', { run, ...feedbackFrom(said) }, ({ id }) => [`Kept as ${id}.`]),
    );
  subcommand(feedback, 'delete <feedback>', 'forget it').action((id) =>
    printOperation('deleteFeedback', { feedback: id }, () => ['Forgotten.']),
  );
}
