import { Refusal, refuse } from '../errors.ts';
import { hasScript } from '../films/phrases.ts';
import { namingTheScript, pastedScript, unwrapped, withScript } from '../films/screenplay/pasted.ts';
import type { PlanningContext } from '../planning/context.ts';
import type { Proposal } from '../planning/plan.ts';
import { withFilmSettingsJoined } from './film-settings.ts';
import { applyNotes } from './notes.ts';
import { parseRequest } from './request.ts';

/** The topic of a question that was asked about a model's plan. Only a model can apply its answer. */
export const MODEL_TOPIC = 'model';

/**
 * Plans with no language model. Every word of a clause must fit a tool's phrase or be politeness; a clause that does
 * not is named in a blocker, and is never dropped or guessed at.
 */
export function proposeOffline(given: PlanningContext): Proposal {
  const pasted = pastedScript(given.request);
  const context = pasted
    ? { ...given, request: pasted.instruction, script: pasted.script }
    : { ...given, request: unwrapped(given.request) };
  const proposal: Proposal = { planner: 'offline', options: [{ steps: [] }], blockers: [], flags: [] };
  if (context.remarks.some((remark) => remark.kind === 'answer' && remark.question.topic === MODEL_TOPIC)) {
    const text =
      "The offline planner cannot use your answer to the model's question. Ask again, with the answer in the request.";
    return { ...proposal, blockers: [{ code: 'unsupported', text }] };
  }
  try {
    const request = context.remarks.reduce(
      (text, remark) => (remark.kind === 'notes' ? applyNotes(text, remark.text, context) : text),
      withFilmSettingsJoined(hasScript(context) ? namingTheScript(context.request) : context.request, context),
    );
    const { steps, blockers, question, notes } = parseRequest(request, context);
    // No answer could make a blocked request runnable, so nothing is asked about it.
    if (blockers.length > 0) return { ...proposal, blockers };
    const proposed = (pasted ? withScript(steps, pasted.script) : steps).map(({ number: _, ...step }) => step);
    if (pasted && !question && !steps.some(({ tool }) => tool === 'film.produce'))
      refuse('The request holds a script, and asks for no film. Start it with "make a film from this script:".');
    return { ...proposal, question, notes, options: [{ steps: proposed }] };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...proposal, blockers: [{ code: 'not_understood', text: error.message }] };
  }
}
