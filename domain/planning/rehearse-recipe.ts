import { Refusal } from '../errors.ts';
import { modelsIn } from '../films/brief.ts';
import { accountLabel } from '../publishing/limits.ts';
import { addCosts } from '../purchases/models.ts';
import type { PricedRow, RecipeOrder } from '../recipes/order.ts';
import { type SavedRecipe, stepsOf } from '../recipes/recipe.ts';
import { EMPTY_TIMELINE } from '../timeline/timeline.ts';
import { count, quoted } from '../words.ts';
import { chainsFor, recipeFor } from './expand-recipes.ts';
import { footprintsOf } from './gates.ts';
import { graphicsIn } from './graphics.ts';
import type { Step } from './plan.ts';
import type { Nested, Rehearsal, RehearsedStep, RowGraphics } from './rehearsal.ts';
import { collectingNeeds, type RehearsalState } from './rehearsal-state.ts';
import type { NumberedStep } from './step.ts';
import { templatesOfRow } from './templates.ts';

type Rehearse = (steps: NumberedStep[], state: RehearsalState) => Rehearsal;

/** Rehearses each row of a recipe on an empty project of its own. The plan's recipes must have been surveyed. */
export function rehearseRecipe(order: RecipeOrder, number: number, state: RehearsalState, rehearse: Rehearse): Nested {
  const recipe = recipeFor(order, state);
  const rows = chainsFor(order, recipe, number, state);
  const inside = {
    ...state,
    lineage: [...(state.lineage ?? []), recipe.name],
    timeline: EMPTY_TIMELINE,
    refs: [],
    remarks: [],
    results: new Map(),
    focus: { selection: [] },
  };
  const versions = { [recipe.name]: recipe.version };
  const templates: Record<string, number> = {};
  const models = new Set<string>();
  let paid = false;
  let reused = 0;
  // A row's steps and timelines are let go as soon as it is rehearsed, so that a batch takes little memory.
  const rehearsedRows = collectingNeeds(rows, (given) => {
    const { left, ...rehearsed } = rehearseRow(
      given,
      recipe,
      { ...inside, chain: given.chain, identity: given.identity },
      rehearse,
    );
    reused += rehearsed.row.reused?.length ?? 0;
    if (left.length) Object.assign(templates, templatesOfRow(recipe, given.slots, state)?.versions);
    for (const { step, nested } of left) {
      Object.assign(templates, nested?.priced.templates);
      Object.assign(versions, nested?.priced.versions);
      for (const model of modelsOf(step)) models.add(model);
      paid ||= step.paid;
      reused += nested?.reused ?? 0;
    }
    return { ...rehearsed, footprints: footprintsOf(left) };
  });
  const [bad, ...alsoBad] = rehearsedRows.flatMap(({ row }) => (row.problem ? row : []));
  if (bad && alsoBad.length === rows.length - 1) {
    const code = rehearsedRows[0]?.code === 'configuration' ? 'configuration' : 'bad_input';
    throw new Refusal(code, rows.length > 1 ? `No row can run. ${bad.label}: ${bad.problem}` : `${bad.problem}`);
  }

  const made = rows.filter(({ chain }) => state.chains.get(chain)?.completed).length;
  const times =
    order.batch === undefined
      ? ''
      : ` for ${count(rows.length, 'row')}${made ? `, of which ${made} are already made` : ''}`;
  const reusing = reused ? `, reusing ${count(reused, 'order')} already bought` : '';
  return {
    reused,
    inner: rehearsedRows.flatMap(({ footprints }) => footprints),
    graphics: rehearsedRows.flatMap(({ graphics = [] }) => graphics),
    cost: addCosts(rehearsedRows.map(({ row }) => row.cost)),
    paid,
    change: `Run the recipe ${quoted(recipe.name)}, version ${recipe.version}${times}${reusing}`,
    priced: {
      recipe: recipe.name,
      versions,
      ...(Object.keys(templates).length > 0 && { templates }),
      models: [...models].sort(),
      rows: rehearsedRows.map(({ row }) => row),
    },
  };
}

/** What a row may not swap once its card is approved: the models that it buys from, and the account that it posts to. */
export function modelsOf({ effect }: Step): string[] {
  if (effect.kind === 'publish') return [`the ${accountLabel(effect.order.account)}`];
  if (effect.kind === 'buy') return [effect.order.model, ...(effect.order.fallbacks ?? [])];
  if (effect.kind === 'recipe') return effect.priced.models;
  if (effect.kind !== 'film') return [];
  return modelsIn(effect.brief).map(({ id }) => id);
}

/** `left` is the row's steps that are still to do. */
function rehearseRow(
  row: PricedRow,
  recipe: SavedRecipe,
  state: RehearsalState,
  rehearse: Rehearse,
): { row: PricedRow; left: RehearsedStep[]; graphics?: RowGraphics[]; code?: Refusal['code'] } {
  const progress = state.chains.get(row.chain);
  if (row.problem || progress?.completed) return { row, left: [] };

  const rehearsal = rehearse(stepsOf(recipe, row.slots), state);
  const { steps, problems, question } = rehearsal;
  const [first] = problems;
  const problem = first
    ? `Step ${first.step.number}: ${first.refusal.message}`
    : question && `Step ${steps.length + 1}: its target fits several items.`;
  if (problem) return { row: { ...row, problem }, left: [], code: first?.refusal.code };

  const undone = steps.filter(({ step }) => !progress?.steps.includes(step.number));
  const reused = undone.flatMap(({ step, reused: result }) => (result ? { number: step.number, result } : []));
  const left = undone.filter((each) => !each.reused);
  return {
    row: { ...row, cost: addCosts(left.map(({ step }) => step.cost)), ...(reused.length && { reused }) },
    left,
    graphics: graphicsIn(rehearsal, state, row.label),
  };
}
