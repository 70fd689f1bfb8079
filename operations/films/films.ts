import { group, sum } from 'd3-array';
import { z } from 'zod';
import { extensionOf, replaceFile } from '../../adapters/files/out-file.ts';
import { Refusal, refuse } from '../../domain/errors.ts';
import { board } from '../../domain/films/board.ts';
import { TIERS } from '../../domain/films/brief.ts';
import { isReference } from '../../domain/films/pieces.ts';
import { STAGES } from '../../domain/films/progress.ts';
import { nameOfReference, stageOf } from '../../domain/films/stages.ts';
import { hasEnded } from '../../domain/runs/run.ts';
import { count } from '../../domain/words.ts';
import { type Film, filmsOf, type ShotRow, shotsOf, stageQuestionKey } from '../../store/films/films.ts';
import { filmsIn } from '../../store/films/finished.ts';
import { spendByShot, type TakeStatus, takeStatuses } from '../../store/films/takes.ts';
import { findAssets } from '../../store/projects/assets.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { findQuestion, questionId } from '../../store/runs/questions.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { writableLocation } from '../projects/library.ts';
import { ownRun } from '../runs/view.ts';
import { aboutRun, identifier, pageSize } from '../schemas.ts';
import { videosOf, videoView } from './videos.ts';

const SHOTS_PER_SHEET = 48;

export const aboutFilm = aboutRun.extend({
  /** Which of the run's steps, if it makes several films. */
  step: z.int().min(1).optional(),
});

const takeView = z.object({
  part: z.string(),
  take: z.int(),
  /** It is the one in the film. Any other with an asset and no problems can be chosen in its place. */
  kept: z.boolean(),
  asset: z.string().nullable(),
  credits: z.int(),
  score: z.number().nullable(),
  notes: z.string().nullable(),
  problems: z.array(z.string()),
});

const shotView = z.object({
  number: z.int(),
  /** `stopped`: its run ended before it was made. */
  status: z.enum(['waiting', 'under_way', 'asking', 'made', 'dropped', 'stopped']),
  spent: z.int(),
  /** The best picture of it so far. */
  asset: z.string().nullable(),
  takes: z.array(takeView),
});

const referenceView = z.object({
  part: z.string(),
  name: z.string(),
  asset: z.string().nullable(),
  takes: z.array(takeView),
});

const stopView = z.object({
  stage: z.enum(STAGES),
  /** The id of the run's question about it. */
  question: z.string(),
  /** At the first scene: the asset that shows it. */
  preview: z.string().nullable(),
  /** Why the last answer changed nothing. */
  remark: z.string().nullable(),
});

const filmView = z.object({
  id: z.string(),
  /** The film that it is a version of. */
  from: z.string().nullable(),
  step: z.int(),
  tier: z.enum(TIERS),
  director: z.enum(['model', 'offline', 'kept']),
  /** Its project's name, once it is finished. */
  project: z.string().nullable(),
  /** The planned length of the shots that are not dropped. */
  seconds: z.number(),
  /** On its shots, and on its music and references. */
  spent: z.int(),
  board,
  shots: z.array(shotView),
  /** The stills that fix its characters, places and style. */
  references: z.array(referenceView),
  /** The stops for review that were asked for, and the one that it is waiting at. */
  stops: z.array(z.object({ stage: z.enum(STAGES), passed: z.boolean() })),
  stop: stopView.nullable(),
  /** Once it is finished: one for each shape, language and length. */
  videos: z.array(videoView),
});
export type FilmView = z.infer<typeof filmView>;

type RunFilm = Film & { runHasEnded: boolean };

export async function ownFilm(caller: Caller, { run, step }: z.infer<typeof aboutFilm>): Promise<RunFilm> {
  const { chain, status } = await ownRun(caller, run);
  const film = (await filmsOf(caller.db, chain)).find((each) => !step || each.step === step);
  if (!film) throw new Refusal('not_found', `The run has no film with a board${step ? ` at step ${step}` : ''} yet.`);
  return { ...film, runHasEnded: hasEnded(status) };
}

function statusOfOpenShot(takes: TakeStatus[], runHasEnded: boolean): FilmView['shots'][number]['status'] {
  if (runHasEnded) return 'stopped';
  if (takes.some(({ asking }) => asking)) return 'asking';
  return takes.some(({ begun }) => begun) ? 'under_way' : 'waiting';
}

/** The stop that a film is waiting at in this run. */
export async function stopOf({ db }: Caller, run: string, film: Film): Promise<FilmView['stop']> {
  const stage = stageOf(film.brief, film.passed);
  const asked = stage && (await findQuestion(db, run, questionId(run, stageQuestionKey(film))));
  if (!stage || !asked || asked.closed) return null;
  return { stage, question: asked.id, preview: film.preview, remark: film.remark };
}

const toTakeViews = (takes: TakeStatus[]) =>
  takes.flatMap(({ part, take, asset, credits, state, verdict }) => {
    if (!verdict) return [];
    const { score = null, notes = null, fault } = verdict;
    const problems = fault ? [fault.reason] : verdict.problems;
    return { part, take, asset, credits, kept: state === 'kept', score, notes, problems };
  });

const keptIn = (takes: TakeStatus[], wanted: TakeStatus['part']) =>
  takes.find(({ part, state }) => part === wanted && state === 'kept')?.asset;

