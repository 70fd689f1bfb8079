import type { LanguageModel } from '../../adapters/llm/ask.ts';
import { summariseOnModel } from '../../adapters/llm/summary.ts';
import { followUp, mayFollowUp } from '../../domain/conversations/follow-up.ts';
import { contextOf, toSummarise } from '../../domain/conversations/memory.ts';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import type { PlanningContext } from '../../domain/planning/context.ts';
import { shown } from '../../domain/planning/hidden-instructions.ts';
import type { Proposal } from '../../domain/planning/plan.ts';
import {
  getConversation,
  recentCharacters,
  saveSummary,
  searchTurns,
  summaryOf,
  turnOf,
  turnsOf,
} from '../../store/conversations/conversations.ts';
import { feedbackIn } from '../../store/conversations/feedback.ts';
import type { Db } from '../../store/db.ts';
import { recordEvent } from '../../store/runs/record.ts';
import type { Run } from '../../store/runs/runs.ts';

const MOST_RELATED = 6;
const MOST_FEEDBACK = 20;

/** The conversation before a turn. Compacted turns are summarised first; if that fails, their decisions alone are told. */
async function conversationBefore(
  db: Db,
  run: Run,
  turn: { conversation: string; number: number },
  model: LanguageModel,
  signal: AbortSignal,
) {
  const { conversation, number } = turn;
  const earlier = await turnsOf(db, conversation, number);
  const past = {
    ...(await getConversation(db, run.workspace, conversation)),
    summary: await summaryOf(db, conversation, number),
  };
  const turns = toSummarise(earlier, past);
  const through = turns.at(-1)?.turn;
  if (!through) return contextOf(earlier, past);

  const { value, usage, failure } = await summariseOnModel(
    model,
    { earlierSummary: past.summary?.text, turns },
    signal,
  );
  await db.transaction(async (tx) => {
    await recordEvent(tx, run.id, 'model_called', { role: 'summariser', ...usage, used: !failure });
    if (value) await saveSummary(tx, conversation, { through, text: value.summary });
  });
  return contextOf(earlier, { ...past, summary: await summaryOf(db, conversation, number) });
}

/** What a model is told of the past: this conversation, turns elsewhere that sound related, and feedback. */
export async function memoryFor(db: Db, run: Run, model: LanguageModel, signal: AbortSignal) {
  const turn = await turnOf(db, run.id);
  const { told } = turn ? await conversationBefore(db, run, turn, model, signal) : contextOf([]);

  const [found, characters, feedback] = await Promise.all([
    searchTurns(db, run.workspace, run.request, MOST_RELATED + told.recentTurns.length + 1),
    recentCharacters(db, run.workspace),
    feedbackIn(db, run.workspace, MOST_FEEDBACK),
  ]);
  const inView = new Set([turn?.number, ...told.recentTurns.map((each) => each.turn)]);
  const related = found.filter((each) => each.conversation !== turn?.conversation || !inView.has(each.number));
  return {
    conversation: told,
    relatedTurns: related
      .slice(0, MOST_RELATED)
      .map(({ title, request, status }) => ({ conversation: shown(title), request: shown(request, 500), status })),
    characters: characters.map(({ name, look, still, film, conversation: from }) => ({
      name: shown(name),
      look: shown(look ?? '', 300),
      still,
      film: shown(film),
      conversation: shown(from ?? ''),
    })),
    feedback: feedback.map(({ about, aspect, text }) => ({
      about: shown(about ?? '', 200),
      aspect,
      text: shown(text ?? '', 300),
    })),
  };
}

/** The offline planner, with the few follow-ups that it can make sense of. */
export async function proposeInConversation(db: Db, run: Run, context: PlanningContext): Promise<Proposal> {
  const turn = mayFollowUp(context) ? await turnOf(db, run.id) : undefined;
  const earlier = turn && (await turnsOf(db, turn.conversation, turn.number, 20));
  return (earlier && followUp(context, earlier.toReversed())) || proposeOffline(context);
}
