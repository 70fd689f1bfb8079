import { Refusal } from '../errors.ts';
import { type FilmBrief, modelsIn } from '../films/brief.ts';
import { hashOf } from '../hash.ts';
import { parseInput } from '../input.ts';
import { LIMITS } from '../limits.ts';
import { awaitedStep, type MediaFacts, pendingAsset } from '../projects/asset.ts';
import { fitOrder, leadingModel, requireAvailable } from '../purchases/choice.ts';
import { costOf, costOfOneOf, costsMoney, isDraft, NO_COST } from '../purchases/models.ts';
import { expectedMedia } from '../purchases/order.ts';
import { costToFinish, orderDigest } from '../purchases/retry.ts';
import { reusableFor } from '../recipes/reuse.ts';
import type { Range } from '../time.ts';
import { applyCommands } from '../timeline/commands.ts';
import { type Diff, diffOf, digestOf, placementsOf } from '../timeline/diff.ts';
import {
  assetIdsOf,
  EMPTY_TIMELINE,
  endOf,
  isCaption,
  itemsOf,
  MAIN_TRACK,
  type Timeline,
} from '../timeline/timeline.ts';
import { captionFollower } from '../tools/footage/follow-speech.ts';
import { withWordsTimed } from '../tools/footage/word-highlights.ts';
import { TOOLS } from '../tools/table.ts';
import type { Effect, Tool, ToolContext } from '../tools/tool.ts';
import { AmbiguousWords } from '../transcripts/reference.ts';
import { count, quoted } from '../words.ts';
import { surveyRecipes } from './expand-recipes.ts';
import { withPickedWords, wordsTopic } from './picked-words.ts';
import type { Step } from './plan.ts';
import type { Reference } from './references.ts';
import type { Nested, Rehearsal, RehearsedStep } from './rehearsal.ts';
import { analysisKey, type RehearsalState } from './rehearsal-state.ts';
import { rehearseRecipe } from './rehearse-recipe.ts';
import { Ambiguous } from './resolve.ts';
import type { NumberedStep } from './step.ts';
import { AwaitsGeneration, type RehearsedSoFar, toolContextFor } from './tool-context.ts';
import { requireWorkWithin, TooMuchWork, workOf } from './work.ts';

/** Runs steps on a copy of the project. Planning and applying both call this, so they cannot disagree. */
export function rehearse(steps: readonly NumberedStep[], state: RehearsalState): Rehearsal {
  const progress: RehearsedSoFar = {
    timeline: state.timeline,
    results: new Map(state.results),
    pending: new Map(),
    promised: new Map(),
    makers: new Map(),
    effects: new Map(),
  };
  const rehearsal: Rehearsal = {
    steps: [],
    problems: [],
    before: state.timeline,
    after: state.timeline,
    pending: progress.pending,
  };

  for (const [index, step] of steps.entries()) {
    try {
      if (index === 0 && !state.lineage) surveyRecipes(steps, state);
      // Any step may read the whole timeline, and one step can add thousands of items to it.
      const items = progress.timeline.tracks.reduce((sum, track) => sum + track.items.length, 0);
      requireWorkWithin(steps.length * items, LIMITS.stepsTimesItems, 'Its steps times the items on its timeline');
      const work = workOf({ steps: 1, items });
      state.allowance?.spend(work, work * (steps.length - index - 1));
      rehearsal.steps.push(rehearseStep(step, state, progress, rehearsal.steps));
    } catch (error) {
      if (error instanceof Ambiguous || error instanceof AmbiguousWords) {
        const { message, options, truncated } = error;
        const about = quoted(step.words);
        const topic = error instanceof Ambiguous ? topicOf(step) : wordsTopic(step, error.says);
        return {
          ...rehearsal,
          question: { topic, about, text: `${about}: ${message}`, options, truncated },
        };
      }
      if (!(error instanceof Refusal)) throw error;
      if (error instanceof TooMuchWork) return { ...rehearsal, steps: [], problems: [{ step, refusal: error }] };
      rehearsal.problems.push({ step, refusal: error });
      // One problem is enough to refuse a row.
      if (state.lineage) break;
    }
  }
  return { ...rehearsal, after: progress.timeline };
}

const topicOf = (step: NumberedStep) => `target:${step.number}`;

