import { secondsOf } from '../films/board.ts';
import type { FilmBrief, FilmFacts } from '../films/brief.ts';
import { withoutUndefined } from '../lists.ts';
import { Clause } from '../offline-planner/clause.ts';
import { phrase } from '../offline-planner/phrase.ts';
import { parseContextFor } from '../offline-planner/plan-builder.ts';
import { proposeOffline } from '../offline-planner/planner.ts';
import type { PlanningContext } from '../planning/context.ts';
import type { Proposal } from '../planning/plan.ts';
import { durationOf } from '../timeline/timeline.ts';
import { quoted } from '../words.ts';
import type { Turn } from './memory.ts';

const POLITE = String.raw`(?:(?:ok(?:ay)?|now|please|and|just|can you|could you)[\s,]+)*`;
const END = String.raw`(?:[\s,]+please)?[\s.!?]*$`;
const AGAIN = new RegExp(
  `^${POLITE}(?:(?:do|make) (?:it|this(?: one)?|that|the same(?: thing)?) |(?:the )?same )?(?:(?:like|as) (?:last time|before)|again)${END}`,
  'i',
);
const LENGTH = new RegExp(`^${POLITE}(?:make it )?(?:a (?:bit|little) |much )?(shorter|longer)${END}`, 'i');
const LEAD_IN = new RegExp(`^${POLITE}(?:(?:the )?same,? but |again,? but )?`, 'i');

const NEW_VALUE = phrase('[make it|do it|in|a] ({aspect:aspect}|{seconds:seconds}) [one|version|long]', (fields) =>
  fields.seconds ? { seconds: fields.seconds, shots: undefined } : { aspect: fields.aspect },
);

/** A cheap test, so that earlier turns are loaded only for a request that may need them. */
export const mayFollowUp = (context: PlanningContext): boolean =>
  context.request.length < 100 && (AGAIN.test(context.request) || changeTo(context) !== undefined);

/**
 * Plans a follow-up with no language model: the last request again, or the last film in another length or shape. It
 * gives undefined for any other request. `earlier` is newest first, and `latest` is the first of the workspace's films.
 */
export function followUp(context: PlanningContext, earlier: Turn[], latest?: FilmFacts): Proposal | undefined {
  const done = earlier.filter(({ status, setAside }) => status === 'completed' && !setAside);
  if (AGAIN.test(context.request)) {
    const requests = [...done, ...context.workspace.recentRuns.filter(({ status }) => status === 'completed')];
    const last = requests.find(({ request }) => !AGAIN.test(request));
    return (
      last && withNote(proposeOffline({ ...context, request: last.request }), `As last time: ${quoted(last.request)}.`)
    );
  }
  // A film is a project of its own, so while this one is empty, "make it vertical" can only mean the film.
  const step = done[0]?.steps?.findLast(({ tool }) => tool.startsWith('film.'));
  const [lastRun] = context.workspace.recentRuns;
  const followsFilm = step || (earlier.length === 0 && latest && latest.chain === lastRun?.chain);
  if (!followsFilm || durationOf(context.timeline) > 0) return undefined;
  const film = step?.tool === 'film.produce' ? (step.input as { seconds?: number }) : undefined;
  const change = changeTo(context, film?.seconds ?? (latest && secondsOf(latest.board.shots)));
  const proposal = (tool: string, input: object, why: string): Proposal => {
    const steps = [{ tool, input, words: context.request, why }];
    return { planner: 'offline', options: [{ steps }], blockers: [], flags: [] };
  };
  if (change?.aspect) return proposal('film.deliver', { shapes: [change.aspect] }, 'The last film, in another shape');
  const again = film && change && { ...filesOf(latest?.brief), ...film, ...change };
  return again && proposal('film.produce', again, 'The last film again, with this changed');
}

/** The files that came with a film's request, which a follow-up does not have. */
function filesOf(brief?: FilmBrief): object {
  const assets = [...(brief?.own ?? []).map(({ id }) => id), ...(brief?.ownMusic ? [brief.ownMusic] : [])];
  return withoutUndefined({ script: brief?.script, assets: assets.length ? assets : undefined });
}

const withNote = (proposal: Proposal, note: string): Proposal => ({
  ...proposal,
  notes: [note, ...(proposal.notes ?? [])],
});

/** "shorter", "15 seconds" or "now vertical", as a film's input. */
function changeTo(
  context: PlanningContext,
  seconds = 20,
): { seconds?: number; shots?: undefined; aspect?: string } | undefined {
  const [, way] = LENGTH.exec(context.request) ?? [];
  const factor = way?.toLowerCase() === 'shorter' ? 2 / 3 : 3 / 2;
  if (way) return { seconds: Math.max(1, Math.round(seconds * factor)), shots: undefined };

  const value = context.request.replace(LEAD_IN, '');
  return new Clause(value, parseContextFor(context)).parse(NEW_VALUE);
}
