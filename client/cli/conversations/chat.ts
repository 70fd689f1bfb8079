import { createInterface } from 'node:readline';
import { messageOf, Refusal } from '../../../domain/errors.ts';
import { answerFrom } from '../../../domain/runs/answers.ts';
import type { Greenlight } from '../../sdk.ts';
import { importFiles } from '../input.ts';
import { dim, red, show } from '../output.ts';
import { type Chat, type CommandResult, runChatCommand, startTurn, waitingPlan } from './chat-commands.ts';
import { openRunFollower, stoppedRunLines, unfinishedIn } from './chat-runs.ts';
import { headerLine } from './lines.ts';

interface Options {
  project?: string;
  conversation?: string;
  new?: boolean;
  media?: string[];
  ref?: string[];
}

async function openConversation(greenlight: Greenlight, { project = 'chat', conversation, new: fresh }: Options) {
  if (conversation) return greenlight.getConversation({ conversation });
  const [latest] = fresh ? [] : await greenlight.listConversations({ project, limit: 1 }).catch(() => []);
  return latest ? greenlight.getConversation({ conversation: latest.id }) : greenlight.startConversation({ project });
}

async function refresh(chat: Chat): Promise<void> {
  chat.conversation = await chat.greenlight.getConversation({ conversation: chat.conversation.id });
  const [turn] = unfinishedIn(chat.conversation);
  chat.open = turn && (await chat.greenlight.getRun({ run: turn.run }));
}

async function dispatchLine(chat: Chat, line: string): Promise<CommandResult> {
  const { greenlight, open } = chat;
  const [, command, given = ''] = /^(\/\S+)\s*(.*)$/.exec(line) ?? [];
  if (command) return runChatCommand(chat, command, given);
  if (open?.question) {
    const { id: questionId, options } = open.question;
    return greenlight.answerQuestion({ run: open.id, questionId, ...answerFrom(line, options) });
  }
  if (open?.status === 'awaiting_approval') {
    // A bare yes or no would be sent as a revision note and replace the card, so the commands are shown instead.
    if (/^(y|yes|ok|okay|n|no|approve|confirm|deny)\W*$/i.test(line)) return stoppedRunLines(open).slice(-1);
    return greenlight.decide({ ...waitingPlan(chat), decision: 'revise', notes: line });
  }
  const started = await startTurn(chat, line);
  if (open) chat.print([dim('Queued.')]);
  return started;
}

/** The chat loop. On a terminal, turns run while you type; from a pipe, each line waits for the one before. */
export async function chat(greenlight: Greenlight, options: Options): Promise<void> {
  const interactive = Boolean(process.stdin.isTTY);
  const conversation = await openConversation(greenlight, options);
  const files = {
    media: await importFiles(greenlight, options.media),
    refs: await importFiles(greenlight, options.ref),
  };
  const lines = createInterface({
    input: process.stdin,
    output: interactive ? process.stdout : undefined,
    prompt: '› ',
  });
  const typed = lines[Symbol.asyncIterator]();
  const closing = new AbortController();
  lines.on('close', () => closing.abort());
  // As in a shell, Ctrl-C first clears what is typed.
  lines.on('SIGINT', () => (lines.line ? lines.write(null, { ctrl: true, name: 'u' }) : lines.close()));

  function print(text: string[]): void {
    if (text.length === 0) return;
    if (interactive) process.stdout.write('\r\x1b[K');
    show(text);
    if (interactive && !closing.signal.aborted) lines.prompt(true);
  }
  const printError = (error: unknown) => print([`${red('Error:')} ${messageOf(error)}`]);
  const state: Chat = { greenlight, conversation, files, choices: {}, print };
  const { printRun, track, watched } = openRunFollower(state, {
    interactive,
    closing: closing.signal,
    onError: printError,
  });

  async function trackOpenTurns(): Promise<void> {
    await refresh(state);
    const open = unfinishedIn(state.conversation);
    for (const { run } of interactive ? open : open.slice(0, 1)) await track(run);
  }

  async function handle(line: string): Promise<void> {
    // readline puts U+FFFD in place of bytes that are not UTF-8.
    if (line.includes('\uFFFD')) throw new Refusal('bad_input', 'That line is not valid UTF-8, so it was not sent.');
    await refresh(state);
    // A line must never approve or answer something that was not on the screen when it was typed.
    if (state.open && (await printRun(state.open)))
      return print([dim('That came up as you typed, so your line was not sent.')]);
    const result = await dispatchLine(state, line);
    if (Array.isArray(result)) return print(result);
    if ('accepted' in result) print([result.accepted ? dim(result.reason) : `${red('Refused:')} ${result.reason}`]);
    await track(('accepted' in result ? result.run : result).id);
  }

  print([headerLine(conversation), dim('Type a request, or /help.')]);
  await trackOpenTurns();
  for await (const each of typed) {
    const line = each.trim();
    if (/^\/(quit|exit)$/i.test(line)) break;
    if (line) await handle(line).then(trackOpenTurns).catch(printError);
    if (interactive && !closing.signal.aborted) lines.prompt(true);
  }
  lines.close();
  const kept = watched.size > 0 ? 'Unfinished turns are kept. ' : '';
  await Promise.all(watched.values());
  if (interactive) print([dim(`${kept}To come back: greenlight chat --conversation ${state.conversation.id}`)]);
}