function toShotView({ number, shot, state }: ShotRow, takes: TakeStatus[], runHasEnded: boolean) {
  return {
    number,
    status: state === 'open' ? statusOfOpenShot(takes, runHasEnded) : state,
    asset: keptIn(takes, 'lipsync') ?? keptIn(takes, 'clip') ?? keptIn(takes, 'still') ?? shot.asset ?? null,
    takes: toTakeViews(takes),
  };
}

async function viewFilm(caller: Caller, run: string, film: RunFilm): Promise<FilmView> {
  const { db } = caller;
  const { id, step, brief, head, director, project, passed, runHasEnded } = film;
  const [rows, takes, stop, spending] = await Promise.all([
    shotsOf(db, id),
    takeStatuses(db, id),
    stopOf(caller, run, film),
    spendByShot(db, id),
  ]);
  const spentOn = new Map(spending.map(({ shot, spent }) => [shot, spent]));
  const byShot = group(takes, ({ shot }) => shot);
  const references = [...group(takes.filter(isReference), ({ part }) => part)].map(([part, own]) => ({
    part,
    name: nameOfReference(head, part),
    asset: keptIn(own, part) ?? null,
    takes: toTakeViews(own),
  }));
  const stops = STAGES.filter((stage) => brief.stops?.includes(stage));
  return {
    id,
    from: brief.from?.film ?? null,
    step,
    tier: brief.tier,
    director,
    project: project && (await projectAt(db, project)).name,
    seconds: sum(rows, ({ shot, state }) => (state === 'dropped' ? 0 : shot.seconds)),
    spent: sum(spentOn.values()),
    board: { ...head, shots: rows.map(({ shot }) => shot) },
    shots: rows.map((row) => ({
      ...toShotView(row, byShot.get(row.number) ?? [], runHasEnded),
      ...(stop && row.state === 'open' && { status: 'waiting' as const }),
      spent: spentOn.get(row.number) ?? 0,
    })),
    references,
    stops: stops.map((stage) => ({ stage, passed: passed.includes(stage) })),
    stop,
    videos: await videosOf(caller, film),
  };
}

export const listFilms = defineOperation({
  summary: "The workspace's films, newest first, each with its id and the run that shows it.",
  role: 'viewer',
  route: 'GET /films',
  pagedBy: 'id',
  input: z.strictObject({ limit: pageSize, before: identifier.optional() }),
  output: z.array(
    filmView
      .pick({ id: true, from: true, step: true, tier: true, project: true })
      .extend({ run: z.string(), title: z.string(), createdAt: z.string() }),
  ),
  async handle({ limit, before }, { db, workspace }) {
    const films = await filmsIn(db, workspace, limit, before);
    return films.map((film) => ({ ...film, createdAt: film.createdAt.toISOString() }));
  },
});

export const getFilm = defineOperation({
  summary:
    "A run's film as it stands: its board, its references, each shot's progress, takes and scores, and the stop that it waits at.",
  role: 'viewer',
  route: 'GET /runs/{run}/film',
  input: aboutFilm,
  output: filmView,
  handle: async (input, caller) => viewFilm(caller, input.run, await ownFilm(caller, input)),
});

export const exportContactSheet = defineOperation({
  summary: `Write a picture of up to ${SHOTS_PER_SHEET} of a film's shots as they stand, while it runs or after.`,
  role: 'viewer',
  local: true,
  input: aboutFilm.extend({
    out: z.string().min(1),
    from: z.int().min(1).default(1),
    cast: z.boolean().default(false).describe('Show its reference stills instead'),
  }),
  output: z.object({ path: z.string(), from: z.int(), to: z.int(), shots: z.int() }),
  async handle(input, caller) {
    const { db, storage, programs, workspace } = caller;
    const { out, from } = input;
    if (!/^(png|jpe?g)$/.test(extensionOf(out))) refuse(`${out} must end in .png or .jpg.`);
    const film = await ownFilm(caller, input);
    const { width, height, own, brand } = film.brief;
    const path = await writableLocation(caller, out, [...own.map(({ id }) => id), brand.logo ?? '']);

    const view = await viewFilm(caller, input.run, film);
    const shots = input.cast
      ? view.references.map(({ name, asset }) => ({ label: name, asset }))
      : view.shots.map(({ number, status, asset }) => ({ label: `${number} · ${status.replace('_', ' ')}`, asset }));
    const page = shots.slice(from - 1, from - 1 + SHOTS_PER_SHEET);
    const noun = input.cast ? 'reference still' : 'shot';
    if (shots.length === 0) refuse(`The film has no ${noun}s.`);
    if (page.length === 0) refuse(`The film has only ${count(shots.length, noun)}.`);
    const pictures = page.flatMap(({ asset }) => asset ?? []);
    const assets = await findAssets(db, workspace, pictures);
    const cells = page.map(async ({ label, asset }) => {
      const file = assets.get(asset ?? '')?.file;
      return { label, path: file && (await storage.pathOf(file)) };
    });
    const { drawContactSheet } = await import('../../adapters/ffmpeg/contact-sheet.ts');
    await replaceFile(path, (temporary) =>
      storage.withScratch(async (folder) =>
        drawContactSheet(programs, folder, await Promise.all(cells), width / height, temporary),
      ),
    );
    return { path, from, to: from + page.length - 1, shots: shots.length };
  },
});
