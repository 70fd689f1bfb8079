import { Context } from '@temporalio/activity';
import { range } from 'd3-array';
import { languageModel } from '../../adapters/llm/ask.ts';
import { reviseOnModel } from '../../adapters/llm/director.ts';
import { Refusal } from '../../domain/errors.ts';
import type { Board } from '../../domain/films/board.ts';
import { cutsOf } from '../../domain/films/deliverables.ts';
import { ownFrames } from '../../domain/films/picture-pieces.ts';
import { pieceKey } from '../../domain/films/pieces.ts';
import { affordablePieces } from '../../domain/films/pricing.ts';
import {
  type FilmRef,
  filmWorkflowId,
  type Piece,
  type ShootingPlan,
  WHOLE_FILM,
} from '../../domain/films/progress.ts';
import { shotsLeftOut, splitByReuse } from '../../domain/films/reuse.ts';
import { AGREES, acceptBoard, editBoard, reviewText } from '../../domain/films/review.ts';
import { isBoughtBefore, stageOf } from '../../domain/films/stages.ts';
import type { Take } from '../../domain/films/takes.ts';
import { count } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { boardOf, closeShots, type Film, getFilm, markApproved, nextRound } from '../../store/films/films.ts';
import { filmFacts } from '../../store/films/finished.ts';
import { addTakes, inheritTakes, insertTakes, keepTake, partsToMake, takesOf } from '../../store/films/takes.ts';
import { storedAccountsOf } from '../../store/purchases/accounts.ts';
import { askUser } from '../../store/runs/questions.ts';
import { recordEvent, reportProgress } from '../../store/runs/record.ts';
import { requestCancel } from '../../store/runs/runs.ts';
import { purchaseLimits } from '../purchases/limits.ts';
import type { Services } from '../services.ts';
import { translateShots } from './translate.ts';
import { recordUsage } from './usage.ts';

/** Creates each piece's first take, which sets its price aside. A new version of a film starts with what it inherits already made. */
async function createFirstTakes(tx: Db, film: Film, board: Board): Promise<void> {
  const { id, brief } = film;
  const frames = ownFrames(brief, board).map((piece) => ({ ...piece, take: 1, need: null, credits: 0 }));
  if (!brief.from) {
    await addTakes(tx, id, affordablePieces(brief, board));
    return void (await insertTakes(tx, id, frames));
  }

  const source = await filmFacts(tx, brief.from.film);
  const { kept, wanted } = splitByReuse(source, brief, board);
  const sameTier = brief.tier === source.brief.tier;
  await closeShots(tx, id, shotsLeftOut(source, brief), 'dropped');
  // What is bought again at the same tier keeps its earlier takes, for a person to go back to.
  const inherited = sameTier ? await takesOf(tx, source.id) : kept;
  const isLeftBehind = (take: Piece & Partial<Take>) =>
    take.need === null && !board.shots[take.shot - 1]?.asset && take.part === 'still';
  await inheritTakes(tx, id, source.id, inherited.filter((take) => !isLeftBehind(take)).map(pieceKey));
  await addTakes(tx, id, wanted);
  if (!sameTier) return void (await insertTakes(tx, id, frames));
  if (brief.from.take) await keepTake(tx, { ...brief.from.take, film: id });
  const open = new Set(wanted.map(({ shot }) => shot));
  await closeShots(
    tx,
    id,
    range(1, board.shots.length + 1).filter((number) => !open.has(number)),
    'made',
  );
}

async function revise(services: Services, ref: FilmRef, { brief }: Film, board: Board, answer: string) {
  try {
    const edited = editBoard(board, answer);
    if (edited !== undefined) return { board: acceptBoard(edited, brief) };
    const model = languageModel(services.env);
    if (!model) throw new Refusal('bad_input', 'With no model configured, only the wordings below are understood.');
    const direction = await reviseOnModel(model, brief, board, answer, Context.current().cancellationSignal);
    await recordUsage(services.db, ref, direction);
    if (direction.board) return { board: direction.board };
    throw new Refusal('bad_input', direction.problem ?? '');
  } catch (error) {
    if (error instanceof Refusal) return { remark: `Nothing was changed. ${error.message}` };
    throw error;
  }
}

const REVIEW_OPTIONS = [
  { label: 'Make the film', value: 'approve' },
  { label: 'Stop here', value: 'stop' },
];

const MAX_OPEN_DRAFT_SHOTS = 6;
const MAX_OPEN_PAID_SHOTS = 40;

/** Has the user review the board where that is called for, and revises it. Once it is approved, prices its pieces. */
export async function reviewBoard(services: Services, ref: FilmRef): Promise<ShootingPlan | 'waitForUser'> {
  const { db } = services;
  const { run, step } = ref;
  const film = await getFilm(db, ref.film);
  const board = await boardOf(db, film);
  const { brief, round, remark } = film;

  // A `remark` means that the model failed and the board was written offline. No money is spent on that unseen.
  if (!film.approved && (brief.review || round > 1 || (remark && brief.tier !== 'draft'))) {
    const asker = { run, key: `${film.id} board ${round}`, workflow: filmWorkflowId(ref) };
    const { answer } = await askUser(db, asker, { text: reviewText(board, remark), options: REVIEW_OPTIONS });
    if (!answer) return 'waitForUser';
    if (answer.value === 'stop') {
      await requestCancel(db, run, answer.by);
      throw new Refusal('refused', 'The film was stopped at its board.');
    }
    if (answer.value !== 'approve' && !AGREES.test(answer.text)) {
      const outcome = await revise(services, ref, film, board, answer.text);
      await db.transaction(async (tx) => {
        if (await nextRound(tx, film, outcome))
          await recordEvent(tx, run, 'board', { step, by: answer.by, ...outcome });
      });
      return reviewBoard(services, ref);
    }
  }
  if (!film.approved) await translateShots(services, ref, film, board.shots.length);
  await db.transaction(async (tx) => {
    if (!(await markApproved(tx, film.id))) return;
    await createFirstTakes(tx, film, brief.deliver ? await boardOf(tx, film) : board);
    const by = film.director === 'offline' ? ', written offline' : '';
    await reportProgress(tx, run, step, `The board has ${count(board.shots.length, 'shot')}${by}`);
  });

  // Drafts keep a processor busy. Paid shots wait on their provider, so just enough are open to keep it full.
  const providers = new Set(Object.values(brief.models).flatMap((model) => model?.provider ?? []));
  const accounts = await storedAccountsOf(db, film.workspace, [...providers]);
  const jobLimits = accounts.map((stored) => purchaseLimits(services, stored).maxConcurrentJobs ?? Infinity);
  const maxOpenShots =
    brief.tier === 'draft' ? MAX_OPEN_DRAFT_SHOTS : Math.min(MAX_OPEN_PAID_SHOTS, Math.max(...jobLimits) + 2);
  const stage = stageOf(brief, film.passed);
  const sharedParts = (await partsToMake(db, film.id, WHOLE_FILM)).filter((part) => isBoughtBefore(stage, board, part));
  const maxHistoryEvents = services.env.GREENLIGHT_FILM_HISTORY_EVENTS;
  return {
    workspace: film.workspace,
    shotCount: board.shots.length,
    cutCount: cutsOf(brief).length,
    stop: stage && { stage, round },
    sharedParts,
    maxOpenShots,
    maxHistoryEvents,
  };
}
