import { z } from 'zod';
import { refuse } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { personText, shortText } from '../../domain/runs/signals.ts';
import { toTicks } from '../../domain/time.ts';
import { quoted } from '../../domain/words.ts';
import { posture, thinking } from '../../domain/workspaces/workspace.ts';
import { getConversation } from '../../store/conversations/conversations.ts';
import type { Caller } from '../operation.ts';
import { fileSource } from '../projects/download.ts';
import { recipeChoice, recipeStart, type Start } from '../recipes/inputs.ts';
import { credits, identifier, projectName, textEncoding, toolCalls, userJson } from '../schemas.ts';
import { scriptFor } from './script.ts';

/** The options that a request and a recipe share. */
export const runOptions = z.strictObject({
  /** Created if it is new. Without it, the run gets a project of its own. */
  project: projectName.optional(),
  /** Appended to the timeline before planning, unless already there. */
  media: z.array(fileSource).max(LIMITS.filesPerRun).default([]),
  refs: z.array(fileSource).max(LIMITS.filesPerRun).default([]),
  /** Of a feed, and of subtitles that `media` or `refs` give by URL. */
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
  /** The same key gives the same run. With any other input but `mode`, it is refused. */
  key: z.string().min(1).max(LIMITS.nameCharacters).optional(),
  metadata: userJson(LIMITS.metadataBytes).pipe(z.record(z.string(), z.unknown())).default({}),
});

export const startInput = runOptions.extend({
  request: personText(LIMITS.requestCharacters).min(1, 'The request is empty').optional(),
  /** Exact tool calls, to rehearse in place of planning the request. */
  steps: toolCalls.optional(),
  ...recipeChoice.partial().shape,
});
export type StartInput = z.output<typeof startInput>;

export function requestOf({ request, steps, recipe, slots, rows, feed, out }: StartInput): string {
  if (request && !recipe && !slots && !rows && !feed && !out) return request;
  if (!recipe || request || steps) refuse('Give either a request, or a recipe with its slots or rows.');
  return `Run the recipe ${recipe}${rows || feed ? ' for each row' : ''}`;
}

export const startIn = async (caller: Caller, { recipe, steps, ...choice }: StartInput): Promise<Start> =>
  recipe ? recipeStart(caller, { ...choice, recipe }) : { script: await (steps && scriptFor(steps)) };

export const playheadOf = ({ playhead }: StartInput) => (playhead === undefined ? undefined : toTicks(playhead));

/** The name of the project that a run gets when it is given none. */
export const ownProjectOf = (run: string): string => run.replace('run_', 'project-').slice(0, 18);

/** A conversation's turn is on that conversation's project. */
export async function projectNameFor({ db, workspace }: Caller, given?: string, conversation?: string) {
  const name = conversation ? (await getConversation(db, workspace, conversation)).project : given;
  if (given && given !== name) refuse(`That conversation is on ${quoted(name ?? '')}, not ${quoted(given)}.`);
  return name;
}
