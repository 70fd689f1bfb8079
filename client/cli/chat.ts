import { createInterface } from 'node:readline';
import { messageOf, Refusal } from '../../domain/errors.ts';
import { isUnderWay } from '../operations/runs.ts';
import type { Greenlight, RunView } from '../sdk.ts';
import { cardLines, outcomeLines } from './card.ts';
import type { Decided } from './conduct.ts';
import { conversationLines, feedbackFrom, foundLines, gaugeLine } from './conversations.ts';
import { dim, red, show } from './output.ts';

const HELP = `Type a request. While a question or a card is up, what you type answers or revises it; while a turn runs, it is queued.
  /approve  /confirm  /deny        decide on the card; /confirm approves one that needs confirming
  /steer TEXT  /stop  /continue    change, stop or take up the turn that is under way
  /retry  /undo  /out FILE         about the last turn
  /turns  /fork [N]  /reset N  /handoff  /compact  /search WORDS
  /model NAME  /thinking LEVEL  /feedback TEXT  /quit`;

type Start = NonNullable<Parameters<Greenlight['startRun']>[0]>;

interface Options {
  project?: string;
  conversation?: string;
  new?: boolean;
  media?: string[];
}

async function opening(greenlight: Greenlight, { project = 'chat', conversation, new: fresh }: Options) {
  if (conversation) return greenlight.getConversation({ conversation });
  const [latest] = fresh ? [] : await greenlight.listConversations({ project, limit: 1 }).catch(() => []);
  return latest ? greenlight.getConversation({ conversation: latest.id }) : greenlight.startConversation({ project });
}

