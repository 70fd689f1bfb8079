import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import { numbered } from '../../domain/planning/proposed-steps.ts';
import { NotAnalysed } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import { withLoading } from '../../store/planning/rehearsal-state.ts';
import type { Project } from '../../store/projects/projects.ts';
import type { Caller } from '../operation.ts';
import { loadEditingState } from '../projects/edit.ts';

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
