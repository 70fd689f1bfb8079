import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { awaitedStep } from '../../domain/projects/asset.ts';
import { toSeconds } from '../../domain/time.ts';
import { diffOf } from '../../domain/timeline/diff.ts';
import { type Item, isMedia, type Timeline } from '../../domain/timeline/timeline.ts';
import { getAssets } from '../../store/projects/assets.ts';
import { headNamed, openProject } from '../../store/projects/projects.ts';
import { diffView } from '../../store/schemas.ts';
import { defineOperation } from '../operation.ts';
import { dollarsOf, ownRun, toPendingStepView } from '../runs/view.ts';
import { aboutRun, assetId, onlyIfNew, planView, positiveInt, projectView, toolCalls } from '../schemas.ts';
import { aboutProject, appendAssets, findProject, formatOf, revisionNumber, toProjectView } from './projects.ts';

const itemView = projectView.shape.items.element.omit({ track: true }).extend({
  /** Null for text, and for media that a plan has yet to make. */
  source: z.object({ asset: z.string(), start: z.number(), speed: z.number() }).nullable(),
});

export const timelineView = projectView.pick({ width: true, height: true, fps: true, seconds: true }).extend({
  tracks: z.array(z.object({ id: z.string(), kind: z.string(), name: z.string(), items: z.array(itemView) })),
  markers: projectView.shape.markers,
});

const toItemView = (item: Item) => ({
  id: item.id,
  kind: item.kind,
  name: item.kind === 'text' ? item.text : item.name,
  start: toSeconds(item.start),
  seconds: toSeconds(item.duration),
  source:
    isMedia(item) && !awaitedStep(item.asset)
      ? { asset: item.asset, start: toSeconds(item.sourceStart), speed: item.speed ?? 1 }
      : null,
});

export const toTimelineView = (timeline: Timeline) => ({
  ...formatOf(timeline),
  tracks: timeline.tracks.map((track) => ({ ...track, items: track.items.map(toItemView) })),
  markers: timeline.markers.map(({ label, at }) => ({ label, at: toSeconds(at) })),
});

export const putProject = defineOperation({
  summary: 'Create a project if it is new, and append any of these library files that it lacks.',
  role: 'editor',
  route: 'PUT /projects/{project}',
  input: aboutProject.extend({ media: z.array(assetId).max(LIMITS.filesPerRun).default([]), onlyIfNew }),
  output: projectView,
  async handle({ project, media, onlyIfNew }, caller) {
    const { db, workspace, actor } = caller;
    const assets = await getAssets(db, workspace, media);
    const opened = await openProject(db, workspace, project, actor, onlyIfNew);
    return toProjectView(await appendAssets(caller, opened, assets));
  },
});

export const getProjectHead = defineOperation({
  summary: "A project's newest revision, for those who poll.",
  role: 'viewer',
  route: 'GET /projects/{project}/head',
  input: aboutProject,
  output: projectView.pick({ name: true, revision: true, hash: true }),
  async handle({ project }, { db, workspace }) {
    const { name, revision, hash } = await headNamed(db, workspace, project);
    return { name, revision, hash };
  },
});

export const getTimeline = defineOperation({
  summary: "A project's tracks and each item's source. With `steps`, as those edits would leave it; nothing is saved.",
  role: 'viewer',
  input: aboutProject.extend({ revision: revisionNumber.optional(), steps: toolCalls.optional() }),
  output: timelineView,
  async handle({ steps, ...input }, caller) {
    const project = await findProject(caller, input);
    if (!steps) return toTimelineView(project.timeline);
    const { rehearseManualEdits } = await import('./edit.ts');
    return toTimelineView((await rehearseManualEdits(caller, project, steps)).after);
  },
});

export const previewPlan = defineOperation({
  summary: 'The timeline before and after a plan that awaits approval, and what is left of it without `skipSteps`.',
  role: 'viewer',
  route: 'GET /runs/{run}/preview',
  input: aboutRun.extend({ planHash: z.string().max(200), skipSteps: z.array(positiveInt).max(1000).default([]) }),
  output: planView.pick({ summary: true, steps: true, cost: true, dollars: true, confirmations: true }).extend({
    before: timelineView,
    after: timelineView,
    diff: diffView,
    /** The steps that cannot run without the skipped ones. */
    dropped: z.array(z.int()),
  }),
  async handle(input, caller) {
    const run = await ownRun(caller, input.run);
    const plan = run.status === 'awaiting_approval' && run.plans.find(({ hash }) => hash === input.planHash);
    if (!plan) throw new Refusal('refused', 'No plan with that hash awaits approval.');
    const { rehearsePreview } = await import('../runs/plan-preview.ts');
    const skipped = input.skipSteps;
    const { before, after, left = plan } = await rehearsePreview(caller, { run: run.id, plan, skipped });
    const accountedFor = new Set([...skipped, ...left.steps.map(({ number }) => number)]);
    return {
      summary: left.summary,
      steps: left.steps.map(toPendingStepView),
      cost: left.cost,
      dollars: dollarsOf(left),
      confirmations: left.confirmations,
      dropped: plan.steps.map(({ number }) => number).filter((number) => !accountedFor.has(number)),
      before: toTimelineView(before),
      after: toTimelineView(after),
      diff: diffView.parse(diffOf(before, after)),
    };
  },
});
