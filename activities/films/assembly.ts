import { join } from 'node:path';
import { Context } from '@temporalio/activity';
import { withPrepared } from '../../adapters/import/prepare.ts';
import { Refusal } from '../../domain/errors.ts';
import { withPictureSwapped } from '../../domain/films/assembly.ts';
import { FILM_LUFS } from '../../domain/films/brief.ts';
import type { FilmRef } from '../../domain/films/progress.ts';
import { derivedId } from '../../domain/hash.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { formatSeconds } from '../../domain/time.ts';
import { commandsFor } from '../../domain/timeline/commands.ts';
import { assetIdsOf, type Timeline } from '../../domain/timeline/timeline.ts';
import { count, quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { type Film, findFilm, getFilm, markFinished, type ShotRow, shotsOf } from '../../store/films/films.ts';
import { findAssets, saveAsset } from '../../store/projects/assets.ts';
import { createProject, projectAt } from '../../store/projects/projects.ts';
import { reportProgress } from '../../store/runs/record.ts';
import { finishSteps } from '../../store/runs/runs.ts';
import { repairsReported } from '../projects/repairs.ts';
import { renderTimeline } from '../render/render.ts';
import { progressReporter } from '../retry-policy.ts';
import type { Services } from '../services.ts';
import { footageOf, layOut } from './footage.ts';

/** A remake starts from its film's project as it is now, so that a person's edits carry over. */
async function timelineWithRemadeShot(db: Db, film: Film, rows: ShotRow[]): Promise<Timeline | undefined> {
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
  const timeline =
    (await timelineWithRemadeShot(db, film, rows)) ?? (await layOut(db, film, await footageOf(db, film, rows)));
  const assets = await findAssets(db, workspace, assetIdsOf(timeline));
  const [signal, onProgress] = [Context.current().cancellationSignal, progressReporter()];
  const asset = await storage.withScratch(async (folder): Promise<Asset> => {
    const output = join(folder, 'film.mp4');
    const job = { timeline, output, signal, onProgress, loudness: FILM_LUFS };
    const facts = await withPrepared(
      services,
      assets.values(),
      { signal, onRepair: repairsReported(db, { run, step }) },
      (played) => renderTimeline(services, { ...job, assets: played, format: 'mp4' }),
    );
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
