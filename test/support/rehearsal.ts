import { existsSync, readFileSync } from 'node:fs';
import { hashOf } from '../../domain/hash.ts';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import type { PlanningContext } from '../../domain/planning/context.ts';
import { findInProject, givenTranscript, libraryFinding } from '../../domain/planning/lookups/findings.ts';
import { failedFinding, type Lookup } from '../../domain/planning/lookups/table.ts';
import type { Proposal } from '../../domain/planning/plan.ts';
import type { Rehearsal } from '../../domain/planning/rehearsal.ts';
import { analysisKey, NotLoaded, type RehearsalState, recipeKey } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import type { Catalogue, Model } from '../../domain/purchases/models.ts';
import { factsOf, noSuchTemplate, templateKey } from '../../domain/templates/saved.ts';
import { parseTemplate } from '../../domain/templates/template.ts';
import { toSeconds, toTicks } from '../../domain/time.ts';
import { EMPTY_TIMELINE, type Item, isMedia, itemsOf, type Timeline } from '../../domain/timeline/timeline.ts';
import { workspaceSettings } from '../../domain/workspaces/workspace.ts';

const PICTURE = { width: 1920, height: 1080, fps: { num: 30, den: 1 } };
const SOUND = { channels: 2, sampleRate: 48_000 };

/** An asset that exists only as facts: enough to plan with, and nothing to render. Its id is its name. */
export function assetOf(name: string, seconds = 0): Asset {
  const base = { id: name, name, file: name, duration: toTicks(seconds) };
  if (/\.(png|jpg)$/.test(name)) return { ...base, kind: 'image', duration: 0, picture: { width: 800, height: 600 } };
  if (/\.(mp3|wav)$/.test(name)) return { ...base, kind: 'audio', sound: SOUND };
  return { ...base, kind: 'video', picture: PICTURE, sound: SOUND };
}

/** An item's id is its name without the extension. Anything but a file name is a title. */
export function itemOf(name: string, start: number, seconds: number): Item {
  const placed = { id: name.replace(/\.\w+$/, ''), name, start: toTicks(start), duration: toTicks(seconds) };
  if (!/\.\w+$/.test(name))
    return { ...placed, kind: 'text', text: name, style: { role: 'title', position: 'centre' } };
  return { ...placed, kind: assetOf(name).kind as 'video', asset: name, sourceStart: 0 };
}

/** Clips end to end, by name and seconds, and a track for each further item. */
export function timelineOf(clips: Record<string, number>, ...others: Item[]): Timeline {
  let end = 0;
  const items = Object.entries(clips).map(([name, seconds]) => {
    end += seconds;
    return itemOf(name, end - seconds, seconds);
  });
  const tracks = others.map((item) => ({
    id: `track-${item.id}`,
    kind: item.kind === 'image' ? ('video' as const) : item.kind,
    name: item.kind === 'text' ? 'Titles' : item.id,
    items: [item],
  }));
  return { ...EMPTY_TIMELINE, ...PICTURE, tracks: [{ id: 'main', kind: 'video', name: 'Main', items }, ...tracks] };
}

export const threeClips = (): Timeline =>
  timelineOf(
    { 'intro.mp4': 5, 'interview.mp4': 20, 'beach.mp4': 8 },
    itemOf('music.mp3', 0, 33),
    itemOf('Welcome', 1, 3),
  );

const model = (skill: Model['skill'], takes: Model['takes'] = [], more?: number): Model => ({
  id: ['test', skill, ...takes].join('/'),
  provider: 'draft',
  skill,
  price: { micros: 20_000, per: 'item' },
  takes,
  more,
});

/** A model for every skill, at 2 credits each. */
export const EVERY_SKILL: Catalogue = {
  models: [
    model('image', [], 14),
    model('video'),
    model('video', ['image']),
    model('voice'),
    model('music'),
    model('graphics'),
    model('sfx', ['video']),
    model('sfx'),
    model('avatar', ['image', 'audio']),
    model('transcript', ['audio']),
    model('upscale', ['video']),
    model('upscale', ['image']),
  ],
  unavailable: {},
};

export type Situation = Partial<PlanningContext> &
  Partial<Pick<RehearsalState, 'analyses' | 'recipes'>> & {
    /** The workspace's own, as HTML by name. */
    ownTemplates?: Record<string, string>;
  };

