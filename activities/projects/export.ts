import { join, parse } from 'node:path';
import { Context } from '@temporalio/activity';
import { type PrepareOptions, withPrepared } from '../../adapters/import/prepare.ts';
import { reread } from '../../adapters/import/reread.ts';
import { derivedId } from '../../domain/hash.ts';
import type { MaySpread, Parts } from '../../domain/parts.ts';
import { isSynthetic } from '../../domain/projects/asset.ts';
import type { Ticks } from '../../domain/time.ts';
import { applyCommands } from '../../domain/timeline/commands.ts';
import { append } from '../../domain/timeline/insert.ts';
import { assetIdsOf, EMPTY_TIMELINE, type Timeline } from '../../domain/timeline/timeline.ts';
import { inShape } from '../../domain/tools/timeline/reshape.ts';
import type { RenderFormat } from '../../domain/tools/tool.ts';
import type { CacheOwner } from '../../store/media/shared-cache.ts';
import { findAssets, getAsset, noteExport, saveAsset } from '../../store/projects/assets.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { type Deliverable, deliverablesOf, inShapes } from '../../store/runs/deliverables.ts';
import { finishSteps, getRun, remainingStep } from '../../store/runs/runs.ts';
import { renderTimeline } from '../render/render.ts';
import { partsOfRenders, readingShared } from '../render/spread.ts';
import { progressReporter } from '../retry-policy.ts';
import type { Services } from '../services.ts';
import { repairsReported } from './repairs.ts';

export interface ExportRequest {
  workspace: string;
  what: Deliverable;
  format: RenderFormat;
  /** For a picture: the moment to show. */
  at?: Ticks;
  /** For playback only: the file stays out of the library, and expires. */
  playback?: boolean;
  /** Other shapes of the same revision that this machine will render next. */
  nextShapes?: string[];
}

/** The share of an export's progress that repairing its media takes, if any needs it. */
const REPAIR_SHARE = 0.1;

const ownerOf = ({ workspace, what: { project, asset } }: ExportRequest): CacheOwner =>
  project ? { workspace, project } : { workspace, asset };

/** A request, with the shapes of its revision that follow it among some that are rendered in turn. */
export function withNextShapes(request: ExportRequest, all: ExportRequest[]): ExportRequest {
  const { project, revision, shape } = request.what;
  if (!shape) return request;
  const shapes = all.flatMap(
    ({ what }) => (what.project === project && what.revision === revision && what.shape) || [],
  );
  return { ...request, nextShapes: shapes.slice(shapes.indexOf(shape) + 1) };
}

/** The parts to do before these exports, if they are long. */
export async function partsOfExports(
  services: Services,
  input: MaySpread & { run?: string },
  requests: ExportRequest[],
  onRepair?: PrepareOptions['onRepair'],
): Promise<Parts | undefined> {
  const renders = [];
  for (const request of input.spread ? requests : []) {
    const { timeline } = await timelineOf(services, request.workspace, request.what);
    renders.push({ owner: ownerOf(request), timeline, format: request.format });
  }
  return partsOfRenders(services, input, renders, onRepair);
}

export async function exportFile(services: Services, request: ExportRequest & MaySpread): Promise<string | Parts> {
  // Laying out a long timeline takes a while, and until a first report the render is listed as waiting.
  const onProgress = progressReporter();
  onProgress(0);
  const parts = await partsOfExports(services, request, [request], (_, done) => onProgress(REPAIR_SHARE * done));
  return parts ?? renderToLibrary(services, request);
}

/** Renders a revision, or converts one asset, into the library. Resolves to the file's asset id. */
export async function renderToLibrary(
  services: Services,
  request: ExportRequest,
  onRepair?: PrepareOptions['onRepair'],
): Promise<string> {
  const { workspace, what, format, at, playback } = request;
  const { db, storage } = services;
  const onProgress = progressReporter();
  const { name, timeline, nextShapes } = await timelineOf(services, workspace, what, request.nextShapes);
  const assets = await findAssets(db, workspace, assetIdsOf(timeline));
  const signal = Context.current().cancellationSignal;
  let repaired = 0;
  const preparing: PrepareOptions = {
    signal,
    onRepair(asset, fraction) {
      repaired = Math.max(repaired, REPAIR_SHARE * fraction);
      onProgress(repaired);
      onRepair?.(asset, fraction);
    },
  };
  return storage.withScratch(async (folder) => {
    const output = join(folder, `export.${format}`);
    const job = {
      timeline,
      nextShapes,
      format,
      at,
      output,
      signal,
      onProgress: (done: number) => onProgress(repaired + (1 - repaired) * done),
    };
    const facts = await withPrepared(services, assets.values(), preparing, (played) =>
      renderTimeline(readingShared(services, ownerOf(request)), { ...job, assets: played }),
    );
    const file = await storage.keep(output, format);
    // A copy renders to the same file, but its export has its own name, and is erased with the copy.
    const id = derivedId('asset', workspace, file, ...(what.project ? [what.project] : []));
    const holdsGenerated = [...assets.values()].some(isSynthetic) || undefined;
    await saveAsset(db, workspace, { ...facts, id, file, name: `${name}.${format}`, holdsGenerated }, playback);
    if (what.project) await noteExport(db, workspace, what.project, id);
    return id;
  });
}

async function timelineOf(
  services: Services,
  workspace: string,
  what: Deliverable,
  shapesAfter: string[] = [],
): Promise<{ name: string; timeline: Timeline; nextShapes?: Timeline[] }> {
  const { db } = services;
  if (what.project) {
    const { name, timeline } = await projectAt(db, what.project, what.revision);
    if (!what.shape) return { name, timeline };
    const nextShapes = shapesAfter.map((shape) => inShape(timeline, shape));
    return { name: `${name} ${what.shape.replace(':', 'x')}`, timeline: inShape(timeline, what.shape), nextShapes };
  }
  const asset = await reread(services, await getAsset(db, workspace, what.asset ?? ''));
  const commands = append(EMPTY_TIMELINE, asset, (kind) => kind);
  return { name: parse(asset.name).name, timeline: applyCommands(EMPTY_TIMELINE, commands) };
}

export async function renderStep(
  services: Services,
  input: { run: string; step: number } & MaySpread,
): Promise<Parts | undefined> {
  const run = await getRun(services.db, input.run);
  const { effect } = remainingStep(run, input.step) ?? {};
  if (effect?.kind !== 'render') return;
  const results = inShapes(await deliverablesOf(services.db, run), effect.shapes);
  const shapes = effect.shapes && results.map(({ shape = '' }) => shape);
  const readyFile = (what: Deliverable) => effect.format === 'mp4' && what.project && what.asset;
  const requestFor = (what: Deliverable) => ({ workspace: run.workspace, what, format: effect.format, at: effect.at });
  const onRepair = repairsReported(services.db, input);
  const toRender = results.filter((what) => !readyFile(what)).map(requestFor);
  const parts = await partsOfExports(services, input, toRender, onRepair);
  if (parts) return parts;

  const files = [];
  for (const what of results)
    files.push(
      readyFile(what) || (await renderToLibrary(services, withNextShapes(requestFor(what), toRender), onRepair)),
    );
  await finishSteps(services.db, run, [{ number: input.step, status: 'done', result: { files, shapes } }]);
}
