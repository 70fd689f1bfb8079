import { Refusal } from '../errors.ts';
import type { FilmFacts } from '../films/brief.ts';
import type { AnalysisRequest } from '../projects/analysis.ts';
import type { Asset } from '../projects/asset.ts';
import type { PaidFor } from '../purchases/retry.ts';
import type { ChainProgress } from '../recipes/order.ts';
import type { SavedRecipe } from '../recipes/recipe.ts';
import type { Bought } from '../recipes/reuse.ts';
import type { SavedTemplate, TemplateRequest } from '../templates/saved.ts';
import type { PlanningContext } from './context.ts';
import type { StepResult } from './step.ts';
import type { Allowance } from './work.ts';

/** All that a rehearsal reads. In the maps, null means "looked for, and not there". */
export interface RehearsalState extends Omit<PlanningContext, 'request'> {
  /** The first run of the retry chain. New ids derive from it. */
  chain: string;
  assets: Map<string, Asset | null>;
  analyses: Map<string, unknown>;
  recipes: Map<string, SavedRecipe | null>;
  chains: Map<string, ChainProgress>;
  /** By a row's identity: what it has bought. Without the map, nothing is reused. */
  bought?: Map<string, Bought[]>;
  /** Of the row that is being rehearsed or run. */
  identity?: string;
  workspaceId: string;
  /** The recipe versions that were approved, by name. */
  versions?: Record<string, number>;
  /** For a schedule's run: it may run no other recipe, and no later version. */
  pinnedVersions?: Record<string, number>;
  /** By `templateKey`: the template, or why there is none. */
  templates?: Map<string, SavedTemplate | Refusal>;
  /** By the id or title that a step gave: the finished film, or why there is none. */
  films?: Map<string, FilmFacts | Refusal>;
  /** As `versions` and `pinnedVersions`, of templates. */
  approvedTemplates?: Record<string, number>;
  pinnedTemplates?: Record<string, number>;
  /** The recipes that this rehearsal is inside of, outermost first. */
  lineage?: string[];
  /** For a retry: what the runs before it paid for, in steps that they did not finish. */
  paidFor?: PaidFor;
  /** The results of the steps already done, by step number. */
  results: Map<number, StepResult>;
  /** Set on an event loop that others share. */
  allowance?: Allowance;
}

export const analysisKey = ({ kind, asset }: AnalysisRequest): string => `${kind} ${asset}`;

type RecipeRequest = { name: string; version?: number };
export const recipeKey = ({ name, version }: RecipeRequest): string => `${name}@${version ?? 'newest'}`;

/** The rehearsal needs something that is not in its state. The caller loads it and rehearses again. */
export class NotLoaded extends Error {
  readonly wanted: {
    assets: string[];
    analyses: AnalysisRequest[];
    recipes: RecipeRequest[];
    templates: TemplateRequest[];
    films: string[];
    chains: string[];
    identities: string[];
  };

  constructor(...parts: Partial<NotLoaded['wanted']>[]) {
    super('The rehearsal needs more of the library.');
    this.wanted = {
      assets: parts.flatMap(({ assets = [] }) => assets),
      analyses: parts.flatMap(({ analyses = [] }) => analyses),
      recipes: parts.flatMap(({ recipes = [] }) => recipes),
      templates: parts.flatMap(({ templates = [] }) => templates),
      films: parts.flatMap(({ films = [] }) => films),
      chains: parts.flatMap(({ chains = [] }) => chains),
      identities: parts.flatMap(({ identities = [] }) => identities),
    };
  }
}

/** The rehearsal needs media analysed. The caller has that done and rehearses again. */
export class NotAnalysed extends Error {
  readonly requests: AnalysisRequest[];

  constructor(requests: AnalysisRequest[]) {
    super(`The rehearsal needs ${requests.map(analysisKey).join(', ')}.`);
    this.requests = requests;
  }
}

/** Collects what all the parts need into one error, so a thousand rows take two passes, not a thousand. */
export function collectingNeeds<Part, Result>(parts: Part[], rehearseOne: (part: Part) => Result): Result[] {
  const unloaded: NotLoaded['wanted'][] = [];
  const unanalysed = new Map<string, AnalysisRequest>();
  const results = parts.flatMap((part) => {
    try {
      return [rehearseOne(part)];
    } catch (error) {
      if (error instanceof NotLoaded) unloaded.push(error.wanted);
      else if (error instanceof NotAnalysed) for (const each of error.requests) unanalysed.set(analysisKey(each), each);
      else throw error;
      return [];
    }
  });
  if (unloaded.length) throw new NotLoaded(...unloaded);
  if (unanalysed.size) throw new NotAnalysed([...unanalysed.values()]);
  return results;
}

/** The step uses the result of one that was refused or declined. */
export class LostDependency extends Refusal {}
