import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { Refusal, refuse } from '../../domain/errors.ts';
import { derivedId, hashOf } from '../../domain/hash.ts';
import { LIMITS } from '../../domain/limits.ts';
import type { Script } from '../../domain/planning/plan.ts';
import { personText, shortText } from '../../domain/runs/signals.ts';
import { toTicks } from '../../domain/time.ts';
import { itemsOf, type Timeline } from '../../domain/timeline/timeline.ts';
import { quoted } from '../../domain/words.ts';
import { posture, thinking } from '../../domain/workspaces/workspace.ts';
import { getConversation } from '../../store/conversations/conversations.ts';
import { getAssets } from '../../store/projects/assets.ts';
import { openProject } from '../../store/projects/projects.ts';
import { findRun } from '../../store/runs/runs.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { fileSource, importSources } from '../projects/download.ts';
import { appendAssets } from '../projects/projects.ts';
import { recipeChoice, recipeScript } from '../recipes/inputs.ts';
import { credits, identifier, projectName, runView, textEncoding, toolCalls, userJson } from '../schemas.ts';
import { launch, startWorkflow } from '../workflows.ts';
import { withBriefInputs } from './brief.ts';
import { scriptFor } from './script.ts';
import { viewRun } from './view.ts';

export const newRunId = (): string => derivedId('run', randomUUID());

/** The options that a request and a recipe share. */
export const runOptions = z.strictObject({
  /** Created if it is new. Without it, the run gets a project of its own. */
  project: projectName.optional(),
  /** Appended to the timeline before planning, unless already there. */
  media: z.array(fileSource).max(LIMITS.filesPerRun).default([]),
  refs: z.array(fileSource).max(LIMITS.filesPerRun).default([]),
  /** Of subtitles that `media` or `refs` give by URL. */
  encoding: textEncoding,
  /** Item ids or names. */
  select: z.array(z.string()).max(LIMITS.timelineItems).default([]),
  playhead: z.number().min(0).max(LIMITS.timelineSeconds).optional(),
  mode: z.enum(['run', 'plan']).default('run'),
  posture: posture.optional(),
  budget: credits.min(0).optional(),
  /** It is that conversation's next turn, on its project. By default, a request joins its project's latest. */
  conversation: identifier.optional(),
  /** Plan it only once the earlier turns have ended, on the revision that they leave. */
  queue: z.boolean().optional(),
  /** The planner's model for this turn, or `offline`. */
  model: shortText.optional(),
  thinking: thinking.optional(),
  /** The same key gives the same run. */
  key: z.string().min(1).max(LIMITS.nameCharacters).optional(),
  metadata: userJson(LIMITS.metadataBytes).pipe(z.record(z.string(), z.unknown())).default({}),
});

export const startRun = defineOperation({
  summary: 'Start a run: from a request in plain language, or from a recipe, once or for each row of a CSV file.',
  role: 'editor',
  route: 'POST /runs',
  rate: 'plans',
  keyedBy: 'key',
  statusOf: () => 201,
  input: runOptions.extend({
    request: personText(LIMITS.requestCharacters).min(1, 'The request is empty').optional(),
    /** Exact tool calls, to rehearse in place of planning the request. */
    steps: toolCalls.optional(),
    ...recipeChoice.partial().shape,
  }),
  output: runView,
  async handle({ request, steps, recipe, version, slots, rows, batch, ...options }, caller) {
    if (request && !recipe && !slots && !rows)
      return createRun(caller, { ...options, request, script: steps && (await scriptFor(steps)) });
    if (!recipe || request || steps) refuse('Give either a request, or a recipe with its slots or rows.');
    const script = await recipeScript(caller, { recipe, version, slots, rows, batch });
    return createRun(caller, { ...options, script, request: `Run the recipe ${recipe}${rows ? ' for each row' : ''}` });
  },
});

async function createRun(caller: Caller, start: z.output<typeof runOptions> & { request: string; script?: Script }) {
  const { request, script, key, mode, posture, budget, metadata, conversation, queue, model, thinking, ...input } =
    start;
  const { db, workspace, actor } = caller;
  const id = key ? derivedId('run', workspace, key) : newRunId();
  const earlier = key ? await findRun(db, id) : undefined;
  if (
    earlier &&
    (earlier.request !== request || (script && earlier.round === 1 && hashOf(earlier.script) !== hashOf(script)))
  ) {
    throw new Refusal('conflict', `The key ${quoted(key ?? '')} already belongs to ${id}, which has another request.`);
  }
  if (earlier) {
    if (earlier.status === 'planning') await startWorkflow(caller, earlier);
    return viewRun(caller, id);
  }

  const files = {
    media: await importSources(caller, input.media, input.encoding),
    refs: await importSources(caller, input.refs, input.encoding),
  };
  const { project: given, refs } = await withBriefInputs(caller, request, { ...input, ...files });
  const name = conversation ? (await getConversation(db, workspace, conversation)).project : given;
  if (given && given !== name) refuse(`That conversation is on ${quoted(name ?? '')}, not ${quoted(given)}.`);
  const [media] = await Promise.all([getAssets(db, workspace, files.media), getAssets(db, workspace, refs)]);
  const opened = await openProject(db, workspace, name ?? id.replace('run_', 'project-').slice(0, 18), actor);
  const project = await appendAssets(caller, opened, media);
  const selection = input.select.flatMap((wanted) => itemIdsFor(project.timeline, wanted));
  const focus = { selection, playhead: input.playhead === undefined ? undefined : toTicks(input.playhead) };
  const inputs = { by: actor, mode, posture, budget, refs, focus, queued: queue, model, thinking };
  const turn = !script || conversation || queue ? { conversation } : undefined;
  await launch(caller, { id, workspace, project: project.id, request, metadata, inputs, script }, turn);
  return viewRun(caller, id);
}

function itemIdsFor(timeline: Timeline, wanted: string): string[] {
  const ids = itemsOf(timeline).flatMap(({ id, name }) => (id === wanted || name === wanted ? id : []));
  if (ids.length === 0) refuse(`There is no item ${quoted(wanted)} to select.`);
  return ids;
}
