import { Refusal } from '../errors.ts';
import type { PlanningContext } from '../planning/context.ts';
import type { Reference } from '../planning/references.ts';
import { NotAnalysed, NotLoaded } from '../planning/rehearsal-state.ts';
import { rehearse } from '../planning/rehearse.ts';
import { Ambiguous, resolve } from '../planning/resolve.ts';
import type { NumberedStep, StepResult } from '../planning/step.ts';
import { type Asset, pendingAsset } from '../projects/asset.ts';
import { expectedMedia } from '../purchases/order.ts';
import type { Item, Timeline } from '../timeline/timeline.ts';
import { TOOLS } from '../tools/table.ts';
import type { Call, ParseContext } from './phrase.ts';

export const targetOf = ({ input }: { input: unknown }): Reference | undefined =>
  (input as { target?: Reference }).target;

const ADDS = new Set(['timeline.add', 'timeline.text', 'timeline.overlay', 'timeline.cutaway', 'timeline.template']);
const CONSUMES_TARGET = new Set(['timeline.delete', 'timeline.split', 'timeline.transition']);

/** Whether a step leaves the clips in pieces, so that their positions no longer mean what the person sees. */
const splitsClips = ({ tool, input }: { tool: string; input: unknown }): boolean =>
  tool === 'timeline.freeze' || tool === 'timeline.zoom' || (!ADDS.has(tool) && 'during' in (input as object));

const MEDIA_KINDS = {
  'generate.image': 'image',
  'generate.voice': 'audio',
  'generate.music': 'audio',
  'generate.transcript': 'transcript',
} as const;

/**
 * The plan so far. Its steps are rehearsed, as far as they can be with no media read, for later clauses to refer to.
 */
export class PlanBuilder {
  readonly steps: NumberedStep[] = [];
  readonly context: PlanningContext;
  /** What "it" refers to in the next clause. */
  it: Reference | undefined;
  made: ParseContext['made'];
  /** A step cuts out silences or works on a range, so only the full rehearsal knows how many pieces the clips are in. */
  private cutUp = false;
  private played = 0;
  private current: Timeline;
  private readonly assets: Map<string, Asset>;
  private readonly results = new Map<number, StepResult>();

  constructor(context: PlanningContext) {
    this.context = context;
    this.current = context.timeline;
    this.assets = new Map([...context.refs, ...context.workspace.library.recent].map((asset) => [asset.id, asset]));
  }

  get timeline(): Timeline {
    for (const step of this.steps.slice(this.played)) this.play(step);
    this.played = this.steps.length;
    return this.current;
  }

  get isCutUp(): boolean {
    return Boolean(this.timeline) && this.cutUp;
  }

  findItems(target: Reference, timeline = this.timeline): Item[] {
    const addedBy = (step: number) => this.results.get(step)?.items ?? [];
    try {
      return resolve(target, { timeline, focus: this.context.focus, addedBy });
    } catch (error) {
      if (error instanceof Refusal || error instanceof Ambiguous) return [];
      throw error;
    }
  }

  parseContext(): ParseContext {
    const { context, timeline, it, made } = this;
    const seen = new Map<string, Item[]>();
    const known = (wanted: string) =>
      this.assets.get(wanted) ??
      [...this.assets.values()].find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
    return {
      ...context,
      timeline,
      it,
      made,
      known,
      words: '',
      step: this.steps.length + 1,
      findItems: (target) => {
        const key = JSON.stringify(target);
        const items = seen.get(key) ?? this.findItems(target, timeline);
        seen.set(key, items);
        return items;
      },
      kindOf: (source) => {
        if (!source || 'asset' in source) return source && known(source.asset)?.kind;
        const step = this.steps[source.step - 1];
        if (step?.tool === 'generate.sfx' && !targetOf(step)) return 'audio';
        return MEDIA_KINDS[step?.tool as keyof typeof MEDIA_KINDS] ?? 'video';
      },
    };
  }

  add(call: Call, words: string): void {
    const number = this.steps.length + 1;
    const { tool } = call;
    const { description = '', risk } = TOOLS.get(tool) ?? {};
    const target = targetOf(call);
    // A step may move its target, so "it" is pinned to the items while their positions still hold.
    const pinned = target && (target.by === 'all' ? target : (this.pinIfPreexisting(this.findItems(target)) ?? target));
    this.steps.push({ ...call, number, words, why: description.replace(/([.:]) .*$/s, '.') });

    if (risk === 'reads') return;
    if (risk === 'spends') this.made = { step: number, tool, unplaced: tool !== 'generate.transcript' };
    else if (this.made?.unplaced && (this.made.tool !== 'film.produce' || 'source' in call.input))
      this.made = { ...this.made, unplaced: false };
    this.it = ADDS.has(tool) ? { by: 'step', step: number } : CONSUMES_TARGET.has(tool) ? undefined : pinned;
  }

  /** A reference to these very items, if they were all there before the plan. */
  pinIfPreexisting(items: Item[]): Reference | undefined {
    const pinned: Reference = { by: 'ids', ids: items.map(({ id }) => id) };
    return items.length > 0 && this.findItems(pinned, this.context.timeline).length > 0 ? pinned : undefined;
  }

  private play(step: NumberedStep): void {
    const { assets, results } = this;
    if (splitsClips(step)) {
      this.cutUp = true;
      return;
    }
    try {
      const state = {
        ...this.context,
        timeline: this.current,
        remarks: [],
        chain: 'draft',
        assets,
        results,
        analyses: new Map(),
        recipes: new Map(),
        chains: new Map(),
        workspaceId: '',
      };
      const [played] = rehearse([step], state).steps;
      if (!played) return;
      const { effect } = played;
      const files = effect.kind === 'buy' ? effect.order.files.flatMap((id) => assets.get(id) ?? []) : [];
      const pending =
        (effect.kind === 'buy' &&
          pendingAsset(String(step.number), effect.order.name, expectedMedia(effect.order, files))) ||
        (effect.kind === 'film' && pendingAsset(String(step.number), effect.name, effect.output)) ||
        undefined;
      if (pending) assets.set(pending.id, pending);
      results.set(step.number, { items: played.diff?.added, asset: pending?.id });
      this.current = played.after;
    } catch (error) {
      if (!(error instanceof NotLoaded || error instanceof NotAnalysed)) throw error;
      this.cutUp ||= /^(footage\.silences|transcript\.(?!bleep|correct))/.test(step.tool);
    }
  }
}

/** The context for parsing a clause that has no steps before it. */
export const parseContextFor = (context: PlanningContext): ParseContext => new PlanBuilder(context).parseContext();
