import { Refusal } from '../errors.ts';
import { derivedId } from '../hash.ts';
import type { Analyses, AnalysisKind } from '../projects/analysis.ts';
import { type Asset, awaitedStep } from '../projects/asset.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { Effect, ToolContext } from '../tools/tool.ts';
import { analysisKey, LostDependency, NotAnalysed, NotLoaded, type RehearsalState } from './rehearsal-state.ts';
import { resolve } from './resolve.ts';
import type { StepResult } from './step.ts';
import { templateFor } from './templates.ts';

/** The step has to look inside media that is not made yet, so it cannot be rehearsed before then. */
export class AwaitsGeneration extends Error {}

/** What the steps rehearsed so far have left behind. */
export interface RehearsedSoFar {
  timeline: Timeline;
  results: Map<number, StepResult>;
  pending: Map<string, Asset>;
  /** The step that will deliver an analysis, by its key: a paid transcript. */
  promised: Map<string, number>;
  effects: Map<number, Effect>;
  /** The step that added each item. */
  makers: Map<string, number>;
}

/** Later steps use nothing from these, so skipping one must not drop them. */
const NEVER_NEEDED = new Set<Effect['kind'] | undefined>(['answer', 'render', 'publish']);

/** What one step's tool can see. Each earlier step that the tool relies on is added to `needs`. */
export function toolContextFor(
  number: number,
  state: RehearsalState,
  progress: RehearsedSoFar,
  needs: Set<number>,
): ToolContext {
  let idsGiven = 0;

  function resultOf(step: number): StepResult {
    if (step >= number) throw new Refusal('bad_input', `It uses step ${step}, which does not come before it.`);
    const result = progress.results.get(step);
    if (!result) throw new LostDependency('bad_input', `It needs step ${step}, which will not run.`);
    needs.add(step);
    return result;
  }

  function assetById(id: string): Asset {
    const asset = progress.pending.get(id) ?? state.assets.get(id);
    if (asset === undefined) throw new NotLoaded({ assets: [id] });
    if (asset === null) throw new Refusal('bad_input', `The library has no asset ${id}.`);
    if (awaitedStep(id)) needs.add(Number(awaitedStep(id)));
    return asset;
  }

  function stored<Kind extends AnalysisKind>(kind: Kind, assets: string[]): Map<string, Analyses[Kind] | null> {
    const requests = assets.map((asset) => ({ kind, asset }));
    const unloaded = requests.filter((request) => !state.analyses.has(analysisKey(request)));
    if (unloaded.length) throw new NotLoaded({ analyses: unloaded });
    return new Map(
      requests.map((each) => [each.asset, state.analyses.get(analysisKey(each)) as Analyses[Kind] | null]),
    );
  }

  const makerOf = (kind: AnalysisKind, asset: string) =>
    Number(awaitedStep(asset) ?? progress.promised.get(analysisKey({ kind, asset })) ?? 0);

  function requireMade(kind: AnalysisKind, assets: string[]): void {
    const makers = assets.map((asset) => makerOf(kind, asset)).filter(Boolean);
    for (const maker of makers) needs.add(maker);
    if (makers.length) throw new AwaitsGeneration();
  }

  const begun = !state.lineage && state.paidFor?.begun.findLast(({ step }) => step === number);
  return {
    timeline: progress.timeline,
    workspace: state.workspace,
    catalogue: begun ? { ...state.catalogue, begunWith: begun.model } : state.catalogue,
    refs: state.refs,
    template: (wanted) => templateFor(wanted, state),
    newId: (prefix) => derivedId(prefix, state.chain, number, idsGiven++),

    film(name = state.workspace.films?.[0]?.id) {
      if (!name) throw new Refusal('bad_input', 'No film is finished yet.');
      const found = state.films?.get(name);
      if (!found) throw new NotLoaded({ films: [name] });
      if (found instanceof Refusal) throw found;
      return found;
    },

    items(target) {
      const addedBy = (step: number) => resultOf(step).items ?? [];
      const items = resolve(target, { timeline: progress.timeline, focus: state.focus, addedBy });
      for (const item of items) {
        const maker = progress.makers.get(item.id);
        if (maker) needs.add(maker);
      }
      return items;
    },

    asset(source) {
      const id = 'asset' in source ? source.asset : resultOf(source.step).asset;
      if (!id) throw new Refusal('bad_input', 'It uses media from a step that makes none.');
      return assetById(id);
    },

    earlier() {
      const steps = [...progress.results.keys()].filter((step) => step < number).sort((a, b) => a - b);
      const makes = (step: number) => !NEVER_NEEDED.has(progress.effects.get(step)?.kind);
      return steps.filter(makes).map((step) => ({ result: resultOf(step), effect: progress.effects.get(step) }));
    },

    known(kind, assets) {
      requireMade(kind, assets);
      return new Map([...stored(kind, assets)].flatMap(([asset, analysis]) => (analysis ? [[asset, analysis]] : [])));
    },

    analyses<Kind extends AnalysisKind>(kind: Kind, assets: string[]) {
      requireMade(kind, assets);
      const found = stored(kind, [...new Set(assets)]);
      const isOutdated = (asset: string) => kind === 'pauses' && assetById(asset).unread;
      const missing = [...found].flatMap(([asset, analysis]) =>
        analysis && !isOutdated(asset) ? [] : { kind, asset },
      );
      if (missing.length) throw new NotAnalysed(missing);
      return found as Map<string, Analyses[Kind]>;
    },
  };
}

/** For reading a project as it is, with no step rehearsed. */
export function readingContext(state: RehearsalState): ToolContext {
  const none = { results: new Map(), pending: new Map(), promised: new Map(), effects: new Map(), makers: new Map() };
  return toolContextFor(1, state, { ...none, timeline: state.timeline }, new Set());
}
