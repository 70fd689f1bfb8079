import { Refusal } from '../errors.ts';
import { derivedId, hashOf } from '../hash.ts';
import { parseInput } from '../input.ts';
import { LIMITS } from '../limits.ts';
import { NO_COST } from '../purchases/models.ts';
import type { PricedRow, RecipeOrder } from '../recipes/order.ts';
import {
  charactersIn,
  filledLength,
  fillSlots,
  type SavedRecipe,
  type SlotValues,
  stepsOf,
} from '../recipes/recipe.ts';
import { orderOf, recipeTool } from '../tools/recipe.ts';
import { quoted } from '../words.ts';
import { collectingNeeds, NotLoaded, type RehearsalState, recipeKey } from './rehearsal-state.ts';
import type { NumberedStep } from './step.ts';
import { templatesOfRow } from './templates.ts';
import { requireStepsWithinLimit, requireWorkWithin, workOf } from './work.ts';

/** A `recipe.run` step, with the ones inside each of its rows. */
interface Expansion {
  number: number;
  order: RecipeOrder;
  recipe: SavedRecipe;
  inRows: Expansion[][];
}

const runsRecipe = ({ tool }: { tool: string }) => tool === recipeTool.name;

/**
 * Counts all that a plan's recipes come to, and has all their rows' progress loaded at once, before any is rehearsed.
 * A step or a row that cannot be expanded counts as nothing, and its rehearsal says what is wrong with it.
 */
export function surveyRecipes(steps: readonly NumberedStep[], state: RehearsalState): void {
  const calls = steps.filter(runsRecipe);
  if (calls.length === 0) return;
  const total = { steps: 0, characters: 0, values: 0 };
  // The plan's own size counts only the largest row of a batch.
  let size = steps.length;

  const expandAll = (each: NumberedStep[], lineage: string[]) =>
    collectingNeeds(each, (call) => expand(call, lineage)).flat();

  function expand({ input, number }: NumberedStep, lineage: string[]): Expansion[] {
    // Even reading a batch's input is work.
    state.allowance?.spend(workOf({ rows: (input as { rows?: unknown[] }).rows?.length ?? 1 }));
    const [order] = attempt(() => orderOf(parseInput(recipeTool.input, input)));
    const [recipe] = order ? attempt(() => recipeFor(order, { ...state, lineage })) : [];
    if (!order || !recipe) return [];

    const rowStart = size + recipe.steps.length;
    requireWorkWithin(rowStart, state.workspace.settings.mostStepsPerPlan, 'Steps, with those of its recipes');
    total.steps += order.rows.length * recipe.steps.length;
    requireStepsWithinLimit(total.steps);

    let largest = rowStart;
    const expandRow = (row: RecipeOrder['rows'][number]) => {
      const [slots] = attempt(() => fillSlots(recipe, row.slots));
      const [values, characters] = [charactersIn(slots ?? row.slots), slots ? filledLength(recipe, slots) : 0];
      total.values += values;
      total.characters += characters;
      requireWorkWithin(total.values, LIMITS.batchValueCharacters, "Characters in its rows' slots");
      requireWorkWithin(total.characters, LIMITS.batchCharacters, "Characters in its rows' steps");
      state.allowance?.spend(workOf({ characters: values + characters }));
      if (!slots || row.problem) return [];

      size = rowStart;
      const inner = expandAll(stepsOf(recipe, slots, runsRecipe), [...lineage, recipe.name]);
      largest = Math.max(largest, size);
      return inner;
    };
    // Rows nearly always run the same recipes, so the first has them loaded for all.
    const inRows = [...order.rows.slice(0, 1).map(expandRow), ...collectingNeeds(order.rows.slice(1), expandRow)];
    size = largest;
    return [{ number, order, recipe, inRows }];
  }

  const expansions = expandAll(calls, []);
  state.allowance?.spend(0, workOf(total));
  const unloaded = rowsUnder(expansions, state).filter(({ chain }) => !state.chains.has(chain));
  if (unloaded.length === 0) return;
  throw new NotLoaded({
    chains: unloaded.map(({ chain }) => chain),
    identities: unloaded.flatMap(({ identity }) => identity ?? []),
  });
}

