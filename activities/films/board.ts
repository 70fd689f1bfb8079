import { Context } from '@temporalio/activity';
import { languageModel } from '../../adapters/llm/ask.ts';
import { type Direction, directOnModel, reviseOnModel } from '../../adapters/llm/director.ts';
import { Refusal } from '../../domain/errors.ts';
import type { Board } from '../../domain/films/board.ts';
import type { FilmBrief } from '../../domain/films/brief.ts';
import { directOffline } from '../../domain/films/offline-director.ts';
import { isOwnClip, keyOf, type Need, needsOf } from '../../domain/films/pieces.ts';
import { priceOf } from '../../domain/films/pricing.ts';
import {
  type FilmRef,
  type FilmStep,
  filmWorkflowId,
  type ShootingPlan,
  WHOLE_FILM,
} from '../../domain/films/progress.ts';
import { acceptBoard, editBoard, reviewText } from '../../domain/films/review.ts';
import { boardAfter, inherit } from '../../domain/films/sequel.ts';
import { derivedId } from '../../domain/hash.ts';
import { suspicionOf } from '../../domain/planning/hidden-instructions.ts';
import { count } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import {
  boardOf,
  closeShots,
  type Film,
  filmFacts,
  findFilm,
  getFilm,
  insertFilm,
  markApproved,
  nextRound,
} from '../../store/films/films.ts';
import { inheritTakes, insertTakes, newTake, takesOf } from '../../store/films/takes.ts';
import { getAssets } from '../../store/projects/assets.ts';
import { askUser } from '../../store/runs/questions.ts';
import { recordEvent, reportProgress } from '../../store/runs/record.ts';
import { getRun, type Run, requestCancel } from '../../store/runs/runs.ts';
import { relevantPassages } from '../../store/workspaces/knowledge.ts';
import { purchaseLimits } from '../purchases/limits.ts';
import type { Services } from '../services.ts';
import { sampleFrames } from './frames.ts';

const MOST_PHOTOS_SHOWN = 8;

async function recordUsage(db: Db, { run, step }: FilmStep, { usage }: Direction): Promise<void> {
  for (const each of usage) await recordEvent(db, run, 'model_called', { step, role: 'director', ...each });
}

async function draftBoard(services: Services, run: Run, step: number, brief: FilmBrief) {
  const { db, env } = services;
  if (brief.from) {
    return { director: 'kept' as const, board: boardAfter(await filmFacts(db, brief.from.film), brief.from.remake) };
  }
  const offline = () => ({ director: 'offline' as const, board: acceptBoard(directOffline(brief), brief) });
  const model = languageModel(env);
  if (!model) return offline();

  const signal = Context.current().cancellationSignal;
  const photos = [];
  const shown = brief.own.slice(0, MOST_PHOTOS_SHOWN).map(({ id }) => id);
  for (const asset of await getAssets(db, run.workspace, shown)) {
    photos.push(`The file ${asset.id}:`, ...(await sampleFrames(services, asset, 1, signal)));
  }
  const passages = await relevantPassages(db, run.workspace, brief.about);
  const known = passages.flatMap(({ text }) => (suspicionOf(text) ? [] : `From the workspace's documents: ${text}`));
  let direction = await directOnModel(model, brief, [...known, ...photos], signal);
  // A model that reads only text refuses a request with pictures in it.
  if (photos.length && direction.usage[0]?.calls === 0) direction = await directOnModel(model, brief, known, signal);
  await recordUsage(db, { run: run.id, step }, direction);
  if (direction.board) return { director: 'model' as const, board: direction.board };
  return { ...offline(), remark: `${direction.problem} This board was written offline, from the request's own words.` };
}

/** Writes a step's board, once, and resolves to the film's id. */
export async function writeBoard(services: Services, input: FilmStep): Promise<string> {
  const { db } = services;
  const { step } = input;
  const run = await getRun(db, input.run);
  const { effect } = run.plans[0]?.steps.find(({ number }) => number === step) ?? {};
  if (effect?.kind !== 'film') throw new Refusal('conflict', `Step ${step} is not a film.`);
  const { brief } = effect;
  const id = derivedId('film', run.chain, step, brief);
  if (await findFilm(db, id)) return id;

  await reportProgress(db, run.id, step, 'Writing the board');
  const { board, director, remark = null } = { remark: undefined, ...(await draftBoard(services, run, step, brief)) };
  const film = { id, workspace: run.workspace, chain: run.chain, askedIn: run.project, step, brief, director, remark };
  await db.transaction(async (tx) => {
    if (await insertFilm(tx, film, board)) await recordEvent(tx, run.id, 'board', { step, director, remark, board });
  });
  return id;
}

/** Sets the price of every piece aside. A new version of a film starts with what it inherits already made. */
async function commission(tx: Db, film: Film, board: Board): Promise<void> {
  const { id, brief } = film;
  const firstTakes = (needs: Need[]) => needs.map((need) => newTake(need, 1, priceOf([need])));
  const frames = board.shots.flatMap((shot, index) =>
    shot.asset && !isOwnClip(brief, shot)
      ? { shot: index + 1, part: 'still' as const, take: 1, need: null, credits: 0 }
      : [],
  );
  if (!brief.from) return void (await insertTakes(tx, id, [...firstTakes(needsOf(brief, board)), ...frames]));

  const { remake } = brief.from;
  const source = await filmFacts(tx, brief.from.film);
  const { kept, wanted } = inherit(source, brief);
  await inheritTakes(tx, id, source.id, [...kept, ...(remake ? frames : [])].map(keyOf));
  await insertTakes(tx, id, [...firstTakes(wanted), ...(remake ? [] : frames)]);
  await closeShots(tx, id, source.dropped, 'dropped');
  const untouched = board.shots.map((_, index) => index + 1).filter((number) => remake && number !== remake.shot);
  await closeShots(tx, id, untouched, 'made');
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
const AGREES = /^(yes|ok(ay)?|approved?|go( ahead)?|looks good|lgtm)\W*$/i;

const MAX_OPEN_DRAFT_SHOTS = 6;
const MAX_OPEN_PAID_SHOTS = 40;

/** Has the user review the board where that is called for, and revises it. Once it is approved, prices its pieces. */
export async function reviewBoard(services: Services, ref: FilmRef): Promise<ShootingPlan | 'waitForUser'> {
  const { db } = services;
  const { run, step } = ref;
  const film = await getFilm(db, ref.film);
  const board = await boardOf(db, film);
  const { brief, round, remark } = film;

  // Money is not spent on a stand-in's board unless someone has seen it.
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
  await db.transaction(async (tx) => {
    if (!(await markApproved(tx, film.id))) return;
    await commission(tx, film, board);
    const by = film.director === 'offline' ? ', written offline' : '';
    await reportProgress(tx, run, step, `The board has ${count(board.shots.length, 'shot')}${by}`);
  });

  // Drafts keep a processor busy. Paid shots wait on their provider, so just enough are open to keep it full.
  const maxOpenShots =
    brief.tier === 'draft'
      ? MAX_OPEN_DRAFT_SHOTS
      : Math.min(MAX_OPEN_PAID_SHOTS, purchaseLimits(services).maxConcurrentJobs + 2);
  const sharedParts = [...new Set((await takesOf(db, film.id, WHOLE_FILM, WHOLE_FILM)).map(({ part }) => part))];
  const maxHistoryEvents = services.env.GREENLIGHT_FILM_HISTORY_EVENTS;
  return { workspace: film.workspace, shotCount: board.shots.length, sharedParts, maxOpenShots, maxHistoryEvents };
}
