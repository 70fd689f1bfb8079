import { sum } from 'd3-array';
import { z } from 'zod';
import { extensionOf, replaceFile } from '../../adapters/files/out-file.ts';
import { Refusal, refuse } from '../../domain/errors.ts';
import { board } from '../../domain/films/board.ts';
import { TIERS } from '../../domain/films/brief.ts';
import { hasEnded } from '../../domain/runs/run.ts';
import { count } from '../../domain/words.ts';
import { type Film, filmsOf, type ShotRow, shotsOf } from '../../store/films/films.ts';
import { spendByShot, type TakeStatus, takeStatuses } from '../../store/films/takes.ts';
import { findAssets } from '../../store/projects/assets.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { writableLocation } from '../projects/library.ts';
import { ownRun } from '../runs/view.ts';
import { aboutRun } from '../schemas.ts';

const SHOTS_PER_SHEET = 48;

const aboutFilm = aboutRun.extend({
  /** Which of the run's steps, if it makes several films. */
  step: z.int().min(1).optional(),
});

const takeView = z.object({
  part: z.string(),
  take: z.int(),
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

const filmView = z.object({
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
});
export type FilmView = z.infer<typeof filmView>;

type RunFilm = Film & { runHasEnded: boolean };

async function ownFilm(caller: Caller, { run, step }: z.infer<typeof aboutFilm>): Promise<RunFilm> {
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

function toShotView({ number, shot, state }: ShotRow, takes: TakeStatus[], runHasEnded: boolean) {
  const kept = (wanted: TakeStatus['part']) =>
    takes.find(({ part, state }) => part === wanted && state === 'kept')?.asset;
  const judged = takes.flatMap(({ part, take, asset, credits, state, verdict }) => {
    if (!verdict) return [];
    const { score = null, notes = null, fault } = verdict;
    const problems = fault ? [fault.reason] : verdict.problems;
    return { part, take, asset, credits, kept: state === 'kept', score, notes, problems };
  });
  return {
    number,
    status: state === 'open' ? statusOfOpenShot(takes, runHasEnded) : state,
    asset: kept('lipsync') ?? kept('clip') ?? kept('still') ?? shot.asset ?? null,
    takes: judged,
  };
}

async function viewFilm({ db }: Caller, film: RunFilm): Promise<FilmView> {
  const { id, step, brief, head, director, project, runHasEnded } = film;
  const [rows, takes, spending] = await Promise.all([shotsOf(db, id), takeStatuses(db, id), spendByShot(db, id)]);
  const spentOn = new Map(spending.map(({ shot, spent }) => [shot, spent]));
  const byShot = rows.map((): TakeStatus[] => []);
  for (const take of takes) byShot[take.shot - 1]?.push(take);
  return {
    step,
    tier: brief.tier,
    director,
    project: project && (await projectAt(db, project)).name,
    seconds: sum(rows, ({ shot, state }) => (state === 'dropped' ? 0 : shot.seconds)),
    spent: sum(spentOn.values()),
    board: { ...head, shots: rows.map(({ shot }) => shot) },
    shots: rows.map((row, index) => ({
      ...toShotView(row, byShot[index] ?? [], runHasEnded),
      spent: spentOn.get(row.number) ?? 0,
    })),
  };
}

export const getFilm = defineOperation({
  summary: "A run's film as it stands: its board, and each shot's progress, takes and scores.",
  role: 'viewer',
  route: 'GET /runs/{run}/film',
  input: aboutFilm,
  output: filmView,
  handle: async (input, caller) => viewFilm(caller, await ownFilm(caller, input)),
});

export const exportContactSheet = defineOperation({
  summary: `Write a picture of up to ${SHOTS_PER_SHEET} of a film's shots as they stand, while it runs or after.`,
  role: 'viewer',
  local: true,
  input: aboutFilm.extend({ out: z.string().min(1), from: z.int().min(1).default(1) }),
  output: z.object({ path: z.string(), from: z.int(), to: z.int(), shots: z.int() }),
  async handle(input, caller) {
    const { db, storage, programs, workspace } = caller;
    const { out, from } = input;
    if (!/^(png|jpe?g)$/.test(extensionOf(out))) refuse(`${out} must end in .png or .jpg.`);
    const film = await ownFilm(caller, input);
    const { width, height, own, brand } = film.brief;
    const path = await writableLocation(caller, out, [...own.map(({ id }) => id), brand.logo ?? '']);

    const { shots } = await viewFilm(caller, film);
    const page = shots.slice(from - 1, from - 1 + SHOTS_PER_SHEET);
    if (page.length === 0) refuse(`The film has only ${count(shots.length, 'shot')}.`);
    const pictures = page.flatMap(({ asset }) => asset ?? []);
    const assets = await findAssets(db, workspace, pictures);
    const cells = page.map(async ({ number, status, asset }) => {
      const file = assets.get(asset ?? '')?.file;
      return { label: `${number} · ${status.replace('_', ' ')}`, path: file && (await storage.pathOf(file)) };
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
