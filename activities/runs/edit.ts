import { derivedId } from '../../domain/hash.ts';
import type { Plan, Step } from '../../domain/planning/plan.ts';
import type { Rehearsal, RehearsedStep } from '../../domain/planning/rehearsal.ts';
import { NotAnalysed } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import type { AnalysisRequest } from '../../domain/projects/analysis.ts';
import type { EventData } from '../../domain/runs/events.ts';
import type { StageResult } from '../../domain/runs/run.ts';
import { diffOf, isEmptyDiff } from '../../domain/timeline/diff.ts';
import type { Db } from '../../store/db.ts';
import { loadRehearsalState, withLoading } from '../../store/planning/rehearsal-state.ts';
import { ifShort, movable, type Rehearser } from '../../store/planning/threads.ts';
import {
  createProject,
  nextInSeries,
  type Project,
  ProjectMoved,
  projectAt,
  saveRevision,
} from '../../store/projects/projects.ts';
import { recordEvent } from '../../store/runs/record.ts';
import { finishSteps, getRun, isActive, lockRun, type Run, remainingSteps } from '../../store/runs/runs.ts';
import { offLoop } from '../planning/off-loop.ts';
import { faultOf } from '../retry-policy.ts';
import { requireReapproval } from './reapproval.ts';

type EditResult = StageResult | { state: 'needsAnalysis'; requests: AnalysisRequest[] };

type EditInput = { run: string; steps: number[] };

export const editing = movable('planning', 'edit', edit);

/** Saves consecutive edits as one revision, if they still do exactly what was approved. */
export const applyEdits = (services: Rehearser, input: EditInput): Promise<EditResult | 'needsThread'> =>
  ifShort<Rehearser, EditResult | 'needsThread'>(
    services,
    (here) => edit(here, input),
    () => 'needsThread',
  );

export const applyEditsInThread = (services: Rehearser, input: EditInput): Promise<EditResult> =>
  offLoop(services, editing, input);

async function edit(services: Rehearser, input: EditInput): Promise<EditResult> {
  const run = await getRun(services.db, input.run);
  const steps = remainingSteps(run).filter(({ number }) => input.steps.includes(number));
  if (!isActive(run)) return { state: 'interrupted' };
  if (steps.length === 0) return { state: 'done' };

  const plan = run.plans[0] as Plan;
  const head = await projectAt(services.db, run.project);
  try {
    const rehearsal = await rehearseOn(services, run, head, steps);
    const approved = await approvedDigests(services, run, head, steps, rehearsal);
    const [problem] = approved.problems;
    if (problem) return { state: 'failed', fault: { ...faultOf(problem.refusal), step: problem.step.number } };

    const same = steps.every(({ number }, index) => rehearsal.steps[index]?.digest === approved.digests.get(number));
    if (same && rehearsal.steps.length === steps.length) return await saveEdits(services.db, run, head, rehearsal);
    await requireReapproval(services.db, run, plan);
    return { state: 'interrupted' };
  } catch (error) {
    if (error instanceof ProjectMoved) return edit(services, input);
    if (error instanceof NotAnalysed) return { state: 'needsAnalysis', requests: error.requests };
    throw error;
  }
}

async function rehearseOn(services: Rehearser, run: Run, project: Project, steps: Step[]): Promise<Rehearsal> {
  const state = await loadRehearsalState(services, run, project);
  return withLoading(services, run, state, () => rehearse(steps, state));
}

/**
 * A step that waited on a generation has no digest on the card. What was approved for it is what it does to the
 * project that the card was made on, with only this run's edits since.
 */
async function approvedDigests(services: Rehearser, run: Run, head: Project, steps: Step[], onHead: Rehearsal) {
  const plan = run.plans[0] as Plan;
  const digests = new Map(steps.map(({ number, digest }) => [number, digest]));
  if (!steps.some(({ chained }) => chained)) return { digests, problems: [] };

  const saved = plan.steps.filter(
    ({ number, effect }) =>
      effect.kind === 'edit' && run.outcomes.some((each) => each.number === number && each.status === 'done'),
  );
  const undisturbed =
    head.revision === plan.revision
      ? onHead
      : await rehearseOn(services, run, await projectAt(services.db, run.project, plan.revision), [...saved, ...steps]);
  for (const { step, digest } of undisturbed.steps) digests.set(step.number, digests.get(step.number) ?? digest);
  return { digests, problems: undisturbed.problems };
}

function saveEdits(db: Db, { id }: Run, head: Project, { steps, before, after }: Rehearsal): Promise<EditResult> {
  const numbers = steps.map(({ step }) => step.number);
  return db.transaction(async (tx, commit) => {
    const run = await lockRun(tx, id);
    if (!isActive(run)) return { state: 'interrupted' };
    if (run.outcomes.some(({ number }) => numbers.includes(number))) return { state: 'done' };

    const diff = diffOf(before, after);
    let edited: EventData['edited'] | undefined;
    if (!isEmptyDiff(diff)) {
      const commands = steps.flatMap(({ effect }) => (effect.kind === 'edit' ? effect.commands : []));
      const summary = steps.map(({ effect }) => effect.change).join('; ');
      const saved = await saveRevision(tx, head, { commands, summary, author: run.inputs.by, run: id });
      edited = { steps: numbers, revision: saved.revision, before: head.hash, after: saved.hash, summary };
    }
    const outcomes = [];
    for (const each of steps) {
      const result = { items: each.diff?.added, projects: await createDerivedProjects(tx, run, head, each) };
      outcomes.push({ number: each.step.number, status: 'done' as const, result });
    }
    await Promise.all([edited && recordEvent(tx, id, 'edited', edited), finishSteps(tx, run, outcomes), commit()]);
    return { state: 'done' };
  });
}

async function createDerivedProjects(
  tx: Db,
  run: Run,
  parent: Project,
  { step, effect }: RehearsedStep,
): Promise<string[] | undefined> {
  if (effect.kind !== 'edit' || !effect.offshoots) return undefined;
  const ids = [];
  for (const [index, offshoot] of effect.offshoots.entries()) {
    const id = derivedId('project', run.chain, step.number, index);
    await createProject(tx, run.workspace, {
      id,
      name: await nextInSeries(tx, run.workspace, `${parent.name.slice(0, 150)}-${offshoot.name}`),
      commands: offshoot.commands,
      author: run.inputs.by,
      summary: effect.change,
      run: run.id,
    });
    ids.push(id);
  }
  return ids;
}
