import { Refusal } from '../errors.ts';
import { derivedId, hashOf } from '../hash.ts';
import type { AnalysisRequest } from '../projects/analysis.ts';
import { accountLabel } from '../publishing/limits.ts';
import { addCosts, NO_COST } from '../purchases/models.ts';
import type { PricedRow, RecipeOrder } from '../recipes/order.ts';
import { fillSlots, type SavedRecipe, stepsOf } from '../recipes/recipe.ts';
import { EMPTY_TIMELINE } from '../timeline/timeline.ts';
import { count, quoted } from '../words.ts';
import type { Step } from './plan.ts';
import type { Rehearsal } from './rehearsal.ts';
import { everyStep, type Nested, sizeOf } from './rehearsal.ts';
import { NotAnalysed, NotLoaded, type RehearsalState, recipeKey } from './rehearsal-state.ts';
import type { NumberedStep } from './step.ts';

type Rehearse = (steps: NumberedStep[], state: RehearsalState) => Rehearsal;

/** Rehearses each row of a recipe on an empty project of its own. */
export function rehearseRecipe(order: RecipeOrder, number: number, state: RehearsalState, rehearse: Rehearse): Nested {
  const recipe = recipeIn(state, order);
  const lineage = [...(state.lineage ?? []), recipe.name];
  if (state.lineage?.includes(recipe.name))
    throw new Refusal('bad_input', `A recipe cannot run itself: ${lineage.join(' runs ')}.`);

  if (state.lineage && order.batch !== undefined)
    throw new Refusal('bad_input', 'A recipe can run another once, but not for a table of rows.');

  const rows = chainsFor(order, recipe, number, state);
  const unloaded = rows.map(({ chain }) => chain).filter((chain) => !state.chains.has(chain));
  if (unloaded.length) throw new NotLoaded({ chains: unloaded });

  const inside = {
    ...state,
    lineage,
    timeline: EMPTY_TIMELINE,
    refs: [],
    remarks: [],
    results: new Map(),
    focus: { selection: [] },
  };
  const rehearsedRows = collectingNeeds(rows, (row) =>
    rehearseRow(row, recipe, { ...inside, chain: row.chain }, rehearse),
  );
  const [bad, ...alsoBad] = rehearsedRows.flatMap(({ row }) => (row.problem ? row : []));
  if (bad && alsoBad.length === rows.length - 1) {
    const code = rehearsedRows[0]?.code === 'configuration' ? 'configuration' : 'bad_input';
    throw new Refusal(code, rows.length > 1 ? `No row can run. ${bad.label}: ${bad.problem}` : `${bad.problem}`);
  }

  const inner = rehearsedRows.flatMap(({ steps }) => steps);
  const nested = inner.flatMap(({ step }) => (step.effect.kind === 'recipe' ? step.effect.priced : []));
  const made = rows.filter(({ chain }) => state.chains.get(chain)?.completed).length;
  const times =
    order.batch === undefined
      ? ''
      : ` for ${count(rows.length, 'row')}${made ? `, of which ${made} are already made` : ''}`;
  return {
    inner,
    cost: addCosts(rehearsedRows.map(({ row }) => row.cost)),
    paid: inner.some(({ step }) => step.paid),
    size: rehearsedRows.reduce((most, { size }) => Math.max(most, size), 0),
    change: `Run the recipe ${quoted(recipe.name)}, version ${recipe.version}${times}`,
    priced: {
      recipe: recipe.name,
      versions: Object.assign({ [recipe.name]: recipe.version }, ...nested.map(({ versions }) => versions)),
      models: [...new Set(inner.flatMap(({ step }) => modelsOf(step)))].sort(),
      rows: rehearsedRows.map(({ row }) => row),
    },
  };
}

/** What a row may not swap once its card is approved: the models that it buys from, and the account that it posts to. */
export function modelsOf({ effect }: Step): string[] {
  if (effect.kind === 'publish') return [`the ${accountLabel(effect.order.account)}`];
  if (effect.kind === 'buy') return [effect.order.model];
  if (effect.kind === 'recipe') return effect.priced.models;
  if (effect.kind !== 'film') return [];
  return Object.values(effect.brief.models).flatMap((model) => model?.id ?? []);
}

