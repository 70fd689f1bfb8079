import type { LanguageModel } from '../../adapters/llm/ask.ts';
import { summariseOnModel } from '../../adapters/llm/summary.ts';
import { followUp, mayFollowUp } from '../../domain/conversations/follow-up.ts';
import { contextOf, toSummarise } from '../../domain/conversations/memory.ts';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import type { PlanningContext } from '../../domain/planning/context.ts';
import type { Proposal } from '../../domain/planning/plan.ts';
import { safeExcerpt } from '../../domain/planning/prompt-injection.ts';
import {
  getConversation,
  latestSummary,
  recentCharacters,
  saveSummary,
  searchTurns,
  turnOf,
  turnsOf,
} from '../../store/conversations/conversations.ts';
import { feedbackIn } from '../../store/conversations/feedback.ts';
import type { Db } from '../../store/db.ts';
import { filmFacts } from '../../store/films/finished.ts';
import { recordEvent } from '../../store/runs/record.ts';
import type { Run } from '../../store/runs/runs.ts';

const MOST_RELATED = 6;
const MOST_FEEDBACK = 20;

/** The conversation before a turn. Compacted turns are summarised first; if that fails, only their decisions remain. */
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
    summary: await latestSummary(db, conversation, number),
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
  return contextOf(earlier, { ...past, summary: await latestSummary(db, conversation, number) });
}

/** What a model is told of the past: this conversation, turns elsewhere that sound related, and feedback. */
export async function memoryFor(db: Db, run: Run, model: LanguageModel, signal: AbortSignal) {
  const turn = await turnOf(db, run.id);
  const { forPrompt } = turn ? await conversationBefore(db, run, turn, model, signal) : contextOf([]);

  const [found, characters, feedback] = await Promise.all([
    searchTurns(db, run.workspace, run.request, MOST_RELATED + forPrompt.recentTurns.length + 1),
    recentCharacters(db, run.workspace),
    feedbackIn(db, run.workspace, MOST_FEEDBACK),
  ]);
  const inView = new Set([turn?.number, ...forPrompt.recentTurns.map((each) => each.turn)]);
  const related = found.filter((each) => each.conversation !== turn?.conversation || !inView.has(each.number));
  return {
    conversation: forPrompt,
    relatedTurns: related.slice(0, MOST_RELATED).map(({ title, request, status }) => ({
      conversation: safeExcerpt(title),
      request: safeExcerpt(request, 500),
      status,
    })),
    characters: characters.map(({ name, look, still, film, conversation: from }) => ({
      name: safeExcerpt(name),
      look: safeExcerpt(look ?? '', 300),
      still,
      film: safeExcerpt(film),
      conversation: safeExcerpt(from ?? ''),
    })),
    feedback: feedback.map(({ about, aspect, text }) => ({
      about: safeExcerpt(about ?? '', 200),
      aspect,
      text: safeExcerpt(text ?? '', 300),
    })),
  };
}

/** Plans with the offline planner, after trying the request as a follow-up to an earlier turn. */
export async function proposeInConversation(db: Db, run: Run, context: PlanningContext): Promise<Proposal> {
  const turn = mayFollowUp(context) ? await turnOf(db, run.id) : undefined;
  if (!turn) return proposeOffline(context);
  const [film] = context.workspace.films ?? [];
  const [earlier, latest] = await Promise.all([
    turnsOf(db, turn.conversation, turn.number, 20),
    film && filmFacts(db, film.id),
  ]);
  return followUp(context, earlier.toReversed(), latest) ?? proposeOffline(context);
}
