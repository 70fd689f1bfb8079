import { FEEDBACK_ASPECTS } from '../../../domain/conversations/feedback.ts';
import { Refusal } from '../../../domain/errors.ts';
import type { RunStatus } from '../../../domain/runs/run.ts';
import { count, quoted } from '../../../domain/words.ts';
import { type Thinking, thinking } from '../../../domain/workspaces/workspace.ts';
import type { Greenlight, RunView } from '../../sdk.ts';
import { importFiles } from '../input.ts';
import { bold, table } from '../output.ts';
import { planNamed } from '../runs/card.ts';
import type { DecisionResult } from '../runs/drive.ts';
import {
  type ConversationView,
  conversationLines,
  conversationTable,
  feedbackFrom,
  feedbackTable,
  headerLine,
  searchResultLines,
} from './lines.ts';

export interface Chat {
  greenlight: Greenlight;
  conversation: ConversationView;
  /** The earliest turn that has not ended. */
  open?: RunView;
  choices: { model?: string; thinking?: Thinking };
  /** Asset ids to send with the next request. */
  files: { media: string[]; refs: string[] };
  print(lines: string[]): void;
}

export type CommandResult = RunView | DecisionResult | string[];
type CommandHandler = (chat: Chat, given: string) => Promise<CommandResult>;

function refuse(why: string): never {
  throw new Refusal('refused', why);
}

const about = ({ conversation }: Chat) => ({ conversation: conversation.id });
const openRun = ({ open }: Chat) => open?.id ?? refuse('No turn is under way.');

function lastTurn({ conversation }: Chat, ...statuses: RunStatus[]) {
  const fits = (turn: ConversationView['turns'][number]) =>
    !turn.setAside && (statuses.length === 0 || statuses.includes(turn.status));
  return (
    conversation.turns.findLast(fits) ?? refuse(`There is no ${[statuses.join(' or '), 'turn'].join(' ').trim()} yet.`)
  );
}

/** A fork shares its first turns, and acting on one of those would change the project that it came from. */
async function ownLastRun(chat: Chat, ...statuses: RunStatus[]): Promise<string> {
  const { id, project } = await chat.greenlight.getRun({ run: lastTurn(chat, ...statuses).run });
  return project === chat.conversation.project
    ? id
    : refuse(`That turn was made before the fork, on ${quoted(project)}.`);
}

export function waitingPlan({ open }: Chat, letter = '') {
  if (open?.status !== 'awaiting_approval') refuse('No card is waiting.');
  const plan = planNamed(open, letter || 'A') ?? refuse(`The card has no plan ${quoted(letter)}.`);
  return { run: open.id, planHash: plan.hash };
}

export async function startTurn(chat: Chat, request: string): Promise<RunView> {
  const run = await chat.greenlight.startRun({ ...about(chat), ...chat.choices, ...chat.files, request, queue: true });
  chat.files = { media: [], refs: [] };
  return run;
}

async function speak(chat: Chat, file: string): Promise<CommandResult> {
  const [audio = ''] = await importFiles(chat.greenlight, [file]);
  const to = chat.open ? { run: chat.open.id } : { ...about(chat), ...chat.choices, ...chat.files };
  const { heard, run, reply } = await chat.greenlight.speakRequest({ audio, ...to });
  if (run && !chat.open) chat.files = { media: [], refs: [] };
  chat.print([`${bold('Heard:')} ${heard}`, `${bold('Reply:')} ${reply.text}`, `${bold('Audio:')} ${reply.path}`]);
  return run ?? [];
}

const attach =
  (kind: keyof Chat['files']): CommandHandler =>
  async (chat, file) => {
    chat.files[kind].push(...(await importFiles(chat.greenlight, [file])));
    return [`${count(chat.files.media.length + chat.files.refs.length, 'file')} will go with the next request.`];
  };

const switchConversation =
  (next: (chat: Chat, given: string) => Promise<ConversationView>): CommandHandler =>
  async (chat, given) => {
    chat.conversation = await next(chat, given);
    return conversationLines(chat.conversation);
  };

const turnNumber = (given: string) =>
  /^[1-9]\d*$/.test(given) ? Number(given) : refuse("Give a turn's number. /turns lists them.");

async function setThinking({ choices }: Chat, level: string) {
  const chosen = thinking.optional().safeParse(level.toLowerCase() || undefined);
  choices.thinking = chosen.success ? chosen.data : refuse(`The levels are ${thinking.options.join(', ')}.`);
  return [`Thinking: ${choices.thinking ?? 'the default'}.`];
}

