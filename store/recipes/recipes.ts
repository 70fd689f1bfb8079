import { z } from 'zod';
import { nameTaken, Refusal } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import type { ChainProgress } from '../../domain/recipes/order.ts';
import type { Recipe, SavedRecipe, SlotValues } from '../../domain/recipes/recipe.ts';
import { quoted } from '../../domain/words.ts';
import { type Db, json } from '../db.ts';
import { runStatus, slotsView } from '../schemas.ts';
import type { BatchFile } from './deliveries.ts';

type RecipeRow = { body: Recipe; version: number };
const toRecipe = ({ body, version }: RecipeRow): SavedRecipe => ({ ...body, version });

/** The newest version, unless one is given. */
export async function findRecipe(
  db: Db,
  workspace: string,
  name: string,
  version?: number,
): Promise<SavedRecipe | undefined> {
  const row = await db.first<RecipeRow>`
    select body, version from recipes where workspace_id = ${workspace} and name = ${name} and version = coalesce(${version}, version)
    order by version desc limit 1`;
  return row && toRecipe(row);
}

export async function getRecipe(db: Db, workspace: string, name: string, version?: number): Promise<SavedRecipe> {
  const recipe = await findRecipe(db, workspace, name, version);
  if (!recipe)
    throw new Refusal('not_found', `There is no recipe ${quoted(name)}${version ? ` at version ${version}` : ''}.`);
  return recipe;
}

/** The newest version of each recipe, by name: now, or as it was at an earlier time. */
export async function newestVersions(db: Db, workspace: string, at?: Date): Promise<Map<string, number>> {
  // A Date is cut to the millisecond, and Postgres's times are not.
  const rows = await db.rows<{ name: string; version: number }>`
    select name, max(version) as version from recipes
    where workspace_id = ${workspace} and coalesce(date_trunc('milliseconds', created_at) <= ${at}, true) group by name`;
  return new Map(rows.map(({ name, version }) => [name, version]));
}

export async function newestRecipes(db: Db, workspace: string): Promise<SavedRecipe[]> {
  const rows = await db.rows<RecipeRow>`
    select distinct on (name) body, version from recipes where workspace_id = ${workspace} order by name, version desc`;
  return rows.map(toRecipe);
}

/** A new version, unless it is the same as the newest. */
/** `base` is the version that its author began from, or 0 for a new recipe. With it, no other is replaced. */
export async function saveRecipe(
  db: Db,
  workspace: string,
  recipe: Recipe,
  by: string,
  base?: number,
): Promise<SavedRecipe> {
  const { version: newest = 0, ...body } = (await findRecipe(db, workspace, recipe.name)) ?? {};
  if (hashOf(body) === hashOf(recipe)) return { ...recipe, version: newest };
  if (base === 0 && newest > 0) throw nameTaken('recipe', quoted(recipe.name));
  if (base && newest > 0 && newest !== base)
    throw new Refusal(
      'conflict',
      `${quoted(recipe.name)} is at version ${newest}, not ${base}. Look at that one, then save again.`,
    );
  const saved = await db.run`
    insert into recipes (workspace_id, name, version, body, saved_by)
    values (${workspace}, ${recipe.name}, ${newest + 1}, ${json(recipe)}, ${by}) on conflict do nothing`;
  return saved ? { ...recipe, version: newest + 1 } : saveRecipe(db, workspace, recipe, by, base);
}

export const progressOfChains = (db: Db, chains: string[]): Promise<(ChainProgress & { chain: string })[]> => db.rows`
  select chain, exists (select from runs r where r.chain = wanted.chain and status = 'completed' and erased_at is null) as completed,
    array(select number from step_results s where s.chain = wanted.chain) as steps
  from unnest(${chains}::text[]) wanted (chain)`;

interface RowRecord {
  number: number;
  label: string;
  slots: SlotValues;
  chain: string;
  problem?: string;
}

export const insertRecipeRows = (db: Db, run: string, step: number, rows: RowRecord[]) => db.run`
  insert into recipe_rows (run_id, step, number, label, slots, chain, problem)
  select ${run}, ${step}, * from jsonb_to_recordset(${json(rows)})
    as (number integer, label text, slots json, chain text, problem text)
  on conflict do nothing`;

export const rowResult = z.object({
  step: z.int(),
  number: z.int(),
  label: z.string(),
  status: runStatus,
  /** By this batch. */
  spent: z.int(),
  slots: slotsView,
  /** The latest run of the row, which may be from an earlier batch. */
  run: z.string().nullable(),
  project: z.string().nullable(),
  problem: z.string().nullable(),
});
export type RowResult = z.infer<typeof rowResult> & {
  file: string | null;
  cover: { id: string; duration: number; picture: { width: number; height: number } } | null;
  key: string | null;
  isErased: boolean;
  /** This batch left it to another run, which ended before it had made the row or failed at it. */
  isAbandoned: boolean;
  files: Omit<BatchFile, 'number'>[];
};

/** The rows as a user is shown them. An erased row's run and project cannot be opened. */
export const shownRowResults = async (db: Db, run: string): Promise<RowResult[]> =>
  (await rowResults(db, run)).map((row) =>
    row.isErased ? { ...row, run: null, project: null, problem: 'Its project was erased.' } : row,
  );

export const rowResults = (db: Db, run: string): Promise<RowResult[]> => db.rows`
  select w.step, w.number, w.label, w.slots, s.id as run, coalesce(s.projects[1], s.project) as project,
    case when b.problem is null then coalesce(s.status, 'not_runnable') else 'failed' end as status,
    case when latest.parent_id = w.run_id then s.spent else 0 end as spent,
    coalesce(w.problem, b.problem, s.failure->>'reason', s.plans->0->'blockers'->0->>'text') as problem, s.outputs->-1->>'file' as file,
    (select json_build_object('id', a.id, 'duration', a.facts->'duration', 'picture', a.facts->'picture')
      from json_array_elements(s.outputs) with ordinality made (output, place), lateral (select * from assets where id = output->>'asset' limit 1) a
      where a.facts->>'kind' in ('video', 'image') order by place desc limit 1) as cover,
    coalesce(latest.ended_at is not null and latest.erased_at is null and s.status not in ('completed', 'failed')
      and not exists (select from runs where chain = w.chain and parent_id = w.run_id), false) as "isAbandoned",
    latest.erased_at is not null as "isErased", b.key, (select coalesce(json_agg(json_build_object('name', name, 'shape', shape, 'asset', asset, 'file', file) order by name), '[]')
      from batch_files where (run_id, number) = (b.run_id, b.number) and b.delivered) as files
  from recipe_rows w
  left join batch_rows b on (b.run_id, b.number) = ((select chain from runs where id = ${run}), w.number)
  left join lateral (
    select id, parent_id, ended_at, erased_at from runs where chain = w.chain and w.problem is null
    order by erased_at is null desc, status = 'completed' desc, created_at desc limit 1
  ) latest on true
  left join lateral (select * from run_summaries where id = latest.id limit 1) s on true
  where w.run_id = ${run} order by w.step, w.number`;
