import type { z } from 'zod';
import type { FilmBrief, FilmFacts } from '../films/brief.ts';
import type { Phrase } from '../offline-planner/phrase.ts';
import type { Reference, Source } from '../planning/references.ts';
import type { StepResult } from '../planning/step.ts';
import type { Analyses, AnalysisKind } from '../projects/analysis.ts';
import type { Asset, MediaFacts } from '../projects/asset.ts';
import type { PostOrder } from '../publishing/post.ts';
import type { Catalogue, Cost } from '../purchases/models.ts';
import type { Order } from '../purchases/order.ts';
import type { RecipeOrder } from '../recipes/order.ts';
import type { SavedTemplate, TemplateRequest } from '../templates/saved.ts';
import type { Range, Ticks } from '../time.ts';
import type { Command } from '../timeline/commands.ts';
import type { Item, Timeline } from '../timeline/timeline.ts';
import type { WorkspaceFacts } from '../workspaces/facts.ts';

/** What a tool may do. The gates read this, together with what the rehearsal really changed. */
export type Risk = 'reads' | 'exports' | 'edits' | 'removes' | 'spends' | 'publishes';

/** All that a tool can see. It is the same in rehearsal and in the run, except for media not yet generated. */
export interface ToolContext {
  /** As the steps before this one left it. */
  timeline: Timeline;
  workspace: WorkspaceFacts;
  catalogue: Catalogue;
  /** The files that came with the request, in order. */
  refs: Asset[];
  /** Never empty, and in timeline order. An input's `target` is bound to ids before approval. */
  items(target: Reference): Item[];
  asset(source: Source): Asset;
  /** With no version: the one that was approved, or else the newest. */
  template(wanted: TemplateRequest): SavedTemplate;
  /** A finished film, by its id or whole title. With neither: the project's own, or else the latest. */
  film(name?: string): FilmFacts;
  /** Ask for all the assets in one call: if any is missing, the step is rehearsed again once they are analysed. */
  analyses<Kind extends AnalysisKind>(kind: Kind, assetIds: string[]): Map<string, Analyses[Kind]>;
  /** The analyses that are already stored. It never causes one to be run. */
  known<Kind extends AnalysisKind>(kind: Kind, assetIds: string[]): Map<string, Analyses[Kind]>;
  /** The earlier steps, each with its effect unless a past attempt ran it. Calling this makes them dependencies. */
  earlier(): { result: StepResult; effect?: Effect }[];
  /** Derived from the step, so every rehearsal of it gives the same ids. */
  newId(prefix: string): string;
}

/** A new project, built from an empty timeline. */
export interface DerivedProject {
  name: string;
  commands: Command[];
}

export const RENDER_FORMATS = [
  'mp4',
  'mov',
  'mkv',
  'webm',
  'mp3',
  'wav',
  'm4a',
  'srt',
  'vtt',
  'otio',
  'otioz',
  'jpg',
  'png',
  'txt',
] as const;
export type RenderFormat = (typeof RENDER_FORMATS)[number];

/** More for the card. A flag is a warning, and keeps the plan from running unattended. */
type CardRemarks = { notes?: string[]; flags?: string[] };

/** `change` says in plain words what the step does, for the card. */
export type Effect = { change: string } & (
  | { kind: 'answer' }
  /** `offshoots` are new projects. `range` is set when an edit affects only part of the items that it touches. */
  | { kind: 'edit'; commands: Command[]; offshoots?: DerivedProject[]; range?: Range; mutesRange?: true }
  | { kind: 'buy'; order: Order }
  /** `brief` is handed to the film's workflow, and is covered by the plan's hash. */
  | ({ kind: 'film'; brief: FilmBrief; cost: Cost; paid: boolean; name: string; output: MediaFacts } & CardRemarks)
  | { kind: 'recipe'; order: RecipeOrder }
  /** `at` is the moment of a thumbnail. */
  | { kind: 'render'; format: RenderFormat; at?: Ticks; shapes?: string[] }
  | { kind: 'publish'; order: PostOrder }
);

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  risk: Risk;
  /** The ways to ask for it that the offline planner understands. */
  phrases: Phrase[];
  /** Requests that reach it. They are offered when a request is not understood, and a test keeps them true. */
  examples: string[];
  /** Fixes whatever the input leaves to the moment, such as the newest version, so that an approval covers it. */
  bind?(input: Input, context: ToolContext): Input;
  /** Pure, so rehearsing and applying are one function. A `Refusal` becomes a blocker on the card. */
  effect(input: Input, context: ToolContext): Effect;
}

export const defineTool = <Input>(tool: Tool<Input>): Tool<Input> => tool;