const rowsUnder = (expansions: Expansion[], owner: RehearsalState): Pick<PricedRow, 'chain' | 'identity'>[] =>
  expansions.flatMap(({ order, recipe, number, inRows }) =>
    chainsFor(order, recipe, number, owner).flatMap(({ chain, identity }, index) => [
      { chain, identity },
      ...rowsUnder(inRows[index] ?? [], { ...owner, chain, identity }),
    ]),
  );

/** Undefined for the newest. */
function versionFor({ recipe, version }: RecipeOrder, { versions, pinnedVersions }: RehearsalState) {
  if (!pinnedVersions) return version ?? versions?.[recipe];
  const pinned = Object.hasOwn(pinnedVersions, recipe) ? (pinnedVersions[recipe] as number) : 0;
  if ((version ?? 1) <= pinned) return version ?? pinned;
  const wanted = `${quoted(recipe)}${version ? ` at version ${version}` : ''}`;
  throw new Refusal('configuration', `There was no recipe ${wanted} when the schedule was approved.`);
}

/** The recipe that an order names, if it may run here. */
export function recipeFor(order: RecipeOrder, state: RehearsalState): SavedRecipe {
  const wanted = { name: order.recipe, version: versionFor(order, state) };
  const recipe = state.recipes.get(recipeKey(wanted));
  if (recipe === undefined) throw new NotLoaded({ recipes: [wanted] });
  if (recipe === null)
    throw new Refusal(
      'bad_input',
      `There is no recipe ${quoted(wanted.name)}${wanted.version ? ` at version ${wanted.version}` : ''}.`,
    );
  const { lineage = [] } = state;
  if (lineage.includes(recipe.name))
    throw new Refusal('bad_input', `A recipe cannot run itself: ${[...lineage, recipe.name].join(' runs ')}.`);
  if (lineage.length > 0 && order.batch !== undefined)
    throw new Refusal('bad_input', 'A recipe can run another once, but not for a table of rows.');
  return recipe;
}

/** Undefined if neither the recipe nor any that it runs places a template. A step that is wrong is left for its rehearsal. */
function lookOf(recipe: SavedRecipe, slots: SlotValues, state: RehearsalState): string | undefined {
  const own = templatesOfRow(recipe, slots, state)?.look;
  if (!recipe.steps.some(runsRecipe)) return own;
  const inside = { ...state, lineage: [...(state.lineage ?? []), recipe.name] };
  const inner = stepsOf(recipe, slots, runsRecipe).flatMap(({ input }) => {
    const [look] = attempt(() => {
      const order = orderOf(parseInput(recipeTool.input, input));
      const nested = recipeFor(order, inside);
      return lookOf(nested, fillSlots(nested, order.rows[0]?.slots ?? {}), inside);
    });
    return look ?? [];
  });
  return inner.length > 0 ? hashOf([own ?? null, inner]) : own;
}

/** Gives each row a chain id. A batch's ids derive from the rows' values, so a later batch resumes the same row. */
export function chainsFor(
  { batch, rows }: RecipeOrder,
  recipe: SavedRecipe,
  number: number,
  state: RehearsalState,
): PricedRow[] {
  const [copyOfValues, copyOfKey] = [copyCounter(), copyCounter()];
  return collectingNeeds(rows, ({ label, key, slots: given, problem }) => {
    const [slots, slotProblem] = attempt(() => fillSlots(recipe, given));
    // A batch's row is made again once its templates would give it another look.
    const look = slots && batch !== undefined && lookOf(recipe, slots, state);
    const values = hashOf(look ? [slots, look] : (slots ?? given));
    const owner = batch === undefined ? [state.chain, number] : [state.workspaceId, batch];
    const chain = derivedId('row', owner, recipe.name, recipe.version, values, copyOfValues(values));
    const place = batch === undefined ? state.identity && [state.identity, number] : [owner, key, copyOfKey(key)];
    const identity = place && derivedId('identity', place, recipe.name);
    return { label, chain, identity, slots: slots ?? {}, cost: NO_COST, problem: problem ?? slotProblem };
  });
}

/** Counts from 1 how often it has been given each value. */
function copyCounter(): (value: string) => number {
  const copies = new Map<string, number>();
  return (value) => copies.set(value, (copies.get(value) ?? 0) + 1).get(value) as number;
}

function attempt<T>(work: () => T): [T, undefined] | [undefined, string] {
  try {
    return [work(), undefined];
  } catch (error) {
    if (error instanceof Refusal) return [undefined, error.message];
    throw error;
  }
}
