import { Refusal, refuse } from '../../domain/errors.ts';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import { numbered } from '../../domain/planning/proposed-steps.ts';
import { NotAnalysed } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import { loadRehearsalState, withLoading } from '../../store/planning/rehearsal-state.ts';
import { type Project, ProjectMoved, saveRevision } from '../../store/projects/projects.ts';
import type { Caller } from '../operation.ts';
import { scriptFor } from '../runs/script.ts';

type Calls = Parameters<typeof scriptFor>[0];

/** The state for rehearsing edits on a revision. `editor` takes the place of the run, since there is none. */
async function loadEditingState({ db, workspace }: Caller, head: Project) {
  const editor = {
    workspace,
    chain: `${head.id} ${head.revision}`,
    remarks: [],
    outcomes: [],
    inputs: { refs: [], focus: { selection: [] } },
  };
  return { editor, state: await loadRehearsalState({ db }, editor, head) };
}

/** Tells whether the offline planner would take a request to a card, with no question and no blocker. */
export async function openRehearsal(caller: Caller, head: Project) {
  const { editor, state } = await loadEditingState(caller, head);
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

/** What a person's own edits would do to a revision. It saves nothing. */
export async function rehearseManualEdits(caller: Caller, head: Project, calls: Calls) {
  const { editor, state } = await loadEditingState(caller, head);
  const script = await scriptFor(calls);
  const needsRun = (what: string) => new Refusal('bad_input', `${what}, so it needs a run: use \`greenlight run\`.`);

  const { steps, problems, question, after } = await withLoading(caller, editor, state, () =>
    rehearse(script.steps, state),
  ).catch((error) => {
    throw error instanceof NotAnalysed ? needsRun('A step has to analyse media') : error;
  });
  const [problem] = problems;
  if (problem) refuse(`Step ${problem.step.number} (${problem.step.tool}): ${problem.refusal.message}`);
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
