import { Refusal, refuse } from '../../domain/errors.ts';
import type { Rehearsal } from '../../domain/planning/rehearsal.ts';
import { NotAnalysed, type RehearsalState } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import type { Command } from '../../domain/timeline/commands.ts';
import { loadRehearsalState, withLoading } from '../../store/planning/rehearsal-state.ts';
import { movable, type Rehearser } from '../../store/planning/threads.ts';
import { type Project, ProjectMoved, saveRevision } from '../../store/projects/projects.ts';
import { offLoopIfLong } from '../off-loop.ts';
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

export const manualEdits = movable('operations', 'edits', tryEdits);

/** What a person's own edits would do to a revision. It saves nothing. */
export const rehearseManualEdits = (caller: Caller, head: Project, calls: Calls) =>
  offLoopIfLong(caller, manualEdits, { workspace: caller.workspace, head, calls });

const needsRun = (what: string) => new Refusal('bad_input', `${what}, so it needs a run: use \`greenlight run\`.`);

/** Rehearses on a revision, outside any run. */
export async function editing<Result>(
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
export function commandsIn({ steps, question }: Rehearsal): Command[] {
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

/** A person's own edit: the same tools as the agent's, saved at once as one revision, with no run. */
export async function applyManualEdits(caller: Caller, head: Project, calls: Calls, base = head.revision) {
  if (base !== head.revision) throw new ProjectMoved(head, base);
  const { commands, summary } = await rehearseManualEdits(caller, head, calls);
  return saveRevision(caller.db, head, { commands, summary, author: caller.actor });
}