export function contextOf(request: string, given: Situation = {}): PlanningContext {
  const recent = [assetOf('logo.png')];
  return {
    request,
    remarks: [],
    timeline: threeClips(),
    focus: { selection: [] },
    refs: [],
    catalogue: EVERY_SKILL,
    workspace: {
      settings: workspaceSettings.parse({}),
      credits: { available: 1000, held: 0, spent: 0 },
      library: { recent, total: recent.length },
      recentRuns: [],
    },
    ...given,
  };
}

/** Each item's source runs just as far as the item uses it. */
export function rehearsalStateOf(context: PlanningContext & Situation): RehearsalState {
  const used = itemsOf(context.timeline).flatMap((item) =>
    !isMedia(item) ? [] : { ...assetOf(item.name, toSeconds(item.sourceStart + item.duration)), id: item.asset },
  );
  const assets = [...used, ...context.refs, ...context.workspace.library.recent];
  const analyses = new Map(context.analyses);
  return {
    ...context,
    chain: 'test',
    assets: new Map(assets.map((each) => [each.id, each])),
    analyses,
    results: new Map(),
    recipes: new Map(context.recipes),
    templates: new Map(),
    chains: new Map(),
    workspaceId: 'test',
  };
}

function templateOf(wanted, own = {}) {
  const { name = '' } = wanted;
  const shipped = new URL(`../../templates/${name}.html`, import.meta.url);
  const html = wanted.html ?? own[name] ?? (existsSync(shipped) && readFileSync(shipped, 'utf8'));
  if (!html) return noSuchTemplate(name);
  return { ...factsOf(parseTemplate(html)), name, version: own[name] ? 1 : 0, html, refs: {}, hash: hashOf(html) };
}

/** Rehearses steps as if whatever was not given does not exist. */
export function play(steps: { tool: string; input: unknown }[], context: PlanningContext & Situation): Rehearsal {
  const plan = steps.map((step, index) => ({ number: index + 1, why: '', words: '', ...step }));
  return withNothingElse(context, (state) => rehearse(plan, state));
}

function withNothingElse<Result>(
  context: PlanningContext & Situation,
  read: (state: RehearsalState) => Result,
): Result {
  const state = rehearsalStateOf(context);
  for (;;) {
    try {
      return read(state);
    } catch (error) {
      if (!(error instanceof NotLoaded)) throw error;
      for (const wanted of error.wanted.recipes) state.recipes.set(recipeKey(wanted), null);
      for (const wanted of error.wanted.templates)
        state.templates?.set(templateKey(wanted), templateOf(wanted, context.ownTemplates));
      for (const chain of error.wanted.chains) state.chains.set(chain, { completed: false, steps: [] });
      for (const id of error.wanted.assets) state.assets.set(id, null);
      for (const request of error.wanted.analyses) state.analyses.set(analysisKey(request), null);
    }
  }
}

export interface Outcome extends Rehearsal {
  proposal: Proposal;
  blockers: string[];
  runnable: boolean;
  changes: string[];
}

export function outcomeOf(proposal: Proposal, context: PlanningContext & Situation): Outcome {
  const rehearsal = play(proposal.options[0]?.steps ?? [], context);
  const blockers = [
    ...proposal.blockers.map(({ text }) => text),
    ...rehearsal.problems.slice(0, 1).map(({ refusal }) => refusal.message),
  ];
  const question = proposal.question ?? rehearsal.question;
  const runnable = !question && blockers.length === 0 && rehearsal.steps.length > 0;
  return {
    ...rehearsal,
    proposal,
    blockers,
    question,
    runnable,
    changes: rehearsal.steps.map(({ effect }) => effect.change),
  };
}

/** What the offline planner makes of a request, rehearsed. */
export function ask(request: string, given: Situation = {}): Outcome {
  const context = { ...contextOf(request, given), analyses: given.analyses };
  return outcomeOf(proposeOffline(context), context);
}

/** A model's lookups, on a project that has no media to look at. */
export const lookUpIn = (context: PlanningContext & Situation) => async (lookup: Lookup, tokens: number) => {
  if (lookup.name === 'look_at_frames') return failedFinding('There are no frames to show.');
  if (lookup.name === 'search_library') return libraryFinding(context.workspace.library.recent, tokens);
  return withNothingElse(context, (state) => findInProject(lookup, state, tokens));
};

export const transcriptIn = (context: PlanningContext & Situation) => withNothingElse(context, givenTranscript);
