import { Refusal } from '../errors.ts';
import type { Step } from '../planning/plan.ts';
import type { Reference } from '../planning/references.ts';
import type { StepResult } from '../planning/step.ts';
import { awaitedStep } from '../projects/asset.ts';
import { EMPTY_TIMELINE, itemsOf, type Timeline } from '../timeline/timeline.ts';
import type { SlotInput } from '../tools/templates/slots.ts';
import { mapJson, type Recipe, slotKey } from './recipe.ts';

/** The free text in a tool's input, and what its slot is called. */
const SLOT_NAMES: Record<string, Record<string, string>> = {
  'generate.voice': { text: 'narration' },
  'timeline.text': { text: 'title' },
  'publish.post': { text: 'post_text', description: 'post_description' },
  '*': { prompt: 'prompt', about: 'about', script: 'script', title: 'title', text: 'text' },
};

/** Edits that mean the same on any project. Those in PLACING drop their `target`, which names one project's clip. */
const PLACING = ['timeline.add', 'timeline.template', 'timeline.text', 'timeline.overlay', 'timeline.cutaway'];
const PORTABLE = [...PLACING, 'timeline.resize', 'timeline.frameRate', 'timeline.addTrack', 'plugin.overlay'];

type Input = Record<string, unknown>;

export interface Original {
  steps: Step[];
  results: Map<number, StepResult>;
  /** The asset ids of the files that came with the request. */
  refs: string[];
  /** The timeline before the plan ran. */
  timeline: Timeline;
}

/** A plan as a recipe, with the steps that could not come along and why. */
export function toRecipe(name: string, original: Original): { recipe: Recipe; skipped: string[] } {
  const recipe: Recipe = { name, slots: {}, steps: canvasSteps(original.timeline) };
  const skipped: string[] = [];
  const newNumbers = new Map<number, number>();

  for (const step of original.steps) {
    const input = portableInput(step, original, newNumbers);
    if (typeof input === 'string') {
      skipped.push(`Step ${step.number} (${step.effect.change}): ${input}`);
      continue;
    }
    const renumbered = mapJson(input, (value, path) =>
      path.at(-1) === 'step' ? newNumbers.get(Number(value)) : value,
    );
    recipe.steps.push({ tool: step.tool, input: withSlots(step.tool, renumbered as Input, recipe.slots) });
    newNumbers.set(step.number, recipe.steps.length);
  }
  if (newNumbers.size === 0)
    throw new Refusal('refused', `Nothing in that plan can be a recipe. ${skipped[0] ?? ''}`.trim());
  return { recipe, skipped };
}

function canvasSteps({ width, height }: Timeline): Recipe['steps'] {
  return width === EMPTY_TIMELINE.width && height === EMPTY_TIMELINE.height
    ? []
    : [{ tool: 'timeline.resize', input: { width, height } }];
}

/** The step's input with no reference to its own project, or else the reason that the step must be skipped. */
function portableInput(step: Step, { results, timeline, refs }: Original, kept: Map<number, number>): Input | string {
  const { target, ...input } = step.input as Input & { target?: Reference };
  const lost = step.needs.find((need) => !kept.has(need));
  const tied = 'it works on particular clips of that project.';
  if (step.effect.kind === 'answer') return 'it only answers a question.';
  if (lost) return `it needs step ${lost}, which is skipped.`;
  // A recipe follows the newest version.
  if (step.tool === 'timeline.template') delete input.version;
  if (step.tool === 'film.produce') return refs.length ? { assets: refs, ...input } : input;
  if (step.effect.kind === 'film') return 'it works on an earlier film.';

  if (target) {
    const maker = makerOf(target, results);
    if (maker && kept.has(maker)) return { ...input, target: { by: 'step', step: maker } };
    return PLACING.includes(step.tool) ? input : tied;
  }
  if (step.effect.kind === 'buy') {
    const named = JSON.stringify(input);
    return step.effect.order.files.every((file) => awaitedStep(file) || named.includes(file)) ? input : tied;
  }
  return step.effect.kind !== 'edit' || PORTABLE.includes(step.tool) || itemsOf(timeline).length === 0 ? input : tied;
}

/** The step that added exactly these items. */
function makerOf(target: Reference, results: Map<number, StepResult>): number | undefined {
  if (target.by === 'step') return target.step;
  if (target.by !== 'ids') return undefined;
  const wanted = target.ids.toSorted().join();
  return [...results].find(([, { items }]) => items?.toSorted().join() === wanted)?.[0];
}

function withSlots(tool: string, input: Input, slots: Recipe['slots']): Input {
  function slotFor(stem: string, type: 'text' | 'media', value: string): string {
    let name = stem;
    for (let copy = 2; Object.hasOwn(slots, name); copy++) name = `${stem}_${copy}`;
    slots[name] = { type, default: value };
    return `{{${name}}}`;
  }
  /** What a template was filled with becomes a slot of the same name, unless an earlier step makes it. */
  function templateSlot({ name, value }: SlotInput) {
    const stem = /^[a-z]\w{0,35}$/.test(slotKey(name)) ? slotKey(name) : 'value';
    if (typeof value !== 'object') return { name, value: slotFor(stem, 'text', String(value)) };
    return { name, value: 'asset' in value ? slotFor(stem, 'media', value.asset) : value };
  }
  const slotted = Object.entries(input).map(([field, value]) => {
    if (tool === 'timeline.template' && field === 'slots') return [field, (value as SlotInput[]).map(templateSlot)];
    const stem = SLOT_NAMES[tool]?.[field] ?? SLOT_NAMES['*']?.[field];
    return [field, stem && typeof value === 'string' && value ? slotFor(stem, 'text', value) : value];
  });
  return Object.fromEntries(slotted);
}