/** A running conversation, line by line. On a terminal, turns run while you type; from a pipe, each line waits its turn. */
export async function chat(greenlight: Greenlight, options: Options): Promise<void> {
  const interactive = Boolean(process.stdin.isTTY);
  let current = await opening(greenlight, options);
  let media = (await greenlight.importFiles({ paths: options.media ?? [] })).map(({ id }) => id);
  const choices: Pick<Start, 'model' | 'thinking'> = {};
  const watched = new Set<string>();
  let leaving = false;

  const lines = createInterface({
    input: process.stdin,
    output: interactive ? process.stdout : undefined,
    prompt: '› ',
  });
  const tell = (text: string[]) => {
    if (interactive) process.stdout.write('\r\x1b[K');
    show(text);
    if (interactive && !leaving) lines.prompt(true);
  };
  const complain = (error: unknown) => tell([`${red('Error:')} ${messageOf(error)}`]);

  /** Says how a run stands once it comes to rest. */
  async function watch(first: RunView): Promise<void> {
    if (watched.has(first.id)) return;
    watched.add(first.id);
    let run = first;
    try {
      while (isUnderWay(run) && !leaving) run = await greenlight.waitForRun({ run: run.id, seconds: 1 });
    } finally {
      watched.delete(first.id);
    }
    if (leaving) return;
    const ask = dim(`${run.plan?.confirmations.length ? '/confirm' : '/approve'}, /deny, or say what to change.`);
    tell(run.status === 'awaiting_approval' ? [...cardLines(run), ask] : outcomeLines({ ...run, suggestions: [] }));
  }

  /** The earliest turn that has not ended, or else the last. */
  async function turnInHand(): Promise<RunView | undefined> {
    current = await greenlight.getConversation({ conversation: current.id });
    const turns = current.turns.filter(({ setAside }) => !setAside);
    const turn =
      turns.find(({ status }) => ['planning', 'asking', 'awaiting_approval', 'running'].includes(status)) ??
      turns.at(-1);
    return turn && greenlight.getRun({ run: turn.run });
  }

  async function said(text: string, run?: RunView): Promise<RunView | Decided> {
    if (run?.question) {
      const answer = /^[1-9]$/.test(text) ? { option: Number(text) } : { text };
      return greenlight.answerQuestion({ run: run.id, questionId: run.question.id, ...answer });
    }
    if (run?.status === 'awaiting_approval')
      return greenlight.decide({ ...cardOf(run), decision: 'revise', notes: text });
    const started = await greenlight.startRun({
      request: text,
      conversation: current.id,
      queue: true,
      media,
      ...choices,
    });
    media = [];
    if (run && !run.endedAt) tell([dim('Queued.')]);
    return started;
  }

  const moveTo = async (next: Promise<typeof current>) => {
    current = await next;
    return conversationLines(current);
  };

  async function commanded(name: string, rest: string, inHand?: RunView): Promise<RunView | Decided | string[]> {
    const about = { conversation: current.id };
    const run = () => inHand?.id ?? refuse('There is no turn yet.');
    const commands: Record<string, () => Promise<RunView | Decided | string[]>> = {
      approve: () => greenlight.decide({ ...cardOf(inHand), decision: 'approve' }),
      confirm: () => greenlight.decide({ ...cardOf(inHand), decision: 'approve', confirm: true }),
      deny: () => greenlight.decide({ ...cardOf(inHand), decision: 'deny' }),
      steer: () => greenlight.steerRun({ run: run(), text: rest }),
      stop: async () =>
        greenlight.waitForRun({ run: (await greenlight.cancelRun({ run: run() })).id, untilEnded: true }),
      continue: () => greenlight.retryRun({ run: run() }),
      retry: () => greenlight.startRun({ ...about, ...choices, request: inHand?.request ?? run(), queue: true }),
      undo: async () => [`Undone, as revision ${(await greenlight.undoRun({ run: run() })).revision}.`],
      out: async () => (await greenlight.exportRun({ run: run(), out: rest })).map(({ path }) => path),
      turns: async () => conversationLines(current),
      fork: () => moveTo(greenlight.forkConversation({ ...about, turn: rest ? Number(rest) : undefined })),
      reset: () => moveTo(greenlight.resetConversation({ ...about, turn: Number(rest) })),
      handoff: () => moveTo(greenlight.handOffConversation({ ...about, goal: rest || undefined })),
      compact: async () => [gaugeLine(await greenlight.compactConversation(about))],
      search: async () => foundLines(await greenlight.searchConversations({ words: rest })),
      feedback: async () => [
        `Kept as ${(await greenlight.giveFeedback({ run: inHand?.id, ...feedbackFrom(rest) })).id}.`,
      ],
      model: async () => [`Model: ${Object.assign(choices, { model: rest || undefined }).model ?? 'the default'}.`],
      thinking: async () => [
        `Thinking: ${Object.assign(choices, { thinking: rest || undefined }).thinking ?? 'the default'}.`,
      ],
    };
    return Object.hasOwn(commands, name) ? (commands[name] as () => Promise<string[]>)() : [HELP];
  }

  async function handle(line: string): Promise<void> {
    const [, name, rest = ''] = /^\/(\S+)\s*(.*)$/.exec(line) ?? [];
    const run = await turnInHand();
    const result = await (name ? commanded(name.toLowerCase(), rest, run) : said(line, run));
    if (Array.isArray(result)) return tell(result);
    if ('accepted' in result) tell([result.accepted ? dim(result.reason) : `${red('Refused:')} ${result.reason}`]);
    const watching = watch('accepted' in result ? result.run : result).catch(complain);
    if (!interactive) await watching;
  }

  const typed = lines[Symbol.asyncIterator]();
  tell([gaugeLine(current), dim('Type a request, or /help.')]);
  const waiting = await turnInHand();
  if (waiting && !waiting.endedAt) void watch(waiting).catch(complain);
  for await (const line of typed) {
    if (/^\/(quit|exit)$/.test(line.trim())) break;
    if (line.trim()) await handle(line.trim()).catch(complain);
    if (interactive) lines.prompt(true);
  }
  leaving = true;
  lines.close();
}

function refuse(why: string): never {
  throw new Refusal('refused', why);
}

const cardOf = (run?: RunView) =>
  run?.plan ? { run: run.id, planHash: run.plan.hash } : refuse('No card is waiting.');