/** Keyed by usage, in which a word in capitals is an argument, required unless it is in brackets. */
const COMMANDS: Record<string, [help: string, act: CommandHandler]> = {
  '/approve [PLAN]': [
    'run the card, or its plan B',
    (chat, plan) => chat.greenlight.decide({ ...waitingPlan(chat, plan), decision: 'approve' }),
  ],
  '/confirm [PLAN]': [
    'approve a card that needs confirming',
    (chat, plan) => chat.greenlight.decide({ ...waitingPlan(chat, plan), decision: 'approve', confirm: true }),
  ],
  '/deny': ['turn the card down', (chat) => chat.greenlight.decide({ ...waitingPlan(chat), decision: 'deny' })],
  '/steer TEXT': [
    'change the turn that is under way',
    (chat, text) => chat.greenlight.steerRun({ run: openRun(chat), text }),
  ],
  '/stop': [
    'cancel it',
    async (chat) => {
      const { id } = await chat.greenlight.cancelRun({ run: openRun(chat) });
      return chat.greenlight.waitForRun({ run: id, untilEnded: true });
    },
  ],
  '/continue': [
    'do what a stopped or failed turn left',
    async (chat) => chat.greenlight.retryRun({ run: await ownLastRun(chat, 'cancelled', 'failed') }),
  ],
  '/retry': ['ask the last request again', (chat) => startTurn(chat, lastTurn(chat).request)],
  '/undo': [
    "reverse the last turn's edits",
    async (chat) => {
      const run = await ownLastRun(chat, 'completed', 'cancelled', 'failed');
      return [`Undone, as revision ${(await chat.greenlight.undoRun({ run })).revision}.`];
    },
  ],
  '/out FILE': [
    'write the last result',
    async (chat, out) =>
      (await chat.greenlight.exportRun({ run: await ownLastRun(chat, 'completed'), out })).map(({ path }) => path),
  ],
  '/media FILE': ['append a file to the timeline, with the next request', attach('media')],
  '/ref FILE': ['give the next request a file to use', attach('refs')],
  '/say FILE': ['make a request, or answer, with a recording', speak],
  '/model [NAME]': [
    'plan with this model, or "offline"',
    async ({ choices }, name) => {
      choices.model = name || undefined;
      return [`Model: ${name || 'the default'}.`];
    },
  ],
  '/thinking [LEVEL]': [thinking.options.join(', '), setThinking],
  '/turns': [
    'list the turns, and how full the context is',
    async ({ conversation }) => conversationLines(conversation),
  ],
  '/compact': [
    'keep only a summary and the decisions in view',
    async (chat) => [headerLine(await chat.greenlight.compactConversation(about(chat)))],
  ],
  '/fork [TURN]': [
    'go another way, on a copy of the project',
    switchConversation((chat, turn) =>
      chat.greenlight.forkConversation({ ...about(chat), turn: turn ? turnNumber(turn) : undefined }),
    ),
  ],
  '/reset TURN': [
    'go back to a turn',
    switchConversation((chat, turn) => chat.greenlight.resetConversation({ ...about(chat), turn: turnNumber(turn) })),
  ],
  '/handoff [GOAL]': [
    'carry on in a new conversation, from a note',
    switchConversation((chat, goal) =>
      chat.greenlight.handOffConversation({ ...about(chat), goal: goal || undefined }),
    ),
  ],
  '/new': [
    'begin a new conversation on this project',
    switchConversation(({ greenlight, conversation: { project } }) => greenlight.startConversation({ project })),
  ],
  '/copy [NAME]': [
    'do a side task, on a copy of the project',
    switchConversation(async ({ greenlight, conversation: { project } }, name) => {
      const copy = await greenlight.copyProject({ project, name: name || undefined });
      return greenlight.startConversation({ project: copy.name });
    }),
  ],
  '/open [ID]': [
    'go to another conversation, or list them',
    async (chat, id) =>
      id
        ? switchConversation(({ greenlight }) => greenlight.getConversation({ conversation: id }))(chat, id)
        : conversationTable(await chat.greenlight.listConversations()),
  ],
  '/search WORDS': [
    'find turns in any conversation',
    async ({ greenlight }, words) => searchResultLines(await greenlight.searchConversations({ words })),
  ],
  '/feedback [TEXT]': [
    `list it, or give a sentence or one of ${FEEDBACK_ASPECTS.join(', ')}`,
    async ({ greenlight, conversation }, text) => {
      if (!text) return feedbackTable(await greenlight.listFeedback());
      const { id } = await greenlight.giveFeedback({ run: conversation.turns.at(-1)?.run, ...feedbackFrom(text) });
      return [`Kept as ${id}.`];
    },
  ],
  '/forget ID': [
    'delete a piece of feedback',
    ({ greenlight }, feedback) => greenlight.deleteFeedback({ feedback }).then(() => ['Forgotten.']),
  ],
  '/help': [
    'show this',
    async () => [
      'Type a request. While a question or a card is up, you answer or revise it; while a turn runs, it is queued.',
      ...table(
        ['COMMAND', 'TO'],
        [...Object.entries(COMMANDS).map(([usage, [help]]) => [usage, help]), ['/quit', 'leave; runs go on']],
        '',
      ),
    ],
  ],
};

export async function runChatCommand(chat: Chat, name: string, given: string): Promise<CommandResult> {
  const found = Object.entries(COMMANDS).find(([usage]) => usage.split(' ')[0] === name.toLowerCase());
  const [usage, [, act]] = found ?? refuse(`There is no command ${quoted(name)}. /help lists them.`);
  // Words after a command that takes none may be a condition on it, such as "/stop after this shot".
  if (given ? !usage.includes(' ') : / [A-Z]/.test(usage)) refuse(`Type it as: ${usage}`);
  return act(chat, given);
}
