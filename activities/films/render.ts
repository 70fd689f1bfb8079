import { join } from 'node:path';
import { Context } from '@temporalio/activity';
import { withPrepared } from '../../adapters/import/prepare.ts';
import { FILM_LUFS } from '../../domain/films/brief.ts';
import type { FilmStep } from '../../domain/films/progress.ts';
import type { MaySpread } from '../../domain/parts.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import type { Ticks } from '../../domain/time.ts';
import { assetIdsOf, type Timeline } from '../../domain/timeline/timeline.ts';
import type { RenderFormat } from '../../domain/tools/tool.ts';
import type { Film } from '../../store/films/films.ts';
import type { CacheOwner } from '../../store/media/shared-cache.ts';
import { findAssets } from '../../store/projects/assets.ts';
import { getRun } from '../../store/runs/runs.ts';
import { repairsReported } from '../projects/repairs.ts';
import { renderTimeline } from '../render/render.ts';
import { partsOfRenders, readingShared } from '../render/spread.ts';
import { progressReporter } from '../retry-policy.ts';
import type { Services } from '../services.ts';

interface FilmFile {
  id: string;
  name: string;
  timeline: Timeline;
  /** The same video in the shapes that are rendered next. */
  nextShapes?: Timeline[];
  format?: RenderFormat;
  /** For a picture: the moment to show. */
  at?: Ticks;
}

/** Until it is finished, a film belongs to the project that it was asked for in. */
export async function cacheOwnerOf({ db }: Services, run: string): Promise<CacheOwner> {
  const { workspace, project } = await getRun(db, run);
  return { workspace, project };
}

/** The parts to do before a film's videos are rendered, if they are long. */
export async function partsOfFilm(services: Services, input: FilmStep & MaySpread, timelines: Timeline[]) {
  const owner = await cacheOwnerOf(services, input.run);
  const renders = timelines.map((timeline) => ({ owner, timeline, format: 'mp4' as const, loudness: FILM_LUFS }));
  return partsOfRenders(services, input, renders, repairsReported(services.db, input));
}

/** Renders one of a film's files into storage. The caller saves the asset. */
export async function renderFilm(
  services: Services,
  { run, step }: FilmStep,
  { workspace, brief }: Film,
  { id, name, timeline, nextShapes = [], format = 'mp4', at }: FilmFile,
): Promise<Asset> {
  const { db, storage } = services;
  const assets = await findAssets(db, workspace, [timeline, ...nextShapes].flatMap(assetIdsOf));
  const reading = readingShared(services, await cacheOwnerOf(services, run));
  const [signal, onProgress] = [Context.current().cancellationSignal, progressReporter()];
  return storage.withScratch(async (folder) => {
    const output = join(folder, `film.${format}`);
    const job = { timeline, nextShapes, output, signal, onProgress, format, at, loudness: FILM_LUFS };
    const facts = await withPrepared(
      services,
      assets.values(),
      { signal, onRepair: repairsReported(db, { run, step }) },
      (played) => renderTimeline(reading, { ...job, assets: played }),
    );
    const origin = { run, model: `film/${brief.tier}`, prompt: brief.about, credits: 0, draft: brief.tier === 'draft' };
    return { ...facts, id, name: `${name}.${format}`, file: await storage.put(output, format), origin };
  });
}
