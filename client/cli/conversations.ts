import type { Command } from 'commander';
import { FEEDBACK_ASPECTS } from '../../domain/conversations/feedback.ts';
import { count, quoted } from '../../domain/words.ts';
import type { Greenlight } from '../sdk.ts';
import { bold, dim, table, when } from './output.ts';
import { collect, number, report, withGreenlight } from './session.ts';

export type ConversationView = Awaited<ReturnType<Greenlight['getConversation']>>;

export function gaugeLine({ id, project, context: { tokens, limit, compactedTurns } }: ConversationView): string {
  const compacted = compactedTurns ? `, ${count(compactedTurns, 'turn')} compacted` : '';
  return `${bold(id)} ${dim(`on project ${quoted(project)}, context ${Math.round((100 * tokens) / limit)}% full${compacted}`)}`;
}

export function conversationLines(conversation: ConversationView): string[] {
  const { handoff, summary, turns } = conversation;
  const rows = turns.map((turn) => [
    turn.number,
    turn.run,
    turn.setAside ? 'set aside' : turn.status,
    turn.spent,
    quoted(turn.request),
  ]);
  const note = handoff
    ? [
        `Goal: ${handoff.goal}`,
        ...handoff.decisions.map((each) => `Decided: ${each}`),
        ...handoff.left.map((each) => `Left: ${each}`),
      ]
    : [];
  return [
    gaugeLine(conversation),
    ...note,
    ...(summary ? [`Summary: ${summary}`] : []),
    ...table(['TURN', 'RUN', 'STATUS', 'SPENT', 'REQUEST'], rows, 'No turns yet.'),
  ];
}

export const foundLines = (found: Awaited<ReturnType<Greenlight['searchConversations']>>): string[] =>
  table(
    ['CONVERSATION', 'TURN', 'PROJECT', 'REQUEST'],
    found.map((turn) => [turn.conversation, turn.number, turn.project, quoted(turn.request)]),
    'Nothing matches.',
  );

export const conversationTable = (all: Awaited<ReturnType<Greenlight['listConversations']>>): string[] =>
  table(
    ['CONVERSATION', 'USED', 'PROJECT', 'TITLE'],
    all.map((each) => [each.id, when(each.usedAt), each.project, quoted(each.title)]),
    'No conversations.',
  );

export const feedbackTable = (all: Awaited<ReturnType<Greenlight['listFeedback']>>): string[] =>
  table(
    ['FEEDBACK', 'GIVEN', 'SAYS', 'ABOUT'],
    all.map((each) => [
      each.id,
      when(each.at),
      [each.aspect, each.text].filter(Boolean).join(': '),
      quoted(each.about ?? ''),
    ]),
    'No feedback.',
  );

export const feedbackFrom = (said: string) => {
  const aspect = FEEDBACK_ASPECTS.find((each) => each === said.trim().toLowerCase());
  return aspect ? { aspect } : { text: said };
};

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
