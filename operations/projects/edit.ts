import { Refusal, refuse } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import { makeCard, optionsOf, withoutSteps } from '../../domain/planning/card.ts';
import type { Plan } from '../../domain/planning/plan.ts';
import { numbered } from '../../domain/planning/proposed-steps.ts';
import type { Rehearsal } from '../../domain/planning/rehearsal.ts';
import { NotAnalysed, type RehearsalState } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import type { NumberedStep } from '../../domain/planning/step.ts';
import { requireWorkWithin } from '../../domain/planning/work.ts';
import type { Command } from '../../domain/timeline/commands.ts';
import { itemsOf } from '../../domain/timeline/timeline.ts';
import { loadRehearsalState, withLoading } from '../../store/planning/rehearsal-state.ts';
import { ifShort, inThread, type Movable, movable, type Rehearser } from '../../store/planning/threads.ts';
import { type Project, ProjectMoved, projectAt, saveRevision } from '../../store/projects/projects.ts';
import { getRun } from '../../store/runs/runs.ts';
import type { Caller } from '../operation.ts';
import { scriptFor } from '../runs/script.ts';
import type { HandEdit } from '../schemas.ts';

type Calls = Parameters<typeof scriptFor>[0];

/** The state for rehearsing edits on a revision. `editor` takes the place of the run, since there is none. */
export async function loadEditingState({ db, definitions, allowance }: Rehearser, workspace: string, head: Project) {
  const editor = {
    workspace,
    chain: `${head.id} ${head.revision}`,
    remarks: [],
    outcomes: [],
    inputs: { refs: [], focus: { selection: [] } },
  };
  return { editor, state: await loadRehearsalState({ db, definitions, allowance }, editor, head) };
}

/** Tells whether the offline planner would take a request to a card, with no question and no blocker. */
export async function openRehearsal(caller: Caller, head: Project) {
  const { editor, state } = await loadEditingState(caller, caller.workspace, head);
  function plans(request: string): boolean {
    const { options, blockers, question } = proposeOffline({ ...state, request });
    if (!options[0] || question || blockers.length > 0) return false;
    const rehearsal = rehearse(numbered(options[0].steps), state);
    return rehearsal.problems.length === 0 && !rehearsal.question;
  }
  const accepts = (request: string) =>
    withLoading(caller, editor, state, () => plans(request)).catch((error) => {
      // A run would have the footage analysed first.
      if (error instanceof NotAnalysed) return true;
      throw error;
    });
  return { state, accepts };
}

export const offLoopIfLong = <Input, Output>(
  caller: Caller,
  work: Movable<Input, Output>,
  input: Input,
): Promise<Output> =>
  ifShort(
    caller,
    (here) => work.run(here, input),
    () => inThread(caller, work, input),
  );

export const manualEdits = movable('operations', 'edits', tryEdits);

/** What a person's own edits would do to a revision. It saves nothing. */
export const rehearseManualEdits = (caller: Caller, head: Project, calls: Calls) =>
  offLoopIfLong(caller, manualEdits, { workspace: caller.workspace, head, calls });

const needsRun = (what: string) => new Refusal('bad_input', `${what}, so it needs a run: use \`greenlight run\`.`);

/** Rehearses on a revision, outside any run. */
async function editing<Result>(
  caller: Rehearser,
  { workspace, head }: { workspace: string; head: Project },
  rehearsing: (state: RehearsalState) => Result,
): Promise<Result> {
  const { editor, state } = await loadEditingState(caller, workspace, head);
  return withLoading(caller, editor, state, () => rehearsing(state)).catch((error) => {
    throw error instanceof NotAnalysed ? needsRun('A step has to analyse media') : error;
  });
}

/** Refuses a rehearsal that asks a question, or does more than edit. */
function commandsIn({ steps, question }: Rehearsal): Command[] {
  if (question?.topic.startsWith('words:')) {
    const places = question.options.map(({ label }) => label).join('; ');
    refuse(`Step ${steps.length + 1}: its words are said several times. Give \`which\`: ${places}.`);
  }
  if (question) refuse(`Step ${steps.length + 1}: several items fit its target. Name one by its id.`);
  return steps.flatMap(({ step, effect }) => {
    if (effect.kind !== 'edit' || effect.offshoots)
      throw needsRun(`Step ${step.number} (${step.tool}) does more than edit`);
    return effect.commands;
  });
}

