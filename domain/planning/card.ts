import { hashOf } from '../hash.ts';
import { describeFaults } from '../projects/faults.ts';
import { describeTracks } from '../projects/sound-tracks.ts';
import { noticesFor } from '../purchases/catalogue.ts';
import { addCosts } from '../purchases/models.ts';
import { formatSeconds } from '../time.ts';
import { assetIdsOf, durationOf, effectOf, isAudible, itemsOf, type Timeline } from '../timeline/timeline.ts';
import { count, quoted } from '../words.ts';
import type { Posture } from '../workspaces/workspace.ts';
import type { Blocker } from './blocker.ts';
import { capsExceeded, confirmationsFor, needsApproval, reachOf, removes } from './gates.ts';
import type { Plan, Proposal, Step } from './plan.ts';
import type { Rehearsal } from './rehearsal.ts';
import { LostDependency, type RehearsalState } from './rehearsal-state.ts';
import { rehearse } from './rehearse.ts';
import { modelsOf } from './rehearse-recipe.ts';
import type { NumberedStep } from './step.ts';
import { TooMuchWork } from './work.ts';

/** What a card takes from the run and its planner, beside the steps. */
interface CardOptions extends Omit<Proposal, 'options' | 'question' | 'budget'>, Pick<Plan, 'stills'> {
  label: string;
  revision: number;
  posture: Posture;
  budget: number | null;
  /** What the run has already spent of `budget`. */
  spent: number;
  /** Plan mode, a retry, and a plan that came back because its project moved all stop at the card. */
  alwaysAsk: boolean;
}

/** For making a card again, as it stands on a revision or without some of its steps. */
export const optionsOf = (shown: Plan, revision: number, spent: number): CardOptions => ({
  ...shown,
  revision,
  spent,
  confirmations: shown.asked,
  posture: 'manual',
  alwaysAsk: true,
});

/** A plan that is too large is blocked, without being rehearsed. */
export function rehearseWithinLimit(steps: NumberedStep[], state: RehearsalState): Rehearsal & { tooLong?: Blocker } {
  const most = state.workspace.settings.mostStepsPerPlan;
  const rehearsal = steps.length <= most ? rehearse(steps, state) : undefined;
  const tooMuch = rehearsal?.problems.find(({ refusal }) => refusal instanceof TooMuchWork);
  if (rehearsal && !tooMuch) return rehearsal;
  const text = tooMuch?.refusal.message ?? `It has ${count(steps.length, 'step')}, over the limit of ${most}.`;
  return { ...rehearse([], state), tooLong: { code: 'too_many_steps', text } };
}

export function makeCard(
  rehearsal: ReturnType<typeof rehearseWithinLimit>,
  state: RehearsalState,
  options: CardOptions,
): Plan {
  const { settings } = state.workspace;
  const steps = rehearsal.steps.map((each): Step => (removes(each) ? { ...each.step, risk: 'removes' } : each.step));
  const cost = addCosts(steps.map((step) => step.cost));
  const duration = { before: durationOf(rehearsal.before), after: durationOf(rehearsal.after) };
  const confirmations = [...confirmationsFor(rehearsal, cost, settings), ...(options.confirmations ?? [])];
  const blockers = [
    ...options.blockers,
    ...(rehearsal.tooLong ? [rehearsal.tooLong] : problemsIn(rehearsal)),
    ...capsExceeded(cost, settings, (options.budget ?? Infinity) - options.spent),
  ];
  const notices = noticesFor(state.catalogue, [...new Set(steps.flatMap(modelsOf))]);
  const remarks = (kind: 'notes' | 'flags') =>
    steps.flatMap(({ effect }) => (effect.kind === 'film' && effect[kind]) || []);
  // A flag would hold up a schedule's other rows until a person came. Its run still fails, and names the row.
  const [flaggedRows, notedRows] = state.pinnedVersions ? [[], badRowsIn(steps)] : [badRowsIn(steps), []];
  if (steps.length === 0 && blockers.length === 0)
    blockers.push({ code: 'nothing_to_do', text: 'The request leaves nothing to do.' });

  return {
    hash: hashOf({
      chain: state.chain,
      steps: steps.map(({ number, tool, input, effect, cost, digest }) => ({
        number,
        tool,
        input,
        cost,
        digest,
        // An answer may quote figures, such as the balance, that change while the card waits.
        effect: effect.kind === 'answer' ? null : effect,
      })),
    }),
    label: options.label,
    summary: blockers[0] ? `Not runnable: ${blockers[0].text}` : summarise(steps, duration),
    planner: options.planner,
    revision: options.revision,
    steps,
    changes: steps.flatMap(({ effect, chained }) =>
      effect.kind === 'answer' ? [] : `${effect.change}${chained ? ' (chained: waits on a generation)' : ''}`,
    ),
    duration,
    cost,
    notes: [
      ...new Set([
        ...(options.notes ?? []),
        ...remarks('notes'),
        ...notices,
        ...notedRows,
        ...tracksHeardIn(rehearsal.after, state),
        ...faultsIn(rehearsal.after, state),
      ]),
    ],
    flags: [...new Set([...options.flags, ...remarks('flags'), ...flaggedRows])],
    reach: reachOf(rehearsal),
    stills: options.stills,
    confirmations,
    asked: options.confirmations ?? [],
    budget: options.budget,
    blockers,
    needsApproval:
      options.alwaysAsk || options.flags.length + confirmations.length > 0 || needsApproval(rehearsal, options.posture),
  };
}

