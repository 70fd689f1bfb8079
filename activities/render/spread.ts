// A long render is spread over the workers: its segments and sound are made in parts, and meet in the shared cache.
import { Context } from '@temporalio/activity';
import { sort, sum } from 'd3-array';
import { type PrepareOptions, withPrepared } from '../../adapters/import/prepare.ts';
import { capacityOf } from '../../config/capacity.ts';
import { derivedId, hashOf } from '../../domain/hash.ts';
import { inGroups, type MaySpread, type Part, type PartInput, type Parts } from '../../domain/parts.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { CONTAINERS, isMediaFormat, type MediaFormat } from '../../domain/render/formats.ts';
import type { Frames } from '../../domain/render/frames.ts';
import { frameLength, framesPerSecond, type Ticks, toSeconds } from '../../domain/time.ts';
import { assetIdsOf, durationOf, type Timeline } from '../../domain/timeline/timeline.ts';
import type { RenderFormat } from '../../domain/tools/tool.ts';
import { hasLocalEntry } from '../../store/media/local-cache.ts';
import { type CacheOwner, openSharedCache } from '../../store/media/shared-cache.ts';
import { findAssets } from '../../store/projects/assets.ts';
import { openRenderPlan, saveRenderPlan } from '../../store/projects/render-plans.ts';
import { liveMediaWorkers } from '../../store/workers.ts';
import type { Services } from '../services.ts';
import { encoderOf } from './pictures.ts';
import { encodeOnly, entriesOf, mixAhead } from './render.ts';

/** Less work than this many seconds of 720p at 30 frames a second stays in one activity. */
const SHORT_SECONDS = 120;
const PIXELS_A_SECOND = 1280 * 720 * 30;

interface Render {
  owner: CacheOwner;
  timeline: Timeline;
  format: RenderFormat;
  loudness?: number;
}

interface RenderPlan extends Render {
  format: MediaFormat;
  /** Those that the shared cache lacked. */
  segments: Frames[];
  /** Other shapes that lacked the same segments, and are encoded by the same parts. */
  nextShapes?: Timeline[];
}

/** Services whose renders look in the shared cache for what this machine lacks. */
export const readingShared = (services: Services, owner: CacheOwner) => ({
  ...services,
  shared: openSharedCache(services, owner),
});

/** The same, for renders whose purpose is to fill it. */
export const writingShared = (services: Services, owner: CacheOwner) => ({
  ...readingShared(services, owner),
  shares: true,
});

const workIn = ({ width, height, fps }: Timeline, length: Ticks) =>
  toSeconds(length) * Math.max(1, (width * height * framesPerSecond(fps)) / PIXELS_A_SECOND);

const hasVideo = <T extends Render>(render: T): render is T & { format: MediaFormat } =>
  isMediaFormat(render.format) && CONTAINERS[render.format].video !== undefined;

/** Plans that agree in this can be encoded from one decoding. */
const decodingOf = ({ owner, format, timeline, segments }: RenderPlan) =>
  hashOf([owner, format, timeline.fps, assetIdsOf(timeline), segments]);

/** How many parts the live workers run at once: those that have this encoder, or all of them. */
export async function roomFor({ db, env }: Services, encoder?: string): Promise<number> {
  return (await liveMediaWorkers(db, encoder)).room || capacityOf(env).partsAtOnce;
}

async function withAssets<T>(
  services: Services,
  { owner, timeline }: Render,
  options: PrepareOptions,
  work: (assets: Map<string, Asset>) => Promise<T>,
): Promise<T> {
  const assets = await findAssets(services.db, owner.workspace, assetIdsOf(timeline));
  return withPrepared(services, assets.values(), options, work);
}

