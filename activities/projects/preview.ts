import { Context } from '@temporalio/activity';
import { sum } from 'd3-array';
import { withPrepared } from '../../adapters/import/prepare.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import {
  PREVIEW_SOUND,
  type Preview,
  type PreviewRequest,
  picturePieces,
  previewEncoding,
  soundPieces,
} from '../../domain/render/preview.ts';
import { excerptOf } from '../../domain/render/sound.ts';
import { frameLength, type Range, toTicks } from '../../domain/time.ts';
import { assetIdsOf, durationOf, type Timeline } from '../../domain/timeline/timeline.ts';
import { findAssets } from '../../store/projects/assets.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { type Cache, withRenderContext } from '../render/cache.ts';
import type { RenderContext } from '../render/context.ts';
import { encodePictures } from '../render/pictures.ts';
import { drawnInput, soundJobFor } from '../render/render.ts';
import { encodeSound, knownLevels, measureLevels } from '../render/sound.ts';
import { writingShared } from '../render/spread.ts';
import type { Services } from '../services.ts';

/** Sound this short, from so few places, is measured in about the time that the first picture takes. */
const QUICK_TO_MEASURE = { length: toTicks(60), stems: 8 };

type Revision = Pick<PreviewRequest, 'workspace' | 'project' | 'revision'>;
type Job = { timeline: Timeline; assets: Map<string, Asset> };

async function withRevision<T>(
  services: Services,
  { workspace, project, revision }: Revision,
  work: (context: RenderContext, cache: Cache, job: Job) => Promise<T>,
): Promise<T> {
  const signal = Context.current().cancellationSignal;
  const { timeline } = await projectAt(services.db, project, revision);
  const stored = await findAssets(services.db, workspace, assetIdsOf(timeline));
  return withPrepared(services, stored.values(), { signal }, (assets) =>
    withRenderContext(writingShared(services, { workspace, project }), signal, (context, cache) =>
      work(context, cache, { timeline, assets }),
    ),
  );
}

async function previewPicture(context: RenderContext, cache: Cache, job: Job, wanted: Range): Promise<Preview> {
  const input = await drawnInput(context, job);
  const [segments, length] = [picturePieces(input, wanted), frameLength(job.timeline.fps)];
  const encoding = () => previewEncoding(job.timeline);
  const names = await encodePictures(context, cache, { input, segments, encoding });
  const pieces = segments.map(({ from, to }, at) => {
    return { name: names[at] as string, start: from * length, end: to * length, offset: from * length };
  });
  return { pieces, final: true };
}

/** Levels depend on all of the sound. Until a long project's are measured, each recording plays at its own. */
async function previewSound(context: RenderContext, cache: Cache, job: Job, wanted: Range): Promise<Preview> {
  const whole = soundJobFor(context, job, 'mp4');
  const { stems } = whole.plan;
  const isQuick =
    stems.length <= QUICK_TO_MEASURE.stems && sum(stems, ({ start, end }) => end - start) <= QUICK_TO_MEASURE.length;
  const levels = await (isQuick ? measureLevels : knownLevels)(context, cache, whole);
  const pieces = [];
  for (const { mixed, ...piece } of soundPieces(durationOf(job.timeline), wanted)) {
    const plan = excerptOf(whole.plan, mixed, levels?.clips ?? []);
    const excerpt = { plan, length: mixed.to - mixed.from, audio: PREVIEW_SOUND, match: false, gain: levels?.mix };
    pieces.push({ ...piece, name: await encodeSound(context, cache, excerpt) });
  }
  return { pieces, final: levels !== undefined };
}

/** Puts the pieces of a range in the shared cache, and encodes only those that it lacks. */
export const encodePreview = (services: Services, request: PreviewRequest): Promise<Preview> =>
  withRevision(services, request, (context, cache, job) =>
    (request.track === 'picture' ? previewPicture : previewSound)(context, cache, job, request.wanted),
  );

export const measurePreviewLevels = (services: Services, revision: Revision): Promise<void> =>
  withRevision(services, revision, async (context, cache, job) => {
    await measureLevels(context, cache, soundJobFor(context, job, 'mp4'));
  });
