import { Refusal, refuse } from '../../domain/errors.ts';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import { makeCard, optionsOf, withoutSteps } from '../../domain/planning/card.ts';
import type { Plan } from '../../domain/planning/plan.ts';
import { numbered } from '../../domain/planning/proposed-steps.ts';
import { NotAnalysed } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import { loadRehearsalState, withLoading } from '../../store/planning/rehearsal-state.ts';
import { ifShort, inThread, type Movable, movable, type Rehearser } from '../../store/planning/threads.ts';
import { type Project, ProjectMoved, projectAt, saveRevision } from '../../store/projects/projects.ts';
import { getRun } from '../../store/runs/runs.ts';
import type { Caller } from '../operation.ts';
import { scriptFor } from '../runs/script.ts';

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

async function tryEdits(
  caller: Rehearser,
  { workspace, head, calls }: { workspace: string; head: Project; calls: Calls },
) {
  const { editor, state } = await loadEditingState(caller, workspace, head);
  const script = await scriptFor(calls);
  const needsRun = (what: string) => new Refusal('bad_input', `${what}, so it needs a run: use \`greenlight run\`.`);

  const { steps, problems, question, after } = await withLoading(caller, editor, state, () =>
    rehearse(script.steps, state),
  ).catch((error) => {
    throw error instanceof NotAnalysed ? needsRun('A step has to analyse media') : error;
  });
  const [problem] = problems;
  if (problem) refuse(`Step ${problem.step.number} (${problem.step.tool}): ${problem.refusal.message}`);
  if (question?.topic.startsWith('words:')) {
    const places = question.options.map(({ label }) => label).join('; ');
    refuse(`Step ${steps.length + 1}: its words are said several times. Give \`which\`: ${places}.`);
  }
  if (question) refuse(`Step ${steps.length + 1}: several items fit its target. Name one by its id.`);

  const commands = steps.flatMap(({ step, effect }) => {
    if (effect.kind !== 'edit' || effect.offshoots)
      throw needsRun(`Step ${step.number} (${step.tool}) does more than edit`);
    return effect.commands;
  });
  return { commands, after, summary: steps.map(({ effect }) => effect.change).join('; ') };
}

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
