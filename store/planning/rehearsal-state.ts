import { type Env, hasLanguageModel } from '../../config/env.ts';
import { Refusal } from '../../domain/errors.ts';
import { analysisKey, NotLoaded, type RehearsalState, recipeKey } from '../../domain/planning/rehearsal-state.ts';
import { catalogueOf } from '../../domain/purchases/catalogue.ts';
import { withApprovedFallbacks, withPinnedModels } from '../../domain/recipes/pins.ts';
import { type TemplateRequest, templateKey } from '../../domain/templates/saved.ts';
import { assetIdsOf } from '../../domain/timeline/timeline.ts';
import type { Db } from '../db.ts';
import { filmCalled } from '../films/finished.ts';
import { findAnalyses, findAssets } from '../projects/assets.ts';
import type { Project } from '../projects/projects.ts';
import { paidForIn } from '../purchases/retry.ts';
import { findRecipe, progressOfChains } from '../recipes/recipes.ts';
import { boughtByRows } from '../recipes/reuse.ts';
import { isRetry, type Run, resultsOf } from '../runs/runs.ts';
import { getTemplate } from '../templates/templates.ts';
import { workspaceFacts } from '../workspaces/workspaces.ts';
import type { Rehearser } from './threads.ts';

/** The parts of a run that its steps can see. */
type RehearsalScope = Pick<Run, 'workspace' | 'chain' | 'remarks' | 'outcomes'> &
  Partial<Pick<Run, 'id' | 'parent' | 'script'>> & {
    inputs: Pick<Run['inputs'], 'focus' | 'refs' | 'mandate' | 'pins'>;
  };

/** Fetching these up front saves a rehearsal for each. */
const assetsNamedIn = (steps: unknown): string[] => [...new Set(JSON.stringify(steps ?? '').match(/asset_\w+/g))];

/** What a run's steps are rehearsed against, on one revision of its project. */
export async function loadRehearsalState(
  { db, definitions, providers, allowance, env }: Omit<Rehearser, 'env' | 'storage'> & { env?: Env },
  run: RehearsalScope,
  { id, timeline }: Pick<Project, 'id' | 'timeline'>,
): Promise<RehearsalState> {
  const results = resultsOf(run);
  const made = [...results.values()].flatMap(({ asset }) => asset ?? []);
  const named = assetsNamedIn(run.script);
  const [workspace, assets, paidFor] = await Promise.all([
    workspaceFacts(db, run.workspace, id),
    findAssets(db, run.workspace, [...assetIdsOf(timeline), ...run.inputs.refs, ...made, ...named]),
    run.script && isRetry(run) ? paidForIn(db, run.chain) : undefined,
  ]);
  for (const asset of workspace.library.recent) assets.set(asset.id, asset);
  const { pins, mandate } = run.inputs;
  const usual = catalogueOf(workspace, { definitions, providers });
  const catalogue = pins ? withPinnedModels(usual, pins.models) : usual;
  return {
    timeline,
    workspace: { ...workspace, hasLanguageModel: env && hasLanguageModel(env) },
    results,
    paidFor,
    assets,
    chain: run.chain,
    remarks: run.remarks,
    focus: run.inputs.focus,
    refs: run.inputs.refs.flatMap((id) => assets.get(id) ?? []),
    catalogue: mandate ? withApprovedFallbacks(catalogue, mandate.models) : catalogue,
    workspaceId: run.workspace,
    versions: mandate?.versions,
    pinnedVersions: pins?.recipes,
    approvedTemplates: mandate?.templates,
    pinnedTemplates: pins && (pins.templates ?? {}),
    templates: new Map(),
    analyses: new Map(),
    recipes: new Map(),
    chains: new Map(),
    bought: new Map(),
    identity: mandate?.identity,
    allowance,
  };
}

function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

/** Resolves to the assets that the templates will be filled with. */
async function loadTemplates(db: Db, requests: TemplateRequest[], state: RehearsalState): Promise<string[]> {
  const { logo, font } = state.workspace.settings.brand;
  const assets = requests.length ? [logo, font].flatMap((id) => id ?? []) : [];
  state.templates ??= new Map();
  for (const wanted of requests) {
    if (state.templates.has(templateKey(wanted))) continue;
    const found = await getTemplate(db, state.workspaceId, wanted).catch(asRefusal);
    state.templates.set(templateKey(wanted), found);
    if (!(found instanceof Refusal)) assets.push(...Object.values(found.refs));
  }
  return assets;
}

/** Runs a pure rehearsal, loading whatever it turns out to need, until it gets through. */
export async function withLoading<T>(
  { db }: { db: Db },
  run: RehearsalScope,
  state: RehearsalState,
  rehearsing: () => T,
): Promise<T> {
  for (;;) {
    try {
      return rehearsing();
    } catch (error) {
      if (!(error instanceof NotLoaded)) throw error;
      const { assets, analyses, recipes, chains, identities } = error.wanted;
      for (const wanted of recipes) {
        if (state.recipes.has(recipeKey(wanted))) continue;
        const recipe = await findRecipe(db, run.workspace, wanted.name, wanted.version);
        state.recipes.set(recipeKey(wanted), recipe ?? null);
        assets.push(...assetsNamedIn(recipe));
      }
      for (const { chain, ...progress } of chains.length ? await progressOfChains(db, chains) : [])
        state.chains.set(chain, progress);
      for (const [identity, bought] of identities.length ? await boughtByRows(db, identities) : []) {
        state.bought?.set(identity, bought);
        assets.push(...bought.flatMap(({ result }) => result.asset ?? []));
      }
      for (const name of error.wanted.films) {
        state.films ??= new Map();
        state.films.set(name, await filmCalled(db, run.workspace, name).catch(asRefusal));
      }
      assets.push(...(await loadTemplates(db, error.wanted.templates, state)));
      const found = await findAssets(db, run.workspace, assets);
      for (const id of assets) state.assets.set(id, found.get(id) ?? null);
      for (const request of analyses) state.analyses.set(analysisKey(request), null);
      for (const analysis of analyses.length ? await findAnalyses(db, analyses) : [])
        state.analyses.set(analysisKey(analysis), analysis.body);
    }
  }
}
