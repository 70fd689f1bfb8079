import { z } from 'zod';
import { derivedId } from '../../domain/hash.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { framesPerSecond, toSeconds } from '../../domain/time.ts';
import { appendAll } from '../../domain/timeline/insert.ts';
import { assetIdsOf, durationOf, type Timeline } from '../../domain/timeline/timeline.ts';
import { count, quoted } from '../../domain/words.ts';
import { runReworkedBy } from '../../store/conversations/feedback.ts';
import * as store from '../../store/projects/projects.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { type ProjectView, pageSize, projectName, projectView, toolCalls } from '../schemas.ts';
import { readAgain } from './library.ts';

export const aboutProject = z.strictObject({ project: projectName });
export const revisionNumber = z.int32().min(0);

export const formatOf = (timeline: Timeline) => ({
  width: timeline.width,
  height: timeline.height,
  fps: framesPerSecond(timeline.fps),
  seconds: toSeconds(durationOf(timeline)),
});

export function toProjectView({ name, revision, hash, timeline }: store.Project): ProjectView {
  return {
    name,
    revision,
    hash,
    ...formatOf(timeline),
    items: timeline.tracks.flatMap((track) =>
      track.items.map(({ id, kind, name, start, duration }) => ({
        id,
        kind,
        name,
        track: track.id,
        start: toSeconds(start),
        seconds: toSeconds(duration),
      })),
    ),
    markers: timeline.markers.map(({ label, at }) => ({ label, at: toSeconds(at) })),
  };
}

/** A save that puts a whole timeline in place of the project's. */
export function restoring({ actor }: Caller, timeline: Timeline, summary: string): store.NewRevision {
  return { commands: [{ type: 'restore', timeline }], author: actor, summary };
}

/** Appends the assets that the timeline lacks. It overwrites nothing, so it retries if another save came first. */
export async function appendAssets(caller: Caller, project: store.Project, assets: Asset[]): Promise<store.Project> {
  const there = new Set(assetIdsOf(project.timeline));
  const fresh = assets.filter(({ id }) => !there.has(id) && there.add(id));
  if (fresh.length === 0) return project;
  for (const [at, asset] of fresh.entries()) if (asset.unread) fresh[at] = await readAgain(caller, asset);

  let ids = 0;
  const commands = appendAll(project.timeline, fresh, (prefix) =>
    derivedId(prefix, project.id, project.revision, ids++),
  );
  const summary = `Add ${fresh.length === 1 ? quoted(fresh[0]?.name ?? '') : count(fresh.length, 'file')}`;
  return store.saveRevision(caller.db, project, { commands, summary, author: caller.actor }).catch(async (error) => {
    if (!(error instanceof store.ProjectMoved)) throw error;
    return appendAssets(caller, await store.projectAt(caller.db, project.id), fresh);
  });
}

export async function findProject({ db, workspace }: Caller, input: { project: string; revision?: number }) {
  const head = await store.projectNamed(db, workspace, input.project);
  return input.revision === undefined || input.revision === head.revision
    ? head
    : store.projectAt(db, head.id, input.revision);
}

export const getProject = defineOperation({
  summary: 'A project, at its newest revision or an earlier one.',
  role: 'viewer',
  route: 'GET /projects/{project}',
  input: aboutProject.extend({ revision: revisionNumber.optional() }),
  output: projectView,
  handle: async (input, caller) => toProjectView(await findProject(caller, input)),
});

export const listProjects = defineOperation({
  summary: 'Projects, the most recently saved first.',
  role: 'viewer',
  route: 'GET /projects',
  pagedBy: 'name',
  input: z.strictObject({ limit: pageSize, before: projectName.optional() }),
  output: z.array(z.object({ name: z.string(), revision: z.int(), savedAt: z.date() })),
  handle: ({ limit, before }, { db, workspace }) => store.listProjects(db, workspace, limit, before),
});

export const getHistory = defineOperation({
  summary: "A project's revisions, oldest first.",
  role: 'viewer',
  route: 'GET /projects/{project}/revisions',
  input: aboutProject,
  output: z.array(store.revisionView),
  handle: async ({ project }, { db, workspace }) =>
    store.historyOf(db, (await store.headNamed(db, workspace, project)).id),
});

export const restoreRevision = defineOperation({
  summary: 'Bring back an earlier revision, as a new one.',
  role: 'editor',
  route: 'POST /projects/{project}/restore',
  input: aboutProject.extend({ revision: revisionNumber }),
  output: projectView,
  async handle({ project, revision }, caller) {
    const head = await findProject(caller, { project });
    const { timeline } = await store.projectAt(caller.db, head.id, revision);
    const save = restoring(caller, timeline, `Restore revision ${revision}`);
    return toProjectView(await store.saveRevision(caller.db, head, save));
  },
});

export const editProject = defineOperation({
  summary: 'Apply your own edits, as tool calls, in one revision. With `base`, it is refused if the project has moved.',
  role: 'editor',
  route: 'POST /projects/{project}/edits',
  input: aboutProject.extend({ steps: toolCalls, base: revisionNumber.optional() }),
  /** `reworked` names the run whose edit this one changed, so that the person can be asked what was off. */
  output: projectView.extend({ reworked: z.string().nullable() }),
  async handle({ project, steps, base }, caller) {
    const { applyManualEdits } = await import('./edit.ts');
    const saved = await applyManualEdits(caller, await findProject(caller, { project }), steps, base);
    return { ...toProjectView(saved), reworked: await runReworkedBy(caller.db, saved.id, saved.revision) };
  },
});
