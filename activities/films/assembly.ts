import { join } from 'node:path';
import { Context } from '@temporalio/activity';
import { framePhoto } from '../../adapters/providers/draft/pictures.ts';
import { Refusal } from '../../domain/errors.ts';
import { assemble, type Footage, withPictureSwapped } from '../../domain/films/assembly.ts';
import { keyframeSize, keyOf } from '../../domain/films/pieces.ts';
import type { FilmRef, Piece, PieceRef } from '../../domain/films/progress.ts';
import { derivedId } from '../../domain/hash.ts';
import type { Transcript } from '../../domain/projects/analysis.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { formatSeconds } from '../../domain/time.ts';
import { commandsFor } from '../../domain/timeline/commands.ts';
import { assetIdsOf, type Timeline } from '../../domain/timeline/timeline.ts';
import { count, quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import {
  claimEncoding,
  closeShots,
  type Film,
  findFilm,
  getFilm,
  markFinished,
  type ShotRow,
  shotsOf,
} from '../../store/films/films.ts';
import { markTake, saveVerdict, takesOf } from '../../store/films/takes.ts';
import { findAnalyses, findAssets, getAsset, saveAsset } from '../../store/projects/assets.ts';
import { createProject, projectAt } from '../../store/projects/projects.ts';
import { reportProgress } from '../../store/runs/record.ts';
import { finishSteps } from '../../store/runs/runs.ts';
import { encodeAhead, renderTimeline } from '../render/render.ts';
import { progressReporter } from '../retry-policy.ts';
import type { Services } from '../services.ts';

const LOUDNESS_LUFS = -16;
/** The renderer may join a shorter shot to the next, so encoding either alone could be wasted. */
const LEAST_SECONDS_TO_ENCODE = 5;

/** Fits a person's own photo to the canvas, as its shot's keyframe. It costs nothing. */
export async function fitPhotoToCanvas({ db, storage, programs }: Services, piece: PieceRef): Promise<void> {
  const [{ workspace, brief }, [row]] = await Promise.all([
    getFilm(db, piece.film),
    shotsOf(db, piece.film, piece.shot, piece.shot),
  ]);
  const asset = await getAsset(db, workspace, row?.shot.asset ?? '');
  const [photo, size] = [{ asset, path: await storage.pathOf(asset.file) }, keyframeSize(brief)];
  const signal = Context.current().cancellationSignal;
  const file = await storage.withScratch(async (folder) =>
    storage.put(await framePhoto({ programs, folder, signal }, photo, size), 'png'),
  );
  const id = derivedId('asset', workspace, piece.film, piece.shot);
  await db.transaction(async (tx) => {
    await saveAsset(tx, workspace, { id, file, name: `Shot ${piece.shot}`, kind: 'image', duration: 0, picture: size });
    await saveVerdict(tx, { ...piece, take: 1 }, id, { problems: [] });
    await markTake(tx, { ...piece, take: 1 }, 'kept');
  });
}

/** Finds the kept take of each piece in a range of shots, and anything else that is named. */
async function keptIn(db: Db, { id, workspace }: Film, from: number, to: number, others: (string | undefined)[] = []) {
  const kept = (await takesOf(db, id, from, to)).filter(({ state }) => state === 'kept');
  const ids = new Map(kept.map((take) => [keyOf(take), take.asset ?? '']));
  const assets = await findAssets(db, workspace, [...ids.values(), ...others.flatMap((other) => other ?? [])]);
  return { assets, of: (piece: Piece) => assets.get(ids.get(keyOf(piece)) ?? '') };
}

async function footageOf(db: Db, film: Film, rows: ShotRow[]): Promise<Footage[]> {
  const own = rows.map(({ shot }) => shot.asset);
  const kept = await keptIn(db, film, rows[0]?.number ?? 0, rows.at(-1)?.number ?? 0, own);
  const footage = rows.map(({ number, shot }) => {
    const part = (name: Piece['part']) => kept.of({ shot: number, part: name });
    const picture = part('clip') ?? part('still') ?? kept.assets.get(shot.asset ?? '');
    return { number, shot, picture, voice: part('voice') };
  });
  const voices = footage.flatMap(({ voice }) => (voice ? { asset: voice.id, kind: 'transcript' as const } : []));
  const words = new Map((await findAnalyses(db, voices)).map(({ asset, body }) => [asset, (body as Transcript).words]));
  return footage.map((each) => ({ ...each, words: words.get(each.voice?.id ?? '') }));
}

async function layOut(db: Db, film: Film, footage: Footage[]): Promise<Timeline> {
  const { brand, ownMusic } = film.brief;
  const shared = await keptIn(db, film, 0, 0, [brand.logo, ownMusic]);
  const music = shared.assets.get(ownMusic ?? '') ?? shared.of({ shot: 0, part: 'music' });
  return assemble(film.brief, footage, { music, logo: shared.assets.get(brand.logo ?? '') });
}

/**
 * The shot before is laid out only for the dissolve out of it. Made to dissolve in from a shot with no picture, it is
 * itself passed over by the renderer.
 */
function lastAlone(footage: Footage[]): Footage[] {
  const [before, last] = footage;
  if (!before || !last) return footage;
  return [{ number: 0, shot: before.shot }, { ...before, shot: { ...before.shot, transition: 'dissolve' } }, last];
}

/** Encodes a shot into the render cache, if it is made, and so is the shot that it dissolves from. */
async function encodeShot(services: Services, film: Film, number: number): Promise<void> {
  const { db } = services;
  const pair = await shotsOf(db, film.id, number - 1, number);
  const row = pair.find((each) => each.number === number);
  const rows = pair.slice(row?.shot.transition === 'dissolve' ? 0 : -1);
  if (!row || rows.some(({ state }) => state !== 'made')) return;
  if (pair.some(({ shot }) => shot.seconds < LEAST_SECONDS_TO_ENCODE)) return;
  if (!(await claimEncoding(db, film.id, number))) return;

  const timeline = await layOut(db, film, lastAlone(await footageOf(db, film, rows)));
  const assets = await findAssets(db, film.workspace, assetIdsOf(timeline));
  const { cancellationSignal: signal, log } = Context.current();
  await encodeAhead(services, { timeline, assets, signal }).catch((error) => {
    // It is only a head start: the final render meets the same fault, and reports it.
    signal.throwIfAborted();
    log.warn('A shot could not be encoded ahead', { number, reason: String(error) });
  });
}

export async function finishShot(services: Services, ref: FilmRef & { shot: number }): Promise<void> {
  const { db } = services;
  const film = await getFilm(db, ref.film);
  const { made, total } = await closeShots(db, film.id, [ref.shot], 'made');
  await reportProgress(db, ref.run, ref.step, `Shot ${ref.shot} is made (${made} of ${total})`);
  if (film.brief.from?.remake) return;
  for (const number of [ref.shot, ref.shot + 1]) await encodeShot(services, film, number);
}

/** A remake starts from its film's project as it is now, so that a person's edits carry over. */
async function remade(db: Db, film: Film, rows: ShotRow[]): Promise<Timeline | undefined> {
  const { from } = film.brief;
  if (!from?.remake) return undefined;
  const [source, number] = [await findFilm(db, from.film), from.remake.shot];
  if (!source) return undefined;
  const [old] = await footageOf(db, source, await shotsOf(db, source.id, number, number));
  const [fresh] = await footageOf(
    db,
    film,
    rows.filter((row) => row.number === number),
  );
  const { timeline } = await projectAt(db, source.project ?? '');
  if (!old?.picture || !fresh?.picture || !assetIdsOf(timeline).includes(old.picture.id)) return undefined;
  return withPictureSwapped(timeline, old.picture.id, fresh.picture);
}

/** Makes the film's project, renders it, and finishes the step. */
export async function assembleFilm(services: Services, { run, step, film: id }: FilmRef): Promise<void> {
  const { db, storage } = services;
  const film = await getFilm(db, id);
  if (film.project) return;
  const { workspace, chain, head, brief } = film;
  const rows = (await shotsOf(db, id)).filter(({ state }) => state === 'made');
  if (rows.length === 0) throw new Refusal('refused', 'Every shot was dropped, so there is no film to assemble.');

  await reportProgress(db, run, step, `Assembling ${count(rows.length, 'shot')}`);
  const timeline = (await remade(db, film, rows)) ?? (await layOut(db, film, await footageOf(db, film, rows)));
  const assets = await findAssets(db, workspace, assetIdsOf(timeline));
  const [signal, onProgress] = [Context.current().cancellationSignal, progressReporter()];
  const asset = await storage.withScratch(async (folder): Promise<Asset> => {
    const output = join(folder, 'film.mp4');
    const job = { timeline, assets, output, signal, onProgress, loudness: LOUDNESS_LUFS };
    const facts = await renderTimeline(services, { ...job, format: 'mp4' });
    const origin = { run, model: `film/${brief.tier}`, prompt: brief.about, credits: 0, draft: brief.tier === 'draft' };
    const file = await storage.put(output, 'mp4');
    return { ...facts, id: derivedId('asset', id), name: `${head.title}.mp4`, file, origin };
  });

  await db.transaction(async (tx) => {
    const save = { commands: commandsFor(timeline), author: 'agent', summary: `Assemble ${quoted(head.title)}`, run };
    const project = await createProject(tx, workspace, { ...save, id: derivedId('project', id), name: head.title });
    await saveAsset(tx, workspace, asset);
    await markFinished(tx, id, project.id);
    await reportProgress(
      tx,
      run,
      step,
      `${quoted(project.name)} is finished, and lasts ${formatSeconds(asset.duration)}`,
    );
    const result = { asset: asset.id, projects: [project.id] };
    await finishSteps(tx, { id: run, chain }, [{ number: step, status: 'done', result }]);
  });
}
