import { derivedId } from '../../domain/hash.ts';
import type { MaySpread, Parts } from '../../domain/parts.ts';
import { awaitedStep, isSynthetic } from '../../domain/projects/asset.ts';
import type { PostOrder } from '../../domain/publishing/post.ts';
import { dueTime } from '../../domain/publishing/timing.ts';
import { assetIdsOf } from '../../domain/timeline/timeline.ts';
import { count } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { getAssets } from '../../store/projects/assets.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { addPost, adoptPost, editedByOthers, postsOf } from '../../store/publishing/posts.ts';
import { type Deliverable, deliverablesOf, extrasOf } from '../../store/runs/deliverables.ts';
import { getRun, type Run, remainingStep, resultsOf } from '../../store/runs/runs.ts';
import { partsOfExports, renderToLibrary } from '../projects/export.ts';
import type { Services } from '../services.ts';

async function filesFor(db: Db, run: Run, { asset, cut }: PostOrder): Promise<Deliverable[]> {
  const made = await deliverablesOf(db, run);
  const id = asset && (resultsOf(run).get(Number(awaitedStep(asset)))?.asset ?? asset);
  const masters = id ? [made.find((each) => each.asset === id) ?? { asset: id }] : made;
  return masters.map((master) => extrasOf(run, master).find(({ suffix }) => suffix === `-${cut}`) ?? master);
}

async function showsGenerated(db: Db, workspace: string, { project, revision, asset = '' }: Deliverable) {
  const used = project ? assetIdsOf((await projectAt(db, project, revision)).timeline) : [asset];
  return (await getAssets(db, workspace, used)).some(isSynthetic);
}

/** Why these may not be the files that the person had in mind when they confirmed. */
async function reviewReasonFor(db: Db, run: Run, order: PostOrder, files: Deliverable[]): Promise<string | undefined> {
  if (files.length !== order.count) return `The card showed ${count(order.count, 'video')}.`;
  const { project, revision = 0 } = files[0] ?? {};
  if (project === run.project && (await editedByOthers(db, run.chain, project, run.plans[0]?.revision ?? 0, revision)))
    return 'Someone else edited the project after the plan was approved.';
}

/** Renders every file of a step before any is posted, and gives each its row. Resolves to a reason to have the user confirm again, if there is one. */
export async function renderPosts(
  services: Services,
  input: { run: string; step: number } & MaySpread,
): Promise<string | null | Parts> {
  const { db } = services;
  const run = await getRun(db, input.run);
  const approvedAt = Date.now() - run.waitedMs;
  const { effect } = remainingStep(run, input.step) ?? {};
  if (effect?.kind !== 'publish') return null;

  const { order } = effect;
  const dueAt = order.time && new Date(dueTime(order.time, approvedAt));
  const files = await filesFor(db, run, order);
  const earlier = await postsOf(db, run.id);
  const posts = files.flatMap((what, index) => {
    const id = derivedId('post', run.chain, input.step, index);
    const known = earlier.find((post) => post.id === id);
    const ready = known?.state === 'posted' ? known.asset.id : what.project && what.asset;
    const request = { workspace: run.workspace, what, format: 'mp4' } as const;
    return known?.run === run.id ? [] : { id, place: index + 1, known, ready, request };
  });
  const parts = await partsOfExports(
    services,
    input,
    posts.flatMap(({ ready, request }) => (ready ? [] : request)),
  );
  if (parts) return parts;

  for (const { id, place, known, ready, request } of posts) {
    const asset = ready || (await renderToLibrary(services, request));
    const synthetic = await showsGenerated(db, run.workspace, request.what);
    await (known ? adoptPost : addPost)(db, {
      run: run.id,
      step: input.step,
      id,
      place,
      asset,
      order,
      synthetic,
      dueAt,
    });
  }
  return (await reviewReasonFor(db, run, order, files)) ?? null;
}
