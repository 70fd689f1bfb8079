import type { RecentFilm } from '../films/brief.ts';
import type { Asset } from '../projects/asset.ts';
import type { Account } from '../publishing/post.ts';
import type { Recipe } from '../recipes/recipe.ts';
import type { TemplateSummary } from '../templates/saved.ts';
import type { Installed } from '../tools/plugins/pack.ts';
import type { KeptEntry } from './cast.ts';
import type { Credits, WorkspaceSettings } from './workspace.ts';

/** What planners and tools know of the workspace. */
export interface WorkspaceFacts {
  settings: WorkspaceSettings;
  credits: Credits;
  /** The newest of the library, newest first, and how many there are in all, counted up to 1,000. */
  library: { recent: Asset[]; total: number };
  recentRuns: { id: string; chain: string; request: string; status: string; spent: number }[];
  recipes?: Pick<Recipe, 'name' | 'description' | 'slots'>[];
  /** Listed only for a model that plans. */
  templates?: TemplateSummary[];
  /** The latest finished films, those of this project first. */
  films?: RecentFilm[];
  /** The characters and places that it keeps. */
  cast?: KeptEntry[];
  accounts?: Account[];
  /** Those installed, whatever the policy: see plugins/policy.ts. */
  plugins?: Installed[];
  /** Whether a language model is configured, to translate with. */
  hasLanguageModel?: boolean;
  /** As ISO text, for planners to read times by. No tool's effect may depend on it. */
  now?: string;
}
