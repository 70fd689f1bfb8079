import { hasEnded, isUnderWay } from '../../../domain/runs/run.ts';
import type { RunView } from '../../sdk.ts';
import { dim } from '../output.ts';
import { cardLines, outcomeLines, questionLines } from '../runs/card.ts';
import { openProgressLines } from '../runs/follow.ts';
import type { Chat } from './chat-commands.ts';

export function stoppedRunLines(run: RunView): string[] {
  if (run.question) return [...questionLines(run), dim('Type your answer.')];
  if (run.status !== 'awaiting_approval') return outcomeLines({ ...run, suggestions: [] });
  const approve = `${run.plan?.confirmations.length ? '/confirm' : '/approve'}${run.alternatives.length ? ' A or B' : ''}`;
  return [...cardLines(run), dim(`${approve}, /deny, or say what to change.`)];
}

export const unfinishedIn = ({ turns }: Chat['conversation']) =>
  turns.filter(({ status, setAside }) => !setAside && !hasEnded(status));

/** Prints each of a run's cards, questions and endings once. */
function openRunPrinter(chat: Chat) {
  const { greenlight, print } = chat;
  const isCurrentTurn = async ({ id }: RunView) =>
    unfinishedIn(await greenlight.getConversation({ conversation: chat.conversation.id }))[0]?.run === id;
  const stops = new Map<string, string>();
  /** Resolves to true if it printed a new card, question, pause or ending. */
  return async (run: RunView): Promise<boolean> => {
    const stop = JSON.stringify([run.status, run.plan?.hash, run.question?.id, run.waiting?.since]);
    if (isUnderWay(run) || stop === stops.get(run.id)) return false;
    // One card at a time, so that the last on the screen is the one that /approve means.
    if (!(run.endedAt || (await isCurrentTurn(run))) || stop === stops.get(run.id)) return false;
    stops.set(run.id, stop);
    print(stoppedRunLines(run));
    return true;
  };
}

interface Following {
  /** On a terminal, runs are followed in the background. From a pipe, each is waited for. */
  interactive: boolean;
  closing: AbortSignal;
  onError(error: unknown): void;
}

/** Prints what a chat's runs do. */
export function openRunFollower(chat: Chat, { interactive, closing, onError }: Following) {
  const { greenlight, print } = chat;
  const printRun = openRunPrinter(chat);
  const watched = new Map<string, Promise<unknown>>();
  const progress = new Map<string, { after?: number; linesIn: ReturnType<typeof openProgressLines> }>();
  const openRuns = new Map<string, RunView>();

  /** On a terminal it follows a run to its end, since it may be approved, answered or resumed from somewhere else. */
  async function watch(id: string): Promise<void> {
    const seen = progress.get(id) ?? { linesIn: openProgressLines() };
    progress.set(id, seen);
    const signal = interactive ? closing : undefined;
    for await (const update of greenlight.followRun({ run: id, after: seen.after }, { signal })) {
      const { run, events } = update;
      seen.after = events.at(-1)?.id ?? seen.after;
      print(seen.linesIn(update));
      openRuns.set(id, run);
      await printRun(run);
      if (run.endedAt) openRuns.delete(id);
      if (!interactive && !isUnderWay(run)) return;
      // The next turn's card has waited for this one to end.
      if (run.endedAt) for (const next of openRuns.values()) await printRun(next);
    }
  }

  async function track(id: string): Promise<void> {
    if (!interactive) return watch(id);
    if (watched.has(id)) return;
    const watching = watch(id).catch((error) => closing.aborted || onError(error));
    watched.set(
      id,
      watching.finally(() => watched.delete(id)),
    );
  }

  return { printRun, track, watched };
}
