import type { Blocker } from '../../domain/planning/blocker.ts';
import { type Plan, type Script, scriptOf } from '../../domain/planning/plan.ts';
import type { Question } from '../../domain/planning/references.ts';
import type { Run } from '../../store/runs/runs.ts';
import { steeringOf } from '../runs/steer.ts';

/** When what a user says leads to a blocked plan, the run goes back to what they had before, with the reason. */

const reasonsIn = (blockers: Blocker[]) => blockers.map(({ text }) => text).join(' ');

/** If the last answer could not be used: forgets it, and asks its question again. */
export function repeatQuestion(run: Run, blockers: Blocker[]): { run: Run; question: Question } | undefined {
  const last = run.remarks.at(-1);
  if (last?.kind !== 'answer') return undefined;
  const problem = blockers.find(({ answer }) => answer?.text === last.text)?.answer?.problem;
  if (!problem) return undefined;
  const firstText = last.question.firstText ?? last.question.text;
  const question = { ...last.question, firstText, text: `${firstText} ${problem}` };
  return { run: { ...run, remarks: run.remarks.slice(0, -1) }, question };
}

/** If notes on a card led to this round: forgets them and any answers since, and brings that card back. */
export function restoreCard(run: Run, blockers: Blocker[]): { run: Run; plans: Plan[] } | undefined {
  const last = run.remarks.findLastIndex(({ kind }) => kind === 'notes');
  const notes = run.remarks[last];
  if (run.script || notes?.kind !== 'notes' || notes.steered) return undefined;
  const notesProblem = `Your notes were not applied, so this is the plan as it stood. ${reasonsIn(blockers)}`;
  const plans = run.plans.map((plan) => ({ ...plan, notesProblem }));
  return { run: { ...run, remarks: run.remarks.slice(0, last) }, plans };
}

/** For a steered run: blanks the steering, and gives the steps that it had, for a new card. */
export function restoreSteps(run: Run, blockers: Blocker[]): { run: Run; script: Script } {
  const plan = run.plans[0] as Plan;
  const flag = `The steering was not applied, so this is the rest of the plan as it stood. ${reasonsIn(blockers)}`;
  const last = run.remarks.findLastIndex((remark) => remark.kind === 'notes' && remark.steered);
  const remarks = run.remarks.with(last, { kind: 'notes', text: '', steered: steeringOf(run) });
  return { run: { ...run, remarks }, script: { ...scriptOf(plan), flags: [...plan.flags, flag] } };
}
