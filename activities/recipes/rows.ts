import { derivedId } from '../../domain/hash.ts';
import type { PricedRecipe, PricedRow } from '../../domain/recipes/order.ts';
import { type SavedRecipe, stepsOf } from '../../domain/recipes/recipe.ts';
import { hasEnded, type RowRun, type StageResult } from '../../domain/runs/run.ts';
import { count } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { createProject } from '../../store/projects/projects.ts';
import { undeliveredRows } from '../../store/recipes/deliveries.ts';
import { markMade } from '../../store/recipes/feed-rows.ts';
import {
  getRecipe,
  insertRecipeRows,
  progressOfChains,
  type RowResult,
  rowResults,
} from '../../store/recipes/recipes.ts';
import { noteRowChains } from '../../store/recipes/reuse.ts';
import { reportProgress } from '../../store/runs/record.ts';
import { findRun, finishSteps, getRun, insertRun, isActive, type Run, remainingStep } from '../../store/runs/runs.ts';
import type { Services } from '../services.ts';
import { finishReused } from './reuse.ts';

const ROWS_PER_PAGE = 100;

type RecipeStep = { run: string; step: number };

function pricedIn(run: Run, step: number): PricedRecipe | undefined {
  const { effect } = remainingStep(run, step) ?? {};
  return effect?.kind === 'recipe' ? effect.priced : undefined;
}

/**
 * Makes a run for each row of one page that still needs one, or `only` for the rows with these numbers. `nextRow` is
 * where the following page starts.
 */
export async function createRowRuns(
  { db }: Services,
  input: RecipeStep & { firstRow: number; only?: number[] },
): Promise<{ rowRuns: RowRun[]; nextRow: number | null; delivers?: true }> {
  const run = await getRun(db, input.run);
  const priced = pricedIn(run, input.step);
  if (!priced || !isActive(run)) return { rowRuns: [], nextRow: null };

  const { firstRow: from, step, only } = input;
  const rows = priced.rows.slice(from, from + ROWS_PER_PAGE);
  const recipe = await getRecipe(db, run.workspace, priced.recipe, priced.versions[priced.recipe]);
  const progress = await progressOfChains(
    db,
    rows.map(({ chain }) => chain),
  );
  const completed = new Set(progress.filter((each) => each.completed).map(({ chain }) => chain));
  await insertRecipeRows(
    db,
    run.id,
    step,
    rows.map((row, index) => ({ ...row, number: from + index + 1 })),
  );
  if (from > 0 && !only)
    await reportProgress(db, run.id, step, `${from} of ${count(priced.rows.length, 'row')} are through`);

  const rowRuns: RowRun[] = [];
  for (const [index, row] of rows.entries()) {
    if (row.problem || completed.has(row.chain) || (only && !only.includes(from + index + 1))) continue;
    const made = await db.transaction((tx) => createRowRun(tx, run, recipe, priced, row));
    if (made) rowRuns.push({ ...made, number: from + index + 1, recipe: recipe.name });
  }
  await noteRowChains(
    db,
    rows.flatMap(({ identity, chain, problem }) => (identity && !problem ? { identity, chain } : [])),
  );
  return {
    rowRuns,
    delivers: run.inputs.delivery && true,
    nextRow: from + rows.length < priced.rows.length ? from + rows.length : null,
  };
}

/** Resolves to undefined if the row needs no workflow: it is done, or another batch is making it right now. */
async function createRowRun(
  db: Db,
  parent: Run,
  recipe: SavedRecipe,
  { versions, templates, models }: PricedRecipe,
  row: PricedRow,
) {
  const { workspace, inputs } = parent;
  const id = derivedId('run', parent.id, row.chain);
  const name = row.label === recipe.name ? recipe.name : `${recipe.name} ${row.label}`;
  const project = await createProject(db, workspace, {
    id: derivedId('project', row.chain),
    name,
    commands: [],
    author: inputs.by,
    summary: '',
  });
  const inserted = await insertRun(db, {
    id,
    workspace,
    project: project.id,
    chain: row.chain,
    parent: parent.id,
    metadata: {},
    request: `Run the recipe ${name}`,
    script: { planner: 'offline', flags: [], steps: stepsOf(recipe, row.slots) },
    inputs: {
      by: inputs.by,
      mode: 'run',
      refs: [],
      focus: { selection: [] },
      pins: inputs.pins,
      mandate: { versions, templates, models, identity: row.identity, mostCredits: row.cost.high },
    },
  });
  // What has been erased since the card is left to do. The row then costs more than was approved, and does not run.
  if (inserted && row.reused && hasEnded((await finishReused(db, { id, chain: row.chain }, row.reused)).status))
    return undefined;
  return inserted || (await findRun(db, id)) ? { run: id, project: project.name } : undefined;
}

type BatchState =
  | StageResult
  | { state: 'rowsRunning' }
  | { state: 'needsManifest' }
  | { state: 'undelivered'; rows: number[] }
  | { state: 'abandoned'; firstRow: number; only: number[] };

/** A row that an earlier batch made can be erased while this one runs. A retry makes it again. */
const failedIfErased = (row: RowResult): RowResult =>
  row.isErased && row.files.length === 0
    ? { ...row, status: 'failed', problem: 'Its project was deleted while the batch ran.' }
    : row;

/** The step is done only if every row is made and delivered. `closed` says that the manifest has been written. */
export async function finishBatchIfDone({ db }: Services, input: RecipeStep & { closed?: true }): Promise<BatchState> {
  const run = await getRun(db, input.run);
  if (!pricedIn(run, input.step) || !isActive(run)) return { state: 'done' };

  // Rows that an earlier batch made, or that ended while this one was being restarted. They need not wait for the rest.
  const undelivered = run.inputs.delivery ? await undeliveredRows(db, run, ROWS_PER_PAGE) : [];
  if (undelivered.length) return { state: 'undelivered', rows: undelivered };

  const rows = (await rowResults(db, run.id)).filter(({ step }) => step === input.step).map(failedIfErased);
  const abandoned = rows.flatMap(({ isAbandoned, number }) => (isAbandoned ? number : []));
  if (abandoned[0]) return { state: 'abandoned', firstRow: abandoned[0] - 1, only: abandoned.slice(0, ROWS_PER_PAGE) };
  if (rows.some(({ status }) => !hasEnded(status))) return { state: 'rowsRunning' };
  if (!run.inputs.delivery) await markMade(db, run);
  else if (rows.some(({ status, files }) => status === 'completed' && !files.length)) return { state: 'rowsRunning' };
  else if (!input.closed) return { state: 'needsManifest' };
  const [first, ...others] = rows.filter(({ status }) => status !== 'completed');
  if (!first) {
    await finishSteps(db, run, [
      { number: input.step, status: 'done', result: { runs: rows.map((row) => row.run as string) } },
    ]);
    return { state: 'done' };
  }
  const why = first.problem ?? `It was ${first.status}.`;
  const reason =
    rows.length > 1
      ? `${others.length + 1} of ${count(rows.length, 'row')} failed, and the rest are made. ${first.label}: ${why}`
      : why;
  return { state: 'failed', fault: { cause: 'parameters', reason, step: input.step } };
}
