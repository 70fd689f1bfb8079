import { z } from 'zod';
import { Refusal } from '../errors.ts';
import { formatSeconds, type Ticks, toTicks } from '../time.ts';
import { endOf, type Item, id, itemsOf, mainItems, type Timeline } from '../timeline/timeline.ts';
import { quoted } from '../words.ts';

/** `clip` is whatever is on the main track. */
const kind = z.enum(['clip', 'video', 'audio', 'image', 'text', 'any']);

/** How a planner points at items. Rehearsal turns each into `ids`, and only those are approved. */
export const reference = z.discriminatedUnion('by', [
  z.object({ by: z.literal('ids'), ids: z.array(id).min(1) }),
  z.object({ by: z.literal('all'), kind }),
  z.object({ by: z.literal('only'), kind }).describe('"the clip": a question is asked if there are several'),
  z.object({ by: z.literal('position'), kind, from: z.int(), to: z.int() }).describe('Counts from 1; -1 is the last'),
  z.object({ by: z.enum(['longest', 'shortest']), kind }),
  z.object({ by: z.literal('name'), name: z.string().min(1) }),
  z.object({ by: z.literal('time'), kind, fromSeconds: z.number().min(0), toSeconds: z.number().min(0) }),
  z.object({ by: z.literal('selection') }).describe('The selected items, or else the clip under the playhead'),
  z.object({ by: z.literal('step'), step: z.int().min(1) }).describe('The items that an earlier step added'),
]);
export type Reference = z.infer<typeof reference>;

/** Media for a step to use: from the library, or made by an earlier step, counting from 1. */
export const source = z.union([z.object({ asset: id }), z.object({ step: z.int().min(1) })]);
export type Source = z.infer<typeof source>;

/** What the person had in view when they asked. */
export interface Focus {
  selection: string[];
  playhead?: Ticks;
}

export interface Question {
  /** What is being asked about, so that the answer can be applied when planning again. */
  topic: string;
  text: string;
  options: { label: string; value: string }[];
}

export const MOST_OPTIONS = 6;

/** Several items fit a reference to one. */
export class Ambiguous extends Error {
  readonly options: Question['options'];

  constructor(text: string, candidates: Item[], timeline: Timeline) {
    super(text);
    this.options = candidates
      .slice(0, MOST_OPTIONS)
      .map((item) => ({ label: labelOf(item, timeline), value: item.id }));
  }
}

function labelOf(item: Item, timeline: Timeline): string {
  const position = ofKind(timeline, item.kind).indexOf(item) + 1;
  return `${item.kind} ${position}, ${quoted(item.name)}, ${formatSeconds(item.start)} to ${formatSeconds(endOf(item))}`;
}

function ofKind(timeline: Timeline, wanted: z.infer<typeof kind>): Item[] {
  if (wanted === 'clip' && mainItems(timeline).length) return mainItems(timeline);
  const fits = (item: Item) => wanted === 'any' || item.kind === (wanted === 'clip' ? 'audio' : wanted);
  return itemsOf(timeline)
    .filter(fits)
    .sort((a, b) => a.start - b.start);
}

interface Surroundings {
  timeline: Timeline;
  focus: Focus;
  addedBy(step: number): string[];
}

/** Never empty: a reference with no candidate is refused. */
export function resolve(target: Reference, around: Surroundings): Item[] {
  const found = candidates(target, around);
  if (found.length === 0) throw new Refusal('bad_input', nothingFits(target));
  const wantsOne = ['only', 'name', 'longest', 'shortest'].includes(target.by);
  if (wantsOne && found.length > 1) {
    throw new Ambiguous(`${found.length} items fit. Which one do you mean?`, found, around.timeline);
  }
  return found;
}

function candidates(target: Reference, { timeline, focus, addedBy }: Surroundings): Item[] {
  const pool = ofKind(timeline, 'kind' in target ? target.kind : 'any');
  const withIds = (ids: string[]) => {
    const wanted = new Set(ids);
    const found = pool.filter((item) => wanted.has(item.id));
    return found.length === wanted.size ? found : [];
  };
  switch (target.by) {
    case 'ids':
      return withIds(target.ids);
    case 'step':
      return withIds(addedBy(target.step));
    case 'all':
    case 'only':
      return pool;
    case 'position': {
      const [from = 0, to = 0] = [target.from, target.to].map((place) => (place < 0 ? pool.length + place : place - 1));
      return from >= 0 && to < pool.length ? pool.slice(from, to + 1) : [];
    }
    case 'longest':
    case 'shortest': {
      const pick = target.by === 'longest' ? Math.max : Math.min;
      const best = pool.reduce((sofar, item) => pick(sofar, item.duration), pool[0]?.duration ?? 0);
      return pool.filter((item) => item.duration === best);
    }
    case 'name': {
      const wanted = target.name.toLowerCase();
      const exact = pool.filter((item) =>
        [item.name, item.name.replace(/\.\w+$/, '')].some((name) => name.toLowerCase() === wanted),
      );
      return exact.length ? exact : pool.filter((item) => item.name.toLowerCase().includes(wanted));
    }
    case 'time': {
      const [from, to] = [toTicks(target.fromSeconds), toTicks(target.toSeconds)];
      return pool.filter((item) => endOf(item) > from && item.start < Math.max(to, from + 1));
    }
    case 'selection': {
      const { selection, playhead = -1 } = focus;
      if (selection.length) return withIds(selection);
      return mainItems(timeline).filter((item) => item.start <= playhead && playhead < endOf(item));
    }
  }
}

function nothingFits(target: Reference): string {
  if (target.by === 'ids') return 'An item that this step works on is not on the timeline.';
  if (target.by === 'name') return `Nothing on the timeline is called ${quoted(target.name)}.`;
  if (target.by === 'selection') return 'Nothing is selected.';
  if (target.by === 'step') return `Step ${target.step} put nothing on the timeline.`;
  return `The timeline has no such ${target.kind === 'any' ? 'item' : target.kind}.`;
}
