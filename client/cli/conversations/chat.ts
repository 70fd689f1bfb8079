import { createInterface } from 'node:readline';
import { setTimeout as rest } from 'node:timers/promises';
import { messageOf } from '../../../domain/errors.ts';
import { answerFrom } from '../../../domain/runs/answers.ts';
import { hasEnded } from '../../../domain/runs/run.ts';
import { isUnderWay } from '../../../operations/runs/runs.ts';
import type { Greenlight, RunView } from '../../sdk.ts';
import { imported } from '../input.ts';
import { dim, red, show } from '../output.ts';
import { cardLines, outcomeLines, questionLines } from '../runs/card.ts';
import { openNews } from '../runs/follow.ts';
import { ask, type Chat, cardOf, type Outcome, obey } from './chat-commands.ts';
import { gaugeLine } from './lines.ts';

const LOOK_EVERY_MS = 400;

interface Options {
  project?: string;
  conversation?: string;
  new?: boolean;
  media?: string[];
  ref?: string[];
}

async function opening(greenlight: Greenlight, { project = 'chat', conversation, new: fresh }: Options) {
  if (conversation) return greenlight.getConversation({ conversation });
  const [latest] = fresh ? [] : await greenlight.listConversations({ project, limit: 1 }).catch(() => []);
  return latest ? greenlight.getConversation({ conversation: latest.id }) : greenlight.startConversation({ project });
}

function standingLines(run: RunView): string[] {
  if (run.question) return [...questionLines(run), dim('Type your answer.')];
  if (run.status !== 'awaiting_approval') return outcomeLines({ ...run, suggestions: [] });
  const approve = `${run.plan?.confirmations.length ? '/confirm' : '/approve'}${run.alternatives.length ? ' A or B' : ''}`;
  return [...cardLines(run), dim(`${approve}, /deny, or say what to change.`)];
}

const unfinishedIn = ({ turns }: Chat['conversation']) =>
  turns.filter(({ status, setAside }) => !setAside && !hasEnded(status));

/** Tells of each run's progress, and of each card, question or ending, once. */
function openTeller(chat: Chat) {
  const { greenlight, tell } = chat;
  const isInHand = async ({ id }: RunView) =>
    unfinishedIn(await greenlight.getConversation({ conversation: chat.conversation.id }))[0]?.run === id;
  const runs = new Map<string, { newsOf: ReturnType<typeof openNews>; standing?: string }>();
  /** Resolves to whether the run had come to stand somewhere new. */
  return async (run: RunView): Promise<boolean> => {
    const told = runs.get(run.id) ?? { newsOf: openNews(greenlight) };
    runs.set(run.id, told);
    tell(await told.newsOf(run));
    const standing = JSON.stringify([run.status, run.plan?.hash, run.question?.id, run.waiting?.since]);
    if (isUnderWay(run) || standing === told.standing) return false;
    // One card at a time, so that the last on the screen is the one that /approve means.
    if (!(run.endedAt || (await isInHand(run))) || standing === told.standing) return false;
    told.standing = standing;
    tell(standingLines(run));
    return true;
  };
}

async function catchUp(chat: Chat): Promise<void> {
  chat.conversation = await chat.greenlight.getConversation({ conversation: chat.conversation.id });
  const [turn] = unfinishedIn(chat.conversation);
  chat.open = turn && (await chat.greenlight.getRun({ run: turn.run }));
}

async function said(chat: Chat, line: string): Promise<Outcome> {
  const { greenlight, open } = chat;
  const [, command, given = ''] = /^(\/\S+)\s*(.*)$/.exec(line) ?? [];
  if (command) return obey(chat, command, given);
  if (open?.question) {
    const { id: questionId, options } = open.question;
    return greenlight.answerQuestion({ run: open.id, questionId, ...answerFrom(line, options) });
  }
  if (open?.status === 'awaiting_approval') {
    // As a note, this would spoil the card that it was meant to accept.
    if (/^(y|yes|ok|okay|n|no|approve|confirm|deny)\W*$/i.test(line)) return standingLines(open).slice(-1);
    return greenlight.decide({ ...cardOf(chat), decision: 'revise', notes: line });
  }
  const started = await ask(chat, line);
  if (open) chat.tell([dim('Queued.')]);
  return started;
}

/** A running conversation, line by line. On a terminal, turns run while you type; from a pipe, each line waits its turn. */
export async function chat(greenlight: Greenlight, options: Options): Promise<void> {
  const interactive = Boolean(process.stdin.isTTY);
  const conversation = await opening(greenlight, options);
  const files = { media: await imported(greenlight, options.media), refs: await imported(greenlight, options.ref) };
  const lines = createInterface({
    input: process.stdin,
    output: interactive ? process.stdout : undefined,
    prompt: '› ',
  });
  const typed = lines[Symbol.asyncIterator]();
  const watched = new Map<string, Promise<unknown>>();
  let closed = false;
  lines.on('close', () => (closed = true));
  // As in a shell, Ctrl-C first clears what is typed.
  lines.on('SIGINT', () => (lines.line ? lines.write(null, { ctrl: true, name: 'u' }) : lines.close()));

  function tell(text: string[]): void {
    if (text.length === 0) return;
    if (interactive) process.stdout.write('\r\x1b[K');
    show(text);
    if (interactive && !closed) lines.prompt(true);
  }
  const complain = (error: unknown) => tell([`${red('Error:')} ${messageOf(error)}`]);
  const state: Chat = { greenlight, conversation, files, choices: {}, tell };
  const tellOf = openTeller(state);

  /** To its end, since it may be approved, answered or resumed from somewhere else. */
  async function watch(id: string): Promise<void> {
    while (!closed) {
      const run = await greenlight.getRun({ run: id });
      await tellOf(run);
      if (run.endedAt) return;
      await rest(LOOK_EVERY_MS);
    }
  }

  async function attend(id: string): Promise<void> {
    if (!interactive) return void (await tellOf(await greenlight.waitForRun({ run: id })));
    if (!watched.has(id))
      watched.set(
        id,
        watch(id)
          .catch(complain)
          .finally(() => watched.delete(id)),
      );
  }

  async function attendToAll(): Promise<void> {
    await catchUp(state);
    const open = unfinishedIn(state.conversation);
    for (const { run } of interactive ? open : open.slice(0, 1)) await attend(run);
  }

  async function handle(line: string): Promise<void> {
    await catchUp(state);
    // A line must never approve or answer something that was not on the screen when it was typed.
    if (state.open && (await tellOf(state.open)))
      return tell([dim('That came up as you typed, so your line was not sent.')]);
    const result = await said(state, line);
    if (Array.isArray(result)) return tell(result);
    if ('accepted' in result) tell([result.accepted ? dim(result.reason) : `${red('Refused:')} ${result.reason}`]);
    await attend(('accepted' in result ? result.run : result).id);
  }

  tell([gaugeLine(conversation), dim('Type a request, or /help.')]);
  await attendToAll();
  for await (const each of typed) {
    const line = each.trim();
    if (/^\/(quit|exit)$/i.test(line)) break;
    if (line) await handle(line).then(attendToAll).catch(complain);
    if (interactive && !closed) lines.prompt(true);
  }
  lines.close();
  const unfinished = watched.size > 0;
  await Promise.all(watched.values());
  if (interactive)
    tell([
      dim(
        `${unfinished ? 'Unfinished turns are kept. ' : ''}To come back: greenlight chat --conversation ${state.conversation.id}`,
      ),
    ]);
}