function rehearseStep(
  proposed: NumberedStep,
  state: RehearsalState,
  progress: RehearsedSoFar,
  earlier: RehearsedStep[],
): RehearsedStep {
  const { number, why, words } = proposed;
  const tool = TOOLS.get(proposed.tool);
  if (!tool) throw new Refusal('bad_input', `There is no tool called ${quoted(proposed.tool)}.`);

  const needs = new Set<number>();
  const context = toolContextFor(number, state, progress, needs);
  const afterUnrehearsed = earlier.some(({ unrehearsed }) => unrehearsed);
  const { input, unrehearsed, ...planned } = effectOf(
    tool,
    withPickedWords(proposed, withPickedTarget(proposed, state), state.remarks),
    context,
    afterUnrehearsed,
  );
  const resumed = withFilmResumed(number, planned.effect, state);

  const before = progress.timeline;
  const after = resumed.kind === 'edit' ? applyCommands(before, resumed.commands) : before;
  const effect = tool.name === 'footage.captions' ? resumed : withCaptionsCounted(resumed, before, after);
  const diff = effect.kind === 'edit' ? diffOf(before, after) : null;
  const digest = effect.kind === 'edit' && diff ? editDigest(effect, before, after, diff) : null;
  const nested = effect.kind === 'recipe' ? rehearseRecipe(effect.order, number, state, rehearse) : undefined;
  const bought = state.identity ? state.bought?.get(state.identity) : undefined;
  const reused = bought && reusableFor(effect, { chain: state.chain, step: number }, bought, progress.results);
  if (reused) progress.results.set(number, reused);
  const price: Price = nested ?? (reused ? { cost: NO_COST, paid: false } : priceOf(number, effect, context, progress));

  progress.timeline = after;
  progress.effects.set(number, effect);
  progress.results.set(number, { items: diff?.added, ...progress.results.get(number) });
  for (const id of diff?.added ?? []) progress.makers.set(id, number);

  // Once placeholder media is on the timeline, every later edit may land a little differently.
  const forecast = effect.kind === 'edit' && (afterUnrehearsed || unrehearsed || assetIdsOf(after).some(awaitedStep));
  const chained = forecast || [...needs].some((need) => awaitedStep(progress.results.get(need)?.asset ?? ''));
  const step: Step = {
    number,
    tool: tool.name,
    input,
    why,
    words,
    risk: tool.risk,
    chained,
    cost: isPaidFor(number, effect, state) ? NO_COST : price.cost,
    paid: price.paid,
    ...(price.free && { free: true }),
    effect: storedEffect(effect, nested),
    range: (effect.kind === 'edit' && effect.range) || (diff && rangeTouched(before, after, diff)),
    needs: [...needs].sort((a, b) => a - b),
    digest: chained ? null : digest,
  };
  return { step, effect, before, after, diff, digest, unrehearsed, nested, reused };
}

/** A retry goes on with the film that was begun, whatever has changed since, and prices only what is left of it. */
function withFilmResumed(number: number, effect: Effect, { paidFor, catalogue, lineage }: RehearsalState): Effect {
  const film = !lineage && paidFor?.films.findLast(({ step }) => step === number);
  if (!film || effect.kind !== 'film') return effect;
  const idsIn = (brief: FilmBrief) => [...new Set(modelsIn(brief).map(({ id }) => id))].join(', ');
  const begunOn = idsIn(film.brief);
  const otherModels = begunOn === idsIn(effect.brief) ? '' : `. It keeps the models that it was begun on: ${begunOn}`;
  return {
    ...effect,
    change: effect.change + otherModels,
    brief: film.brief,
    cost: costToFinish(film, catalogue),
    paid: modelsIn(film.brief).some((model) => costsMoney(catalogue, model)),
  };
}

const isPaidFor = (number: number, effect: Effect, { paidFor, lineage }: RehearsalState) =>
  effect.kind === 'buy' &&
  !lineage &&
  paidFor?.orders.some(({ step, digest }) => step === number && digest === orderDigest(effect.order));

function storedEffect(effect: Effect, nested?: Nested): Step['effect'] {
  if (effect.kind !== 'recipe') return effect.kind === 'edit' ? { kind: 'edit', change: effect.change } : effect;
  const { change, priced } = nested as Nested;
  return { kind: 'recipe', change, priced };
}

/** If the user was asked which item a step means and picked one, that item becomes its target. */
function withPickedTarget(step: NumberedStep, state: RehearsalState): unknown {
  const lastNotes = state.remarks.findLastIndex(({ kind }) => kind === 'notes');
  const picked = state.remarks
    .slice(lastNotes + 1)
    .findLast((remark) => remark.kind === 'answer' && remark.question.topic === topicOf(step));
  if (picked?.kind !== 'answer' || !picked.value) return step.input;
  return { ...(step.input as object), target: { by: 'ids', ids: [picked.value] } };
}

