import { Refusal } from '../../domain/errors.ts';
import { briefIn } from '../../domain/planning/brief.ts';
import { unmetConditions } from '../../domain/planning/brief-conditions.ts';
import { loadRehearsalState } from '../../store/planning/rehearsal-state.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { type Run, resultsOf } from '../../store/runs/runs.ts';
import type { Services } from '../services.ts';

/** A run from a brief is complete only if its results meet it: the projects that it made, or else its own. */
export async function requireDoneWhen(services: Services, run: Run): Promise<void> {
  const brief = briefIn(run.request);
  if (!brief?.conditions.length) return;
  const made = [...resultsOf(run).values()].flatMap(({ projects }) => projects ?? []);
  const own = await projectAt(services.db, run.project);
  const results = made.length ? await Promise.all(made.map((id) => projectAt(services.db, id))) : [own];
  const context = { ...(await loadRehearsalState(services, run, own)), request: brief.outcome };
  const unmet = unmetConditions(
    brief,
    results.map(({ timeline }) => timeline),
    context,
  );
  if (unmet.length > 0) throw new Refusal('bad_input', unmet.join(' '));
}
