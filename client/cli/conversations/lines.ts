import { FEEDBACK_ASPECTS } from '../../../domain/conversations/feedback.ts';
import { count, quoted } from '../../../domain/words.ts';
import type { ResultOf } from '../../sdk.ts';
import { bold, dim, formatTime, table } from '../output.ts';

export type ConversationView = ResultOf<'getConversation'>;

export function headerLine({ id, project, context: { tokens, limit, compactedTurns } }: ConversationView): string {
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
    headerLine(conversation),
    ...note,
    ...(summary ? [`Summary: ${summary}`] : []),
    ...table(['TURN', 'RUN', 'STATUS', 'SPENT', 'REQUEST'], rows, 'No turns yet.'),
  ];
}

export const searchResultLines = (found: ResultOf<'searchConversations'>): string[] =>
  table(
    ['CONVERSATION', 'TURN', 'PROJECT', 'REQUEST'],
    found.map((turn) => [turn.conversation, turn.number, turn.project, quoted(turn.request)]),
    'Nothing matches.',
  );

export const conversationTable = (all: ResultOf<'listConversations'>): string[] =>
  table(
    ['CONVERSATION', 'USED', 'PROJECT', 'TITLE'],
    all.map((each) => [each.id, formatTime(each.usedAt), each.project, quoted(each.title)]),
    'No conversations.',
  );

export const feedbackTable = (all: ResultOf<'listFeedback'>): string[] =>
  table(
    ['FEEDBACK', 'GIVEN', 'SAYS', 'ABOUT'],
    all.map((each) => [
      each.id,
      formatTime(each.at),
      [each.aspect, each.text].filter(Boolean).join(': '),
      quoted(each.about ?? ''),
    ]),
    'No feedback.',
  );

export const feedbackFrom = (said: string) => {
  const aspect = FEEDBACK_ASPECTS.find((each) => each === said.trim().toLowerCase());
  return aspect ? { aspect } : { text: said };
};