const MOST_FILES_NAMED = 10;

/** Which audio tracks are heard, of each file that has several and for which the user has not chosen. */
function tracksHeardIn(timeline: Timeline, { assets }: RehearsalState): string[] {
  const clips = itemsOf(timeline)
    .filter(isAudible)
    .filter((clip) => !effectOf(clip, 'tracks'));
  const files = new Set(clips.flatMap(({ asset }) => assets.get(asset) ?? []));
  return [...files].flatMap((file) => describeTracks(file) ?? []).slice(0, MOST_FILES_NAMED);
}

/** Which of the project's recordings are cut off, or have had a jump taken out. */
function faultsIn(timeline: Timeline, { assets }: RehearsalState): string[] {
  const files = assetIdsOf(timeline).flatMap((id) => assets.get(id) ?? []);
  return files.flatMap(describeFaults).slice(0, MOST_FILES_NAMED);
}

const MOST_ROWS_NAMED = 10;

/** One bad row does not block the rest, but whoever approves should know of it. */
function badRowsIn(steps: Step[]): string[] {
  const bad = steps.flatMap(({ effect }) =>
    effect.kind === 'recipe' ? effect.priced.rows.filter(({ problem }) => problem) : [],
  );
  const named = bad.slice(0, MOST_ROWS_NAMED).map(({ label, problem }) => `${quoted(label)} will not run. ${problem}`);
  return bad.length > named.length
    ? [...named, `${count(bad.length - named.length, 'more row')} will not run.`]
    : named;
}

/** Leaves out steps that fail only because an earlier step did. */
function problemsIn({ problems }: Rehearsal): Blocker[] {
  const causes = problems.filter(({ refusal }) => !(refusal instanceof LostDependency));
  return (causes.length ? causes : problems).map(({ step, refusal }) => ({
    code: refusal.code === 'configuration' ? 'not_configured' : 'step_refused',
    text: `${quoted(step.words || step.tool)}: ${refusal.message}`,
  }));
}

function summarise(steps: Step[], { before, after }: Plan['duration']): string {
  const [first] = steps;
  const line =
    first?.effect.kind === 'answer' ? 'Answer the question' : (first?.effect.change ?? '').replace(/\.$/, '');
  const rest = steps.length > 1 ? `, and ${count(steps.length - 1, 'more step')}` : '';
  if (!steps.some(({ effect }) => effect.kind === 'edit')) return line + rest;
  const about = steps.some(({ chained }) => chained) ? 'about ' : '';
  const change = after === before ? 'same length' : `${after > before ? '+' : ''}${formatSeconds(after - before)}`;
  return `${line}${rest} (${change}, new total ${about}${formatSeconds(after)})`;
}

/**
 * The steps that can still run once some are declined. Besides those that use a declined step's result, that
 * leaves out any cut that would now take different footage from what the card showed.
 */
export function withoutSteps(steps: Step[], declined: number[], state: RehearsalState): Rehearsal {
  const rehearsal = rehearse(
    steps.filter(({ number }) => !declined.includes(number)),
    state,
  );
  const shown = new Map(steps.map((step) => [step.number, step]));
  const differs = ({ step }: Rehearsal['steps'][number]) => {
    const was = shown.get(step.number);
    if (was?.needs.some((need) => declined.includes(need))) return true;
    if (step.cost.high > (was?.cost.high ?? 0)) return true;
    // A cut that names its items takes the same footage wherever they now lie; one that names times does not.
    return was?.risk === 'removes' && was.digest !== step.digest && !('target' in (step.input as object));
  };
  const lost = rehearsal.problems[0]?.step.number ?? rehearsal.steps.find(differs)?.step.number;
  return lost ? withoutSteps(steps, [...declined, lost], state) : rehearsal;
}
