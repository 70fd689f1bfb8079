import { type Plan, scriptOf } from '../../domain/planning/plan.ts';
import type { RunEvent } from '../../domain/runs/events.ts';
import type { Db } from '../../store/db.ts';
import { moveRun, type Run } from '../../store/runs/runs.ts';

const NOTE = 'The project changed after the last card was made, so this one needs approving afresh.';

/** Has what is left of a plan rehearsed again, on the same items, and put to a person. */
export function requireReapproval(db: Db, run: Run, plan: Plan): Promise<Run> {
  const script = { ...scriptOf(plan), notes: [...new Set([...plan.notes, NOTE])] };
  const event: RunEvent = { type: 'replanning', data: { because: 'the project moved' } };
  return moveRun(db, run, { status: 'planning', round: run.round + 1, script }, event);
}
