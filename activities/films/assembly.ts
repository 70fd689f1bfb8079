import { Refusal } from '../../domain/errors.ts';
import { carryEdits } from '../../domain/films/carry-edits.ts';
import type { FilmRef } from '../../domain/films/progress.ts';
import { derivedId } from '../../domain/hash.ts';
import type { MaySpread, Parts } from '../../domain/parts.ts';
import { formatSeconds } from '../../domain/time.ts';
import { commandsFor } from '../../domain/timeline/commands.ts';
import { assetIdsOf, type Timeline } from '../../domain/timeline/timeline.ts';
import { count, quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { type Film, findFilm, getFilm, markFinished, shotsOf } from '../../store/films/films.ts';
import { filmFacts } from '../../store/films/finished.ts';
import { findAssets, saveAsset } from '../../store/projects/assets.ts';
import { createProject, projectAt } from '../../store/projects/projects.ts';
import { reportProgress } from '../../store/runs/record.ts';
import { finishSteps } from '../../store/runs/runs.ts';
import type { Services } from '../services.ts';
import { footageOf, layOut } from './footage.ts';
import { partsOfFilm, renderFilm } from './render.ts';

async function assembled(db: Db, film: Film): Promise<Timeline> {
  const rows = (await shotsOf(db, film.id)).filter(({ state }) => state === 'made');
  return layOut(db, film, await footageOf(db, film, rows));
}

/** A new version starts from its film's project as it is now, so that a person's edits carry over. */
async function timelineOf(db: Db, film: Film): Promise<Timeline> {
  const after = await assembled(db, film);
  const source = film.brief.from && (await findFilm(db, film.brief.from.film));
  if (!source?.project || !(await filmFacts(db, source.id)).edited) return after;
  const { timeline: edited } = await projectAt(db, source.project);
  const assets = await findAssets(db, film.workspace, assetIdsOf(after));
  return carryEdits({ before: await assembled(db, source), edited, after, assets });
}

/** Makes the film's project, renders it, and finishes the step. */
export async function assembleFilm(services: Services, input: FilmRef & MaySpread): Promise<Parts | undefined> {
  const { run, step, film: id } = input;
  const { db } = services;
  const film = await getFilm(db, id);
  if (film.project) return;
  const { workspace, chain, head } = film;
  const rows = (await shotsOf(db, id)).filter(({ state }) => state === 'made');
  if (rows.length === 0) throw new Refusal('refused', 'Every shot was dropped, so there is no film to assemble.');

  if (!input.spread?.key) await reportProgress(db, run, step, `Assembling ${count(rows.length, 'shot')}`);
  const timeline = await timelineOf(db, film);
  const parts = await partsOfFilm(services, input, [timeline]);
  if (parts) return parts;

  const asset = await renderFilm(services, { run, step }, film, {
    id: derivedId('asset', id),
    name: head.title,
    timeline,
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
