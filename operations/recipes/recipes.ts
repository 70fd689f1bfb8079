import { z } from 'zod';
import { Refusal, refuse } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { addressIn } from '../../domain/recipes/naming.ts';
import { type Recipe, recipeName, type SavedRecipe } from '../../domain/recipes/recipe.ts';
import { toSeconds } from '../../domain/time.ts';
import { projectAt } from '../../store/projects/projects.ts';
import * as store from '../../store/recipes/recipes.ts';
import { resultsOf } from '../../store/runs/runs.ts';
import { wholePlanOf } from '../../store/runs/whole-plan.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { ownRun } from '../runs/view.ts';
import { aboutRun, noInput, onlyIfNew, positiveInt } from '../schemas.ts';
import { resolvedSlots } from './inputs.ts';

const MOST_NESTING = 8;

const recipeView = z.object({
  name: z.string(),
  version: z.int(),
  description: z.string().nullable(),
  slots: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      default: z.union([z.string(), z.number()]).optional(),
      description: z.string().optional(),
      columns: z.array(z.string()).optional(),
    }),
  ),
  tools: z.array(z.string()),
});

const toRecipeView = ({ name, version, description, slots, steps }: SavedRecipe) => ({
  name,
  version,
  description: description ?? null,
  tools: steps.map(({ tool }) => tool),
  slots: Object.entries(slots).map(([slot, rest]) => ({ name: slot, ...rest })),
});

/** Rehearsal refuses a cycle too; this says so while the author is still looking. */
async function requireNoCycle(
  caller: Caller,
  recipe: Recipe,
  lineage = [recipe.name],
  cleared = new Set<string>(),
): Promise<void> {
  if (lineage.length > MOST_NESTING)
    throw new Refusal('too_large', `Recipes may nest at most ${MOST_NESTING} deep: ${lineage.join(' runs ')}.`);
  for (const { input } of recipe.steps.filter(({ tool }) => tool === 'recipe.run')) {
    const name = String(input.recipe).toLowerCase();
    if (lineage.includes(name)) refuse(`A recipe cannot run itself: ${[...lineage, name].join(' runs ')}.`);
    const inner = cleared.has(name) ? undefined : await store.findRecipe(caller.db, caller.workspace, name);
    if (inner) await requireNoCycle(caller, inner, [...lineage, name], cleared);
    cleared.add(name);
  }
}

async function save(caller: Caller, recipe: Recipe, base?: number) {
  await requireNoCycle(caller, recipe);
  return toRecipeView(await store.saveRecipe(caller.db, caller.workspace, recipe, caller.actor, base));
}

export const saveRecipe = defineOperation({
  summary: "Turn an approved run's plan into a recipe. `skipped` lists the steps that could not come along.",
  role: 'editor',
  route: 'POST /runs/{run}/recipe',
  input: aboutRun.extend({ name: recipeName, onlyIfNew }),
  output: recipeView.extend({ skipped: z.array(z.string()) }),
  async handle({ name, onlyIfNew, ...input }, caller) {
    const run = await ownRun(caller, input.run);
    const [plan] = run.plans;
    if (!plan || (run.status !== 'running' && run.outcomes.length === 0)) {
      throw new Refusal(
        'refused',
        `Only an approved plan can become a recipe; this run is ${run.status.replace('_', ' ')}.`,
      );
    }
    const declined = new Set(run.outcomes.flatMap(({ number, status }) => (status === 'done' ? [] : number)));
    const { toRecipe } = await import('../../domain/recipes/convert.ts');
    const { steps, revision } = await wholePlanOf(caller.db, run, plan);
    const { timeline } = await projectAt(caller.db, run.project, revision);
    const { recipe, skipped } = toRecipe(name, {
      steps: steps.filter(({ number }) => !declined.has(number)),
      results: resultsOf(run),
      refs: run.inputs.refs,
      timeline,
    });
    return {
      ...(await save(caller, recipe, onlyIfNew ? 0 : undefined)),
      skipped: [...skipped, ...[...declined].map((number) => `Step ${number}: it was declined.`)],
    };
  },
});

export const addRecipe = defineOperation({
  summary: 'Save a recipe written as YAML. Under a name that exists, it is a new version.',
  role: 'editor',
  route: 'POST /recipes',
  input: z.strictObject({
    yaml: z.string().max(LIMITS.requestCharacters * 10),
    name: recipeName.optional(),
    onlyIfNew,
    /** The recipe and version that was edited. It is refused if it would replace any other. */
    base: z.strictObject({ name: recipeName, version: positiveInt }).optional(),
  }),
  output: recipeView,
  async handle({ yaml, name, onlyIfNew, base }, caller) {
    const { readRecipe } = await import('./read-recipe.ts');
    const recipe = await readRecipe(caller, { yaml, name });
    const defaults = Object.entries(recipe.slots).flatMap(([slot, { type, default: value }]) =>
      type === 'media' && value ? [[slot, value]] : [],
    );
    for (const [slot, id] of Object.entries(await resolvedSlots(caller, recipe, Object.fromEntries(defaults)))) {
      recipe.slots[slot] = { ...recipe.slots[slot], type: 'media', default: id };
    }
    return save(caller, recipe, base?.name === recipe.name ? base.version : base || onlyIfNew ? 0 : undefined);
  },
});

export const getRecipe = defineOperation({
  summary: 'A recipe, with its YAML: the newest version, or an earlier one.',
  role: 'viewer',
  route: 'GET /recipes/{recipe}',
  input: z.strictObject({ recipe: recipeName, version: positiveInt.optional() }),
  output: recipeView.extend({ yaml: z.string() }),
  async handle(input, { db, workspace }) {
    const { recipeToYaml } = await import('../../domain/recipes/yaml.ts');
    const recipe = await store.getRecipe(db, workspace, input.recipe, input.version);
    return { ...toRecipeView(recipe), yaml: recipeToYaml(recipe) };
  },
});

export const listRecipes = defineOperation({
  summary: 'The newest version of each recipe.',
  role: 'viewer',
  route: 'GET /recipes',
  input: noInput,
  output: z.array(recipeView),
  handle: async (_, { db, workspace }) => (await store.newestRecipes(db, workspace)).map(toRecipeView),
});

export const getRowResults = defineOperation({
  summary: "How each row of a run's recipes stands.",
  role: 'viewer',
  route: 'GET /runs/{run}/rows',
  input: aboutRun,
  output: z.array(
    store.rowResult.extend({
      path: z.string().nullable(),
      /** The last picture or video that it made. `aspect` is width over height. */
      cover: z.object({ asset: z.string(), seconds: z.number(), aspect: z.number() }).nullable(),
      /** What the worker has delivered. An address is a path on the worker's machine, or an s3:// URL. */
      files: z.array(z.object({ name: z.string(), shape: z.string(), asset: z.string(), address: z.string() })),
    }),
  ),
  async handle(input, caller) {
    const { id, inputs } = await ownRun(caller, input.run);
    return (await store.shownRowResults(caller.db, id)).map(
      ({ file, files, cover, key: _key, isErased: _isErased, isAbandoned: _isAbandoned, ...row }) => ({
        ...row,
        cover: cover && {
          asset: cover.id,
          seconds: toSeconds(cover.duration),
          aspect: cover.picture.width / cover.picture.height,
        },
        path: file && caller.storage.addressOf(file),
        files: files.map(({ name, shape, asset }) => ({
          name,
          shape,
          asset,
          address: addressIn(inputs.delivery?.root ?? '', name),
        })),
      }),
    );
  },
});
