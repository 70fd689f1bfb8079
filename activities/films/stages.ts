import { sum } from 'd3-array';
import { Refusal, refuse } from '../../domain/errors.ts';
import { isReference } from '../../domain/films/pieces.ts';
import { type FilmRef, filmWorkflowId, type Stage, WHOLE_FILM } from '../../domain/films/progress.ts';
import { planRedo, takeToChoose, usableTakes } from '../../domain/films/retakes.ts';
import { AGREES } from '../../domain/films/review.ts';
import { type Change, firstSceneLength, parseChanges, stageOf, stageText } from '../../domain/films/stages.ts';
import { derivedId } from '../../domain/hash.ts';
import type { Db } from '../../store/db.ts';
import {
  boardOf,
  type Film,
  getFilm,
  lockFilm,
  nextStageRound,
  reopenShot,
  rewriteShot,
  saveHead,
  savePreview,
  shotsOf,
  stageQuestionKey,
} from '../../store/films/films.ts';
import { addTakes, keepTake, replaceNeed, spareCredits, takesOf } from '../../store/films/takes.ts';
import { noteExport, saveAsset } from '../../store/projects/assets.ts';
import { askUser } from '../../store/runs/questions.ts';
import { recordEvent } from '../../store/runs/record.ts';
import { getRun, requestCancel } from '../../store/runs/runs.ts';
import type { Services } from '../services.ts';
import { footageOf, layOut } from './footage.ts';
import { renderFilm } from './render.ts';

const OPTIONS = [
  { label: 'Go on', value: 'approve' },
  { label: 'Stop here', value: 'stop' },
];

async function applyChange(tx: Db, ref: FilmRef, change: Change): Promise<void> {
  const film = await getFilm(tx, ref.film);
  const { shot } = change;
  const [[row], takes] = [await shotsOf(tx, film.id, shot, shot), await takesOf(tx, film.id)];
  if (shot !== WHOLE_FILM && (!row || row.state === 'dropped')) refuse(`The film has no shot ${shot}.`);
  if ('take' in change) {
    const { part, take } = takeToChoose(usableTakes(takes), change);
    await keepTake(tx, { film: film.id, shot, part, take });
    return recordEvent(tx, ref.run, 'take_kept', { ...ref, shot, part, take });
  }
  const spare = Math.max(0, await spareCredits(tx, film, ref.run));
  const { board, again, unmade } = planRedo(
    { brief: film.brief, board: await boardOf(tx, film), takes, spare },
    change,
  );
  const { shots, ...head } = board;
  const noted = shots[shot - 1];
  await (noted ? rewriteShot(tx, film.id, shot, noted) : saveHead(tx, film.id, head));
  for (const need of unmade) await replaceNeed(tx, film.id, need);
  await addTakes(tx, film.id, again);
  await reopenShot(tx, film.id, shot);
}

async function ask(db: Db, ref: FilmRef, film: Film, stage: Stage) {
  const { run } = ref;
  const rest = sum(await takesOf(db, film.id), ({ state, credits }) => (state === 'open' ? credits : 0));
  const spare = Math.max(0, await spareCredits(db, film, run));
  const text = stageText(stage, film.head, { run, rest, spare, remark: film.remark });
  const question = { text, options: OPTIONS, stop: { step: ref.step, rest, spare } };
  return askUser(db, { run, key: stageQuestionKey(film), workflow: filmWorkflowId(ref) }, question);
}

/** Asks the user about what was made before a stop. Their answer passes it, or changes pieces, and it is reached again. */
export async function reviewStage(
  { db }: Services,
  ref: FilmRef & { round: number },
): Promise<'answered' | 'waitForUser'> {
  const film = await getFilm(db, ref.film);
  const stage = stageOf(film.brief, film.passed);
  if (!stage || film.round !== ref.round) return 'answered';
  const inRound = (work: (tx: Db) => Promise<{ passed?: Stage; remark?: string }>) =>
    db.transaction(async (tx) => {
      if ((await lockFilm(tx, film.id)).round === film.round) await nextStageRound(tx, film.id, await work(tx));
      return 'answered' as const;
    });
  const pass = () => inRound(async () => ({ passed: stage }));
  if (stage === 'cast' && !(await takesOf(db, film.id, WHOLE_FILM, WHOLE_FILM)).some(isReference)) return pass();

  const { answer } = await ask(db, ref, film, stage);
  if (!answer) return 'waitForUser';
  if (answer.value === 'stop') {
    await requestCancel(db, ref.run, answer.by);
    throw new Refusal('refused', 'The film was stopped at a review.');
  }
  if (answer.value === 'approve' || AGREES.test(answer.text)) return pass();
  const { run, step } = ref;
  return inRound(async (tx) => {
    for (const change of parseChanges(film.head, answer.text))
      await applyChange(tx, { run, step, film: film.id }, change);
    return {};
  }).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return inRound(async () => ({ remark: `Nothing was changed. ${error.message}` }));
  });
}

/** Renders the first scene as it will be in the film. */
export async function previewScene(services: Services, ref: FilmRef): Promise<void> {
  const { db } = services;
  const film = await getFilm(db, ref.film);
  const rows = await shotsOf(db, film.id);
  const made = rows.slice(0, firstSceneLength(rows.map(({ shot }) => shot))).filter(({ state }) => state === 'made');
  if (made.length === 0) return;
  const timeline = await layOut(db, film, await footageOf(db, film, made));
  const id = derivedId('asset', film.id, timeline);
  if (id === film.preview) return;
  const asset = await renderFilm(services, ref, film, { id, timeline, name: `${film.head.title}, first scene` });
  await db.transaction(async (tx) => {
    await saveAsset(tx, film.workspace, asset);
    await noteExport(tx, film.workspace, (await getRun(tx, ref.run)).project, id);
    await savePreview(tx, film.id, id);
  });
}
