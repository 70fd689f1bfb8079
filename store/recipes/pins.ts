import type { KnownProviders } from '../../domain/purchases/catalogue.ts';
import { defaultModels, type Pins } from '../../domain/recipes/pins.ts';
import { type Recipe, recipeName } from '../../domain/recipes/recipe.ts';
import { templateName } from '../../domain/templates/saved.ts';
import type { Db } from '../db.ts';
import { templateVersions } from '../templates/templates.ts';
import { pricingOf } from '../workspaces/workspaces.ts';
import { findRecipe, getRecipe, newestVersions } from './recipes.ts';

export type PinServices = { db: Db } & Pick<KnownProviders, 'definitions'>;

/** Follows a recipe's `recipe.run` steps all the way down. */
async function reachOf(db: Db, workspace: string, top: Recipe, newest: Map<string, number>) {
  const reached = new Map([['', top]]);
  const versions = new Map<string, number>();
  const followed = new Set<string>();
  for (const { steps } of reached.values()) {
    for (const { input } of steps.filter(({ tool }) => tool === 'recipe.run')) {
      // A name or a version that a slot fills in may be any.
      const { data: named } = recipeName.safeParse(input.recipe);
      const call = JSON.stringify([named, typeof input.version === 'string' ? 'any' : input.version]);
      if (followed.has(call)) continue;
      followed.add(call);
      for (const [name, latest] of [...newest].filter(([each]) => each === (named ?? each))) {
        versions.set(name, latest);
        const wanted = input.version ?? latest;
        for (const version of typeof wanted === 'number'
          ? [wanted]
          : Array.from({ length: latest }, (_, at) => at + 1)) {
          const inner = !reached.has(`${name}@${version}`) && (await findRecipe(db, workspace, name, version));
          if (inner) reached.set(`${name}@${version}`, inner);
        }
      }
    }
  }
  return { recipes: Object.fromEntries(versions), steps: [...reached.values()].flatMap(({ steps }) => steps) };
}

/** A name that a slot fills in may be that of any template. */
async function templatePins(db: Db, workspace: string, steps: Recipe['steps']): Promise<Pick<Pins, 'templates'>> {
  const placing = steps.filter(({ tool }) => tool === 'timeline.template');
  if (placing.length === 0) return {};
  const names = placing.map(({ input }) => templateName.safeParse(input.template).data);
  const all = [...(await templateVersions(db, workspace))];
  return { templates: Object.fromEntries(all.filter(([name]) => names.includes(name) || names.includes(undefined))) };
}

/** What approving a recipe pins. `providers` count as set up, beside those that are. */
export async function pinsFor(
  { db, definitions }: PinServices,
  workspace: string,
  recipe: Recipe,
  { at, providers = [] }: { at?: Date; providers?: string[] } = {},
): Promise<Pins> {
  const { catalogueOf } = await import('../../domain/purchases/catalogue.ts');
  const [pricing, newest] = await Promise.all([pricingOf(db, workspace), newestVersions(db, workspace, at)]);
  const { recipes, steps } = await reachOf(db, workspace, recipe, newest);
  const tools = [...new Set(steps.map(({ tool }) => tool))];
  const catalogue = catalogueOf({ ...pricing, providers: [...pricing.providers, ...providers] }, { definitions });
  return { recipes, ...(await templatePins(db, workspace, steps)), models: defaultModels(catalogue, tools) };
}

/**
 * A schedule that was stored without pins has the recipes as they were when it was approved. Its models are today's
 * defaults, counting each provider that it has bought from, whose key may be missing just now. Until it has bought
 * anything, the workspace's purchases stand for its own.
 */
export async function pinsOf(
  { db, definitions }: PinServices,
  schedule: { id: string; workspace: string; recipe: string; version: number; pins: Pins | null },
): Promise<Pins> {
  const { id, workspace, recipe, version, pins } = schedule;
  if (pins) return pins;
  const approved = await db.one<{ at: Date; providers: string[] }>`
    select greatest(u.given_at, r.created_at) as at, array(select unnest(providers) from workers) || coalesce(
      (select array_agg(distinct provider) from purchases
        join runs own on own.id = run_id join runs top on top.id = own.root_id where top.schedule_id = s.id),
      (select array_agg(distinct provider) from purchases where workspace_id = s.workspace_id)) as providers
    from schedules s join rules u on u.id = s.rule_id
    join recipes r on (r.workspace_id, r.name, r.version) = (s.workspace_id, s.recipe, s.version)
    where s.id = ${id}`;
  return pinsFor({ db, definitions }, workspace, await getRecipe(db, workspace, recipe, version), approved);
}