async function tryEdits(caller: Rehearser, input: { workspace: string; head: Project; calls: Calls }) {
  const script = await scriptFor(input.calls);
  const rehearsal = await editing(caller, input, (state) => rehearse(script.steps, state));
  const {
    steps,
    after,
    problems: [problem],
  } = rehearsal;
  if (problem) {
    const { step, refusal } = problem;
    refuse(script.steps.length > 1 ? `Step ${step.number} (${step.tool}): ${refusal.message}` : refusal.message);
  }
  return { commands: commandsIn(rehearsal), after, summary: steps.map(({ effect }) => effect.change).join('; ') };
}

/** Each edit is rehearsed by itself, so one that conflicts takes with it only those that it changes. */
function replay(edits: HandEdit[], steps: NumberedStep[], state: RehearsalState) {
  const applied: { id: string; change: string; digest: string }[] = [];
  const [commands, conflicts]: [Command[][], string[]] = [[], []];
  let { timeline } = state;
  for (const [index, { id, digest }] of edits.entries()) {
    const items = itemsOf(timeline).length;
    requireWorkWithin(edits.length * items, LIMITS.stepsTimesItems, 'The edits times the items on the timeline');
    const step = { ...(steps[index] as NumberedStep), number: 1 };
    const rehearsal = rehearse([step], { ...state, timeline, chain: `edit ${id}` });
    const {
      steps: [done],
      problems: [problem],
    } = rehearsal;
    if (digest && digest !== done?.digest) {
      conflicts.push(id);
      continue;
    }
    if (problem) throw problem.refusal;
    commands.push(commandsIn(rehearsal));
    applied.push({ id, change: done?.effect.change ?? '', digest: done?.digest ?? '' });
    timeline = rehearsal.after;
  }
  return { commands: commands.flat(), after: timeline, applied, conflicts };
}

export const handEditing = movable(
  'operations',
  'hand edits',
  async (caller, input: { workspace: string; head: Project; edits: HandEdit[] }) => {
    const { steps } = await scriptFor(input.edits);
    return editing(caller, input, (state) => replay(input.edits, steps, state));
  },
);

/** Applies each edit that still does what it did when it was made, as a run's steps are applied to a newer revision. */
export const rehearseHandEdits = (caller: Caller, head: Project, edits: HandEdit[]) =>
  offLoopIfLong(caller, handEditing, { workspace: caller.workspace, head, edits });

/** A person's own edit: the same tools as the agent's, saved at once as one revision, with no run. */
export async function applyManualEdits(caller: Caller, head: Project, calls: Calls, base = head.revision) {
  if (base !== head.revision) throw new ProjectMoved(head, base);
  const { commands, summary } = await rehearseManualEdits(caller, head, calls);
  return saveRevision(caller.db, head, { commands, summary, author: caller.actor });
}

type Preview = { run: string; plan: Plan; skipped: number[] };

/** `left` is the plan that approving without the skipped steps would run, if any are skipped. */
export const planPreview = movable('operations', 'preview', async (caller, { plan, skipped, ...input }: Preview) => {
  const run = await getRun(caller.db, input.run);
  const state = await loadRehearsalState(caller, run, await projectAt(caller.db, run.project, plan.revision));
  // What follows the last edit, such as a whole batch, cannot change the timeline.
  const edits = plan.steps.slice(0, plan.steps.findLastIndex(({ effect }) => effect.kind === 'edit') + 1);
  return withLoading(caller, run, state, () => {
    const rehearsal = skipped.length ? withoutSteps(plan.steps, skipped, state) : rehearse(edits, state);
    const left = skipped.length ? makeCard(rehearsal, state, optionsOf(plan, plan.revision, run.spent)) : undefined;
    return { before: rehearsal.before, after: rehearsal.after, left };
  });
});

export const rehearsePreview = (caller: Caller, preview: Preview) => offLoopIfLong(caller, planPreview, preview);