function effectOf(tool: Tool, given: unknown, context: ToolContext, afterUnrehearsed: boolean) {
  const parsed = parseInput(tool.input, given);
  const input = bindTarget(tool.bind?.(parsed, context) ?? parsed, context, afterUnrehearsed);
  try {
    return { input, effect: withCaptionsInStep(tool.effect(input, context), input, context), unrehearsed: false };
  } catch (error) {
    if (!(error instanceof AwaitsGeneration)) throw error;
    const effect: Effect = { kind: 'edit', commands: [], change: tool.description.replace(/\.( .*)?$/s, '') };
    return { input, effect, unrehearsed: true };
  }
}

/** Whichever tool cuts, moves or paces speech, its captions go with it. */
function withCaptionsInStep(effect: Effect, input: unknown, context: ToolContext): Effect {
  if (effect.kind !== 'edit') return effect;
  const { target } = input as { target?: Reference };
  const named = target ? context.items(target).map(({ id }) => id) : [];
  const commands = captionFollower(context.timeline, context)(effect.commands, named, effect.mutesRange);
  return { ...effect, commands: withWordsTimed(context.timeline, commands, context) };
}

/** A cut or a narrower canvas splits captions, so there come to be more than the step that made them said. */
function withCaptionsCounted(effect: Effect, before: Timeline, after: Timeline): Effect {
  if (effect.kind !== 'edit') return effect;
  const captionsIn = (timeline: Timeline) => itemsOf(timeline).filter(isCaption).length;
  const [was, now] = [captionsIn(before), captionsIn(after)];
  if (was === 0 || now <= was) return effect;
  return { ...effect, change: `${effect.change}; there are then ${count(now, 'caption')}` };
}

function bindTarget(input: unknown, context: ToolContext, afterUnrehearsed: boolean): unknown {
  const { target } = input as { target?: Reference };
  // What an unrehearsed step will add has no ids yet.
  if (!target || target.by === 'step' || (afterUnrehearsed && target.by === 'all')) return input;
  return { ...(input as object), target: { by: 'ids', ids: context.items(target).map(({ id }) => id) } };
}

function editDigest(effect: Effect & { kind: 'edit' }, before: Timeline, after: Timeline, diff: Diff): string {
  const offshoots = effect.offshoots?.map(({ name, commands }) => [name, applyCommands(EMPTY_TIMELINE, commands)]);
  return hashOf([digestOf(before, after, diff), offshoots ?? []]);
}

type Price = Pick<Step, 'cost' | 'paid' | 'free'>;

/** Prices a generation, and adds a placeholder for the asset that it will make. */
function priceOf(number: number, effect: Effect, context: ToolContext, progress: RehearsedSoFar): Price {
  const addPending = (name: string, facts: MediaFacts) => {
    const asset = pendingAsset(String(number), name, facts);
    progress.pending.set(asset.id, asset);
    progress.results.set(number, { asset: asset.id });
  };
  if (effect.kind === 'film') {
    addPending(effect.name, effect.output);
    return { cost: effect.cost, paid: effect.paid };
  }
  if (effect.kind !== 'buy') return { cost: NO_COST, paid: false };

  const { order } = effect;
  const files = order.files.map((asset) => context.asset({ asset }));
  const { catalogue } = context;
  const modelCalled = (id: string) => leadingModel(catalogue, order.skill, files, id);
  const [first, fallbacks] = [modelCalled(order.model), (order.fallbacks ?? []).map(modelCalled)];
  requireAvailable(catalogue, [first, ...fallbacks]);
  addPending(order.name, expectedMedia(order, files));
  if (order.skill === 'transcript') {
    for (const asset of order.files) progress.promised.set(analysisKey({ kind: 'transcript', asset }), number);
  }
  const costs = [
    costOf(first, order, files),
    ...fallbacks.map((each) => costOf(each, fitOrder(each, order, files), files)),
  ];
  const paid = [first, ...fallbacks].some((model) => costsMoney(catalogue, model));
  return { cost: costOfOneOf(costs), paid, free: !paid && !isDraft(first) };
}

/** From the first to the last item that the edit changed, leaving out those that only closed up. */
function rangeTouched(before: Timeline, after: Timeline, diff: Diff): Range | null {
  const [was, now] = [placementsOf(before), placementsOf(after)];
  // Deleting a clip also shortens the music under it, but it is the clip that a person looks for.
  const deletes =
    diff.removed.some((id) => was.get(id)?.track === MAIN_TRACK) &&
    !diff.trimmed.some((id) => was.get(id)?.track === MAIN_TRACK);
  const edited = deletes ? diff.removed : [diff.added, diff.removed, diff.trimmed, diff.changed].flat();
  const items = (edited.length ? edited : diff.moved).flatMap((id) => (was.get(id) ?? now.get(id))?.item ?? []);
  if (items.length === 0) return null;
  return items.reduce(
    (range, item) => ({ start: Math.min(range.start, item.start), end: Math.max(range.end, endOf(item)) }),
    { start: Infinity, end: 0 },
  );
}