/** Undefined for the newest. */
function versionFor({ recipe, version }: RecipeOrder, { versions, pinnedVersions }: RehearsalState) {
  if (!pinnedVersions) return version ?? versions?.[recipe];
  const pinned = Object.hasOwn(pinnedVersions, recipe) ? (pinnedVersions[recipe] as number) : 0;
  if ((version ?? 1) <= pinned) return version ?? pinned;
  const wanted = `${quoted(recipe)}${version ? ` at version ${version}` : ''}`;
  throw new Refusal('configuration', `There was no recipe ${wanted} when the schedule was approved.`);
}

function recipeIn(state: RehearsalState, order: RecipeOrder): SavedRecipe {
  const wanted = { name: order.recipe, version: versionFor(order, state) };
  const recipe = state.recipes.get(recipeKey(wanted));
  if (recipe === undefined) throw new NotLoaded({ recipes: [wanted] });
  if (recipe === null)
    throw new Refusal(
      'bad_input',
      `There is no recipe ${quoted(wanted.name)}${wanted.version ? ` at version ${wanted.version}` : ''}.`,
    );
  return recipe;
}

/** Gives each row a chain id. A batch's ids derive from the rows' values, so a later batch resumes the same row. */
function chainsFor(
  { batch, rows }: RecipeOrder,
  recipe: SavedRecipe,
  number: number,
  state: RehearsalState,
): PricedRow[] {
  const copies = new Map<string, number>();
  return rows.map(({ label, slots: given, problem }) => {
    const [slots, slotProblem] = attempt(() => fillSlots(recipe, given));
    const values = hashOf(slots ?? given);
    copies.set(values, (copies.get(values) ?? 0) + 1);
    const owner = batch === undefined ? [state.chain, number] : [state.workspaceId, batch];
    const chain = derivedId('row', owner, recipe.name, recipe.version, values, copies.get(values));
    return { label, chain, slots: slots ?? {}, cost: NO_COST, problem: problem ?? slotProblem };
  });
}

function attempt<T>(work: () => T): [T, undefined] | [undefined, string] {
  try {
    return [work(), undefined];
  } catch (error) {
    if (error instanceof Refusal) return [undefined, error.message];
    throw error;
  }
}

function rehearseRow(row: PricedRow, recipe: SavedRecipe, state: RehearsalState, rehearse: Rehearse) {
  const progress = state.chains.get(row.chain);
  if (row.problem || progress?.completed) return { row, steps: [], size: 0 };

  const { steps, problems, question } = rehearse(stepsOf(recipe, row.slots), state);
  const [first] = problems;
  const problem = first
    ? `Step ${first.step.number}: ${first.refusal.message}`
    : question && `Step ${steps.length + 1}: its target fits several items.`;
  if (problem) return { row: { ...row, problem }, steps: [], size: 0, code: first?.refusal.code };

  const left = steps.filter(({ step }) => !progress?.steps.includes(step.number));
  return {
    row: { ...row, cost: addCosts(left.map(({ step }) => step.cost)) },
    steps: everyStep(left),
    size: sizeOf(steps),
  };
}

/** Collects what all the rows need loaded into one error, so a thousand rows take two passes, not a thousand. */
function collectingNeeds<Result>(rows: PricedRow[], rehearseOne: (row: PricedRow) => Result): Result[] {
  const unloaded: NotLoaded['wanted'][] = [];
  const unanalysed: AnalysisRequest[] = [];
  const results = rows.flatMap((row) => {
    try {
      return [rehearseOne(row)];
    } catch (error) {
      if (error instanceof NotLoaded) unloaded.push(error.wanted);
      else if (error instanceof NotAnalysed) unanalysed.push(...error.requests);
      else throw error;
      return [];
    }
  });
  if (unloaded.length) throw new NotLoaded(...unloaded);
  if (unanalysed.length) throw new NotAnalysed([...new Map(unanalysed.map((each) => [hashOf(each), each])).values()]);
  return results;
}
