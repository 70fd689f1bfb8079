import { sum } from 'd3-array';
import pLimit from 'p-limit';
import { Refusal } from '../../domain/errors.ts';
import type { Blocker } from '../../domain/planning/blocker.ts';
import { graphicsIn, problemsByRow, stillsOf } from '../../domain/planning/graphics.ts';
import type { CardStill } from '../../domain/planning/plan.ts';
import type { Rehearsal, RowGraphics } from '../../domain/planning/rehearsal.ts';
import type { RehearsalState } from '../../domain/planning/rehearsal-state.ts';
import { workOf } from '../../domain/planning/work.ts';
import type { Rehearser } from '../../store/planning/threads.ts';
import type { Run } from '../../store/runs/runs.ts';

/** The engine measures in threads of its own, while this one prepares the next. */
const ROWS_AT_ONCE = 4;

interface LayoutFindings {
  /** Text that cannot be read, and rows that cannot be drawn. */
  warnings: string[];
  blockers: Blocker[];
  stills?: CardStill[];
}

/** Lays out every template that a plan would draw, before anything is bought for it. */
export async function checkGraphics(
  services: Rehearser,
  run: Run,
  rehearsal: Rehearsal,
  state: RehearsalState,
): Promise<LayoutFindings> {
  // A row was checked for its batch's card. It is looked at again only so that one which cannot be drawn buys nothing.
  const isRow = Boolean(run.inputs.mandate);
  const rows = graphicsIn(rehearsal, state).filter(({ row }) => !isRow || row === undefined);
  if (rows.length === 0) return { warnings: [], blockers: [] };
  services.allowance?.spend(0, workOf({ graphics: sum(rows, ({ graphics }) => graphics.length) }));

  async function check(each: RowGraphics): Promise<RowGraphics & { problems: string[]; refusal?: string }> {
    const { layoutProblems } = await import('../../adapters/graphics/check.ts');
    try {
      return { ...each, problems: [...(await layoutProblems(each.graphics, services.storage)), ...each.covered] };
    } catch (error) {
      if (error instanceof Refusal) return { ...each, problems: [], refusal: error.message };
      throw error;
    }
  }
  const checked = await pLimit(ROWS_AT_ONCE).map(rows, check);
  const drawable = checked.filter(({ refusal }) => !refusal);
  const refused = checked.flatMap(({ row, refusal }) => (refusal ? { row, problem: refusal } : []));
  const isBlocked = drawable.length === 0 || refused.some(({ row }) => row === undefined);
  if (isBlocked)
    return { warnings: [], blockers: problemsByRow(refused).map((text) => ({ code: 'step_refused', text })) };

  const unmade = refused.map(({ row, problem }) => ({ row, problem: `It will not run. ${problem}` }));
  const unreadable = drawable.flatMap(({ row, problems }) => problems.map((problem) => ({ row, problem })));
  const stills = stillsOf(drawable);
  return {
    warnings: [...problemsByRow(unmade), ...problemsByRow(unreadable)],
    blockers: [],
    ...(stills.length > 0 && { stills }),
  };
}
