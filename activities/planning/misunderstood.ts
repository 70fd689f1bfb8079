import type { Plan } from '../../domain/planning/plan.ts';
import type { Question } from '../../domain/planning/references.ts';
import { quoted } from '../../domain/words.ts';
import type { Run } from '../../store/runs/runs.ts';

const UNAPPLIED = 'Your notes were not applied, so this is the plan as it stood.';

/** The reason is of no use past the card that it is on. */
export const lastingFlags = ({ flags }: Plan): string[] => flags.filter((flag) => !flag.startsWith(UNAPPLIED));

/**
 * Notes that cannot be followed must not cost a person their card. It comes back with the reason, and the notes are
 * forgotten, with any answers that they led to. Nothing, if the run is not being revised.
 */
export function unrevised(run: Run, why: string[]): { run: Run; plans: Plan[] } | undefined {
  const last = run.remarks.findLastIndex(({ kind }) => kind === 'notes');
  const notes = run.remarks[last];
  if (run.script || notes?.kind !== 'notes' || notes.steered) return undefined;
  const plans = run.plans.map((plan) => ({
    ...plan,
    flags: [...lastingFlags(plan), [UNAPPLIED, ...why].join(' ')],
  }));
  return { run: { ...run, remarks: run.remarks.slice(0, last) }, plans };
}

/** How the offline planner begins a complaint about an answer. */
const COMPLAINT = 'The answer ';

/** An answer that cannot be read is forgotten, and its question put again with the reason. */
export function unanswered(run: Run, blockers: string[]): { run: Run; question: Question } | undefined {
  const last = run.remarks.at(-1);
  if (last?.kind !== 'answer') return undefined;
  const blocker = blockers.find((each) => each.includes(COMPLAINT + quoted(last.text)));
  if (!blocker) return undefined;
  const [asked] = last.question.text.split(` ${COMPLAINT}`);
  const text = `${asked} ${blocker.slice(blocker.indexOf(COMPLAINT))}`;
  return { run: { ...run, remarks: run.remarks.slice(0, -1) }, question: { ...last.question, text } };
}