/** The parts that would leave these renders with nothing to do but join them. Undefined if they have little to do. */
export async function partsOfRenders(
  services: Services,
  { spread, run }: MaySpread & { run?: string },
  renders: Render[],
  onRepair?: PrepareOptions['onRepair'],
): Promise<Parts | undefined> {
  const videos = renders.filter(hasVideo);
  const workspace = videos[0]?.owner.workspace;
  const isShort = sum(videos, ({ timeline }) => workIn(timeline, durationOf(timeline))) < SHORT_SECONDS;
  if (!spread || !workspace || isShort) return undefined;

  const signal = Context.current().cancellationSignal;
  const seen = new Set<string>();
  const plans: { plan: RenderPlan; decoding: string; names: string[]; mixes: boolean }[] = [];
  let work = 0;
  for (const render of videos) {
    const { segments, sound } = await withAssets(services, render, { signal, onRepair }, (assets) =>
      entriesOf(services, { ...render, assets, signal }),
    );
    const names = [...segments.keys(), ...(sound ? [sound] : [])];
    const found = await openSharedCache(services, render.owner).find(names);
    const isMissing = (name: string) => !found.has(name) && !seen.has(name);
    const missing = [...segments].filter(([name]) => isMissing(name));
    for (const [name, { from, to }] of missing) {
      if (!(await hasLocalEntry(services.storage, name)))
        work += workIn(render.timeline, (to - from) * frameLength(render.timeline.fps));
    }
    const plan: RenderPlan = { ...render, segments: missing.map(([, segment]) => segment) };
    const [decoding, mixes] = [decodingOf(plan), sound !== undefined && isMissing(sound)];
    const last = plans.at(-1);
    if (last?.decoding === decoding && !mixes) {
      last.plan.nextShapes = [...(last.plan.nextShapes ?? []), plan.timeline];
      last.names = [...new Set([...last.names, ...names])];
    } else plans.push({ plan, decoding, names, mixes });
    for (const name of names) seen.add(name);
  }
  const key = hashOf([...seen]);
  if (work < SHORT_SECONDS || key === spread.key) return undefined;

  const encoder = await encoderOf(services);
  const atOnce = await roomFor(services, encoder);
  const total = sum(plans, ({ plan }) => plan.segments.length);
  const [mixes, encodes]: [Part[], Part[]] = [[], []];
  for (const each of plans) {
    const { owner, timeline, segments } = each.plan;
    const of = derivedId('plan', hashOf([owner, each.names, segments]));
    await saveRenderPlan(services.db, of, owner, each.names, each.plan);
    if (each.mixes) mixes.push({ activity: 'mixSound', of, start: 0, end: durationOf(timeline) });
    for (const group of inGroups(segments, atOnce, total)) {
      const [start = 0, end = 0] = [group[0]?.from, group.at(-1)?.to].map((at = 0) => at * frameLength(timeline.fps));
      encodes.push({ activity: 'encodeSegments', of, start, end });
    }
  }
  // The longest go first, so that the workers finish together. The sound is one long part.
  return { parts: [...mixes, ...sort(encodes, ({ start, end }) => start - end)], key, workspace, run, encoder, atOnce };
}

type Job = RenderPlan & { assets: Map<string, Asset>; signal: AbortSignal };

/** A worker with another encoder is given a part only when none with the render's is left, and then skips it. */
async function doPart(
  services: Services,
  { of, encoder }: PartInput,
  work: (services: ReturnType<typeof writingShared>, job: Job) => Promise<unknown>,
): Promise<number> {
  const signal = Context.current().cancellationSignal;
  const plan = (await openRenderPlan(services.db, of)) as RenderPlan | undefined;
  if (plan && encoder === (await encoderOf(services))) {
    await withAssets(services, plan, { signal }, (assets) =>
      work(writingShared(services, plan.owner), { ...plan, assets, signal }),
    );
  }
  return roomFor(services, encoder);
}

export const encodeSegments = (services: Services, part: PartInput): Promise<number> =>
  doPart(services, part, (sharing, job) => {
    const length = frameLength(job.timeline.fps);
    const own = job.segments.filter(({ from, to }) => from * length >= part.start && to * length <= part.end);
    return encodeOnly(sharing, job, own);
  });

export const mixSound = (services: Services, part: PartInput): Promise<number> => doPart(services, part, mixAhead);
