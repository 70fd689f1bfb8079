import { Refusal } from '../errors.ts';
import { formatSeconds, toTicks } from '../time.ts';
import { endOf, type Item, isCaption, isMedia, itemsOf, mainItems, type Timeline } from '../timeline/timeline.ts';
import { quoted } from '../words.ts';
import { type Focus, type Kind, MOST_OPTIONS, type Question, type Reference } from './references.ts';

/** Several items fit a reference to one. */
export class Ambiguous extends Error {
  readonly options: Question['options'];
  readonly truncated: boolean;

  constructor(text: string, candidates: Item[], timeline: Timeline) {
    super(text);
    this.truncated = candidates.length > MOST_OPTIONS;
    this.options = candidates
      .slice(0, MOST_OPTIONS)
      .map((item) => ({ label: labelOf(item, timeline), value: item.id }));
  }
}

function labelOf(item: Item, timeline: Timeline): string {
  const position = ofKind(timeline, item.kind).indexOf(item) + 1;
  return `${item.kind} ${position}, ${quoted(item.name)}, ${formatSeconds(item.start)} to ${formatSeconds(endOf(item))}`;
}

/** A name as people say it: "B-Roll_2.mp4" is "b roll 2". */
export const normaliseName = (name: string): string =>
  name
    .toLowerCase()
    .replace(/\.[a-z]\w{1,3}$/, '')
    .replace(/['’]/g, '')
    .replace(/(?<=\p{L})(?=\d)|[^\p{L}\p{M}\p{N}]+/gu, ' ')
    .trim();

const soundsLike = (item: Item, words: RegExp) => item.kind === 'audio' && words.test(normaliseName(item.name));
const isMusic = (item: Item) =>
  !/^voiceover/i.test(item.name) && soundsLike(item, /music|song|soundtrack|\b(bed|theme|bgm)\b/);
const isVoice = (item: Item) =>
  !isMusic(item) && soundsLike(item, /voice|narrat|speech|interview|podcast|dialog|\b(vo|talk)\b/);

function ofKind(timeline: Timeline, wanted: Kind): Item[] {
  if (wanted === 'clip' && mainItems(timeline).length) return mainItems(timeline);
  const where = (fits: (item: Item) => boolean) =>
    itemsOf(timeline)
      .filter(fits)
      .sort((a, b) => a.start - b.start);
  switch (wanted) {
    case 'any':
      return where(() => true);
    case 'title':
    case 'caption':
      return where((item) => item.kind === 'text' && isCaption(item) === (wanted === 'caption'));
    case 'voice':
      return where(isVoice);
    case 'music': {
      const named = where(isMusic);
      return named.length ? named : where((item) => item.kind === 'audio' && !isVoice(item));
    }
    default:
      return where((item) => item.kind === (wanted === 'clip' ? 'audio' : wanted));
  }
}

/** Cuts leave one recording in pieces, and music repeats, but people still speak of each as one thing. */
function arePieces(items: Item[]): boolean {
  return items.slice(1).every((item, index) => {
    const before = items[index];
    if (!before || !isMedia(before) || !isMedia(item) || before.asset !== item.asset) return false;
    // A freeze frame starts where the piece after it does.
    return item.kind === 'audio' || item.kind !== before.kind || item.sourceStart > before.sourceStart;
  });
}

interface ResolveContext {
  timeline: Timeline;
  focus: Focus;
  addedBy(step: number): string[];
}

/** The items that a reference fits. It throws if there are none, or if several fit where one is meant. */
export function resolve(target: Reference, around: ResolveContext): Item[] {
  const found = candidates(target, around);
  if (found.length === 0) throw new Refusal('bad_input', nothingFits(target));
  const wantsOne = ['only', 'name', 'longest', 'shortest'].includes(target.by);
  const named = target.by === 'name' || (target.by === 'only' && ['music', 'voice'].includes(target.kind));
  if (wantsOne && found.length > 1 && !(named && arePieces(found))) {
    throw new Ambiguous(`${found.length} items fit. Which one do you mean?`, found, around.timeline);
  }
  return found;
}

/** Resolves one member of a group. An answer would replace the whole target, so an ambiguous member is refused. */
function member(target: Reference, around: ResolveContext): Item[] {
  try {
    return resolve(target, around);
  } catch (error) {
    if (!(error instanceof Ambiguous)) throw error;
    const labels = error.options.map(({ label }) => label).join('; ');
    throw new Refusal('bad_input', `Several items fit; name one by its position: ${labels}.`);
  }
}

function candidates(target: Reference, around: ResolveContext): Item[] {
  const { timeline, focus, addedBy } = around;
  const pool = ofKind(timeline, ('kind' in target && target.kind) || 'any');
  const withIds = (ids: string[]) => {
    const wanted = new Set(ids);
    const found = pool.filter((item) => wanted.has(item.id));
    return found.length === wanted.size ? found : [];
  };
  switch (target.by) {
    case 'group': {
      const [wanted, spared] = [target.include, target.except].map(
        (some) => new Set(some.flatMap((each) => member(each, around))),
      );
      return pool.filter((item) => wanted?.has(item) && !spared?.has(item));
    }
    case 'ids':
      return withIds(target.ids);
    case 'step': {
      // A caption that came apart around what the step added is not what it made.
      const added = withIds(addedBy(target.step));
      return added.every(isCaption) ? added : added.filter((item) => !isCaption(item));
    }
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
      const wanted = normaliseName(target.name);
      const named = target.kind === 'caption' ? pool : pool.filter((item) => !isCaption(item));
      const exact = named.filter(({ name }) => name.toLowerCase() === target.name.toLowerCase());
      if (exact.length || !wanted) return exact;
      // "intro.mov" is not intro.mp4.
      if (/\.[a-z]\w{1,3}$/i.test(target.name)) return [];
      const said = named.filter(({ name }) => normaliseName(name) === wanted);
      return said.length ? said : named.filter(({ name }) => ` ${normaliseName(name)} `.includes(` ${wanted} `));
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
  if (target.by === 'group') return 'The exceptions leave nothing to work on.';
  if (target.by === 'step') return `Step ${target.step} put nothing on the timeline.`;
  return `The timeline has no such ${target.kind === 'any' ? 'item' : target.kind}.`;
}
